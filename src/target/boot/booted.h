/* What a machine has booted. */
#pragma once

#include "target/target.h"

/* Owns its strings. All zeros is none. */
struct booted {
    char *release; /* uname -r */
    char *build;   /* uname -v */
    char *line;    /* /proc/cmdline */
};

bool booted_read(struct link *link, struct booted *out, struct error *err);
/* As text, to keep; new. Decoding fails on NULL, and on text that was cut short. */
char *booted_encode(const struct booted *booted);
bool booted_decode(const char *text, struct booted *out);
void booted_copy(const struct booted *booted, struct booted *out);
/* The same release and command line. */
bool booted_same(const struct booted *a, const struct booted *b);
void booted_release(struct booted *booted);

/* What variants start from: the boot that the run first found, which is `now` unless the target's
 * checkpoint has an earlier one. */
void booted_usual(struct target *target, const struct booted *now, struct booted *out);
bool booted_usual_is_known(const struct target *target);

/* Waits until the start-up has finished, and then for the machine to come to rest. */
bool booted_settle(struct target *target, struct link *link, struct error *err);
