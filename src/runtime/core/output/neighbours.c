#include "runtime/core/output/neighbours.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"
#include "format/piece/folder.h"
#include "runtime/core/clock.h"
#include "runtime/core/process.h"
#include "transport/reduction.h"

enum { MOST_NEIGHBOURS = 4096, MILLISECOND = 1000000 };
enum { LONGEST_WAIT_NS = 900 * MILLISECOND, FRESH_REQUEST_NS = 100 * MILLISECOND };
#define HAS_ENDED UINT32_MAX

/* The first rank of each machine watches the request file: twice a second, but in all no more than this. */
static const double MOST_LOOKS_PER_SECOND = 1000, SHORTEST_LOOK_INTERVAL = 0.5;

struct machine {
    _Atomic uint32_t wake_ups; /* the futex */
    _Atomic uint32_t request, members;
    _Atomic uint64_t requested_at;
    _Atomic uint32_t answered[MOST_NEIGHBOURS];
};

static struct machine alone = {.members = 1};
static _Atomic(struct machine *) machine = &alone;
static uint32_t own_index, request_in_hand;
static _Atomic off_t request_file_size;
static uint64_t next_look_at;

static void wake(struct machine *which)
{
    which->wake_ups++;
    syscall(SYS_futex, &which->wake_ups, FUTEX_WAKE, INT_MAX);
}

void interrupt_awaiting(void)
{
    wake(machine);
}

void neighbours_meet(const struct transport *transport)
{
    char *own_name = format_text("/dev/shm/partitur-%d-%" PRIu64, getpid(), clock_start_date());
    size_t size = strlen(own_name) + 1;
    char *name = transport_broadcast(transport, own_name, &size);
    int file = open(name, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    struct machine *shared =
        file >= 0 && sizeof *shared <= file_size_limit() && posix_fallocate(file, 0, sizeof *shared) == 0
            ? mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
            : MAP_FAILED;
    uint32_t index = shared != MAP_FAILED ? shared->members++ : MOST_NEIGHBOURS;
    if (index < MOST_NEIGHBOURS) {
        own_index = index;
        machine = shared;
        wake(&alone);
    }
    if (file >= 0)
        close(file);
    transport_barrier(transport);
    unlink(name);
    free(name);
    free(own_name);
}

static uint32_t member_count(void)
{
    return machine->members < MOST_NEIGHBOURS ? machine->members : MOST_NEIGHBOURS;
}

static char *request_path(char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/" REQUEST_FILE, process.directory);
    return path;
}

/* Ranks that end together share one request. */
static bool make_request(void)
{
    uint64_t now = read_system_clock();
    if (now - machine->requested_at < FRESH_REQUEST_NS)
        return false;
    machine->requested_at = now;
    machine->request++;
    wake(machine);
    return true;
}

uint32_t ask_neighbours_for_checkpoints(void)
{
    if (process.transport.size > 1 && make_request() && member_count() < process.transport.size)
        request_checkpoints(process.directory);
    return machine->request;
}

void wait_for_neighbours(uint32_t request, bool has_ended)
{
    if (has_ended)
        neighbours_leave();
    if (process.transport.size == 1)
        return;
    /* Other machines do not answer, and get all the time there is. */
    bool has_remote_ranks = member_count() < process.transport.size;
    uint64_t deadline = read_system_clock() + LONGEST_WAIT_NS;
    for (uint32_t i = 0; read_system_clock() < deadline && (i < member_count() || has_remote_ranks);)
        if (i < member_count() && (i == own_index || machine->answered[i] >= request))
            i++;
        else
            nanosleep(&(struct timespec){0, MILLISECOND}, NULL);
}

void neighbours_leave(void)
{
    machine->answered[own_index] = HAS_ENDED;
}

bool neighbours_are_waiting(void)
{
    return machine->answered[own_index] < machine->request;
}

static void look_at_request_file(void)
{
    char path[PATH_MAX];
    struct stat status;
    if (process.directory && stat(request_path(path), &status) == 0 && status.st_size != request_file_size) {
        request_file_size = status.st_size;
        machine->requested_at = 0;
        make_request();
    }
}

bool await_request(double seconds)
{
    struct machine *waited_on = machine;
    uint32_t wake_ups = waited_on->wake_ups;
    double machines = (double)process.transport.size / member_count(), interval = machines / MOST_LOOKS_PER_SECOND;
    interval = interval < SHORTEST_LOOK_INTERVAL ? SHORTEST_LOOK_INTERVAL : interval;
    if (own_index == 0 && interval < seconds)
        seconds = interval;
    struct timespec timeout = {(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * NANOSECONDS_PER_SECOND)};
    if (!neighbours_are_waiting())
        syscall(SYS_futex, &waited_on->wake_ups, FUTEX_WAIT, wake_ups, &timeout);
    uint64_t now = read_system_clock();
    if (own_index == 0 && now >= next_look_at) {
        next_look_at = now + (uint64_t)(interval * NANOSECONDS_PER_SECOND);
        look_at_request_file();
    }
    request_in_hand = machine->request;
    return neighbours_are_waiting();
}

void request_answered(void)
{
    uint32_t answered = machine->answered[own_index];
    if (answered < request_in_hand)
        atomic_compare_exchange_strong(&machine->answered[own_index], &answered, request_in_hand);
}
