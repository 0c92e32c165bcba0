/* Devices among the processes. In a piece, each follows the process that it works for. */
#pragma once

#include "model/profile.h"

size_t count_hosts(const struct definitions *definitions);

/* For merged pieces: gives the hosts their ranks as ids, numbers the accelerators after them, and notes the creators.
 */
void place_accelerators_last(struct profile *profile);
