/* One feature of the manual instrumentation for each argument. Also valid C++. */
#include <string.h>
#include <unistd.h>

#include <scorep/SCOREP_User.h>

SCOREP_USER_GLOBAL_REGION_DEFINE(global)
SCOREP_USER_METRIC_GLOBAL(flops)

#ifdef __cplusplus
extern "C" {
#endif

void leaf(void)
{
}

void named_after_itself(void)
{
    SCOREP_USER_FUNC_DEFINE()
    SCOREP_USER_FUNC_BEGIN()
    SCOREP_USER_FUNC_END()
}

void regions(void)
{
    SCOREP_USER_REGION_DEFINE(loop)
    SCOREP_USER_REGION_INIT(global, "global", SCOREP_USER_REGION_TYPE_PHASE)
    SCOREP_USER_REGION_BEGIN(loop, "the loop", SCOREP_USER_REGION_TYPE_LOOP);
    for (char name[] = "step 0"; name[5] < '2'; name[5]++) {
        SCOREP_USER_REGION_BY_NAME_BEGIN(name, SCOREP_USER_REGION_TYPE_COMMON)
        SCOREP_USER_REGION_ENTER(global)
        leaf();
        SCOREP_USER_REGION_END(global)
        SCOREP_USER_REGION_BY_NAME_END(name)
    }
    SCOREP_USER_REGION_END(loop);
    named_after_itself();
}

void dynamic(void)
{
    SCOREP_USER_REGION_DEFINE(step)
    for (int i = 1; i <= 3; i++) {
        SCOREP_USER_REGION_BEGIN(step, "step", SCOREP_USER_REGION_TYPE_DYNAMIC | SCOREP_USER_REGION_TYPE_LOOP)
        for (int call = 0; call < i; call++)
            leaf();
        SCOREP_USER_REGION_END(step)
    }
}

void with_parameters(int size, const char *method)
{
    if (size < 0)
        leaf();
    SCOREP_USER_PARAMETER_INT64("size", size)
    SCOREP_USER_PARAMETER_STRING("method", method)
    SCOREP_USER_PARAMETER_UINT64("seed", UINT64_MAX)
    leaf();
    (void)method;
}

void parameters(void)
{
    for (int i = 0; i < 6; i++)
        with_parameters(i % 2 ? 7 : -1, i < 5 ? "a<b" : "other");
}

void metrics(void)
{
    SCOREP_USER_METRIC_LOCAL(error)
    SCOREP_USER_METRIC_INIT(flops, "flops", "#", SCOREP_USER_METRIC_TYPE_INT64, SCOREP_USER_METRIC_CONTEXT_CALLPATH)
    SCOREP_USER_METRIC_INIT(error, "local error", "m", SCOREP_USER_METRIC_TYPE_DOUBLE,
                            SCOREP_USER_METRIC_CONTEXT_GLOBAL)
    SCOREP_USER_METRIC_INT64(flops, 10)
    SCOREP_USER_METRIC_INT64(flops, -3)
    SCOREP_USER_METRIC_DOUBLE(error, 0.25)
    SCOREP_USER_METRIC_UINT64(error, 2)
}

void topology(void)
{
    SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(grid, "grid", 2)
    SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(grid, 3, 1, "x")
    SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(grid, 4, 0, "y")
    SCOREP_USER_CARTESIAN_TOPOLOGY_INIT(grid)
    SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(grid, 2, 2, 1)
}

void rewinding(void)
{
    SCOREP_USER_REWIND_DEFINE(attempt)
    for (int i = 0; i < 3; i++) {
        SCOREP_USER_REWIND_POINT(attempt, "attempt")
        for (int call = 0; call < (i == 1 ? 2 : 30000); call++)
            leaf();
        SCOREP_USER_REWIND_CHECK(attempt, i != 1)
    }
}

void resume(void)
{
    SCOREP_RECORDING_ON()
}

void switching(void)
{
    leaf();
    SCOREP_RECORDING_OFF()
    leaf();
    usleep(SCOREP_RECORDING_IS_ON() ? 0 : 20000);
    resume();
    if (SCOREP_RECORDING_IS_ON())
        leaf();
}

void forgets_to_end(void)
{
    SCOREP_USER_REGION_BY_NAME_BEGIN("forgotten", SCOREP_USER_REGION_TYPE_COMMON)
}

void mistakes(void)
{
    for (int i = 0; i < 3; i++) {
        SCOREP_USER_REGION_BY_NAME_BEGIN("outer", SCOREP_USER_REGION_TYPE_COMMON)
        SCOREP_USER_REGION_BY_NAME_BEGIN("inner", SCOREP_USER_REGION_TYPE_COMMON)
        SCOREP_USER_REGION_BY_NAME_END("outer")
        SCOREP_USER_REGION_BY_NAME_END("inner")
        SCOREP_USER_REGION_BY_NAME_END("never begun")
        forgets_to_end();
        leaf();
    }
}

#ifdef __cplusplus
void scopes(void)
{
    SCOREP_USER_REGION("outer", SCOREP_USER_REGION_TYPE_COMMON)
    try {
        SCOREP_USER_REGION("inner", SCOREP_USER_REGION_TYPE_COMMON)
        throw 1;
    } catch (int) {
        leaf();
    }
}
}
#else
#define scopes leaf
#endif

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } features[] = {{"regions", regions},     {"dynamic", dynamic},   {"parameters", parameters},
                    {"metrics", metrics},     {"topology", topology}, {"rewinding", rewinding},
                    {"switching", switching}, {"mistakes", mistakes}, {"scopes", scopes}};
    for (size_t i = 0; i < sizeof features / sizeof *features; i++)
        if (argc == 2 && strcmp(argv[1], features[i].name) == 0)
            features[i].run();
    return 0;
}
