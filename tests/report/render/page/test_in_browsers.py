"""The page, opened from a file. What differs between browsers is tested in both."""

import json
from dataclasses import replace

import pytest
from selenium.webdriver.common.keys import Keys

from pytest_memeval.cases.result import Moment, Quote, Retrieved
from pytest_memeval.report.compose.assembly import build_report
from pytest_memeval.report.envelope.storage import write_report
from tests.report.runs import cases_of, facts_of, report_of, result

pytestmark = pytest.mark.slow
in_both = pytest.mark.parametrize("page", ["chromium", "firefox"], indirect=True)

HOSTILE = '</script><!--<img src=x onerror="document.title=1">&amp; é🙂'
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

NOISY = """
id: pet
steps:
  - {say: My kettle is blue., at: 2024-01-01}
  - {say: A pet shop opened.}
  - {say: My pet is Brindle.}
  - {say: The bus was late.}
  - {say: My pet is now Oxmere.}
  - {ask: "Which pet?", expect: {probe: new, present: Oxmere, stale: Brindle}}
"""


@in_both
def test_a_probe_leads_to_commands_that_work_as_pasted(page, scratch):
    (scratch.path / "pet.memeval.yaml").write_text(NOISY)
    scratch.pytest("notes", "--memeval-update")
    scratch.pytest("notes")
    page.open()
    page.search("pet.memeval.yaml::pet")
    page.one(".probe summary").click()
    page.one(".probe dl")
    assert page.texts(".timeline .text") == [
        *("A pet shop opened.", "My pet is Brindle.", "My pet is now Oxmere.", "Which pet?")
    ]
    assert page.texts(".timeline .background .text") == ["A pet shop opened."]
    assert page.texts(".left-out") == ["2 background events left out."]
    assert 'gives "Brindle" as held' in page.one(".probe dl").text
    node_id, rerun, shrink = page.texts(".probe .command code")
    scratch.paste(f"pytest {node_id} --memeval-sut=mine").assert_outcomes(xfailed=1)
    scratch.paste(rerun).assert_outcomes(failed=1)
    button = page.all(".probe .command button")[2]
    button.click()
    page.wait(lambda: button.text == "Copied")
    page.search(Keys.CONTROL, "v")
    assert page.one("#search").get_property("value") == shrink
    scratch.paste(shrink).stdout.fnmatch_lines(["Shrunk    From 6 to 3 steps*"])


@in_both
def test_two_runs_lead_with_what_changed_as_the_terminal_has_it(page, scratch, monkeypatch):
    monkeypatch.setenv("MISSES", "bicycle")
    scratch.pytest("notes", report="before.json")
    monkeypatch.setenv("MISSES", "doctor allergy")
    scratch.pytest("notes", report="after.json")
    page.open("before.json", "after.json")
    assert [s.get_attribute("id") for s in page.all("section")][:3] == [
        "status",
        "changes",
        "causes",
    ]
    assert page.texts(".flipped") == ["3 probes flipped: 2 regressed, 1 newly passing."]
    printed = scratch.memeval("compare", "before.json", "after.json")[1].splitlines()
    expected = [line.split()[:6] for line in printed if line.startswith(("all", "cor"))]
    rows = [page.texts(f".changes tbody tr:nth-child({n}) > *") for n in (1, 2, 3)]
    assert expected == [
        [axis, pairs, before, after, change, interval.replace(" to ", ",")]
        for axis, change, interval, _, before, after, pairs, _ in rows
    ]
    earlier, later = page.wait(lambda: page.all(".flip:first-child .reply"))
    assert "fennelroot" in earlier.text and "nothing came back" in later.text
    assert earlier.rect["y"] == later.rect["y"] and earlier.rect["x"] < later.rect["x"]
    assert len(page.all(".flip")) == 3 and not page.all(".clash")
    page.one(".flip a").click()
    page.one(".probe[open] .replies")
    assert page.listed() == ["allergy::kept", "doctor::finds-new"]

    page.narrow(390)
    cells = page.all("[aria-label='Axes of notes'] tbody tr:first-child td")
    assert [cell.text.split()[0] for cell in cells] == ["0.667", "0.333"]
    assert all(
        cell.rect["width"] > 140 and cell.rect["x"] + cell.rect["width"] < 375 for cell in cells
    )
    assert page.browser.execute_script("return document.documentElement.scrollWidth") <= 390


