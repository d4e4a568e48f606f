/* Holds a report's levels against its limits. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "report/model.h"

static const char *find_obstacle(const struct report *report, const struct slo_check *check)
{
    const struct trial_set *trial_set = check->trial_set;
    const struct metric *metric = &report_series(report, trial_set)->metric;
    const bool needs_unit = text_equal(metric->unit, "s") || text_equal(metric->unit, "B");

    if (*check->slo->unit ? !text_equal(check->slo->unit, metric->unit) : needs_unit)
        return *check->slo->unit ? "is not in the unit of its limit" : "needs a limit with a unit";
    if (report_host_basis(report, report_case(report, trial_set)->host) == BASIS_EMULATED)
        return "was timed under emulation";
    if (!trial_set->merged && text_starts(metric->name, "latency_p"))
        return "has no histograms, and a mean of percentiles is no percentile";
    if (trial_set_has_too_few(trial_set))
        return "rests on too few requests";
    if (!check->level.has_interval)
        return "is unreplicated";
    if (report_misleads_on(report, report_series(report, trial_set)))
        return "is in doubt, as a warning says";
    return NULL;
}

static void judge(const struct report *report, size_t family, struct slo_check *check)
{
    const struct metric *metric = &report_series(report, check->trial_set)->metric;
    struct estimate *level = &check->level;
    const double limit = check->slo->limit;

    *level = trial_set_level(check->trial_set, family);
    level->low = fmin(level->low, level->value * (1 - metric->resolution_pct / 200));
    level->high = fmax(level->high, level->value * (1 + metric->resolution_pct / 200));
    check->obstacle = find_obstacle(report, check);
    if (check->obstacle)
        check->result = SLO_UNDECIDED;
    else if (metric->better == BETTER_HIGHER)
        check->result = level->low >= limit   ? SLO_KEPT
                        : level->high < limit ? SLO_BROKEN
                                              : SLO_UNDECIDED;
    else
        check->result = level->high <= limit ? SLO_KEPT
                        : level->low > limit ? SLO_BROKEN
                                             : SLO_UNDECIDED;
}

static bool list_limits(struct report *report, struct error *err)
{
    const struct strlist *given = report->options.slos;
    const struct strmap *facts = &report->data->facts;
    const bool is_given = given && given->count;
    bool ok = true;

    for (size_t i = 0; ok && is_given && i < given->count; i++)
        ok = slos_add(&report->slos, given->items[i], err);
    for (size_t i = 0; ok && !is_given && i < facts->count; i++) {
        if (text_starts(facts->items[i].key, FACT_SLO))
            ok = slos_add(&report->slos, facts->items[i].key + strlen(FACT_SLO), err);
    }
    report->options.slos = NULL;
    return ok;
}

bool report_check_slos(struct report *report, struct error *err)
{
    const struct trial_sets *trial_sets = &report->analysis.trial_sets;
    struct slos *slos = &report->slos;

    if (!list_limits(report, err))
        return false;
    for (size_t s = 0; s < slos->limits.count; s++) {
        for (size_t i = 0; i < trial_sets->count; i++) {
            const struct trial_set *trial_set = &trial_sets->items[i];

            if (text_equal(report_series(report, trial_set)->metric.name,
                           slos->limits.items[s].metric))
                *VEC_ADD(&slos->checks) = (struct slo_check){&slos->limits.items[s], trial_set};
        }
    }
    for (size_t i = 0; i < slos->checks.count; i++)
        judge(report, slos->checks.count, &slos->checks.items[i]);
    return true;
}
