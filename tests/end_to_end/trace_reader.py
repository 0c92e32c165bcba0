"""Reads OTF2 traces through otf2-print, and so shares no code with Partitur."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from harness import run

EVENT = re.compile(r"([A-Z_\d]+) +(\d+) +(\d+)  (.*)")
DEFINITION = re.compile(r"([A-Z_]+) +(\d*)  (.*)")
TEXT = r'"(?:[^"]|"(?! <\d+>))*" <\d+>'
FIELD = re.compile(rf"(?:^|, )(?:\d+ )?([A-Z#][\w .#]*): ((?:{TEXT}|\{{[^}}]*\}}|\((?:{TEXT}|[^)])*\)|[^,])*)")
ATTRIBUTE = re.compile(r'\("(.*?)" <\d+>; \w+; (.*?)\)(?=, |$)')
REFERENCE = re.compile(r'"(.*?)" <(\d+)>')


class Reference(str):
    """The name of a definition, which also knows its id."""

    def __new__(cls, name, number):
        reference = super().__new__(cls, name)
        reference.id = number
        return reference


def read_value(text):
    if match := re.match(r"-?\d+(?= |$)", text):
        return int(match[0])
    if match := REFERENCE.match(text):
        return Reference(match[1], int(match[2]))
    return text


def read_fields(text):
    """By otf2-print's labels, in lower case and with underscores for blanks."""
    return {label.strip("#. ").lower().replace(" ", "_"): read_value(value) for label, value in FIELD.findall(text)}


@dataclass
class Event:
    kind: str  # as otf2-print names it, such as MPI_SEND
    location: int
    time: int
    path: str  # the open regions, joined by slashes; those of ENTER and LEAVE include their own
    fields: dict  # with its attributes, by their names

    @property
    def rank(self):
        return self.location & 0xffffffff

    @property
    def thread(self):
        return self.location >> 32

    def __getitem__(self, label):
        return self.fields[label]


class Trace:
    """An experiment's trace. Fails if otf2-print warns, or if regions are not properly nested."""

    def __init__(self, experiment):
        anchor = Path(experiment) / "traces.otf2"
        assert not run(["otf2-print", "--silent", "-Werror", anchor]).stderr
        self.definitions = defaultdict(dict)  # fields by kind and id; those without an id are numbered in order
        for match in filter(None, map(DEFINITION.match, run(["otf2-print", "-G", anchor]).stdout.splitlines())):
            self.add_definition(*match.groups())
        self.events = []
        self.stacks = defaultdict(list)
        self.current_tasks = {}
        for line in run(["otf2-print", anchor]).stdout.splitlines():
            if match := EVENT.match(line):
                self.add_event(match[1], int(match[2]), int(match[3]), read_fields(match[4]))
            elif "ADDITIONAL ATTRIBUTES" in line:
                self.events[-1].fields.update((name, read_value(value)) for name, value in ATTRIBUTE.findall(line))
        assert not any(self.stacks.values()), "some regions are never left"

    def add_definition(self, kind, number, text):
        fields = read_fields(text)
        if kind == "GROUP":
            members = re.split(r"Members?", text, 1)[1]
            pattern = r"<(\d+)>" if fields["type"] == "COMM_LOCATIONS" else r"(\d+) \("
            fields["members"] = [int(member) for member in re.findall(pattern, members)]
        self.definitions[kind][int(number) if number else len(self.definitions[kind])] = fields

    def add_event(self, kind, location, time, fields):
        if kind == "THREAD_TASK_SWITCH":
            task = fields["thread_team"].id, fields["creating_thread"], fields["generation_number"]
            self.current_tasks[location] = task if fields["generation_number"] else location
        stack = self.stacks[self.current_tasks.get(location, location)]
        if kind == "ENTER":
            stack.append(fields["region"])
        self.events.append(Event(kind, location, time, "/".join(stack), fields))
        if kind == "LEAVE":
            assert stack and stack.pop().id == fields["region"].id, self.events[-1]

    def select(self, *kinds, rank=None, thread=None, under=""):
        """Events in order of time. `under` is a call path, which includes those below it."""
        return [event for event in self.events
                if (not kinds or event.kind in kinds) and rank in (None, event.rank) and thread in (None, event.thread)
                and (not under or f"{event.path}/".startswith(f"{under}/"))]

    def visits(self, rank=None, thread=None):
        """By call path."""
        return dict(Counter(event.path for event in self.select("ENTER", rank=rank, thread=thread)))

    def groups_of(self, communicator):
        """An MPI communicator's world ranks: one list, or two for an intercommunicator. MPI_COMM_SELF's is empty."""
        fields = self.definitions["COMM"].get(communicator.id) or self.definitions["INTER_COMM"][communicator.id]
        return [self.definitions["GROUP"][value.id]["members"] for label, value in fields.items() if "group" in label]

    def world_rank(self, event, label):
        """Of the peer in that field of an MPI event."""
        groups = self.groups_of(event["communicator"])
        peers = groups[-1] if event.rank in groups[0] else groups[0]
        return peers[event[label]] if peers else event.rank

    def unmatched_messages(self):
        """Sends minus receives, by sender, receiver, communicator, tag and size, where that is not zero."""
        balance, unfinished = Counter(), {}
        for event in self.select("MPI_SEND", "MPI_ISEND", "MPI_RECV", "MPI_IRECV", "MPI_ISEND_COMPLETE",
                                 "MPI_REQUEST_CANCELLED"):
            request = event.rank, event.fields.get("request")
            if event.kind in ("MPI_SEND", "MPI_ISEND"):
                ends = event.rank, self.world_rank(event, "receiver")
                unfinished[request] = message = *ends, event["communicator"].id, event["tag"], event["length"]
                balance[message] += 1
            elif event.kind in ("MPI_RECV", "MPI_IRECV"):
                ends = self.world_rank(event, "sender"), event.rank
                balance[(*ends, event["communicator"].id, event["tag"], event["length"])] -= 1
            elif (message := unfinished.pop(request, None)) and event.kind == "MPI_REQUEST_CANCELLED":
                balance[message] -= 1
        return {message: count for message, count in balance.items() if count}

    def unmatched_collectives(self):
        """The communicators whose members did not all make the same collective operations, with what each made."""
        made, communicators = defaultdict(lambda: defaultdict(Counter)), {}
        for event in self.select("MPI_COLLECTIVE_END", "NON_BLOCKING_COLLECTIVE_COMPLETE"):
            communicators[event["communicator"].id] = event["communicator"]
            made[event["communicator"].id][event.rank][event.kind, event["operation"]] += 1
        members = {number: sum(self.groups_of(communicator), []) for number, communicator in communicators.items()}
        return {number: by_rank for number, by_rank in made.items()
                if any(by_rank[rank] != by_rank[members[number][0]] for rank in members[number])}
