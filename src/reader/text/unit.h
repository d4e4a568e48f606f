/* Units that can be converted into each other. */
#pragma once

struct unit {
    const char *base; /* "s", "B", "B/s" or "1/s"; empty for a bare multiplier */
    double factor;    /* of the base */
};

/* NULL for an unknown one. Letter case counts only where it must: m is a minute and M a million,
 * Mb/s counts bits and MB/s bytes. */
const struct unit *unit_find(const char *name);
