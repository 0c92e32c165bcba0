"""Adds threads and their parallel regions to written traces."""

from contextlib import contextmanager

from trace_writer import OPENMP, WrittenTrace

PARALLEL, BARRIER = "!$omp parallel", "!$omp implicit barrier"


def with_threads(count):
    trace = WrittenTrace(1)
    return trace, [*trace.ranks, *(trace.add_location(0) for _ in range(count - 1))]


@contextmanager
def parallel(threads, team, fork, join, start=None, end=None):
    threads[0].event(fork, "fork", OPENMP, len(threads))
    for thread in threads:
        thread.event(start or fork, "team_begin", team)
        thread.enter(start or fork, PARALLEL)
    yield
    for thread in threads:
        thread.leave(end or join, PARALLEL)
        thread.event(end or join, "team_end", team)
    threads[0].event(join, "join", OPENMP)


def add_busy_thread(trace, first, last):
    """Makes a trace large, with 1,000 bursts of calls that take no time."""
    thread = trace.add_location(0)
    for burst in range(1000):
        start = first + (last - first) * burst / 1000
        thread.call("tick", start, start)
        thread.records += thread.records[-2:] * 1550
        thread.call("pause", start, start + (last - first) / 2000)
