/* Gives sites their regions and lines. All of this takes lock_process and calls malloc. */
#pragma once

#include "runtime/adapters/unwinding/sites.h"
#include "runtime/core/program/signals.h"

/* A signal may have interrupted malloc. */
ALWAYS_INLINE bool may_name_sites(void)
{
    return !is_in_signal_handler();
}

void name_site(struct site *site);

/* False if there were no new ones. */
bool name_all_sites(void);

/* By the file name of a module. */
enum code_kind kind_of_module(const char *path);
