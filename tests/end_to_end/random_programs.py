"""Simulates seeded random MPI programs, and keeps what happened both as a trace and as plain objects."""

import random
from dataclasses import dataclass, field

from trace_writer import OPENMP, OPERATIONS, TICKS_PER_SECOND, UNDEFINED, WrittenTrace

COLLECTIVES = ["MPI_Barrier", "MPI_Allreduce", "MPI_Bcast", "MPI_Reduce", "MPI_Scan"]


@dataclass(eq=False)
class Call:
    rank: int
    name: str
    enter: int
    leave: int
    index: int = 0

    @property
    def path(self):
        return f"main/{self.name}"


@dataclass
class Message:
    send: Call
    send_completion: Call
    post: Call
    receive_completion: Call


@dataclass
class Collective:
    name: str
    calls: list
    root: int


@dataclass
class Program:
    """Times are ticks. `visits` has each rank's calls and functions in order; the rest of the time is main's."""
    trace: WrittenTrace
    visits: list
    messages: list = field(default_factory=list)
    collectives: list = field(default_factory=list)


class Simulation:
    """Steps happen in one global order, so nothing deadlocks. Each rank keeps its own time."""

    def __init__(self, seed, size, skew):
        self.random = random.Random(seed)
        self.size = size
        self.trace = WrittenTrace(size)
        self.program = Program(self.trace, [[] for _ in range(size)])
        self.now = [TICKS_PER_SECOND * 100] * size
        self.requests = 0
        self.workers = {}
        groups = [self.random.sample(range(size), self.random.randint(2, size)) for _ in range(2)]
        self.communicators = [(0, list(range(size))), *((self.trace.communicator(group), group) for group in groups)]
        self.skew = skew
        for location in self.trace.ranks:
            self.set_clock(location)

    def set_clock(self, location):
        location.offset, location.drift = self.random.uniform(0, self.skew), self.random.uniform(0, self.skew / 100)

    def little(self):
        return self.random.randint(1, 20_000)

    def begin(self, rank):
        """The next call of a rank starts after a little time in main."""
        self.now[rank] += self.little()
        return self.now[rank]

    def visit(self, rank, name, not_before=0, first=(), last=()):
        call = Call(rank, name, self.now[rank], max(self.now[rank], not_before) + self.little(),
                    len(self.program.visits[rank]))
        self.program.visits[rank].append(call)
        self.trace.ranks[rank].call(name, call.enter / TICKS_PER_SECOND, call.leave / TICKS_PER_SECOND, first, last)
        self.now[rank] = call.leave
        return call

    def work(self):
        for rank in self.random.sample(range(self.size), self.random.randint(1, self.size)):
            self.visit(rank, self.random.choice("fgh"), self.begin(rank) + self.random.randint(1, 1_000_000))

    def message(self):
        sender, receiver = self.random.sample(range(self.size), 2)
        tag, is_synchronous = self.random.randrange(2), self.random.random() < 0.5
        sent, posted = self.begin(sender), self.begin(receiver)
        send = self.visit(sender, "MPI_Ssend" if is_synchronous else "MPI_Bsend", posted * is_synchronous,
                          first=[("send", (receiver, 0, tag, 8))])
        receive = self.visit(receiver, "MPI_Recv", sent, last=[("recv", (sender, 0, tag, 8))])
        self.program.messages.append(Message(send, send, receive, receive))

    def exchange(self):
        pairs = [(*self.random.sample(range(self.size), 2), self.requests + 2 * i)
                 for i in range(self.random.randint(1, self.size))]
        self.requests += 2 * len(pairs)
        starts = []
        for sender, receiver, request in pairs:
            self.begin(sender), self.begin(receiver)
            starts.append((self.visit(sender, "MPI_Isend", first=[("isend", (receiver, 0, 2, 8, request))]),
                           self.visit(receiver, "MPI_Irecv", last=[("irecv_request", (request + 1,))])))
        self.work()
        waits = {}
        for rank in sorted({rank for pair in pairs for rank in pair[:2]}):
            own = [(pair, start) for pair, start in zip(pairs, starts) if rank in pair[:2]]
            events = [("isend_complete", (request,)) if rank == sender else ("irecv", (sender, 0, 2, 8, request + 1))
                      for (sender, _, request), _ in own]
            self.begin(rank)
            waits[rank] = self.visit(rank, "MPI_Waitall", max(call.enter for _, start in own for call in start),
                                     last=events)
        self.program.messages += [Message(send, waits[sender], post, waits[receiver])
                                  for (sender, receiver, _), (send, post) in zip(pairs, starts)]

    def collective(self, names=COLLECTIVES):
        name, (comm, members) = self.random.choice(names), self.random.choice(self.communicators)
        root = self.random.randrange(len(members))
        begins = [self.begin(rank) for rank in members]
        calls = []
        for place, rank in enumerate(members):
            awaited = {"MPI_Bcast": [begins[root]], "MPI_Reduce": begins if place == root else [0],
                       "MPI_Scan": begins[:place + 1]}.get(name, begins)
            sizes = {"MPI_Barrier": (0, 0), "MPI_Bcast": (8 * (place == root), 8),
                     "MPI_Reduce": (8, 8 * (place == root))}.get(name, (8, 8))
            end = (OPERATIONS.index(name[4:].lower()), comm, root if name in ("MPI_Bcast", "MPI_Reduce") else UNDEFINED)
            calls.append(self.visit(rank, name, max(awaited), [("collective_begin", ())],
                                    [("collective_end", (*end, *sizes))]))
        self.program.collectives.append(Collective(name, calls, root))

    def all_call(self, name):
        latest = max(self.begin(rank) for rank in range(self.size))
        calls = [self.visit(rank, name, latest) for rank in range(self.size)]
        self.program.collectives.append(Collective(name, calls, 0))

    def add_workers(self):
        for rank, master in enumerate(self.trace.ranks):
            self.workers[rank] = [master, *(self.trace.add_location(rank) for _ in range(2))]
        for threads in self.workers.values():
            for worker in threads[1:]:
                self.set_clock(worker)
        self.teams = {(rank, size): self.trace.team(threads[:size])
                      for rank, threads in self.workers.items() for size in (2, 3)}
        self.lock_orders = [0] * self.size

    def parallel_region(self):
        """Each thread works, takes a lock in turn, and waits for the others."""
        rank, size = self.random.randrange(self.size), self.random.randint(2, 3)
        threads, team, fork = self.workers[rank][:size], self.teams[rank, size], self.begin(rank)
        threads[0].event(fork / TICKS_PER_SECOND, "fork", OPENMP, size)
        starts = [fork + self.little() for _ in threads]
        ready = [start + self.random.randint(1, 300_000) for start in starts]
        released, done = 0, [0] * size
        for i in sorted(range(size), key=ready.__getitem__):
            self.lock_orders[rank] += 1
            lock, acquired = (OPENMP, 0, self.lock_orders[rank]), max(ready[i], released) + self.little()
            released = acquired + 5 * self.little()
            done[i] = released + self.little()
            times = [time / TICKS_PER_SECOND for time in (starts[i], ready[i], acquired, released, done[i])]
            threads[i].event(times[0], "team_begin", team)
            threads[i].enter(times[0], "!$omp parallel")
            threads[i].call("f", *times[0:2])
            threads[i].call("omp_set_lock", *times[1:3], last=[("acquire", lock)])
            threads[i].call("omp_unset_lock", *times[3:5], first=[("release", lock)])
        ends = [max(done) + self.little() for _ in threads]
        for thread, arrival, end in zip(threads, done, ends):
            thread.call("!$omp implicit barrier", arrival / TICKS_PER_SECOND, end / TICKS_PER_SECOND)
            thread.leave(end / TICKS_PER_SECOND, "!$omp parallel")
            thread.event(end / TICKS_PER_SECOND, "team_end", team)
        self.now[rank] = max(ends) + self.little()
        threads[0].event(self.now[rank] / TICKS_PER_SECOND, "join", OPENMP)

    def run(self, steps, step_count):
        for rank, location in enumerate(self.trace.ranks):
            location.enter(self.now[rank] / TICKS_PER_SECOND, "main")
        self.all_call("MPI_Init")
        for _ in range(step_count):
            self.random.choice(steps)()
        self.all_call("MPI_Finalize")
        for rank, location in enumerate(self.trace.ranks):
            location.leave(self.now[rank] / TICKS_PER_SECOND, "main")
        return self.program


def random_program(seed, size, step_count=60, skew=0.0, with_threads=False):
    """Clocks are off by up to `skew` seconds, and gain up to `skew` percent."""
    simulation = Simulation(seed, size, skew)
    steps = [simulation.work, simulation.message, simulation.message, simulation.exchange, simulation.collective]
    if with_threads:
        simulation.add_workers()
        steps += [simulation.parallel_region] * 2
    return simulation.run(steps, step_count)
