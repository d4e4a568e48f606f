#include "agent/job/census.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/facts.h"
#include "base/clock.h"
#include "base/text.h"

struct census_entry {
    struct process process;
    double cpu_s;
    bool is_new, is_foreign;
};

/* Kernel threads with work of their own. All others may be working for a job. */
static const char *const self_employed[] = {
    "cryptomgr", "ext4lazyinit", "pgdatinit", "ksmd",     "kdamond",
    "kmemleak",  "kunit",        "_resync",   "_reshape", "torture",
};

static int by_pid(const void *pid, const void *entry)
{
    return *(const pid_t *)pid - ((const struct census_entry *)entry)->process.pid;
}

static struct census_entry *find(const struct census *census, pid_t pid)
{
    const size_t count = census->entries.count;

    return count ? bsearch(&pid, census->entries.items, count, sizeof(struct census_entry), by_pid)
                 : NULL;
}

static double reaped_s(const struct census_entry *entry)
{
    return entry->process.children.user_s + entry->process.children.sys_s;
}

static bool is_foreign(const struct census *census, const struct census_entry *entry, pid_t agent)
{
    if (entry->process.is_kernel_thread) {
        for (size_t i = 0; i < COUNT_OF(self_employed); i++) {
            if (strstr(entry->process.name, self_employed[i]))
                return true;
        }
        return false;
    }
    for (size_t depth = 0; entry && depth < census->entries.count; depth++) {
        if (entry->process.pid == agent)
            return false;
        if (!entry->is_new)
            return entry->is_foreign;
        entry = find(census, entry->process.parent);
    }
    return true;
}

/* A process that has not run has reaped nothing either, so only its clock is read. */
static void take(const struct census *last, struct census *out)
{
    SCOPED(pids_release) struct pids pids = {0};
    const pid_t agent = getpid();

    *out = (struct census){.first_at = last->first_at, .spent_s = last->spent_s};
    const double began = clock_now();
    list_pids("/proc", &pids);
    for (size_t i = 0; i < pids.count; i++) {
        const struct census_entry *known = find(last, pids.items[i]);
        struct census_entry entry = {0};

        if (!clock_cpu_of(pids.items[i], &entry.cpu_s))
            continue;
        entry.is_new = !known || entry.cpu_s < known->cpu_s;
        if (!entry.is_new) {
            entry.process = known->process;
            entry.is_foreign = known->is_foreign;
        }
        if ((!entry.is_new && entry.cpu_s == known->cpu_s) ||
            process_read(pids.items[i], &entry.process))
            *VEC_ADD(&out->entries) = entry;
    }
    for (size_t i = 0; i < out->entries.count; i++) {
        struct census_entry *entry = &out->entries.items[i];

        if (entry->is_new)
            entry->is_foreign = is_foreign(out, entry, agent);
    }
    out->busy_s = facts_machine_time().busy_s;
    out->taken_at = clock_now();
    if (last->first_at > 0)
        out->spent_s += out->taken_at - began;
    else
        out->first_at = out->taken_at;
}

/* A process that has ended hands all its time to the ancestor that reaps it, also the time from
 * before the stretch. `inherited_s` has one item for each of `after`. */
static void find_inherited(const struct census *before, const struct census *after,
                           double *inherited_s)
{
    for (size_t i = 0; i < before->entries.count; i++) {
        const struct census_entry *ended = &before->entries.items[i], *ancestor = ended;

        for (size_t depth = 0; ancestor && depth < before->entries.count; depth++) {
            const struct census_entry *heir = find(after, ancestor->process.pid);

            if (heir && !heir->is_new) {
                if (ancestor != ended)
                    inherited_s[heir - after->entries.items] += ended->cpu_s + reaped_s(ended);
                break;
            }
            ancestor = find(before, ancestor->process.parent);
        }
    }
}

static double used_s(const struct census *before, const struct census_entry *now,
                     double inherited_s)
{
    const struct census_entry *then = now->is_new ? NULL : find(before, now->process.pid);
    const double children_s = reaped_s(now) - (then ? reaped_s(then) : 0) - inherited_s;

    return now->cpu_s - (then ? then->cpu_s : 0) + (children_s > 0 ? children_s : 0);
}

static void renew(struct census *census)
{
    struct census now;

    take(census, &now);
    census_release(census);
    *census = now;
}

/* Since the last census. With `idle` no job is being measured, so only the agent is not foreign. */
static void report(struct census *census, bool idle, struct message *reply)
{
    SCOPED(census_release) struct census before = *census;
    const pid_t agent = getpid();

    take(&before, census);
    SCOPED(mem_free) double *inherited_s = mem_new(census->entries.count, sizeof *inherited_s);
    struct cpu_split split = {.capacity_s = (census->taken_at - before.taken_at) *
                                            (double)sysconf(_SC_NPROCESSORS_ONLN)};
    find_inherited(&before, census, inherited_s);
    for (size_t i = 0; i < census->entries.count; i++) {
        const struct census_entry *entry = &census->entries.items[i];
        const bool counts = idle ? entry->process.pid != agent : entry->is_foreign;
        const double seconds = used_s(&before, entry, inherited_s[i]);

        *(counts ? &split.foreign_s : &split.own_s) += seconds;
        if (counts && seconds > split.busiest_s) {
            split.busiest_s = seconds;
            memcpy(split.busiest, entry->process.name, sizeof split.busiest);
        }
    }
    split.unseen_s = census->busy_s - before.busy_s - split.own_s - split.foreign_s;
    wire_add_cpu_split(reply, &split);
}

void census_open(struct census *census)
{
    const double allowance_s = 0.1, most_share = 0.05;

    if (census->spent_s > allowance_s + most_share * (clock_now() - census->first_at))
        return;
    renew(census);
    census->is_open = true;
}

void census_close(struct census *census, struct message *reply)
{
    if (census->is_open)
        report(census, false, reply);
}

void census_release(struct census *census)
{
    free(census->entries.items);
    *census = (struct census){0};
}

bool census_watch_idle(struct census *census, struct job_handles *handles, double seconds,
                       struct message *reply, struct error *err)
{
    bool ready;

    renew(census);
    if (!handles_await(handles, -1, clock_now() + seconds, &ready, err))
        return false;
    report(census, true, reply);
    return true;
}
