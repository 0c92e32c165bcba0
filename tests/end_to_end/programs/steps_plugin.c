/* The variables of counted.c, as a metric plug-in whose kind is in KIND, and as a software-defined event of PAPI. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <scorep/SCOREP_MetricPlugins.h>

_Thread_local long long own_steps;
long long all_steps;

#ifdef WITH_PAPI
#include <sde_lib.h>

__attribute__((constructor)) static void define_event(void)
{
    papi_sde_register_counter(papi_sde_init("Test"), "steps", PAPI_SDE_RO | PAPI_SDE_DELTA, PAPI_SDE_long_long,
                              &all_steps);
}
#endif

static uint64_t (*read_clock)(void), first_time;

static int32_t initialize(void)
{
    first_time = read_clock();
    return 0;
}

static SCOREP_Metric_Plugin_MetricProperties *get_event_info(char *token)
{
    static SCOREP_Metric_Plugin_MetricProperties metrics[] = {
        {"steps", "", SCOREP_METRIC_MODE_ACCUMULATED_START, SCOREP_METRIC_VALUE_INT64, SCOREP_METRIC_BASE_DECIMAL, -3,
         "m"},
        {"half", "", SCOREP_METRIC_MODE_ABSOLUTE_POINT, SCOREP_METRIC_VALUE_DOUBLE},
        {NULL}};
    static SCOREP_Metric_Plugin_MetricProperties first_only[2];
    first_only[0] = metrics[0];
    return strcmp(token, "*") == 0 ? metrics : strcmp(token, "steps") == 0 ? first_only : NULL;
}

static int32_t add_counter(char *name)
{
    return strcmp(name, "half") == 0;
}

static uint64_t get_current_value(int32_t id)
{
    union {
        double real;
        uint64_t bits;
    } half = {(double)own_steps / 2};
    /* As any function may. */
    errno = 0;
    if (__builtin_cpu_supports("avx"))
        __asm__ volatile("vzeroall" ::
                             : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10",
                               "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");
    return id ? half.bits : (uint64_t)own_steps;
}

static bool get_optional_value(int32_t id, uint64_t *value)
{
    *value = get_current_value(id);
    return own_steps != 1007;
}

static void set_clock_function(uint64_t (*clock_time)(void))
{
    read_clock = clock_time;
}

static uint64_t get_all_values(int32_t id, SCOREP_MetricTimeValuePair **pairs)
{
    *pairs = calloc(2, sizeof **pairs);
    (*pairs)[0].timestamp = first_time;
    (*pairs)[1] = (SCOREP_MetricTimeValuePair){read_clock(), get_current_value(id)};
    return 2;
}

SCOREP_METRIC_PLUGIN_ENTRY(steps)
{
    const char *kind = getenv("KIND");
    return (SCOREP_Metric_Plugin_Info){SCOREP_METRIC_PLUGIN_VERSION,
                                       getenv("ONCE") ? SCOREP_METRIC_ONCE : SCOREP_METRIC_PER_THREAD,
                                       kind ? *kind - '0' : 0,
                                       0,
                                       initialize,
                                       NULL,
                                       get_event_info,
                                       add_counter,
                                       get_current_value,
                                       get_optional_value,
                                       set_clock_function,
                                       get_all_values};
}
