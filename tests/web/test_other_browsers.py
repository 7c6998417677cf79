"""A whole game as a guest, in Firefox and in WebKit, by real clicks."""

import os
import shutil
import subprocess
from contextlib import ExitStack, contextmanager, suppress

import pytest
from selenium import webdriver
from selenium.common import WebDriverException
from selenium.webdriver.common.by import By

from p2pwild.rules.intents import Offer
from tools.browsing import start_game
from tools.lab import PATIENCE_S, wait_until

WIDTH, HEIGHT = 1000, 800
FAULTS = """
const faults = [];
for (const part of document.querySelectorAll(".bubble, .sound b, .miniature .token")) {
  const inner = part.getBoundingClientRect();
  const outer = part.closest(".tile, .sound, li")?.getBoundingClientRect();
  if (!inner.width || !outer) continue;
  if (inner.left < outer.left - 4 || inner.right > outer.right + 4) faults.push(part.className);
}
for (const control of document.querySelectorAll(".dock button, .corner")) {
  const { left, right } = control.getBoundingClientRect();
  if (left < 0 || right > innerWidth) faults.push(control.className);
}
const { scrollWidth, clientWidth } = document.documentElement;
return scrollWidth > clientWidth ? [...faults, "scrolls sideways"] : faults;
"""


@contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox")
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver"))) as it:
        yield it


@contextmanager
def webkit():
    screen = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x900x24"]
    with ExitStack() as stack:
        xvfb = stack.enter_context(subprocess.Popen(screen, stdout=subprocess.PIPE, text=True))
        stack.callback(xvfb.terminate)
        env = os.environ | {
            "DISPLAY": f":{xvfb.stdout.readline().strip()}",
            "WEBKIT_DISABLE_SANDBOX_THIS_IS_DANGEROUS": "1",  # which cannot start as root
            "WEBKIT_DISABLE_COMPOSITING_MODE": "1",
        }
        service = webdriver.WebKitGTKService(shutil.which("WebKitWebDriver"), env=env)
        yield stack.enter_context(webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service))


@pytest.mark.parametrize(
    "browser",
    [
        pytest.param(firefox, marks=pytest.mark.firefox),
        pytest.param(webkit, marks=pytest.mark.webkit),
    ],
)
def test_a_guest_plays_a_whole_game(browser, laptop):
    ana = laptop("Ana", table="Den")
    with browser() as driver:

        def find(selector):
            return driver.find_element(By.CSS_SELECTOR, selector)

        def click_until(selector, done):
            def attempt():
                with suppress(WebDriverException):  # it was redrawn away, or is not there yet
                    return done() or find(selector).click()

            wait_until(attempt, f"a click on {selector} to work")

        driver.implicitly_wait(PATIENCE_S)
        driver.set_window_size(WIDTH, HEIGHT)
        driver.get(ana.invite())
        find("input[name=name]").send_keys("Gil")
        find("footer .gold").click()
        gil = ana.admit()
        start_game(ana, seats=2)
        ana.ready()
        click_until(".notice-box button", lambda: ana.view(gil).mine.ready)
        find(".sound.skeevil:not(.closed)").click()
        driver.implicitly_wait(0)
        while not ana.view().ending:
            meets = len(ana.view().history)
            click_until(".sound.skeevil[aria-pressed=false]", lambda: ana.view(gil).mine.call)
            ana.play(Offer(ana.view(gil).me, wait_until(ana.hand, "cards")[0].id))
            wait_until(lambda: driver.find_elements(By.CSS_SELECTOR, ".tile.suitor"), "the suitor")
            assert driver.execute_script(FAULTS) == []
            if meets == 2 and (folder := os.environ.get("SCREENSHOTS")):
                driver.save_screenshot(f"{folder}/{browser.__name__}.png")
            click_until(".tile.suitor", lambda meets=meets: len(ana.view().history) > meets)
        driver.implicitly_wait(PATIENCE_S)
        words = find(".head-words").text.lower().split()
    assert tuple(words) == ana.snapshot().game.summary.words and len(ana.view().history) == 10
