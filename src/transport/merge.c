#include "transport/merge.h"

#include <string.h>

#include "base/containers.h"
#include "format/dropped_filter.h"
#include "format/otf2/archive_writer.h"
#include "format/piece/reader.h"
#include "format/piece/writer.h"
#include "model/accelerators.h"
#include "model/dropping.h"

static void send_definitions(const struct transport *transport, const struct experiment *experiment)
{
    struct byte_writer message = {0};
    piece_put_definitions(&message, experiment);
    transport->send(tree_parent(transport), message.bytes, message.failed ? 0 : message.size);
    byte_writer_free(&message);
}

/* For each kind, a count and that many ids. An empty message tells the subtree that the merge has failed. */
static void send_mapping(const struct transport *transport, uint32_t to, const struct id_mapping *mapping)
{
    uint32_t *words = NULL;
    for (int kind = 0; mapping && kind < ID_KIND_COUNT; kind++) {
        arrput(words, (uint32_t)arrlenu(mapping->ids[kind]));
        for_each (id, mapping->ids[kind])
            arrput(words, *id);
    }
    transport->send(to, words, arrlenu(words) * sizeof *words);
    arrfree(words);
}

static bool receive_mapping(const struct transport *transport, struct id_mapping *mapping)
{
    size_t size;
    uint32_t *words = transport->receive(tree_parent(transport), &size), *at = words;
    for (int kind = 0; size > 0 && kind < ID_KIND_COUNT; kind++) {
        uint32_t count = *at++;
        if (count)
            memcpy(arraddnptr(mapping->ids[kind], count), at, count * sizeof *at);
        at += count;
    }
    free(words);
    return size > 0;
}

static void number_for_files(const struct experiment *experiment, struct id_mapping *mapping)
{
    const struct definitions *definitions = &experiment->profile.definitions;
    size_t counts[ID_KIND_COUNT] = {
        [ID_STRING] = string_pool_count(&experiment->event_strings), [ID_REGION] = arrlenu(definitions->regions),
        [ID_SYSTEM_NODE] = arrlenu(definitions->system_nodes),       [ID_GROUP] = arrlenu(definitions->groups),
        [ID_COMMUNICATOR] = arrlenu(definitions->communicators),     [ID_METRIC] = arrlenu(experiment->custom_metrics),
        [ID_PATH] = arrlenu(experiment->profile.tree.paths),
    };
    for (int kind = 0; kind < OBJECT_KIND_COUNT; kind++)
        counts[ID_FIRST_OBJECT + kind] = arrlenu(definitions->objects[kind]);
    for (int kind = 0; kind < ID_KIND_COUNT; kind++) {
        uint32_t first = kind == ID_GROUP ? archive_first_group(experiment) : 0;
        for (uint32_t id = 0; id < counts[kind]; id++)
            arrput(mapping->ids[kind], first + id);
    }
}

bool merge_experiments(const struct transport *transport, struct experiment *experiment, struct id_mapping *global_ids,
                       struct error *error)
{
    bool merged = true;
    struct id_mapping *children = NULL;
    for (unsigned i = 0; tree_child(transport, i) != NO_ID; i++) {
        size_t size;
        void *message = transport->receive(tree_child(transport, i), &size);
        if (!piece_merge(experiment, message, size, arraddnptr(children, 1), error))
            merged = failure_in(error, "cannot merge the definitions of rank %u", tree_child(transport, i));
        free(message);
    }

    *global_ids = (struct id_mapping){0};
    if (transport->rank == 0) {
        expand_groups(&experiment->profile.definitions);
        number_for_files(experiment, global_ids);
        place_accelerators_last(&experiment->profile);
        drop_namesakes(&experiment->profile.definitions);
        settle_library_calls(&experiment->profile.definitions, global_ids->ids[ID_REGION]);
        fold_dropped_paths(experiment, global_ids->ids[ID_PATH]);
    } else {
        if (merged)
            send_definitions(transport, experiment);
        else
            transport->send(tree_parent(transport), NULL, 0);
        if (!receive_mapping(transport, global_ids) && merged)
            merged = failure(error, "the definitions of another rank could not be merged");
    }

    for (unsigned i = (unsigned)arrlenu(children); i-- > 0;) {
        if (merged)
            id_mapping_chain(&children[i], global_ids);
        send_mapping(transport, tree_child(transport, i), merged ? &children[i] : NULL);
        id_mapping_free(&children[i]);
    }
    arrfree(children);
    return merged;
}
