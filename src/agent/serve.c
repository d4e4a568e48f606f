#include "agent/serve.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "agent/facts.h"
#include "agent/operations.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/units.h"

static bool op_lease(struct agent *agent, const struct message *request, struct message *reply,
                     struct error *err)
{
    (void)reply, (void)err;
    agent->lease_s = message_real(request, "seconds");
    return true;
}

static bool op_allow_sudo(struct agent *agent, const struct message *request, struct message *reply,
                          struct error *err)
{
    (void)request, (void)reply, (void)err;
    agent->root_agent.allowed = geteuid() != 0;
    return true;
}

/* Its arrival has already ended the wait of the request before it. */
static bool op_cancel(struct agent *agent, const struct message *request, struct message *reply,
                      struct error *err)
{
    (void)agent, (void)request, (void)reply, (void)err;
    return true;
}

static bool op_watch_idle(struct agent *agent, const struct message *request, struct message *reply,
                          struct error *err)
{
    return census_watch_idle(&agent->census, &agent->handles, message_real(request, "seconds"),
                             reply, err);
}

static bool op_goodbye(struct agent *agent, const struct message *request, struct message *reply,
                       struct error *err)
{
    (void)request, (void)reply;
    agent->leaving = true;
    handles_release(&agent->handles);
    root_agent_dismiss(&agent->root_agent);
    return journal_undo(agent->journal, err);
}

static const struct {
    const char *name;
    operation *run;
} operations[] = {
    {"run", op_run},
    {"read", op_read},
    {"write", op_write},
    {"list", op_list},
    {"stat", op_stat},
    {"make-dir", op_make_dir},
    {"remove", op_remove},
    {"remove-at-exit", op_remove_at_exit},
    {"find-program", op_find_program},
    {"kernel-log", op_kernel_log},
    {"static-keys", op_static_keys},
    {"set-knobs", op_set_knobs},
    {"restore-knobs", op_restore_knobs},
    {"spawn", op_spawn},
    {"wait", op_wait},
    {"freeze", op_freeze},
    {"usage", op_usage},
    {"thread-states", op_thread_states},
    {"root", op_root},
    {"kill", op_kill},
    {"clocks", op_clocks},
    {"watch-idle", op_watch_idle},
    {"lease", op_lease},
    {"allow-sudo", op_allow_sudo},
    {"cancel", op_cancel},
    {"goodbye", op_goodbye},
};

static bool greet(struct stream *controller, struct error *err)
{
    SCOPED(message_release) struct message hello = {0};
    SCOPED(mem_free) char *boot_id = facts_boot_id();
    SCOPED(buf_release) struct buf cpus = {0};
    SCOPED(buf_release) struct buf state = {0};
    char program[PATH_MAX] = "";
    struct utsname names = {0};

    uname(&names);
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        program[0] = '\0';
    format_cpus(&cpus, facts_cpus());
    task_state_of_self(&state);
    message_add_int(&hello, "protocol", PROTOCOL_VERSION);
    message_add(&hello, "arch", names.machine);
    message_add(&hello, "release", names.release);
    message_add(&hello, "boot-id", boot_id);
    message_add(&hello, "program", program);
    message_add(&hello, "cpus", buf_str(&cpus));
    message_add(&hello, "task-state", buf_str(&state));
    message_add_int(&hello, "uid", geteuid());
    message_add_int(&hello, "emulated", facts_is_emulated());
    message_add_int(&hello, "cpu-count", CPU_COUNT(facts_cpus()));
    return fd_write_all(controller->out, FRAME_GREETING, sizeof FRAME_GREETING - 1) &&
           frame_send(controller, &hello, err);
}

static bool dispatch(struct agent *agent, const struct message *request, struct message *reply,
                     struct error *err)
{
    const char *name = message_text(request, "op");

    if (root_agent_takes(&agent->root_agent, request))
        return root_agent_call(&agent->root_agent, request, reply, err);
    errno = 0;
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        if (text_equal(name, operations[i].name))
            return operations[i].run(agent, request, reply, err) ||
                   (root_agent_may_retry(&agent->root_agent, request) &&
                    root_agent_call(&agent->root_agent, request, reply, err));
    }
    return error_set(err, ERROR_FAILED, "the agent has no operation '%s'", name ? name : "");
}

static bool answer(struct agent *agent, struct stream *controller)
{
    SCOPED(message_release) struct message request = {0};
    SCOPED(message_release) struct message reply = {0};
    const double lapse = agent->lease_s > 0 ? clock_now() + agent->lease_s : NO_DEADLINE;
    struct error err;

    if (!frame_receive(controller, lapse, &request, &err))
        return false;
    /* Only a "cancel" can follow a request that has no reply yet. */
    const bool is_cancelled = controller->pending.size > 0;
    if (!is_cancelled && !dispatch(agent, &request, &reply, &err)) {
        frame_add_error(&reply, &err);
        if (!interrupt_check(&err))
            return false;
    }
    return frame_send(controller, &reply, &err);
}

int serve(struct journal *journal)
{
    struct stream controller = {STDIN_FILENO, STDOUT_FILENO};
    struct agent agent = {.handles = {.journal = journal, .controller_fd = STDIN_FILENO},
                          .journal = journal};
    struct error err;

    /* If a keeper is killed, its tree falls to us, even when the guardian is gone. */
    prctl(PR_SET_CHILD_SUBREAPER, 1UL);
    bool connected = greet(&controller, &err);
    while (connected && !agent.leaving)
        connected = answer(&agent, &controller);
    handles_release(&agent.handles);
    root_agent_dismiss(&agent.root_agent);
    tree_end_descendants(NULL);
    census_release(&agent.census);
    free(agent.knob_locks.items);
    buf_release(&controller.pending);
    return connected ? 0 : ERROR_FAILED;
}
