/* --fail-above and --slo. A gate passes only on proof, and this is the only place that decides it:
 * every planned result is there, nothing casts doubt on it, and it lies wholly within the limit. */
#include "base/text.h"
#include "report/model.h"
#include "report/names.h"
#include "report/numbers.h"

enum harm {
    HARM_INCOMPLETE, /* a cost may be hidden, but one that shows is real */
    HARM_MISLEADING, /* the figures can neither pass nor fail */
};

/* The notes that keep a gate from passing. */
static const struct objection {
    const char *code;
    enum harm harm;
    const char *cause;
    bool only_to_rates;
} objections[] = {
    {NOTE_HOST_FAILED, HARM_INCOMPLETE, "a target failed"},
    {NOTE_TARGET_MISSING, HARM_INCOMPLETE, "a target is missing"},
    {"unfinished-file", HARM_INCOMPLETE, "a run is unfinished"},
    {"aborted-run", HARM_INCOMPLETE, "a run failed"},
    {NOTE_TURNS_ENDED, HARM_INCOMPLETE, "the method changed during the run"},
    {NOTE_DIRECTION_ASSUMED, HARM_MISLEADING, "a metric's direction is a guess"},
    {NOTE_BASELINE_ASSUMED, HARM_MISLEADING, "the baseline is a guess"},
    {NOTE_UNEQUAL_WORK, HARM_MISLEADING, "the variants did unequal work"},
    {NOTE_OUTSIDE_SERVER, HARM_MISLEADING, "the server was not switched"},
    {NOTE_CAPPED, HARM_MISLEADING, "a figure is capped by its tool"},
    {NOTE_UNIT_CHANGES, HARM_MISLEADING, "a figure's unit changes"},
    {NOTE_FAILED_TRANSACTIONS, HARM_MISLEADING, "failed transactions are left out"},
    {NOTE_RATE_MISSED, HARM_MISLEADING, "the rate was not reached"},
    {NOTE_FIXED_RATE, HARM_INCOMPLETE, "a rate is capped by its tool", .only_to_rates = true},
    {NOTE_CLIENT_SATURATED, HARM_INCOMPLETE, "the client may have capped the rate",
     .only_to_rates = true},
    {NOTE_TOO_COARSE, HARM_INCOMPLETE, "a figure is printed too coarsely"},
    {"too-short", HARM_INCOMPLETE, "a figure is printed too coarsely"},
};

static const struct objection *objection_of(const struct note *note)
{
    for (size_t i = 0; i < COUNT_OF(objections); i++) {
        if (text_equal(note->code, objections[i].code))
            return &objections[i];
    }
    return NULL;
}

bool note_bars_gate(const struct note *note)
{
    const struct objection *objection = objection_of(note);

    return objection && !objection->only_to_rates;
}

static bool applies_to(const struct report *report, const struct note *note,
                       const struct objection *objection, const struct comparison *comparison)
{
    const struct data_series *series = report_series(report, comparison->variant);

    return comparison->primary && note_concerns(note, series->case_index) &&
           (!objection->only_to_rates || series->metric.better == BETTER_HIGHER ||
            text_equal(series->metric.name, "wall"));
}

bool report_misleads_on(const struct report *report, const struct data_series *series)
{
    const struct notes *notes = &report->data->notes;

    for (size_t i = 0; i < notes->count; i++) {
        const struct objection *objection = objection_of(&notes->items[i]);

        if (objection && objection->harm == HARM_MISLEADING &&
            note_concerns(&notes->items[i], series->case_index))
            return true;
    }
    return false;
}

/* Why an interval cannot be held against the limit at all; or NULL. */
static const char *disqualified(const struct report *report, const struct comparison *comparison)
{
    const uint32_t host = report_case(report, comparison->variant)->host;

    if (report_host_basis(report, host) == BASIS_EMULATED)
        return "was timed under emulation";
    if (report->hosts[host].variants[comparison->variant->variant].unseen.count)
        return "differs in a mitigation that a count of instructions cannot see";
    if (trial_set_has_too_few(comparison->baseline) || trial_set_has_too_few(comparison->variant))
        return "has too few requests for its percentile";
    if (comparison->judgement.verdict == VERDICT_UNREPLICATED)
        return "is unreplicated";
    return comparison->judgement.cost.has_interval ? NULL : "has no cost, because of a zero";
}

