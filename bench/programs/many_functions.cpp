// One unit of 2,000 functions. The benchmark copies the object file, with other digits for the 00 in its namespace.

#define FUNCTION(n)                                          \
    void Solver::update_##n(const double *values, int count) \
    {                                                        \
        sum += values[count];                                \
    }
#define DECLARATION(n) void update_##n(const double *values, int count);
#define CALL(n) solver.update_##n(values, 0);

#define TEN(each, n) \
    each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7) each(n##8) each(n##9)
#define FIFTY(each, n) TEN(each, n##0) TEN(each, n##1) TEN(each, n##2) TEN(each, n##3) TEN(each, n##4)
#define HUNDRED(each, n) FIFTY(each, n##a) FIFTY(each, n##b)
#define FOUR_HUNDRED(each, n) HUNDRED(each, n##0) HUNDRED(each, n##1) HUNDRED(each, n##2) HUNDRED(each, n##3)
#define ALL(each) \
    FOUR_HUNDRED(each, a) FOUR_HUNDRED(each, b) FOUR_HUNDRED(each, c) FOUR_HUNDRED(each, d) FOUR_HUNDRED(each, e)

namespace physics_00
{
struct Solver {
    double sum;
    ALL(DECLARATION)
};

ALL(FUNCTION)

void run(bool calls_all)
{
    static Solver solver;
    static double values[1];
    CALL(a0a00)
    if (calls_all) {
        ALL(CALL)
    }
}

__attribute__((used, section("units"))) void (*entry)(bool) = run;
} // namespace physics_00
