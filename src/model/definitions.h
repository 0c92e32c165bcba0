/* What a run's events and values refer to. An id is an index into one of the growable arrays, and a definition comes
 * after everything that it refers to. All texts live in `strings`. A zeroed struct is empty. */
#pragma once

#include "base/id_map.h"
#include "base/string_pool.h"

/* The numbers are OTF2's. */
enum paradigm {
    PARADIGM_UNKNOWN = 0,
    PARADIGM_USER = 1,
    PARADIGM_COMPILER = 2,
    PARADIGM_OPENMP = 3,
    PARADIGM_MPI = 4,
    PARADIGM_CUDA = 5,
    PARADIGM_MEASUREMENT = 6,
    PARADIGM_PTHREAD = 7,
    PARADIGM_SHMEM = 13,
    PARADIGM_OPENACC = 18,
    PARADIGM_OPENCL = 19,
    PARADIGM_SAMPLING = 21,
    PARADIGM_NONE = 22,
    PARADIGM_HIP = 23,
    PARADIGM_KOKKOS = 24,
};

/* The numbers are OTF2's. */
enum role {
    ROLE_UNKNOWN,
    ROLE_FUNCTION,
    ROLE_WRAPPER,
    ROLE_LOOP,
    ROLE_CODE,
    ROLE_PARALLEL,
    ROLE_SECTIONS,
    ROLE_SECTION,
    ROLE_WORKSHARE,
    ROLE_SINGLE,
    ROLE_SINGLE_SBLOCK,
    ROLE_MASTER,
    ROLE_CRITICAL,
    ROLE_CRITICAL_SBLOCK,
    ROLE_ATOMIC,
    ROLE_BARRIER,
    ROLE_IMPLICIT_BARRIER,
    ROLE_FLUSH,
    ROLE_ORDERED,
    ROLE_ORDERED_SBLOCK,
    ROLE_TASK,
    ROLE_TASK_CREATE,
    ROLE_TASK_WAIT,
    ROLE_ONE_TO_ALL,
    ROLE_ALL_TO_ONE,
    ROLE_ALL_TO_ALL,
    ROLE_OTHER_COLLECTIVE,
    ROLE_FILE_IO,
    ROLE_POINT_TO_POINT,
    ROLE_RMA,
    ROLE_DATA_TRANSFER,
    ROLE_ARTIFICIAL,
    ROLE_THREAD_CREATE,
    ROLE_THREAD_WAIT,
    ROLE_TASK_UNTIED,
    ROLE_ALLOCATE,
    ROLE_DEALLOCATE,
    ROLE_REALLOCATE,
    ROLE_FILE_IO_METADATA,
};

/* Regions that stand for the measurement itself. */
#define MEASUREMENT_OFF_REGION "MEASUREMENT OFF"
#define BUFFER_FLUSH_REGION "TRACE BUFFER FLUSH"
#define THREADS_REGION "THREADS"
#define TASKS_REGION "TASKS"

/* The description by which a trace marks a dropped function. */
#define DROPPED_DESCRIPTION "Dropped by Partitur's overhead budget; later calls are missing"

/* In the name of an OpenMP barrier that may be explicit or implicit. */
#define UNCLASSIFIED_BARRIER_WORDS "explicit or implicit barrier"

struct region {
    const char *name, *mangled_name, *file;
    const char *description;
    int32_t begin_line, end_line; /* 0 when unknown */
    enum paradigm paradigm;
    enum role role;
    uint32_t argument_count; /* of the program, in the region that stands for it */
    bool is_dropped;         /* by the overhead budget, in the middle of the run */
};

/* Calls of the C library have no paradigm in OTF2, and are known by their roles. */
static inline bool is_heap_call(const struct region *region)
{
    return region->paradigm == PARADIGM_NONE && region->role >= ROLE_ALLOCATE && region->role <= ROLE_REALLOCATE;
}

static inline bool is_io_call(const struct region *region)
{
    return region->paradigm == PARADIGM_NONE && (region->role == ROLE_FILE_IO || region->role == ROLE_FILE_IO_METADATA);
}

struct system_node {
    const char *name, *class_name; /* such as "n042" and "node" */
    uint32_t parent;
};

/* The numbers are OTF2's. */
enum process_type { PROCESS_HOST = 1, PROCESS_ACCELERATOR = 2 };

