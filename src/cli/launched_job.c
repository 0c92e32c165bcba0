#include "cli/launched_job.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fnmatch.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/memory.h"
#include "cli/installation.h"

enum mpi_family { FAMILY_NONE, FAMILY_OPEN_MPI, FAMILY_MPICH };

/* The first whose `sign` is set has started this process. */
static const struct launcher {
    const char *sign, *rank, *size, *local_size;
    enum mpi_family family;
} launchers[] = {
    {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE",
     FAMILY_OPEN_MPI},
    {"PMI_SIZE", "PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS", FAMILY_MPICH},
    {"PMIX_RANK", "PMIX_RANK", "SLURM_STEP_NUM_TASKS", "SLURM_STEP_TASKS_PER_NODE", FAMILY_OPEN_MPI},
    {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_STEP_TASKS_PER_NODE", FAMILY_NONE},
};

static unsigned number_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? (unsigned)strtoul(text, NULL, 10) : 0;
}

static const struct launcher *find_launcher(void)
{
    /* In an interactive shell of srun, only one of the tasks runs what is typed. */
    if (getenv("SLURM_PTY_PORT") && !getenv("OMPI_COMM_WORLD_SIZE") && !getenv("MPI_LOCALNRANKS") &&
        isatty(STDIN_FILENO))
        return NULL;
    for (const struct launcher *launcher = launchers; launcher < launchers + COUNT_OF(launchers); launcher++)
        if (getenv(launcher->sign))
            return number_in(launcher->size) > 1 ? launcher : NULL;
    return NULL;
}

static int is_plug_in(const struct dirent *entry)
{
    return fnmatch("libpartitur_transport_*.so", entry->d_name, 0) == 0;
}

/* Open MPI's components need its symbols to be global, but two libraries' symbols must not meet. */
static const struct transport_plug_in *load_if_fitting(const char *path, enum mpi_family family)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const struct transport_plug_in *plug_in = library ? dlsym(library, TRANSPORT_PLUG_IN_SYMBOL) : NULL;
    if (plug_in && plug_in->is_open_mpi == (family == FAMILY_OPEN_MPI) && dlopen(path, RTLD_NOW | RTLD_GLOBAL))
        return plug_in;
    if (library)
        dlclose(library);
    return NULL;
}

static const struct transport_plug_in *load_plug_in(enum mpi_family family)
{
    char *folder = installed_path("lib");
    struct dirent **entries = NULL;
    const struct transport_plug_in *plug_in = NULL;
    for (int i = 0, count = scandir(folder, &entries, is_plug_in, alphasort); i < count; i++) {
        char *path = format_text("%s/%s", folder, entries[i]->d_name);
        if (!plug_in)
            plug_in = load_if_fitting(path, family);
        free(path);
        free(entries[i]);
    }
    free(entries);
    free(folder);
    return plug_in;
}

struct launched_job launched_job_join(void)
{
    struct launched_job job = NO_LAUNCHED_JOB;
    const struct launcher *launcher = find_launcher();
    if (!launcher)
        return job;
    if (launcher->family != FAMILY_NONE)
        job.plug_in = load_plug_in(launcher->family);
    if (job.plug_in)
        job.transport = job.plug_in->start();
    if (job.transport.size > 1) {
        job.neighbours = number_in(launcher->local_size) ?: 1;
        return job;
    }
    job.is_spare = number_in(launcher->rank) > 0;
    if (!job.is_spare)
        print_diagnostic("warning: Partitur was built without an MPI that fits this launcher, so the first of the %u "
                         "processes works alone",
                         number_in(launcher->size));
    return job;
}

void launched_job_leave(struct launched_job *job)
{
    if (job->plug_in)
        job->plug_in->stop();
}

unsigned free_cores(const struct launched_job *job)
{
    cpu_set_t allowed;
    long count = sysconf(_SC_NPROCESSORS_ONLN) / job->neighbours;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) < count)
        count = CPU_COUNT(&allowed);
    return count > 1 ? (unsigned)count : 1;
}

bool is_one_of_several_ranks(void)
{
    return find_launcher() != NULL;
}
