/* What a reader must know before trusting the figures. */
#include <stdlib.h>

#include "analysis/drift.h"
#include "base/text.h"
#include "base/units.h"
#include "mitigation/snapshot/description.h"
#include "report/model.h"
#include "report/names.h"
#include "report/numbers.h"

/* " on HOST" where there are several; new. */
static char *where(const struct report *report, uint32_t host)
{
    const struct dataset *data = report->data;

    return data->hosts.count > 1 ? text_format(" on %s", data->hosts.items[host].name)
                                 : text_copy("");
}

static void note_basis(struct report *report, uint32_t host, const char *on)
{
    const struct data_host *facts = &report->data->hosts.items[host];

    if (facts->basis == BASIS_EMULATED)
        notes_add(&report->notes, NOTE_EMULATED,
                  "The timings%s are emulated. They prove that the experiment works, and say "
                  "nothing about what it costs on hardware.",
                  on);
    if (facts->basis == BASIS_INSTRUCTIONS)
        notes_add(&report->notes, NOTE_INSTRUCTIONS,
                  "The figures%s count instructions, the kernel's included. A count cannot see "
                  "what PTI, IBRS or SSBD cost in the hardware.",
                  on);
    if (text_equal(strmap_get(&facts->facts, HOST_FACT_TARGET), "qemu"))
        notes_add(&report->notes, "guest",
                  "This ran in a guest. The host's own mitigations did not change.");
}

static void note_variant(struct report *report, const struct variant_view *view, const char *name,
                         const char *on)
{
    SCOPED(strlist_release) struct strlist unproven = {0};
    SCOPED(strlist_release) struct strlist unasked = {0};
    SCOPED(mem_free) char *unseen = name_list(&view->unseen, 0, ", ");

    for (size_t i = 0; view->state && i < view->state->proofs.count; i++) {
        if (!view->state->proofs.items[i].verified)
            strlist_intern(&unproven, view->state->proofs.items[i].subject);
    }
    for (size_t i = 0; i < view->differences.count; i++) {
        const struct difference *difference = &view->differences.items[i];

        if (view->asked[i] || difference->uncertain)
            continue;
        if (difference_changes_costs(difference) || (difference->kind == DIFFERENCE_MITIGATION &&
                                                     !report_vector_explains(view, difference)))
            strlist_add(&unasked, difference->subject);
    }
    SCOPED(mem_free) char *subjects = name_list(&unproven, 0, ", ");
    SCOPED(mem_free) char *others = name_list(&unasked, 0, ", ");
    if (unproven.count)
        notes_add(&report->notes, NOTE_UNVERIFIED,
                  "%s%s is unverified: nothing proves that %s took effect.", name, on, subjects);
    if (unasked.count)
        notes_add(&report->notes, "state-differs",
                  "%s%s differs from %s in %s, which no setting names. The cost includes that.",
                  name, on, report_variant(report, report->baseline), others);
    if (view->unseen.count)
        notes_add(&report->notes, NOTE_UNSEEN,
                  "%s%s differs in %s, whose cost lies in the hardware: it may be far higher than "
                  "the count shows.",
                  name, on, unseen);
}

static void note_unlike_host(struct report *report, uint32_t host)
{
    const struct differences *all = &report->hosts[host].unlike_first;
    SCOPED(buf_release) struct buf list = {0};

    for (size_t i = 0; i < all->count; i++)
        buf_printf(&list, "%s%s (%s against %s)", i ? ", " : "", all->items[i].subject,
                   all->items[i].after, all->items[i].before);
    if (all->count)
        notes_add(&report->notes, "hosts-differ", "%s differs from %s in what changes a cost: %s.",
                  report->data->hosts.items[host].name, report->data->hosts.items[0].name,
                  buf_str(&list));
}

