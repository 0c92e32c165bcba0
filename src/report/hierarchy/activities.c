#include "report/hierarchy/activities.h"

#include "report/hierarchy/region_classes.h"

enum activity activity_of(const struct region *region, uint64_t classes)
{
    static const struct {
        enum activity activity;
        uint64_t classes;
    } rules[] = {
        {ACTIVITY_IO, CLASS_BIT(IN_POSIX_IO) | CLASS_BIT(IN_MPI_INDIVIDUAL_IO) | CLASS_BIT(IN_MPI_COLLECTIVE_IO)},
        {ACTIVITY_COMPUTATION, CLASS_BIT(IN_COMPUTATION)},
        {ACTIVITY_MEASUREMENT, CLASS_BIT(IN_OVERHEAD)},
        {ACTIVITY_MPI, CLASS_BIT(IN_MPI) | CLASS_BIT(IN_SHMEM)},
        {ACTIVITY_THREADS, CLASS_BIT(IN_OMP) | CLASS_BIT(IN_PTHREAD)},
        {ACTIVITY_DEVICE, CLASS_BIT(IN_CUDA) | CLASS_BIT(IN_HIP) | CLASS_BIT(IN_OPENCL) | CLASS_BIT(IN_OPENACC)},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (classes & rules[i].classes)
            return rules[i].activity;
    return region->paradigm == PARADIGM_MPI ? ACTIVITY_MPI : ACTIVITY_COMPUTATION;
}
