/* Keeps one copy of each distinct text, so that equal texts have equal addresses. A zeroed pool is empty. */
#pragma once

#include "base/compiler.h"

struct string_pool {
    struct pooled_string {
        char *key;
    } * entries; /* in order of arrival */
};

/* Numbers texts from 0 in order of arrival. NULL counts as "". */
uint32_t string_pool_id(struct string_pool *pool, const char *text);

/* The pool's copy, valid until the pool is freed. NULL counts as "". */
const char *string_pool_add(struct string_pool *pool, const char *text);

uint32_t string_pool_count(const struct string_pool *pool);
void string_pool_free(struct string_pool *pool);
