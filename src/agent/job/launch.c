#include "agent/job/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/facts.h"
#include "agent/guest/mark.h"
#include "agent/job/switches.h"
#include "base/child.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "protocol/filter.h"
#include "protocol/pace.h"
#include "protocol/sandbox_calls.h"

/* All that the child needs, made beforehand: it shares our memory until exec. */
struct prepared {
    const struct job *job;
    bool marked, output_in_memory;
    char *program;
    char **env; /* borrows its strings */
    char *tunables, *outsider;
    struct filter filter;
    cpu_set_t cpus;
    int input, output, pace, cgroup_procs;
    /* Set by a child that fails. */
    const char *failed_step;
    enum error_kind failed_kind;
    int failed_errno;
};

static void prepared_release(struct prepared *prepared)
{
    free(prepared->program);
    free(prepared->env);
    free(prepared->tunables);
    free(prepared->outsider);
    filter_release(&prepared->filter);
    fd_close(&prepared->input);
    fd_close(&prepared->output);
    fd_close(&prepared->cgroup_procs);
}

static char **merge_environment(const struct strlist *changes)
{
    size_t count = 0;

    while (environ[count])
        count++;
    char **env = mem_new(count + changes->count + 2, sizeof *env); /* one for ask_glibc */
    memcpy(env, environ, count * sizeof *env);
    for (size_t i = 0; i < changes->count; i++) {
        char *change = changes->items[i];
        const size_t name_size = strcspn(change, "=");
        size_t kept = 0;

        for (size_t j = 0; j < count; j++) {
            if (strncmp(env[j], change, name_size) != 0 || env[j][name_size] != '=')
                env[kept++] = env[j];
        }
        count = kept;
        if (change[name_size])
            env[count++] = change;
    }
    env[count] = NULL;
    return env;
}

/* exec ends a shadow stack, so only the new program's C library can turn one on. */
static void ask_glibc(struct prepared *prepared, bool shadow_stack)
{
    static const char name[] = TUNABLES_VARIABLE "=";
    char **entry = prepared->env;

    while (*entry && !text_starts(*entry, name))
        entry++;
    prepared->tunables = switches_tunables(*entry ? *entry + strlen(name) : NULL, shadow_stack);
    if (!*entry)
        entry[1] = NULL;
    *entry = prepared->tunables;
}

static char *search_path(const char *name, const char *search, struct strmap *found)
{
    SCOPED(mem_free) char *key = text_format("%s/%s", search ? search : "", name);
    const char *known = found ? strmap_get(found, key) : NULL;
    char *program = known ? text_copy(known) : program_find(name, search);

    if (found && program && !known)
        strmap_set(found, key, program);
    return program;
}

static bool find_program(struct prepared *prepared, struct strmap *found, struct error *err)
{
    const char *name = prepared->job->argv.items[0], *search = NULL;

    for (char **entry = prepared->env; *entry; entry++) {
        if (text_starts(*entry, "PATH="))
            search = *entry + strlen("PATH=");
    }
    prepared->program = strchr(name, '/') ? text_copy(name) : search_path(name, search, found);
    if (prepared->program)
        return true;
    if (strpbrk(name, " |;<>"))
        return error_set(err, ERROR_FAILED,
                         "cannot find the program '%s'; a shell line needs: sh -c 'LINE'", name);
    return error_set(err, ERROR_FAILED,
                     "cannot find the program '%s' on PATH; install it, or give its path", name);
}

static bool drops_user(const struct job *job)
{
    return job->uid > 0 && geteuid() == 0;
}

static int open_output(const struct job *job)
{
    const int flags = O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC;
    struct stat info;

    if (!job->output)
        return open("/dev/null", O_WRONLY | O_CLOEXEC);
    /* Not truncated: ext4 flushes such a file to disk, during some later trial. */
    if (lstat(job->output, &info) == 0 && S_ISREG(info.st_mode) && info.st_size > 0)
        unlink(job->output);
    int fd = open(job->output, flags, 0600);
    if (fd >= 0 && drops_user(job) && fchown(fd, job->uid, job->gid) < 0)
        fd_close(&fd);
    return fd;
}

static int open_memory_output(void)
{
    int fd = memfd_create("output", MFD_CLOEXEC);

    if (fd >= 0 && fcntl(fd, F_SETFL, O_APPEND) < 0)
        fd_close(&fd);
    return fd;
}

static bool prepare(const struct launch_request *request, struct prepared *out, struct error *err)
{
    const struct job *job = request->job;

    out->env = merge_environment(&job->env);
    if (job->switches[SWITCH_SHADOW_STACK] != SWITCH_INHERIT)
        ask_glibc(out, job->switches[SWITCH_SHADOW_STACK] == SWITCH_ON);
    /* Not ourselves: a child that changes its user makes the memory that it shares unreadable. */
    out->outsider = text_format("/proc/%d/exe", getppid());
    out->cpus = *facts_cpus();
    if (!find_program(out, request->programs, err) ||
        (job->filter && !filter_decode(job->filter, &out->filter, err)) ||
        (job->cpus && !parse_cpus(job->cpus, &out->cpus, err)))
        return false;
    if (job->input && (out->input = open(job->input, O_RDONLY | O_CLOEXEC)) < 0)
        return error_errno(err, ERROR_FAILED, "cannot read '%s'", job->input);
    out->output = request->output_in_memory && job->output ? open_memory_output() : -1;
    out->output_in_memory = out->output >= 0;
    if (!out->output_in_memory)
        out->output = open_output(job);
    if (out->output < 0)
        return error_errno(err, ERROR_FAILED, "cannot write '%s'", job->output ? job->output : "");
    if (request->cgroup) {
        SCOPED(mem_free) char *procs = text_format("%s/cgroup.procs", request->cgroup);

        out->cgroup_procs = open(procs, O_WRONLY | O_CLOEXEC);
        if (out->cgroup_procs < 0)
            return error_errno(err, ERROR_FAILED, "cannot open '%s'", procs);
    }
    return true;
}