static bool compares_builds(const struct report *report, uint32_t host)
{
    for (size_t v = 0; v < report->data->variants.count; v++) {
        const struct differences *all = &report->hosts[host].variants[v].differences;

        for (size_t i = 0; i < all->count; i++) {
            if (text_equal(all->items[i].subject, MACHINE_BUILD_ID) && !all->items[i].uncertain)
                return true;
        }
    }
    return false;
}

static void note_layouts(struct report *report, uint32_t host)
{
    const char *layouts = strmap_get(&report->data->hosts.items[host].facts, HOST_FACT_LAYOUTS);

    if (layouts)
        notes_add(&report->notes, "layouts",
                  "Each kernel, without its modules, was linked in %s code layouts, and the "
                  "intervals include their noise. The rounds that share a layout count as one "
                  "round, so for more rounds raise --layouts.",
                  layouts);
    else if (report_host_basis(report, host) != BASIS_INSTRUCTIONS && compares_builds(report, host))
        notes_add(&report->notes, NOTE_ONE_LAYOUT,
                  "Code layout is not covered: two builds differ in that too, which alone can move "
                  "a time by 2%%. With --source, --layouts 5 covers it.");
}

/* What the primary comparisons of one host come to. */
struct survey {
    size_t noisy;
    double widest_pct; /* half-width */
};

static void note_effort(struct report *report, uint32_t host, const struct survey *survey,
                        const char *on)
{
    const struct strmap *facts = &report->data->hosts.items[host].facts;
    const char *precision = strmap_get(&report->data->facts, FACT_PRECISION);
    const char *file = strmap_get(&report->data->facts, FACT_FILE);
    const char *limit = strmap_get(facts, HOST_FACT_STOP);
    const bool missed = text_equal(limit, "budget") || (precision && text_equal(limit, "rounds"));
    const double wanted = precision ? strtod(precision, NULL) : 0;
    SCOPED(buf_release) struct buf text = {0};

    if (report->hosts[host].unfinished) {
        text_shell_quote(&text, file ? file : "RESULTS");
        notes_add(&report->notes, NOTE_UNFINISHED,
                  "The run%s is unfinished, so its figures are provisional. To carry on: ktoll "
                  "resume %s",
                  on, buf_str(&text));
    } else if (missed && survey->widest_pct > 0 && survey->widest_pct <= wanted) {
        notes_add(&report->notes, NOTE_PRECISION_MISSED,
                  "The %s ran out%s before enough rounds had confirmed %g%%, so the precision was "
                  "missed, though the intervals are that narrow now.",
                  limit, on, wanted);
    } else if (missed) {
        if (precision && survey->widest_pct > 0)
            buf_printf(&text,
                       ": the widest interval reaches %s%% to each side, and %g%% was wanted",
                       say_number(survey->widest_pct, 2).text, wanted);
        notes_add(&report->notes, NOTE_PRECISION_MISSED,
                  "The %s ran out%s and the precision was missed%s. For more, start a new "
                  "experiment with a larger --%s.",
                  limit, on, buf_str(&text), limit);
    }
    if ((survey->noisy || (missed && survey->widest_pct > wanted)) &&
        strmap_get(facts, HOST_FACT_SLICEABLE))
        notes_add(
            &report->notes, "noisy",
            "The timings%s are noisy. With --slice 20ms the variants take turns and meet the "
            "same noise; their copies then run side by side, so give each its files in {dir}.",
            on);
}

static void note_hosts(struct report *report)
{
    const struct dataset *data = report->data;
    SCOPED(mem_free) struct survey *surveys = mem_new(data->hosts.count, sizeof *surveys);

    for (size_t i = 0; i < report->analysis.comparisons.count; i++) {
        const struct comparison *one = &report->analysis.comparisons.items[i];
        struct survey *survey = &surveys[report_case(report, one->variant)->host];

        if (!one->primary)
            continue;
        survey->noisy += one->judgement.doubt == DOUBT_NOISE;
        if (estimate_half_width(&one->judgement.cost) > survey->widest_pct)
            survey->widest_pct = estimate_half_width(&one->judgement.cost);
    }
    for (uint32_t host = 0; host < data->hosts.count; host++) {
        SCOPED(mem_free) char *on = where(report, host);

        note_basis(report, host, on);
        note_layouts(report, host);
        note_unlike_host(report, host);
        for (uint32_t v = 0; v < data->variants.count; v++)
            note_variant(report, &report->hosts[host].variants[v], report_variant(report, v), on);
        note_effort(report, host, &surveys[host], on);
    }
}

