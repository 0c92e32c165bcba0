/* Gives sites their regions and lines. All of this takes lock_process and calls malloc. */
#pragma once

#include "runtime/adapters/unwinding/sites.h"

void name_site(struct site *site);

/* False if there were no new ones. */
bool name_all_sites(void);

/* By the file name of a module. */
enum code_kind kind_of_module(const char *path);
