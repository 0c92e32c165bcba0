#include "runtime/core/switching.h"

#include "runtime/core/events.h"
#include "runtime/core/measurement.h"
#include "runtime/core/process.h"
#include "runtime/core/shelter.h"

/* Under lock_process. A paused recorder's owner leaves it alone, so any thread may end the pause in it. */
static struct {
    struct recorder *recorder;
    struct node *node;
    uint64_t began_at;
} current_pause;

static void end_pause(uint64_t now)
{
    if (!current_pause.recorder)
        return;
    TRACE(current_pause.recorder, now, MEASUREMENT_ON_OFF, RECORDING_ON);
    if (current_pause.node)
        count_visit(current_pause.node, now - current_pause.began_at);
    current_pause.recorder->last_event_at = now;
    current_pause.recorder = NULL;
}

static void begin_pause(void)
{
    static struct finisher finisher = {end_pause};
    measurement_add_finisher(&finisher);
    process.has_gaps = true;
    struct recorder *recorder = current_pause.recorder = recorder_acquire();
    if (recorder) {
        current_pause.node = child_for_region(recorder, recorder->top->node, builtin_regions.measurement_off);
        current_pause.began_at = recorder_now(recorder);
        TRACE(recorder, current_pause.began_at, MEASUREMENT_ON_OFF, RECORDING_OFF);
        recorder_release(recorder);
    }
    recorders_pause(true);
    /* This fails, and thereby pauses our own recorder now. */
    recorder_acquire();
}

void switch_recording(bool is_on)
{
    if (measurement_is_over())
        return;
    /* Before the lock, which unwinding takes too. */
    struct recorder *recorder = is_on ? NULL : recorder_acquire();
    if (recorder) {
        settle_frames(recorder, OWN_SLOT());
        recorder_release(recorder);
    }
    lock_process();
    if (is_on == recorders_are_paused() && !measurement_is_over()) {
        observe_stage(is_on ? STAGE_RESUMED : STAGE_PAUSED);
        if (is_on) {
            end_pause(read_clock(process.mode));
            recorders_pause(false);
        } else {
            begin_pause();
        }
    }
    unlock_process();
}
