#include "runtime/adapters/mpi/sizes.h"

_Atomic uint64_t known_types[TYPE_SLOTS];

bool is_predefined_type(MPI_Datatype type)
{
    int combiner = MPI_UNDEFINED;
#if MPI_VERSION >= 4
    /* The old form fails on types that were made with large counts. */
    MPI_Count ignored;
    PMPI_Type_get_envelope_c(type, &ignored, &ignored, &ignored, &ignored, &combiner);
#else
    int ignored;
    PMPI_Type_get_envelope(type, &ignored, &ignored, &ignored, &combiner);
#endif
    return combiner == MPI_COMBINER_NAMED;
}

uint64_t ask_type_size(MPI_Datatype type)
{
    MPI_Count size = 0;
    __typeof__(PMPI_Type_size_x) *ask = real_function(FUNCTION_Type_size_x);
    if (type == MPI_DATATYPE_NULL || !type || ask(type, &size) != MPI_SUCCESS || size < 0)
        return 0;
    uint64_t key = HANDLE_KEY(type) << TYPE_SIZE_BITS;
    if (*type_slot(type) != key + DERIVED_TYPE)
        *type_slot(type) = key + (size < DERIVED_TYPE && is_predefined_type(type) ? (uint64_t)size : DERIVED_TYPE);
    return (uint64_t)size;
}
