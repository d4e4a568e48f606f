#include "agent/job/cgroup.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

static void read_lines(const char *path, struct strlist *lines)
{
    SCOPED(buf_release) struct buf text = {0};
    struct error ignored;

    if (file_read(path, 16 << 20, &text, &ignored))
        strlist_split(lines, buf_str(&text), "\n");
}

/* A process's place in the cgroup2 hierarchy; new, or NULL. */
static char *place_of(pid_t pid)
{
    SCOPED(mem_free) char *path = text_format("/proc/%d/cgroup", pid);
    SCOPED(strlist_release) struct strlist lines = {0};

    read_lines(path, &lines);
    for (size_t i = 0; i < lines.count; i++) {
        if (text_starts(lines.items[i], "0::"))
            return text_copy(lines.items[i] + strlen("0::"));
    }
    return NULL;
}

static char *find_home(void)
{
    enum { ROOT_COLUMN = 3, MOUNT_COLUMN = 4 };
    SCOPED(mem_free) char *place = place_of(getpid());
    SCOPED(strlist_release) struct strlist mounts = {0};

    read_lines("/proc/self/mountinfo", &mounts);
    for (size_t i = 0; place && i < mounts.count; i++) {
        SCOPED(strlist_release) struct strlist columns = {0};

        strlist_split(&columns, mounts.items[i], " ");
        if (!strstr(mounts.items[i], " - cgroup2 ") || columns.count <= MOUNT_COLUMN)
            continue;
        const char *root = columns.items[ROOT_COLUMN];
        if (!text_starts(place, root))
            continue;
        char *home = text_format("%s/%s", columns.items[MOUNT_COLUMN], place + strlen(root));
        SCOPED(mem_free) char *procs = text_format("%s/cgroup.procs", home);
        if (access(home, W_OK) == 0 && access(procs, W_OK) == 0)
            return home;
        free(home);
    }
    return NULL;
}

const char *cgroup_home(void)
{
    static char *home;
    static bool sought;

    if (!sought)
        home = find_home();
    sought = true;
    return home;
}

bool cgroup_create(const char *path, int *freeze_fd, struct error *err)
{
    SCOPED(mem_free) char *freeze = text_format("%s/cgroup.freeze", path);

    if (mkdir(path, 0700) < 0)
        return error_errno(err, ERROR_FAILED, "cannot create the cgroup '%s'", path);
    *freeze_fd = open(freeze, O_WRONLY | O_CLOEXEC);
    if (*freeze_fd >= 0)
        return true;
    error_record_errno(err, ERROR_FAILED, "cannot open '%s'", freeze);
    rmdir(path);
    return false;
}

bool cgroup_freeze(int freeze_fd, bool frozen)
{
    return pwrite(freeze_fd, frozen ? "1" : "0", 1, 0) == 1;
}

bool cgroup_holds(const char *path, pid_t pid)
{
    SCOPED(mem_free) char *place = place_of(pid);
    SCOPED(mem_free) char *folder = place ? text_format("%s/", place) : NULL;
    SCOPED(mem_free) char *name = text_format("%s/", strrchr(path, '/'));

    return !folder || strstr(folder, name);
}

void cgroup_destroy(const char *path)
{
    SCOPED(mem_free) char *procs = text_format("%s/cgroup.procs", path);
    const double deadline = clock_now() + 2;

    /* SIGKILL reaches frozen processes too. */
    while (rmdir(path) < 0 && errno == EBUSY && clock_now() < deadline) {
        SCOPED(strlist_release) struct strlist pids = {0};

        read_lines(procs, &pids);
        for (size_t i = 0; i < pids.count; i++) {
            const pid_t pid = (pid_t)strtol(pids.items[i], NULL, 10);

            if (pid > 0)
                kill(pid, SIGKILL);
        }
        usleep(1000);
    }
}
