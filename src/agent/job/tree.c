#include "agent/job/tree.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "protocol/task_state.h"

void pids_release(struct pids *pids)
{
    free(pids->items);
}

static int by_pid(const void *a, const void *b)
{
    return *(const pid_t *)a - *(const pid_t *)b;
}

void list_pids(const char *folder, struct pids *out)
{
    DIR *dir = opendir(folder);

    for (const struct dirent *entry; dir && (entry = readdir(dir));) {
        const pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

        if (pid > 0)
            *VEC_ADD(out) = pid;
    }
    if (dir)
        closedir(dir);
    if (out->count)
        qsort(out->items, out->count, sizeof *out->items, by_pid);
}

static void list_threads(pid_t pid, struct pids *out)
{
    char path[32];

    snprintf(path, sizeof path, "/proc/%d/task", pid);
    list_pids(path, out);
}

static bool read_task_file(pid_t pid, pid_t thread, const char *name, struct buf *out)
{
    char path[64];

    if (thread)
        snprintf(path, sizeof path, "/proc/%d/task/%d/%s", pid, thread, name);
    else
        snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    SCOPED(fd_close) int fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd >= 0 && fd_read_some(fd, 1 << 20, out);
}

static bool read_stat(pid_t pid, pid_t thread, struct process *out)
{
    SCOPED(buf_release) struct buf text = {0};

    return read_task_file(pid, thread, "stat", &text) && process_parse(buf_str(&text), pid, out);
}

bool process_read(pid_t pid, struct process *out)
{
    return read_stat(pid, 0, out);
}

static bool is_stranger(const struct tree *tree, pid_t pid)
{
    return tree->strangers.count &&
           bsearch(&pid, tree->strangers.items, tree->strangers.count, sizeof pid, by_pid);
}

enum kinship { MEMBER, STRANGER, UNDECIDED };

/* `fresh` ascends by pid, which is its first member. */
static enum kinship kinship_of(const struct tree *tree, const struct process *fresh, size_t count,
                               const struct process *process)
{
    for (size_t depth = 0; process && depth <= count; depth++) {
        if (process->parent == tree->root)
            return MEMBER;
        if (process->parent == 0 || is_stranger(tree, process->parent))
            return STRANGER;
        process = bsearch(&process->parent, fresh, count, sizeof *fresh, by_pid);
    }
    /* A parent ended during the scan, or is hidden from us. */
    return UNDECIDED;
}

void tree_scan(struct tree *tree)
{
    SCOPED(pids_release) struct pids all = {0};
    struct pids strangers = {0};
    size_t count = 0;

    list_pids("/proc", &all);
    SCOPED(mem_free) struct process *fresh = mem_resize(NULL, all.count, sizeof *fresh);
    for (size_t i = 0; i < all.count; i++) {
        if (is_stranger(tree, all.items[i]))
            *VEC_ADD(&strangers) = all.items[i];
        else if (read_stat(all.items[i], 0, &fresh[count]))
            count++;
    }
    tree->members.count = 0;
    for (size_t i = 0; i < count; i++) {
        const enum kinship kinship = kinship_of(tree, fresh, count, &fresh[i]);

        if (kinship == MEMBER)
            *VEC_ADD(&tree->members) = fresh[i];
        else if (kinship == STRANGER)
            *VEC_ADD(&strangers) = fresh[i].pid;
    }
    if (strangers.count)
        qsort(strangers.items, strangers.count, sizeof *strangers.items, by_pid);
    free(tree->strangers.items);
    tree->strangers.items = strangers.items;
    tree->strangers.count = strangers.count;
    tree->strangers.capacity = strangers.capacity;
}

void tree_learn_strangers(struct tree *tree, const struct tree *whole)
{
    tree->strangers.count = 0;
    for (size_t i = 0; i < whole->strangers.count; i++)
        *VEC_ADD(&tree->strangers) = whole->strangers.items[i];
}

void tree_release(struct tree *tree)
{
    free(tree->members.items);
    free(tree->strangers.items);
    *tree = (struct tree){0};
}

