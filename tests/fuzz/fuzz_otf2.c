/* One location of a trace: its event file, then its definition file. The events are decoded, and then repaired as
 * those of a killed run. */
#include "base/containers.h"
#include "format/otf2/archive_writer.h"
#include "format/otf2/decoder.h"
#include "format/piece/repair.h"
#include "support.h"

/* Far below OTF2's least, so that a short input has several. */
enum { SMALL_CHUNK_SIZE = 1024, EVENTS_BETWEEN_PAUSES = 61 };

static uint64_t count_events(uint64_t chunk_size, bool *is_complete)
{
    struct trace trace = {.folder = ".", .event_chunk_size = chunk_size, .definition_chunk_size = chunk_size};
    trace.definitions.locations = &(struct location){.trace_id = 0};
    struct decoder decoder;
    struct error error;
    uint64_t count = 0;
    if (decoder_open(&decoder, &trace, 0, &error)) {
        for (struct event event; decode_event(&decoder, &event);) {
            const struct typed_value *attributes = decoder_attributes(&decoder);
            if (attributes)
                fwrite(attributes, sizeof *attributes, arrlenu(attributes), discarding_stream());
            if (++count % EVENTS_BETWEEN_PAUSES == 0)
                record_stream_pause(&decoder.stream);
        }
        REQUIRE(decoder.stream.state == STREAM_COMPLETE || decoder.stream.damage);
    } else {
        require_mention(&error, "0.def");
    }
    *is_complete = decoder.stream.state == STREAM_COMPLETE;
    decoder_close(&decoder);
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct mapped_file rest = {bytes, size};
    enter_empty_folder();
    put_file("0.evt", take_part(&rest));
    if (rest.size)
        put_file("0.def", rest);
    bool is_complete;
    count_events(SMALL_CHUNK_SIZE, &is_complete);
    count_events(EVENT_CHUNK_SIZE, &is_complete);

    struct repaired_events repaired;
    struct error error;
    REQUIRE(
        repair_event_file("0.evt", &(struct thread_state){.trace_is_closed = true}, size, NO_CUT, &repaired, &error));
    /* Reading a megabyte of padding takes a hundred times as long as all the rest. */
    if (size % 16 == 0) {
        remove("0.def");
        REQUIRE(count_events(EVENT_CHUNK_SIZE, &is_complete) == repaired.count && is_complete);
    }
    return 0;
}
