#include "target/qemu/share.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

enum { HELP_TIMEOUT_S = 30 };

/* glibc has mount_setattr only from 2.36. The number is the same on x86-64 and arm64. */
static bool make_all_mounts_read_only(void)
{
    enum { MOUNT_SETATTR = 442, WHOLE_TREE = 0x8000, READ_ONLY = 1 };
    const struct {
        uint64_t set, clear, propagation, user_namespace;
    } change = {.set = READ_ONLY, .propagation = MS_PRIVATE};

    return syscall(MOUNT_SETATTR, AT_FDCWD, "/", WHOLE_TREE, &change, sizeof change) == 0;
}

/* Written out beforehand: a forked child may not format. */
struct confinement {
    char uid_map[32], gid_map[32];
};

static bool write_text(const char *path, const char *text)
{
    SCOPED(fd_close) int fd = open(path, O_WRONLY | O_CLOEXEC);

    return fd >= 0 && fd_write_all(fd, text, strlen(text));
}

static bool confine(void *context)
{
    const struct confinement *maps = context;

    if (unshare(CLONE_NEWNS) < 0 &&
        (unshare(CLONE_NEWUSER | CLONE_NEWNS) < 0 || !write_text("/proc/self/setgroups", "deny") ||
         !write_text("/proc/self/uid_map", maps->uid_map) ||
         !write_text("/proc/self/gid_map", maps->gid_map)))
        return false;
    return make_all_mounts_read_only();
}

static bool start_confined(struct child_setup setup, struct child *out, struct error *err)
{
    struct confinement maps;

    snprintf(maps.uid_map, sizeof maps.uid_map, "0 %u 1", geteuid());
    snprintf(maps.gid_map, sizeof maps.gid_map, "0 %u 1", getegid());
    setup.own_session = true;
    setup.death_signal = SIGKILL;
    setup.before_exec = confine;
    setup.context = &maps;
    return child_start(&setup, out, err);
}

/* Ubuntu's AppArmor grants such a namespace, but no capability inside it. */
static bool explain_confinement(struct error *err)
{
    SCOPED(buf_release) struct buf restricted = {0};
    struct error absent;

    error_prefix(err, "a read-only virtiofsd needs Linux 5.12, and root or user namespaces");
    if (geteuid() != 0 &&
        file_read("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", 1, &restricted,
                  &absent) &&
        text_equal(buf_str(&restricted), "1"))
        error_add_line(err, "AppArmor restricts user namespaces here. Run ktoll as root, or have "
                            "root allow them to ktoll: see docs/install.md.");
    return false;
}

/* In the spelling that both QEMU's own virtiofsd and its successor take. */
static bool add_arguments(const char *server, struct strlist *out, struct error *err)
{
    static const char one_file_system[] = "--no-announce-submounts";
    SCOPED(strlist_release) struct strlist ask = {0};
    SCOPED(buf_release) struct buf help = {0};
    struct rlimit files = {0};
    int status = 0;

    strlist_add_all(&ask, server, "--help", NULL);
    if (!child_capture(&ask, HELP_TIMEOUT_S, &help, &status, err))
        return false;
    strlist_add_all(out, server, "-o", "source=/", "-o", "cache=always", "-o", "sandbox=chroot",
                    NULL);
    /* An overlay does not cross the mounts beneath it. */
    if (strstr(buf_str(&help), one_file_system))
        strlist_add(out, one_file_system);
    /* It holds each file that the guest has looked up, and by default asks for more than it may. */
    getrlimit(RLIMIT_NOFILE, &files);
    strlist_addf(out, "--rlimit-nofile=%llu", (unsigned long long)files.rlim_max);
    return true;
}

bool share_find_server(struct strlist *out, struct error *err)
{
    const char *chosen = getenv("KTOLL_VIRTIOFSD"), *path = getenv("PATH");
    SCOPED(mem_free)
    char *search = text_format("/usr/libexec:/usr/lib/qemu:/usr/lib:%s", path ? path : "/bin");
    SCOPED(mem_free) char *server = program_find(chosen ? chosen : "virtiofsd", search);
    SCOPED(strlist_release) struct strlist argv = {0};
    struct child trial = {0};

    if (!server && chosen)
        return error_set(err, ERROR_FAILED, "KTOLL_VIRTIOFSD is '%s', which is no program", chosen);
    if (!server)
        return error_set(err, ERROR_FAILED, "virtiofsd is not installed");
    strlist_add_all(&argv, server, "--version", NULL);
    const struct child_setup setup = {.argv = &argv, .input = -1, .output = -1, .errors = -1};
    if (!start_confined(setup, &trial, err))
        return explain_confinement(err);
    child_stop(&trial, 0);
    return add_arguments(server, out, err);
}

/* The socket has a name, in a private folder, only until we have connected to it. */
static bool connect_privately(int listener, int client, struct error *err)
{
    char folder[] = "/tmp/ktoll-share-XXXXXX";
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    if (!mkdtemp(folder))
        return error_errno(err, ERROR_FAILED, "cannot make a folder in /tmp");
    snprintf(address.sun_path, sizeof address.sun_path, "%s/socket", folder);
    const bool connected = bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
                           listen(listener, 1) == 0 &&
                           connect(client, (struct sockaddr *)&address, sizeof address) == 0;
    if (!connected)
        error_record_errno(err, ERROR_FAILED, "cannot make a socket for virtiofsd");
    unlink(address.sun_path);
    rmdir(folder);
    return connected;
}

bool share_start(const struct strlist *server, int log, struct child *out, int *connection,
                 struct error *err)
{
    SCOPED(fd_close) int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    SCOPED(fd_close) int client = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    SCOPED(strlist_release) struct strlist argv = {0};

    if (!connect_privately(listener, client, err))
        return false;
    strlist_extend(&argv, server);
    strlist_addf(&argv, "--fd=%d", listener);
    const struct child_setup setup = {.argv = &argv,
                                      .input = -1,
                                      .output = log,
                                      .errors = log,
                                      .keep = &listener,
                                      .keep_count = 1};
    if (!start_confined(setup, out, err))
        return false;
    *connection = fd_take(&client);
    return true;
}
