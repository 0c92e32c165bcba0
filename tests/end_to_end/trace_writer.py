"""Writes OTF2 traces byte by byte, sharing no code with Partitur. Times are seconds."""

import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

TICKS_PER_SECOND = 1_000_000
CHUNK_SIZE = 1 << 22
UNDEFINED = 2**32 - 1
ROOT_SELF, ROOT_THIS_GROUP = UNDEFINED - 1, UNDEFINED - 2
USER, COMPILER, OPENMP, MPI, MEASUREMENT, PTHREAD = 1, 2, 3, 4, 6, 7
CUDA, OPENCL = 5, 19
THREAD, STREAM, METRIC = 1, 2, 3
UINT64, LOCATION = 4, 13
ACCUMULATED, ABSOLUTE, RELATIVE = 0, 0x11, 0x12

# The id of each record, and a letter for each field: a byte, 32 or 64 compressed bits, or a timestamp.
EVENTS = {
    "flush": (10, "T"), "recording": (11, "b"), "enter": (12, "c"), "leave": (13, "c"), "send": (14, "cccC"),
    "isend": (15, "cccCC"), "isend_complete": (16, "C"), "irecv_request": (17, "C"), "recv": (18, "cccC"),
    "irecv": (19, "cccCC"), "cancelled": (21, "C"), "collective_begin": (22, ""), "collective_end": (23, "bccCC"),
    "metric": (31, "cbbC"), "rma_begin": (37, ""), "rma_end": (38, "bcccCC"), "group_sync": (39, "ccc"),
    "request_lock": (40, "ccCb"), "release_lock": (43, "ccC"), "put": (46, "ccCC"), "get": (47, "ccCC"),
    "access_complete": (49, "cC"),
    "fork": (53, "bc"), "join": (54, "b"), "team_begin": (55, "c"), "team_end": (56, "c"), "acquire": (57, "bcc"),
    "release": (58, "bcc"), "task_switch": (60, "ccc"), "task_complete": (61, "ccc"), "thread_create": (62, "cC"),
    "thread_begin": (63, "cC"), "thread_wait": (64, "cC"), "thread_end": (65, "cC"), "context_enter": (66, "cc"),
    "context_leave": (67, "c"), "sample": (68, "ccc"), "program_begin": (83, "cc"), "program_end": (84, "C"),
    "collective_request": (85, "C"), "collective_complete": (86, "bccCCC"), "comm_create": (87, "c"),
}
WITHOUT_LENGTH = {12, 13, 16, 17, 21}
OPERATIONS = ["barrier", "bcast", "gather", "gatherv", "scatter", "scatterv", "allgather", "allgatherv", "alltoall",
              "alltoallv", "alltoallw", "allreduce", "reduce", "reduce_scatter", "scan", "exscan",
              "reduce_scatter_block", "create", "free"]
# By the start of a region's name: its paradigm and role. All others are functions of the program.
REGION_KINDS = {
    "MPI_Barrier": (MPI, 15), "MPI_Iprobe": (MPI, 28), "MPI_Improbe": (MPI, 28), "MPI_Probe": (MPI, 28),
    "MPI_Send": (MPI, 28), "MPI_Recv": (MPI, 28), "MPI_All": (MPI, 25), "MPI_Neighbor": (MPI, 25), "MPI_": (MPI, 1),
    "!$omp parallel": (OPENMP, 5), "!$omp barrier": (OPENMP, 15), "!$omp implicit barrier": (OPENMP, 16),
    "!$omp critical": (OPENMP, 12), "!$omp taskwait": (OPENMP, 22), "!$omp task": (OPENMP, 20),
    "omp_": (OPENMP, 2), "pthread_": (PTHREAD, 2),
    "clEnqueue": (OPENCL, 2), "clFinish": (OPENCL, 2), "cuda": (CUDA, 2), "cuLaunch": (CUDA, 2), "cuMem": (CUDA, 2),
    "cl_kernel": (OPENCL, 1), "cu_kernel": (CUDA, 1), "COPY": (CUDA, 30), "COMPUTE IDLE": (CUDA, 31),
    "CHECKPOINT": (MEASUREMENT, 31), "": (COMPILER, 1),
}
SOURCE_FILES = {MPI: "MPI", PTHREAD: "PTHREAD"}

Event = tuple[str, Sequence[int]]


def ticks(seconds: float) -> int:
    return round(seconds * TICKS_PER_SECOND)


def encode(kinds: str, values: Sequence[int]) -> bytes:
    result = b""
    for kind, value in zip(kinds, values, strict=True):
        if kind in "bT":
            result += struct.pack("<B" if kind == "b" else "<Q", value)
        elif value == (UNDEFINED if kind == "c" else 2**64 - 1):
            result += b"\xff"
        else:
            size = (value.bit_length() + 7) // 8
            result += bytes([size]) + value.to_bytes(size, "little")
    return result


def record(record_id: int, payload: bytes) -> bytes:
    length = bytes([len(payload)]) if len(payload) < 255 else b"\xff" + struct.pack("<Q", len(payload))
    return bytes([record_id]) + length + payload


