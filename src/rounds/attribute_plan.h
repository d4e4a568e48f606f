/* Which mitigations `ktoll attribute` switches, and which of them only together.
 * A part is one id, or several with PART_JOINER between them. */
#pragma once

#include "rounds/run.h"
#include "spec/request.h"

/* The targets as they were found; borrowed. */
struct attribute_ground {
    const struct survey *surveys;
    size_t count;
    enum via via;
};

/* Adds the parts that the user named, with aliases spelt as ids; ERROR_USAGE. */
bool attribute_named_parts(const struct strlist *toggles, struct strlist *parts, struct error *err);
/* Adds each active or opt-in mitigation that every target can switch, but those in `fixed`. */
void attribute_default_parts(const struct attribute_ground *ground, const struct strlist *fixed,
                             struct strlist *parts, struct notes *notes);

/* Whether what a target runs could add to these parts. */
bool attribute_depends_on_ground(const struct strlist *parts);
/* Gives each part the active mitigations that share its mechanism, which would keep its cost in
 * place, and then joins the parts that are coupled. Notes say why. */
void attribute_group_parts(const struct attribute_ground *ground, const struct strlist *fixed,
                           struct strlist *parts, struct notes *notes);

/* Adds the variants for a list of parts (see analysis/attribution_design.h). */
bool attribute_add_variants(const char *parts, struct request *request, struct error *err);
