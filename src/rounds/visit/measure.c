#include "rounds/visit/measure.h"

#include <math.h>

#include "base/clock.h"
#include "rounds/visit/counting.h"
#include "rounds/visit/joint_trial.h"
#include "rounds/visit/paused.h"
#include "rounds/visit/profiling.h"
#include "rounds/visit/served.h"
#include "rounds/visit/slicing.h"
#include "rounds/visit/timing.h"
#include "rounds/visit/watched.h"

uint32_t measure_trials_fitting(double trial_s, bool boots)
{
    enum { MOST = 50 };

    return (uint32_t)fmin(fmax((boots ? 1.0 : 0.2) / trial_s, 1), MOST);
}

static void fit_trials(const struct fixture *fixture, struct case_state *state, double trial_s)
{
    /* Once a visit is stored, the count must stay what it was for that one. */
    if (!fixture->has_samples && !state->trials && fixture->workload.basis != BASIS_INSTRUCTIONS)
        state->trials = measure_trials_fitting(trial_s, fixture->switching->boots);
}

/* Once for each boot, and for each fresh server. */
static bool warm_up(struct visit *visit, size_t case_index, bool checked_anyway, struct error *err)
{
    const struct workload_spec *spec = visit->fixture->workload.spec;
    struct case_state *state = &visit->fixture->cases[case_index];
    const bool by_default = spec->warmup < 0;
    uint32_t *warm_entry =
        &state->warm_entry[by_default ? visit_look_alike(visit) : visit->record->variant];
    uint32_t count = by_default ? spec->ops->warmup : (uint32_t)spec->warmup;

    if (*warm_entry == visit->connection->entries && visit->workload.services.count == 0)
        return true;
    *warm_entry = visit->connection->entries;
    for (count -= count > 0 && checked_anyway; count > 0; count--) {
        const double began = clock_now();
        SCOPED(joint_trial_release) struct joint_trial joint = {0};

        if (watched_run_is_due(visit, case_index) ? !watched_run(&joint, visit, case_index, err)
                                                  : !joint_trial_do(visit, 1, case_index, 0, err))
            return false;
        if (count == 1)
            fit_trials(visit->fixture, state, clock_now() - began);
    }
    return true;
}

/* Whether nothing has to happen between its trials. */
static bool can_run_in_series(const struct workload_fixture *fixture)
{
    const struct workload_spec *spec = fixture->spec;

    return spec->command.count > 0 && fixture->basis != BASIS_INSTRUCTIONS && !spec->setup &&
           !spec->server && !spec->prepare && !spec->cleanup && !spec->times_itself &&
           !spec->recipe;
}

/* Trials `from` to `trials`, counted from 0, with the visits' order reversed in every other one. */
static bool run_whole(struct visit *visits, size_t count, size_t case_index, uint32_t from,
                      uint32_t trials, struct error *err)
{
    enum { LONGEST_SERIES = 256 };
    const bool in_series =
        can_run_in_series(&visits->fixture->workload) && !visits->connection->is_sibling;
    struct series_entry series[LONGEST_SERIES];
    size_t queued = 0;

    for (uint32_t trial = from; trial < trials; trial++) {
        const uint32_t number = visits->half->half * trials + trial + 1;

        for (size_t i = 0; i < count; i++) {
            const size_t index = trial % 2 ? count - 1 - i : i;

            if (in_series)
                series[queued++] = (struct series_entry){&visits[index], number};
            else if (!visits_give_turn(visits, count, index, err) ||
                     !joint_trial_do(&visits[index], 1, case_index, number, err))
                return false;
            if (queued == LONGEST_SERIES && !trials_run_in_series(series, queued, case_index, err))
                return false;
            queued %= LONGEST_SERIES;
        }
    }
    return queued == 0 || trials_run_in_series(series, queued, case_index, err);
}

/* A resume can leave one visit of a half-round, and it has nobody to take turns with. */
static enum timing_method method_for(const struct visit *visits, size_t count, size_t case_index)
{
    return count > 1 ? timing_choose(visits->fixture, case_index).method : TIMING_APART;
}

/* In turns for as long as the case is fit for them, and the rest whole. */
static bool run_trials(struct visit *visits, size_t count, size_t case_index, struct error *err)
{
    uint32_t done = 0;
    bool ok = true;

    for (uint32_t trials; ok && done < (trials = timing_trials(visits->fixture, case_index));) {
        const enum timing_method method = method_for(visits, count, case_index);
        const uint32_t number = visits->half->half * trials + done + 1;

        if (method == TIMING_PACED)
            ok = joint_trial_do(visits, count, case_index, number, err);
        else if (method == TIMING_GUESTS)
            ok = paused_run(visits, count, case_index, number, err);
        else if (method == TIMING_SLICED)
            ok = slicing_run(visits, count, case_index, number, err);
        else if (method == TIMING_SERVED)
            ok = served_run(visits, count, case_index, number, err);
        else
            return run_whole(visits, count, case_index, done, trials, err);
        if (method_for(visits, count, case_index) == method)
            done++;
        else if (method == TIMING_SERVED)
            done = 0;
    }
    return ok;
}

bool measure_case(struct visit *visits, size_t count, size_t case_index, struct error *err)
{
    const enum timing_method method = method_for(visits, count, case_index);
    const bool warms_itself = method == TIMING_SLICED || method == TIMING_PACED;

    for (size_t i = 0; i < count; i++) {
        if (!visits_give_turn(visits, count, i, err) ||
            !warm_up(&visits[i], case_index, warms_itself, err))
            return false;
    }
    const double began = clock_now();
    if (!run_trials(visits, count, case_index, err))
        return false;
    const double trial_s =
        (clock_now() - began) / timing_trials(visits->fixture, case_index) / (double)count;
    for (size_t i = 0; i < count; i++) {
        if (denials_are_due(&visits[i]) &&
            !(visits_give_turn(visits, count, i, err) && denials_look(&visits[i], case_index, err)))
            return false;
        if (counting_may_run(&visits[i]) && !(visits_give_turn(visits, count, i, err) &&
                                              counting_run(&visits[i], case_index, trial_s, err)))
            return false;
    }
    for (size_t i = 0; visits->fixture->spec->target.profile && i < count; i++) {
        if (!visits_give_turn(visits, count, i, err) ||
            !profiling_run(&visits[i], case_index,
                           trial_s * timing_trials(visits->fixture, case_index), err))
            return false;
    }
    SCOPED(joint_trial_release) struct joint_trial joint = {0};
    return !watched_run_is_urgent(visits, case_index) ||
           (visits_give_turn(visits, count, 0, err) &&
            watched_run(&joint, visits, case_index, err));
}
