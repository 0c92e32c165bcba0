"""The formulas of docs/metrics.md for messages and collectives, spelled out with no thought of speed."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from trace_writer import TICKS_PER_SECOND

COSTS = {"mpi_latesender": "latesender", "mpi_latereceiver": "latereceiver", "mpi_barrier_wait": "barrier",
         "mpi_wait_nxn": "n2n", "mpi_latebroadcast": "12n", "mpi_earlyreduce": "n21", "mpi_earlyscan": "scan"}
COLLECTIVE_WAITS = {"MPI_Barrier": "mpi_barrier_wait", "MPI_Allreduce": "mpi_wait_nxn", "MPI_Init": None,
                    "MPI_Finalize": "mpi_finalize_wait", "MPI_Bcast": "mpi_latebroadcast",
                    "MPI_Reduce": "mpi_earlyreduce", "MPI_Scan": "mpi_earlyscan"}


@dataclass
class Wait:
    metric: str
    call: object
    causer: object
    duration: int
    costs: Counter = field(default_factory=Counter)
    propagating: float = 0


class Reference:
    def __init__(self, program):
        self.visits = program.visits
        self.waits = {}
        self.points = defaultdict(list)  # by rank and partner: each call in which they synchronised, and its remainder
        self.values = defaultdict(Counter)
        self.find_message_waits(program.messages)
        for collective in program.collectives:
            self.find_collective_waits(collective)
        for wait in self.waits.values():
            self.add(wait.metric, wait.call.path, wait.call.rank, wait.duration)
        for wait in sorted(self.waits.values(), key=lambda wait: -wait.causer.enter):
            if wait.metric in COSTS:
                self.charge(wait)
        self.follow_critical_path()

    def add(self, metric, path, rank, amount):
        if amount > 0:
            self.values[metric][path, rank] += amount / TICKS_PER_SECOND

    def find_message_waits(self, messages):
        def offer(metric, call, causer):
            known = self.waits.get(call)
            is_longest = not known or known.metric == metric and causer.enter > known.causer.enter
            if causer.enter > call.enter and is_longest:
                self.waits[call] = Wait(metric, call, causer, causer.enter - call.enter)

        for message in messages:
            offer("mpi_latesender", message.receive_completion, message.send)
        for message in messages:
            if message.send.name != "MPI_Bsend" and message.post.enter < message.send_completion.leave:
                offer("mpi_latereceiver", message.send_completion, message.post)
        for wait in self.waits.values():
            call, causer = wait.call, wait.causer
            remainder = max(0, call.leave - causer.leave) * (wait.metric == "mpi_latesender")
            self.points[call.rank, causer.rank].append((call, remainder))
            self.points[causer.rank, call.rank].append((causer, max(0, causer.leave - call.leave)))

    def find_collective_waits(self, collective):
        calls, metric, root = collective.calls, COLLECTIVE_WAITS[collective.name], collective.calls[collective.root]
        is_meeting = collective.name not in ("MPI_Bcast", "MPI_Reduce", "MPI_Scan")
        pairs = []
        for place, call in enumerate(calls):
            awaited = {"MPI_Bcast": [root], "MPI_Reduce": calls if call is root else [call],
                       "MPI_Scan": calls[:place + 1]}.get(collective.name, calls)
            causer = max(awaited, key=lambda other: other.enter)
            if metric and causer.enter > call.enter:
                self.waits[call] = Wait(metric, call, causer, causer.enter - call.enter)
                pairs.append((call, causer))
        for call, partner in [(a, b) for a in calls for b in calls] if is_meeting else pairs:
            among = calls if is_meeting else [a for a, _ in pairs] if metric == "mpi_latebroadcast" else [call, partner]
            for one, other in (call, partner), (partner, call):
                self.points[one.rank, other.rank].append((one, max(0, one.leave - min(a.leave for a in among))))

    def work_in(self, visit):
        return visit.leave - (self.waits[visit].causer.enter if visit in self.waits else visit.enter)

    def work(self, rank, first, end):
        """The time by call path, less waiting, from the end of visit `first` to the start of visit `end`."""
        visits, work = self.visits[rank], Counter()
        for before, visit in zip(visits[first:end], visits[first + 1:end + 1]):
            work["main"] += visit.enter - before.leave
            if visit.index < end:
                work[visit.path] += self.work_in(visit)
        return work

    def interval(self, call, partner):
        opening, remainder = max((point for point in self.points[call.rank, partner] if point[0].index < call.index),
                                 key=lambda point: point[0].index)
        work = self.work(call.rank, opening.index, call.index)
        work[opening.path] += remainder
        return work, [self.waits[visit] for visit in self.visits[call.rank][opening.index + 1:call.index]
                      if visit in self.waits]

    def charge(self, wait):
        kind, causer = COSTS[wait.metric], wait.causer
        is_message = kind in ("latesender", "latereceiver")
        causer_work, earlier_waits = self.interval(causer, wait.call.rank)
        excess = causer_work - self.interval(wait.call, causer.rank)[0]
        waiting = sum(earlier.duration for earlier in earlier_waits)
        total = sum(excess.values()) + waiting
        if is_message:
            self.add(f"mpi_wait_propagating_l{kind[4]}", wait.call.path, wait.call.rank, wait.propagating)
        if total == 0:
            return
        share = min(wait.duration / total, 1) if is_message else wait.duration / total
        for path, ticks in excess.items():
            self.add(f"delay_{kind}", path, causer.rank, share * ticks)
            for final_kind, cost in wait.costs.items():
                self.add(f"delay_{final_kind}_longterm", path, causer.rank, cost / total * ticks)
        for earlier in earlier_waits:
            earlier.costs.update({final: cost / total * earlier.duration for final, cost in wait.costs.items()})
            earlier.costs[kind] += share * earlier.duration
            earlier.propagating = max(earlier.propagating, share * earlier.duration * is_message)
        if is_message:
            self.add(f"mpi_wait_indirect_{kind}", wait.call.path, wait.call.rank, share * waiting)

    def follow_critical_path(self):
        call = max((visits[-1] for visits in self.visits), key=lambda visit: visit.enter)
        while True:
            visit = next(visit for visit in reversed(self.visits[call.rank][:call.index])
                         if visit in self.waits or visit.index == 0)
            work = self.work(call.rank, visit.index, call.index)
            work[visit.path] += self.work_in(visit)
            for path, ticks in work.items():
                self.add("critical_path", path, call.rank, ticks)
            if visit not in self.waits:
                return
            call = self.waits[visit].causer
