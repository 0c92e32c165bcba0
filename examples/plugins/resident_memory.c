/* A metric plug-in: the process's resident memory at each enter and leave.
 *
 *   gcc -shared -fPIC $(scorep-config --cppflags) -o libresident_memory.so resident_memory.c
 *   LD_LIBRARY_PATH=. SCOREP_METRIC_PLUGINS=resident_memory SCOREP_METRIC_RESIDENT_MEMORY=resident ./app
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <scorep/SCOREP_MetricPlugins.h>

static int statistics = -1;

static int32_t initialize(void)
{
    statistics = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    return statistics < 0;
}

static void finalize(void)
{
    close(statistics);
}

static SCOREP_Metric_Plugin_MetricProperties *get_event_info(char *token)
{
    SCOREP_Metric_Plugin_MetricProperties *metrics = calloc(2, sizeof *metrics);
    if (metrics && strcmp(token, "resident") == 0)
        metrics[0] = (SCOREP_Metric_Plugin_MetricProperties){.name = strdup("resident"),
                                                             .description = strdup("Resident memory"),
                                                             .mode = SCOREP_METRIC_MODE_ABSOLUTE_POINT,
                                                             .value_type = SCOREP_METRIC_VALUE_UINT64,
                                                             .unit = strdup("bytes")};
    return metrics;
}

static int32_t add_counter(char *name)
{
    (void)name;
    return 0;
}

/* The file's second number counts the pages. */
static uint64_t get_current_value(int32_t id)
{
    (void)id;
    char text[128] = "";
    const char *second = pread(statistics, text, sizeof text - 1, 0) > 0 ? strchr(text, ' ') : NULL;
    return second ? strtoull(second, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}

SCOREP_METRIC_PLUGIN_ENTRY(resident_memory)
{
    return (SCOREP_Metric_Plugin_Info){.plugin_version = SCOREP_METRIC_PLUGIN_VERSION,
                                       .run_per = SCOREP_METRIC_PER_THREAD,
                                       .sync = SCOREP_METRIC_STRICTLY_SYNC,
                                       .initialize = initialize,
                                       .finalize = finalize,
                                       .get_event_info = get_event_info,
                                       .add_counter = add_counter,
                                       .get_current_value = get_current_value};
}
