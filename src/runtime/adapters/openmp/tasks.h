/* Explicit tasks, for both runtimes. Both run a task as a call inside whatever it suspends.
 *
 * In the profile, what a task does lies below TASKS, and its time also shows at the place where the implicit task was
 * suspended. A task's time does not include that of the tasks that run inside it. */
#pragma once

#include "runtime/adapters/openmp/teams.h"

struct task {
    uintptr_t region_key;
    uint32_t creator, generation; /* its name in the trace, within its team */
};

/* Gives the task its name. Inside the construct that creates it. */
void task_created(struct recorder *recorder, struct task *task, uint64_t time);

/* An untied task may run in several parts; only the first counts as a visit. `identity` is for running_task. */
void task_begins(const struct task *task, const void *identity, bool is_first_part);

/* Ends the part that began last. */
void task_ends(bool is_complete);

/* The identity of the task that began last (0) or of one that it has suspended (1, ...); NULL for an implicit task. */
const void *running_task(size_t steps_out);
