/* A little of what the readers of compiled code look for: imports, inlining, tail calls and a realigned stack. */
int MPI_Barrier(int communicator);
void use(void *memory);

static inline int twice(int number)
{
    use(&number);
    return 2 * number;
}

int synchronise(int number)
{
    return MPI_Barrier(twice(number));
}

int realign(int size)
{
    _Alignas(64) char aligned[64], varying[size];
    use(aligned);
    use(varying);
    return size > 1 ? synchronise(size) + 1 : 0;
}
