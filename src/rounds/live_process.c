#include "rounds/live_process.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/child.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "protocol/count.h"
#include "protocol/process_stat.h"
#include "protocol/task_state.h"
#include "rounds/visit/counters.h"
#include "target/target.h"

struct look {
    struct strmap threads; /* id -> status file */
    double at, cpu_s, faults;
};

static void look_release(struct look *look)
{
    strmap_release(&look->threads);
}

static double field(const char *status, const char *key)
{
    SCOPED(mem_free) char *text = text_field(status, key);

    return text ? strtod(text, NULL) : 0;
}

static double switches_in(const char *status)
{
    return status ? field(status, "voluntary_ctxt_switches") +
                        field(status, "nonvoluntary_ctxt_switches")
                  : 0;
}

static bool read_totals(pid_t pid, struct look *out, struct error *err)
{
    SCOPED(mem_free) char *path = text_format("/proc/%d/stat", pid);
    SCOPED(buf_release) struct buf text = {0};
    struct process process;

    if (!file_read(path, 4096, &text, err))
        return false;
    if (!process_parse(buf_str(&text), pid, &process))
        return error_set(err, ERROR_FAILED, "cannot make sense of '%s'", path);
    out->at = clock_now();
    out->faults = (double)(process.minor_faults + process.major_faults);
    out->cpu_s = (double)(process.user_ticks + process.sys_ticks) * process_tick_s();
    return true;
}

static bool take_look(pid_t pid, struct look *out, struct error *err)
{
    SCOPED(mem_free) char *folder = text_format("/proc/%d/task", pid);
    SCOPED(strlist_release) struct strlist ids = {0};

    if (!dir_list(folder, &ids, err) || !read_totals(pid, out, err))
        return false;
    for (size_t i = 0; i < ids.count; i++) {
        SCOPED(mem_free) char *path = text_format("%s/%s/status", folder, ids.items[i]);
        SCOPED(buf_release) struct buf status = {0};
        struct error ended_meanwhile;

        if (file_read(path, 1 << 20, &status, &ended_meanwhile) &&
            !strstr(buf_str(&status), "\nState:\tZ"))
            *VEC_ADD(&out->threads) = (struct strpair){text_copy(ids.items[i]), buf_take(&status)};
    }
    return out->threads.count || error_set(err, ERROR_FAILED, "it has no thread left");
}

/* Takes that long, whether or not the kernel lets it count. */
static bool count_syscalls(pid_t pid, double seconds, double *rate, struct error *err)
{
    SCOPED(mem_free) char *agent = NULL;
    SCOPED(strlist_release) struct strlist argv = {0};
    SCOPED(buf_release) struct buf report = {0};
    SCOPED(readings_release) struct readings counts = {0};
    int status;

    if (!target_agent_program(NULL, true, &agent, err))
        return false;
    strlist_add_all(&argv, agent, "count", "/dev/stdout", COUNT_LIVE_OPTION, NULL);
    strlist_addf(&argv, "%d", pid);
    strlist_add_all(&argv, "--", "sleep", NULL);
    strlist_addf(&argv, "%g", seconds);
    const double began = clock_now();
    if (!child_capture(&argv, seconds + 60, &report, &status, err))
        return false;
    if (status != 0)
        return error_set(err, ERROR_FAILED, "%s", buf_str(&report));
    counters_read(buf_str(&report), NULL, clock_now() - began, &counts);
    const struct reading *calls = readings_find(&counts, COUNT_SYSCALLS_NAME);
    *rate = calls ? calls->value : NAN;
    return true;
}

bool live_process_watch(pid_t pid, double seconds, struct live_process *out, struct error *err)
{
    SCOPED(look_release) struct look first = {0}, last = {0};
    double switches = 0;

    if (!take_look(pid, &first, err))
        return error_set(err, ERROR_USAGE, "there is no process %d that this user can see", pid);
    if (!count_syscalls(pid, seconds, &out->syscalls, err))
        return false;
    if (!take_look(pid, &last, err))
        return error_set(err, ERROR_FAILED, "process %d ended while it was watched", pid);
    for (const struct strpair *t = last.threads.items; t < last.threads.items + last.threads.count;
         t++) {
        SCOPED(buf_release) struct buf state = {0};

        switches += switches_in(t->value) - switches_in(strmap_get(&first.threads, t->key));
        task_state_of_thread(&state, (pid_t)strtol(t->key, NULL, 10), t->value);
        strlist_add(&out->threads, buf_str(&state));
    }
    out->name = text_field(last.threads.items[0].value, "Name");
    out->seconds = last.at - first.at;
    out->cpu_s = (last.cpu_s - first.cpu_s) / out->seconds;
    out->context_switches = switches / out->seconds;
    out->page_faults = (last.faults - first.faults) / out->seconds;
    return true;
}

void live_process_release(struct live_process *process)
{
    free(process->name);
    strlist_release(&process->threads);
}
