#include "target/ssh/session.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "link/files.h"

#define BOOT_ID_FILE "/proc/sys/kernel/random/boot_id"
#define FOLDER_KEY "ssh.folder" /* empty once it is removed */

/* The lease must outlast the longest pause between two requests, and a cut link's keep-alives. */
enum { LOG_IN_S = 60, STEP_S = 180, LEASE_S = 180 };

/* Sets $folder: the one that exists, or a new one where programs may run. With $durable, that must
 * not be in memory. The umask is for the folder alone, not for the user's commands. */
static const char folder_script[] =
    "folder=\n"
    "for base in /var/tmp \"$HOME\"; do\n"
    "    if [ -d \"$base/$name\" ] && [ ! -h \"$base/$name\" ] && [ -O \"$base/$name\" ]; then\n"
    "        folder=$base/$name; break\n"
    "    fi\n"
    "done\n"
    "[ -n \"$folder\" ] || for base in /var/tmp \"$HOME\"; do\n"
    "    case $durable$(stat -f -c %T \"$base\") in yestmpfs | yesramfs) continue ;; esac\n"
    "    mkdir -m 700 \"$base/$name\" || continue\n"
    "    : >\"$base/$name/$agent.new\" && chmod 700 \"$base/$name/$agent.new\"\n"
    "    if [ -x \"$base/$name/$agent.new\" ]; then folder=$base/$name; break; fi\n"
    "    rm -r \"$base/$name\"\n"
    "done\n"
    "[ -n \"$folder\" ] ||\n"
    "    refuse \"neither /var/tmp nor $HOME can keep a program${durable:+ across a boot}\"\n"
    "if [ -x \"$folder/$agent\" ]; then answer \"have $folder\"; else answer \"lack $folder\"; "
    "fi\n";

/* All the bytes are read even if the disk is full, so that the shell never sees any of them. */
static const char receive_script[] =
    "answer ready\n"
    "head -c $size | { cat >\"$folder/$agent.new\" || cat >/dev/null; }\n"
    "[ \"$(wc -c <\"$folder/$agent.new\")\" -eq $size ] && chmod 700 \"$folder/$agent.new\" &&\n"
    "    sync \"$folder/$agent.new\" && mv \"$folder/$agent.new\" \"$folder/$agent\" ||\n"
    "    { rm -f \"$folder/$agent\"*; rmdir \"$folder\"; refuse \"cannot write to $folder\"; }\n"
    "answer received\n";

/* An agent whose link was cut may still be running a trial, which would disturb the next. */
static const char start_script[] = BOOT_IS_AGENT
    "if [ -f \"$folder/pid\" ] && read -r old <\"$folder/pid\" && is_agent \"$old\"; then\n"
    "    kill \"$old\"\n"
    "    while is_agent \"$old\"; do sleep 1; done\n"
    "fi\n"
    "echo $$ >\"$folder/pid\"\n"
    "exec \"$folder/$agent\"\n";

bool session_init(struct session *session, struct target *target, struct error *err)
{
    const uint64_t tag = hash_bytes(target->address, strlen(target->address));
    const char *folder = checkpoint_text(target->checkpoint, FOLDER_KEY);

    session->folder = folder && *folder ? text_copy(folder) : NULL;
    session->target = target;
    session->name = text_format(SESSION_PREFIX "%s-%08" PRIx32, target->run_id, (uint32_t)tag);
    return ssh_address_parse(target->address, &session->address, err);
}

static bool is_this_machine(const char *boot_id)
{
    SCOPED(buf_release) struct buf ours = {0};
    struct error unreadable;

    /* What cannot be told apart from this machine must not be rebooted. */
    return !file_read(BOOT_ID_FILE, 64, &ours, &unreadable) || text_starts(buf_str(&ours), boot_id);
}

static bool hear_identity(struct session *session, char **arch, struct error *err)
{
    static const char script[] = "read -r boot <" BOOT_ID_FILE "; answer \"$(uname -sm) $boot\"";
    SCOPED(strlist_release) struct strlist words = {0};
    SCOPED(mem_free) char *answer = NULL;

    if (!ssh_shell_run(&session->shell, script, err) ||
        !ssh_shell_answer(&session->shell, LOG_IN_S, &answer, err))
        return false;
    strlist_split(&words, answer, " ");
    if (words.count != 3 || !text_equal(words.items[0], "Linux") || strchr(words.items[1], '/'))
        return error_set(err, ERROR_FAILED, "it is not Linux with /proc mounted, but '%s'", answer);
    text_assign(arch, words.items[1]);
    text_assign(&session->boot_id, words.items[2]);
    session->target->is_this_machine = is_this_machine(session->boot_id);
    return true;
}

