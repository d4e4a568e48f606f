/* The way to an agent on one host: ssh, a private folder there, and the link. */
#pragma once

#include "target/boot/boot_host.h"
#include "target/ssh/shell.h"
#include "target/target.h"

/* What the names of private folders start with. */
#define SESSION_PREFIX "ktoll-host-"

/* Owns all but `target`. */
struct session {
    struct target *target;
    struct ssh_address address;
    char *name;    /* of the private folder; the same after a resume */
    char *folder;  /* its path while it exists, from before a resume too; else NULL */
    char *boot_id; /* as last seen */
    struct ssh_shell shell;
    enum ssh_refusal refusal; /* of the last login */
    struct link *link;        /* NULL unless connected */
};

bool session_init(struct session *session, struct target *target, struct error *err);

/* Logs in, and sets `boot_id` and the target's `is_this_machine`. Leaves nothing on the host. */
bool session_log_in(struct session *session, char **arch, struct error *err);
/* Follows that: copies the agent unless it is there, ends any that a lost connection left, and
 * starts it. */
bool session_start_agent(struct session *session, const char *arch, struct error *err);
/* Both, unless it is connected. */
bool session_connect(struct session *session, struct error *err);
void session_disconnect(struct session *session);

/* Holds while connected. */
struct boot_host session_machine(const struct session *session);

bool session_remove_folder(struct session *session, struct error *err);
void session_release(struct session *session);
