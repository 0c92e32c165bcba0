/* Linked into each instrumented executable and library. Its hooks do nothing until its constructor has run, and are
 * never bound lazily, which would cost registers. */
#include "machine/conventions.h"
#include "runtime/adapters/compiler/module_link.h"

#define DEFINE_FUNCTION(name, code)                                      \
    __asm__(".pushsection .text." name ", \"ax\", @progbits\n"           \
            ".p2align 4\n.weak " name "\n" HOOK_VISIBILITY " " name "\n" \
            ".type " name ", @function\n" name ":\n"                     \
            ".cfi_startproc\n" code "\n.cfi_endproc\n"                   \
            ".size " name ", . - " name "\n.popsection")

#define DEFINE_HOOK(name, offset) DEFINE_FUNCTION(name, JUMP_THROUGH("partitur_module_hooks + " #offset))

DEFINE_HOOK("partitur_enter", 0);
DEFINE_HOOK("__return__", 8);
DEFINE_HOOK("__cyg_profile_func_enter", 16);
DEFINE_HOOK("__cyg_profile_func_exit", 24);

__asm__(".pushsection .text\n.p2align 2\npartitur_do_nothing: ret\n.popsection");
void do_nothing(void) __asm__("partitur_do_nothing") __attribute__((visibility("hidden")));
void ignore_function(void *function, void *call_site) __asm__("partitur_do_nothing")
    __attribute__((visibility("hidden")));

__attribute__((weak, used)) struct hooks partitur_module_hooks = {do_nothing, do_nothing, ignore_function,
                                                                  ignore_function, do_nothing};

static void attach(int argc, char **argv, char **environment)
{
    partitur_attach(&partitur_module_hooks, argc, argv, environment);
}

/* Before the module's own constructors, which may be instrumented. */
__attribute__((used, section(".init_array.00020"))) static __typeof__(attach) *const first = attach;
