/* Linux's perf events, by the names of `perf list`. A set is one group, so one system call reads it. */
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <otf2/otf2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/adapters/counters/counters.h"

#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define SOFTWARE(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name

static const struct event {
    const char *name;
    uint32_t type;
    uint64_t config;
} events[] = {
    {"cycles", HARDWARE(CPU_CYCLES)},
    {"cpu-cycles", HARDWARE(CPU_CYCLES)},
    {"ref-cycles", HARDWARE(REF_CPU_CYCLES)},
    {"bus-cycles", HARDWARE(BUS_CYCLES)},
    {"stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND)},
    {"idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND)},
    {"stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND)},
    {"idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND)},
    {"instructions", HARDWARE(INSTRUCTIONS)},
    {"cache-references", HARDWARE(CACHE_REFERENCES)},
    {"cache-misses", HARDWARE(CACHE_MISSES)},
    {"branches", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-misses", HARDWARE(BRANCH_MISSES)},
    {"cpu-clock", SOFTWARE(CPU_CLOCK)},
    {"task-clock", SOFTWARE(TASK_CLOCK)},
    {"page-faults", SOFTWARE(PAGE_FAULTS)},
    {"faults", SOFTWARE(PAGE_FAULTS)},
    {"minor-faults", SOFTWARE(PAGE_FAULTS_MIN)},
    {"major-faults", SOFTWARE(PAGE_FAULTS_MAJ)},
    {"context-switches", SOFTWARE(CONTEXT_SWITCHES)},
    {"cs", SOFTWARE(CONTEXT_SWITCHES)},
    {"cpu-migrations", SOFTWARE(CPU_MIGRATIONS)},
    {"migrations", SOFTWARE(CPU_MIGRATIONS)},
    {"alignment-faults", SOFTWARE(ALIGNMENT_FAULTS)},
    {"emulation-faults", SOFTWARE(EMULATION_FAULTS)},
};

static bool find_cache_event(const char *name, struct event *event)
{
    /* In the order of the kernel's numbers. */
    static const char *const caches[] = {"L1-dcache-", "L1-icache-", "LLC-", "dTLB-", "iTLB-", "branch-", "node-"};
    static const char *const accesses[][2] = {
        {"loads", "load-misses"}, {"stores", "store-misses"}, {"prefetches", "prefetch-misses"}};
    for (size_t cache = 0; cache < COUNT_OF(caches); cache++) {
        size_t length = strlen(caches[cache]);
        for (size_t i = 0; strncmp(name, caches[cache], length) == 0 && i < 2 * COUNT_OF(accesses); i++) {
            *event = (struct event){name, PERF_TYPE_HW_CACHE, cache | i / 2 << 8 | i % 2 << 16};
            if (strcmp(name + length, accesses[i / 2][i % 2]) == 0)
                return true;
        }
    }
    return false;
}

static bool find_event(const char *name, struct event *event)
{
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        *event = events[i];
        if (strcmp(name, event->name) == 0)
            return true;
    }
    if (name[0] != 'r' || !name[1] || name[1 + strspn(name + 1, "0123456789abcdefABCDEF")])
        return find_cache_event(name, event);
    *event = (struct event){name, PERF_TYPE_RAW, strtoull(name + 1, NULL, 16)};
    return true;
}

/* The program's own descriptors keep the numbers that they would have had. */
static int move_out_of_the_way(int descriptor)
{
    enum { HIGHEST_START = 4096 };
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    int moved =
        fcntl(descriptor, F_DUPFD_CLOEXEC, limit.rlim_cur / 4 < HIGHEST_START ? limit.rlim_cur / 4 : HIGHEST_START);
    if (moved < 0)
        return descriptor;
    close(descriptor);
    return moved;
}

static int open_event(const struct counter *counter, int leader)
{
    uint32_t type = (uint32_t)counter->second_code;
    /* The scheduler's events happen in the kernel, and would stay zero without it. */
    bool needs_kernel = type == PERF_TYPE_SOFTWARE && (counter->code == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                                       counter->code == PERF_COUNT_SW_CPU_MIGRATIONS);
    /* A pinned group never takes turns with others, which would lose counts. */
    struct perf_event_attr attributes = {.type = type,
                                         .size = sizeof attributes,
                                         .config = counter->code,
                                         .read_format = PERF_FORMAT_GROUP,
                                         .disabled = leader < 0,
                                         .pinned = leader < 0,
                                         .exclude_kernel = !needs_kernel,
                                         .exclude_hv = 1};
    int descriptor = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, leader, PERF_FLAG_FD_CLOEXEC);
    return descriptor < 0 ? descriptor : move_out_of_the_way(descriptor);
}

static const char *explain(int number, bool is_first)
{
    if (number == ENOENT || number == EOPNOTSUPP || number == ENODEV)
        return "this processor or virtual machine does not count it";
    if (number == EACCES || number == EPERM)
        return "the kernel does not permit it; see /proc/sys/kernel/perf_event_paranoid";
    if ((number == EINVAL || number == ENOSPC) && !is_first)
        return "the processor cannot count it, or not together with the events before it";
    return strerror(number);
}

static void close_events(const int *descriptors, uint32_t count)
{
    while (count > 0)
        close(descriptors[--count]);
}

static bool open_events(const struct counter *counters, uint32_t count, int *descriptors, struct error *error)
{
    for (uint32_t i = 0; i < count; i++) {
        descriptors[i] = open_event(&counters[i], i ? descriptors[0] : -1);
        if (descriptors[i] < 0) {
            error_format(error, "%s", explain(errno, i == 0));
            close_events(descriptors, i);
            return false;
        }
    }
    return true;
}

static bool choose(struct counter_set *set, const char *name, struct error *error)
{
    struct event event;
    if (!find_event(name, &event))
        return failure(error,
                       "it is neither a hardware, cache or software event of `perf list`, nor a raw one like r1a8");
    bool is_clock = event.type == PERF_TYPE_SOFTWARE && event.config <= PERF_COUNT_SW_TASK_CLOCK;
    struct counter counter = growing_counter(name, is_clock ? "nsec" : "#", "Linux perf event", OTF2_METRIC_TYPE_OTHER);
    counter.code = event.config;
    counter.second_code = event.type;

    struct counter group[MOST_COUNTERS + 1];
    int descriptors[MOST_COUNTERS + 1];
    memcpy(group, set->counters, set->count * sizeof *group);
    group[set->count] = counter;
    if (!open_events(group, set->count + 1, descriptors, error))
        return false;
    close_events(descriptors, set->count + 1);
    return add_counter(set, counter, error);
}

static void *open_set(const struct counter_set *set, struct arena *arena, struct error *error)
{
    int *descriptors = arena_allocate(arena, set->count * sizeof *descriptors);
    if (!descriptors || !open_events(set->counters, set->count, descriptors, error))
        return NULL;
    ioctl(descriptors[0], PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP);
    return descriptors;
}

static atomic_bool has_lost_counts;

static void read_set(const struct counter_set *set, void *descriptors, union value *values)
{
    uint64_t group[1 + MOST_COUNTERS];
    long size = (long)((1 + set->count) * sizeof *group);
    if (unlikely(direct_system_call(SYS_read, *(int *)descriptors, group, size) != size)) {
        has_lost_counts = true;
        return;
    }
    for (uint32_t i = 0; i < set->count; i++)
        values[i].count = group[1 + i]; // NOLINT(clang-analyzer-core.uninitialized.Assign)
}

static void close_set(const struct counter_set *set, void *descriptors)
{
    static atomic_bool has_warned;
    if (!has_lost_counts)
        close_events(descriptors, set->count);
    else if (!atomic_exchange(&has_warned, true))
        print_diagnostic("warning: %s: counts are missing, since something else took or closed the counters",
                         set->setting);
}

const struct counter_source perf_source = {choose, open_set, read_set, close_set, .keeps_vector_registers = true};