def test_a_run_is_paired_with_its_baseline(page, scratch, monkeypatch):
    scratch.pytest("notes", "--memeval-update")
    monkeypatch.setenv("MISSES", "doctor")
    scratch.pytest("notes", "--memeval-fail-under=correction=0.9")
    page.open()
    for text in ("failed", "preliminary", "few_clusters", "is under the floor of 0.9"):
        assert text in page.one("#status").text
    assert page.texts(".changes tbody strong") == ["-0.167", "-0.333", "0.000"]
    assert page.one(".flip .reply").text == "passedbaseline\nA baseline keeps no replies."
    assert page.texts(".digest strong") == ["1 missing"]
    page.follow("See it")
    assert page.texts(".probe[open] summary code") == ["memeval::notes::doctor::finds-new"]


@in_both
def test_no_figure_misleads(page, scratch):
    scratch.pytest("notes", "--memeval-update")
    scratch.pytest("notes", "-m", "correction", report="part.json")
    options = ["--memeval-against=none,bm25", "--memeval-runs=2"]
    scratch.pytest("notes", *options)
    page.open("part.json", "report.json")
    assert "other probes were asked (3 and 7" in page.one(".clash").text
    axes = "[aria-label='Axes of notes'] tbody"
    assert page.texts(f"{axes} th:has(.apart)") == ["all of notes not comparable"]
    assert "known failure (1)" in page.one(".why").text

    page.choose(axis="correction", outcome="failed")
    assert page.one("#found").text == "2 of 14 results of mine, report match."
    page.choose(axis="all", outcome="passed")
    page.one(f"{axes} td:nth-child(3) .causes a").click()
    assert page.texts(f"{axes} td:nth-child(3) .causes a")[0] == "2 stale value"
    assert sorted(page.listed()) == ["employer::drops-old[run1]", "employer::drops-old[run2]"]


def test_a_benchmark_shows_its_metric_by_category_worst_first(page, scratch):
    probes = [
        result(
            "PF"[kind == "odd"],
            *(f"c{n}", kind, "talks"),
            tags={"kind": kind},
            scores={"turn.recall@1": 0.0, "turn.recall@10": found, "turn.stale_first@10": 0.25},
        )
        for n in range(2)
        for kind, found in (("even", 1.0), ("odd", 0.5))
    ]
    suite = {"headline": "turn.recall@10", "stratum": "kind"}
    write_report(report_of(probes, suite=suite), scratch.path / "report.json")
    page.open()
    assert "misses (2) are measurements" in page.one(".why").text
    visible = page.one("#suite-1").text
    assert "turn.stale_first@10 lower is better" in visible and "Pass rate by" not in visible
    first = "[aria-label='turn.recall@10 by kind of talks'] tbody"
    assert page.texts(f"{first} strong") == ["1.000", "0.500", "0.750"]
    page.one(".order input").click()
    page.browser.refresh()
    assert page.texts(f"{first} th") == ["odd", "even", "all"]
    low, high = (dot.location for dot in page.all(".chart circle"))
    assert high["x"] > low["x"] and high["y"] < low["y"]
    page.follow("odd")
    assert page.one("#found").text.startswith("2 of 4") and page.one(".order input").is_selected()


@in_both
def test_a_link_a_reload_and_back_all_work(page, scratch):
    scratch.pytest("notes", "--memeval-against=none")
    page.open()

    def state():
        outcome = page.one("[name=outcome]").get_property("value")
        words = page.one("#search").get_property("value")
        return outcome, words, len(page.listed()), len(page.all(".probe[open]"))

    page.choose(outcome="failed")
    page.search("STALE value correction")
    page.one(".probe summary").click()
    page.follow("Cost")
    wanted = ("failed", "STALE value correction", 1, 1)
    assert state() == wanted
    page.browser.refresh()
    assert state() == wanted and page.one(".probe[open] dl")
    address = page.browser.current_url
    page.browser.get("about:blank")
    for earlier in (wanted, wanted, (*wanted[:3], 0), ("failed", "", 2, 0), ("*", "", 7, 0)):
        page.browser.back()
        page.wait(lambda earlier=earlier: state() == earlier)
    page.visit(address)
    assert state() == wanted

    page.choose(outcome="all")
    page.search("memeval::notes::hometown::kept")
    assert page.listed() == ["hometown::kept"]
    page.search("failed bicycle")
    page.follow("Other engines have 1.")
    assert page.listed() == ["allergy::bicycle"]


