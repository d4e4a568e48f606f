/* Helper programs on the controller's machine: an agent, QEMU, ssh. Measured jobs never start
 * here; the agent starts those. */
#pragma once

#include <sys/types.h>

#include "base/buf.h"
#include "base/error.h"
#include "base/strlist.h"

struct child_setup {
    const struct strlist *argv; /* argv[0] is looked up on PATH */
    int input, output, errors;  /* borrowed; -1 is /dev/null */
    const int *keep;            /* more descriptors to pass on under their own numbers, or -1 */
    size_t keep_count;
    bool own_session; /* out of reach of the terminal's Ctrl-C */
    int death_signal; /* sent to it when the starting thread ends; 0 for none */
    /* Optional; runs just before exec, so async-signal-safe calls only. False sets errno. */
    bool (*before_exec)(void *context);
    void *context;
};

/* All zeros is no child. */
struct child {
    pid_t pid;
    bool ended;
    int status; /* as a shell gives it: 128 + the signal, if killed */
};

bool child_start(const struct child_setup *setup, struct child *out, struct error *err);
/* True once it has ended; waits up to `seconds`, which may be 0, and ignores Ctrl-C. */
bool child_wait(struct child *child, double seconds);
/* SIGTERM, then SIGKILL after `grace_s`; reaps it. */
void child_stop(struct child *child, double grace_s);

/* Runs a program to its end, with both its output streams appended to `output`.
 * Fails if it cannot start, runs out of time or is interrupted; any exit status is a success. */
bool child_capture(const struct strlist *argv, double timeout_s, struct buf *output, int *status,
                   struct error *err);

/* In a child about to exec: default signal handling, and no signal blocked. */
void child_reset_signals(void);
