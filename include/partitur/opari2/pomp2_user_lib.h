/* What OPARI2 makes of `#pragma pomp inst`. Only `scorep --pomp` puts this header on the include path. */
#ifndef PARTITUR_POMP2_USER_LIB_H
#define PARTITUR_POMP2_USER_LIB_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef void *OPARI2_Region_handle;

/* A description is a list of *key=value, with the region's name and place. */
void POMP2_USER_Assign_handle(OPARI2_Region_handle *handle, const char *description);
void POMP2_Begin(OPARI2_Region_handle *handle, const char *description);
void POMP2_End(OPARI2_Region_handle *handle);

/* These switch POMP regions only. */
void POMP2_On(void);
void POMP2_Off(void);

void POMP2_Init(void);
void POMP2_Finalize(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
