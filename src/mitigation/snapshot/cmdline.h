/* Kernel command lines, read as the kernel reads them. */
#pragma once

#include "mitigation/snapshot/snapshot.h"

/* Adds the kernel's words: quotes are dropped, and what follows "--" belongs to init. */
void cmdline_split(const char *text, struct strlist *words);
/* Those of the running kernel; false if its command line is not known. */
bool cmdline_words(const struct snapshot *snapshot, struct strlist *words);

/* In names, '-' and '_' are the same. */
bool cmdline_same_name(const char *a, const char *b);
bool cmdline_same_word(const char *a, const char *b);
bool cmdline_contains(const struct strlist *words, const char *word);

/* What the running kernel's last such parameter was given, new; "" if nothing, NULL if absent. */
char *cmdline_value(const struct snapshot *snapshot, const char *name);
bool cmdline_has(const struct snapshot *snapshot, const char *word);
/* The kernel's log says that it did not know the word. Some that it does act on are listed there
 * too, since early code reads them on its own. */
bool cmdline_called_unknown(const struct snapshot *snapshot, const char *word);
