/* The files by which a running job, and one that did not finish, shows in its experiment directory. */
#pragma once

#include "base/compiler.h"

#define SETTINGS_FILE "scorep.cfg" /* locked while the job runs */
#define PIECE_FOLDER "pieces"      /* in the experiment directory, with <rank>.piece */
#define PIECE_SUFFIX ".piece"
#define REQUEST_FILE PIECE_FOLDER "/request" /* a running job writes fresh pieces when this grows */
#define RESERVE_FILE "reserve"               /* holds room for the results while a trace fills the disk */

/* Lasts until this process ends or calls exec, whatever descriptors it closes. Children do not inherit it. */
void mark_experiment_in_use(const char *directory);

/* False where the file system has no locks. */
bool experiment_is_in_use(const char *directory);

/* Asks the job that is using the directory for fresh pieces. Async-signal-safe; sets errno on failure. */
bool request_checkpoints(const char *directory);

/* A growable array of paths, each to be freed, in order of rank. */
char **list_pieces(const char *directory);

/* With everything in it, and the reserve. */
void remove_piece_folder(const char *directory);
