/* The fields of a seccomp profile, each checked as it is read. All fail with ERROR_USAGE.
 * A field that is null counts as missing, as it does for the runtimes. */
#pragma once

#include <jansson.h>
#include <seccomp.h>

#include "base/error.h"
#include "base/strlist.h"

/* It is an object, and has only `keys` (with spaces between) and comments. */
bool fields_known(const json_t *object, const char *keys, struct error *err);
/* *out is borrowed, and NULL if there is none. */
bool fields_list(const json_t *object, const char *key, const json_t **out, struct error *err);
bool fields_words(const json_t *object, const char *key, struct strlist *out, struct error *err);

/* Of a rule, or with `is_default` of the whole profile. */
bool fields_action(const json_t *object, bool is_default, uint32_t *out, struct error *err);
bool fields_comparison(const json_t *object, struct scmp_arg_cmp *out, struct error *err);
