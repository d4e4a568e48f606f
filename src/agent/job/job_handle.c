#include "agent/job/job_handle.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/facts.h"
#include "agent/job/cgroup.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "protocol/job_wire.h"

static void close_descriptors(struct job_handle *handle)
{
    fd_close(&handle->channel.in);
    fd_close(&handle->pace_fd);
    fd_close(&handle->freeze_fd);
}

/* With its channel closed, the keeper kills its tree and exits. */
static void destroy(struct job_handles *handles, struct job_handle *handle)
{
    close_descriptors(handle);
    if (handle->keeper > 0)
        waitpid(handle->keeper, NULL, 0);
    if (handle->cgroup)
        cgroup_destroy(handle->cgroup);
    for (size_t i = 0; i < handles->count; i++) {
        if (handles->items[i] == handle)
            handles->items[i] = handles->items[--handles->count];
    }
    if (handle->board != MAP_FAILED)
        munmap(handle->board, sizeof *handle->board);
    buf_release(&handle->channel.pending);
    tree_release(&handle->tree);
    job_result_release(&handle->result);
    free(handle->name);
    free(handle->cgroup);
    free(handle);
}

/* A keeper must hold no other end of anything, or nobody would see end-of-file. */
static _Noreturn void become_keeper(struct job_handles *handles, int channel, int pace_fd,
                                    struct keeper_board *board)
{
    const int null = open("/dev/null", O_RDWR | O_CLOEXEC);

    for (size_t i = 0; i < handles->count; i++)
        close_descriptors(handles->items[i]);
    close(handles->journal->fd);
    dup2(null, STDIN_FILENO);
    dup2(null, STDOUT_FILENO);
    close(null);
    facts_unpin_agent();
    keeper_run(channel, pace_fd, board);
}

static bool hire_keeper(struct job_handles *handles, bool paced, struct job_handle **out,
                        struct error *err)
{
    struct job_handle *handle = mem_new(1, sizeof *handle);
    int channel[2] = {-1, -1}, pace[2] = {-1, -1};

    *VEC_ADD(handles) = handle;
    handle->board = mmap(NULL, sizeof *handle->board, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const bool ready = handle->board != MAP_FAILED &&
                       socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) == 0 &&
                       (!paced || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pace) == 0);
    handle->channel = (struct stream){channel[0], channel[0]};
    handle->pace_fd = pace[0];
    handle->freeze_fd = -1;
    handle->keeper = ready ? fork() : -1;
    if (handle->keeper == 0)
        become_keeper(handles, channel[1], pace[1], handle->board);
    fd_close(&channel[1]);
    fd_close(&pace[1]);
    if (handle->keeper < 0) {
        error_record_errno(err, ERROR_FAILED, "cannot start a process");
        destroy(handles, handle);
        return false;
    }
    handle->tree.root = handle->keeper;
    *out = handle;
    return true;
}

static bool take_keeper(struct job_handles *handles, bool paced, struct job_handle **out,
                        struct error *err)
{
    /* A pacing socket can only be handed over by fork. */
    for (size_t i = 0; !paced && i < handles->count; i++) {
        if (!handles->items[i]->in_use) {
            *out = handles->items[i];
            return true;
        }
    }
    return hire_keeper(handles, paced, out, err);
}

static bool give_cgroup(struct job_handles *handles, struct job_handle *handle, struct error *err)
{
    if (handle->cgroup)
        return true;
    if (!cgroup_home())
        return error_set(err, ERROR_FAILED, "no cgroup2 group is delegated to this user");
    /* The time tells apart keepers with one pid in different namespaces. */
    char *path = text_format("%s/ktoll-%d-%.0f", cgroup_home(), handle->keeper, clock_now() * 1e6);
    if (!journal_cgroup(handles->journal, path, err) ||
        !cgroup_create(path, &handle->freeze_fd, err)) {
        free(path);
        return false;
    }
    handle->cgroup = path;
    return true;
}

bool handles_try_cgroup(struct job_handles *handles, struct error *err)
{
    struct job_handle *handle;

    return take_keeper(handles, false, &handle, err) && give_cgroup(handles, handle, err);
}

bool handles_await(const struct job_handles *handles, int fd, double deadline, bool *ready,
                   struct error *err)
{
    struct pollfd fds[] = {{.fd = fd, .events = POLLIN},
                           {.fd = handles->controller_fd, .events = POLLIN}};