static void note_gaps(struct report *report)
{
    const struct analysis *analysis = &report->analysis;
    SCOPED(buckets_release)
    struct buckets gaps = BUCKETS_OF(&analysis->gaps, lacking, report->data->variants.count, NULL);

    for (uint32_t v = 0; v < report->data->variants.count; v++) {
        const size_t total = gaps.starts[v + 1] - gaps.starts[v];
        SCOPED(strlist_release) struct strlist names = {0};

        for (size_t i = 0; i < total; i++)
            name_case_in_list(&names, report,
                              analysis->gaps.items[gaps.order[gaps.starts[v] + i]].case_index);
        SCOPED(mem_free) char *list = name_list(&names, total, "; ");
        if (total)
            notes_add(&report->notes, "one-sided",
                      "%s has no result for %zu case%s, left out of its comparisons and overall "
                      "cost: %s.",
                      report_variant(report, v), total, plural(total), list);
    }
}

static void note_zeros(struct report *report)
{
    SCOPED(strlist_release) struct strlist names = {0};
    size_t total = 0;

    for (size_t i = 0; i < report->analysis.comparisons.count; i++) {
        const struct comparison *one = &report->analysis.comparisons.items[i];
        SCOPED(buf_release) struct buf name = {0};

        if (!one->primary || one->judgement.cost.defined || total++ >= MOST_NAMED)
            continue;
        buf_printf(&name, "%s on ", report_variant(report, one->variant->variant));
        name_case_fully(&name, report, report_series(report, one->variant)->case_index);
        strlist_add(&names, buf_str(&name));
    }
    SCOPED(mem_free) char *list = name_list(&names, total, "; ");
    if (total)
        notes_add(&report->notes, "no-ratio",
                  "A value at or below zero, or a mean close to it, leaves no percentage, so only "
                  "the difference is given, outside any overall cost: %s.",
                  list);
}

static void note_design(struct report *report)
{
    size_t unpaired = 0, unreplicated = 0, unmatched = 0, coarse = 0;

    for (size_t i = 0; i < report->analysis.comparisons.count; i++) {
        const struct comparison *one = &report->analysis.comparisons.items[i];

        unpaired += !one->paired;
        unreplicated += one->primary && one->rounds < ESTIMATE_LEAST_ROUNDS &&
                        one->judgement.verdict == VERDICT_UNREPLICATED;
        unmatched += one->primary && one->unmatched;
        coarse += one->primary && one->judgement.doubt == DOUBT_RESOLUTION;
    }
    if (unreplicated)
        notes_add(&report->notes, "unreplicated",
                  "%zu comparison%s unreplicated: with fewer than %d %s a side, nothing tells a "
                  "cost from noise. Repeat each variant at least %d times, taking turns%s.",
                  unreplicated, unreplicated == 1 ? " is" : "s are", ESTIMATE_LEAST_ROUNDS,
                  unpaired ? "runs" : "rounds", ESTIMATE_LEAST_ROUNDS,
                  unpaired ? ", as `ktoll run` does" : ": --rounds 10");
    if (unpaired && !notes_find(&report->notes, NOTE_ORDER_UNKNOWN))
        notes_add(&report->notes, NOTE_ORDER_UNKNOWN,
                  "The order of runs and boots is unknown. Drift, or a single boot that was fast "
                  "or slow, can explain the result, and no interval here allows for that.");
    if (unmatched)
        notes_add(&report->notes, "unmatched-rounds",
                  "In %zu comparison%s, some rounds are on one side only. The cost leaves them "
                  "out; the summary statistics keep them.",
                  unmatched, plural(unmatched));
    if (coarse)
        notes_add(&report->notes, "resolution",
                  "In %zu comparison%s, the source's figures are too coarse for a verdict. More "
                  "rounds will not help; longer runs may.",
                  coarse, plural(coarse));
}

