/* A piece is a magic text, a format version, and records up to an end mark. A record is a tag and its fields, in the
 * encoding of base/byte_stream.h. Records of one kind are numbered from 0, and refer only to earlier ones; a reference
 * is stored plus one, so that "none" is 0. The last four bytes are the CRC-32 of all others, low byte first. */
#pragma once

#define PIECE_MAGIC "Partitur piece"

enum { PIECE_VERSION = 1 };

enum piece_tag {
    PIECE_END,
    PIECE_SUMMARY,
    PIECE_MATCHED_RULES,
    PIECE_STRING,
    PIECE_REGION,
    PIECE_SYSTEM_NODE,
    PIECE_PROCESS,
    PIECE_LOCATION,
    PIECE_GROUP,
    PIECE_COMMUNICATOR,
    PIECE_OBJECT,
    PIECE_PATH,
    PIECE_VALUES,
    PIECE_METRIC,
    PIECE_CUSTOM_VALUE,
    /* See state.h. */
    PIECE_PROCESS_STATE,
    PIECE_THREAD_STATE,
    PIECE_POSITION,
    PIECE_AWAITED,
    PIECE_CHUNK,
    /* The summary's overhead and end of the trace. */
    PIECE_COSTS,
    /* Marks the region before it. */
    PIECE_DROPPED,
    PIECE_NOTE,
    PIECE_LINE_TIME,
};
