/* One caller with 512 callees, in an order that no predictor learns. Prints "ns_per_call <t>". */
#include <stdint.h>
#include <stdio.h>
#include <time.h>

#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define SIXTY_FOUR(X, n) \
    EIGHT(X, n##0)       \
    EIGHT(X, n##1) EIGHT(X, n##2) EIGHT(X, n##3) EIGHT(X, n##4) EIGHT(X, n##5) EIGHT(X, n##6) EIGHT(X, n##7)
#define ALL(X)       \
    SIXTY_FOUR(X, 0) \
    SIXTY_FOUR(X, 1) \
    SIXTY_FOUR(X, 2) SIXTY_FOUR(X, 3) SIXTY_FOUR(X, 4) SIXTY_FOUR(X, 5) SIXTY_FOUR(X, 6) SIXTY_FOUR(X, 7)

#define DEFINE(n)                                   \
    __attribute__((noinline)) void callee_##n(void) \
    {                                               \
        __asm__ volatile("# " #n);                  \
    }
#define NAME(n) callee_##n,

ALL(DEFINE)
static void (*const callees[])(void) = {ALL(NAME)};

enum { CALLS = 4000000 };

int main(void)
{
    struct timespec start, end;
    uint64_t random = 1;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int i = 0; i < CALLS; i++) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        callees[random >> 55]();
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("ns_per_call %.2f\n",
           ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) / CALLS);
    return 0;
}
