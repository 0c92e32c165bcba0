"""The three trees and the flame graph of report.html, in Chromium, against the .cubex file."""

import os
import random
from array import array

import pytest
from selenium.webdriver.common.keys import Keys

from cubex_writer import write_cubex
from exploring import Reference, choose, row_named, rows, selected, shown, write_page
from harness import SHARED, needs_shared, run, writable_copy

PATHS = [(0, "main"), (1, "MPI_Init"), (1, "solve"), (2, "solve"), (3, "dot"), (2, "MPI_Allreduce"), (1, "dot")]
TIMES = [[1, 1, 1, 1], [50, 50, 50, 50], [2, 4, 6, 8], [1, 2, 3, 4], [0, 0, 5, 0], [6, 4, 2, 0], [1, 1, 1, 0]]

SUM_BY_LOCATION = """
    const [name, nodes, done] = arguments;
    import("partitur/profile/profile.js").then(module => module.loadMainProfile()).then(profile => {
        const parts = [profile.findMetric(name)], { forest } = profile.calls, { whole } = profile.valuesByNode(parts);
        return Promise.all(nodes.map(async node => {
            const selection = { nodes: forest.markDescendants(forest.marks(node)), withCallees: true };
            const { values, missing } = await profile.valuesByLocation(parts, selection);
            return [whole[node], values.reduce((sum, value) => sum + value), missing];
        }));
    }).then(done);
"""


@pytest.fixture
def small_page():
    metrics = {"visits": [[1] * 4] * 7, "time": TIMES, "min_time": TIMES, "max_time": TIMES}
    return write_page(write_cubex("profile.cubex", PATHS, metrics, ranks=4, grid=(2, 2)))


def texts(browser, pane):
    return [(row.name, row.text) for row in rows(browser, pane) if row.text]


def statistics(browser):
    return browser.texts(".statistics dd")


def check_all_panes(browser, reference):
    for row in rows(browser, "metrics"):
        assert reference.total(reference.metrics[row.item], None, row.is_expanded) == shown(row.text), row
    metric, call = selected(browser, "metrics"), selected(browser, "calls")
    name = reference.metrics[metric.item]
    for row in rows(browser, "calls"):
        assert reference.total(name, reference.nodes(row.item, row.is_expanded), metric.is_expanded) == shown(row.text)
    nodes = reference.nodes(call.item, call.is_expanded) if call else reference.cube.nodes
    expected = reference.by_location(name, nodes, metric.is_expanded)
    assert [min(expected), sum(expected) / len(expected), max(expected)] == [*map(shown, statistics(browser))]
    by_rank_and_thread = [value for _, value in sorted(zip(reference.cube.locations, expected))]
    assert by_rank_and_thread == [shown(text) for _, text in texts(browser, "system")]


@needs_shared
@pytest.mark.parametrize("case", ["npb-btmz-2x2", "lulesh-8"])
def test_random_clicks_show_the_values_of_the_file(browser, case):
    folder = writable_copy(SHARED / "conformance" / case, "experiment")
    run(["partitur", "report", folder])
    reference = Reference(folder / "trace.cubex")
    browser.open(folder / "report.html", "view=trees&metric=mpi_latesender")
    check_all_panes(browser, reference)
    generator, seen = random.Random(case), set()
    for _ in range(16):
        pane = generator.choice(["metrics", "calls"])
        candidates = [row for row in rows(browser, pane) if row.text != "0"] or rows(browser, pane)
        target = f"#{pane}-{generator.choice(candidates).item} {generator.choice(['.name', '.name', '.twisty'])}"
        browser.driver.execute_script("document.querySelector(arguments[0]).click()", target)
        browser.settle()
        is_whole_program = "whole program" in browser.texts("#system .caption")[0]
        if selected(browser, "metrics") and (selected(browser, "calls") or is_whole_program):  # else out of sight
            check_all_panes(browser, reference)
            seen.add(tuple(statistics(browser)))
    assert len(seen) > 3

    choose(browser, "data", "summary")
    assert Reference(folder / "summary.cubex").total("visits") == shown(row_named(browser, "metrics", "Visits").text)


