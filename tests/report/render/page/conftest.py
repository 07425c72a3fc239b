import os

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from tests.report.render.page import browsers


def _started(start, tmp_path_factory):
    try:
        return start(tmp_path_factory.mktemp("browser"))
    except browsers.Missing as missing:
        # Not every machine has a registry that serves Firefox's driver.
        is_needed = os.environ.get("CI") and start is browsers.chromium
        (pytest.fail if is_needed else pytest.skip)(str(missing))


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    with _started(browsers.chromium, tmp_path_factory) as browser:
        yield browser


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with _started(browsers.firefox, tmp_path_factory) as browser:
        yield browser


class Page:
    def __init__(self, browser, scratch):
        self.browser, self.scratch = browser, scratch

    def open(self, *reports):
        reports = reports or ["report.json"]
        assert self.scratch.memeval("report", *reports, "--output", "page.html")[0] == 0
        self.visit((self.scratch.path / "page.html").as_uri())

    def visit(self, address):
        self.browser.get("about:blank")
        self.browser.get(address)

    def narrow(self, width):
        """A window cannot be made as narrow as a phone, but a frame can."""
        frame = self.scratch.path / "frame.html"
        frame.write_text(f'<iframe src="page.html" width="{width}" height="700"></iframe>')
        self.visit(frame.as_uri())
        self.browser.switch_to.frame(0)

    def wait(self, condition):
        return WebDriverWait(self.browser, 15, 0.05).until(lambda _: condition())

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return self.wait(lambda: self.all(selector))[0]

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((n) => n.textContent)"
        return self.browser.execute_script(script, selector)

    def follow(self, text):
        self.browser.find_element(By.LINK_TEXT, text).click()

    def choose(self, **filters):
        for name, text in filters.items():
            Select(self.one(f"[name={name}]")).select_by_visible_text(text)

    def search(self, *keys):
        self.one("#search").send_keys(Keys.CONTROL, "a")
        self.one("#search").send_keys(*keys)

    def listed(self):
        return [text.partition("::notes::")[2] for text in self.texts(".probe summary code")]

    def press(self, *keys):
        webdriver.ActionChains(self.browser).send_keys(*keys).perform()

    def tab_to(self, selector):
        for _ in range(20):
            self.press(Keys.TAB)
            if self.browser.switch_to.active_element in self.all(selector):
                return
        pytest.fail(f"the Tab key does not reach {selector}")


@pytest.fixture
def page(request, scratch):
    name = getattr(request, "param", "chromium")
    browser = request.getfixturevalue(name)
    yield Page(browser, scratch)
    browser.switch_to.default_content()
    if name == "chromium":
        # Script errors and whatever the content security policy blocks are logged.
        assert browser.get_log("browser") == []
