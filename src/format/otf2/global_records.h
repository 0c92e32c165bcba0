/* The global definitions as libotf2 hands them over: with the file's ids, which may refer ahead or to nothing. */
#pragma once

#include "format/otf2/trace.h"

/* All arrays are growable arrays. */
struct global_records {
    struct trace *trace; /* takes the strings and the clock, which refer to nothing */
    struct node_record {
        uint32_t self, name, class_name, parent;
    } * nodes;
    struct process_record {
        uint32_t self, name, type, node, creator;
    } * processes;
    struct attribute_record {
        uint32_t self, name;
    } * attributes;
    struct location_record {
        uint64_t self, event_count;
        uint32_t name, type, process;
        bool is_adopted; /* by the process that created its own */
    } * locations;
    struct region_record {
        uint32_t self, name, mangled_name, description, role, paradigm, file, begin_line, end_line;
    } * regions;
    struct group_record {
        uint32_t self, type, paradigm, flags;
        uint64_t *members;
    } * groups;
    struct communicator_record {
        uint32_t self, name, group, remote_group, parent;
    } * communicators;
    struct window_record {
        uint32_t self, communicator;
    } * windows;
    struct counter_record {
        uint32_t self, name, description, mode, value_type, unit;
    } * counters;
    struct metric_record {
        uint32_t self, metric_class; /* the class is NO_ID except in an instance */
        uint32_t *counters;
    } * metrics;
    struct context_record {
        uint32_t self, region, parent;
    } * contexts;
    struct dimension_record {
        uint32_t self;
        struct grid_dimension dimension;
    } * dimensions;
    struct grid_record {
        uint32_t communicator;
        uint32_t *dimensions;
    } * grids;
};

/* Reads the anchor at `records->trace->anchor_path`, and the definitions beside it. */
bool global_records_read(struct global_records *records, struct error *error);
void global_records_free(struct global_records *records);
