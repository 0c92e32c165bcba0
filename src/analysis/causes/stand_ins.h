/* A host that waits for its device is not idle like a rank that waits for another: the device works in its place. So
 * the commands that run during the wait stand in for it, and are compared between ranks like any other work. */
#pragma once

#include "analysis/causes/claims.h"

/* Of one thread. All arrays are growable arrays. */
struct stand_ins {
    struct timeline work;  /* only its slices, whose paths follow the thread's own */
    uint32_t *first_slice; /* by call, and for their end */
    struct origin {
        uint32_t stream, path;
    } * origins; /* of each of those paths */
    struct checkpoints checkpoints;
};

/* For settled waits. Divides those of the host among the commands, measures the devices' usage, and makes stand-ins if
 * root causes are wanted. Until they are dismissed, a thread has more `paths` than its tree. */
void settle_devices(struct analysis *analysis);

/* Moves the delay costs of the stand-ins to their streams, and frees them. */
void dismiss_stand_ins(struct analysis *analysis);
