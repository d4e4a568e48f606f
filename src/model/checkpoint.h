/* What a run learns on a host and must still know after a resume. Each value has one owner, who
 * reads it once into a typed member and saves it when it changes. It reaches the results file at
 * the next commit. Keys are printf formats, and are part of the file format. */
#pragma once

#include <stdint.h>

#include "base/strmap.h"

/* Owns its values. All zeros is empty. Only the store looks inside. */
struct checkpoint {
    struct strmap stored;
};

/* A value that was never saved is false, 0 or NULL. A text is borrowed until it is saved again. */
PRINTF_LIKE(2, 3) bool checkpoint_flag(const struct checkpoint *from, const char *key, ...);
PRINTF_LIKE(2, 3) uint64_t checkpoint_count(const struct checkpoint *from, const char *key, ...);
PRINTF_LIKE(2, 3) double checkpoint_number(const struct checkpoint *from, const char *key, ...);
PRINTF_LIKE(2, 3) const char *checkpoint_text(const struct checkpoint *from, const char *key, ...);

PRINTF_LIKE(3, 4)
void checkpoint_save_flag(struct checkpoint *to, bool value, const char *key, ...);
PRINTF_LIKE(3, 4)
void checkpoint_save_count(struct checkpoint *to, uint64_t value, const char *key, ...);
PRINTF_LIKE(3, 4)
void checkpoint_save_number(struct checkpoint *to, double value, const char *key, ...);
PRINTF_LIKE(3, 4)
void checkpoint_save_text(struct checkpoint *to, const char *value, const char *key, ...);

void checkpoint_release(struct checkpoint *checkpoint);
