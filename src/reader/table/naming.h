/* What the words of a heading or a metric's name say. Letter case never counts. */
#pragma once

#include "base/strlist.h"
#include "model/metric.h"

#define BASELINES "off baseline base before old stock vanilla unpatched control reference"
#define MEANS "mean avg average"
#define SPREADS "stddev stdev std sd stderr variance ci"
#define EXTREMES "min max minimum maximum"
#define STATISTICS MEANS " median " EXTREMES

/* Whether `word` is one of `words`, which have a space between each two. */
bool name_is_among(const char *word, const char *words);
/* Whether any of the words in `name` is. */
bool name_has_word(const char *name, const char *words);
/* Whether it has words, and all of them are. */
bool name_has_only(const char *name, const char *words);
/* How many letters it starts with. */
size_t name_letters_at(const char *text);
/* New: trimmed, in lower case. */
char *name_folded(const char *name);

/* False where the name and unit do not tell, or tell both ways. */
bool name_tells_direction(const char *name, const char *unit, enum better *out);
/* For the name of a row, such as "pipe latency". It is more often that of a test, so only a unit or
 * an unmistakable word counts. */
bool row_name_tells_direction(const char *text, enum better *out);
/* Whether it says "higher is better" or the like, or the opposite. */
bool name_says_better(const char *text, enum better better);
/* "ops/sec", "requests per second", "ns/op" */
bool name_is_quotient(const char *text);

/* Takes "run3" out of a name, in place: what differs only in that is a repeat. */
bool name_cut_repeat(char *name);
/* Cuts "Mean [ms]", "rate (ops/s)" and "time_ms" in two, in place. Returns the unit, or "". */
const char *name_cut_unit(char *name);
/* Sorts the words of "tps no-fix" into those that name a metric, and the rest. */
void name_split(const char *name, struct buf *metric, struct buf *rest);
