/* The three kinds of switch, as the planner sees them. */
#pragma once

#include "mitigation/state/state.h"
#include "mitigation/switch/recipe.h"

struct planning {
    const struct snapshot *found;
    struct machine_state state;
    struct strlist usual;    /* the words of `found`'s command line */
    struct strlist appended; /* those that any variant appends */
    struct strlist named;    /* the ids that any variant sets, or appends a parameter of */
    bool other_kernels;      /* some variant boots another, so `found` speaks only for the CPU */
    struct notes *notes;
};

struct switch_kind {
    enum via via;
    const char *name;
    const char *permission; /* how the user allows it */
    bool (*exists)(const struct planning *planning, const struct mitigation *row);
    /* False, with the reason in err, if it cannot bring the finding into that state here. */
    bool (*reaches)(const struct planning *planning, const struct finding *finding, bool on,
                    struct error *err);
    /* Fills in the recipe for `wanted`: id -> "on" or "off", of the ids that take this switch. */
    bool (*apply)(const struct planning *planning, const struct strmap *wanted,
                  struct recipe *recipe, struct error *err);
};

extern const struct switch_kind process_switches, knob_switches, boot_switches;

/* Refuses an irreversible value, and a second value for one knob. */
bool recipe_add_knob(const struct snapshot *found, struct recipe *recipe, const char *path,
                     const char *value, struct error *err);

/* Refuses a setting that the rest of the variant's command line, or its kernel, would defeat. */
bool recipe_check_line(const struct planning *planning, const struct recipe *recipe,
                       struct error *err);
/* Refuses a variant that can be seen to end up in the same state as the first. */
bool recipes_check_contrasts(const struct planning *planning, const struct recipe *recipes,
                             size_t count, struct error *err);
/* The attack vectors that are off with those settings, on top of the usual command line. */
unsigned planned_vectors_off(const struct planning *planning, const struct strmap *settings);