bool session_log_in(struct session *session, char **arch, struct error *err)
{
    session_disconnect(session);
    const char *config = session->target->options->ssh_config;
    const bool logged_in = ssh_shell_open(&session->address, config, &session->shell, err) &&
                           hear_identity(session, arch, err);
    session->refusal = session->shell.refusal;
    if (logged_in)
        return true;
    session_disconnect(session);
    return error_wrap(err, "cannot log in to %s", session->address.name);
}

static bool may_reboot(const struct target *target)
{
    return target->can_boot && target->options->boot != BOOT_MANUAL;
}

static bool install_agent(struct session *session, const char *arch, struct error *err)
{
    SCOPED(mem_free) char *program = NULL;
    SCOPED(mem_free) char *answer = NULL;
    SCOPED(buf_release) struct buf bytes = {0};
    struct ssh_shell *shell = &session->shell;

    if (!target_agent_program(arch, true, &program, err) ||
        !file_read(program, SIZE_MAX, &bytes, err))
        return false;
    /* Named by content, so that a resume with a newer ktoll brings its own. */
    SCOPED(mem_free)
    char *script = text_format("name=%s durable=%s size=%zu agent=ktoll-agent-%08" PRIx32 "\n%s",
                               session->name, may_reboot(session->target) ? "yes" : "", bytes.size,
                               (uint32_t)hash_bytes(bytes.data, bytes.size), folder_script);
    if (!ssh_shell_run(shell, script, err) || !ssh_shell_answer(shell, STEP_S, &answer, err))
        return false;
    const char *folder = strchr(answer, '/');
    if (!folder)
        return error_set(err, ERROR_FAILED, "its shell answered '%s'", answer);
    text_assign(&session->folder, folder);
    checkpoint_save_text(session->target->checkpoint, folder, FOLDER_KEY);
    return text_starts(answer, "have") || (ssh_shell_run(shell, receive_script, err) &&
                                           ssh_shell_answer(shell, STEP_S, &answer, err) &&
                                           ssh_shell_send(shell, bytes.data, bytes.size, err) &&
                                           ssh_shell_answer(shell, STEP_S, &answer, err));
}

static bool open_link(struct session *session, struct error *err)
{
    const struct target *target = session->target;
    const int socket = session->shell.socket;

    if (!link_open(socket, socket, STEP_S, LEASE_S, &session->link, err))
        return err->kind != ERROR_INTERRUPTED && ssh_shell_explain(&session->shell, err);
    return !(target->can_boot || target->options->allow_knobs) ||
           link_allow_sudo(session->link, err);
}

bool session_start_agent(struct session *session, const char *arch, struct error *err)
{
    if (install_agent(session, arch, err) && ssh_shell_run(&session->shell, start_script, err) &&
        open_link(session, err))
        return true;
    session_disconnect(session);
    return error_wrap(err, "cannot start the agent on %s", session->address.name);
}

bool session_connect(struct session *session, struct error *err)
{
    SCOPED(mem_free) char *arch = NULL;

    return (session->link && !link_is_broken(session->link)) ||
           (session_log_in(session, &arch, err) && session_start_agent(session, arch, err));
}

void session_disconnect(struct session *session)
{
    const bool was_working = session->link && !link_is_broken(session->link);

    link_close(session->link, &session->target->not_put_back);
    session->link = NULL;
    /* ssh ends with the agent's guardian, which has then put everything back. */
    if (was_working)
        child_wait(&session->shell.ssh, 5);
    ssh_shell_close(&session->shell);
}

struct boot_host session_machine(const struct session *session)
{
    return (struct boot_host){session->link, session->name, session->folder};
}

bool session_remove_folder(struct session *session, struct error *err)
{
    if (!session_connect(session, err) || !link_remove(session->link, session->folder, err))
        return false;
    text_assign(&session->folder, NULL);
    checkpoint_save_text(session->target->checkpoint, "", FOLDER_KEY);
    return true;
}

void session_release(struct session *session)
{
    session_disconnect(session);
    ssh_address_release(&session->address);
    free(session->name);
    free(session->folder);
    free(session->boot_id);
}
