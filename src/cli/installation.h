/* Finds Partitur's own files, from where this executable is, so that an installation can be moved. */
#pragma once

#include "base/error.h"

/* Build scripts read the first number as Score-P's version. */
#define INTERFACE_VERSION "9.0"
#define VERSION_LINE "Score-P " INTERFACE_VERSION " (interface), Partitur " PARTITUR_VERSION "\n"

/* The folder that holds bin/ and lib/. To be freed. */
char *installation_prefix(void);

/* For a path such as "lib/libpartitur.so". To be freed. */
char *installed_path(const char *relative);

/* A path to a file of lib/ that can stand in LD_PRELOAD. If the real one cannot, it leads through a link in the user's
 * cache. To be freed; NULL on failure. */
char *preloadable_library(const char *name, struct error *error);

/* Where the adapter for the MPI library would be. To be freed. */
char *installed_mpi_adapter(const char *soname);
