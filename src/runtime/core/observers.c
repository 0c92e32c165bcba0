#include "runtime/core/observers.h"

#include <errno.h>

static const struct observer *const known[] = {&counter_observer, &substrate_observer};
static const struct observer *active[COUNT_OF(known)];
static size_t active_count;

unsigned observers_start(void)
{
    unsigned mode = 0;
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        unsigned needed = known[i]->start();
        if (needed)
            active[active_count++] = known[i];
        mode |= needed;
    }
    return mode;
}

void observe_event(struct recorder *recorder, const struct node *node, bool enters, uint64_t time)
{
    int saved_errno = errno;
    for (size_t i = 0; i < active_count; i++)
        active[i]->event(recorder, node, enters, time);
    errno = saved_errno;
}

void observe_stage(enum observed_stage stage)
{
    struct recorder *own = current_recorder;
    current_recorder = &closed_recorder;
    for (size_t i = 0; i < active_count; i++)
        active[i]->stage(stage, own);
    current_recorder = own;
}
