/* GCC's OpenACC runtime is its OpenMP runtime, whose adapter therefore subscribes without being asked. */
#include <acc_prof.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/core/recorder.h"

__attribute__((constructor)) static void subscribe_to_libgomp(void)
{
    const char *tools = getenv("ACC_PROFLIB");
    if (tools && strstr(tools, "libpartitur_openacc"))
        return;
    /* What libgomp allocates for this is not the program's. */
    struct recorder *own = current_recorder;
    current_recorder = &closed_recorder;
    /* LLVM's runtime may go by libgomp's name, and lacks it. */
    acc_prof_reg subscribe = (acc_prof_reg)dlsym(RTLD_NEXT, "acc_prof_register");
    if (subscribe)
        acc_register_library(subscribe, NULL, NULL);
    else
        dlerror();
    current_recorder = own;
}
