#include "runtime/core/program/program_output.h"

#include <stdio.h>
#include <threads.h>

#include "runtime/core/recorder.h"
#include "runtime/core/shelter.h"

enum { MOST_POLLS = 10000, POLL_NS = 100000 };

void _gfortran_flush_i4(int *unit) __attribute__((weak));

static atomic_bool units_are_flushed;

static int flush_fortran_units(void *unused)
{
    (void)unused;
    current_recorder = &closed_recorder;
    _gfortran_flush_i4(NULL);
    units_are_flushed = true;
    return 0;
}

void flush_program_output(void)
{
    /* Unlike fflush, it does not wait for a thread that is reading; despite its name, streams stay usable. */
    fcloseall();
    /* On another thread, since ours holds a unit's lock if the program stops within an I/O statement. */
    thrd_t thread;
    struct shelter shelter;
    shelter_enter(&shelter);
    bool has_started = _gfortran_flush_i4 && thrd_create(&thread, flush_fortran_units, NULL) == thrd_success;
    shelter_leave(&shelter);
    if (!has_started)
        return;
    thrd_detach(thread);
    for (int polls = 0; polls < MOST_POLLS && !units_are_flushed; polls++)
        thrd_sleep(&(struct timespec){0, POLL_NS}, NULL);
}
