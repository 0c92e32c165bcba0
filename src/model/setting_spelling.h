/* Recognises misspelt names of settings. */
#pragma once

/* The setting that was probably meant by an environment entry, NAME=value. NULL if the name is right, is known to
 * belong to something else, or resembles no setting. */
const char *setting_meant_by(const char *entry);