static uint32_t runnable_threads(struct tree *tree, const struct process *process)
{
    SCOPED(pids_release) struct pids threads = {0};
    struct process thread;
    uint32_t count = 0;

    if (process->threads > 1)
        list_threads(process->pid, &threads);
    else
        *VEC_ADD(&threads) = process->pid;
    for (size_t i = 0; i < threads.count; i++) {
        if (read_stat(process->pid, threads.items[i], &thread) && thread.state == 'R') {
            tree->busy_process = process->pid;
            tree->busy_thread = threads.items[i];
            count++;
        }
    }
    return count;
}

uint32_t tree_runnable_threads(struct tree *tree)
{
    uint32_t count = 0;

    for (size_t i = 0; i < tree->members.count; i++)
        count += runnable_threads(tree, &tree->members.items[i]);
    return count;
}

bool tree_is_still_busy(const struct tree *tree)
{
    struct process thread;

    return tree->busy_thread && read_stat(tree->busy_process, tree->busy_thread, &thread) &&
           thread.state == 'R';
}

void inodes_release(struct inodes *inodes)
{
    free(inodes->items);
}

void tree_sockets(const struct tree *tree, struct inodes *out)
{
    for (size_t i = 0; i < tree->members.count; i++) {
        SCOPED(pids_release) struct pids descriptors = {0};
        char path[64];
        struct stat info;

        snprintf(path, sizeof path, "/proc/%d/fd", tree->members.items[i].pid);
        list_pids(path, &descriptors);
        for (size_t j = 0; j < descriptors.count; j++) {
            snprintf(path, sizeof path, "/proc/%d/fd/%d", tree->members.items[i].pid,
                     descriptors.items[j]);
            if (stat(path, &info) == 0 && S_ISSOCK(info.st_mode))
                *VEC_ADD(out) = info.st_ino;
        }
    }
}

void tree_signal(const struct tree *tree, int signal_number)
{
    for (size_t i = 0; i < tree->members.count; i++)
        kill(tree->members.items[i].pid, signal_number);
}

static uint64_t number_field(const struct buf *text, const char *key)
{
    SCOPED(mem_free) char *value = text_field(buf_str(text), key);

    return value ? strtoull(value, NULL, 10) : 0;
}

/* /proc rounds times down to 10 ms; the process's CPU clock supplies the rest. */
static void add_times(const struct process *process, struct job_usage *usage)
{
    const double user_s = (double)process->user_ticks * process_tick_s();
    const double sys_s = (double)process->sys_ticks * process_tick_s();
    double exact_s;
    const double rest_s = clock_cpu_of(process->pid, &exact_s) ? exact_s - user_s - sys_s : 0;

    usage->user_s += user_s + rest_s / 2 + process->children.user_s;
    usage->sys_s += sys_s + rest_s / 2 + process->children.sys_s;
}

static void add_process_usage(const struct process *process, struct job_usage *usage)
{
    SCOPED(pids_release) struct pids threads = {0};
    SCOPED(buf_release) struct buf text = {0};

    add_times(process, usage);
    usage->minor_faults += process->minor_faults + process->children.minor_faults;
    usage->major_faults += process->major_faults + process->children.major_faults;
    read_task_file(process->pid, 0, "io", &text);
    usage->read_bytes += number_field(&text, "read_bytes");
    list_threads(process->pid, &threads);
    for (size_t i = 0; i < threads.count; i++) {
        buf_truncate(&text, 0);
        read_task_file(process->pid, threads.items[i], "status", &text);
        usage->voluntary_switches += number_field(&text, "voluntary_ctxt_switches");
        usage->involuntary_switches += number_field(&text, "nonvoluntary_ctxt_switches");
        const uint64_t peak = number_field(&text, "VmHWM") * 1024;
        if (peak > usage->max_rss_bytes)
            usage->max_rss_bytes = peak;
    }
}

void tree_add_usage(const struct tree *tree, struct job_usage *usage)
{
    for (size_t i = 0; i < tree->members.count; i++)
        add_process_usage(&tree->members.items[i], usage);
}

