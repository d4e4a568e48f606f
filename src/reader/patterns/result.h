/* A run that is put together from figures as a tool printed them. */
#pragma once

#include "reader/patterns/pattern.h"
#include "reader/tools/tool.h"

/* Owns its run. */
struct result {
    struct run run;
    struct sink *sink;
    char fault[FAULT_BYTES]; /* why it must be left out, or empty */
};

struct result result_start(const char *workload, size_t line, struct sink *sink);
void result_release(struct result *result);

/* From a unit as a tool spells it into a metric's; NAN if there is no way. */
double result_factor(const char *printed, const char *wanted);
/* Adds the number in `text`, whose last digit sets the metric's resolution. `unit` is as the tool
 * spells it, or empty for the metric's own. What is no number, or can be read two ways, is the
 * result's fault. */
void result_add(struct result *result, const struct metric *metric, const char *text,
                const char *unit);
void result_add_capture(struct result *result, const struct metric *metric,
                        const struct capture *capture);

/* Hands it to the sink, or rejects it. Of the metrics marked primary, the first stays so. */
bool result_finish(struct result *result, struct error *err);
