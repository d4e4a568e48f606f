#include "agent/job/keeper.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/guest/mark.h"
#include "agent/job/tree.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "protocol/frame.h"
#include "protocol/job_wire.h"

struct keeper {
    struct stream channel;
    struct keeper_board *board;
    int child_signals;
    int pace_fd;
    bool marked, abandoned;
    struct job_usage so_far; /* the bytes of all its jobs */
};

static void tell(struct keeper *keeper, const struct message *message)
{
    struct error ignored;

    keeper->abandoned |= !frame_send(&keeper->channel, message, &ignored);
}

static bool hear(struct keeper *keeper, struct message *out)
{
    struct error ignored;

    keeper->abandoned |= !frame_receive(&keeper->channel, NO_DEADLINE, out, &ignored);
    return !keeper->abandoned;
}

/* A job that prints gigabytes must not fill the disk: only both ends of its output keep blocks. */
static void bound_output(int fd)
{
    const off_t kept = JOB_OUTPUT_KEPT;
    struct stat info;

    if (fstat(fd, &info) == 0 && S_ISREG(info.st_mode) && info.st_blocks * 512 > 3 * kept)
        fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, kept, info.st_size - 2 * kept);
}

/* Read while the process is a zombie: after the timing, and as the job itself left it. */
static char *final_task_state(const struct launched *launched)
{
    SCOPED(buf_release) struct buf status = {0};
    struct buf state = {0};
    struct error ignored;
    char path[32];

    snprintf(path, sizeof path, "/proc/%d/status", launched->pid);
    if (file_read(path, 1 << 20, &status, &ignored))
        task_state_of_thread(&state, launched->pid, buf_str(&status));
    task_state_from_answers(&state, launched->answers);
    task_state_from_signs(&state, launched->signs);
    return buf_take(&state);
}

/* Reaps whatever has ended, and fills in `result` if the first process is among it. */
static void reap(struct keeper *keeper, double now, struct job_result *result)
{
    struct keeper_board *board = keeper->board;

    for (bool first = true;; first = false) {
        siginfo_t ended = {0};
        struct rusage used;

        if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT | __WALL) < 0 || !ended.si_pid)
            return;
        if (ended.si_pid == board->launched.pid && result->end == JOB_RUNNING) {
            board->ended = first ? now : clock_now();
            if (keeper->marked)
                guest_mark_end();
            result->end = ended.si_code == CLD_EXITED ? JOB_EXITED : JOB_SIGNALLED;
            result->status = ended.si_status;
            result->wall_s = board->ended - board->launched.started;
            result->task_state = final_task_state(&board->launched);
        }
        if (wait4(ended.si_pid, NULL, __WALL, &used) > 0)
            usage_add_rusage(&board->reaped, &used);
    }
}

/* Sleeps until a child ends. False at the deadline, or when the agent wants the job ended or has
 * gone. */
static bool await_children(struct keeper *keeper, double deadline, struct job_result *result)
{
    const double output_check = clock_now() + 0.25;
    const double wake =
        deadline != NO_DEADLINE && deadline < output_check ? deadline : output_check;
    struct pollfd fds[] = {{.fd = keeper->child_signals, .events = POLLIN},
                           {.fd = keeper->channel.in, .events = POLLIN}};
    struct signalfd_siginfo signals[8];
    const enum wait_outcome outcome =
        keeper->channel.pending.size ? WAIT_READY : clock_poll(fds, COUNT_OF(fds), wake);
    const double now = clock_now();

    if (outcome == WAIT_DEADLINE) {
        bound_output(keeper->board->launched.output_fd);
        return wake != deadline;
    }
    if (!fds[0].revents) {
        SCOPED(message_release) struct message order = {0};

        hear(keeper, &order);
        return false;
    }
    if (read(keeper->child_signals, signals, sizeof signals) > 0)
        reap(keeper, now, result);
    if (result->end == JOB_RUNNING)
        bound_output(keeper->board->launched.output_fd);
    return deadline == NO_DEADLINE || now < deadline;
}

static bool start(struct keeper *keeper, struct launch_request request, struct message *reply)
{
    struct error err;

    request.pace_fd = keeper->pace_fd;
    keeper->marked = request.marked;
    *keeper->board = (struct keeper_board){0};
    const bool started = launch(&request, &keeper->board->launched, &err);
    fd_close(&keeper->pace_fd);
    if (!started)
        frame_add_error(reply, &err);
    return started;
}

static void await_first_process(struct keeper *keeper, double deadline, struct job_result *result)
{
    while (await_children(keeper, deadline, result) && result->end == JOB_RUNNING)
        continue;
    result->usage = keeper->board->reaped;
}

static void count_bytes(struct keeper *keeper, struct job_usage *usage)
{
    const struct job_usage before = keeper->so_far;
    struct stat output;

    usage_read_reaped_io(&keeper->so_far);
    usage->bytes_in = keeper->so_far.bytes_in - before.bytes_in;
    usage->bytes_out = keeper->so_far.bytes_out - before.bytes_out;
    if (fstat(keeper->board->launched.output_fd, &output) == 0)
        usage->output_bytes = (uint64_t)output.st_size;
}

