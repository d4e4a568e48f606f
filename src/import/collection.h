/* What the stages of an import hand to each other. A collection owns all that it holds. */
#pragma once

#include "import/options.h"
#include "import/warnings.h"
#include "reader/format.h"

/* One operand. */
struct source {
    char *name, *path;
    bool is_named; /* by the user */
    bool is_folder;
};

struct input_file {
    uint32_t source;
    char *path;
    const char *relative; /* points into `path`; empty for an operand that is itself the file */
    bool has_runs, is_put_off;
    bool is_own;          /* a results file, or ktoll's CSV */
    struct strmap params; /* from its path */
    char *variant;        /* likewise, where one folder holds all the variants; or NULL */
};

/* One metric of one origin. */
struct track {
    struct metric metric;
    enum direction_source direction;
    uint32_t series; /* in the dataset */
    double factor;   /* into that series' unit */
};

/* The runs of one file that are repeats of each other. */
struct origin {
    uint32_t file;
    size_t line;
    char *label;
    const char *label_kind; /* static */
    char *host, *workload, *title;
    enum basis basis;
    struct strmap params;
    bool paired;
    uint32_t last_round;
    struct data_state *state; /* or NULL; its host and variant are not used */
    VEC(struct track) tracks;
    /* In the dataset: */
    uint32_t variant, case_index, round_offset;
};

struct collection {
    const struct import_options *options;
    VEC(struct source) sources;
    VEC(struct input_file) files;
    VEC(struct origin) origins; /* file by file */
    /* Until they are assembled, its samples' `variant` is an origin, and `series` a track of it. */
    struct dataset *data;
    struct warnings warnings;
    struct strlist named; /* those names of --by and --ignore that something had */
    bool labels_are_variants;
};

#define EACH_ORIGIN(each, collection)                                                   \
    for (struct origin *each = (collection)->origins.items; /* NOLINT: a declaration */ \
         (each) < (collection)->origins.items + (collection)->origins.count; (each)++)

static inline const struct input_file *file_of(const struct collection *collection,
                                               const struct origin *origin)
{
    return &collection->files.items[origin->file];
}

/* The stages, in order. */
bool inputs_find(struct collection *collection, const struct strlist *operands, struct error *err);
bool collect_files(struct collection *collection, struct error *err);
bool match_origins(struct collection *collection, struct error *err);
bool assemble_dataset(struct collection *collection, struct error *err);
void audit_runs(struct collection *collection);

/* Parts of match_origins. */
void paths_interpret(struct collection *collection, bool first_part_is_variant);
void commands_generalise(struct collection *collection);
void params_add_paths(struct collection *collection);
bool params_ignore(struct collection *collection, struct error *err);
/* Removes a parameter, and returns its value for the caller to free; NULL if it is not there. */
char *params_take(struct strmap *params, const char *name);
/* Adds a line that lists them. */
void params_hint(const struct collection *collection, struct error *err);

/* Parts of assemble_dataset: values that cannot be measurements are left out; then each case gets
 * its primary metric, and each metric its direction, which `sources` says how well is known. */
void audit_values(struct collection *collection);
bool metrics_settle(struct collection *collection, const enum direction_source *sources,
                    struct error *err);

/* What makes an origin's case, as a key of an index. */
void origin_case_key(const struct origin *origin, struct buf *key);
/* New, for a message: " at threads=8 on milan", or less, or nothing. */
char *case_describe(const struct dataset *data, uint32_t case_index);
