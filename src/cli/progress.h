/* A run's messages on standard error and, if that is a terminal, a line that shows its progress. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

#include "base/buf.h"
#include "model/observer.h"

struct host_progress {
    char *host, *variant;
    struct progress latest; /* its strings are the two above */
};

struct progress_line {
    struct observer observer;
    pthread_mutex_t mutex;
    VEC(struct host_progress) hosts;
    bool is_drawn;
    double drawn_at, told_at;
};

/* The line must not move while its observer is in use. */
void progress_start(struct progress_line *line);
/* For a build, with the line as its context. Without a terminal, a passing text shows once a
 * minute. */
void progress_tell(void *context, const char *text, bool is_passing);
/* Wipes it from the screen. */
void progress_stop(struct progress_line *line);
