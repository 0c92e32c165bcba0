/* Recording off and on, for the whole process. The pause shows on the thread that begins it. */
#pragma once

#include "base/compiler.h"

/* The caller's recorder must not be acquired. Does nothing if recording is in that state already. */
void switch_recording(bool is_on);
