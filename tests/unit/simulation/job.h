/* Runs the processes of a job as coroutines, on a modelled network, and keeps account of what each one costs. */
#pragma once

#include "transport/transport.h"

/* A message takes the latency, up to as much again by chance, and its size over the bandwidth. */
enum { LATENCY_NS = 2000, BYTES_PER_NS = 10 };

struct costs {
    uint64_t steps;       /* the longest chain of sends and receives that leads to the process's end */
    uint64_t nanoseconds; /* when it would end with a processor of its own: measured work and modelled messages */
    uint64_t bytes_sent, bytes_received;
    int64_t peak_heap;
};

/* Returns the costs of each rank, to be freed, or NULL if the job is stuck. */
struct costs *simulate_job(uint32_t size, void (*process)(const struct transport *));

/* For the running process. This time passes only in messages, so it is the same in every run. */
uint32_t simulated_rank(void);
uint64_t network_time(void);
