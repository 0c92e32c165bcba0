"""Opens report.html in headless Chromium, as a file and without a network."""

import os
import shutil
from pathlib import Path
from urllib.parse import parse_qsl

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--window-size=1440,1000"]

UNTIL_DRAWN = """
    const done = arguments[0];
    const check = () => document.body.getAttribute("aria-busy") === "false" ? done() : setTimeout(check, 2);
    requestAnimationFrame(() => setTimeout(check));
"""


class Browser:
    """Each action returns when the page has drawn its result, and fails if the page has logged an error."""

    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)

    def settle(self):
        try:
            self.driver.execute_async_script(UNTIL_DRAWN)
        finally:
            errors = [entry["message"][-500:] for entry in self.driver.get_log("browser")]
            assert not errors, errors

    def open(self, path, fragment=""):
        self.driver.get("about:blank")
        self.driver.get(f"{Path(path).resolve().as_uri()}#{fragment}")
        self.settle()

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def find_all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(element => element.textContent)"
        return self.driver.execute_script(script, selector)

    def click(self, target):
        """Takes a selector or an element."""
        (self.find(target) if isinstance(target, str) else target).click()
        self.settle()

    def point_at(self, selector, x, y, click=False):
        """Moves the pointer to pixels from the element's top left corner."""
        box = self.driver.execute_script("return arguments[0].getBoundingClientRect()", self.find(selector))
        actions = ActionChains(self.driver, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(int(box["x"] + x), int(box["y"] + y))
        (actions.click() if click else actions).perform()
        self.settle()

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()
        self.settle()

    def state(self):
        """The keys in the URL, which follows the page after a moment."""
        script = "setTimeout(() => arguments[0](location.hash.slice(1)), 160)"
        return dict(parse_qsl(self.driver.execute_async_script(script)))
