/* One ssh process, with a POSIX shell at its far end that reads commands from it. The user's login
 * shell sees only "exec sh", so its own quoting rules never matter. */
#pragma once

#include "base/child.h"
#include "target/ssh/address.h"

enum ssh_refusal {
    SSH_NOT_REFUSED,
    SSH_BAD_HOST_KEY, /* no waiting will cure it */
    SSH_DENIED,       /* which shows that the host is up */
};

/* All zeros is closed. */
struct ssh_shell {
    struct child ssh;
    int socket;               /* ssh's standard input and output */
    int complaints;           /* a file that holds its standard error */
    enum ssh_refusal refusal; /* once explained */
};

/* `config` is a file for ssh -F, or NULL. KTOLL_SSH, a shell line, stands in for "ssh". */
bool ssh_shell_open(const struct ssh_address *address, const char *config, struct ssh_shell *out,
                    struct error *err);

/* Has the shell run `script`. It has read all of it before it starts, so the script may take over
 * the stream. */
bool ssh_shell_run(struct ssh_shell *shell, const char *script, struct error *err);
bool ssh_shell_send(struct ssh_shell *shell, const void *bytes, size_t size, struct error *err);
/* The next text that a script gave to `answer`, amid whatever else a login prints; new. Text given
 * to `refuse` is an error. */
bool ssh_shell_answer(struct ssh_shell *shell, double timeout_s, char **out, struct error *err);

/* Adds what ssh has said, and the remedy where there is a known one; always false. */
bool ssh_shell_explain(struct ssh_shell *shell, struct error *err);
void ssh_shell_close(struct ssh_shell *shell);
