#include "agent/job_handle.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/cgroup.h"
#include "agent/facts.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "protocol/job_wire.h"

static void close_descriptors(struct group *group)
{
    fd_close(&group->channel.in);
    fd_close(&group->pace_fd);
    fd_close(&group->freeze_fd);
}

/* With its channel closed, the keeper kills its tree and exits. */
static void destroy(struct groups *groups, struct group *group)
{
    close_descriptors(group);
    if (group->keeper > 0)
        waitpid(group->keeper, NULL, 0);
    if (group->cgroup)
        cgroup_destroy(group->cgroup);
    for (size_t i = 0; i < groups->count; i++) {
        if (groups->items[i] == group)
            groups->items[i] = groups->items[--groups->count];
    }
    if (group->board != MAP_FAILED)
        munmap(group->board, sizeof *group->board);
    buf_release(&group->channel.pending);
    tree_release(&group->tree);
    job_result_release(&group->result);
    free(group->name);
    free(group->cgroup);
    free(group);
}

/* A keeper must hold no other end of anything, or nobody would see end-of-file. */
static _Noreturn void become_keeper(struct groups *groups, int channel, int pace_fd,
                                    struct keeper_board *board)
{
    const int null = open("/dev/null", O_RDWR | O_CLOEXEC);

    for (size_t i = 0; i < groups->count; i++)
        close_descriptors(groups->items[i]);
    close(groups->journal->fd);
    dup2(null, STDIN_FILENO);
    dup2(null, STDOUT_FILENO);
    close(null);
    facts_unpin_agent();
    keeper_run(channel, pace_fd, board);
}

static bool hire_keeper(struct groups *groups, bool paced, struct group **out, struct error *err)
{
    struct group *group = mem_new(1, sizeof *group);
    int channel[2] = {-1, -1}, pace[2] = {-1, -1};

    *VEC_ADD(groups) = group;
    group->board =
        mmap(NULL, sizeof *group->board, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const bool ready = group->board != MAP_FAILED &&
                       socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) == 0 &&
                       (!paced || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pace) == 0);
    group->channel = (struct stream){channel[0], channel[0]};
    group->pace_fd = pace[0];
    group->freeze_fd = -1;
    group->keeper = ready ? fork() : -1;
    if (group->keeper == 0)
        become_keeper(groups, channel[1], pace[1], group->board);
    fd_close(&channel[1]);
    fd_close(&pace[1]);
    if (group->keeper < 0) {
        error_record_errno(err, ERROR_FAILED, "cannot start a process");
        destroy(groups, group);
        return false;
    }
    group->tree.root = group->keeper;
    *out = group;
    return true;
}

static bool take_keeper(struct groups *groups, bool paced, struct group **out, struct error *err)
{
    /* A pacing socket can only be handed over by fork. */
    for (size_t i = 0; !paced && i < groups->count; i++) {
        if (!groups->items[i]->in_use) {
            *out = groups->items[i];
            return true;
        }
    }
    return hire_keeper(groups, paced, out, err);
}

static bool give_cgroup(struct groups *groups, struct group *group, struct error *err)
{
    if (group->cgroup)
        return true;
    if (!cgroup_home())
        return error_set(err, ERROR_FAILED, "no cgroup2 group is delegated to this user");
    /* The time tells apart keepers with one pid in different namespaces. */
    char *path = text_format("%s/ktoll-%d-%.0f", cgroup_home(), group->keeper, clock_now() * 1e6);
    if (!journal_cgroup(groups->journal, path, err) ||
        !cgroup_create(path, &group->freeze_fd, err)) {
        free(path);
        return false;
    }
    group->cgroup = path;
    return true;
}

bool groups_try_cgroup(struct groups *groups, struct error *err)
{
    struct group *group;

    return take_keeper(groups, false, &group, err) && give_cgroup(groups, group, err);
}

bool groups_await(const struct groups *groups, int fd, double deadline, bool *ready,
                  struct error *err)
{
    struct pollfd fds[] = {{.fd = fd, .events = POLLIN},
                           {.fd = groups->controller_fd, .events = POLLIN}};

