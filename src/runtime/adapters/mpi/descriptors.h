/* The library stays up after MPI_Finalize, and so do its connections. A program that then closes all descriptors would
 * cut them, so the measurement is finished first. */
#pragma once

/* Around MPI_Init. */
void note_program_descriptors(void);
void note_library_descriptors(void);
