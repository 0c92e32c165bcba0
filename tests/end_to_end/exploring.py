"""Makes reports, reads their trees as a user sees them, and works out from a .cubex file what they should show."""

import re
from dataclasses import dataclass

import pytest

from cubex_reader import Cubex
from harness import run

SCALES = {"": 1, "%": 0.01, "s": 1, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9, "B": 1, "kB": 1e3, "MB": 1e6, "GB": 1e9}

READ_ROWS = """
    return [...document.querySelectorAll(`#${arguments[0]} .row`)].map(row => [
        Number(row.dataset.item), row.querySelector(".name").textContent, row.querySelector(".value").textContent,
        row.getAttribute("aria-expanded") === "true", row.getAttribute("aria-selected") === "true"]);
"""


def write_page(source, *options):
    run(["partitur", "report", "-o", "report.html", *options, source])
    return "report.html"


def shown(text):
    """Equals the numbers that round to a text such as "12.34 ms"."""
    whole, decimals, unit = re.fullmatch(r"(?:≈ )?(-?[\d,]+)\.?(\d*) ?(\S*)", text).groups()
    value = float(f"{whole.replace(',', '')}.{decimals}")
    last_digit = 10 ** -len(decimals) * SCALES[unit] if value or decimals else 1e-12
    return pytest.approx(value * SCALES[unit], abs=0.501 * last_digit)


@dataclass
class Row:
    item: int
    name: str
    text: str
    is_expanded: bool
    is_selected: bool


def rows(browser, pane):
    """Those in sight."""
    return [Row(*fields) for fields in browser.driver.execute_script(READ_ROWS, pane)]


def row_named(browser, pane, name):
    return next(row for row in rows(browser, pane) if row.name == name)


def selected(browser, pane):
    return next((row for row in rows(browser, pane) if row.is_selected), None)


def choose(browser, key, value):
    browser.click(f"main:not([hidden]) select[name={key}] option[value='{value}']")


class Reference:
    """Cube's semantics, by subtraction from the stored values. Metrics and call paths are numbered as in the file."""

    def __init__(self, path):
        self.cube = Cubex(path)
        self.metrics = list(self.cube.metrics)
        self.stored = {name: self.cube.stored_rows(name) for name in self.metrics}

    def nodes(self, path, is_expanded=False):
        node = self.cube.nodes[path]
        return [node] if is_expanded else list(node.iter("cnode"))

    def by_location(self, metric, nodes, is_expanded=False):
        children = self.cube.metrics[metric].findall("metric") if is_expanded else []
        terms = [(1, metric), *((-1, child.findtext("uniq_name")) for child in children)]
        result = [0.0] * len(self.cube.locations)
        for sign, name in terms:
            for node in nodes:
                for location, value in enumerate(self.stored[name].get(node, ())):
                    result[location] += sign * value
        return result

    def total(self, metric, nodes=None, is_expanded=False):
        return sum(self.by_location(metric, self.cube.nodes if nodes is None else nodes, is_expanded))
