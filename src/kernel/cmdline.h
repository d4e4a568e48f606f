/* Kernel command lines, read as the kernel reads them. A NULL text is an empty one. */
#pragma once

#include "base/strlist.h"

/* The kernel's words, and those after "--", which are init's. Quotes are kept. */
struct cmdline {
    struct strlist kernel, init;
};

void cmdline_add(struct cmdline *line, const char *text);
/* New. */
char *cmdline_join(const struct cmdline *line);
void cmdline_release(struct cmdline *line);

/* Adds every word, "--" too, with its quotes. */
void cmdline_tokens(const char *text, struct strlist *words);
/* A word as the kernel takes it. New. */
char *cmdline_unquoted(const char *word);
/* Adds the kernel's own words, unquoted. */
void cmdline_split(const char *text, struct strlist *words);
/* What the last such parameter was given, new; "" if nothing, NULL if it is absent. */
char *cmdline_value(const char *text, const char *name);

/* In names, '-' and '_' are the same. */
bool cmdline_same_name(const char *a, const char *b);
bool cmdline_same_word(const char *a, const char *b);
bool cmdline_contains(const struct strlist *words, const char *word);