static void end_tree(struct keeper *keeper, struct job_result *result)
{
    if (result->end == JOB_RUNNING) {
        kill(-keeper->board->launched.pid, SIGKILL);
        result->end = JOB_TIMED_OUT;
    }
    result->leftovers = tree_end_descendants(&keeper->board->reaped);
    result->usage = keeper->board->reaped;
    count_bytes(keeper, &result->usage);
}

/* Only the end, which is what an error shows, unless it is to be read. */
static bool save_output(int fd, const struct job *job, struct error *err)
{
    const size_t saved = job->output_is_read ? JOB_OUTPUT_KEPT + 1 : 1 << 20;
    SCOPED(buf_release) struct buf tail = {0};

    if (lseek(fd, -(off_t)saved, SEEK_END) < 0)
        lseek(fd, 0, SEEK_SET);
    if (!fd_read_some(fd, saved, &tail))
        return error_errno(err, ERROR_FAILED, "cannot read the command's output");
    /* Not truncated: ext4 flushes such a file to disk, during some later trial. */
    unlink(job->output);
    return file_write(job->output, tail.data, tail.size, 0600, err) ||
           error_wrap(err, "the command's output would be cut off");
}

/* Core scheduling stays on for the whole machine until a worker has freed the last cookie. */
static void outlast_cookie(const struct job *job)
{
    enum { GRACE_PERIODS_US = 100000 };

    if (job->switches[SWITCH_CORE_SCHED] == SWITCH_ON)
        usleep(GRACE_PERIODS_US);
}

/* Nobody else wakes between these jobs, which makes short trials cheap. */
static void run_series(struct keeper *keeper, const struct message *order)
{
    SCOPED(message_release) struct message reply = {0};
    SCOPED(strmap_release) struct strmap programs = {0};
    struct launched *launched = &keeper->board->launched;
    bool going = true;

    for (size_t i = 0; going && i < order->count; i++) {
        SCOPED(job_release) struct job job = {0};
        SCOPED(job_result_release) struct job_result result = {0};
        struct launch_request request = {.job = &job, .marked = true, .programs = &programs};
        struct error unsaved;

        if (!wire_take_job(&order->items[i], &job))
            break;
        request.output_in_memory = order->count > 1 || job.output_is_read;
        if (!start(keeper, request, &reply))
            break;
        const double limit = launched->started + job.timeout_s;
        await_first_process(keeper, job.timeout_s > 0 ? limit : NO_DEADLINE, &result);
        end_tree(keeper, &result);
        outlast_cookie(&job);
        wire_add_result(&reply, "result", &result);
        going = job_succeeded(&result);
        if (launched->output_in_memory && (!going || job.output_is_read) &&
            !save_output(launched->output_fd, &job, &unsaved) && going) {
            frame_add_error(&reply, &unsaved);
            going = false;
        }
        fd_close(&launched->output_fd);
    }
    tell(keeper, &reply);
}

static void keep(struct keeper *keeper, const struct job *job, const struct message *order)
{
    SCOPED(job_result_release) struct job_result result = {0};
    SCOPED(message_release) struct message reply = {0};
    const struct launch_request request = {.job = job, .cgroup = message_text(order, "cgroup")};
    const bool started = start(keeper, request, &reply);

    tell(keeper, &reply);
    if (!started)
        return;
    await_first_process(keeper, NO_DEADLINE, &result);
    const bool lingers = message_int(order, "linger") && result.end != JOB_RUNNING;
    if (!lingers) {
        end_tree(keeper, &result);
        outlast_cookie(job);
    }
    wire_add_result(&reply, "result", &result);
    tell(keeper, &reply);
    if (lingers) {
        while (await_children(keeper, NO_DEADLINE, &result))
            continue;
        end_tree(keeper, &result);
    }
    fd_close(&keeper->board->launched.output_fd);
}

/* Anything else is an "end" that crossed with the job's own end. */
static void carry_out(struct keeper *keeper, const struct message *order)
{
    SCOPED(job_release) struct job job = {0};

    if (message_field(order, "series"))
        run_series(keeper, order);
    else if (wire_take_job(message_field(order, "job"), &job))
        keep(keeper, &job, order);
}

_Noreturn void keeper_run(int channel, int pace_fd, struct keeper_board *board)
{
    /* Freezing a job by signal must not wake us. */
    const struct sigaction only_exits = {.sa_handler = SIG_DFL, .sa_flags = SA_NOCLDSTOP};
    struct keeper keeper = {.channel = {channel, channel}, .board = board, .pace_fd = pace_fd};
    sigset_t children;

    prctl(PR_SET_NAME, "toll-keeper");
    prctl(PR_SET_CHILD_SUBREAPER, 1UL);
    interrupt_install();
    sigaction(SIGCHLD, &only_exits, NULL);
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    sigprocmask(SIG_BLOCK, &children, NULL);
    keeper.child_signals = signalfd(-1, &children, SFD_CLOEXEC | SFD_NONBLOCK);
    while (keeper.child_signals >= 0 && !keeper.abandoned) {
        SCOPED(message_release) struct message order = {0};

        if (hear(&keeper, &order))
            carry_out(&keeper, &order);
    }
    _exit(0);
}
