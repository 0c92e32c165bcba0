/* What compilers, linkers and the C library do differently on each processor. */
#pragma once

#if defined __x86_64__
#include "machine/x86_64/conventions.h"
#elif defined __aarch64__
#include "machine/aarch64/conventions.h"
#endif
