/* A stream is named like "CUDA[0:7]", with its device before the colon. Another name stands for a device of its own. */
#pragma once

#include <stdbool.h>
#include <string.h>

/* What the commands of all streams are below. */
#define KERNELS_REGION "KERNELS"

/* The call path of the gaps between a stream's commands, in the analysis of a trace. */
#define DEVICE_IDLE_REGION "DEVICE IDLE"

/* Of the part of a stream's name that names its device, without the closing bracket. */
static inline size_t device_name_length(const char *stream_name)
{
    const char *bracket = strchr(stream_name, '['), *colon = bracket ? strchr(bracket, ':') : NULL;
    return colon ? (size_t)(colon - stream_name) : strlen(stream_name);
}

/* For two streams of one rank. */
static inline bool is_same_device(const char *stream_name, const char *other)
{
    size_t length = device_name_length(stream_name);
    return length == device_name_length(other) && strncmp(stream_name, other, length) == 0;
}
