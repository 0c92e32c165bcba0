/* How a rank that is ending tells the others to write a checkpoint, without MPI: those on its machine through shared
 * memory, and the rest through the request file. All but the first are async-signal-safe. */
#pragma once

#include "transport/transport.h"

/* Collective. Without shared memory, each rank is alone on its machine. */
void neighbours_meet(const struct transport *transport);

/* Returns the request's number. */
uint32_t ask_neighbours_for_checkpoints(void);

/* For less than a second. A rank that `has_ended` will not be waited for again. */
void wait_for_neighbours(uint32_t request, bool has_ended);
void neighbours_leave(void);

/* For the checkpoint thread: returns when the time is over or a checkpoint is wanted, and says which. */
bool await_request(double seconds);
void request_answered(void);
bool neighbours_are_waiting(void);

/* Makes await_request return. */
void interrupt_awaiting(void);