static void name_trials(struct buf *out, const struct report *report,
                        const struct trial_set *trial_set)
{
    buf_puts(out, report_variant(report, trial_set->variant));
    if (report->data->cases.count > 1) {
        buf_puts(out, " on ");
        name_case_fully(out, report, report_series(report, trial_set)->case_index);
    }
}

static void cite(struct buf *out, const struct report *report, const struct comparison *comparison,
                 const char *relation)
{
    name_trials(out, report, comparison->variant);
    buf_printf(out, " costs %s, which %s the limit of %g%%",
               say_interval(&comparison->judgement).text, relation, report->options.fail_above_pct);
}

static const struct comparison *worst_failure(const struct report *report)
{
    const struct comparison *worst = NULL;

    for (size_t i = 0; report->options.has_fail_above && i < report->analysis.comparisons.count;
         i++) {
        const struct comparison *one = &report->analysis.comparisons.items[i];
        const double low = one->judgement.cost.low;

        if (one->primary && !disqualified(report, one) && low > report->options.fail_above_pct &&
            (!worst || low > worst->judgement.cost.low) &&
            !report_misleads_on(report, report_series(report, one->variant)))
            worst = one;
    }
    return worst;
}

/* Borrowed; NULL if the note casts no doubt on any primary figure. */
static const struct objection *standing_objection(const struct report *report,
                                                  const struct note *note)
{
    const struct objection *objection = objection_of(note);
    bool stands = note_bars_gate(note);

    for (size_t i = 0; objection && !stands && i < report->analysis.comparisons.count; i++)
        stands = applies_to(report, note, objection, &report->analysis.comparisons.items[i]);
    return stands ? objection : NULL;
}

void report_gate_doubts(const struct report *report, struct strlist *codes)
{
    for (size_t i = 0; i < report->data->notes.count; i++) {
        if (standing_objection(report, &report->data->notes.items[i]))
            strlist_intern(codes, report->data->notes.items[i].code);
    }
    for (size_t host = 0; host < report->data->hosts.count; host++) {
        if (report->hosts[host].unfinished)
            strlist_intern(codes, "unfinished-file");
    }
}

static bool find_doubt_in_notes(const struct report *report, struct buf *why)
{
    for (size_t i = 0; i < report->data->notes.count; i++) {
        const struct objection *objection =
            standing_objection(report, &report->data->notes.items[i]);

        if (objection) {
            buf_printf(why, "%s (warning %s)", objection->cause, objection->code);
            return true;
        }
    }
    return false;
}

static bool find_doubt_in_state(const struct report *report, struct buf *why)
{
    for (size_t host = 0; host < report->data->hosts.count; host++) {
        if (report->hosts[host].unfinished) {
            buf_puts(why, "the run is unfinished");
            return true;
        }
        for (uint32_t v = 0; v < report->data->variants.count; v++) {
            if (report->hosts[host].variants[v].unverified) {
                buf_printf(why, "the state of %s is unverified", report_variant(report, v));
                return true;
            }
        }
    }
    return false;
}

static bool find_doubt_in_figures(const struct report *report, struct buf *why)
{
    const struct analysis *analysis = &report->analysis;

    for (size_t i = 0; i < analysis->comparisons.count; i++) {
        const struct comparison *one = &analysis->comparisons.items[i];
        const char *reason = one->primary ? disqualified(report, one) : NULL;

        if (reason) {
            name_trials(why, report, one->variant);
            buf_printf(why, " %s", reason);
            return true;
        }
        if (one->primary && !(one->judgement.cost.high < report->options.fail_above_pct)) {
            cite(why, report, one, "includes");
            if (one->judgement.doubt == DOUBT_RESOLUTION)
                buf_puts(why, ", as its figures are printed too coarsely");
            return true;
        }
    }
    return false;
}

