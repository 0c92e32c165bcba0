/* The runtime's one thread of its own. It writes checkpoints, periodically and on request, and takes no signals. */
#pragma once

void watcher_start(void);

/* The main thread has called pthread_exit. The process ends with its last thread, which must not be ours. */
void watcher_note_main_exit(void);
