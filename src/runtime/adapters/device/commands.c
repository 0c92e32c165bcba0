#include "runtime/adapters/device/commands.h"

#include "base/containers.h"
#include "model/device_names.h"
#include "runtime/adapters/user/names.h"
#include "runtime/core/events.h"
#include "runtime/core/process.h"
#include "symbols/names.h"

static const char *const transfer_names[COMMAND_KIND_COUNT] = {
    [COMMAND_COPY_TO_DEVICE] = "COPY HOST TO DEVICE",
    [COMMAND_COPY_TO_HOST] = "COPY DEVICE TO HOST",
    [COMMAND_COPY_ON_DEVICE] = "COPY DEVICE TO DEVICE",
    [COMMAND_COPY_ON_HOST] = "COPY HOST TO HOST",
    [COMMAND_SET] = "MEMORY SET",
};

static struct platform {
    const char *name, *kernel_file;
    const uint64_t *features;
    struct measured_region *root, *transfers[COMMAND_KIND_COUNT];
    struct string_pool symbols;
    struct measured_region **kernels; /* growable array, by symbol */
    uint32_t window, group;
    struct id_map members;
} cuda = {"CUDA", "CUDA_KERNEL", &process.settings.cuda_features},
  opencl = {"OpenCL", "OPENCL_KERNEL", &process.settings.opencl_features};

static struct arena arena;
static uint64_t last_transfer;

static struct platform *platform_of(enum paradigm paradigm)
{
    return paradigm == PARADIGM_CUDA ? &cuda : &opencl;
}

const char *name_of_paradigm(enum paradigm paradigm)
{
    return platform_of(paradigm)->name;
}

/* As in Score-P, filters apply to CUDA only. */
static struct measured_region *define_kernel(enum paradigm paradigm, const char *symbol)
{
    const char *file = platform_of(paradigm)->kernel_file;
    char *name = display_name(symbol, NULL);
    bool is_filtered = paradigm == PARADIGM_CUDA && process.filter &&
                       filter_apply(process.filter, name, symbol, file) == FILTER_EXCLUDES;
    struct region region = {name, symbol, file, .paradigm = paradigm, .role = ROLE_FUNCTION};
    struct measured_region *defined = is_filtered ? NULL : define_region(&arena, region);
    free(name);
    return defined;
}

struct measured_region *region_of_command(enum paradigm paradigm, const struct command *command)
{
    struct platform *platform = platform_of(paradigm);
    if (command->kind == COMMAND_KERNEL) {
        const char *symbol = command->kernel && *command->kernel ? command->kernel : "unnamed kernel";
        uint32_t id = string_pool_id(&platform->symbols, symbol);
        if (id == arrlenu(platform->kernels))
            arrput(platform->kernels, define_kernel(paradigm, symbol));
        return platform->kernels[id];
    }
    struct measured_region **region = &platform->transfers[command->kind];
    if (!*region)
        *region = define_region(&arena, (struct region){transfer_names[command->kind], .file = platform->name,
                                                        .paradigm = paradigm, .role = ROLE_DATA_TRANSFER});
    return *region;
}

/* The main thread is the window's rank 0, and stands for the host. Streams join as they come. */
static uint32_t window_with(enum paradigm paradigm, const struct recorder *recorder)
{
    struct platform *platform = platform_of(paradigm);
    struct definitions *definitions = &process.definitions;
    if (platform->members.count == 0) {
        platform->group = add_group(definitions, (struct group){paradigm});
        arrput(definitions->groups[platform->group].members, pair_key(0, 0));
        uint32_t communicator = add_communicator(definitions, (struct communicator){"", platform->group, NO_ID, NO_ID});
        platform->window =
            intern_object(definitions, OBJECT_WINDOW, (struct shared_object){platform->name, communicator});
    }
    if (id_map_get(&platform->members, recorder->link.id) == NO_ID) {
        id_map_put(&platform->members, recorder->link.id, 0);
        arrput(definitions->groups[platform->group].members, pair_key(recorder->link.id, 0));
    }
    return platform->window;
}