static bool find_missing_result(const struct report *report, struct buf *why)
{
    const struct analysis *analysis = &report->analysis;
    const struct dataset *data = report->data;
    SCOPED(mem_free) bool *measured = mem_new(data->variants.count, sizeof *measured);

    if (analysis->gaps.count) {
        buf_printf(why, "%s has no result for ",
                   report_variant(report, analysis->gaps.items[0].lacking));
        name_case_fully(why, report, analysis->gaps.items[0].case_index);
        return true;
    }
    if (report->options.has_fail_above && analysis->options.criteria.family == 0) {
        buf_puts(why, "nothing was compared");
        return true;
    }
    for (uint32_t i = 0; i < data->cases.count; i++) {
        if (analysis->cases[i].primary == NO_SERIES) {
            buf_puts(why, "there is no result for ");
            name_case_fully(why, report, i);
            return true;
        }
    }
    for (size_t i = 0; i < analysis->trial_sets.count; i++)
        measured[analysis->trial_sets.items[i].variant] = true;
    for (uint32_t v = 0; v < data->variants.count; v++) {
        if (!measured[v]) {
            buf_printf(why, "%s has no result", report_variant(report, v));
            return true;
        }
    }
    return false;
}

/* Cites the first limit with that result, if there is one. */
static bool find_slo(const struct report *report, enum slo_result result, struct buf *why)
{
    for (size_t i = 0; i < report->slos.checks.count; i++) {
        const struct slo_check *check = &report->slos.checks.items[i];
        const struct metric *metric = &report_series(report, check->trial_set)->metric;
        const char *relation = result == SLO_UNDECIDED           ? "includes"
                               : metric->better == BETTER_HIGHER ? "lies below"
                                                                 : "lies above";

        if (check->result != result)
            continue;
        buf_printf(why, "the %s of ", metric->name);
        name_trials(why, report, check->trial_set);
        if (check->obstacle)
            buf_printf(why, " %s", check->obstacle);
        else
            buf_printf(
                why, " is %s, which %s its limit of %s",
                say_level_interval(&check->level, scale_for(metric->unit, check->level.value)).text,
                relation, check->slo->as_typed);
        return true;
    }
    return false;
}

static bool find_doubt(const struct report *report, struct buf *why)
{
    const struct slo *unmeasured = slos_find_unmeasured(&report->slos);

    if (find_doubt_in_notes(report, why) || find_doubt_in_state(report, why) ||
        (report->options.has_fail_above && find_doubt_in_figures(report, why)) ||
        find_slo(report, SLO_UNDECIDED, why) || find_missing_result(report, why))
        return true;
    if (unmeasured)
        buf_printf(why, "no case has a metric '%s'", unmeasured->metric);
    return unmeasured != NULL;
}

/* Lest a pass seem to speak for cases that lack the metric. */
static void say_cases_checked(const struct report *report, const struct slo *slo, struct buf *out)
{
    const size_t all = report->data->cases.count;
    size_t having = 0;

    for (uint32_t i = 0; i < all; i++)
        having += analysis_series(&report->analysis, i, slo->metric) != NO_SERIES;
    if (having < all)
        buf_printf(out, " in the %zu of %zu cases with that metric", having, all);
}

static void say_what_holds(const struct report *report, struct buf *out)
{
    if (report->options.has_fail_above)
        buf_printf(out, "every primary interval lies below the limit of %g%%",
                   report->options.fail_above_pct);
    for (size_t i = 0; i < report->slos.limits.count; i++) {
        buf_printf(out, "%severy variant's %s keeps its limit of %s", out->size ? ", and " : "",
                   report->slos.limits.items[i].metric, report->slos.limits.items[i].as_typed);
        say_cases_checked(report, &report->slos.limits.items[i], out);
    }
}

void report_decide_gate(struct report *report)
{
    SCOPED(buf_release) struct buf why = {0};

    if (!report->options.has_fail_above && report->slos.limits.count == 0)
        return;
    const struct comparison *failure = worst_failure(report);
    if (failure)
        cite(&why, report, failure, "lies above");
    if (failure || find_slo(report, SLO_BROKEN, &why)) {
        report->gate = GATE_FAILED;
        report->gate_reason = text_format("The gate fails: %s.", buf_str(&why));
    } else if (find_doubt(report, &why)) {
        const bool allowed = report->options.allow_undecided;

        report->gate = allowed ? GATE_PASSED : GATE_UNDECIDED;
        report->gate_undecided = true;
        report->gate_reason = text_format("The gate is undecided%s: %s.",
                                          allowed ? ", which is allowed" : "", buf_str(&why));
    } else {
        say_what_holds(report, &why);
        report->gate_reason = text_format(
            "The gate passes: %s.%s", buf_str(&why),
            report->data->states.count ? "" : " It judged the figures alone: no state is known.");
    }
}