static bool connect_streams(const struct prepared *p)
{
    return (p->input < 0 || dup2(p->input, STDIN_FILENO) >= 0) &&
           dup2(p->output, STDOUT_FILENO) >= 0 && dup2(p->output, STDERR_FILENO) >= 0 &&
           (p->pace < 0 || (dup2(p->pace, PACE_FD) >= 0 && fcntl(PACE_FD, F_SETFD, 0) == 0));
}

/* The kernel quietly leaves out CPUs that are missing or forbidden. */
static bool take_cpus(const cpu_set_t *cpus)
{
    cpu_set_t granted;

    if (sched_setaffinity(0, sizeof *cpus, cpus) < 0 ||
        sched_getaffinity(0, sizeof granted, &granted) < 0)
        return false;
    errno = EINVAL;
    return CPU_EQUAL(cpus, &granted);
}

static bool raise_open_files(uint64_t wanted)
{
    struct rlimit limit;

    if (wanted == 0 || (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur >= wanted))
        return true;
    limit.rlim_cur = wanted;
    limit.rlim_max = limit.rlim_max > wanted ? limit.rlim_max : wanted;
    return setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

/* Raw calls: libc's would try to involve the threads of the process whose memory we share. */
static bool become_user(const struct job *job)
{
    const uint32_t gid = job->gid ? job->gid : job->uid;

    return syscall(SYS_setgroups, 0, NULL) == 0 && syscall(SYS_setresgid, gid, gid, gid) == 0 &&
           syscall(SYS_setresuid, job->uid, job->uid, job->uid) == 0;
}

/* Returns the step that failed, or NULL. */
static const char *set_child_up(struct prepared *p, struct sandbox_signs *signs)
{
    const struct job *job = p->job;

    child_reset_signals();
    if (p->cgroup_procs >= 0 && write(p->cgroup_procs, "0", 1) != 1)
        return "joining its cgroup";
    if (setpgid(0, 0) < 0 || !connect_streams(p))
        return "connecting its streams";
    if (!take_cpus(&p->cpus) && job->cpus)
        return "its CPU list (does this machine have those CPUs?)";
    if (!raise_open_files(job->open_files))
        return "raising its limit on open files (see ulimit -Hn)";
    if (job->fixed_layout && personality((unsigned)personality(0xffffffff) | ADDR_NO_RANDOMIZE) < 0)
        return "fixed addresses";
    const char *refused = switches_apply(job, p->outsider, signs);
    if (refused) {
        p->failed_kind = ERROR_STATE;
        return refused;
    }
    if (drops_user(job) && !become_user(job))
        return "changing its user";
    if (job->dir && chdir(job->dir) < 0)
        return "entering its working folder";
    prctl(PR_SET_PDEATHSIG, (unsigned long)SIGKILL);
    return NULL;
}

/* The job's own filter may refuse any call, so it comes as late as it can without being timed. */
static const char *start_clock(struct prepared *p, struct launched *out)
{
    out->answers = task_state_ask();
    out->pid = getpid();
    if (p->marked)
        guest_mark_settle();
    if (p->filter.count && filter_install(&p->filter, 0) != 0) {
        p->failed_kind = ERROR_STATE;
        return "the filter of seccomp_args";
    }
    if (p->marked)
        guest_mark_start();
    errno = 0;
    out->started = clock_now();
    return errno ? "clock_gettime, which a profile must allow on this machine" : NULL;
}

static _Noreturn void run_child(struct prepared *p, struct launched *out)
{
    const char *failed_step = set_child_up(p, &out->signs);

    if (!failed_step)
        failed_step = start_clock(p, out);
    if (!failed_step)
        execve(p->program, p->job->argv.items, p->env);
    p->failed_errno = errno;
    p->failed_step = failed_step;
    _exit(127);
}

/* vfork copies no page tables, so the job starts fast and pays for none of our memory. */
static pid_t start_child(struct prepared *p, struct launched *out)
{
    const pid_t pid = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */

    if (pid == 0)
        run_child(p, out); /* NOLINT(clang-analyzer-unix.Vfork) */
    return pid;
}

bool launch(const struct launch_request *request, struct launched *out, struct error *err)
{
    SCOPED(prepared_release)
    struct prepared prepared = {.job = request->job,
                                .marked = request->marked,
                                .input = -1,
                                .output = -1,
                                .pace = request->pace_fd,
                                .cgroup_procs = -1,
                                .failed_kind = ERROR_FAILED};
    const char *name = request->job->argv.items[0];

    if (!prepare(request, &prepared, err))
        return false;
    const pid_t pid = start_child(&prepared, out);
    if (pid < 0)
        return error_errno(err, ERROR_FAILED, "cannot start '%s'", name);
    if (prepared.failed_errno) {
        waitpid(pid, NULL, 0);
        out->pid = 0;
        errno = prepared.failed_errno;
        if (!prepared.failed_step)
            return error_errno(err, ERROR_FAILED, "cannot run the program '%s'", name);
        return error_errno(err, prepared.failed_kind, "cannot start '%s': the kernel refused %s",
                           name, prepared.failed_step);
    }
    out->output_fd = prepared.output;
    out->output_in_memory = prepared.output_in_memory;
    prepared.output = -1;
    return true;
}
