"""partitur export, read with Python's own parsers and compared with what was written, or with libotf2."""

import csv
import io
import json
import os
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from cubex_writer import write_cubex
from harness import SHARED, needs_shared, run
from measuring import TRACING, build, write
from trace_reader import Trace
from trace_writer import ABSOLUTE, WrittenTrace

NAMES = ["=cmd()", "a;b", '"x",y', "two\nlines", "step 12", " @sum", "naïve"]

PROGRAM = """#include <mpi.h>
void work(void) { for (volatile int i = 0; i < 20000; i++) {} }
int main(void) {
    int rank, values[3] = {0};
    MPI_Request requests[2];
    MPI_Init_thread(0, 0, MPI_THREAD_FUNNELED, values);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm reversed;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    #pragma omp parallel num_threads(2)
    #pragma omp single
    for (int i = 0; i < 8; i++) {
        #pragma omp task
        {
            #pragma omp task
            work();
            #pragma omp taskwait
        }
    }
    for (int i = 0; i < 2; i++)
        if (rank) MPI_Send(values, i + 1, MPI_INT, 1, 7, reversed);
        else MPI_Irecv(values + i, 2, MPI_INT, MPI_ANY_SOURCE, 7, reversed, requests + i);
    for (int i = 1; i >= 0 && !rank; i--) MPI_Wait(requests + i, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}"""


def export(form, path, *options):
    return run(["partitur", "export", "--format", form, *options, path]).stdout


def table(path, *options):
    return list(csv.DictReader(io.StringIO(export("csv", path, *options))))


def stacks(path, *options):
    return [(stack.split(";"), int(count))
            for stack, count in (line.rsplit(" ", 1) for line in export("folded", path, *options).splitlines())]


class Timeline:
    """Plays the events as a viewer does: in order of time, and at the same time in the order of the file."""

    def __init__(self, path):
        self.events = json.loads(export("perfetto", path))["traceEvents"]
        self.slices, open_slices, ends = [], defaultdict(list), defaultdict(dict)
        for event in sorted((event for event in self.events if "ts" in event), key=lambda event: event["ts"]):
            stack = open_slices[event["tid"]]
            if event["ph"] == "B":
                stack.append(event)
            elif event["ph"] == "E":
                self.slices.append(("/".join(one["name"] for one in stack), stack.pop()["ts"], event["ts"]))
            elif event["ph"] in "sf":
                assert event["ph"] not in ends[event["id"]]
                ends[event["id"]][event["ph"]] = {**event, "call": stack[-1]}
        assert not any(open_slices.values())
        self.messages = [(pair["s"], pair["f"]) for pair in ends.values()]


@pytest.fixture
def named():
    rows = [[1, 2], *([0.25 * index, 1e-9] for index in range(len(NAMES)))]
    return write_cubex("n.cubex", [(0, "main"), *((1, name) for name in NAMES)],
                       {"time": rows, "visits": [[1, 2]] * len(rows)}, ranks=2)


def test_csv(named):
    rows = table(named)
    assert [row["region"] for row in rows[1:]] == ["'=cmd()", "a;b", '"x",y', "two lines", "step 12", "' @sum", "naïve"]
    assert (rows[0]["time_inclusive"], rows[0]["visits_inclusive"], rows[0]["parent"]) == ("8.250000007", "24", "")
    assert (rows[3]["path"], rows[3]["parent"], rows[3]["time"]) == ('main > "x",y', "0", "0.500000001")
    assert [(row["rank"], row["visits_inclusive"]) for row in table(named, "-l", "-m", "visits")[:2]] == \
        [("0", "8"), ("1", "16")]


def test_json(named):
    profile = json.loads(export("json", named, "--by-location"))
    assert [path["region"] for path in profile["call_paths"][1:]] == [name.replace("\n", " ") for name in NAMES]
    assert profile["call_paths"][0]["inclusive"] == {"time": [6.25, 2.000000007], "visits": [8, 16]}
    assert [location["rank"] for location in profile["locations"]] == [0, 1]


def test_folded_stacks(named):
    assert [stack[1:] for stack, _ in stacks(named)] == [
        [], ["=cmd()"], [r"a\x3bb"], ['"x",y'], ["two lines"], [r"step\x2012"], [r"\x20@sum"], ["naïve"]]
    assert sum(count for _, count in stacks(named)) == 8_250_000_007
    assert stacks(named, "-l", "-m", "visits")[1] == (["rank 1", "thread 0", "main"], 2)


def test_flame_chart(named):
    slices = [event for event in json.loads(export("perfetto", named, "-m", "visits"))["traceEvents"] if "dur" in event]
    assert [(round(event["ts"] * 1000), round(event["dur"] * 1000)) for event in slices] == \
        [(0, 24), *((3 * index, 3) for index in range(len(NAMES)))]


def test_any_bytes_in_a_trace_stay_text():
    trace = WrittenTrace(1)
    trace.ranks[0].call('a\n"\udcff;', 1, 3)
    assert Timeline(trace.write()).slices == [(r'a\x0a"\xff;', 1e6, 3e6)]
    assert stacks("experiment")[-1][0][-1] == r'a\x0a"\xff\x3b'
    assert sorted(os.listdir("experiment")) == ["traces", "traces.def", "traces.otf2"]


