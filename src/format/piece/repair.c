#include "format/piece/repair.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/files.h"
#include "format/otf2/archive_writer.h"
#include "format/otf2/decoder.h"
#include "format/otf2/encoder.h"

/* The events that would end what is open, the innermost last. */
struct open_scopes {
    struct event *endings;
    struct event running_task;
};

static void open_scope(struct open_scopes *open, const struct event *event, enum record ending)
{
    arrput(open->endings, *event);
    arrlast(open->endings).record = ending;
}

/* Our tasks nest: a switch either ends the innermost scope, which is then a task, or begins one. */
static void switch_task(struct open_scopes *open, const struct event *event)
{
    if (arrlenu(open->endings) && arrlast(open->endings).record == RECORD_THREAD_TASK_SWITCH) {
        (void)arrpop(open->endings);
    } else {
        struct event implicit = {.fields = {event->fields[0]}};
        open_scope(open, open->running_task.fields[0] == event->fields[0] ? &open->running_task : &implicit,
                   RECORD_THREAD_TASK_SWITCH);
    }
    open->running_task = *event;
}

static void follow(struct open_scopes *open, const struct event *event)
{
    static const enum record pairs[][2] = {{RECORD_ENTER, RECORD_LEAVE},
                                           {RECORD_THREAD_TEAM_BEGIN, RECORD_THREAD_TEAM_END},
                                           {RECORD_THREAD_FORK, RECORD_THREAD_JOIN},
                                           {RECORD_THREAD_BEGIN, RECORD_THREAD_END},
                                           {RECORD_PROGRAM_BEGIN, RECORD_PROGRAM_END}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        if (event->record == pairs[i][0])
            open_scope(open, event, pairs[i][1]);
        else if (event->record == pairs[i][1] && arrlenu(open->endings))
            (void)arrpop(open->endings);
        else
            continue;
        return;
    }
    if (event->record == RECORD_THREAD_TASK_SWITCH)
        switch_task(open, event);
}

/* Returns where the last sound event ends. */
static uint64_t scan(const char *path, uint64_t cut_time, struct open_scopes *open, struct repaired_events *result)
{
    struct decoder decoder;
    struct error ignored;
    uint64_t end = 0;
    if (decoder_open_local(&decoder, path, EVENT_CHUNK_SIZE, &ignored)) {
        for (struct event event; decode_event(&decoder, &event); result->count++) {
            if (event.time > cut_time) {
                result->last_time = cut_time;
                break;
            }
            follow(open, &event);
            result->last_time = event.time;
            end = record_stream_offset(&decoder.stream);
        }
    }
    decoder_close(&decoder);
    return end;
}

static bool write_at(int file, uint64_t offset, const void *bytes, size_t size)
{
    return lseek(file, (off_t)offset, SEEK_SET) >= 0 && write_all(file, bytes, size);
}

static bool restore_chunks(int file, const struct thread_state *state, struct repaired_events *result)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return false;
    uint64_t chunks = (uint64_t)status.st_size / EVENT_CHUNK_SIZE;
    result->has_lost_events = chunks < state->stored_chunks;
    chunks = result->has_lost_events ? chunks : state->stored_chunks;
    bool written = ftruncate(file, (off_t)(chunks * EVENT_CHUNK_SIZE)) == 0;
    for (size_t i = 0; i < arrlenu(state->chunks) && written && !result->has_lost_events; i++)
        written = write_at(file, (chunks + i) * EVENT_CHUNK_SIZE, state->chunks[i].bytes, state->chunks[i].size);
    return written;
}

/* A chunk's header ends with the number of its last event. */
static bool end_chunk_at(int file, uint64_t end, uint64_t last_event)
{
    uint64_t header_end = (end - 1) / EVENT_CHUNK_SIZE * EVENT_CHUNK_SIZE + CHUNK_HEADER_SIZE;
    return ftruncate(file, (off_t)end) == 0 &&
           (end == 0 || write_at(file, header_end - sizeof last_event, &last_event, sizeof last_event));
}

/* In chunks of their own, after `end`. The hole before each reads as the zeros that end a chunk. */
static bool append_endings(int file, uint64_t end, struct open_scopes *open, struct repaired_events *result)
{
    uint8_t *chunk = allocate(EVENT_CHUNK_SIZE, 1);
    bool written = true, needs_chunk = end == 0 || arrlenu(open->endings) > 0;
    if (!needs_chunk)
        written = write_at(file, end, chunk, (size_t)(encode_end_of_file(chunk) - chunk));
    for (uint64_t offset = (end + EVENT_CHUNK_SIZE - 1) / EVENT_CHUNK_SIZE * EVENT_CHUNK_SIZE; written && needs_chunk;
         offset += EVENT_CHUNK_SIZE) {
        uint64_t first = result->count + 1;
        uint8_t *at = chunk + CHUNK_HEADER_SIZE;
        if (arrlenu(open->endings))
            at = encode_timestamp(at, result->last_time);
        for (; arrlenu(open->endings) && at < chunk + EVENT_CHUNK_SIZE - 2 * MAX_EVENT_SIZE; result->count++) {
            struct event ending = arrpop(open->endings);
            if (ending.record == RECORD_PROGRAM_END)
                ending.fields[0] = UNKNOWN_EXIT_STATUS;
            at = encode_record(at, ending.record, ending.fields);
        }
        encode_chunk_header(chunk, first, result->count);
        needs_chunk = arrlenu(open->endings) > 0;
        written = write_at(file, offset, chunk, (size_t)((needs_chunk ? at : encode_end_of_file(at)) - chunk));
    }
    free(chunk);
    return written;
}

bool repair_event_file(const char *path, const struct thread_state *state, uint64_t time, uint64_t cut_time,
                       struct repaired_events *result, struct error *error)
{
    *result = (struct repaired_events){0};
    struct open_scopes open_scopes = {0};
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    bool repaired = file >= 0 && (state->trace_is_closed || restore_chunks(file, state, result));
    if (repaired) {
        uint64_t end = scan(path, cut_time, &open_scopes, result);
        time = time < cut_time ? time : cut_time;
        if (!result->has_lost_events && !state->trace_is_broken && arrlenu(open_scopes.endings) &&
            time > result->last_time)
            result->last_time = time;
        repaired = end_chunk_at(file, end, result->count) && append_endings(file, end, &open_scopes, result);
    }
    if (file >= 0)
        repaired &= close(file) == 0;
    if (!repaired)
        error_format(error, "cannot write %s: %s", path, strerror(errno));
    arrfree(open_scopes.endings);
    return repaired;
}
