/* From a dataset to what the user reads: build one report, render it in any format, ask its gate.
 */
#pragma once

#include <stdio.h>

#include "base/buf.h"
#include "base/error.h"
#include "model/dataset.h"
#include "report/options.h"

struct report;        /* renderers find its fields in report/model.h */
struct report_format; /* static; never released */

/* The report borrows `data`, which must outlive it and stay unchanged. ERROR_USAGE: an unknown
 * baseline, or imported variants that have nothing in common. */
bool report_build(const struct dataset *data, const struct report_options *options,
                  struct report **out, struct error *err);
/* For `SCOPED(report_release) struct report *report = NULL`. */
void report_release(struct report **report);

/* NULL is "text". ERROR_USAGE lists the formats, with the nearest. */
bool report_format_find(const char *name, const struct report_format **out, struct error *err);
/* ERROR_USAGE: it has no summary. */
bool report_format_can_be_brief(const struct report_format *format, struct error *err);
void report_render(const struct report *report, const struct report_format *format,
                   struct buf *out);
/* Renders, writes and flushes. ERROR_FAILED: the write failed. */
bool report_write(const struct report *report, const struct report_format *format, FILE *file,
                  struct error *err);

/* GATE_PASSED where there is no limit. Otherwise appends the reason to `why` (which may be NULL)
 * as one printable sentence; text, Markdown, HTML and JSON reports hold it too. */
enum gate report_gate(const struct report *report, struct buf *why);
