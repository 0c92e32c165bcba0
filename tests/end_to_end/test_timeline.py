"""The timeline of report.html in Chromium, against the trace as libotf2 reads it and against the .cubex file."""

import json
import random

import pytest
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.keys import Keys

from analysing import Analysis
from charts import SCALES, TOP, check_totals, drag, facts, go, in_view, pixel, seconds_in, table, whole_run, x_of
from exploring import shown, write_page
from harness import SHARED, needs_shared, run, writable_copy
from random_programs import random_program
from thread_programs import add_busy_thread
from trace_reader import Trace
from trace_writer import WrittenTrace

LANE = 72  # pixels, where there are few lanes and no open stacks


def late_sender():
    """Rank 1 waits from 2 s to 6 s for rank 0, which is in `solve`."""
    trace = WrittenTrace(2)
    sender, receiver = trace.ranks
    with sender.region("main", 0, 10), receiver.region("main", 0, 10):
        with sender.region("solve", 0, 6):
            sender.call("kernel", 1, 5)
        sender.send(6, 6.5, 1, tag=7, size=1500)
        receiver.call("solve", 0, 2)
        receiver.recv(2, 8, 0, tag=7, size=1500)
        receiver.call("output", 8, 10)
    return trace


@pytest.fixture
def simple(browser):
    browser.open(write_page(late_sender().write()), "view=timeline&stacks=")
    return browser


def point(browser, seconds, lane, click=False):
    browser.point_at("#lanes", x_of(browser, seconds), TOP + (lane + 0.8) * LANE, click=click)


def swatch(browser, title):
    index = browser.texts("#timeline-activities th").index(title)
    colour = browser.find_all("#timeline-activities .swatch")[index].value_of_css_property("background-color")
    return [int(value) for value in colour[colour.index("(") + 1:-1].split(",")[:3]]


def test_tooltips_tell_calls_waits_and_messages(simple):
    point(simple, 5.5, 0)
    assert facts(simple, ".tooltip") == {
        "title": "solve", "Takes": "6.000 s", "Without callees": "2.000 s", "On": "Rank 0",
        "When": "0.000 s to 6.000 s", "Call path": "main › solve", "Critical path": "passes through here"}
    point(simple, 3, 1)
    assert facts(simple, ".tooltip") == {"title": "MPI Late Sender", "Waits": "4.000 s", "For": "Rank 0",
                                         "On": "Rank 1", "When": "2.000 s to 6.000 s", "Call path": "main › MPI_Recv"}
    simple.point_at("#lanes", x_of(simple, 7), TOP + LANE)
    assert facts(simple, ".tooltip") == {"title": "Message", "From": "Rank 0", "To": "Rank 1", "Size": "1.500 kB",
                                         "Tag": "7", "Until received": "2.000 s", "When": "6.000 s to 8.000 s"}
    simple.press("m")
    simple.point_at("#lanes", x_of(simple, 7), TOP + LANE + 2)
    assert facts(simple, ".tooltip")["title"] == "MPI_Recv"


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_lanes_are_painted_as_the_legend_says(simple, theme):
    go(simple, stacks="", theme=theme)
    for seconds, title in (2.5, "Waiting"), (5.5, "Waiting"), (6.3, "MPI"):
        assert pixel(simple, "#lanes", x_of(simple, seconds), TOP + 1.9 * LANE) == swatch(simple, title)

    def critical_line():
        return [any(pixel(simple, "#lanes", x_of(simple, 3), TOP + lane * LANE + 3)) for lane in (0, 1)]
    assert critical_line() == [True, False]
    simple.press("c")
    assert critical_line() == [False, False]


def test_search_and_stack(simple):
    def colours():
        return [pixel(simple, "#lanes", x_of(simple, seconds), TOP + 0.9 * LANE) for seconds in (3, 9)]
    before = colours()
    simple.press("/", "SOLV")
    assert colours()[0] == before[0] and colours()[1] != before[1]
    simple.point_at("#lanes", 40, TOP + LANE / 2, click=True)
    for level, name in enumerate(["main", "solve", "kernel"]):
        simple.point_at("#lanes", x_of(simple, 3), TOP + LANE + 18 * level + 9)
        assert facts(simple, ".tooltip")["title"] == name


