/* Target `ssh://`: an agent on another machine, through the system's OpenSSH client. */
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "target/boot/manual.h"
#include "target/ssh/reboot.h"

struct ssh_target {
    struct session session;
    struct reboot reboot;
    bool has_failed; /* a boot, or the connection */
};

static bool reboots(const struct target *target)
{
    return target->options->allow_reboot && target->options->boot != BOOT_MANUAL;
}

static void ssh_target_free(struct ssh_target *ssh)
{
    reboot_release(&ssh->reboot);
    session_release(&ssh->session);
    free(ssh);
}

static bool check_files(const struct target *target, const struct boot_request *boots, size_t count,
                        struct error *err)
{
    const char *config = target->options->ssh_config;

    if (config && access(config, R_OK) < 0)
        return error_errno(err, ERROR_USAGE, "cannot read the ssh configuration '%s'", config);
    for (size_t i = 0; i < count; i++) {
        if (!stage_check_request(&boots[i], err))
            return error_blame(err, "variant '%s'", boots[i].variant);
    }
    return true;
}

static bool ssh_open(struct target *target, const struct boot_request *boots, size_t count,
                     struct error *err)
{
    struct ssh_target *ssh = mem_new(1, sizeof *ssh);

    ssh->reboot = (struct reboot){.session = &ssh->session,
                                  .boots = boots,
                                  .count = count,
                                  .restart = restart_recall(target->checkpoint)};
    if (!session_init(&ssh->session, target, err) || !check_files(target, boots, count, err)) {
        ssh_target_free(ssh);
        return false;
    }
    target->host = text_copy(ssh->session.address.name);
    target->basis = BASIS_HARDWARE;
    target->can_boot = target->options->allow_reboot || target->options->boot == BOOT_MANUAL;
    target->state = ssh;
    return true;
}

static char *ssh_identify(struct target *target)
{
    struct session *session = &((struct ssh_target *)target->state)->session;
    SCOPED(mem_free) char *arch = NULL;
    struct error told_on_entry;

    if (!session_log_in(session, &arch, &told_on_entry))
        return NULL;
    session_disconnect(session);
    return text_copy(session->boot_id);
}

static bool reach_boot(struct target *target, const struct boot_request *boot, struct error *err)
{
    struct ssh_target *ssh = target->state;

    if (reboots(target))
        return boot ? reboot_into(&ssh->reboot, boot, err) : reboot_survey(&ssh->reboot, err);
    if (boot && !target->can_boot)
        return error_set(err, ERROR_STATE, "%s is rebooted only with --allow-reboot", target->host);
    return session_connect(&ssh->session, err) &&
           (!target->can_boot ||
            (manual_check(target, ssh->session.link, ssh->reboot.boots, ssh->reboot.count, err) &&
             manual_enter(target, ssh->session.link, boot, err)));
}

static bool ssh_enter(struct target *target, const struct boot_request *boot, struct link **out,
                      struct error *err)
{
    struct ssh_target *ssh = target->state;

    if (!reach_boot(target, boot, err)) {
        ssh->has_failed = true;
        return false;
    }
    *out = ssh->session.link;
    return true;
}

static void ssh_leave(struct target *target, struct error *failure)
{
    struct ssh_target *ssh = target->state;
    struct session *session = &ssh->session;

    if (failure && failure->kind == ERROR_FAILED && link_is_broken(session->link)) {
        ssh->has_failed = true;
        error_add_line(failure, "The connection to %s was lost.", target->host);
        ssh_shell_explain(&session->shell, failure);
    }
    session_disconnect(session);
}

static void tell_of_recovery(const struct target *target, const struct reboot *reboot)
{
    const unsigned resets = reboot->restart.resets;
    SCOPED(mem_free)
    char *how = resets > 1 ? text_format("after %u resets", resets)
                           : text_copy(resets ? "after one reset" : "without a reset");

    observer_say(target->observer,
                 "%s is back as it was found, on %s, %s; nothing of ktoll's is left there",
                 target->host, reboot->home.release, how);
}

static bool ssh_close(struct target *target, bool paused, struct error *err)
{
    struct ssh_target *ssh = target->state;
    const bool clean =
        !ssh->session.folder || ((!reboots(target) || reboot_restore(&ssh->reboot, err)) &&
                                 session_remove_folder(&ssh->session, err));

    manual_close(target, paused);
    if (clean && ssh->has_failed && ssh->reboot.may_be_changed)
        tell_of_recovery(target, &ssh->reboot);
    if (!clean) {
        error_prefix(err, "cannot put %s back as it was found", target->host);
        error_add_line(err, "'ktoll resume' tries again. To do it by hand, %sremove %s there.",
                       reboots(target) ? "reboot it and " : "", ssh->session.folder);
        if (reboots(target))
            error_add_line(
                err,
                "The scratch folder ktoll-%s-* may be left too, and what is marked %s "
                "in /boot, the boot loader's files, /lib/modules and /etc/systemd/system.",
                target->run_id, ssh->session.name);
        if (ssh->reboot.restart.is_watched)
            error_add_line(err, "Unless it has hung, it does all that itself once it has not heard "
                                "from ktoll for the --boot-timeout.");
    }
    ssh_target_free(ssh);
    return clean;
}

const struct target_ops target_ssh = {
    .scheme = "ssh",
    .open = ssh_open,
    .identify = ssh_identify,
    .enter = ssh_enter,
    .leave = ssh_leave,
    .close = ssh_close,
};
