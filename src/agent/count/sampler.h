/* Where some threads, and all that they go on to start, spend their CPU time. */
#pragma once

#include "agent/count/threads.h"
#include "base/buf.h"

struct sampler;

/* Samples from now on, in a thread of its own. A refusal shows in the report. */
struct sampler *sampler_start(void);
/* Appends its lines of the report (protocol/count.h), and frees it. */
void sampler_finish(struct sampler *sampler, const struct threads *threads, struct buf *report);
