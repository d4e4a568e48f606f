/* The parts of a report, for any page. Each prints nothing where it has nothing to say. */
#pragma once

#include "report/model.h"
#include "report/numbers.h"
#include "report/page.h"

/* The headline, or without one a sentence for each variant; the gate; the alerts that qualify them.
 */
void section_verdict(struct page *page);
/* That, and then the sentences that a headline leaves out. */
void section_answer(struct page *page);
void section_breakdown(struct page *page);
/* With many results: the worst cost, the overall cost, and what is undecided. */
void section_headline(struct page *page);
/* With --slo. */
void section_limits(struct page *page);
/* For `ktoll attribute`. */
void section_shares(struct page *page);
/* Where several hosts ran the same cases. */
void section_side_by_side(struct page *page);
/* A table for each sweep, and how to read them. */
void section_costs(struct page *page);
void section_cost_legend(struct page *page);
/* Summary statistics of what has nothing to be compared with. */
void section_uncompared(struct page *page);
void section_why(struct page *page);
/* With --profile: a table for each case, or for a summary one sentence on the costliest. */
void section_profiles(struct page *page);
void section_top_functions(struct page *page);
/* For `ktoll bisect`: its answer, and its steps. */
void section_culprit(struct page *page);
void section_bisection(struct page *page);
void section_other_metrics(struct page *page);
/* Proofs, and the differences in state. */
void section_state(struct page *page);
void section_machine(struct page *page);
void section_warnings(struct page *page);
void section_repeat(struct page *page);
/* In sentences, for a summary: the variants, the work and the machine; and the cost of each case.
 */
void section_context(struct page *page);
void section_each_case(struct page *page);
/* All of a bare `ktoll run`, on one screen; false, with nothing printed, for any other report. */
bool section_first_look(struct page *page);

/* How many of its totals the headline gives. */
size_t headline_totals(const struct report *report);
void answer_total(struct page *page, enum prose style, const struct total *total);
/* Ends a sentence: ": slower than baseline." */
void explain_verdict(struct buf *out, const struct report *report, const struct metric *metric,
                     const struct judgement *judgement);
/* "4 slower, 2 negligible", without the verdict `except`. */
void count_verdicts(struct buf *out, const struct metric *metric, const size_t *verdicts,
                    enum verdict except);
/* What must follow a cost that is not of the run's own metric on hardware: " in instructions".
 * `metric` is NULL for a mean of several. */
struct snippet say_measure(const struct report *report, uint32_t host, const struct metric *metric);
/* A heading for the case set, if the report has several or the case set's basis must be marked. */
void heading_for_case_set(struct page *page, const struct case_set *set);
/* The columns of a comparison, and its cells: cost and interval. Only a primary one, whose
 * interval holds jointly with the others, may get a verdict beside them. */
void cost_columns(struct sheet *sheet);
void cost_cells(struct sheet *sheet, const struct report *report,
                const struct comparison *comparison);
/* Whether that case's details belong on this page: on a brief one, a long sweep's costliest do. */
bool shows_details(const struct page *page, const struct case_set *set, uint32_t case_index);
/* The cost, or where there is none the difference; with its interval. */
struct snippet say_result(const struct metric *metric, const struct comparison *comparison);
/* As in JSON: "instructions" or "s". */
const char *profile_unit(const struct report *report, const struct profile *profile);
/* Whether the answer would be misread without it. */
bool note_is_alert(const struct note *note);
/* Whether it belongs under "Warnings", having no place of its own. */
bool note_is_listed(const struct note *note);
/* "on: pti, v1. Opt-in: ssbd." */
void describe_mitigations(struct buf *out, const struct machine_state *state);
/* CPU, size, hypervisor and kernel in one line. */
void describe_machine(struct buf *out, const struct strmap *machine);
