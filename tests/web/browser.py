"""Drives a page in Chromium or Firefox. It uses Selenium, since Playwright needs a build of Firefox of its own."""

import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

PATIENCE = 90
PROGRAMS = {
    "chromium": (("chromium", "chromium-browser", "google-chrome"), ("chromedriver",)),
    "firefox": (("firefox-esr", "firefox"), ("geckodriver",)),
}
_NAMED = {"Enter": Keys.ENTER, "Escape": Keys.ESCAPE, "Tab": Keys.TAB, "Down": Keys.DOWN}
_NAMED |= {"Left": Keys.LEFT, "Right": Keys.RIGHT, "Shift": Keys.SHIFT, "Control": Keys.CONTROL}
_MATCHING = "[...document.querySelectorAll(arguments[0])].filter((it) => it.textContent.includes(arguments[1]))"


def start(name):
    """Skips the test if the browser or its driver is missing. Firefox cannot change its colours later, and starts dark."""
    program, driver = (next(filter(None, map(shutil.which, names)), None) for names in PROGRAMS[name])
    if not (program and driver):
        pytest.skip(f"needs {' and '.join(names[0] for names in PROGRAMS[name])} on the PATH")
    options = webdriver.FirefoxOptions() if name == "firefox" else webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = program, True
    options.timeouts = {"script": PATIENCE * 1000}
    options.add_argument("--headless")
    if name == "firefox":
        options.set_preference("layout.css.prefers-color-scheme.content-override", 0)
        return webdriver.Firefox(options, webdriver.FirefoxService(driver))
    for flag in ("--no-sandbox", "--disable-quic", "--disable-dev-shm-usage"):
        options.add_argument(flag)
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


class Tab:
    """Each step waits until the page has drawn what follows from it. `problems` gains its errors and breaches of policy."""

    def __init__(self, driver):
        self.driver, self.run, self.origin, self.problems = driver, driver.execute_script, "", []
        driver.script.add_javascript_error_handler(lambda error: self.problems.append(error.text))
        driver.script.add_console_message_handler(lambda message: self.problems.append(message.text))
        driver.script.pin("() => addEventListener('securitypolicyviolation', (it) => console.error(it.blockedURI))")

    def resize(self, width):
        size = {"width": width, "height": 800}
        self.driver.browsing_context.set_viewport(context=self.driver.current_window_handle, viewport=size)

    def prefer(self, scheme):
        """Gives the colour scheme that the browser then has."""
        if self.driver.name == "firefox":
            return "dark"
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        return scheme

    def until(self, condition):
        WebDriverWait(self.driver, PATIENCE, 0.05).until(lambda _: condition())

    def settle(self):
        self.until(lambda: self.run("return Boolean(document.querySelector('main:not([aria-busy])'))"))

    def open(self, address):
        self.driver.get(self.origin + address)
        self.settle()

    def reload(self):
        self.driver.refresh()
        self.settle()

    def back(self):
        self.run("document.querySelector('main > :last-child').id = 'left'; history.back()")
        self.until(lambda: not self.texts("#left"))
        self.settle()

    def press(self, *keys):
        for key in keys:
            *held, last = (_NAMED.get(name, name) for name in key.split("+"))
            actions = ActionChains(self.driver)
            (actions.key_down(*held).send_keys(last).key_up(*held) if held else actions.send_keys(last)).perform()
            self.settle()

    def type(self, text):
        ActionChains(self.driver).send_keys(text).perform()
        self.settle()

    def click(self, selector, words=""):
        script = f"const [found] = {_MATCHING}; found.scrollIntoView({{block: 'center'}}); return found"
        self.run(script, selector, words).click()
        self.settle()

    def texts(self, selector, words=""):
        return self.run(f"return {_MATCHING}.map((it) => it.value || it.innerText)", selector, words)

    def text(self, selector, words=""):
        return self.texts(selector, words)[0]

    def style(self, selector, name):
        return self.run("return getComputedStyle(document.querySelector(arguments[0]))[arguments[1]]", selector, name)

    def is_in_sight(self, selector):
        script = """const node = document.querySelector(arguments[0]), box = node.getClientRects()[0];
                    return node.contains(document.elementFromPoint(box.left + box.width / 2, box.top + 8))"""
        return self.run(script, selector)

    def accessibility_faults(self):
        found = self.run(
            f"{Axe().axe_script}\n;return window.axe.run({{resultTypes: ['violations']}}).then((it) => it.violations)"
        )
        return [(each["id"], each["nodes"][0]["html"]) for each in found]

    @property
    def address(self):
        return self.driver.current_url.removeprefix(self.origin)

    @property
    def listed(self):
        return self.texts("main .list .statement:not(.near *)")
