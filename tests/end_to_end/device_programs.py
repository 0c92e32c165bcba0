"""Runs programs with devices on paper, and writes their traces as Partitur or as Score-P would."""

import random

from trace_writer import LOCATION, WrittenTrace

LAUNCH_TIME, LATENCY = 0.01, 0.02


class Rank:
    def __init__(self, trace, rank, stream_count, style):
        """`style` is "identifiers", "references" to streams, or "bare"."""
        self.host, self.style, self.now, self.launches = trace.ranks[rank], style, 0.0, 0
        self.streams = [trace.add_stream(rank, f"CUDA[0:{index}]") for index in range(stream_count)]
        self.ends = [0.0] * stream_count
        self.host.enter(0, "main")
        self.host.call("MPI_Init", 0, 0)

    def work(self, name, seconds):
        self.host.call(name, self.now, self.now + seconds)
        self.now += seconds

    def call(self, name, leave, stream, attributes):
        self.host.enter(self.now, name)
        if self.style == "identifiers":
            self.host.attach(attributes)
        elif self.style == "references" and stream is not None:
            self.host.attach({"CUDA_STREAM_REF": self.streams[stream].id}, LOCATION)
        self.host.leave(leave, name)
        self.now = leave

    def enqueue(self, name, seconds, stream, not_before):
        self.launches += 1
        start = max(self.now + LATENCY, self.ends[stream], not_before)
        self.ends[stream] = start + seconds
        if self.style == "identifiers":
            self.streams[stream].attach({"Launch": self.launches})
        self.streams[stream].call(name, start, start + seconds)

    def launch(self, name, seconds, stream=0, not_before=0.0):
        self.enqueue(name, seconds, stream, not_before)
        api = "cudaMemcpyAsync" if name.startswith("COPY") else "cudaLaunchKernel"
        self.call(api, self.now + LAUNCH_TIME, stream, {"Launch": self.launches})

    def awaited(self, stream):
        return {"Awaited launch": self.launches} | \
            ({} if stream is None else {"Awaited stream": self.streams[stream].id >> 32})

    def copy(self, seconds, stream=0):
        self.enqueue("COPY", seconds, stream, 0)
        self.call("cudaMemcpy", self.ends[stream], stream, {"Launch": self.launches} | self.awaited(stream))

    def synchronise(self, stream=None):
        end = max(self.now, *(self.ends if stream is None else [self.ends[stream]]))
        self.call("cudaDeviceSynchronize" if stream is None else "cudaStreamSynchronize", end, stream,
                  self.awaited(stream))


class Job:
    def __init__(self, size, stream_count=1, style="identifiers"):
        self.trace = WrittenTrace(size)
        self.ranks = [Rank(self.trace, rank, stream_count, style) for rank in range(size)]

    def reduce(self):
        end = max(rank.now for rank in self.ranks)
        for rank in self.ranks:
            rank.host.collective("MPI_Allreduce", rank.now, end)
            rank.now = end

    def finish(self):
        self.seconds = max(rank.now for rank in self.ranks)
        for rank in self.ranks:
            rank.host.call("MPI_Finalize", rank.now, self.seconds)
            rank.host.leave(self.seconds, "main")
        return self.trace


def random_job(seed, style, offset=0.0):
    """`offset` is the error of the devices' clocks."""
    chance = random.Random(seed)
    job = Job(chance.randint(2, 4), chance.randint(1, 3), style)
    for rank in job.ranks:
        rank.work("start", 2)
        for stream in rank.streams:
            stream.offset = offset
    for _ in range(12):
        for rank in job.ranks:
            for _ in range(chance.randint(1, 8)):
                seconds, stream = chance.randint(1, 999) / 1000, chance.randrange(len(rank.streams))
                action = chance.randrange(7)
                if action < 3:
                    rank.launch(["cu_kernel_a", "cu_kernel_b", "COPY"][action], seconds, stream)
                elif action == 3:
                    rank.copy(seconds, stream)
                elif action == 4:
                    rank.synchronise(chance.choice([None, stream]))
                else:
                    rank.work(f"work_{action}", seconds)
        job.reduce()
    for rank in job.ranks:
        rank.synchronise()
    job.finish()
    return job
