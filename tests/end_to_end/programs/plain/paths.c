/* MPI calls on paths that a stack does not show at once. */
#include <alloca.h>
#include <mpi.h>

#define KEEP __attribute__((noinline))
#define INLINE __attribute__((always_inline)) static inline
#define NO_TAIL_CALL __asm__ volatile("")

static volatile int turn;

KEEP void meet(void)
{
    MPI_Barrier(MPI_COMM_WORLD); /* line of the barrier */
    NO_TAIL_CALL;
}

/* These two have the same call site at the same depth of the stack. */
KEEP void left(void)
{
    meet();
    turn = 1;
}

KEEP void right(void)
{
    meet();
    turn = 2;
}

INLINE void inner(void)
{
    meet();
    turn++;
}

INLINE void outer(void)
{
    inner();
    turn++;
}

KEEP void jumps_to_mpi(void)
{
    MPI_Barrier(MPI_COMM_SELF);
}

KEEP void jumps_on(void)
{
    turn++;
    jumps_to_mpi();
}

KEEP void jumps_first(void)
{
    turn--;
    jumps_on();
}

/* The debug information cannot tell which of the two it was. */
KEEP void jumps_either_way(void)
{
    if (turn > 1000)
        jumps_on();
    else
        jumps_first();
}

KEEP void grows(int size)
{
    volatile char *bytes = alloca(size);
    _Alignas(64) volatile char aligned[64];
    bytes[0] = aligned[0] = 0;
    meet();
    NO_TAIL_CALL;
}

KEEP void recurses(int depth)
{
    if (depth > 1)
        recurses(depth - 1);
    else
        meet();
    NO_TAIL_CALL;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int i = 0; i < 100; i++) {
        void (*volatile side)(void) = i % 4 ? left : right;
        side();
        grows(16 + 48 * (i % 7));
        recurses(1 + i % 2 * 2);
    }
    outer();
    jumps_first();
    jumps_either_way();
    MPI_Finalize();
    return 0;
}
