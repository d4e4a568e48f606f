/* What the kernel says about one thread's process switches, as "Key: value" lines:
 *
 * - those of its status file on speculation, seccomp and shadow stacks, as far as the kernel has
 *   them, and its core-scheduling cookie. A job's are from its end.
 * - "Prctl_Store_Bypass: N" and "Prctl_Indirect_Branch: N", where the thread could ask for itself:
 *   PR_GET_SPECULATION_CTRL's answer, or minus errno. A job asked just before exec.
 * - what a job saw of its sandboxes just before exec, or what a new process could ask for. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/buf.h"

#define TASK_FEATURES "x86_Thread_features"
#define TASK_COOKIE "Core_Cookie"               /* in hex; 0 for none; or minus errno */
#define TASK_COOKIE_HIDDEN "Core_Cookie_Hidden" /* the kernel could not yet hash the new one */
#define TASK_DOMAIN "Landlock_Domain"           /* "added" or "none" */
#define TASK_LANDLOCK_VERSION "Landlock_ABI"    /* or minus errno */
#define TASK_SHELL_SHSTK "Shell_Shadow_Stack"   /* 1 if /bin/sh took one when asked, else 0 */

struct prctl_answers {
    int store_bypass;
    int indirect_branch;
};

enum domain_sign { DOMAIN_UNSEEN, DOMAIN_NONE, DOMAIN_ADDED };

/* What holds for all of a job's threads, and cannot be read from outside. */
struct sandbox_signs {
    enum domain_sign domain;
    bool cookie_is_hidden;
};

/* Async-signal-safe. */
struct prctl_answers task_state_ask(void);

/* Each appends to `out`. */
void task_state_of_thread(struct buf *out, pid_t thread, const char *status_text);
void task_state_from_answers(struct buf *out, struct prctl_answers answers);
void task_state_from_signs(struct buf *out, struct sandbox_signs signs);
/* May start a child process, and reaps it. */
void task_state_of_self(struct buf *out);