def test_mouse_zooms_and_pans_and_the_url_keeps_it(simple):
    drag(simple, "#lanes", (x_of(simple, 2), 60), (x_of(simple, 6), 60), Keys.SHIFT)
    assert in_view(simple) == pytest.approx([2, 6], abs=0.03)
    drag(simple, "#lanes", (x_of(simple, 4), 60), (x_of(simple, 3), 60))
    assert in_view(simple) == pytest.approx([3, 7], abs=0.04)
    canvas = simple.find("#lanes")
    origin = ScrollOrigin.from_element(canvas, int(x_of(simple, 4) - canvas.size["width"] / 2), 0)
    ActionChains(simple.driver).scroll_from_origin(origin, 0, -220).perform()
    simple.settle()
    assert in_view(simple) == pytest.approx([3.5, 5.5], abs=0.05)
    point(simple, 4, 1, click=True)
    before = in_view(simple), facts(simple)
    assert before[1]["title"] == "MPI Late Sender"
    simple.open("report.html", "&".join(f"{key}={value}" for key, value in {**simple.state(), "stacks": ""}.items()))
    assert (in_view(simple), facts(simple)) == before


def test_keyboard_reaches_everything(simple):
    for keys, expected in ("+", [2.5, 7.5]), (Keys.RIGHT, [3.5, 8.5]), ("dddd", [5, 10]), ("--", [0, 10]):
        simple.press(keys)
        assert in_view(simple) == expected
    simple.press(Keys.DOWN, Keys.DOWN)
    titles = []
    for key in ",...":
        simple.press(key)
        titles.append(facts(simple)["title"])
    assert titles == ["solve", "MPI Late Sender", "MPI_Recv", "output"]
    simple.press(Keys.ENTER)
    assert simple.state()["stacks"] == "1"
    simple.press(Keys.ESCAPE)
    assert facts(simple) is None


def test_a_finding_leads_to_its_wait_and_on_to_the_cause(browser):
    browser.open(write_page(late_sender().write()))
    browser.click("a[href*='view=timeline']")
    assert (facts(browser)["title"], facts(browser)["When"]) == ("MPI Late Sender", "2.000 s to 6.000 s")
    browser.click("#timeline-selection button:nth-of-type(2)")
    assert (facts(browser)["title"], facts(browser)["On"]) == ("solve", "Rank 0")
    browser.click("#timeline-selection a")
    assert browser.state()["view"] == "trees" and "solve" in browser.texts("#trees .row[aria-selected=true] .name")


def test_focus_opens_on_its_phase(browser):
    browser.open(write_page(late_sender().write(), "--focus", "kernel"), "view=timeline")
    assert in_view(browser) == [1, 5]


def test_nonsense_in_the_url_shows_something(simple):
    for value in "-1", "1e300", "0.5", "x":
        keys = "from_ to top rows stacks location at level message finding".split()
        go(simple, **dict.fromkeys(keys, value))
        assert not simple.texts("[role=alert]") and 0 <= in_view(simple)[0] <= in_view(simple)[1] <= 10
        simple.press("+", Keys.DOWN, ".", "]", "n")


@needs_shared
@pytest.mark.parametrize("case", ["waits-mpi-4", "lulesh-8"])
def test_calls_are_those_that_libotf2_reads(browser, case):
    experiment = writable_copy(SHARED / "conformance" / case, "experiment")
    trace = Trace(experiment)
    clock = trace.definitions["CLOCK_PROPERTIES"][0]
    clocks = Analysis(experiment).cube.anchor.find("attr[@key='Partitur::Clocks']")
    slack = 1e-9 if clocks is None else float(clocks.get("value").split("up to ")[1].split()[0]) * 1.01
    visits, stacks = [], {}
    for event in trace.select("ENTER", "LEAVE"):
        seconds = (event.time - clock["global_offset"]) / clock["ticks_per_seconds"]
        stack = stacks.setdefault(event.rank, [])
        if event.kind == "ENTER":
            stack.append(seconds)
        elif seconds - (enter := stack.pop()) > 10 * slack:
            visits.append((event.rank, len(stack) + 1, event["region"], enter, seconds))
    browser.open(write_page(experiment), "view=timeline")
    for rank, level, name, enter, leave in random.Random(1).sample(visits, 12):
        go(browser, location=rank, stacks=rank, level=level, at=(enter + leave) / 2)
        item = facts(browser)
        assert item["title"].split("(")[0] in name
        assert seconds_in(item["When"]) == pytest.approx([enter, leave], abs=slack + (leave - enter) / 100)
        number, unit = item["Takes"].split()
        assert float(number) * SCALES[unit] == pytest.approx(leave - enter, rel=1e-3, abs=slack)