def test_keys_walk_the_tree_and_the_url_keeps_the_view(browser, small_page):
    browser.open(small_page, "view=trees&path=2")
    assert selected(browser, "calls").text == "47.00 s"
    browser.click("#calls-2 .name")
    browser.press(Keys.RIGHT)
    assert selected(browser, "calls").text == "20.00 s"
    assert statistics(browser) == ["2.000 s", "5.000 s", "8.000 s"]
    browser.press("*", Keys.DOWN, Keys.DOWN)
    assert (selected(browser, "calls").name, statistics(browser)[2]) == ("dot", "5.000 s")
    choose(browser, "system-values", "selection")
    before = [rows(browser, pane) for pane in ("metrics", "calls", "system")]
    assert [text for _, text in texts(browser, "system")] == ["0", "0", "100.00%", "0"]

    browser.open(small_page, "&".join(f"{key}={value}" for key, value in browser.state().items()))
    assert [rows(browser, pane) for pane in ("metrics", "calls", "system")] == before
    browser.click("#calls-2 .twisty")
    assert (selected(browser, "calls").name, selected(browser, "calls").text) == ("solve", "47.00 s")


def test_flat_view_counts_a_recursive_function_once(browser, small_page):
    browser.open(small_page, "view=trees&metric=comp")
    choose(browser, "calls", "flat")
    assert texts(browser, "calls")[:3] == [("solve", "30.00 s"), ("dot", "8.000 s"), ("main", "4.000 s")]
    browser.click(f"#calls-{row_named(browser, 'calls', 'dot').item}")
    assert [text for _, text in texts(browser, "system")] == ["1.000 s", "1.000 s", "6.000 s", "0"]
    choose(browser, "calls", "flat-inclusive")
    choose(browser, "calls-values", "selection")
    assert texts(browser, "calls")[:2] == [("main", "100.00%"), ("solve", "83.33%")]
    choose(browser, "calls-values", "root")
    assert texts(browser, "calls")[0] == ("main", "16.54%")


@pytest.mark.parametrize("metric, expected", [("min_time", [1, 2, 2, 4]), ("max_time", [6, 4, 6, 8])])
def test_extremes_do_not_add_up(browser, small_page, metric, expected):
    browser.open(small_page, f"view=trees&metric={metric}&path=2")
    assert (min if metric == "min_time" else max)(expected) == shown(selected(browser, "calls").text)
    assert expected == [shown(text) for _, text in texts(browser, "system")]


def test_search_leads_to_each_match(browser, small_page):
    browser.open(small_page, "view=trees&path=0")
    browser.click("#calls-0 .name")
    browser.press("/", "DOT", Keys.ENTER)
    assert (browser.find("#calls output").text, browser.state()["path"]) == ("2 found", "4")
    browser.press(Keys.ENTER)
    assert browser.state()["path"] == "6"
    browser.click("#metrics input")
    browser.press("computation", Keys.ENTER)
    assert browser.texts("#metrics .details :is(h3, p)") == ["Computation", "Time outside parallel runtimes"]


def test_topology_puts_each_location_at_its_coordinates(browser, small_page):
    browser.open(small_page, "view=trees&path=5")
    choose(browser, "chart", "0")
    size = browser.find(".distribution canvas").size
    browser.point_at(".distribution canvas", size["width"] / 2 + 10, size["height"] / 2 - 10, click=True)
    assert browser.texts(".tooltip strong, .tooltip dd") == ["MPI Rank 2", "2.000 s", "1, 0"]
    assert browser.state()["location"] == "2"


def test_tasks_are_counted_once(browser):
    paths = [(0, "app"), (1, "main"), (2, "task"), (1, "TASKS"), (2, "task"), (3, "work")]
    write_cubex("profile.cubex", paths, {"time": [[0], [1], [7], [0], [2], [5]]})
    browser.open(write_page("profile.cubex"), "view=trees")
    assert selected(browser, "metrics").text == statistics(browser)[2] == "8.000 s"
    choose(browser, "calls", "flat")
    assert texts(browser, "calls")[:3] == [("work", "5.000 s"), ("task", "2.000 s"), ("main", "1.000 s")]


def test_focus_leaves_only_that_region(browser):
    browser.open(write_page(write_cubex("profile.cubex", PATHS, {"time": TIMES}, 4), "--focus", "solve"), "view=trees")
    assert selected(browser, "metrics").text == "47.00 s"
    assert texts(browser, "calls")[:2] == [("main", "0"), ("solve", "20.00 s")]
    assert "MPI_Init" not in dict(texts(browser, "calls"))


