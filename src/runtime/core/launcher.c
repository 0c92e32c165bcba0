#include "runtime/core/launcher.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

static bool is_first(const char *number)
{
    return !number || strcmp(number, "0") == 0;
}

static const char *mpi_rank(void)
{
    return getenv("OMPI_COMM_WORLD_RANK") ?: getenv("PMI_RANK") ?: getenv("PMIX_RANK");
}

bool is_later_mpi_rank(void)
{
    return !is_first(mpi_rank());
}

bool is_first_process(void)
{
    return is_first(mpi_rank() ?: getenv("PALS_RANKID") ?: getenv("SLURM_PROCID"));
}

bool is_first_process_on_host(void)
{
    const char *from_mpi = getenv("OMPI_COMM_WORLD_LOCAL_RANK") ?: getenv("MPI_LOCALRANKID");
    return is_first(from_mpi ?: getenv("PALS_LOCAL_RANKID") ?: getenv("SLURM_LOCALID"));
}

void warn_of_omission(const char *setting, const char *name, const char *cause)
{
    if (is_first_process_on_host())
        print_diagnostic("warning: %s: the run goes on without '%s': %s", setting, name, cause);
}
