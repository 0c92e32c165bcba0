/* OpenACC's constructs or OpenMP's target constructs, whichever the compiler is asked for. */
static int values[100];

static void step(void)
{
#ifdef _OPENACC
#pragma acc parallel loop copy(values)
#else
#pragma omp target teams distribute parallel for num_threads(2) map(values)
#endif
    for (int i = 0; i < 100; i++)
        values[i] += i;
}

int main(void)
{
#ifdef _OPENACC
#pragma acc data copy(values)
#else
#pragma omp target enter data map(to : values)
#pragma omp target data map(values)
#endif
    for (int i = 0; i < 3; i++)
        step();
#ifndef _OPENACC
#pragma omp target update from(values)
#pragma omp target exit data map(from : values)
#endif
    return values[2] != 6;
}
