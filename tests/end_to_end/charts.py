"""Reads the timeline and the matrix of report.html as a user sees them."""

import re
from collections import Counter

import pytest
from selenium.webdriver.common.action_chains import ActionChains

from analysing import WAIT_METRICS

READ_FACTS = """
    const panel = document.querySelector(arguments[0]);
    if (!panel || panel.hidden) return null;
    const facts = [...panel.querySelectorAll("dt")].map(term => [term.textContent, term.nextSibling.textContent]);
    return Object.fromEntries([["title", panel.firstChild.textContent], ...facts]);
"""

# Of the canvas of lanes: the names of ranks without threads, the right margin, and the axis.
LEFT, RIGHT, TOP = 104, 12, 26
SCALES = {"s": 1, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9}


def facts(browser, selector="#timeline-selection"):
    """The title and the labelled values of a panel or the tooltip; None if it is not shown."""
    return browser.driver.execute_script(READ_FACTS, selector)


def table(browser, name):
    """The first value of each row, by its heading."""
    return dict(zip(browser.texts(f"#{name} th"), browser.texts(f"#{name} td:first-of-type")))


def go(browser, view="timeline", **keys):
    """Follows a link within the open page."""
    fragment = "&".join(f"{key.rstrip('_')}={value}" for key, value in keys.items())
    browser.driver.execute_script("location.hash = arguments[0]", f"view={view}&{fragment}")
    browser.settle()


def seconds_in(text):
    """The two ends in a text that begins like "0.335 s to 0.435 s"."""
    return [float(number) for number in re.match(r"(\S+) s to (\S+) s", text).groups()]


def in_view(browser):
    return seconds_in(browser.find("#timeline-status").text)


def x_of(browser, seconds):
    first, last = in_view(browser)
    return LEFT + (seconds - first) / (last - first) * (browser.find("#lanes").size["width"] - LEFT - RIGHT)


def drag(browser, selector, start, end, modifier=None):
    browser.point_at(selector, *start)
    actions = ActionChains(browser.driver, duration=0)
    if modifier:
        actions.key_down(modifier)
    actions.click_and_hold().move_by_offset(int(end[0] - start[0]), int(end[1] - start[1])).release()
    if modifier:
        actions.key_up(modifier)
    actions.perform()
    browser.settle()


def pixel(browser, selector, x, y):
    script = "return [...arguments[0].getContext('2d').getImageData(arguments[1], arguments[2], 1, 1).data]"
    return browser.driver.execute_script(script, browser.find(selector), int(x), int(y))[:3]


def seconds_shown(browser, name="timeline-activities"):
    texts = {title: text.replace(",", "").split() for title, text in table(browser, name).items()}
    return Counter({title: float(number) * SCALES[unit] for title, (number, unit) in texts.items()})


def whole_run(browser):
    browser.press("0")
    return seconds_shown(browser)


def check_totals(activities, analysis, tolerance):
    activities.pop("Idle", None)
    waiting = analysis.total(*WAIT_METRICS, *{"device_wait"} & set(analysis.cube.metrics))
    time = analysis["time"]
    in_mpi = sum(value for (path, _), value in time.items() if path.split("/")[-1].startswith("MPI_"))
    waiting_in_mpi = analysis.total(*(name for name in WAIT_METRICS if name.startswith("mpi")))
    error = tolerance * sum(time.values())
    assert sum(activities.values()) == pytest.approx(sum(time.values()), abs=error)
    assert activities["Waiting"] == pytest.approx(waiting, abs=error)
    assert activities["MPI"] == pytest.approx(in_mpi - waiting_in_mpi, abs=error)
