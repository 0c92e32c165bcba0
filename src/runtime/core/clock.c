#include "runtime/core/clock.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/files.h"
#include "machine/conventions.h"
#include "symbols/binary.h"

#define CLOCK_SOURCES "/sys/devices/system/clocksource/clocksource0/"

static bool uses_cycle_counter;
static struct clock_reading at_start;
static uint64_t start_date;

static int ask_kernel_for_time(clockid_t clock, struct timespec *time)
{
    return (int)direct_system_call(SYS_clock_gettime, clock, time, 0);
}

int (*kernel_clock_gettime)(clockid_t, struct timespec *) = ask_kernel_for_time;

/* The vDSO answers without a system call. Its addresses count from its beginning. */
static void find_vdso_clock(void)
{
    ElfW(Ehdr) *image = (ElfW(Ehdr) *)getauxval(AT_SYSINFO_EHDR);
    struct binary *vdso = image ? binary_open_image(image, image->e_shoff + image->e_shnum * image->e_shentsize) : NULL;
    if (!vdso)
        return;
    uint64_t address = binary_find_address(vdso, VDSO_CLOCK_GETTIME);
    if (address && address < image->e_shoff)
        kernel_clock_gettime = (__typeof__(kernel_clock_gettime))((uintptr_t)image + address);
    binary_close(vdso);
}

bool clock_is_cycle_counter(void)
{
    return uses_cycle_counter;
}

uint64_t clock_now(void)
{
    return uses_cycle_counter ? read_cycle_counter() : read_system_clock();
}

static char *read_short_file(const char *path)
{
    size_t size;
    struct error ignored;
    char *text = read_file(path, 4096, &size, &ignored);
    return text ? text : copy_text("");
}

static bool can_use_cycle_counter(void)
{
    char *current = read_short_file(CLOCK_SOURCES "current_clocksource");
    char *available = read_short_file(CLOCK_SOURCES "available_clocksource");
    bool invariant = is_cycle_counter_invariant(current, available);
    free(current);
    free(available);
    return invariant;
}

/* The tightest of a few tries, in case one is interrupted. */
struct clock_reading read_both_clocks(void)
{
    struct clock_reading best = {0};
    uint64_t shortest = UINT64_MAX;
    for (int attempt = 0; attempt < 5; attempt++) {
        uint64_t before = clock_now(), nanoseconds = read_system_clock(), duration = clock_now() - before;
        if (duration < shortest) {
            shortest = duration;
            best = (struct clock_reading){before + duration / 2, nanoseconds};
        }
    }
    return best;
}

void clock_start(enum timer wanted)
{
    find_vdso_clock();
    uses_cycle_counter = wanted == TIMER_CYCLE_COUNTER && can_use_cycle_counter();
    start_date = read_nanoseconds(CLOCK_REALTIME);
    at_start = read_both_clocks();
}

uint64_t clock_ticks_per_second(void)
{
    struct clock_reading now = read_both_clocks();
    if (!uses_cycle_counter || now.nanoseconds <= at_start.nanoseconds || now.ticks <= at_start.ticks)
        return NANOSECONDS_PER_SECOND;
    return (uint64_t)((unsigned __int128)(now.ticks - at_start.ticks) * NANOSECONDS_PER_SECOND /
                      (now.nanoseconds - at_start.nanoseconds));
}

uint64_t clock_start_date(void)
{
    return start_date;
}

/* Containers on one machine have one boot id, but may shift the system clock in a time namespace. */
uint64_t clock_identity(void)
{
    char *boot = read_short_file("/proc/sys/kernel/random/boot_id"), host[256] = "";
    if (!*boot)
        gethostname(host, sizeof host - 1);
    struct stat time_namespace = {0};
    if (!uses_cycle_counter)
        stat("/proc/self/ns/time", &time_namespace);
    char *text = format_text("%s %s %d %lu", boot, host, uses_cycle_counter, time_namespace.st_ino);
    uint64_t identity = stbds_hash_string(text, 0);
    free(text);
    free(boot);
    return identity;
}
