#include <otf2/otf2.h>
#include <strings.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "runtime/adapters/counters/counters.h"

#define FIELD(name, unit, description)                          \
    {                                                           \
#name, unit, description, offsetof(struct rusage, name) \
    }

static const struct field {
    const char *name, *unit, *description;
    size_t offset;
} fields[] = {
    FIELD(ru_utime, "usec", "Processor time in user mode"),
    FIELD(ru_stime, "usec", "Processor time in the kernel"),
    FIELD(ru_maxrss, "bytes", "Largest resident memory of the process so far"),
    FIELD(ru_ixrss, "#", "Not kept by Linux"),
    FIELD(ru_idrss, "#", "Not kept by Linux"),
    FIELD(ru_isrss, "#", "Not kept by Linux"),
    FIELD(ru_minflt, "#", "Page faults that needed no I/O"),
    FIELD(ru_majflt, "#", "Page faults that needed I/O"),
    FIELD(ru_nswap, "#", "Not kept by Linux"),
    FIELD(ru_inblock, "#", "Blocks read from file systems"),
    FIELD(ru_oublock, "#", "Blocks written to file systems"),
    FIELD(ru_msgsnd, "#", "Not kept by Linux"),
    FIELD(ru_msgrcv, "#", "Not kept by Linux"),
    FIELD(ru_nsignals, "#", "Not kept by Linux"),
    FIELD(ru_nvcsw, "#", "Times that the thread gave up the processor"),
    FIELD(ru_nivcsw, "#", "Times that the processor was taken from the thread"),
};

enum { PEAK_MEMORY = offsetof(struct rusage, ru_maxrss), MICROSECONDS_PER_SECOND = 1000000, KIBIBYTE = 1024 };

static bool choose(struct counter_set *set, const char *name, struct error *error)
{
    bool is_known = false;
    for (const struct field *field = fields; field < fields + COUNT_OF(fields); field++) {
        if (strcasecmp(name, field->name) != 0 && strcasecmp(name, "all") != 0)
            continue;
        struct counter counter = growing_counter(field->name, field->unit, field->description, OTF2_METRIC_TYPE_RUSAGE);
        counter.code = field->offset;
        if (field->offset == PEAK_MEMORY)
            counter.custom.mode = OTF2_METRIC_ABSOLUTE_POINT;
        if (!add_counter(set, counter, error))
            return false;
        is_known = true;
    }
    return is_known || failure(error, "it is neither 'all' nor a field in `man getrusage`, such as ru_utime");
}

static void *open_set(const struct counter_set *set, struct arena *arena, struct error *error)
{
    (void)set, (void)error;
    return arena_allocate(arena, sizeof(struct rusage));
}

static void read_set(const struct counter_set *set, void *usage, union value *values)
{
    if (direct_system_call(SYS_getrusage, set->is_per_process ? RUSAGE_SELF : RUSAGE_THREAD, usage, 0) != 0)
        return;
    for (uint32_t i = 0; i < set->count; i++) {
        uint64_t offset = set->counters[i].code;
        const void *field = (const char *)usage + offset;
        const struct timeval *time = field;
        values[i].signed_count = offset < PEAK_MEMORY ? time->tv_sec * MICROSECONDS_PER_SECOND + time->tv_usec
                                                      : *(const long *)field * (offset == PEAK_MEMORY ? KIBIBYTE : 1);
    }
}

const struct counter_source rusage_source = {choose, open_set, read_set, .keeps_vector_registers = true};