uint32_t tree_thread_states(const struct tree *tree, struct strlist *out)
{
    uint32_t count = 0;

    for (size_t i = 0; i < tree->members.count; i++) {
        SCOPED(pids_release) struct pids threads = {0};
        const pid_t pid = tree->members.items[i].pid;

        list_threads(pid, &threads);
        for (size_t j = 0; j < threads.count; j++) {
            SCOPED(buf_release) struct buf status = {0};
            SCOPED(buf_release) struct buf state = {0};

            /* A thread on its way out has no memory, and may have lost its other lines too. */
            if (!read_task_file(pid, threads.items[j], "status", &status) ||
                number_field(&status, "VmSize") == 0)
                continue;
            task_state_of_thread(&state, threads.items[j], buf_str(&status));
            strlist_intern(out, buf_str(&state));
            count++;
        }
    }
    return count;
}

static bool is_alive(const struct process *process)
{
    return process->state != 'Z' || process->threads > 1;
}

/* Returns how many living members were in none of the `settled` states. */
static uint32_t signal_members(struct tree *tree, int signal_number, const char *settled)
{
    uint32_t count = 0;

    tree_scan(tree);
    for (size_t i = 0; i < tree->members.count; i++) {
        const struct process *member = &tree->members.items[i];

        if (is_alive(member) && !strchr(settled, member->state)) {
            kill(member->pid, signal_number);
            count++;
        }
    }
    return count;
}

void tree_freeze(struct tree *tree, bool frozen)
{
    const double deadline = clock_now() + 0.25;

    if (!frozen) {
        signal_members(tree, SIGCONT, "");
        return;
    }
    /* Again, for those that were being born meanwhile. */
    while (signal_members(tree, SIGSTOP, "Tt") > 0 && clock_now() < deadline)
        usleep(200);
}

void usage_add_rusage(struct job_usage *usage, const struct rusage *more)
{
    const uint64_t peak = (uint64_t)more->ru_maxrss * 1024;

    usage->user_s += (double)more->ru_utime.tv_sec + (double)more->ru_utime.tv_usec * 1e-6;
    usage->sys_s += (double)more->ru_stime.tv_sec + (double)more->ru_stime.tv_usec * 1e-6;
    usage->voluntary_switches += (uint64_t)more->ru_nvcsw;
    usage->involuntary_switches += (uint64_t)more->ru_nivcsw;
    usage->minor_faults += (uint64_t)more->ru_minflt;
    usage->major_faults += (uint64_t)more->ru_majflt;
    usage->read_bytes += (uint64_t)more->ru_inblock * 512;
    if (peak > usage->max_rss_bytes)
        usage->max_rss_bytes = peak;
}

/* A process's figures hold its reaped children's; its thread's do not, and hold our first read. */
void usage_read_reaped_io(struct job_usage *usage)
{
    SCOPED(buf_release) struct buf all = {0};
    SCOPED(buf_release) struct buf own = {0};

    if (!read_task_file(getpid(), 0, "io", &all) || !read_task_file(getpid(), getpid(), "io", &own))
        return;
    usage->bytes_in = number_field(&all, "rchar") + all.size - number_field(&own, "rchar");
    usage->bytes_out = number_field(&all, "wchar") - number_field(&own, "wchar");
}

/* True once there is no child left. */
static bool reap_ended(struct job_usage *usage)
{
    struct rusage used;
    pid_t pid;

    while ((pid = wait4(-1, NULL, WNOHANG | __WALL, &used)) > 0) {
        if (usage)
            usage_add_rusage(usage, &used);
    }
    return pid < 0 && errno == ECHILD;
}

uint32_t tree_end_descendants(struct job_usage *usage)
{
    SCOPED(tree_release) struct tree tree = {.root = getpid()};
    /* One that is stuck in the kernel, or belongs to another user, must not hang us. */
    const double deadline = clock_now() + 20;
    uint32_t most = 0;

    while (!reap_ended(usage) && clock_now() < deadline) {
        const uint32_t alive = signal_members(&tree, SIGKILL, "");

        most = alive > most ? alive : most;
        usleep(300);
    }
    return most;
}
