/* The kernel's build configuration inside a snapshot. Symbols go without their CONFIG_ prefix. */
#pragma once

#include "mitigation/snapshot/evidence.h"

enum { KCONFIG_MOST_BYTES = 8 << 20 };

/* Stores a .config file's text; false, with nothing changed, if it sets no symbol. */
bool kconfig_store(struct snapshot *snapshot, const char *text, const char *source);
/* Likewise, from bytes that may be compressed. */
bool kconfig_store_packed(struct snapshot *snapshot, const struct buf *bytes, const char *source);
/* Stores under `key` the version that the text's heading names, if it has one. */
void kconfig_store_version(struct snapshot *snapshot, const char *key, const char *text);

/* Where it came from, borrowed; NULL if the configuration is not known. */
const char *kconfig_source(const struct snapshot *snapshot);
/* New; NULL if it is not listed. Mitigations answer to their names from before and after 6.9. */
char *kconfig_value(const struct snapshot *snapshot, const char *symbol);
/* The name that the symbol has had since 6.9, borrowed. */
const char *kconfig_current_name(const char *symbol);
enum answer kconfig_enabled(const struct snapshot *snapshot, const char *symbol);
/* Adds a "SYMBOL=value" line for each that is set, sorted by symbol. */
void kconfig_list(const struct snapshot *snapshot, struct strlist *out);
int kconfig_compare_lines(const char *a, const char *b);