    if (clock_poll(fds, COUNT_OF(fds), deadline) == WAIT_INTERRUPTED || fds[1].revents)
        return error_set(err, ERROR_INTERRUPTED, "the agent was told to stop");
    *ready = fds[0].revents != 0;
    return true;
}

/* *reply stays empty, and *heard false, if the deadline comes first. */
static bool hear(const struct groups *groups, struct group *group, double deadline,
                 struct message *reply, bool *heard, struct error *err)
{
    *heard = group->channel.pending.size > 0;
    if (!*heard && !groups_await(groups, group->channel.in, deadline, heard, err))
        return false;
    if (!*heard)
        return true;
    if (!frame_receive(&group->channel, NO_DEADLINE, reply, err))
        return error_wrap(err, "lost the process that keeps the job");
    if (group->running && message_field(reply, "result")) {
        wire_take_result(message_field(reply, "result"), &group->result);
        group->running = false;
    }
    return frame_check_reply(reply, err);
}

static bool send_job(struct groups *groups, struct group *group, const struct job *job,
                     const struct group_options *options, struct error *err)
{
    SCOPED(message_release) struct message order = {0};
    SCOPED(message_release) struct message reply = {0};
    bool heard;

    if (options->in_cgroup && !give_cgroup(groups, group, err))
        return false;
    wire_add_job(&order, "job", job);
    message_add(&order, "cgroup", options->in_cgroup ? group->cgroup : NULL);
    message_add_int(&order, "linger", options->name != NULL);
    return frame_send(&group->channel, &order, err) &&
           hear(groups, group, NO_DEADLINE, &reply, &heard, err);
}

bool group_start(struct groups *groups, const struct job *job, const struct group_options *options,
                 struct group **out, struct error *err)
{
    struct group *group;

    if (!take_keeper(groups, options->paced, &group, err))
        return false;
    group->in_use = group->running = true;
    group->in_cgroup = options->in_cgroup;
    group->name = text_copy(options->name);
    /* Pids may have been reused since the last job. */
    group->tree.strangers.count = 0;
    if (!send_job(groups, group, job, options, err)) {
        destroy(groups, group);
        return false;
    }
    *out = group;
    return true;
}

bool groups_run_series(struct groups *groups, const struct job *jobs, size_t count,
                       struct job_result *results, struct error *err)
{
    SCOPED(message_release) struct message order = {0};
    SCOPED(message_release) struct message reply = {0};
    struct group *group;
    bool heard;

    if (!take_keeper(groups, false, &group, err))
        return false;
    for (size_t i = 0; i < count; i++)
        wire_add_job(&order, "series", &jobs[i]);
    if (!frame_send(&group->channel, &order, err) ||
        !hear(groups, group, NO_DEADLINE, &reply, &heard, err)) {
        destroy(groups, group);
        return false;
    }
    for (size_t i = 0; i < count && i < reply.count; i++)
        wire_take_result(&reply.items[i], &results[i]);
    return true;
}

bool group_wait(const struct groups *groups, struct group *group, double deadline,
                struct error *err)
{
    SCOPED(message_release) struct message reply = {0};
    bool heard;

    return !group->running || hear(groups, group, deadline, &reply, &heard, err);
}

bool group_stop(const struct groups *groups, struct group *group, struct error *err)
{
    SCOPED(message_release) struct message order = {0};

    if (!group->running)
        return true;
    message_add(&order, "end", "");
    return frame_send(&group->channel, &order, err) && group_wait(groups, group, NO_DEADLINE, err);
}

void group_finish(struct groups *groups, struct group *group)
{
    if (group->running || group->name || group->pace_fd >= 0) {
        destroy(groups, group);
        return;
    }
    if (group->in_cgroup)
        cgroup_freeze(group->freeze_fd, false);
    job_result_release(&group->result);
    group->in_use = false;
}

struct group *groups_find(const struct groups *groups, const char *name)
{
    for (size_t i = 0; name && i < groups->count; i++) {
        if (text_equal(groups->items[i]->name, name))
            return groups->items[i];
    }
    return NULL;
}

void groups_release(struct groups *groups)
{
    while (groups->count > 0)
        destroy(groups, groups->items[0]);
    free(groups->items);
    groups->items = NULL;
    groups->capacity = 0;
}
