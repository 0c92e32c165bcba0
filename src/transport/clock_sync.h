/* Measures how far each machine's clock is from rank 0's. */
#pragma once

#include "format/otf2/location_writer.h"
#include "transport/transport.h"

struct process_clock {
    uint64_t identity; /* equal in processes that read the same clock */
    uint64_t ticks_per_second;
    uint64_t (*now)(void);
};

/* Collective. Processes that share a clock get the same result, with an offset of exactly 0 if it is rank 0's. */
struct clock_offset measure_clock_offset(const struct transport *transport, const struct process_clock *clock);
