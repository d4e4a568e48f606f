/* mitigations=, and the attack vectors that it has named since Linux 6.17. */
#pragma once

#include "mitigation/snapshot/evidence.h"

/* What all the mitigations= words of a command line come to. */
struct umbrella {
    bool all_off;         /* the last of them says "off" */
    bool nosmt;           /* SMT goes off where a vulnerability calls for it */
    unsigned vectors_off; /* with attack vectors: no later word turns one back on */
};

bool is_umbrella_word(const char *word);
/* Takes one more word, of any name, as a kernel with attack vectors does. */
void umbrella_add(struct umbrella *umbrella, const char *word);
struct umbrella umbrella_of(const struct strlist *words);
/* The word that turns those vectors off; new. */
char *umbrella_word(unsigned vectors_off, bool nosmt);

/* Whether that kernel has attack vectors, by its log, its configuration or its release. */
enum answer vectors_exist(const struct snapshot *snapshot);
/* By the release alone, which may be NULL. */
enum answer vectors_in_release(const char *release);
/* "attack vectors need Linux 6.17 on x86, and this is RELEASE"; new. */
char *vectors_missing(const char *release);
