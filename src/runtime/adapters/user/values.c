#include "runtime/adapters/user/values.h"

#include <inttypes.h>
#include <otf2/otf2.h>

#include "runtime/adapters/user/names.h"
#include "runtime/core/measurement.h"
#include "runtime/core/metrics.h"
#include "runtime/core/process.h"
#include "runtime/core/shelter.h"

/* A metric's handle is its id plus one, above its type. */
enum { TYPE_BITS = 2 };

static uint32_t traced_id(struct recorder *recorder, uint64_t hash, struct text text, bool is_parameter,
                          enum parameter_type type)
{
    uint32_t id = id_map_get(&recorder->user_ids, hash);
    if (likely(id != NO_ID))
        return id;
    char *name = format_text("%.*s", (int)text.length, text.start);
    lock_process();
    id = is_parameter ? intern_object(&process.definitions, OBJECT_PARAMETER, (struct shared_object){name, NO_ID, type})
                      : string_pool_id(&process.event_strings, name);
    unlock_process();
    free(name);
    id_map_put(&recorder->user_ids, hash, id);
    return id;
}

COLD static struct node *new_variant(struct recorder *recorder, uintptr_t key, struct text name,
                                     enum parameter_type type, uint64_t number, struct text text)
{
    struct node *node = recorder->top->node;
    struct node_variant variant = node->variant ? *node->variant : (struct node_variant){0, ""};
    char *field = as_field(name.start, name.length);
    char *value = type == PARAMETER_STRING ? as_field(text.start, text.length)
                                           : format_text(type == PARAMETER_INT64 ? "%" PRId64 : "%" PRIu64, number);
    char *parameters = format_text("%s%c%s" FIELD_SEPARATOR "%s" FIELD_SEPARATOR, variant.parameters,
                                   type == PARAMETER_STRING ? 's' : 'n', field, value);
    variant.parameters = parameters;
    struct node *added = add_variant(recorder, node, key, variant);
    free(parameters);
    free(value);
    free(field);
    return added;
}

/* The visit goes on as one of the variant. Calls that it has made so far stay below the old node, with their time. */
static void become_variant(struct recorder *recorder, struct node *variant)
{
    struct frame *frame = recorder->top;
    if (frame->node->has_callees) {
        uint64_t now = recorder_now(recorder);
        frame->node->time += now - frame->entered;
        frame->entered = now;
    }
    frame->node = variant;
}

void record_parameter(struct text name, enum parameter_type type, uint64_t number, struct text text,
                      const uintptr_t *slot)
{
    struct recorder *recorder = recorder_acquire();
    if (!recorder)
        return;
    settle_frames(recorder, slot);
    uint64_t name_hash = hash_text(SEED_OF_PARAMETER + type, name.start, name.length);
    uint64_t value = type == PARAMETER_STRING ? hash_text(SEED_OF_STRING, text.start, text.length) : number;

    const struct node *node = recorder->top->node;
    if (node->kind == NODE_VISITED && !node->has_flat_children && recorder->top > recorder->frames) {
        uintptr_t key = hashed_key(mix_hash(name_hash, value));
        struct node *variant = entry_node(find_child(&node->children, key));
        if (variant || (variant = new_variant(recorder, key, name, type, number, text)))
            become_variant(recorder, variant);
    }
    if (wants_records(recorder)) {
        uint32_t id = traced_id(recorder, name_hash, name, true, type);
        if (type == PARAMETER_STRING)
            TRACE(recorder, recorder_now(recorder), PARAMETER_STRING, id,
                  traced_id(recorder, value, text, false, type));
        else if (type == PARAMETER_INT64)
            TRACE(recorder, recorder_now(recorder), PARAMETER_INT, id, number);
        else
            TRACE(recorder, recorder_now(recorder), PARAMETER_UNSIGNED_INT, id, number);
    }
    recorder_release(recorder);
}

void SCOREP_User_InitMetric(SCOREP_SamplingSetHandle *handle, const char *name, const char *unit,
                            SCOREP_User_MetricType user_type, int8_t context)
{
    (void)context;
    static struct arena arena;
    if (*handle != SCOREP_INVALID_SAMPLING_SET || measurement_is_over())
        return;
    enum value_type type = user_type == SCOREP_USER_METRIC_TYPE_INT64    ? VALUE_INT64
                           : user_type == SCOREP_USER_METRIC_TYPE_UINT64 ? VALUE_UINT64
                                                                         : VALUE_DOUBLE;
    lock_process();
    if (*handle == SCOREP_INVALID_SAMPLING_SET) {
        uint32_t id = define_metric(&arena, (struct custom_metric){{name, .unit = unit, .type = type},
                                                                   OTF2_METRIC_TYPE_USER,
                                                                   OTF2_METRIC_ABSOLUTE_POINT});
        *handle = id == NO_ID ? SCOREP_INVALID_SAMPLING_SET : (id + 1) << TYPE_BITS | type;
    }
    unlock_process();
}

void record_user_metric(SCOREP_SamplingSetHandle handle, enum value_type type, union value value, const uintptr_t *slot)
{
    struct recorder *recorder = handle != SCOREP_INVALID_SAMPLING_SET ? recorder_acquire() : NULL;
    if (!recorder)
        return;
    settle_frames(recorder, slot);
    uint32_t metric = (handle >> TYPE_BITS) - 1;
    enum value_type wanted = handle & ((1 << TYPE_BITS) - 1);
    if (wanted == VALUE_DOUBLE)
        value.real = value_as_real(value, type);
    else if (type == VALUE_DOUBLE)
        value.signed_count = (int64_t)value.real;
    combine_values(wanted, value, custom_value(recorder, recorder->top->node, metric));
    if (wants_records(recorder)) {
        uint64_t time = recorder_now(recorder);
        if (recorder->mode & MODE_FORWARDED)
            forward_metric(recorder, time, metric, wanted, value);
        trace_metric(recorder, time, metric, wanted, value);
    }
    recorder_release(recorder);
}
