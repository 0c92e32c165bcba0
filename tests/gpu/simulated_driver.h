/* Plays CUDA's driver and CUPTI for the adapter, on a machine without a device. */
#pragma once

#include <cupti.h>

/* Loads the tool as cuInit does. */
void load_tool(void);

/* The two callbacks around a call. The first returns its correlation id. */
uint32_t enter(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char *name, const void *parameters);
void leave(int result);

/* On the clock that the tool has registered. */
uint64_t now(void);

/* A stream's handle is its id. A record of a kind that the tool has not enabled is left out. */
void add_record(const void *record, size_t size);
void drop_records(size_t count);
