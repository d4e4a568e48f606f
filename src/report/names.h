/* What a report calls things. The text is the user's own: a page escapes it. */
#pragma once

#include "report/model.h"
#include "report/page.h"

enum { MOST_NAMED = 12 };

/* New: `names`, which are the first of `total`, and "and N more". */
char *name_list(const struct strlist *names, size_t total, const char *separator);
/* Borrowed: "wall time" for "wall". */
const char *name_metric(const char *metric);
/* "threads=2, transport=tcp", without the parameter `except` (or NULL). */
void name_params(struct buf *out, const struct strmap *params, const char *except);
/* Among the cases of its case set: the parameters that set it apart. A probe goes by its name. */
void name_case(struct buf *out, const struct report *report, const struct case_set *set,
               uint32_t case_index);
/* Borrowed: its command or workload; empty where a source did not say. */
const char *name_work(const struct data_case *a_case);
/* Among all cases. */
void name_case_fully(struct buf *out, const struct report *report, uint32_t case_index);
/* Adds that name to `names`, unless it holds MOST_NAMED already. */
void name_case_in_list(struct strlist *names, const struct report *report, uint32_t case_index);
/* Its command, workload or metric, and its host where there are several. */
void name_case_set(struct buf *out, const struct report *report, const struct case_set *set);
/* " (emulated)", " (instructions)" or nothing. */
const char *name_basis_mark(const struct report *report, uint32_t host);
/* "run", "operation", "transaction" */
const char *name_unit_of_work(const struct report *report, const struct case_set *set);

/* "slower", or "more" of what is no time or rate. */
const char *name_direction(const struct metric *metric, int direction);
/* For a table: "negligible (slower)". */
const char *name_verdict(const struct metric *metric, const struct judgement *judgement);
enum tone tone_of(const struct judgement *judgement);
