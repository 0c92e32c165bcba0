/* Nanoseconds per user region, parameter, call, write and allocation. The argument names one of them. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include <scorep/SCOREP_User.h>

enum { ROUNDS = 20, REPETITIONS = 20000 };

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

#define TIME(name, ...)                                  \
    if (strcmp(argv[argc - 1], name) == 0) {             \
        double best = 1e18;                              \
        for (int round = 0; round < ROUNDS; round++) {   \
            double start = now();                        \
            for (int i = 0; i < REPETITIONS; i++) {      \
                __VA_ARGS__;                             \
                __asm__ volatile("" ::: "memory");       \
            }                                            \
            double time = (now() - start) / REPETITIONS; \
            best = time < best ? time : best;            \
        }                                                \
        printf("ns_each %.2f\n", best);                  \
    }

__attribute__((noinline)) static void callee(void)
{
    __asm__ volatile("");
}

int main(int argc, char **argv)
{
    static void *volatile block;
    struct rusage usage;
    int sink = open("/dev/null", O_WRONLY);
    SCOREP_USER_REGION_DEFINE(region)
    TIME("region",
         SCOREP_USER_REGION_BEGIN(region, "region", SCOREP_USER_REGION_TYPE_COMMON) SCOREP_USER_REGION_END(region))
    TIME("name", SCOREP_USER_REGION_BY_NAME_BEGIN("assemble_matrix", SCOREP_USER_REGION_TYPE_COMMON)
                     SCOREP_USER_REGION_BY_NAME_END("assemble_matrix"))
    TIME("parameter", SCOREP_USER_REGION_BEGIN(region, "region", SCOREP_USER_REGION_TYPE_COMMON)
                          SCOREP_USER_PARAMETER_INT64("level", i % 8) SCOREP_USER_REGION_END(region))
    TIME("floor", __builtin_ia32_rdtsc(), __builtin_ia32_rdtsc())
    TIME("call", callee())
    TIME("getrusage", getrusage(RUSAGE_THREAD, &usage), getrusage(RUSAGE_THREAD, &usage))
    TIME("write", if (write(sink, "x", 1) != 1) return 1)
    TIME("malloc", free(block = malloc(64)))
    return 0;
}