def test_receives_meet_sends_in_the_order_of_posting():
    trace = WrittenTrace(2)
    sender, receiver = trace.ranks
    helper = trace.add_location(0)
    helper.send(1, 2, to=1, size=1)
    sender.send(3, 4, to=1, size=2)
    helper.send(5, 6, to=1, size=3)
    for request in 8, 9, 10:
        receiver.irecv(request, request + 0.5, request)
    receiver.recv(11, 12, source=0, size=3)
    receiver.call("MPI_Wait", 13, 14, last=[("irecv", (0, 0, 0, 2, 10))])
    receiver.call("MPI_Wait", 15, 16, last=[("irecv", (0, 0, 0, 1, 9))])
    assert [(send["call"]["ts"], receive["call"]["ts"]) for send, receive in Timeline(trace.write()).messages] == \
        [(1e6, 15e6), (3e6, 13e6), (5e6, 11e6)]


def test_suspended_tasks_samples_and_counters():
    trace = WrittenTrace(2)
    thread, sampled = trace.ranks
    team = trace.team([thread])
    with thread.region("main", 0, 9):
        thread.event(1, "task_switch", team, 0, 1)
        thread.enter(1, "task")
        thread.event(2, "task_switch", team, 0, 0)
        thread.call("between", 3, 4)
        thread.event(5, "task_switch", team, 0, 1)
        thread.leave(6, "task")
        thread.event(6, "metric", trace.counter("heap", ABSOLUTE), 1, 4, 77)
    outer = trace.context("outer")
    sampled.event(10, "sample", trace.context("inner", outer), 3, 0)
    sampled.event(11, "sample", outer, 1, 0)
    sampled.event(12, "context_leave", outer)
    timeline = Timeline(trace.write())
    assert [(path, start / 1e6, end / 1e6) for path, start, end in timeline.slices] == [
        ("main/task", 1, 2), ("main/between", 3, 4), ("main/task", 5, 6), ("main", 0, 9), ("outer/inner", 10, 11),
        ("outer", 10, 12)]
    assert [(event["name"], event["args"]) for event in timeline.events if event["ph"] == "C"] == \
        [("heap", {"value": 77})]


def compare_with_libotf2(experiment):
    timeline, trace = Timeline(experiment), Trace(experiment)
    clock = trace.definitions["CLOCK_PROPERTIES"][0]
    starts = [(event.time - clock["global_offset"]) / clock["ticks_per_seconds"] * 1e6
              for event in trace.select("ENTER")]
    assert sorted(start for _, start, _ in timeline.slices) == pytest.approx(sorted(starts), abs=1e-3)
    assert Counter(path.split("/")[-1] for path, _, _ in timeline.slices) == \
        Counter(str(event["region"]) for event in trace.select("ENTER"))
    assert len(timeline.messages) == len(trace.select("MPI_SEND", "MPI_ISEND")) > 0
    for send, receive in timeline.messages:
        assert send["args"] == receive["args"] and receive["call"]["name"].startswith("MPI_")


def test_a_real_run():
    build("mpicc -fopenmp", write("app.c", PROGRAM))
    run("mpirun -np 2 ./app", SCOREP_EXPERIMENT_DIRECTORY="experiment", **TRACING)
    compare_with_libotf2("experiment")
    rows = table("experiment")
    assert any(row["in_tasks"] == "1" for row in rows)
    total = float(rows[0]["time_inclusive"])
    assert sum(float(row["time"]) for row in rows if row["in_tasks"] == "0") == pytest.approx(total)
    assert sum(count for _, count in stacks("experiment")) / 1e9 == pytest.approx(total)


@needs_shared
@pytest.mark.parametrize("name", ["pipit-pingpong", "casita-latesender-barrier", "fortran-tp5a"])
def test_traces_of_score_p(name):
    compare_with_libotf2(SHARED / "public/otf2" / name)


@needs_shared
@pytest.mark.parametrize("name", ["csc-mandelbrot", "cupybe-fortran", "pycubexr-kripke", "extrap-cuda-callsite"])
def test_profiles_of_score_p_keep_their_totals(name):
    folder = SHARED / "public/cubex" / name
    paths = json.loads(export("json", folder, "-m", "time"))["call_paths"]
    total = sum(path["inclusive"]["time"] for path in paths if path["parent"] is None)
    assert sum(float(row["time"]) for row in table(folder, "-l", "-m", "time")) == pytest.approx(total)
    assert sum(count for _, count in stacks(folder)) / 1e9 == pytest.approx(total)


def test_a_damaged_trace_leaves_the_earlier_output():
    trace = WrittenTrace(1)
    trace.ranks[0].call("main", 0, 1)
    os.truncate(trace.write() / "traces/0.evt", 25)
    Path("out.json").write_text("earlier")
    assert "0.evt" in run("partitur export -f perfetto -o out.json experiment", status=1).stderr
    assert Path("out.json").read_text() == "earlier" and sorted(os.listdir()) == ["experiment", "out.json"]


@pytest.mark.parametrize("options, cause", [
    ("-f xml", "'xml'"), ("", "--format"), ("-f folded -m time,visits", "one metric"), ("-f csv -m nope", "'nope'"),
    ("-f csv -o n.cubex", "part of a measurement"), ("-f csv --sort", "--sort is not supported")])
def test_refusals(named, options, cause):
    assert cause in run(f"partitur export {options} {named}", status=1).stderr
