/* Functions that an optimiser would inline, hoist, merge, clone or turn into jumps. */
#include <stdio.h>

#ifndef EFFECT
#define EFFECT (void)0
#endif

static int called_once(int x)
{
    EFFECT;
    return x + 1;
}

static int small_loop(int n)
{
    EFFECT;
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += i;
    return sum;
}

static int twin_a(int x)
{
    EFFECT;
    return 3 * x;
}

static int twin_b(int x)
{
    EFFECT;
    return 3 * x;
}

static void empty(void)
{
    EFFECT;
}

static int tail_callee(int x)
{
    EFFECT;
    return twin_a(x) + twin_b(x);
}

static int tail_caller(int x)
{
    EFFECT;
    return tail_callee(x + 1);
}

static int countdown(int n)
{
    EFFECT;
    return n == 0 ? 0 : countdown(n - 1);
}

static int specialised(const int *value, int constant)
{
    EFFECT;
    return *value * constant;
}

int main(int argc, char **argv)
{
    (void)argv;
    int sum = called_once(argc) + countdown(2) + specialised(&argc, 2) + specialised(&argc, 5);
    for (int i = 0; i < 10; i++) {
        sum += small_loop(7) + tail_caller(i);
        empty();
    }
    printf("%d\n", sum);
    return 0;
}
