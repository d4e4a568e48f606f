#include "rounds/machine/guests.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "link/jobs.h"

bool guests_open(struct guests *guests, struct connection *parent, size_t count, struct error *err)
{
    connection_leave(parent, NULL);
    guests->items = mem_new(count, sizeof *guests->items);
    for (; guests->count < count; guests->count++) {
        if (!connection_open_sibling(parent, guests->count, &guests->items[guests->count], err))
            return false;
    }
    return true;
}

void guests_close(struct guests *guests, struct error *failure)
{
    const bool was_shielded = interrupt_shield(true);
    struct error goes_with_the_guest;

    for (size_t i = 0; i < guests->count; i++) {
        connection_leave(&guests->items[i], failure);
        connection_close(&guests->items[i], false, &goes_with_the_guest);
    }
    interrupt_shield(was_shielded);
    free(guests->items);
    *guests = (struct guests){0};
}

enum progress_of_job { NOT_SENT, UNDER_WAY, ENDED };

struct contestant {
    struct connection *guest;
    const struct job *job;
    struct job_result *result;
    enum progress_of_job progress;
};

static bool take_turn(struct contestant *one, const struct turns *inside, double length_s,
                      struct turns_result *overall, struct error *err)
{
    struct link *link = one->guest->link;
    struct pollfd reply = {.fd = link_reply_fd(link), .events = POLLIN};
    struct turns_result its = {0};

    if (!connection_set_paused(one->guest, false, err) ||
        (one->progress == NOT_SENT && !link_begin_run(link, one->job, 1, inside, err)))
        return false;
    one->progress = UNDER_WAY;
    if (clock_poll(&reply, 1, clock_now() + length_s) == WAIT_READY) {
        one->progress = ENDED;
        if (!link_end_run(link, one->job, 1, one->result, &its, err))
            return false;
        one->result->waiting = one->result->wall_s > 0 ? its.disk_wait_s / one->result->wall_s : 0;
        overall->machine_busy_s += its.machine_busy_s;
        cpu_split_add(&overall->cpu, &its.cpu);
    }
    return interrupt_check(err) && connection_set_paused(one->guest, true, err);
}

/* So that the steps which undo a trial find the link free. */
static void call_off(const struct contestant *one)
{
    const bool was_shielded = interrupt_shield(true);
    struct error ignored;

    if (one->progress == UNDER_WAY && connection_set_paused(one->guest, false, &ignored))
        link_cancel(one->guest->link);
    connection_set_paused(one->guest, true, &ignored);
    interrupt_shield(was_shielded);
}

bool guests_run(struct connection *const *guests, const struct job *jobs, size_t count,
                const struct turns *turns, struct job_result *results, struct turns_result *overall,
                struct error *err)
{
    SCOPED(mem_free) struct contestant *all = mem_new(count, sizeof *all);
    SCOPED(mem_free) uint32_t *order = mem_new(count, sizeof *order);
    struct random random = random_stream(turns->seed, 0);
    bool ok = true;

    random_order(&random, order, count);
    for (size_t i = 0; i < count; i++)
        all[i] = (struct contestant){guests[i], &jobs[i], &results[i]};
    for (size_t ended = 0; ok && ended < count;) {
        const double length_s = turns_draw_cycle(turns, &random, order, count);

        for (size_t i = 0; ok && i < count; i++) {
            struct contestant *one = &all[order[i]];

            if (one->progress == ENDED)
                continue;
            ok = take_turn(one, turns, length_s, overall, err);
            ended += one->progress == ENDED;
        }
    }
    for (size_t i = 0; !ok && i < count; i++)
        call_off(&all[i]);
    return ok;
}
