/* Linked beside module.c, with the linker's --wrap for each of these functions. Frames that an exception or longjmp
 * ends are noticed only at the next event; this tells the runtime when they did end. */
#include "runtime/adapters/compiler/module_link.h"

extern struct hooks partitur_module_hooks __attribute__((visibility("hidden")));

/* Not hidden: the linker also redirects the references of libraries, and would then refuse them. */
#define WRAPPER __attribute__((weak, visibility("protected")))

#define WRAP_JUMP(name)                                            \
    _Noreturn void __real_##name(void *buffer, int value);         \
    WRAPPER _Noreturn void __wrap_##name(void *buffer, int value); \
    void __wrap_##name(void *buffer, int value)                    \
    {                                                              \
        partitur_module_hooks.unwinding();                         \
        __real_##name(buffer, value);                              \
    }

WRAP_JUMP(longjmp)
WRAP_JUMP(_longjmp)
WRAP_JUMP(siglongjmp)
WRAP_JUMP(__longjmp_chk)

/* Weak, since a C program does not have it. */
__attribute__((weak, visibility("default"))) void *__real___cxa_begin_catch(void *exception);
WRAPPER void *__wrap___cxa_begin_catch(void *exception);

void *__wrap___cxa_begin_catch(void *exception)
{
    partitur_module_hooks.unwinding();
    return __real___cxa_begin_catch(exception);
}
