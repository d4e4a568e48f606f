/* From what the user wants of each variant to the switches that reach it, and back to proof. */
#pragma once

#include "mitigation/snapshot/snapshot.h"
#include "mitigation/state/finding.h"
#include "model/notes.h"
#include "model/proof.h"
#include "protocol/job.h"

/* Bits, lightest first. */
enum via { VIA_ANY = 0, VIA_PROCESS = 1, VIA_KNOB = 2, VIA_BOOT = 4 };

/* One variant as the user gave it. Owns its strings. */
struct variant_goal {
    char *name;
    struct strmap set;    /* catalogue id -> "on" or "off" */
    struct strmap knobs;  /* sysctl name or path -> value */
    struct strmap expect; /* catalogue id or CONFIG_ symbol -> value */
    char *append;         /* or NULL */
    char *kernel;         /* or NULL */
    char *origin;         /* the sources of a kernel that ktoll built, or NULL */
    char *profile_path;   /* of the user's seccomp profile, or NULL */
    char *profile;        /* its JSON, once it is read and if it is used; or NULL */
    bool as_observed;     /* a knob or boot switch in `set` that does not hold is only recorded */
    struct strmap extras; /* what no captured state shows: an EXTRA_ key -> its value */
};

#define EXTRA_ENV "env"
#define EXTRA_INITRD "initrd"
#define EXTRA_MODULES "modules"

/* Owns all but the goals. */
struct recipe {
    const struct variant_goal *goal;
    const struct variant_goal *first; /* the experiment's first variant */
    enum switch_position switches[PROCESS_SWITCH_COUNT];
    char *filter;               /* a job's; or NULL */
    struct strlist knob_paths;  /* those to write, in order, then those that they may move */
    struct strlist knob_values; /* of those to write */
    char *append;               /* the user's text and the boot switches; or NULL */
    struct strlist dropped;     /* the machine's usual words that it boots without */
    struct strmap usual_modes;  /* id -> how the machine runs it, of those that a boot sets on */
    struct strmap via;          /* id -> "process", "knob" or "boot" */
    struct strmap actions;      /* id -> the exact switch */
    struct strmap settings;     /* id -> "on" or "off": the goal's, without aliases */
    struct strmap watched;      /* id -> via, of those that only other variants set */
    struct strlist varied; /* ids and knob paths for which the variants name different values */
};

/* Checks ids and values against the catalogue alone; ERROR_USAGE, with the nearest id. */
bool goal_check_setting(const char *id, const char *value, struct error *err);
bool goal_check_expectation(const char *subject, const char *value, struct error *err);

/* STATE_UNKNOWN if `wanted` does not have the id. */
enum state wanted_state(const struct strmap *wanted, const char *id);
bool goals_differ_in(const struct variant_goal *a, const struct variant_goal *b, const char *extra);

/* Chooses one switch for each id over all `count` variants: `wanted`, or the lightest of `offered`
 * (bits) that works on the machine as it was `found`. ERROR_STATE says why there is none, and which
 * option would allow one. A pure function, so a resume gets the same recipes. */
bool recipes_resolve(const struct snapshot *found, const struct variant_goal *const *goals,
                     size_t count, enum via wanted, unsigned offered, struct recipe *out,
                     struct notes *notes, struct error *err);
/* Adds the ids that can be switched both ways with `offered`, one for each distinct switch. Those
 * with such a switch that does not work here get a note that says why. Sandboxes are left out: no
 * machine pays for them unasked. */
void recipes_switchable(const struct snapshot *found, unsigned offered, struct strlist *ids,
                        struct notes *notes);

/* Each adds proofs, and fails with ERROR_STATE on a contradiction. */
/* Knobs, boot switches, appended parameters, the kernel and expectations; on every visit. */
bool recipe_verify_machine(const struct recipe *recipe, const struct snapshot *seen,
                           struct proofs *proofs, struct error *err);
/* Process switches, in a measured thread; on every trial, so it is cheap. */
bool recipe_verify_task(const struct recipe *recipe, const struct snapshot *seen,
                        const char *task_state, struct proofs *proofs, struct error *err);
/* Once two variants have been seen: fails where `recipe` was meant to differ from `other` and
 * provably does not, as with a misspelt parameter. */
bool recipe_verify_contrast(const struct recipe *recipe, const struct snapshot *seen,
                            const struct recipe *other, const struct snapshot *other_seen,
                            struct error *err);
/* Names each mitigation that a boot set on in another mode than the machine's usual one, or to no
 * effect. */
void recipe_note_modes(const struct recipe *recipe, const struct snapshot *seen,
                       struct notes *notes);
/* Fails if a later visit of one variant runs another kernel than its first did. */
bool recipe_verify_same_kernel(const struct snapshot *first, const struct snapshot *later,
                               struct error *err);

/* Fails if a kernel that was booted for the recipe cannot give one of its sandboxes. */
bool recipe_verify_sandboxes_exist(const struct recipe *recipe, const struct snapshot *seen,
                                   struct error *err);
/* Adds to a workload's ERROR_FAILED how the variant's sandboxes, or the kernel, may have caused it.
 */
void recipe_explain_failure(const struct recipe *recipe, const struct snapshot *seen,
                            struct error *err);

void recipe_release(struct recipe *recipe);
