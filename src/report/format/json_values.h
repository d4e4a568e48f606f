/* JSON values, for every command. Each function hands over a new reference. */
#pragma once

#include <jansson.h>

#include "base/strlist.h"
#include "base/strmap.h"
#include "model/notes.h"

/* Bytes that are not UTF-8 are written as \xNN. NULL gives null. */
json_t *json_of_text(const char *text);
/* null unless it is finite. */
json_t *json_of_number(double value);
json_t *json_of_map(const struct strmap *map);
json_t *json_of_list(const struct strlist *list);
json_t *json_of_notes(const struct notes *notes);
