/* Finds Partitur's own files, from where this executable is, so that an installation can be moved. */
#pragma once

/* For a path such as "lib/libpartitur.so". To be freed. */
char *installed_path(const char *relative);
