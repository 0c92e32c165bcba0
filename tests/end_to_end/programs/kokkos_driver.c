/* Calls a tools library as Kokkos does. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

struct space {
    char name[64];
};

static void *tool;

#define CALL(name, parameters, ...) ((void(*) parameters)dlsym(tool, "kokkosp_" name))(__VA_ARGS__)
#define KERNEL(kind, label)                                                            \
    CALL("begin_parallel_" kind, (const char *, uint32_t, uint64_t *), label, 0, &id); \
    functor();                                                                         \
    CALL("end_parallel_" kind, (uint64_t), id)

static void functor(void)
{
}

int main(void)
{
    static char views[2];
    struct space host = {"Host"};
    uint64_t id;
    uint32_t section;
    tool = dlopen(getenv("KOKKOS_TOOLS_LIBS"), RTLD_NOW | RTLD_GLOBAL);
    CALL("init_library", (int, uint64_t, uint32_t, void *), 0, 20211015, 0, NULL);
    CALL("allocate_data", (struct space, const char *, void *, uint64_t), host, "x", views, 800);
    CALL("allocate_data", (struct space, const char *, void *, uint64_t), host, "y", views + 1, 80);
    CALL("push_profile_region", (const char *), "solve");
    for (int i = 0; i < 3; i++) {
        KERNEL("for", "axpy");
    }
    KERNEL("reduce", "N6solver3DotE");
    CALL("pop_profile_region", (void));
    CALL("create_profile_section", (const char *, uint32_t *), "output", &section);
    CALL("start_profile_section", (uint32_t), section);
    KERNEL("scan", "offsets");
    CALL("stop_profile_section", (uint32_t), section);
    CALL("deallocate_data", (struct space, const char *, void *, uint64_t), host, "x", views, 800);
    return 0;
}
