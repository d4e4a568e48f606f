/* A tool's log, described by rows of patterns.
 *
 * A pattern's {texts} are the run's parameters, and its <numbers> the metrics of those names. Once
 * a run has a metric, a parameter or the same metric again starts the next run, which inherits the
 * parameters. One whose name starts with _ is only for `settle`, and starts nothing. */
#pragma once

#include "reader/patterns/result.h"

enum rule_flag {
    RULE_BEGINS = 1 << 0, /* the tool was started: nothing is inherited */
    RULE_FAILS = 1 << 1,  /* all the runs since then are left out */
    RULE_MUTES = 1 << 2,  /* what follows is passed over, up to a rule that begins or resumes */
    RULE_RESUMES = 1 << 3,
    RULE_FOLLOWS = 1 << 4, /* only right after a line that fitted the rule above */
    RULE_REPEATS = 1 << 5, /* or this rule itself */
};

struct rule {
    const char *pattern;
    unsigned flags;
};

/* Of a table that the tool prints. The first finds the heading, and picks the rows that count. */
struct column {
    const char *heading, *pattern;
    bool can_lead; /* does the first one's job in a table without that */
};

/* Each list ends in a zeroed item. */
struct grammar {
    const char *name;
    const struct rule *rules;              /* the first that fits a line counts */
    const struct metric *metrics;          /* of those marked primary, the first that a run has */
    const struct column *columns;          /* or NULL */
    bool columns_are_aligned;              /* not CSV */
    const char *remedy;                    /* for a run without a result, or NULL */
    void (*settle)(struct result *result); /* optional: the last word on each run */
};

/* Rows of `metrics`. */
#define LEADING_RATE(name, unit)                   \
    {                                              \
        name, unit, BETTER_HIGHER, .primary = true \
    }
#define LEADING_TIME(name)                       \
    {                                            \
        name, "s", BETTER_LOWER, .primary = true \
    }
#define SIDE_RATE(name, unit)     \
    {                             \
        name, unit, BETTER_HIGHER \
    }
#define SIDE_TIME(name)         \
    {                           \
        name, "s", BETTER_LOWER \
    }

bool grammar_read(const struct grammar *grammar, struct lines *lines, struct sink *sink,
                  struct error *err);
/* A parameter as a number; 0 if it is not there. */
double grammar_number(const struct result *result, const char *name);
