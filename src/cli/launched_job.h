/* Joins the other processes that mpirun or srun started along with this one. */
#pragma once

#include "transport/plug_in.h"

struct launched_job {
    struct transport transport;
    bool is_spare;       /* the processes cannot talk to each other, and the first does the work alone */
    unsigned neighbours; /* processes of the job on this host, with this one */
    const struct transport_plug_in *plug_in;
};

#define NO_LAUNCHED_JOB ((struct launched_job){SINGLE_PROCESS, false, 1, NULL})

/* Without a launcher, the job is this process alone, and no MPI library is loaded. */
struct launched_job launched_job_join(void);
void launched_job_leave(struct launched_job *job);

/* A launcher may have bound this process to its share of the cores, or left all to all. */
unsigned free_cores(const struct launched_job *job);

/* Whether a launcher has started this process along with others. */
bool is_one_of_several_ranks(void);