    if (clock_poll(fds, COUNT_OF(fds), deadline) == WAIT_INTERRUPTED || fds[1].revents)
        return error_set(err, ERROR_INTERRUPTED, "the agent was told to stop");
    *ready = fds[0].revents != 0;
    return true;
}

/* *reply stays empty, and *heard false, if the deadline comes first. */
static bool hear(const struct job_handles *handles, struct job_handle *handle, double deadline,
                 struct message *reply, bool *heard, struct error *err)
{
    *heard = handle->channel.pending.size > 0;
    if (!*heard && !handles_await(handles, handle->channel.in, deadline, heard, err))
        return false;
    if (!*heard)
        return true;
    if (!frame_receive(&handle->channel, NO_DEADLINE, reply, err))
        return error_wrap(err, "lost the process that keeps the job");
    if (handle->running && message_field(reply, "result")) {
        wire_take_result(message_field(reply, "result"), &handle->result);
        handle->running = false;
    }
    return frame_check_reply(reply, err);
}

static bool send_job(struct job_handles *handles, struct job_handle *handle, const struct job *job,
                     const struct start_options *options, struct error *err)
{
    SCOPED(message_release) struct message order = {0};
    SCOPED(message_release) struct message reply = {0};
    bool heard;

    if (options->in_cgroup && !give_cgroup(handles, handle, err))
        return false;
    wire_add_job(&order, "job", job);
    message_add(&order, "cgroup", options->in_cgroup ? handle->cgroup : NULL);
    message_add_int(&order, "linger", options->name != NULL);
    return frame_send(&handle->channel, &order, err) &&
           hear(handles, handle, NO_DEADLINE, &reply, &heard, err);
}

bool handle_start(struct job_handles *handles, const struct job *job,
                  const struct start_options *options, struct job_handle **out, struct error *err)
{
    struct job_handle *handle;

    if (!take_keeper(handles, options->paced, &handle, err))
        return false;
    handle->in_use = handle->running = true;
    handle->in_cgroup = options->in_cgroup;
    handle->name = text_copy(options->name);
    /* Pids may have been reused since the last job. */
    handle->tree.strangers.count = 0;
    if (!send_job(handles, handle, job, options, err)) {
        destroy(handles, handle);
        return false;
    }
    *out = handle;
    return true;
}

bool handles_run_series(struct job_handles *handles, const struct job *jobs, size_t count,
                        struct job_result *results, struct error *err)
{
    SCOPED(message_release) struct message order = {0};
    SCOPED(message_release) struct message reply = {0};
    struct job_handle *handle;
    bool heard;

    if (!take_keeper(handles, false, &handle, err))
        return false;
    for (size_t i = 0; i < count; i++)
        wire_add_job(&order, "series", &jobs[i]);
    if (!frame_send(&handle->channel, &order, err) ||
        !hear(handles, handle, NO_DEADLINE, &reply, &heard, err)) {
        destroy(handles, handle);
        return false;
    }
    for (size_t i = 0; i < count && i < reply.count; i++)
        wire_take_result(&reply.items[i], &results[i]);
    return true;
}

bool handle_wait(const struct job_handles *handles, struct job_handle *handle, double deadline,
                 struct error *err)
{
    SCOPED(message_release) struct message reply = {0};
    bool heard;

    return !handle->running || hear(handles, handle, deadline, &reply, &heard, err);
}

bool handle_stop(const struct job_handles *handles, struct job_handle *handle, struct error *err)
{
    SCOPED(message_release) struct message order = {0};

    if (!handle->running)
        return true;
    message_add(&order, "end", "");
    return frame_send(&handle->channel, &order, err) &&
           handle_wait(handles, handle, NO_DEADLINE, err);
}

void handle_finish(struct job_handles *handles, struct job_handle *handle)
{
    if (handle->running || handle->name || handle->pace_fd >= 0) {
        destroy(handles, handle);
        return;
    }
    if (handle->in_cgroup)
        cgroup_freeze(handle->freeze_fd, false);
    job_result_release(&handle->result);
    handle->in_use = false;
}

struct job_handle *handles_find(const struct job_handles *handles, const char *name)
{
    for (size_t i = 0; name && i < handles->count; i++) {
        if (text_equal(handles->items[i]->name, name))
            return handles->items[i];
    }
    return NULL;
}

void handles_release(struct job_handles *handles)
{
    while (handles->count > 0)
        destroy(handles, handles->items[0]);
    free(handles->items);
    handles->items = NULL;
    handles->capacity = 0;
}
