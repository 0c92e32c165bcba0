"""Writes traces of simple programs, and reads what partitur report says of them."""

import json

from harness import run
from trace_writer import WrittenTrace

LATENCY = 0.01


def diagnose(source, *options):
    path = source.write() if isinstance(source, WrittenTrace) else source
    return json.loads(run(["partitur", "report", "--json", "-o", "page.html", *options, path]).stdout)


def efficiencies(diagnosis):
    return {one["name"]: one["value"] for one in diagnosis["efficiencies"]}


def simulate(steps, pattern="MPI_Allreduce", start=0.0):
    """Runs steps that give each rank's seconds in each function. Returns the trace, and when it reaches Finalize."""
    size = len(next(iter(steps[0].values())))
    trace, now = WrittenTrace(size), [start] * size
    for rank in trace.ranks:
        rank.enter(0, "main")
        rank.call("MPI_Init", 0, start)
    for step in steps:
        for name, seconds in step.items():
            for rank in trace.ranks:
                if seconds[rank.rank]:
                    rank.call(name, now[rank.rank], now[rank.rank] + seconds[rank.rank])
                    now[rank.rank] += seconds[rank.rank]
        arrivals = list(now)
        for index, rank in enumerate(trace.ranks):
            if pattern == "ring":
                now[index] = max(arrivals[index], arrivals[index - 1]) + LATENCY
                rank.send(arrivals[index], arrivals[index], (index + 1) % size)
                rank.recv(arrivals[index], now[index], (index - 1) % size)
            else:
                now[index] = max(arrivals) + LATENCY
                rank.collective(pattern, arrivals[index], now[index])
    for rank in trace.ranks:
        rank.call("MPI_Finalize", now[rank.rank], max(now) + start)
        rank.leave(max(now) + start, "main")
    return trace, max(now) - start
