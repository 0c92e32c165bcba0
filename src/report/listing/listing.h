/* The texts of cube_stat, cube_dump and cube_calltree. Scripts parse them, so the layouts are Cube's to the blank. */
#pragma once

#include <stdio.h>

#include "report/arithmetic/arithmetic.h"

/* All arrays here are growable arrays of ids. */
struct stat_listing {
    uint32_t *metrics, *paths;
    bool is_table; /* instead of CSV */
};

/* Each path with and without its callees, and then each callee. */
void list_callees(struct arithmetic *arithmetic, const struct stat_listing *listing, FILE *stream);
void list_distributions(struct arithmetic *arithmetic, const struct stat_listing *listing, FILE *stream);

/* The regions with the most time of their own. Takes no paths. */
bool list_top_regions(struct arithmetic *arithmetic, const struct stat_listing *listing, size_t count, FILE *stream,
                      struct error *error);

enum dump_style { DUMP_HUMAN, DUMP_GNUPLOT, DUMP_CSV, DUMP_CSV2 };

struct dump_listing {
    uint32_t *metrics, *paths, *locations;
    enum dump_style style;
    bool with_callees, without_submetrics;
    bool is_aggregated; /* over all locations */
    bool is_flat;       /* lists the regions of the paths */
};

void list_values(struct arithmetic *arithmetic, const struct dump_listing *listing, FILE *stream);
void list_structure(const struct arithmetic *arithmetic, FILE *stream);

struct tree_listing {
    uint32_t metric; /* or NO_ID */
    bool with_callees, with_shares, with_paths, with_classes;
    bool has_threshold;
    double threshold; /* a share of the total */
};

void list_call_tree(struct arithmetic *arithmetic, const struct tree_listing *listing, FILE *stream);
