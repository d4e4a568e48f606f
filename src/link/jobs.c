#include "link/jobs.h"

#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "link/files.h"
#include "protocol/job_wire.h"

/* The agent enforces the jobs' own time-outs; this one is for an agent that has hung. */
static double patience_s(const struct job *jobs, size_t count)
{
    double total_s = LINK_QUICK_S;

    for (size_t i = 0; i < count; i++) {
        if (jobs[i].timeout_s <= 0)
            return 0;
        total_s += 2 * jobs[i].timeout_s;
    }
    return total_s;
}

static bool take_results(const struct message *reply, struct job_result *results, size_t count,
                         struct error *err)
{
    size_t taken = 0;

    for (size_t i = 0; i < reply->count && taken < count; i++) {
        if (text_equal(reply->items[i].name, "result") &&
            wire_take_result(&reply->items[i], &results[taken]))
            taken++;
    }
    if (taken == count)
        return true;
    while (taken > 0)
        job_result_release(&results[--taken]);
    return error_set(err, ERROR_FAILED, "the agent's reply lacks a result");
}

bool link_begin_run(struct link *link, const struct job *jobs, size_t count,
                    const struct turns *turns, struct error *err)
{
    SCOPED(message_release) struct message request = link_request("run");

    if (turns)
        wire_add_turns(&request, turns);
    for (size_t i = 0; i < count; i++)
        wire_add_job(&request, "job", &jobs[i]);
    return link_send(link, &request, err);
}

bool link_end_run(struct link *link, const struct job *jobs, size_t count,
                  struct job_result *results, struct turns_result *overall, struct error *err)
{
    SCOPED(message_release) struct message reply = {0};

    if (!link_receive(link, patience_s(jobs, count), &reply, err) ||
        !take_results(&reply, results, count, err))
        return false;
    if (overall)
        *overall = (struct turns_result){
            message_real(&reply, "machine-busy"), (enum freezer)message_int(&reply, "freezer"),
            message_int(&reply, "escaped") != 0,  message_int(&reply, "stalled") != 0,
            wire_take_cpu_split(&reply),          message_real(&reply, "disk-wait")};
    return true;
}

bool link_run(struct link *link, const struct job *jobs, size_t count, const struct turns *turns,
              struct job_result *results, struct turns_result *overall, struct error *err)
{
    return link_begin_run(link, jobs, count, turns, err) &&
           link_end_run(link, jobs, count, results, overall, err);
}

bool link_run_step(struct link *link, const struct job *job, struct error *err)
{
    SCOPED(job_result_release) struct job_result result = {0};

    return link_run(link, job, 1, NULL, &result, NULL, err) &&
           link_require_success(link, job, &result, err);
}

bool link_require_success(struct link *link, const struct job *job, const struct job_result *result,
                          struct error *err)
{
    SCOPED(buf_release) struct buf how = {0};

    if (job_succeeded(result))
        return true;
    if (result->end == JOB_EXITED) {
        buf_printf(&how, "exited with status %d", result->status);
    } else if (result->end == JOB_SIGNALLED) {
        buf_printf(&how, "was killed by signal %d (%s)", result->status, strsignal(result->status));
    } else {
        buf_puts(&how, "timed out after ");
        format_duration(&how, job->timeout_s);
    }
    error_record(err, ERROR_FAILED, "'%s' %s", job->argv.items[0], buf_str(&how));
    return job->output ? link_add_log_tail(link, job->output, err) : false;
}

bool link_add_log_tail(struct link *link, const char *path, struct error *err)
{
    enum { BYTES = 1500, LINES = 12 };
    SCOPED(buf_release) struct buf tail = {0};
    SCOPED(strlist_release) struct strlist lines = {0};
    struct error ignored;

    if (!link_read_tail(link, path, BYTES, &tail, &ignored))
        return false;
    for (size_t i = 0; i < tail.size; i++) {
        if (tail.data[i] == '\0')
            tail.data[i] = '.';
    }
    strlist_split(&lines, buf_str(&tail), "\r\n");
    if (lines.count > 0)
        error_add_line(err, "The end of its output:");
    for (size_t i = lines.count > LINES ? lines.count - LINES : 0; i < lines.count; i++) {
        SCOPED(buf_release) struct buf line = {0};

        text_printable(&line, lines.items[i], true);
        error_add_line(err, "  | %.300s", buf_str(&line));
    }
    return false;
}

static struct message service_request(const char *op, const char *name)
{
    struct message request = link_request(op);

    message_add(&request, "name", name);
    return request;
}

bool link_spawn(struct link *link, const char *name, const struct job *job, struct error *err)
{
    SCOPED(message_release) struct message request = service_request("spawn", name);

    wire_add_job(&request, "job", job);
    return link_call(link, &request, LINK_QUICK_S, NULL, err);
}

bool link_wait(struct link *link, const char *name, double timeout_s, struct job_result *out,
               struct error *err)
{
    SCOPED(message_release) struct message request = service_request("wait", name);
    SCOPED(message_release) struct message reply = {0};

    message_add_real(&request, "seconds", timeout_s);
    return link_call(link, &request, timeout_s + LINK_QUICK_S, &reply, err) &&
           take_results(&reply, out, 1, err);
}

bool link_freeze(struct link *link, const char *name, bool frozen, struct error *err)
{
    SCOPED(message_release) struct message request = service_request("freeze", name);

    message_add_int(&request, "frozen", frozen);
    return link_call(link, &request, LINK_QUICK_S, NULL, err);
}

bool link_usage(struct link *link, const char *name, struct job_usage *out, struct error *err)
{
    SCOPED(message_release) struct message request = service_request("usage", name);
    SCOPED(message_release) struct message reply = {0};
    SCOPED(job_result_release) struct job_result so_far = {0};

    if (!link_call(link, &request, LINK_QUICK_S, &reply, err) ||
        !take_results(&reply, &so_far, 1, err))
        return false;
    *out = so_far.usage;
    return true;
}

bool link_thread_states(struct link *link, const char *name, struct strlist *out, uint32_t *threads,
                        struct error *err)
{
    SCOPED(message_release) struct message request = service_request("thread-states", name);
    SCOPED(message_release) struct message reply = {0};

    if (!link_call(link, &request, LINK_QUICK_S, &reply, err))
        return false;
    message_list(&reply, "state", out);
    *threads = (uint32_t)message_int(&reply, "threads");
    return true;
}

bool link_service_root(struct link *link, const char *name, pid_t *out, struct error *err)
{
    SCOPED(message_release) struct message request = service_request("root", name);
    SCOPED(message_release) struct message reply = {0};

    if (!link_call(link, &request, LINK_QUICK_S, &reply, err))
        return false;
    *out = (pid_t)message_int(&reply, "pid");
    return true;
}

bool link_begin_kill(struct link *link, const char *name, int signal, double grace_s,
                     struct error *err)
{
    SCOPED(message_release) struct message request = service_request("kill", name);

    message_add_int(&request, "signal", signal);
    message_add_real(&request, "seconds", grace_s);
    return link_send(link, &request, err);
}

bool link_end_kill(struct link *link, double grace_s, struct error *err)
{
    SCOPED(message_release) struct message reply = {0};

    return link_receive(link, grace_s + LINK_QUICK_S, &reply, err);
}

bool link_kill(struct link *link, const char *name, int signal, double grace_s, struct error *err)
{
    return link_begin_kill(link, name, signal, grace_s, err) && link_end_kill(link, grace_s, err);
}