def test_flame_graph_draws_frames_as_wide_as_their_values(browser, small_page):
    def frame_at(fraction, depth, click=False):
        width = browser.find("#flame canvas").size["width"]
        browser.point_at("#flame canvas", fraction * width, 30 * depth + 15, click)
        return browser.texts(".tooltip:not([hidden]) :is(strong, dd)")[:3]

    browser.open(small_page, "view=flame")
    assert frame_at(46 / 54, 1) == ["solve", "47.00 s (87.0%)", "20.00 s (37.0%)"]
    assert (frame_at(48 / 54, 1)[0], frame_at(51 / 54, 1)) == ("dot", [])
    frame_at(0.1, 2, click=True)
    assert frame_at(0.3, 3)[:2] == ["dot", "5.000 s (9.3%)"]
    assert browser.texts(".ranking .name") == ["solve", "dot"]
    browser.press(Keys.ESCAPE, Keys.RIGHT)
    assert browser.texts("#flame .status strong") == ["MPI_Allreduce"]
    browser.click("#flame input[type=checkbox]")
    assert frame_at(0.5, 1)[:2] == ["MPI_Init", "200.0 s (78.7%)"]
    browser.click("#flame .status a")
    assert (selected(browser, "calls").name, selected(browser, "calls").text) == ("MPI_Allreduce", "12.00 s")


def test_4096_locations_and_1000_call_paths_fit_and_say_what_is_rounded(browser):
    generator = random.Random(1)
    pool = array("d", (generator.uniform(1, 2) for _ in range(1 << 16)))
    paths = [(0, "main"), *((1, f"phase_{i}") if i % 9 == 0 else (2, f"kernel_{i}") for i in range(999))]
    metrics = {name: [pool[start:start + 4096] for start in generator.choices(range(len(pool) - 4096), k=1000)]
               for name in ("time", "first", "second")}
    metrics["first"][11] = [value / 1000 for value in metrics["first"][11]]
    page = write_page(write_cubex("profile.cubex", paths, metrics, ranks=1024, threads=4), "-n")
    assert os.path.getsize(page) < 14e6
    for metric, path, count in ("time", 0, 1000), ("time", 10, 9), ("first", 0, 1000):
        browser.open(page, f"view=trees&metric={metric}&path={path}&location=2049")
        chosen = metrics[metric][path:path + count]
        assert sum(map(sum, chosen)) == shown(browser.texts("#calls .details dd")[0])
        text = selected(browser, "system").text
        assert text.startswith("≈ ") and browser.texts(".warning") == [""]
        assert shown(text).expected == pytest.approx(sum(row[2049] for row in chosen), rel=0.005)
    assert "Totals are exact" in browser.find(".omissions").text
    gaps = browser.driver.execute_async_script(SUM_BY_LOCATION, "second", list(range(1, 1000, 9)) + list(range(2, 50)))
    assert all(found == pytest.approx(total * (1 - missing), rel=1e-4, abs=1e-6) for total, found, missing in gaps)
    assert {missing == 0 for _, _, missing in gaps} == {False, True}

    browser.open(page, "view=trees&metric=first&path=11&location=2049")
    assert sum(metrics["first"][11]) == shown(selected(browser, "calls").text)
    assert selected(browser, "system").text == "?" and "left out" in browser.find(".warning").text


def test_call_tree_may_be_100000_deep(browser):
    depth = 100_000
    page = write_page(write_cubex("profile.cubex", [(i, f"f{i % 3}") for i in range(depth)], {"time": [[1]] * depth}))
    browser.open(page, f"view=trees&path={depth - 5}")
    assert (selected(browser, "calls").name, selected(browser, "calls").text) == ("f2", "5.000 s")
    browser.click("#tab-flame")
    assert browser.texts("#flame .status strong") == ["f2"]


def test_smallest_of_very_many_call_paths_are_merged(browser):
    count = 130_000
    paths = [(0, "main"), *((1, f"f{i}") for i in range(count))]
    write_cubex("profile.cubex", paths, {"time": [[i] for i in range(count + 1)]})
    browser.open(write_page("profile.cubex"), "view=trees")
    assert count * (count + 1) / 2 == shown(selected(browser, "metrics").text)
    assert texts(browser, "calls")[1:3] == [("(10,001 smaller call paths)", "50,015,001 s"), ("f129999", "130,000 s")]
    assert "10001 call paths" in browser.find(".omissions").text
