/* The life of a measurement in one process: from before the first constructor to after the last destructor. */
#pragma once

#include "runtime/core/api.h"
#include "runtime/core/chain.h"
#include "transport/transport.h"

/* Does nothing the second time. Ends the process if a setting, the filter or the directory cannot be used. */
void measurement_start(int argc, char **argv, char **environment) RUNTIME_API(start);

/* Makes this process a rank of a parallel run. Collective. A spawned job leaves its parent's directory alone. */
void measurement_join(struct transport transport, bool is_spawned) RUNTIME_API(measurement_join);

/* Stops recording and writes the results; does nothing the second time. Collective if `with_others`; otherwise a rank
 * leaves a checkpoint. False if this rank had to give up, and the others still wait for it. */
bool measurement_finish(bool with_others) RUNTIME_API(measurement_finish);

/* The MPI adapter sets this. It is called before _exit and exec, and may finish the measurement. */
extern void (*before_sudden_exit)(void) RUNTIME_API(before_sudden_exit);

/* True in the child of a fork too. */
bool measurement_is_over(void) RUNTIME_API(measurement_is_over);

/* Adapters' last work, done when recording has stopped and before the piece is made. */
struct finisher {
    void (*finish)(uint64_t now);
    void (*catch_up)(void); /* optional and async-signal-safe: records what was put off, for a checkpoint */
    struct link link;
    atomic_bool is_added;
};

/* Any thread may call it, any number of times. */
void measurement_add_finisher(struct finisher *finisher) RUNTIME_API(measurement_add_finisher);

void measurement_catch_up(void);

/* The MPI adapter defines this. It tells that the directory is for rank 0 to create. */
extern const bool expects_mpi RUNTIME_API(expects_mpi);