static void note_drift(struct report *report)
{
    SCOPED(strlist_release) struct strlist names = {0};
    size_t total = 0;

    for (uint32_t i = 0; i < report->data->cases.count; i++) {
        SCOPED(buf_release) struct buf name = {0};
        double change_pct;

        if (!drift_find(&report->analysis, i, &change_pct) || total++ >= MOST_NAMED)
            continue;
        name_case_fully(&name, report, i);
        strlist_addf(&names, "%s for %s", say_percent(change_pct, 0).text, buf_str(&name));
    }
    SCOPED(mem_free) char *list = name_list(&names, total, "; ");
    if (total)
        notes_add(&report->notes, "drift",
                  "The time per unit of work drifted from the first round to the last: %s. The "
                  "work may change from run to run, as when its data grows, or the machine's speed "
                  "changed. The cost is a mean over those states.",
                  list);
}

static void note_few_requests(struct report *report)
{
    const struct trial_sets *trial_sets = &report->analysis.trial_sets;
    SCOPED(strlist_release) struct strlist metrics = {0};

    for (size_t i = 0; i < trial_sets->count; i++) {
        const struct trial_set *trial_set = &trial_sets->items[i];

        if (!trial_set_has_too_few(trial_set))
            continue;
        SCOPED(mem_free)
        char *need = text_format("%s needs %.0f", report_series(report, trial_set)->metric.name,
                                 PERCENTILE_LEAST_BEYOND / (1 - trial_set->merged->share));
        strlist_intern(&metrics, need);
    }
    SCOPED(mem_free) char *list = name_list(&metrics, metrics.count, ", ");
    if (metrics.count)
        notes_add(&report->notes, "few-requests",
                  "A percentile has no interval with too few requests: %s of each variant in a "
                  "case. Ask for "
                  "longer trials, or more rounds.",
                  list);
}

static bool say_the_same(const struct note *a, const struct note *b)
{
    return text_equal(a->code, b->code) && text_equal(a->message, b->message);
}

/* The dataset's notes. Equal ones are said once, with the cases that they concern, unless that is
 * every case of a host. */
static void note_from_source(struct report *report)
{
    const struct dataset *data = report->data;
    SCOPED(mem_free) bool *said = mem_new(data->notes.count, sizeof *said);

    for (size_t i = 0; i < data->notes.count; i++) {
        const struct note *note = &data->notes.items[i];
        SCOPED(strlist_release) struct strlist names = {0};
        size_t total = 0, on_host = 0;

        if (said[i])
            continue;
        for (size_t j = i; j < data->notes.count; j++) {
            const struct note_scope *scope = &data->notes.items[j].scope;

            if (!say_the_same(note, &data->notes.items[j]))
                continue;
            said[j] = true;
            if (scope->case_count == 1 && scope->first_case < data->cases.count) {
                name_case_in_list(&names, report, scope->first_case);
                total++;
            }
        }
        for (size_t c = 0;
             total && note->scope.first_case < data->cases.count && c < data->cases.count; c++)
            on_host += data->cases.items[c].host == data->cases.items[note->scope.first_case].host;
        strlist_sort(&names);
        SCOPED(mem_free) char *list = name_list(&names, total, "; ");
        if (total < on_host)
            notes_add(&report->notes, note->code, "%s This concerns %s.", note->message, list);
        else
            notes_add(&report->notes, note->code, "%s", note->message);
    }
}

void report_add_notes(struct report *report)
{
    note_from_source(report);
    note_hosts(report);
    note_design(report);
    note_gaps(report);
    note_zeros(report);
    note_few_requests(report);
    note_drift(report);
}
