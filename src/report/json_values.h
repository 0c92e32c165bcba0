/* JSON values from any number or text, and members with defaults. */
#pragma once

#include <jansson.h>

json_t *json_number_or_null(double value);

/* Takes any bytes, and NULL. */
json_t *json_text(const char *text);

/* The same, and frees the text. */
json_t *json_take_text(char *text);

/* For --json. */
void print_json(const json_t *value, FILE *stream);

static inline double number_in(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static inline const char *text_in(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key)) ?: "";
}