/* A location group, in the words of OTF2 and Cube. */
struct process {
    const char *name;
    enum process_type type;
    uint32_t rank, system_node;
};

/* The numbers are OTF2's. */
enum location_type { LOCATION_THREAD = 1, LOCATION_STREAM = 2, LOCATION_METRIC = 3 };

struct location {
    const char *name;
    enum location_type type;
    uint32_t process, index_in_process;
    uint64_t trace_id; /* names its files in a trace */
    uint64_t event_count;
};

struct member_run {
    uint64_t first, step, count;
};

/* An ordered set of participants: world ranks for MPI, trace ids of locations for threads. */
struct group {
    enum paradigm paradigm;
    bool is_self;      /* stands for whoever uses it, and has no members */
    uint64_t *members; /* growable array */
    /* Growable array. Stands for the members while pieces are merged, so that the world costs each process no more
     * than a small group does. */
    struct member_run *runs;
};

struct communicator {
    const char *name;
    uint32_t group, remote_group; /* the second is NO_ID except in an intercommunicator */
    uint32_t parent;
    /* Tells apart communicators that agree in the three fields above; all members must give the same value. */
    uint64_t serial;
};

enum object_kind {
    OBJECT_WINDOW,
    OBJECT_FILE,       /* named by its path, with no communicator */
    OBJECT_OPEN_FILE,  /* named like its file */
    OBJECT_GRID,       /* a Cartesian topology; ranks fill it in row-major order */
    OBJECT_PARAMETER,  /* with no communicator; its serial is an enum parameter_type */
    OBJECT_USER_GRID,  /* with no communicator; the names of its dimensions follow its own, after FIELD_SEPARATORs */
    OBJECT_GRID_POINT, /* named like its user grid; its serial is a location's trace id, its shape the coordinates */
    OBJECT_KIND_COUNT,
};

/* In the serial of an open file without a communicator. */
enum { HANDLE_IS_STREAM = 1, HANDLE_IS_INHERITED = 2, HANDLE_FLAG_BITS = 2 };

/* The numbers are OTF2's. */
enum parameter_type { PARAMETER_STRING, PARAMETER_INT64, PARAMETER_UINT64 };

/* Joins texts, which must not hold it themselves. */
#define FIELD_SEPARATOR "\x1f"

enum { MAX_GRID_DIMENSIONS = 255 }; /* OTF2's limit */

/* Something that several processes define alike, mostly as members of a communicator. Each kind has its own ids. */
struct shared_object {
    const char *name;
    uint32_t communicator;
    uint64_t serial; /* as in a communicator */
    uint64_t *shape; /* growable array: for each dimension of a grid, twice its size, plus 1 if it is periodic */
};

struct definitions {
    struct string_pool strings;
    struct region *regions;
    struct system_node *system_nodes;
    struct process *processes;
    struct location *locations;
    struct group *groups;
    struct communicator *communicators;
    struct shared_object *objects[OBJECT_KIND_COUNT];
    struct id_map by_content; /* from the hash of a definition to its id */
};

/* These append a copy, texts included, and return its id. Readers use them to keep a file's numbering. */
uint32_t add_region(struct definitions *definitions, struct region region);
uint32_t add_system_node(struct definitions *definitions, struct system_node node);
uint32_t add_process(struct definitions *definitions, struct process process);
uint32_t add_location(struct definitions *definitions, struct location location);
uint32_t add_group(struct definitions *definitions, struct group group);
uint32_t add_communicator(struct definitions *definitions, struct communicator communicator);

/* These return the id of an equal definition that was interned before, and add one only when there is none. A
 * communicator's name is not compared, and fills in an empty one. */
uint32_t intern_region(struct definitions *definitions, struct region region);
uint32_t intern_system_node(struct definitions *definitions, struct system_node node);
uint32_t intern_group(struct definitions *definitions, struct group group);
uint32_t intern_communicator(struct definitions *definitions, struct communicator communicator);
uint32_t intern_object(struct definitions *definitions, enum object_kind kind, struct shared_object object);

uint64_t member_count_of(const struct group *group);

/* Turns all runs into members, after which no more pieces can be merged. */
void expand_groups(struct definitions *definitions);

void definitions_free(struct definitions *definitions);
