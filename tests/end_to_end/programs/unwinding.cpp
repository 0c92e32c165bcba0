// Leaves functions by exceptions and longjmp, and calls them through thunks.
#include <algorithm>
#include <csetjmp>
#include <cstdio>
#include <stdexcept>
#include <unistd.h>
#include <vector>

static volatile int sink;
static std::jmp_buf landing;

void after()
{
    sink = 1;
}

void many_arguments(int a, int b, int c, int d, int e, int f, int g, int h)
{
    sink = a + b + c + d + e + f + g + h;
}

struct Guard {
    ~Guard();
};

Guard::~Guard()
{
    sink = 2;
}

void thrower()
{
    throw std::runtime_error("planned");
}

void guarded()
{
    Guard guard;
    thrower();
}

void catcher()
{
    for (int i = 0; i < 3; i++) {
        try {
            guarded();
        } catch (const std::exception &) {
            usleep(20000);
        }
        many_arguments(1, 2, 3, 4, 5, 6, sink, sink);
    }
}

void leap()
{
    std::longjmp(landing, 1);
}

void before_leap()
{
    leap();
}

void jumper()
{
    if (setjmp(landing) == 0)
        before_leap();
    usleep(60000);
    after();
}

struct First {
    virtual ~First() = default;
};

struct Second {
    virtual int tiny() = 0;
    virtual int large(int n) = 0;
};

struct Both : First, Second {
    int tiny() override;
    int large(int n) override;
};

int Both::tiny()
{
    return sink;
}

int Both::large(int n)
{
    for (int i = 0; i < n; i++)
        std::printf("%d %d %d\n", i, sink, std::printf("%d", sink * i));
    return n;
}

namespace physics
{
template <typename T> T twice(const T &value)
{
    sink = 3;
    return value + value;
}
} // namespace physics

int main(int argc, char **)
{
    catcher();
    jumper();
    Both both;
    Second *volatile second = &both;
    std::vector<int> numbers = {second->tiny(), second->large(argc), physics::twice(argc)};
    std::sort(numbers.begin(), numbers.end());
    return 0;
}
