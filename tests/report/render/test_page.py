"""`memeval report`: the command, and its page in headless Chromium."""

import json
import os
import shutil
from dataclasses import replace

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from pytest_memeval.cases.result import Moment, Retrieved
from pytest_memeval.report.compose.assembly import build_report
from pytest_memeval.report.envelope.storage import write_report
from tests.report.runs import cases_of, facts_of, report_of, result

HOSTILE = '</script><!--<img src=x onerror="document.title=1">&amp; é🙂'
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage"
)
# The least contrast between any text and the nearest background behind it, as WCAG 2 defines it.
CONTRAST = """
const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
const linear = (c) => (c / 255 <= 0.03928 ? c / 255 / 12.92 : ((c / 255 + 0.055) / 1.055) ** 2.4);
const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
const behind = (node) => {
  const colour = channels(getComputedStyle(node).backgroundColor);
  return colour[3] === 0 ? behind(node.parentElement) : colour;
};
const texts = [...document.querySelectorAll("main *:not(script)")].filter((node) =>
  [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim()));
const ratios = texts.map((n) => light(channels(getComputedStyle(n).color)) / light(behind(n)));
return [Math.min(...ratios.map((r) => Math.max(r, 1 / r))), light(behind(document.body))];
"""


def test_by_default_it_shows_the_last_run(scratch):
    status, printed = scratch.memeval("report")
    assert status == 4 and "No report was found" in printed
    scratch.pytester.runpytest("-p", "no:asyncio", "--memeval-sut=mine", "--memeval-suite=notes")
    status, printed = scratch.memeval("report")
    assert status == 0 and printed.startswith(".memeval")
    assert "<title>memeval: mine</title>" in (scratch.path / printed.strip()).read_text("utf-8")


