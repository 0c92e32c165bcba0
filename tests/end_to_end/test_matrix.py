"""The communication matrix of report.html in Chromium, against the trace as libotf2 reads it and the .cubex file."""

from collections import Counter

import pytest
from selenium.webdriver.common.keys import Keys

from analysing import Analysis
from charts import drag, facts, go, table
from exploring import shown, write_page
from harness import SHARED, needs_shared, writable_copy
from trace_reader import Trace
from trace_writer import WrittenTrace


def pair(browser, sender, receiver):
    go(browser, "matrix", sender=sender, receiver=receiver)
    return facts(browser, "#matrix-selection")


def total(browser, measure):
    go(browser, "matrix", measure=measure)
    return browser.find("#matrix-status").text.split(" in ")[0]


def ring(size):
    """In `shift`, each rank sends 1,000 bytes and its number to the next. Rank 2 is 3 s late for it."""
    trace = WrittenTrace(size)
    for one in trace.ranks:
        before = (one.rank - 1) % size
        with one.region("main", 0, 10):
            with one.region("shift", 1, 6):
                one.call("MPI_Sendrecv", 4 if one.rank == 2 else 1, 5,
                         [("send", ((one.rank + 1) % size, 0, 0, 1000 + one.rank))],
                         [("recv", (before, 0, 0, 1000 + before))])
            if one.rank < 2:
                (one.recv if one.rank == 0 else one.send)(7, 8, 1 - one.rank, size=50)
    return trace.write()


@needs_shared
def test_pairs_are_those_that_libotf2_reads(browser):
    experiment = writable_copy(SHARED / "conformance/npb-cg-4", "experiment")
    trace, messages, volumes = Trace(experiment), Counter(), Counter()
    for event in trace.select("MPI_SEND", "MPI_ISEND"):
        ends = event.rank, trace.world_rank(event, "receiver")
        messages[ends] += 1
        volumes[ends] += event["length"]
    browser.open(write_page(experiment), "view=matrix")
    for ends in [(sender, receiver) for sender in range(4) for receiver in range(4)]:
        values = pair(browser, *ends)
        assert (shown(values["Messages"]), shown(values["Bytes"])) == (messages[ends], volumes[ends])


@needs_shared
@pytest.mark.parametrize("case, measures", [
    ("waits-mpi-4", {"late-sender": ["mpi_latesender"], "late-receiver": ["mpi_latereceiver"],
                     "bytes": ["bytes_sent"]}),
    ("waits-rma-3", {"bytes": ["bytes_sent", "bytes_put", "bytes_get"]})])
def test_totals_are_those_of_the_cubex(browser, case, measures):
    experiment = writable_copy(SHARED / "conformance" / case, "experiment")
    analysis = Analysis(experiment)
    browser.open(write_page(experiment), "view=matrix")
    for measure, metrics in measures.items():
        assert shown(total(browser, measure)) == analysis.total(*metrics)


def test_mouse_and_keys_select_and_zoom(browser):
    browser.open(write_page(ring(5)), "view=matrix")
    middle = browser.find("#pairs").size["width"] / 2
    browser.point_at("#pairs", middle + 110, 56 + 2.5 * 110, click=True)
    assert facts(browser, ".tooltip") == facts(browser, "#matrix-selection") == {
        "title": "Rank 2 → rank 3", "Bytes": "1.00 kB", "Messages": "1", "Mean message size": "1.00 kB",
        "Late Sender": "3.00 s", "All waiting in MPI": "3.00 s"}
    browser.press(Keys.UP, *[Keys.LEFT] * 4, "m")
    assert facts(browser, "#matrix-selection")["Bytes"] == "50 B"
    assert browser.state() == {"view": "matrix", "sender": "1", "receiver": "0", "measure": "messages"}
    drag(browser, "#pairs", (middle - 250, 80), (middle - 80, 250))
    assert table(browser, "matrix-largest") == {"Rank 0 → rank 1": "1", "Rank 1 → rank 0": "1"}
    browser.press("0")
    assert browser.find("#matrix-status").text == "6 in 6 pairs"


def test_focus_leaves_out_the_other_phases(browser):
    browser.open(write_page(ring(5), "--focus", "shift"), "view=matrix")
    assert total(browser, "messages") == "5"


def test_one_pair_stands_out_among_thousands_of_ranks(browser):
    browser.open(write_page(ring(2048)), "view=matrix&measure=late-sender")
    assert table(browser, "matrix-largest") == {"Rank 2 → rank 3": "3.00 s"}
    assert pair(browser, 2047, 0)["Bytes"] == "3.05 kB"
    assert not browser.texts("#matrix + .omissions")


def test_too_many_pairs_are_summed_up_in_groups(browser):
    size = 520
    trace = WrittenTrace(size)
    first = trace.ranks[0]
    first.call("MPI_Startall", 0, 1, [("send", (other, 0, 0, 3)) for other in range(size)])
    for one in trace.ranks:
        one.records = first.records
    browser.open(write_page(trace.write()), "view=matrix")
    assert "sums up 2 ranks" in browser.find("#matrix + .omissions").text
    assert total(browser, "messages") == f"{size * size:,}"
    values = pair(browser, 519, 4)
    assert (values["title"], values["Bytes"]) == ("Ranks 518–519 → ranks 4–5", "12 B")


def test_a_run_without_messages_has_no_matrix(browser):
    trace = WrittenTrace(1)
    trace.ranks[0].call("main", 0, 1)
    browser.open(write_page(trace.write()))
    assert browser.find_all("#tab-timeline") and not browser.find_all("#tab-matrix")
