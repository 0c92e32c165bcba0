/* Shortens a stretch of events in memory that only goes in and out of a few regions, as a polling loop does. */
#pragma once

#include "base/compiler.h"

struct stretch {
    uint8_t *begin, *end;
    uint64_t time_before; /* of the event before it */
    uint64_t event_count;
};

/* Whether single visits of the region with this id may be given up. */
typedef bool region_test(void *context, uint32_t region);

/* Rewrites the stretch so that it enters each of its call paths once, for the total of its time. Changes its end and
 * count. False, with nothing changed, unless it has only Enter and Leave events of a few regions that pass the test,
 * and ends on the call path on which it begins. Scribbles as the encoder does. */
bool condense_stretch(struct stretch *stretch, region_test *test, void *context);
