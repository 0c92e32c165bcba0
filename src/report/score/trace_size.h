/* The bytes that Score-P's estimate charges for a visit: the largest size of each OTF2 record, with its timestamp. */
#pragma once

#include "model/profile.h"

struct record_sizes {
    uint64_t enter_and_leave, counters, sample, numeric_parameter, string_parameter;
    bool has_samples;
};

struct record_sizes record_sizes_of(const struct profile *profile, uint32_t counter_count);

uint64_t bytes_per_visit(const struct record_sizes *sizes, const struct region *region, bool is_program);
