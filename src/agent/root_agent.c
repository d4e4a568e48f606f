#include "agent/root_agent.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

enum { START_S = 25, END_S = 60 };

static bool is_running(const struct root_agent *root_agent)
{
    return root_agent->sudo.pid > 0;
}

static bool launch(struct root_agent *root_agent, struct error *err)
{
    SCOPED(mem_free) char *program = realpath("/proc/self/exe", NULL);
    SCOPED(strlist_release) struct strlist argv = {0};
    SCOPED(message_release) struct message hello = {0};
    const double deadline = clock_now() + START_S;
    int ends[2];

    if (!program || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return error_errno(err, ERROR_FAILED, "cannot start sudo");
    strlist_add_all(&argv, "sudo", "-n", program, NULL);
    const struct child_setup setup = {
        .argv = &argv, .input = ends[1], .output = ends[1], .errors = ends[1]};
    const bool started = child_start(&setup, &root_agent->sudo, err);
    close(ends[1]);
    if (!started) {
        close(ends[0]);
        return false;
    }
    root_agent->stream = (struct stream){ends[0], ends[0]};
    if (frame_find_greeting(&root_agent->stream, deadline, err) &&
        frame_receive(&root_agent->stream, deadline, &hello, err))
        return true;
    if (root_agent->stream.pending.size > 0)
        error_record(err, ERROR_FAILED, "%s", text_trim(root_agent->stream.pending.data));
    root_agent_dismiss(root_agent);
    return false;
}

static bool start(struct root_agent *root_agent)
{
    const int cause = errno;
    struct error err;

    if (!is_running(root_agent) && !root_agent->refusal && !launch(root_agent, &err))
        root_agent->refusal = text_copy(err.message);
    errno = cause;
    return is_running(root_agent);
}

bool root_agent_takes(const struct root_agent *root_agent, const struct message *request)
{
    SCOPED(strlist_release) struct strlist paths = {0};
    const char *op = message_text(request, "op");
    bool is_denied = false;

    if (text_equal(op, "restore-knobs"))
        return root_agent->has_knobs;
    if (!root_agent->allowed || !text_equal(op, "set-knobs"))
        return false;
    message_list(request, "path", &paths);
    for (size_t i = 0; i < paths.count; i++)
        is_denied |= access(paths.items[i], W_OK) < 0 && errno == EACCES;
    return is_denied || root_agent->has_knobs;
}

bool root_agent_may_retry(struct root_agent *root_agent, const struct message *request)
{
    const char *op = message_text(request, "op");
    const char *path = message_text(request, "path");
    const bool looks = text_equal(op, "read") || text_equal(op, "list") || text_equal(op, "stat");
    const bool at_kernel = path && (text_starts(path, "/sys/") || text_starts(path, "/proc/sys/") ||
                                    text_starts(path, "/boot/config-"));

    if (!root_agent->allowed)
        return false;
    if (text_equal(op, "kernel-log") || text_equal(op, "static-keys") ||
        (looks && at_kernel && (errno == EACCES || errno == EPERM)))
        return start(root_agent);
    return false;
}

bool root_agent_call(struct root_agent *root_agent, const struct message *request,
                     struct message *reply, struct error *err)
{
    const char *op = message_text(request, "op");

    if (!start(root_agent))
        return error_set(err, ERROR_STATE,
                         "changing a knob needs root: log in as root, or as a user whom sudo does "
                         "not ask for a password\n%s",
                         root_agent->refusal);
    if (text_equal(op, "set-knobs"))
        root_agent->has_knobs = true;
    else if (text_equal(op, "restore-knobs"))
        root_agent->has_knobs = false;
    return frame_send(&root_agent->stream, request, err) &&
           frame_receive(&root_agent->stream, NO_DEADLINE, reply, err);
}

void root_agent_dismiss(struct root_agent *root_agent)
{
    if (is_running(root_agent)) {
        /* Not close alone: keepers forked meanwhile share the descriptor. */
        shutdown(root_agent->stream.out, SHUT_WR);
        child_wait(&root_agent->sudo, END_S);
        close(root_agent->stream.out);
    }
    buf_release(&root_agent->stream.pending);
    free(root_agent->refusal);
    *root_agent = (struct root_agent){.allowed = root_agent->allowed};
}