def chunked(records: Sequence[bytes], are_events: bool) -> bytes:
    chunks: list[list[bytes]] = [[]]
    size = 0
    for one in records:
        size += len(one)
        if size > CHUNK_SIZE - 32:
            chunks.append([])
            size = len(one)
        chunks[-1].append(one)
    parts, before = [], 0
    for chunk in chunks:
        header = struct.pack("<BBQQ", 3, 0x42, *((before + 1, before + len(chunk)) if are_events else (1, 0)))
        before += len(chunk)
        parts.append((header + b"".join(chunk)).ljust(0 if chunk is chunks[-1] else CHUNK_SIZE, b"\0"))
    return b"".join(parts) + b"\2\1"


class Location:
    def __init__(self, trace: "WrittenTrace", rank: int, index: int, kind: int) -> None:
        self.trace, self.rank, self.id, self.kind = trace, rank, index << 32 | rank, kind
        self.records: list[bytes] = []
        self.name, self.group = "thread", rank
        self.attribute_list = b""
        self.offset, self.drift = 0.0, 0.0  # of its clock

    def event(self, time: float, name: str, *fields: int) -> None:
        record_id, kinds = EVENTS[name]
        payload = encode(kinds, fields)
        body = bytes([record_id]) + payload if record_id in WITHOUT_LENGTH else record(record_id, payload)
        stamp = ticks(time * (1 + self.drift) + self.offset)
        self.trace.length = max(self.trace.length, stamp)
        self.records.append(struct.pack("<BQ", 5, stamp) + self.attribute_list + body)
        self.attribute_list = b""

    def attach(self, values: dict[str, int], kind: int = UINT64) -> None:
        """Gives attributes to the next event."""
        fields = [encode("cbC", (self.trace.attribute(name, kind), kind, value)) for name, value in values.items()]
        self.attribute_list = record(6, encode("c", (len(fields),)) + b"".join(fields)) if fields else b""

    def enter(self, time: float, name: str) -> None:
        self.event(time, "enter", self.trace.region(name))

    def leave(self, time: float, name: str) -> None:
        self.event(time, "leave", self.trace.region(name))

    @contextmanager
    def region(self, name: str, enter: float, leave: float) -> Iterator[None]:
        self.enter(enter, name)
        yield
        self.leave(leave, name)

    def call(self, name: str, enter: float, leave: float, first: Sequence[Event] = (),
             last: Sequence[Event] = ()) -> None:
        """A visit without callees, with events at its beginning and at its end."""
        self.enter(enter, name)
        for time, events in (enter, first), (leave, last):
            for event, fields in events:
                self.event(time, event, *fields)
        self.leave(leave, name)

    def send(self, enter: float, leave: float, to: int, tag: int = 0, size: int = 8, comm: int = 0,
             name: str = "MPI_Send") -> None:
        self.call(name, enter, leave, first=[("send", (to, comm, tag, size))])

    def recv(self, enter: float, leave: float, source: int, tag: int = 0, size: int = 8, comm: int = 0) -> None:
        self.call("MPI_Recv", enter, leave, last=[("recv", (source, comm, tag, size))])

    def irecv(self, enter: float, leave: float, request: int) -> None:
        self.call("MPI_Irecv", enter, leave, last=[("irecv_request", (request,))])

    def collective(self, name: str, enter: float, leave: float, root: int = UNDEFINED, sent: int = 8,
                   received: int = 8, comm: int = 0, operation: str = "") -> None:
        code = OPERATIONS.index(operation or name.lower().removeprefix("mpi_").removeprefix("neighbor_"))
        sizes = (0, 0) if operation or name == "MPI_Barrier" else (sent, received)
        self.call(name, enter, leave, [("collective_begin", ())], [("collective_end", (code, comm, root, *sizes))])


