#pragma once

#include "base/compiler.h"

/* Marks a declaration that adapters in other libraries use. It shares a namespace with the measured program, so its
 * symbol gets a prefix. */
#define RUNTIME_API(name) __asm__("partitur_" #name) EXPORTED
