#include "runtime/core/program/vfork.h"

#include <errno.h>

struct recorder recorder_after_vfork = {RECORDER_CLOSED};

int vfork_has_failed(int result)
{
    errno = -result;
    return -1;
}