@needs_shared
@pytest.mark.parametrize("case", [
    "conformance/npb-btmz-2x2", "conformance/waits-hybrid-2x3", "conformance/waits-pthread", "conformance/waits-rma-3",
    "conformance/halo-6", "public/otf2/casita-jacobi-cuda-cpu015", "public/otf2/fortran-tp5a"])
def test_totals_are_those_of_the_cubex(browser, case):
    experiment = writable_copy(SHARED / case, "experiment")
    browser.open(write_page(experiment), "view=timeline")
    check_totals(whole_run(browser), Analysis(experiment), 1e-3)
    assert not browser.texts("#timeline + .omissions")


def test_a_cut_trace_is_shown_as_far_as_it_goes(browser):
    experiment = random_program(3, 4).trace.write()
    events = experiment / "traces/2.evt"
    events.write_bytes(events.read_bytes()[:700])
    (experiment / "traces/3.evt").unlink()
    browser.open(write_page(experiment), "view=timeline&stacks=")
    check_totals(whole_run(browser), Analysis(experiment), 1e-3)
    browser.point_at("#lanes", 40, TOP + 2.5 * LANE)
    assert facts(browser, ".tooltip") == {"title": "Rank 2", "Node": "host", "Events": "end early"}


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    program = random_program(5, 4, step_count=400, with_threads=True)
    add_busy_thread(program.trace, 100, program.trace.length / 1e6)
    return program.trace.write(tmp_path_factory.mktemp("large")), program


def test_a_large_trace_has_a_true_summary_and_detail_at_the_findings(browser, large):
    experiment, _ = large
    diagnosis = json.loads(run(f"partitur report --json -o report.html {experiment}").stdout)
    browser.open("report.html", "view=timeline")
    assert "sums up 3.11 million events" in browser.find("#timeline + .omissions").text
    check_totals(whole_run(browser), Analysis(experiment), 2e-3)
    assert "from the summary" in browser.find("#timeline-activities").text
    episodes = [(index, found["episode"]) for index, found in enumerate(diagnosis["findings"]) if found["episode"]]
    assert episodes
    for index, episode in episodes[:3]:
        go(browser, finding=index)
        start, end = seconds_in(facts(browser)["When"])
        assert start == pytest.approx(episode["from"], abs=1e-3)
        go(browser, from_=end - 0.05, to=end + 0.05)
        assert table(browser, "timeline-functions")


def test_a_window_gets_every_call(browser, large):
    experiment, program = large
    calls = [call for call in program.visits[1] if not call.name.startswith("MPI_")][20:23]
    first, last = calls[0].enter / 1e6 - 0.01, calls[-1].leave / 1e6 + 0.01
    browser.open(write_page(experiment, "--from", first, "--to", last), "view=timeline")
    assert in_view(browser) == pytest.approx([first, last], abs=1e-3)
    location = Analysis(experiment).cube.locations.index((1, 0))
    for call in calls:
        go(browser, location=location, at=(call.enter + call.leave) / 2e6)
        assert (facts(browser)["title"], shown(facts(browser)["Takes"])) == (call.name, (call.leave - call.enter) / 1e6)


def test_a_window_that_is_too_full_says_where_its_detail_ends(browser, large):
    browser.open(write_page(large[0], "--from", "0.001"), "view=timeline")
    end = float(browser.find("#timeline + .omissions").text.split("they end at ")[1].split()[0])
    for seconds, is_summary in (end - 0.01, False), (end + 0.02, True):
        go(browser, from_=seconds - 0.01, to=seconds)
        assert ("from the summary" in browser.find("#timeline-activities").text) == is_summary


def test_a_window_outside_the_trace_is_pointed_out(browser):
    browser.open(write_page(late_sender().write(), "--from", "20"), "view=timeline")
    assert "outside the trace, which lasts from 0 s to 10 s" in browser.find("#timeline + .omissions").text


def test_detail_goes_where_the_focus_is_under_way(browser):
    trace = WrittenTrace(1)
    for start in 0, 95:
        trace.ranks[0].call("output", start, start + 5)
    add_busy_thread(trace, 0, 100)
    browser.open(write_page(trace.write(), "--focus", "output"), "view=timeline&from=95&to=96")
    assert table(browser, "timeline-functions")["output"] == "1.000 s"
