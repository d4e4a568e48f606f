#include "analysis/why.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/case_set.h"
#include "base/text.h"

const struct cpu_account cpu_accounts[CPU_ACCOUNT_COUNT] = {
    {"", "user", "sys"},
    {"server", "server_user", "server_sys"},
    {"client", "client_user", "client_sys"},
};

const char *const event_kinds[EVENT_KIND_COUNT] = {"syscalls", "context_switches", "page_faults"};

/* CPU time is counted by the tick, so that serial work can show a little more than its wall time.
 */
#define SERIAL_SLACK 1.02

static bool has_clock(const struct dataset *data, uint32_t case_index)
{
    return data->hosts.items[data->cases.items[case_index].host].basis != BASIS_INSTRUCTIONS;
}

static const struct comparison *in_seconds(const struct analysis *analysis, uint32_t case_index,
                                           const char *metric, uint32_t variant)
{
    const uint32_t series = analysis_series(analysis, case_index, metric);

    if (series == NO_SERIES || !text_equal(analysis->data->series.items[series].metric.unit, "s"))
        return NULL;
    return analysis_comparison(analysis, series, variant);
}

/* New: each replicate's wall less CPU time. NULL unless every one of them looks serial. */
static double *waiting_times(const struct trial_set *wall, const struct trial_set *user,
                             const struct trial_set *sys)
{
    if (!replicates_align(&wall->means, &user->means) ||
        !replicates_align(&wall->means, &sys->means))
        return NULL;
    double *times = mem_new(wall->means.count, sizeof *times);

    for (size_t i = 0; i < wall->means.count; i++) {
        const double cpu = user->means.values[i] + sys->means.values[i];

        if (cpu > SERIAL_SLACK * wall->means.values[i]) {
            free(times);
            return NULL;
        }
        times[i] = wall->means.values[i] - cpu;
    }
    return times;
}

/* Parallel work that mostly waits can look serial. In slices, waiting goes on unseen. */
static bool may_be_serial(const struct dataset *data, uint32_t case_index)
{
    const struct data_case *a_case = &data->cases.items[case_index];

    for (size_t i = 0; i < a_case->params.count; i++) {
        const struct strpair *param = &a_case->params.items[i];

        if (param_is_concurrency(param->key) && !text_equal(param->value, "1"))
            return false;
    }
    return !strmap_get(&data->hosts.items[a_case->host].facts, HOST_FACT_SLICE);
}

static struct estimate change_in_waiting(const struct cpu_breakdown *split, bool paired)
{
    struct replicates before = split->wall->baseline->means, after = split->wall->variant->means;
    SCOPED(mem_free)
    double *baseline =
        waiting_times(split->wall->baseline, split->user->baseline, split->sys->baseline);
    SCOPED(mem_free)
    double *variant =
        waiting_times(split->wall->variant, split->user->variant, split->sys->variant);

    if (!baseline || !variant)
        return (struct estimate){0};
    before.values = baseline;
    after.values = variant;
    SCOPED(matching_release) struct matching matched = replicates_match(&before, &after, paired);
    return estimate_difference(&matched.sides);
}

static enum cpu_share share_of(const struct estimate *user, const struct estimate *sys)
{
    if (!user->has_interval || !sys->has_interval)
        return SHARE_UNKNOWN;
    if (user->low <= 0)
        return sys->low > 0 ? SHARE_SYSTEM : SHARE_NEITHER;
    if (sys->low <= 0)
        return SHARE_USER;
    if (user->low > sys->high)
        return SHARE_MOSTLY_USER;
    return sys->low > user->high ? SHARE_MOSTLY_SYSTEM : SHARE_BOTH;
}

bool why_split(const struct analysis *analysis, uint32_t case_index, uint32_t variant,
               const struct cpu_account *account, struct cpu_breakdown *out)
{
    const struct dataset *data = analysis->data;
    struct cpu_breakdown split = {.user = in_seconds(analysis, case_index, account->user, variant),
                                  .sys = in_seconds(analysis, case_index, account->sys, variant)};

    if (!split.user || !split.sys || !has_clock(data, case_index))
        return false;
    split.share = share_of(&split.user->difference, &split.sys->difference);
    if (!*account->owner)
        split.wall = in_seconds(analysis, case_index, "wall", variant);
    if (split.wall && may_be_serial(data, case_index))
        split.waiting = change_in_waiting(&split, data->paired);
    if (!*account->owner && !split.wall)
        split.wall = in_seconds(analysis, case_index, "time", variant);
    *out = split;
    return true;
}

static const struct trial_set *trial_set_named(const struct analysis *analysis, uint32_t case_index,
                                               const char *metric, uint32_t variant)
{
    return analysis_trial_set(analysis, analysis_series(analysis, case_index, metric), variant);
}

bool why_rate(const struct analysis *analysis, uint32_t case_index, uint32_t variant,
              const char *event, struct event_rate *out)
{
    const struct trial_set *events = trial_set_named(analysis, case_index, event, variant);

    if (!events)
        return false;
    *out = (struct event_rate){events->stats.mean, NAN};
    /* Events are counted in the tree that the switches reach: the first account that is there. */
    for (size_t i = 0; i < CPU_ACCOUNT_COUNT && has_clock(analysis->data, case_index); i++) {
        const struct trial_set *user =
            trial_set_named(analysis, case_index, cpu_accounts[i].user, variant);
        const struct trial_set *sys =
            trial_set_named(analysis, case_index, cpu_accounts[i].sys, variant);

        if (!user || !sys)
            continue;
        if (user->stats.mean + sys->stats.mean > 0 &&
            text_equal(analysis->data->series.items[user->series].metric.unit, "s"))
            out->per_cpu_second = events->stats.mean / (user->stats.mean + sys->stats.mean);
        break;
    }
    return true;
}

bool why_is_counter(const char *metric)
{
    static const char *const counters[] = {"cycles_", "instructions_", "dtlb_misses_",
                                           "itlb_misses_", "branch_misses_"};

    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        if (text_starts(metric, counters[i]))
            return true;
    }
    return false;
}
