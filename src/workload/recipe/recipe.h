/* A workload that is a YAML file; docs/recipes.md has its keys. It runs as a command, with or
 * without a server, so most of it becomes part of a `struct workload_spec`. */
#pragma once

#include "workload/workload.h"

/* Each but the first lays one section of the file over the rest. */
enum recipe_mode { RECIPE_PLAIN, RECIPE_COUNTED, RECIPE_AT_RATE, RECIPE_MODE_COUNT };

#define RECIPE_RATE_PARAM "rate"
/* Where servers are, though not on every user's PATH. */
#define RECIPE_MORE_PATH "/usr/sbin:/usr/local/sbin"

/* Owns its strings. */
struct recipe_param {
    char *name, *fallback, *help;
    struct strlist choices;
    bool is_count; /* a whole number from `least` to `most` */
    uint64_t least, most;
    char *origin; /* "FILE:LINE" */
};

/* Owns all that it holds; unset strings are NULL. */
struct workload_recipe {
    struct workload_ops ops; /* borrows from the rest */
    char *path;
    struct buf text;
    enum recipe_mode mode;
    bool has_rate_section;

    char *name, *summary, *unit;
    VEC(struct recipe_param) params;
    struct param_def *param_defs;
    struct strmap needs; /* a package for each program */
    char *setup, *server, *ready, *load, *prepare, *client;
    char *read, *primary, *throughput;
    struct strlist metrics; /* as --metric takes them */
    char *units;            /* numbers and placeholders, with '*' between */
    char *sized_by;         /* the parameter that sets the amount of work */
    char *count, *fails_if; /* regular expressions */
    bool switches_client;
    double budget_s;
    uint32_t warmup;
};