class WrittenTrace:
    """Communicator 0 is the world. `ranks` are the master threads."""

    def __init__(self, size: int) -> None:
        self.strings: dict[str, int] = {"": 0}
        self.regions: dict[str, int] = {}
        self.attributes: dict[str, int] = {}
        self.accelerators: list[int] = []  # the rank that created each
        self.length = 0
        self.region_kinds = REGION_KINDS
        self.definitions: dict[int, list[bytes]] = {}
        self.ranks = [Location(self, rank, 0, THREAD) for rank in range(size)]
        self.locations = list(self.ranks)
        self.define(18, "cbc" + "C" * size + "bbc", 0, 6, size, *range(size), 4, MPI, 0)
        self.communicator(range(size), name="MPI_COMM_WORLD")
        self.thread_groups: dict[int, list[int]] = {}

    def string(self, text: str) -> int:
        return self.strings.setdefault(text, len(self.strings))

    def define(self, record_id: int, kinds: str, *fields: int, like: int = 0) -> int:
        """Gives the definition the next id of its own kind, or of the kind that it is `like`."""
        known = self.definitions.setdefault(like or record_id, [])
        known.append(record(record_id, encode("c" + kinds, (len(known), *fields))))
        return len(known) - 1

    def region(self, name: str) -> int:
        if name not in self.regions:
            paradigm, role = next(kind for start, kind in self.region_kinds.items() if name.startswith(start))
            self.regions[name] = self.define(15, "ccbccccbbc", self.string(name), 0, 0,
                                             self.string(SOURCE_FILES.get(paradigm, "app.c")), 0, 0,
                                             self.string(name), role, paradigm, 0)
        return self.regions[name]

    def add_location(self, rank: int, kind: int = THREAD) -> Location:
        self.locations.append(Location(self, rank, sum(one.rank == rank for one in self.locations), kind))
        return self.locations[-1]

    def add_stream(self, rank: int, name: str) -> Location:
        """In an accelerator group of its own."""
        stream = self.add_location(rank, STREAM)
        stream.name, stream.group = name, len(self.ranks) + len(self.accelerators)
        self.accelerators.append(rank)
        return stream

    def attribute(self, name: str, kind: int) -> int:
        if name not in self.attributes:
            self.attributes[name] = self.define(11, "cbc", self.string(name), kind, 0)
        return self.attributes[name]

    def group(self, members: Sequence[int], paradigm: int = MPI) -> int:
        return self.define(18, "cbc" + "C" * len(members) + "bbc", 0, 4, len(members), *members, 5, paradigm, 0)

    def communicator(self, ranks: Sequence[int], parent: int = UNDEFINED, name: str = "") -> int:
        return self.define(22, "cccc", self.string(name), self.group(ranks), parent, 0)

    def intercommunicator(self, first: Sequence[int], second: Sequence[int]) -> int:
        return self.define(43, "ccccc", 0, self.group(first), self.group(second), UNDEFINED, 0, like=22)

    def team(self, threads: Sequence[Location], paradigm: int = OPENMP) -> int:
        """Add all locations before the first team."""
        if paradigm not in self.thread_groups:
            ids = self.thread_groups[paradigm] = [location.id for location in self.locations]
            self.define(18, "cbc" + "C" * len(ids) + "bbc", 0, 0, len(ids), *ids, 4, paradigm, 0)
        members = [self.thread_groups[paradigm].index(thread.id) for thread in threads]
        return self.define(22, "cccc", 0, self.group(members, paradigm), UNDEFINED, 0)

    def window(self, comm: int = 0) -> int:
        return self.define(24, "ccc", 0, comm, 0)

    def grid(self, comm: int, sizes: Sequence[int], is_periodic: bool) -> None:
        dimensions = [self.define(30, "ccb", 0, size, is_periodic) for size in sizes]
        self.define(31, "ccb" + "c" * len(sizes), 0, comm, len(sizes), *dimensions)

    def counter(self, name: str, mode: int) -> int:
        member = self.define(19, "ccbbbbCc", self.string(name), 0, 0, mode, 4, 1, 0, self.string("#"))
        return self.define(20, "bcbb", 1, member, 0, 0)

    def context(self, name: str, parent: int = UNDEFINED) -> int:
        return self.define(34, "ccc", self.region(name), UNDEFINED, parent)

    def global_definitions(self) -> list[bytes]:
        system = [record(12, encode("cccc", (0, self.string("host"), self.string("node"), UNDEFINED)))]
        system += [record(13, encode("ccbcc", (rank, self.string(f"MPI Rank {rank}"), 1, 0, UNDEFINED)))
                   for rank in range(len(self.ranks))]
        system += [record(13, encode("ccbcc", (group, self.string("Context"), 2, 0, creator)))
                   for group, creator in enumerate(self.accelerators, len(self.ranks))]
        system += [record(14, encode("CcbCc", (one.id, self.string(one.name), one.kind, len(one.records), one.group)))
                   for one in self.locations]
        return [record(5, encode("CCCC", (TICKS_PER_SECOND, 0, self.length, 0))),
                *(record(10, encode("c", (number,)) + text.encode(errors="surrogateescape") + b"\0")
                  for text, number in self.strings.items()),
                *system, *(one for kind in sorted(self.definitions) for one in self.definitions[kind])]

    def write(self, name: str = "experiment") -> Path:
        folder = Path(name)
        (folder / "traces").mkdir(parents=True, exist_ok=True)
        no_definitions = chunked([], are_events=False)
        for location in self.locations:
            (folder / f"traces/{location.id}.evt").write_bytes(chunked(location.records, are_events=True))
            (folder / f"traces/{location.id}.def").write_bytes(no_definitions)
        definitions = self.global_definitions()
        (folder / "traces.def").write_bytes(chunked(definitions, are_events=False))
        (folder / "traces.otf2").write_bytes(
            b"\3\x42OTF2\0\3\2\3\0\2"
            + struct.pack("<QQBBQQ", CHUNK_SIZE, CHUNK_SIZE, 1, 1, len(self.locations), len(definitions))
            + b"\0\0\0" + struct.pack("<IQII", 0, 1, 0, 0) + b"\2\1\0")
        return folder
