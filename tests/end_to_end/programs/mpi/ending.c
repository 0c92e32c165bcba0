/* Ways to end. The argument says where MPI_Finalize is called, or what follows it. */
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common.h"

void finalize_in_library(void);

static const char *way = "";

static int is_finalized(void)
{
    int flag;
    MPI_Finalized(&flag);
    return flag;
}

static int on_deletion(MPI_Comm comm, int key, void *name, void *state)
{
    (void)key, (void)state;
    if (comm == MPI_COMM_SELF)
        MPI_Barrier(WORLD);
    if (rank == 0)
        printf("deleting %s, finalized %d\n", (const char *)name, comm == MPI_COMM_SELF && is_finalized());
    return MPI_SUCCESS;
}

static int on_type_deletion(MPI_Datatype type, int key, void *value, void *state)
{
    (void)type, (void)key, (void)value, (void)state;
    if (rank == 0)
        puts("deleting from a type");
    return MPI_SUCCESS;
}

/* Libraries use such attributes to clean up while MPI still works. */
static void attach(MPI_Comm comm, char *name)
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_deletion, &key, NULL);
    MPI_Comm_set_attr(comm, key, name);
    MPI_Comm_free_keyval(&key);
}

static void finalize(void)
{
    MPI_Barrier(WORLD);
    EXPECT(!is_finalized() && MPI_Finalize() == MPI_SUCCESS && is_finalized());
    int is_initialized;
    MPI_Initialized(&is_initialized);
    if (rank == 0)
        printf("finalized, initialized %d\n", is_initialized);
    fflush(stdout);
}

static void afterwards(void)
{
    if (fork() == 0)
        exit(0);
    wait(NULL);
    if (vfork() == 0) // NOLINT(clang-analyzer-security.insecureAPI.vfork)
        _exit(0);
    wait(NULL);
}

__attribute__((destructor)) static void destructor(void)
{
    if (strcmp(way, "destructor") == 0)
        finalize();
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    find_rank();
    way = argv[1];
    attach(MPI_COMM_SELF, "first");
    attach(WORLD, "world");
    attach(MPI_COMM_SELF, "second");
    int key;
    MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, on_type_deletion, &key, NULL);
    MPI_Type_set_attr(MPI_INT, key, NULL);
    if (strcmp(way, "atexit") == 0)
        return atexit(finalize);
    if (strcmp(way, "library") == 0)
        finalize_in_library();
    if (strcmp(way, "library") == 0 || strcmp(way, "destructor") == 0)
        return 0;

    finalize();
    afterwards();
    if (strcmp(way, "_exit") == 0)
        _exit(0);
    if (strcmp(way, "quick_exit") == 0)
        quick_exit(0);
    if (strcmp(way, "exec") == 0)
        execlp("test", "test", "2", "-gt", "1", NULL);
    return strcmp(way, "failure") == 0 && rank == 0 ? 3 : 0;
}
