#include "rounds/visit/served.h"

#include <math.h>

#include <gsl/gsl_cdf.h>

#include "base/text.h"
#include "rounds/visit/joint_trial.h"
#include "rounds/visit/timing.h"

/* The share of turns that end while nothing can run. Beyond it, sessions also wait while others
 * run, and those waits would end for free. */
static const double most_waiting = 0.08;
/* Smaller differences between turns and whole trials are let pass, however sure. */
static const double least_cost_gap = 0.01, least_level_gap = 0.25;

static struct readings *last_readings(const struct visit *visit)
{
    return &visit->record->trials.items[visit->record->trials.count - 1].readings;
}

static bool run_in_turns(struct visit *visits, size_t count, size_t case_index, uint32_t number,
                         struct buf *why, struct error *err)
{
    const double turn_s = timing_choose(visits->fixture, case_index).turn_s;
    SCOPED(joint_trial_release) struct joint_trial joint = {0};

    for (size_t i = 0; i < count; i++)
        visits[i].workload.purpose = PURPOSE_IN_TURNS;
    if (!joint_trial_prepare(&joint, visits, count, case_index, err) ||
        !joint_trial_run(&joint, TURNS_SLICED, turn_s, err))
        return false;
    if (joint_trial_void_because(&joint))
        buf_puts(why, joint_trial_void_because(&joint));
    for (size_t i = 0; i < count && why->size == 0; i++) {
        struct turn_check *check = visit_turn_check(&visits[i], case_index);

        if (turn_check_waits(check, joint.results[i].waiting, most_waiting))
            buf_printf(why,
                       "'%s' waits (for a timer, a disk or a lock) %.0f%% of its time, and waiting "
                       "would go on while it is frozen",
                       visits[i].workload.variant, 100 * check->waiting.mean);
    }
    return why->size > 0 ? joint_trial_abandon(&joint, err)
                         : joint_trial_finish(&joint, number, err);
}

static double log_burden(const struct reading *reading)
{
    return log(metric_burden(&reading->metric, reading->value));
}

/* Adds a whole trial's readings to the visit's last trial. *gap is how much slower it was. */
static bool run_beside(struct visit *visit, size_t case_index, uint32_t number, double *gap,
                       struct error *err)
{
    visit->workload.purpose = PURPOSE_BESIDE_TURNS;
    if (!joint_trial_do(visit, 1, case_index, number, err))
        return false;
    SCOPED(readings_release) struct readings whole = *last_readings(visit);
    visit->record->trials.count--;
    struct readings *in_turns = last_readings(visit);
    const struct reading *rate = readings_primary(&whole);

    *gap = log_burden(rate) - log_burden(readings_find(in_turns, rate->metric.name));
    for (size_t i = 0; i < whole.count; i++) {
        struct metric metric = whole.items[i].metric;
        SCOPED(mem_free) char *aside = text_format(METRIC_ASIDE "%s", metric.name);

        if (readings_find(in_turns, metric.name))
            metric.name = aside;
        metric.primary = false;
        readings_add(in_turns, &metric, whole.items[i].value);
    }
    return true;
}

/* The level is strict, since the question is asked again after every trial. */
static bool surely_exceeds(const struct running_mean *running, double least)
{
    return running->count >= 3 && fabs(running->mean) > least &&
           fabs(running->mean) >
               gsl_cdf_tdist_Qinv(0.0005, running->count - 1) * running_mean_error(running);
}

static void judge(const struct visit *visit, size_t case_index, struct buf *why)
{
    const struct turn_check *check = visit_turn_check(visit, case_index);
    const char *variant = visit->workload.variant;

    if (surely_exceeds(&check->cost_gap, least_cost_gap))
        buf_printf(why, "whole trials and turns disagree by %.1f%% on the cost of '%s'",
                   100 * fabs(expm1(check->cost_gap.mean)), variant);
    else if (surely_exceeds(&check->level_gap, least_level_gap))
        buf_printf(why, "whole trials and turns disagree by %.0f%% on the speed of '%s'",
                   100 * fabs(expm1(check->level_gap.mean)), variant);
}

static bool check_with_whole_trials(struct visit *visits, size_t count, size_t case_index,
                                    uint32_t number, struct buf *why, struct error *err)
{
    SCOPED(mem_free) double *gaps = mem_new(count, sizeof *gaps); /* by variant */
    /* By its place in the visit: a round's second half is mirrored already. */
    const bool is_reversed = (number - 1) % timing_trials(visits->fixture, case_index) % 2;

    for (size_t i = 0; i < count; i++) {
        const size_t index = is_reversed ? count - 1 - i : i;
        struct visit *visit = &visits[index];

        if (!visits_give_turn(visits, count, index, err) ||
            !run_beside(visit, case_index, number, &gaps[visit->record->variant], err))
            return false;
    }
    for (size_t i = 0; i < count && why->size == 0; i++) {
        struct turn_check *check = visit_turn_check(&visits[i], case_index);
        const double gap = gaps[visits[i].record->variant];

        running_mean_add(&check->level_gap, gap);
        running_mean_add(&check->cost_gap, gap - gaps[0]);
        judge(&visits[i], case_index, why);
    }
    return true;
}

static void take_back_trials(const struct visit *visit, size_t case_index)
{
    struct visit_record *record = visit->record;
    const size_t in_plan = visit->fixture->workload.first_case + case_index;

    while (record->trials.count > 0 &&
           record->trials.items[record->trials.count - 1].case_index == in_plan) {
        readings_release(last_readings(visit));
        record->trials.count--;
    }
}

bool served_run(struct visit *visits, size_t count, size_t case_index, uint32_t number,
                struct error *err)
{
    SCOPED(buf_release) struct buf why = {0};
    const bool ok =
        run_in_turns(visits, count, case_index, number, &why, err) &&
        (why.size > 0 || check_with_whole_trials(visits, count, case_index, number, &why, err));

    for (size_t i = 0; i < count; i++) {
        visits[i].workload.purpose = PURPOSE_TIMED;
        if (why.size > 0)
            take_back_trials(&visits[i], case_index);
    }
    if (ok && why.size > 0)
        timing_rule_out_turns(visits->fixture, case_index, visits->record->round, buf_str(&why));
    return ok;
}
