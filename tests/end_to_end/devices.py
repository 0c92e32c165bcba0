"""What holds for the streams of every trace."""

from harness import PROGRAMS
from measuring import visits

SOURCES = PROGRAMS / "devices"


def on_device(profile, **location):
    return {path: count for path, count in visits(profile, **location).items() if path.startswith("KERNELS")}


def spans(trace):
    """The Enter and Leave events of each visit, in the order of the Leave events."""
    stacks, pairs = {}, []
    for event in trace.events:
        if event.kind == "ENTER":
            stacks.setdefault(event.location, []).append(event)
        elif event.kind == "LEAVE":
            pairs.append((stacks[event.location].pop(), event))
    return pairs


def streams(trace):
    return {number: location["name"] for number, location in trace.definitions["LOCATION"].items()
            if location["type"] != "CPU_THREAD"}


def commands(trace):
    on_streams = streams(trace)
    return [(enter, leave) for enter, leave in spans(trace) if enter.location in on_streams]


def launchers(trace):
    """For each command, its name and the path of its call, which must not begin after it."""
    calls = {(leave.rank, leave["Launch"]): enter for enter, leave in spans(trace) if "Launch" in leave.fields}
    pairs = [(enter, calls[enter.rank, enter["Launch"]]) for enter, _ in commands(trace)]
    assert all(call.time <= command.time for command, call in pairs)
    return [(command.path, call.path) for command, call in pairs]


def waits(trace):
    """For each waiting call, its name, its stream if any, and the last launched command that it has waited for."""
    found = []
    for _, call in spans(trace):
        if "Awaited launch" in call.fields:
            index = call.fields.get("Awaited stream")
            awaited = [(enter["Launch"], leave.time, enter.path) for enter, leave in commands(trace)
                       if enter.rank == call.rank and index in (None, enter.thread)
                       and enter["Launch"] <= call["Awaited launch"]]
            assert all(end <= call.time for _, end, _ in awaited)
            found.append((call.path.split("/")[-1], index and streams(trace)[index << 32 | call.rank], max(awaited)[2]))
    return found
