#include "target/ssh/shell.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#define ANSWER "ktoll-answer:"
#define REFUSAL "ktoll-refusal:"

enum { STALL_S = 120, LONGEST_LINE = 8192, COMPLAINTS_SHOWN = 1500 };

/* Nobody is there to answer a prompt. A shared connection would outlive a reboot as a dead one,
 * and would not send these keep-alives. */
static const char *const options[] = {
    "BatchMode=yes",           "ControlPath=none",      "ServerAliveInterval=10",
    "ServerAliveCountMax=4",   "RemoteCommand=none",    "RequestTTY=no",
    "ClearAllForwardings=yes", "PermitLocalCommand=no", "ForwardX11=no",
};

static void build_command(const struct ssh_address *address, const char *config,
                          struct strlist *argv)
{
    const char *custom = getenv("KTOLL_SSH");

    if (custom && *custom) {
        strlist_add_all(argv, "sh", "-c", NULL);
        strlist_addf(argv, "exec %s \"$@\"", custom);
    }
    strlist_add(argv, "ssh");
    if (config)
        strlist_add_all(argv, "-F", config, NULL);
    for (size_t i = 0; i < COUNT_OF(options); i++)
        strlist_add_all(argv, "-o", options[i], NULL);
    if (address->user)
        strlist_add_all(argv, "-l", address->user, NULL);
    if (address->port)
        strlist_add_all(argv, "-p", address->port, NULL);
    strlist_add_all(argv, "--", address->host, "exec sh", NULL);
}

bool ssh_shell_open(const struct ssh_address *address, const char *config, struct ssh_shell *out,
                    struct error *err)
{
    SCOPED(strlist_release) struct strlist argv = {0};
    struct ssh_shell shell = {.complaints = memfd_create("ssh-errors", MFD_CLOEXEC)};
    int ends[2];

    if (shell.complaints < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0) {
        fd_close(&shell.complaints);
        return error_errno(err, ERROR_FAILED, "cannot start ssh");
    }
    shell.socket = ends[0];
    build_command(address, config, &argv);
    const struct child_setup setup = {.argv = &argv,
                                      .input = ends[1],
                                      .output = ends[1],
                                      .errors = shell.complaints,
                                      .own_session = true,
                                      .death_signal = SIGTERM};
    const bool started = child_start(&setup, &shell.ssh, err);
    close(ends[1]);
    if (!started) {
        close(shell.socket);
        close(shell.complaints);
        return false;
    }
    *out = shell;
    return true;
}

static bool await(struct ssh_shell *shell, short event, double deadline, struct error *err)
{
    struct pollfd ready = {.fd = shell->socket, .events = event};
    const enum wait_outcome outcome = clock_poll(&ready, 1, deadline);

    if (outcome == WAIT_INTERRUPTED)
        return error_set(err, ERROR_INTERRUPTED, "interrupted");
    if (outcome == WAIT_READY)
        return true;
    error_record(err, ERROR_FAILED, "it does not answer");
    return ssh_shell_explain(shell, err);
}

static bool ended(struct ssh_shell *shell, struct error *err)
{
    error_record(err, ERROR_FAILED, "ssh ended");
    return ssh_shell_explain(shell, err);
}

bool ssh_shell_send(struct ssh_shell *shell, const void *bytes, size_t size, struct error *err)
{
    for (size_t done = 0; done < size;) {
        if (!await(shell, POLLOUT, clock_now() + STALL_S, err))
            return false;
        const ssize_t sent = send(shell->socket, (const char *)bytes + done, size - done,
                                  MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent < 0 && errno != EAGAIN && errno != EINTR)
            return ended(shell, err);
        done += sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

bool ssh_shell_run(struct ssh_shell *shell, const char *script, struct error *err)
{
    SCOPED(mem_free)
    char *block = text_format("{ answer() { printf '\\n" ANSWER "%%s\\n' \"$*\"; }\n"
                              "refuse() { printf '\\n" REFUSAL "%%s\\n' \"$*\"; exit 1; }\n"
                              "%s\n}\n",
                              script);

    return ssh_shell_send(shell, block, strlen(block), err);
}

/* A byte at a time, since what follows the line may be the agent's. */
static bool read_line(struct ssh_shell *shell, double deadline, struct buf *line, struct error *err)
{
    buf_truncate(line, 0);
    for (char c = 0; await(shell, POLLIN, deadline, err);) {
        if (read(shell->socket, &c, 1) != 1)
            return ended(shell, err);
        if (clock_now() > deadline)
            return error_set(err, ERROR_FAILED, "its login prints without end");
        if (c == '\n')
            return true;
        if (line->size < LONGEST_LINE)
            buf_putc(line, c);
    }
    return false;
}

bool ssh_shell_answer(struct ssh_shell *shell, double timeout_s, char **out, struct error *err)
{
    const double deadline = clock_now() + timeout_s;
    SCOPED(buf_release) struct buf line = {0};

    while (read_line(shell, deadline, &line, err)) {
        SCOPED(buf_release) struct buf text = {0};

        text_printable(&text, buf_str(&line), false);
        if (text_starts(buf_str(&text), ANSWER)) {
            text_assign(out, buf_str(&text) + strlen(ANSWER));
            return true;
        }
        if (text_starts(buf_str(&text), REFUSAL)) {
            error_record(err, ERROR_FAILED, "%s", buf_str(&text) + strlen(REFUSAL));
            return ssh_shell_explain(shell, err);
        }
    }
    return false;
}

bool ssh_shell_explain(struct ssh_shell *shell, struct error *err)
{
    SCOPED(strlist_release) struct strlist lines = {0};
    char tail[COMPLAINTS_SHOWN + 1] = "";

    child_wait(&shell->ssh, 0.5);
    const off_t size = lseek(shell->complaints, 0, SEEK_END);
    if (pread(shell->complaints, tail, COMPLAINTS_SHOWN,
              size > COMPLAINTS_SHOWN ? size - COMPLAINTS_SHOWN : 0) > 0)
        strlist_split(&lines, tail, "\r\n");
    for (size_t i = 0; i < lines.count; i++) {
        SCOPED(buf_release) struct buf line = {0};

        text_printable(&line, lines.items[i], false);
        error_add_line(err, "  %s", buf_str(&line));
    }
    if (strstr(tail, "Host key verification failed")) {
        shell->refusal = SSH_BAD_HOST_KEY;
        error_add_line(err, "Log in once with ssh itself, and check the host's key there.");
    } else if (strstr(tail, "Permission denied (") ||
               strstr(tail, "Too many authentication failures")) {
        shell->refusal = SSH_DENIED;
        error_add_line(err, "ktoll cannot type a password: use a key, with ssh-agent if it has a "
                            "passphrase.");
    }
    return false;
}

void ssh_shell_close(struct ssh_shell *shell)
{
    if (shell->ssh.pid == 0)
        return;
    close(shell->socket);
    close(shell->complaints);
    child_stop(&shell->ssh, 2);
    *shell = (struct ssh_shell){0};
}