/* A flush takes the time of whichever thread is writing, and none of the stream's. */
static void trace_on_stream(struct trace_buffer *trace, uint64_t time, uint64_t launch, enum record record,
                            const uint64_t *fields)
{
    if (trace->next > trace->limit) {
        if (!trace_extend(trace))
            trace_flush(trace);
        time = time > trace->last_time ? time : trace->last_time + 1;
    }
    uint8_t *at = trace_begin_event(trace, time);
    if (launch)
        at = encode_number_attribute(at, LAUNCH_ATTRIBUTE, launch);
    trace->next = encode_record(at, record, fields);
}

static bool is_copy(const struct command *command)
{
    return command->kind != COMMAND_KERNEL && command->kind != COMMAND_SET;
}

static void trace_command(struct recorder *recorder, const struct measured_region *region,
                          const struct command *command)
{
    struct trace_buffer *trace = &recorder->trace;
    const uint64_t region_field[MAX_RECORD_FIELDS] = {region->link.id};
    trace_on_stream(trace, command->begin, command->launch.id, RECORD_ENTER, region_field);
    if (is_copy(command)) {
        uint32_t window = window_with(region->region.paradigm, recorder);
        trace_on_stream(trace, command->begin, 0,
                        command->kind == COMMAND_COPY_TO_DEVICE ? RECORD_RMA_GET : RECORD_RMA_PUT,
                        (uint64_t[MAX_RECORD_FIELDS]){window, 0, command->bytes, ++last_transfer});
        trace_on_stream(trace, command->end, 0, RECORD_RMA_OP_COMPLETE_BLOCKING,
                        (uint64_t[MAX_RECORD_FIELDS]){window, last_transfer});
    }
    trace_on_stream(trace, command->end, 0, RECORD_LEAVE, region_field);
}

static struct node *node_for_caller(struct recorder *recorder, struct node *node, const struct measured_region *caller)
{
    struct node *variant = entry_node(find_child(&node->children, (uintptr_t)caller));
    if (variant)
        return variant;
    char *name = as_field(caller->region.name, strlen(caller->region.name));
    char *parameters = format_text("slaunched by" FIELD_SEPARATOR "%s", name);
    variant = add_variant(recorder, node, (uintptr_t)caller, (struct node_variant){.parameters = parameters});
    free(name);
    free(parameters);
    return variant;
}

static struct node *node_of_command(struct recorder *recorder, struct measured_region *region,
                                    const struct command *command)
{
    enum paradigm paradigm = region->region.paradigm;
    struct platform *platform = platform_of(paradigm);
    if (!platform->root)
        platform->root =
            define_region(&arena, (struct region){KERNELS_REGION, .paradigm = paradigm, .role = ROLE_ARTIFICIAL});
    struct node *root = platform->root ? context_node(recorder, platform->root) : NULL;
    struct node *node = root ? child_for_region(recorder, root, region) : NULL;
    bool has_site =
        node && node->kind == NODE_VISITED && command->launch.caller && *platform->features & DEVICE_LAUNCH_SITES;
    return has_site ? node_for_caller(recorder, node, command->launch.caller) : node;
}

void write_command(struct recorder *recorder, struct measured_region *region, const struct command *command)
{
    if (is_tracing(recorder))
        trace_command(recorder, region, command);
    struct node *node = recorder->mode & MODE_PROFILE ? node_of_command(recorder, region, command) : NULL;
    if (!node)
        return;
    count_visit(node, command->end - command->begin);
    if (is_copy(command))
        node->volumes[(command->kind == COMMAND_COPY_TO_DEVICE ? MEASURED_BYTES_GET : MEASURED_BYTES_PUT) -
                      FIRST_VOLUME] += command->bytes;
}