def test_a_probe_is_found_and_opened_by_keyboard_alone_and_nothing_is_fetched(page, scratch):
    scratch.pytest("notes")
    page.browser.get_log("performance")
    page.open()
    page.tab_to("nav [href='#probes']")
    page.press(Keys.ENTER)
    page.tab_to("#search")
    page.press("drops")
    page.tab_to(".probe summary")
    assert page.browser.switch_to.active_element.value_of_css_property("outline-style") == "solid"
    page.press(Keys.ENTER)
    page.one(".probe[open] dl")
    assert page.texts(".evidence .badge") == ["stale", "expected"]
    events = [json.loads(e["message"])["message"] for e in page.browser.get_log("performance")]
    sent = [e["params"] for e in events if e["method"] == "Network.requestWillBeSent"]
    own = [p["request"]["url"] for p in sent if p["documentURL"].startswith("file:")]
    assert own == [(scratch.path / "page.html").as_uri()]


def test_it_is_legible_on_a_phone_in_both_schemes(page, scratch, monkeypatch):
    scratch.pytest("notes", report="before.json")
    monkeypatch.setenv("RAISES", "doctor")
    scratch.pytest("notes", "--memeval-suite=talks", "--memeval-against=none")
    page.open("before.json", "report.json")
    page.narrow(360)
    page.browser.execute_script("for (d of document.querySelectorAll('details')) d.open = true")
    page.one(".probe .evidence")
    assert page.browser.execute_script("return document.documentElement.scrollWidth") <= 360
    for scheme in ("dark", "light"):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        contrast, brightness = page.browser.execute_script(CONTRAST)
        assert contrast >= 4.5 and (brightness < 0.2) == (scheme == "dark")


@in_both
def test_text_stays_text_in_every_field(page, scratch):
    moment = Moment(time="", action=HOSTILE, text=HOSTILE, scope=HOSTILE)
    texts = ("engine", "axis", "track", "cause", "reason", "about", "expected", "answer", "node_id")
    for name, outcome in (("before", "P"), ("after", "F")):
        probe = result(
            *(outcome, HOSTILE, HOSTILE, HOSTILE),
            **dict.fromkeys(texts, HOSTILE),
            **dict.fromkeys(("tags", "warnings"), {HOSTILE: HOSTILE}),  # noqa: RUF024
            scores={HOSTILE: 1.0},
            told=[moment],
            background=[moment],
            asked=moment,
            evidence=[Retrieved(text=HOSTILE, note=HOSTILE)],
            quote=Quote(statement=HOSTILE, value=HOSTILE, stance=HOSTILE, words=HOSTILE),
        )
        cases = cases_of([probe], error=HOSTILE, metadata={"name": HOSTILE}, cold={HOSTILE: 1})
        suite = {"stratum": HOSTILE, "departures": (HOSTILE,), "kind": "lifecycle"}
        facts = replace(facts_of([probe], suite=suite), selection={"-k": HOSTILE})
        write_report(build_report(facts, cases), scratch.path / f"{name}.json")
    page.open("before.json", "after.json")
    assert page.one(".flip .evidence .text").text == HOSTILE
    page.follow("See it")
    assert page.one(".probe[open] .evidence .text").text == HOSTILE
    assert page.browser.title == f"memeval: {HOSTILE}" and not page.all("img")


def test_probes_stay_out_of_the_document_until_asked_for(page, scratch):
    probes = [
        result("P", f"c{n // 100}", f"p{n:03}", evidence=[Retrieved(text=f"item {n}")])
        for n in range(400)
    ]
    write_report(report_of(probes), scratch.path / "report.json")
    page.open()
    assert page.one("#found").text.startswith("400 of 400") and len(page.listed()) == 50
    page.one("#more").send_keys(Keys.ENTER)
    page.one("#more").send_keys(Keys.ENTER)
    page.press(Keys.ENTER)
    page.browser.refresh()
    assert page.one(".probe[open] .evidence .text").text == "item 100"
    assert len(page.listed()) == 50