@pytest.mark.parametrize("output", ["report.json", "other.JSON"])
def test_the_page_never_replaces_a_report(scratch, output):
    write_report(report_of([result()]), scratch.path / "report.json")
    before = (scratch.path / "report.json").read_bytes()
    status, printed = scratch.memeval("report", "report.json", "--output", output)
    assert status == 4 and "must not replace a report" in printed
    assert (scratch.path / "report.json").read_bytes() == before


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    driver = shutil.which("chromedriver")
    if driver is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("chromedriver is missing: install Chromium and its driver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    for flag in (*FLAGS.split(), *as_root, f"--user-data-dir={tmp_path_factory.mktemp('browser')}"):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    # With the driver's path given, Selenium does not start its manager, which would go online.
    with webdriver.Chrome(options, Service(driver)) as browser:
        yield browser


class Page:
    def __init__(self, browser, scratch):
        self.browser, self.scratch = browser, scratch

    def open(self, *reports, width=1200, scheme="light"):
        reports = reports or ["report.json"]
        assert self.scratch.memeval("report", *reports, "--output", "page.html")[0] == 0
        screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        self.browser.get((self.scratch.path / "page.html").as_uri())

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return WebDriverWait(self.browser, 60, 0.05).until(lambda _: self.all(selector))[0]

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((n) => n.textContent)"
        return self.browser.execute_script(script, selector)

    def press(self, *keys):
        webdriver.ActionChains(self.browser).send_keys(*keys).perform()

    def tab_to(self, selector):
        for _ in range(60):
            self.press(Keys.TAB)
            if self.browser.switch_to.active_element in self.all(selector):
                return
        pytest.fail(f"the Tab key does not reach {selector}")


@pytest.fixture
def page(browser, scratch):
    yield Page(browser, scratch)
    # Script errors and whatever the content security policy blocks are logged.
    assert browser.get_log("browser") == []


@pytest.mark.slow
class TestInChromium:
    def test_status_comes_first_then_axes_beside_controls_and_baseline(self, page, scratch):
        scratch.pytest("notes", "--snapshot-update")
        scratch.pytest("notes", "--memeval-against=none", "--memeval-fail-under=correction=0.9")
        page.open()
        first = page.one("main > section").text
        for text in ("failed", "preliminary", "few_clusters", "is under the floor of 0.9"):
            assert text in first
        axes = "[aria-label='Axes of notes']"
        assert page.texts(f"{axes} thead th") == ["Axis", "mine ", "none control", "Baseline mine"]
        mine, control, baseline = (cell.text for cell in page.all(f"{axes} tr:first-child td"))
        assert mine.split("\n") == ["0.667 0.06-1.00", "2 of 3", "1 stale value"]
        assert control.startswith("0.000") and baseline == "0.667"
        assert "$1.25" in page.one("#cost").text and "query" in page.one("#cost").text

    def test_it_asks_for_nothing_but_itself(self, page, scratch):
        scratch.pytest("talks")
        page.browser.get_log("performance")
        page.open()
        page.one(".probe summary").click()
        page.one(".probe dl")
        events = [json.loads(e["message"])["message"] for e in page.browser.get_log("performance")]
        sent = [e["params"] for e in events if e["method"] == "Network.requestWillBeSent"]
        own = [p["request"]["url"] for p in sent if p["documentURL"].startswith("file:")]
        assert own == [page.browser.current_url]

    def test_recall_is_drawn_against_k(self, page, scratch, monkeypatch):
        monkeypatch.setenv("MISSES", "topic_0")
        scratch.pytest("talks", "--memeval-against=none")
        page.open()
        assert page.texts(".chart figcaption") == ["turn.recall@k", "session.recall@k"]
        dots = {d.get_attribute("textContent"): d for d in page.all(".chart:first-child circle")}
        mine = dots["mine: turn.recall@10 0.750 (0.42-0.94)"].location
        control = next(d for title, d in dots.items() if "none: turn.recall@1 " in title).location
        assert mine["x"] > control["x"] and mine["y"] < control["y"]
        assert page.texts("[aria-label^='Pass rate by question type'] tbody th") == ["even", "odd"]
        Select(page.one("[name=type]")).select_by_visible_text("odd")
        assert page.one("#found").text.startswith("24 of 48")

    def test_filters_narrow_the_list(self, page, scratch):
        scratch.pytest("notes", "--memeval-against=none")
        page.open()
        assert page.one("#found").text.startswith("14 of 14")
        Select(page.one("[name=series]")).select_by_visible_text("mine")
        Select(page.one("[name=outcome]")).select_by_visible_text("failed")
        assert page.texts(".probe code") == ["notes::employer::drops-old", "notes::hometown::kept"]
        page.one("#search").send_keys("WHICH home")
        assert page.texts(".probe code") == ["notes::hometown::kept"]
        page.one("a[data-axis=forgetting]").click()
        assert set(page.texts(".probe code")) == {"notes::locker::gone"}

    def test_a_probe_is_found_and_opened_by_keyboard_alone(self, page, scratch):
        scratch.pytest("notes")
        page.open()
        page.tab_to("#search")
        page.press("drops")
        page.tab_to(".probe summary")
        focused = page.browser.switch_to.active_element
        assert focused.value_of_css_property("outline-style") == "solid"
        page.press(Keys.ENTER)
        page.one(".probe[open] dl")
        assert page.texts(".timeline .text") == [
            "My employer is Brindle.",
            "My employer is now Oxmere.",
            "Who is my employer?",
        ]
        assert page.texts(".evidence .badge") == ["stale", "expected"]

    @pytest.mark.parametrize("scheme", ["light", "dark"])
    def test_it_is_legible_on_a_phone(self, page, scratch, monkeypatch, scheme):
        monkeypatch.setenv("RAISES", "doctor")
        scratch.pytest("notes", "--memeval-suite=talks", "--memeval-against=bm25,none")
        page.open(width=360, scheme=scheme)
        page.browser.execute_script("for (d of document.querySelectorAll('details')) d.open = true")
        page.one(".evidence")
        contrast, brightness = page.browser.execute_script(CONTRAST)
        assert contrast >= 4.5 and (brightness < 0.2) == (scheme == "dark")
        assert page.browser.execute_script("return document.documentElement.scrollWidth") <= 360

    def test_an_engines_text_stays_text(self, page, scratch, monkeypatch):
        monkeypatch.setenv("PREFIX", HOSTILE)
        scratch.pytest("notes", "-k", "doctor")
        page.open()
        page.one(".probe summary").click()
        assert page.one(".evidence .text").text.startswith(HOSTILE)

    def test_text_stays_text_in_every_field(self, page, scratch):
        moment = Moment(time="", action=HOSTILE, text=HOSTILE, scope=HOSTILE)
        texts = ("engine", "axis", "track", "cause", "reason", "about", "expected", "answer")
        probe = result(
            *("F", HOSTILE, HOSTILE, HOSTILE),
            **dict.fromkeys(texts, HOSTILE),
            **dict.fromkeys(("tags", "warnings"), {HOSTILE: HOSTILE}),  # noqa: RUF024
            scores={HOSTILE: 1.0},
            told=[moment],
            asked=moment,
            evidence=[Retrieved(text=HOSTILE, note=HOSTILE)],
        )
        cases = cases_of([probe], error=HOSTILE, metadata={"name": HOSTILE}, cold={HOSTILE: 1})
        facts = facts_of([probe], suite={"stratum": HOSTILE, "departures": (HOSTILE,)})
        report = build_report(replace(facts, selection={"-k": HOSTILE}), cases)
        write_report(report, scratch.path / "report.json")
        page.open()
        page.one(".probe summary").click()
        assert page.one(".evidence .text").text == HOSTILE
        assert page.browser.title == f"memeval: {HOSTILE}" and not page.all("img")

    def test_several_runs_stand_side_by_side(self, page, scratch, monkeypatch):
        scratch.pytest("talks", report="before.json")
        monkeypatch.setenv("MISSES", "topic_0")
        scratch.pytest("talks", report="after.json")
        scratch.pytest("talks", "--memeval-top-k=3", report="shallow.json")
        page.open("before.json", "after.json")
        metrics = "[aria-label='Main metrics of talks']"
        assert page.texts(f"{metrics} thead th") == ["Metric", "mine before", "mine after"]
        assert page.texts(f"{metrics} tr:first-child strong") == ["1.000", "0.750"]
        assert not page.all(".clash")
        page.open("before.json", "shallow.json")
        assert "top_k was 10 and is now 3" in page.one(".clash").text

    def test_20000_probes_stay_out_of_the_document_until_asked_for(self, page, scratch):
        probes = [
            result("PF"[n % 2], f"c{n // 100}", f"p{n}.", evidence=[Retrieved(text=f"item {n}")])
            for n in range(20_000)
        ]
        write_report(report_of(probes), scratch.path / "report.json")
        page.open()
        assert page.one("#found").text == "20,000 of 20,000 results match. Showing 100."
        assert page.browser.execute_script("return document.querySelectorAll('*').length") < 2000
        page.one("#more").send_keys(Keys.ENTER)
        assert page.browser.switch_to.active_element == page.all(".probe summary")[100]
        page.one("#search").send_keys("p19998.")
        page.one(".probe summary").click()
        assert page.one(".evidence .text").text == "item 19998"
