/* Turns CUPTI's activity records into commands. */
#include "base/containers.h"
#include "runtime/adapters/cuda/adapter.h"
#include "runtime/core/measurement.h"
#include "runtime/core/process.h"

/* Later versions of a record add fields at its end, and those that we read stay where they are. */
#if CUDA_VERSION >= 13000
typedef CUpti_ActivityKernel10 kernel_record;
typedef CUpti_ActivityMemcpy6 copy_record;
#else
typedef CUpti_ActivityKernel9 kernel_record;
typedef CUpti_ActivityMemcpy5 copy_record;
#endif

enum { BUFFER_SIZE = 1 << 20, NANOSECONDS_BETWEEN_FLUSHES = NANOSECONDS_PER_SECOND };

struct activity {
    uint64_t start, end;
    struct stream_name stream;
    uint32_t correlation, runtime_correlation;
};

#define ACTIVITY_OF(record)                                                                                           \
    (struct activity)                                                                                                 \
    {                                                                                                                 \
        (record)->start, (record)->end, {PARADIGM_CUDA, (record)->contextId, (record)->deviceId, (record)->streamId}, \
            (record)->correlationId                                                                                   \
    }

static _Atomic uint64_t flushed_at;

static enum command_kind kind_of_copy(CUpti_ActivityMemcpyKind kind)
{
    switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        return COMMAND_COPY_TO_DEVICE;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
        return COMMAND_COPY_TO_HOST;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
        return COMMAND_COPY_ON_HOST;
    default:
        return COMMAND_COPY_ON_DEVICE;
    }
}

/* False for a record of another kind. */
static bool read_record(const CUpti_Activity *record, struct command *command, struct activity *activity)
{
    switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_KERNEL:
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: {
        const kernel_record *kernel = (const void *)record;
        *command = (struct command){.kind = COMMAND_KERNEL, .kernel = kernel->name};
        *activity = ACTIVITY_OF(kernel);
        return true;
    }
    case CUPTI_ACTIVITY_KIND_MEMCPY: {
        const copy_record *copy = (const void *)record;
        *command = (struct command){.kind = kind_of_copy(copy->copyKind), .bytes = copy->bytes};
        *activity = ACTIVITY_OF(copy);
        activity->runtime_correlation = copy->runtimeCorrelationId;
        return true;
    }
    case CUPTI_ACTIVITY_KIND_MEMCPY2: {
        const CUpti_ActivityMemcpyPtoP4 *copy = (const void *)record;
        *command = (struct command){.kind = COMMAND_COPY_ON_DEVICE, .bytes = copy->bytes};
        *activity = ACTIVITY_OF(copy);
        return true;
    }
    case CUPTI_ACTIVITY_KIND_MEMSET:
        *command = (struct command){.kind = COMMAND_SET};
        *activity = ACTIVITY_OF((const CUpti_ActivityMemset4 *)record);
        return true;
    default:
        return false;
    }
}

/* False if the command is not to be recorded. */
static bool complete_command(struct command *command, const struct activity *activity, const struct time_scale *scale)
{
    bool has_launch = recall_launch(activity->correlation, &command->launch) ||
                      (activity->runtime_correlation && recall_launch(activity->runtime_correlation, &command->launch));
    if (has_launch && !command->launch.id)
        return false;
    if (activity->start == CUPTI_TIMESTAMP_UNKNOWN || activity->end < activity->start) {
        count_lost_commands(1);
        return false;
    }
    command->stream = find_stream(activity->stream);
    command->begin = ticks_at(scale, activity->start);
    command->end = ticks_at(scale, activity->end);
    return true;
}

/* Without a buffer CUPTI drops records, and counts them. */
static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *buffer = aligned_alloc(ACTIVITY_RECORD_ALIGNMENT, BUFFER_SIZE);
    *size = *buffer ? BUFFER_SIZE : 0;
    *most_records = 0;
}

static void count_dropped_records(void)
{
    size_t dropped = 0;
    if (cuptiActivityGetNumDroppedRecords(NULL, 0, &dropped) == CUPTI_SUCCESS && dropped)
        count_lost_commands(dropped);
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size, size_t valid_size)
{
    (void)context, (void)stream, (void)size;
    struct time_scale scale = read_time_scale();
    struct command *commands = NULL, command;
    struct activity activity;
    CUpti_Activity *record = NULL;
    CUptiResult result = CUPTI_SUCCESS;
    while (!measurement_is_over() && valid_size &&
           (result = cuptiActivityGetNextRecord(buffer, valid_size, &record)) == CUPTI_SUCCESS)
        if (read_record(record, &command, &activity) && complete_command(&command, &activity, &scale))
            arrput(commands, command);
    /* After an incomplete record there is no telling how many follow. */
    if (result == CUPTI_ERROR_INVALID_KIND)
        count_lost_commands(1);
    record_commands(commands, arrlenu(commands));
    arrfree(commands);
    free(buffer);
    count_dropped_records();
}

void flush_activities(void)
{
    flushed_at = read_system_clock();
    cuptiActivityFlushAll(0);
}

void flush_activities_now_and_then(void)
{
    if (read_system_clock() - flushed_at > NANOSECONDS_BETWEEN_FLUSHES)
        flush_activities();
}

/* It does not wait for the device, whose kernels may never end. */
static void flush_at_exit(void)
{
    if (!may_collect_at_exit())
        return;
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    count_dropped_records();
}

/* CUPTI's own choice is the time of day, which may jump. */
static uint64_t CUPTIAPI tell_time(void)
{
    return read_system_clock();
}

/* A stream's commands then come in order, whichever threads have launched them. */
static void share_buffers_among_threads(void)
{
#if CUDA_VERSION >= 12030
    cuptiActivitySetAttribute(CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER, &(size_t){sizeof(uint8_t)},
                              &(uint8_t){0});
#endif
}

CUptiResult start_activities(void)
{
    static const struct {
        uint64_t features, unless;
        CUpti_ActivityKind kind;
    } kinds[] = {
        {DEVICE_KERNELS | DEVICE_LAUNCH_SITES, DEVICE_SERIAL_KERNELS, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL},
        {DEVICE_SERIAL_KERNELS, 0, CUPTI_ACTIVITY_KIND_KERNEL},
        {DEVICE_COPIES, 0, CUPTI_ACTIVITY_KIND_MEMCPY},
        {DEVICE_COPIES, 0, CUPTI_ACTIVITY_KIND_MEMCPY2},
        {DEVICE_COPIES, 0, CUPTI_ACTIVITY_KIND_MEMSET},
    };
    share_buffers_among_threads();
    CUptiResult result = cuptiActivityRegisterTimestampCallback(tell_time);
    if (result == CUPTI_SUCCESS)
        result = cuptiActivityRegisterCallbacks(give_buffer, take_buffer);
    if (result != CUPTI_SUCCESS)
        return result;
    flushed_at = read_system_clock();
    atexit(flush_at_exit);
    uint64_t features = process.settings.cuda_features;
    for (size_t i = 0; i < COUNT_OF(kinds) && result == CUPTI_SUCCESS; i++)
        if (features & kinds[i].features && !(features & kinds[i].unless))
            result = cuptiActivityEnable(kinds[i].kind);
    return result;
}
