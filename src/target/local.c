/* Target `local`: an agent on the controller's own machine. */
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/text.h"
#include "target/boot/manual.h"

struct local {
    const struct boot_request *boots;
    size_t count;
    struct strlist argv;
    struct child agent;
    int channel;
    struct link *link;
};

static bool local_open(struct target *target, const struct boot_request *boots, size_t count,
                       struct error *err)
{
    SCOPED(mem_free) char *program = NULL;
    struct utsname names = {0};

    if (target->options->boot == BOOT_KEXEC || target->options->boot == BOOT_GRUB)
        return error_set(err, ERROR_USAGE,
                         "ktoll does not reboot the machine that it runs on: use --boot manual, or "
                         "drive it from another with --target ssh://HOST");
    if (!target_agent_program(NULL, true, &program, err))
        return false;
    struct local *local = mem_new(1, sizeof *local);
    *local = (struct local){.boots = boots, .count = count, .channel = -1};
    strlist_add(&local->argv, program);
    uname(&names);
    target->host = text_copy(*names.nodename ? names.nodename : "local");
    target->basis = BASIS_HARDWARE;
    target->is_this_machine = true;
    target->can_boot = target->options->boot == BOOT_MANUAL;
    target->state = local;
    return true;
}

static void local_leave(struct target *target, struct error *failure)
{
    struct local *local = target->state;

    (void)failure;
    link_close(local->link, &target->not_put_back);
    local->link = NULL;
    fd_close(&local->channel);
    /* It is the guardian that we wait for, so nothing is left running when ktoll exits. */
    if (!child_wait(&local->agent, LINK_SLOW_S))
        child_stop(&local->agent, 1);
}

static bool local_enter(struct target *target, const struct boot_request *boot, struct link **out,
                        struct error *err)
{
    struct local *local = target->state;
    int ends[2];

    if (boot && !target->can_boot)
        return error_set(err, ERROR_STATE, "ktoll does not reboot the machine that it runs on");
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return error_errno(err, ERROR_FAILED, "cannot start the agent");
    local->channel = ends[0];
    const struct child_setup setup = {.argv = &local->argv,
                                      .input = ends[1],
                                      .output = ends[1],
                                      .errors = STDERR_FILENO,
                                      .own_session = true};
    const bool started = child_start(&setup, &local->agent, err);
    close(ends[1]);
    /* No lease: here the agent sees end-of-file for sure, and Ctrl-Z must not end a run. */
    if (!started ||
        !link_open(local->channel, local->channel, LINK_QUICK_S, 0, &local->link, err) ||
        (target->can_boot && (!manual_check(target, local->link, local->boots, local->count, err) ||
                              !manual_enter(target, local->link, boot, err)))) {
        local_leave(target, err);
        return false;
    }
    *out = local->link;
    return true;
}

static bool local_close(struct target *target, bool paused, struct error *err)
{
    struct local *local = target->state;

    (void)err;
    manual_close(target, paused);
    strlist_release(&local->argv);
    free(local);
    return true;
}

const struct target_ops target_local = {
    .scheme = "local",
    .open = local_open,
    .enter = local_enter,
    .leave = local_leave,
    .close = local_close,
};
