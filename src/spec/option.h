/* Options as table rows. One row drives parsing, YAML, help, the man page and completions. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/strlist.h"
#include "base/unknown.h"

enum option_type {
    OPTION_FLAG,
    OPTION_TEXT,
    OPTION_FILE,   /* on this machine */
    OPTION_DIR,    /* likewise */
    OPTION_CHOICE, /* one of the words of `value` */
    OPTION_COUNT,  /* from `least` to `most` */
    OPTION_SIZE,
    OPTION_DURATION,
    OPTION_PERCENT,
    OPTION_CPUS,
};

struct setting;

struct option_def {
    const char *name; /* without dashes */
    enum option_type type;
    const char *value; /* as help shows it: "FILE", or a choice's "text|json"; NULL for a flag */
    const char *help;  /* whole sentences */
    char letter;       /* of its short form, if it has one */
    bool repeats;      /* each use adds to the others; otherwise the last one counts */
    uint64_t least, most;
    void (*suggest)(struct strlist *out); /* optional: values for a shell to complete */
    bool may_be_empty;
    bool may_be_path;  /* a text that names a file, if there is one or it has a slash */
    bool is_transient; /* about this one call, so no part of an experiment's record */
    /* For an option that fills in a structure: see spec/options.h. */
    size_t field;
    bool (*apply)(void *owner, const struct setting *setting, struct error *err);
};

struct option_group {
    const char *title;
    const struct option_def *options;
    size_t count;
};

/* One use of an option, checked against its type. Owns its strings. */
struct setting {
    const struct option_def *option;
    char *text;
    uint64_t whole; /* a count, a size, a choice's index, or a flag's 0 or 1 */
    double real;    /* seconds, or percent */
    char *origin;   /* "FILE:LINE"; NULL on the command line */
};

/* Owns what it holds. All zeros is empty. */
struct args {
    VEC(struct setting) settings; /* in order */
    struct strlist operands;
    struct strlist command; /* what follows "--" */
};

/* `groups` ends with NULL, here and below. Gives NULL for an unknown name. */
const struct option_def *option_find(const struct option_group *const *groups, const char *name);
bool option_in_group(const struct option_def *option, const struct option_group *group);
/* Options such as --set ID=on|off repeat, but only once for each name. */
bool option_is_keyed(const struct option_def *option);
/* Adds every option's name. */
void option_names(const struct option_group *const *groups, struct strlist *out);

/* Appends to `out`, which the caller releases even after a failure. All fail with ERROR_USAGE. */
bool args_parse(const struct option_group *const *groups, const struct strlist *words,
                struct args *out, struct error *err);
/* `text` may be NULL for a flag that is set, and `origin` for the command line. */
bool args_add(struct args *args, const struct option_def *option, const char *text,
              const char *origin, struct error *err);
void args_add_copy(struct args *args, const struct setting *setting);

/* The last use of an option, borrowed; or NULL. */
const struct setting *args_find(const struct args *args, const char *name);
const char *args_text(const struct args *args, const char *name);
bool args_flag(const struct args *args, const char *name);
/* Adds the text of every use. */
void args_all(const struct args *args, const char *name, struct strlist *out);
void args_release(struct args *args);

/* Says in the error where the setting came from. Always false. */
bool setting_blame(const struct setting *setting, struct error *err);
/* Adds the words that args_parse reads back as this setting. */
void setting_words(const struct setting *setting, struct strlist *out);
