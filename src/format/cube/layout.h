/* What the CUBE4 reader and writer agree on: marks, words and the order of rows. */
#pragma once

#include "model/profile.h"

#define ANCHOR_MEMBER "anchor.xml"
#define INDEX_MARK "CUBEX.INDEX"
#define DATA_MARK "CUBEX.DATA"
#define COMPRESSED_DATA_MARK "ZCUBEX.DATA"
#define CREATOR_KEY "Creating location group"
#define ARGUMENT_COUNT_KEY "Score-P::ProgramArguments::numberOfArguments"

enum index_format { INDEX_SPARSE = 1, INDEX_DENSE = 3 };

/* In the writer's byte order. A sparse index goes on with the number of rows and the position of each. */
struct __attribute__((packed)) index_header {
    char mark[sizeof INDEX_MARK - 1];
    uint32_t one;
    uint16_t version;
    uint8_t format;
};

/* The call path at each row position; to be freed. */
uint32_t *cube_row_order(const struct call_tree *tree, bool includes_callees);

const char *cube_paradigm_word(enum paradigm paradigm);
const char *cube_role_word(enum role role);
const char *cube_type_word(enum value_type type);
const char *cube_location_word(enum location_type type);
enum paradigm cube_paradigm_of(const char *word);
enum role cube_role_of(const char *word);
