/* CUDA's driver and NVTX load the tool that a variable names, when the program first uses them. That reaches programs
 * which link CUDA statically or load it late, and leaves CUPTI out of all others. */
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"
#include "runtime/core/process.h"
#include "runtime/core/recorder.h"

#define INJECTED_LIBRARY "libpartitur_injected.so"

/* The second is WSL's. */
static bool may_have_device(void)
{
    return access("/proc/driver/nvidia", F_OK) == 0 || access("/dev/dxg", F_OK) == 0 ||
           access("/dev/nvidiactl", F_OK) == 0;
}

static void inject(const char *variable, const char *path)
{
    const char *other = getenv(variable);
    if (!other || !*other)
        setenv(variable, path, true);
    else if (strcmp(base_name(other), INJECTED_LIBRARY) != 0)
        print_diagnostic("warning: %s names another tool, which gets CUDA's events instead", variable);
}

/* The measurement has started by now. In a static executable there is no library to find. */
__attribute__((constructor)) static void offer_cuda_adapter(void)
{
    if (!process.settings.cuda_features || !(process.mode & (MODE_PROFILE | MODE_TRACE)))
        return;
    int saved_errno = errno;
    Dl_info runtime;
    if ((getenv("SCOREP_CUDA_ENABLE") || may_have_device()) && dladdr(offer_cuda_adapter, &runtime) &&
        strcmp(base_name(runtime.dli_fname), "libpartitur.so") == 0) {
        const char *own = runtime.dli_fname;
        char *path = format_text("%.*s" INJECTED_LIBRARY, (int)(base_name(own) - own), own);
        inject("CUDA_INJECTION64_PATH", path);
        inject("NVTX_INJECTION64_PATH", path);
        free(path);
    }
    errno = saved_errno;
}
