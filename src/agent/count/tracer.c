#include "agent/count/tracer.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "protocol/count.h"

enum {
    THREAD_ID_LIMIT = 1 << 22, /* the kernel's PID_MAX_LIMIT */
    SYSCALL_STOP = SIGTRAP | 0x80,
};

static const long follow_everything = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC |
                                      PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                                      PTRACE_O_TRACECLONE;

void tracer_attach(struct tracer *tracer, const struct threads *threads, bool from_exec)
{
    size_t attached = 0;

    tracer->in_call = mem_new(THREAD_ID_LIMIT / CHAR_BIT, 1);
    tracer->awaits_exec = from_exec;
    for (size_t i = 0; i < threads->count && !tracer->refusal; i++) {
        const pid_t thread = threads->items[i];

        if (ptrace(PTRACE_SEIZE, thread, NULL, follow_everything) == 0 &&
            (from_exec || ptrace(PTRACE_INTERRUPT, thread, NULL, NULL) == 0))
            attached++;
        else if (errno != ESRCH)
            tracer->refusal = errno;
    }
    if (!attached && !tracer->refusal)
        tracer->refusal = ESRCH;
}

static bool is_in_call(const struct tracer *tracer, pid_t thread)
{
    return tracer->in_call[thread / CHAR_BIT] >> (thread % CHAR_BIT) & 1;
}

static void set_in_call(struct tracer *tracer, pid_t thread, bool in_call)
{
    if (is_in_call(tracer, thread) != in_call)
        tracer->in_call[thread / CHAR_BIT] ^= (uint8_t)(1U << (thread % CHAR_BIT));
}

/* A thread stops alike on its way into a call and on its way out. */
static void note_syscall_stop(struct tracer *tracer, pid_t thread)
{
    const bool enters = !is_in_call(tracer, thread);

    set_in_call(tracer, thread, enters);
    tracer->calls += enters;
    if (!tracer->refusal && clock_now() > tracer->give_up_at)
        tracer->refusal = ETIME;
}

static void resume(struct tracer *tracer, pid_t thread, int status)
{
    const int event = status >> 16, stop_signal = WSTOPSIG(status);
    long deliver = 0;

    if (stop_signal == SYSCALL_STOP) {
        note_syscall_stop(tracer, thread);
    } else if (event == PTRACE_EVENT_EXEC) {
        tracer->awaits_exec = false;
        set_in_call(tracer, thread, true);
    } else if (event == 0) {
        deliver = stop_signal;
    }
    if (tracer->refusal)
        ptrace(PTRACE_DETACH, thread, NULL, deliver);
    else if (event == PTRACE_EVENT_STOP && stop_signal != SIGTRAP)
        ptrace(PTRACE_LISTEN, thread, NULL, NULL); /* stopped by a signal, and stays so */
    else
        ptrace(tracer->awaits_exec ? PTRACE_CONT : PTRACE_SYSCALL, thread, NULL, deliver);
}

bool tracer_wait(struct tracer *tracer, pid_t child, int *status)
{
    for (;;) {
        const pid_t thread = waitpid(-1, status, __WALL);

        if (thread < 0)
            return false;
        if (thread == child && !WIFSTOPPED(*status))
            return true;
        if (!tracer->in_call) /* nothing is traced */
            continue;
        if (WIFSTOPPED(*status))
            resume(tracer, thread, *status);
        else
            set_in_call(tracer, thread, false);
    }
}

void tracer_report(const struct tracer *tracer, struct buf *out)
{
    if (tracer->refusal)
        buf_printf(out, COUNT_SYSCALLS_NAME ": -%d\n", tracer->refusal);
    else
        buf_printf(out, COUNT_SYSCALLS_NAME ": %" PRIu64 " 1 1\n", tracer->calls);
}

void tracer_release(struct tracer *tracer)
{
    free(tracer->in_call);
    tracer->in_call = NULL;
}
