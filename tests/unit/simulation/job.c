#include "job.h"

#include <malloc.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <time.h>
#include <ucontext.h>

#include "../support.h"
#include "base/memory.h"

enum { STACK_SIZE = 256 << 10 }; /* of which little is touched */

struct message {
    struct message *next;
    uint32_t from;
    uint64_t steps, nanoseconds, network_time; /* on arrival */
    void *bytes;
    size_t size;
};

struct process {
    ucontext_t context;
    struct message *inbox;
    struct process *next_ready;
    uint32_t awaited; /* NO_ID unless it is blocked */
    uint64_t network_time;
    int64_t heap;
    struct costs costs;
};

static struct process *processes, *running, *ready;
static uint32_t process_count, ended_count;
static void (*process_body)(const struct transport *);
static ucontext_t scheduler;
static uint64_t resumed_at, seed;

/* These stand in for the C library's in the whole test, so that libotf2's memory counts too. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)
extern __typeof__(calloc) __libc_calloc;
extern __typeof__(realloc) __libc_realloc;
extern __typeof__(free) __libc_free;

static void *charged(void *memory)
{
    if (running) {
        running->heap += (int64_t)malloc_usable_size(memory);
        running->costs.peak_heap = MAX(running->costs.peak_heap, running->heap);
    }
    return memory;
}

static void *refunded(void *memory)
{
    if (running)
        running->heap -= (int64_t)malloc_usable_size(memory);
    return memory;
}

EXPORTED void *malloc(size_t size)
{
    return charged(__libc_realloc(NULL, size));
}

EXPORTED void *calloc(size_t count, size_t size)
{
    return charged(__libc_calloc(count, size));
}

EXPORTED void *realloc(void *memory, size_t size)
{
    return charged(__libc_realloc(refunded(memory), size));
}

EXPORTED void free(void *memory)
{
    __libc_free(refunded(memory));
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)

static uint64_t processor_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void charge_work(void)
{
    uint64_t now = processor_time();
    running->costs.nanoseconds += now - resumed_at;
    resumed_at = now;
}

static void make_ready(struct process *process)
{
    process->awaited = NO_ID;
    process->next_ready = ready;
    ready = process;
}

uint32_t simulated_rank(void)
{
    return (uint32_t)(running - processes);
}

uint64_t network_time(void)
{
    return running->network_time;
}

/* The first message from that rank, or the end of the list. */
static struct message **find_message(struct process *receiver, uint32_t from)
{
    struct message **link = &receiver->inbox;
    while (*link && (*link)->from != from)
        link = &(*link)->next;
    return link;
}

static void send_bytes(uint32_t to, const void *bytes, size_t size)
{
    struct costs *costs = &running->costs;
    struct message *message = refunded(allocate(1, sizeof *message));
    void *copy = refunded(reallocate(NULL, size));
    if (size)
        memcpy(copy, bytes, size);
    charge_work();
    uint64_t delay = LATENCY_NS + random_below(&seed, LATENCY_NS) + size / BYTES_PER_NS;
    costs->bytes_sent += size;
    costs->nanoseconds += delay;
    running->network_time += delay;
    *message = (struct message){NULL, simulated_rank(), ++costs->steps, costs->nanoseconds, network_time(), copy, size};
    *find_message(&processes[to], NO_ID) = message;
    if (processes[to].awaited == message->from)
        make_ready(&processes[to]);
}

static void *receive_bytes(uint32_t from, size_t *size)
{
    struct message **link;
    while (!*(link = find_message(running, from))) {
        running->awaited = from;
        charge_work();
        swapcontext(&running->context, &scheduler);
    }
    struct message message = **link;
    __libc_free(*link);
    *link = message.next;
    struct costs *costs = &running->costs;
    costs->steps = MAX(costs->steps, message.steps) + 1;
    costs->nanoseconds = MAX(costs->nanoseconds + message.size / BYTES_PER_NS, message.nanoseconds);
    costs->bytes_received += *size = message.size;
    running->network_time = MAX(running->network_time, message.network_time);
    return charged(message.bytes);
}

static void run_process(void)
{
    process_body(&(struct transport){simulated_rank(), process_count, send_bytes, receive_bytes});
    charge_work();
    ended_count++;
}

static void start_process(struct process *process, char *stack)
{
    getcontext(&process->context);
    process->context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
    process->context.uc_link = &scheduler;
    makecontext(&process->context, run_process, 0);
    make_ready(process);
}

struct costs *simulate_job(uint32_t size, void (*process)(const struct transport *))
{
    size_t stacks_size = (size_t)size * STACK_SIZE;
    char *stacks = mmap(NULL, stacks_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_ptr_not_equal(stacks, MAP_FAILED);
    madvise(stacks, stacks_size, MADV_NOHUGEPAGE);
    processes = allocate(size, sizeof *processes);
    process_count = size;
    process_body = process;
    ended_count = 0;
    for (uint32_t rank = 0; rank < size; rank++)
        start_process(&processes[rank], stacks + (size_t)rank * STACK_SIZE);
    while (ready) {
        running = ready;
        ready = ready->next_ready;
        resumed_at = processor_time();
        swapcontext(&scheduler, &running->context);
    }
    running = NULL;

    struct costs *costs = ended_count == size ? allocate(size, sizeof *costs) : NULL;
    for (uint32_t rank = 0; costs && rank < size; rank++)
        costs[rank] = processes[rank].costs;
    free(processes);
    munmap(stacks, stacks_size);
    return costs;
}
