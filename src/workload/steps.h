/* The user's untimed shell steps, which any workload may have: --setup and --teardown around a
 * visit, --prepare and --cleanup around a trial. All run under the variant. */
#pragma once

#include "workload/workload.h"

/* What the placeholders stand for. Without a case, only the parameters that all of the fixture's
 * cases share are there. */
void steps_placeholders(const struct workload_visit *visit, const struct workload_case *a_case,
                        struct strmap *out);
/* Whether the command or a step mentions {name}. */
bool steps_mention(const struct workload_spec *spec, const char *name);
/* Whether --setup or --teardown does, so that each of its values needs a visit of its own. */
bool steps_mention_per_visit(const struct workload_spec *spec, const char *name);

/* Each does nothing where its option is not set. What --setup leaves running is a service. */
bool steps_setup(struct workload_visit *visit, struct error *err);
bool steps_teardown(const struct workload_visit *visit, struct error *err);
bool steps_prepare(const struct workload_visit *visit, const struct workload_case *a_case,
                   struct error *err);
bool steps_cleanup(const struct workload_visit *visit, const struct workload_case *a_case,
                   struct error *err);

/* One of a recipe's own, which gets no variant; `line` and `a_case` may be NULL. */
bool steps_run_own(const struct workload_visit *visit, const struct workload_case *a_case,
                   const char *name, const char *line, struct error *err);

/* The job for a shell line, with its log, and without the variant. `a_case` may be NULL. */
void steps_describe(const struct workload_visit *visit, const struct workload_case *a_case,
                    const char *name, const char *line, struct job *job);
