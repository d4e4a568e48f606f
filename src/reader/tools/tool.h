/* What the readers of tools' logs share. */
#pragma once

#include "reader/format.h"

enum { FAULT_BYTES = 240 };

/* Each adds a metric unless `value` is NAN, which stands for "not printed". */
void run_add_rate(struct run *run, const char *name, const char *unit, double value);
void run_add_time(struct run *run, const char *name, double seconds);
/* One that can be zero, of which less is better. */
void run_add_amount(struct run *run, const char *name, const char *unit, double value);

/* Whether the name of the metric that verdicts will go by starts with `start`. */
bool run_is_judged_by(const struct run *run, const struct sink *sink, const char *start);
/* Warns if that metric was printed too coarsely. */
void run_check_digits(const struct run *run, struct sink *sink);

/* Keeps the first fault of a run. */
void fault_keep(char fault[static FAULT_BYTES], const char *text);

/* Hands over a run of transactions, whose primary is `rate` unless the tool held that fixed. */
bool run_finish_rated(struct run *run, const char *rate, bool rate_is_fixed, struct sink *sink,
                      struct error *err);
