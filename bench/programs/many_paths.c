/* Ten functions that each call all ten, down to the depth given: 6 makes 1.1 million call paths. */
#include <stdlib.h>

#define CALL(n) step_##n(depth - 1);
#define CALL_ALL CALL(0) CALL(1) CALL(2) CALL(3) CALL(4) CALL(5) CALL(6) CALL(7) CALL(8) CALL(9)
#define FOR_ALL(each) each(0) each(1) each(2) each(3) each(4) each(5) each(6) each(7) each(8) each(9)
#define DECLARE(n) void step_##n(int depth);
#define DEFINE(n)                                      \
    __attribute__((noinline)) void step_##n(int depth) \
    {                                                  \
        if (depth > 0) {                               \
            CALL_ALL                                   \
        }                                              \
    }

FOR_ALL(DECLARE)
FOR_ALL(DEFINE)

int main(int argc, char **argv)
{
    step_0(argc > 1 ? atoi(argv[1]) : 0);
}
