/* Turns libotf2's complaints, which it would print, into our errors. */
#pragma once

#include <otf2/otf2.h>

#include "base/error.h"

/* From now on libotf2 prints nothing, and keeps its first complaint on each thread for otf2_succeeded. */
void otf2_capture_errors(void);

/* True for OTF2_SUCCESS. Otherwise the error says what libotf2 complained of first. */
bool otf2_succeeded(OTF2_ErrorCode code, struct error *error);
