#include "runtime/adapters/mpi/attributes.h"

#include "base/containers.h"
#include "runtime/adapters/mpi/sizes.h"
#include "runtime/core/shelter.h"

/* In the order in which MPI deletes them; for each owner, the newest first. */
enum owner { OWNER_SELF, OWNER_WORLD, OWNER_TYPE, OWNER_COUNT };

/* Growable arrays, under lock_process. */
static struct cached_attribute {
    MPI_Datatype type; /* if the owner is one */
    int key;
} * attributes[OWNER_COUNT];

static void note(enum owner owner, struct cached_attribute attribute, bool is_set)
{
    lock_process();
    for (size_t i = arrlenu(attributes[owner]); i-- > 0;)
        if (attributes[owner][i].type == attribute.type && attributes[owner][i].key == attribute.key)
            arrdel(attributes[owner], i);
    if (is_set)
        arrput(attributes[owner], attribute);
    unlock_process();
}

void note_attribute(MPI_Comm comm, int key, bool is_set)
{
    if (comm == MPI_COMM_SELF || comm == MPI_COMM_WORLD)
        note(comm == MPI_COMM_SELF ? OWNER_SELF : OWNER_WORLD, (struct cached_attribute){.key = key}, is_set);
}

void note_type_attribute(MPI_Datatype type, int key, bool is_set)
{
#ifdef OPEN_MPI
    const bool library_deletes_them = false;
#else
    const bool library_deletes_them = true;
#endif
    if (library_deletes_them && is_predefined_type(type))
        note(OWNER_TYPE, (struct cached_attribute){type, key}, is_set);
}

void delete_attributes(void)
{
    for (enum owner owner = 0; owner < OWNER_COUNT; owner++) {
        /* A callback may itself set and delete attributes. */
        while (arrlenu(attributes[owner])) {
            struct cached_attribute attribute = arrpop(attributes[owner]);
            if (owner == OWNER_TYPE)
                PMPI_Type_delete_attr(attribute.type, attribute.key);
            else
                PMPI_Comm_delete_attr(owner == OWNER_SELF ? MPI_COMM_SELF : MPI_COMM_WORLD, attribute.key);
        }
    }
}
