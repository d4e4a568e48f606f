/* Taking a host down in good order, and waiting for it. */
#pragma once

#include "target/ssh/session.h"

/* Owns its string. All zeros is a host that nobody is waiting for. */
struct restart {
    char *left_boot; /* the id of a boot that was told to end, until another is seen */
    bool answers;    /* the last attempt got as far as a login, granted or denied */
    bool was_reset;  /* the last wait ended only after the reset command */
    unsigned resets; /* since ktoll started */
    bool is_watched; /* left alone, it goes back to its default boot: see boot/watch.h */
    bool given_up;
    bool has_rebooted; /* from the first shutdown until the host has been put back */
};

struct restart restart_recall(const struct checkpoint *checkpoint);
/* How long a host may be away. */
double restart_patience_s(const struct target *target);
/* Starts the shutdown that systemd calls `verb`, and disconnects. */
bool restart_begin(struct restart *restart, struct session *session, const char *verb,
                   struct error *err);
/* Connects to any boot but the one that was left. After the deadline it runs the user's reset
 * command, if the host is silent and this run has rebooted it, and waits once more. Without that
 * command it waits once more for a silent host that is watched. */
bool restart_await(struct restart *restart, struct session *session, struct error *err);
/* The host has been put back: a resume starts as if it had never been rebooted. */
void restart_forget(struct restart *restart, struct session *session);
