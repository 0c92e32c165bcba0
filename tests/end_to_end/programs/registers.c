/* Passes and returns values in every kind of register, through first visits, full buffers and filters. */
#include <complex.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#ifndef VECTOR_BYTES
#define VECTOR_BYTES 16
#endif

typedef double vector __attribute__((vector_size(VECTOR_BYTES)));
enum { LANES = VECTOR_BYTES / sizeof(double) };

struct pair {
    long first, second;
};

struct pair integers(long a, long b, long c, long d, long e, long f, long g)
{
    return (struct pair){a + 2 * b + 3 * c, 4 * d + 5 * e + 6 * f + 7 * g};
}

double complex reals(double a, double b, double c, double d, double e, double f, double g, double h)
{
    return a + 2 * b + 3 * c + 4 * d + (5 * e + 6 * f + 7 * g + 8 * h) * I;
}

long double complex extended(long double a, long double b)
{
    return a / 3 + b / 7 * I;
}

vector vectors(vector a, vector b, vector c, vector d, vector e, vector f, vector g, vector h)
{
    return a + b * c - d + e * f - g * h;
}

double variadic(int count, ...)
{
    va_list values;
    va_start(values, count);
    double sum = 0;
    while (count-- > 0)
        sum = 2 * sum + va_arg(values, double);
    va_end(values);
    return sum;
}

int main(void)
{
    long double sum = 0;
    for (int i = 1; i <= 30000; i++) {
        vector v;
        for (int lane = 0; lane < LANES; lane++)
            v[lane] = i + lane;
        errno = i;
        struct pair pair = integers(i, i + 1, i + 2, i + 3, i + 4, i + 5, i + 6);
        double complex real = reals(i, i + .1, i + .2, i + .3, i + .4, i + .5, i + .6, i + .7);
        long double complex wide = extended(i, i + 1);
        v = vectors(v, v + 1, v + 2, v + 3, v + 4, v + 5, v + 6, v + 7);
        sum += pair.first - pair.second + creal(real) - cimag(real) + creall(wide) - cimagl(wide);
        sum += variadic(3, 1.5, (double)i, 2.5) + errno;
        for (int lane = 0; lane < LANES; lane++)
            sum += v[lane] * (lane + 1);
    }
    printf("%La\n", sum);
    return 0;
}
