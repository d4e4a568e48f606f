/* What differs between two snapshots. Load, uptime and ktoll's own boot parameters do not count. */
#pragma once

#include "mitigation/snapshot/snapshot.h"

enum difference_kind {
    DIFFERENCE_MITIGATION,    /* subject: a catalogue id; "on (Safe RET)" against "off" */
    DIFFERENCE_VULNERABILITY, /* subject: the file's name; the kernel's words */
    DIFFERENCE_MACHINE,       /* subject: a MACHINE_ label, such as the kernel or its build id */
    DIFFERENCE_PARAMETER,     /* subject: a boot parameter's name; the whole words */
    DIFFERENCE_CONFIG, /* subject: a CONFIG_ symbol; only where both configurations are known */
};

struct difference {
    enum difference_kind kind;
    char *subject;
    char *before, *after; /* empty where that side has none */
    bool uncertain;       /* one side is unknown, so they may be the same */
};

/* In the order of the kinds. Owns its strings. All zeros is empty. */
struct differences {
    VEC_FIELDS(struct difference);
};

void snapshot_diff(const struct snapshot *before, const struct snapshot *after,
                   struct differences *out);
/* Only those for which difference_changes_costs holds. */
void snapshot_diff_costs(const struct snapshot *before, const struct snapshot *after,
                         struct differences *out);
/* A fact of the machine that changes what a mitigation costs, such as PCID or the tick rate. */
bool difference_changes_costs(const struct difference *difference);
/* It is in what runs, and not only in what was asked for or in the kernel's words. */
bool difference_is_real(const struct difference *difference);
/* "mitigation", "vulnerability", "machine", "parameter", "config" */
const char *difference_kind_name(enum difference_kind kind);
void differences_release(struct differences *differences);
