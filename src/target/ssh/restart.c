#include "target/ssh/restart.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/units.h"

#define REBOOTED_KEY "ssh.rebooted"

enum { DEFAULT_DEADLINE_S = 600, RETRY_S = 1, RESET_COMMAND_S = 300 };

struct restart restart_recall(const struct checkpoint *checkpoint)
{
    return (struct restart){.has_rebooted = checkpoint_flag(checkpoint, REBOOTED_KEY)};
}

double restart_patience_s(const struct target *target)
{
    const double given_s = target->options->boot_timeout_s;

    return given_s > 0 ? given_s : DEFAULT_DEADLINE_S;
}

bool restart_begin(struct restart *restart, struct session *session, const char *verb,
                   struct error *err)
{
    /* Other inits run a loaded kernel, if at all, as the last step of a reboot. */
    static const char script[] =
        "if [ -d /run/systemd/system ]; then exec systemctl --no-block \"$1\"; fi\n"
        "exec reboot\n";
    const struct boot_host machine = session_machine(session);

    if (session->target->is_this_machine)
        return error_set(err, ERROR_STATE, "ktoll does not reboot the machine that it runs on");
    text_assign(&restart->left_boot, session->boot_id);
    restart->has_rebooted = true;
    checkpoint_save_flag(session->target->checkpoint, true, REBOOTED_KEY);
    /* The shutdown may end the connection, or the script, before either has answered. */
    const bool was_shielded = interrupt_shield(true);
    const bool begun =
        boot_host_script(&machine, script, NULL, err, verb, NULL) || err->kind != ERROR_STATE;
    interrupt_shield(was_shielded);
    session_disconnect(session);
    if (begun)
        return true;
    text_assign(&restart->left_boot, NULL);
    return error_wrap(err, "cannot shut %s down", session->address.name);
}

static bool try_once(struct restart *restart, struct session *session, struct error *err)
{
    SCOPED(mem_free) char *arch = NULL;

    const bool logged_in = session_log_in(session, &arch, err);
    restart->answers = logged_in || session->refusal == SSH_DENIED;
    if (!logged_in)
        return false;
    if (text_equal(session->boot_id, restart->left_boot)) {
        session_disconnect(session);
        return error_set(err, ERROR_FAILED, "it is still in the boot that it was told to leave");
    }
    return session_start_agent(session, arch, err);
}

static bool is_final(const struct session *session, const struct error *err)
{
    return err->kind == ERROR_INTERRUPTED || session->refusal == SSH_BAD_HOST_KEY;
}

static bool keep_trying(struct restart *restart, struct session *session, double seconds,
                        struct error *err)
{
    const double deadline = clock_now() + seconds;

    while (!try_once(restart, session, err)) {
        if (is_final(session, err) || clock_now() >= deadline || !clock_sleep(RETRY_S, err))
            return false;
    }
    text_assign(&restart->left_boot, NULL);
    return true;
}

static bool run_reset_command(const struct session *session, struct error *err)
{
    SCOPED(strlist_release) struct strlist argv = {0};
    SCOPED(buf_release) struct buf output = {0};
    SCOPED(buf_release) struct buf printable = {0};
    int status;

    strlist_add(&argv, "env");
    strlist_addf(&argv, "KTOLL_HOST=%s", session->address.name);
    strlist_add_all(&argv, "sh", "-c", session->target->options->reset_command, NULL);
    if (!child_capture(&argv, RESET_COMMAND_S, &output, &status, err))
        return false;
    text_printable(&printable, buf_str(&output), true);
    return status == 0 || error_set(err, ERROR_FAILED, "the reset command ended with status %d: %s",
                                    status, buf_str(&printable));
}

void restart_forget(struct restart *restart, struct session *session)
{
    restart->has_rebooted = false;
    checkpoint_save_flag(session->target->checkpoint, false, REBOOTED_KEY);
}

/* After the deadline. A host that still answers is not hung, nor is one that we never rebooted hung
 * by our doing; a reset would cost either its unwritten data. */
static bool bring_back(struct restart *restart, struct session *session, const char *duration,
                       struct error *err)
{
    const struct target *target = session->target;

    if (is_final(session, err) || restart->answers || !restart->has_rebooted)
        return false;
    if (target->options->reset_command) {
        observer_say(target->observer, "%s is not back after %s: running the reset command",
                     target->host, duration);
        restart->was_reset = true;
        restart->resets++;
        if (!run_reset_command(session, err))
            return false;
    } else if (restart->is_watched) {
        observer_say(target->observer,
                     "%s is not back after %s: waiting as long again, since it goes back to its "
                     "default kernel by itself unless it has hung",
                     target->host, duration);
    } else {
        return false;
    }
    return keep_trying(restart, session, restart_patience_s(target), err);
}

bool restart_await(struct restart *restart, struct session *session, struct error *err)
{
    const struct target *target = session->target;
    SCOPED(buf_release) struct buf duration = {0};

    restart->was_reset = false;
    format_duration(&duration, restart_patience_s(target));
    if (keep_trying(restart, session, restart_patience_s(target), err) ||
        bring_back(restart, session, buf_str(&duration), err))
        return true;
    restart->given_up = err->kind != ERROR_INTERRUPTED;
    if (is_final(session, err))
        return false;
    error_prefix(err, "%s did not come back within %s", target->host, buf_str(&duration));
    if (restart->answers)
        return error_hint(err, "Its sshd answers, so it is not hung.");
    return error_hint(err,
                      "If it has hung, only a reset can help. Any reset boots its default kernel. "
                      "--boot-timeout waits longer%s.",
                      target->options->reset_command ? ""
                                                     : ", and --reset-command resets it for you");
}
