/* Little else than parallel regions, barriers and critical sections. Usage: teams STEPS */
#include <stdlib.h>

int main(int argc, char **argv)
{
    volatile long sum = 0;
    for (long step = argc > 1 ? strtol(argv[1], NULL, 10) : 1; step > 0; step--) {
#pragma omp parallel
        {
#pragma omp critical
            sum += step;
#pragma omp barrier
        }
    }
    return 0;
}
