/* Fills in the shares of a report of `ktoll attribute`. */
#include <stdlib.h>
#include <string.h>

#include "analysis/attribution_design.h"
#include "base/text.h"
#include "report/model.h"

/* One host's variants, in the design's order. Borrows all but its arrays. */
struct lineup {
    struct report *report;
    const struct attribution_design *design;
    uint32_t host;
    uint32_t *variants; /* in the dataset */
    struct variant_masks *masks;
    struct attribution_plan plan;
};

static void lineup_release(struct lineup *lineup)
{
    free(lineup->variants);
    free(lineup->masks);
}

static const struct data_state *state_of(const struct lineup *lineup, size_t variant)
{
    return lineup->report->hosts[lineup->host].variants[lineup->variants[variant]].state;
}

static const struct proof *proof_of(const struct data_state *state, const char *id)
{
    for (size_t i = 0; state && i < state->proofs.count; i++) {
        const struct proof *proof = &state->proofs.items[i];

        if (text_equal(proof->subject, id) && !text_equal(proof->via, "expect"))
            return proof;
    }
    return NULL;
}

/* False until every variant has been seen. A proof holds the state that was observed. */
static bool observe(struct lineup *lineup)
{
    const struct attribution_design *design = lineup->design;
    const size_t count = design->variants.count;

    lineup->variants = mem_new(count, sizeof *lineup->variants);
    lineup->masks = mem_new(count, sizeof *lineup->masks);
    for (size_t v = 0; v < count; v++) {
        size_t index;

        if (!strlist_find(&lineup->report->data->variants, design->variants.items[v], &index))
            return false;
        lineup->variants[v] = (uint32_t)index;
        lineup->masks[v].asked = design->asked.items[v];
        for (size_t i = 0; i < design->ids.count; i++) {
            const struct proof *proof = proof_of(state_of(lineup, v), design->ids.items[i]);

            if (!proof)
                return false;
            lineup->masks[v].seen |= (uint64_t)text_equal(proof->wanted, "on") << i;
        }
    }
    return attribution_match(design->parts.items, design->parts.count, lineup->masks, count,
                             &lineup->plan);
}

/* Whatever else the kernel dropped when the share was removed. */
static void add_side_effects(const struct lineup *lineup, size_t removed, struct strlist *out)
{
    SCOPED(state_release) struct machine_state with = {0}, without = {0};

    report_interpret(state_of(lineup, lineup->plan.all_on), &with);
    report_interpret(state_of(lineup, removed), &without);
    for (size_t i = 0; i < with.findings.count; i++) {
        const struct finding *before = &with.findings.items[i];
        const struct finding *after = state_find(&without, before->row->id);

        if (after && after->state != STATE_UNKNOWN && after->state < before->state)
            strlist_intern(out, before->row->id);
    }
}

static void view_share(const struct lineup *lineup, const struct share_plan *share,
                       struct share_view *out)
{
    const struct data_state *all_off = state_of(lineup, lineup->plan.all_off);
    struct buf name = {0};

    design_ids(lineup->design, share->ids, &out->ids);
    strlist_join(&name, &out->ids, PART_JOINER);
    out->name = buf_take(&name);
    strlist_extend(&out->gives_up, &out->ids);
    if (share->removed != NO_VARIANT)
        add_side_effects(lineup, share->removed, &out->gives_up);
    for (size_t i = 0; i < out->ids.count; i++) {
        const struct proof *proof = proof_of(all_off, out->ids.items[i]);
        const struct mitigation *row = catalogue_find(out->ids.items[i]);

        /* The all-off boot names every vector in one word. */
        if (row && row->kind == KIND_VECTOR)
            strlist_intern(&out->switches, row->x86.off);
        else if (proof && *proof->action)
            strlist_intern(&out->switches, proof->action);
        if (row && row->hardware_cost)
            out->unseen = report_host_basis(lineup->report, lineup->host) == BASIS_INSTRUCTIONS;
    }
}

static void note_surprises(const struct lineup *lineup, const struct host_shares *shares)
{
    const struct dataset *data = lineup->report->data;
    SCOPED(notes_release) struct notes notes = {0};
    SCOPED(strlist_release) struct strlist stuck = {0};

    design_ids(lineup->design, lineup->plan.stuck, &stuck);
    for (size_t i = 0; i < stuck.count; i++)
        notes_add(&notes, "no-share", "%s gets no share: it was the same in all-off and all-on.",
                  stuck.items[i]);
    for (size_t i = 0; i < shares->count; i++) {
        const struct share_plan *share = &lineup->plan.shares[i];

        if (share->merged)
            notes_add(&notes, "coupled",
                      "%s get one share: switching one of them was seen to move another, so some "
                      "variants were not as their names say.",
                      shares->items[i].name);
        if (share->alone == NO_VARIANT || share->removed == NO_VARIANT)
            notes_add(&notes, "no-share",
                      "No variant had %s %s, so that figure is missing. To get it, join what moves "
                      "together with '" PART_JOINER "' in --toggle.",
                      shares->items[i].name, share->alone == NO_VARIANT ? "alone" : "removed");
    }
    notes_merge_about(&lineup->report->notes, &notes,
                      data->hosts.count > 1 ? data->hosts.items[lineup->host].name : NULL);
}

/* New: every variant's burdens, one after another. NULL unless all have the same rounds. */
static double *gather_burdens(const struct lineup *lineup, uint32_t series, size_t *rounds)
{
    const struct analysis *analysis = &lineup->report->analysis;
    const struct trial_set *first = analysis_trial_set(analysis, series, lineup->variants[0]);
    const size_t count = lineup->design->variants.count;

    if (!first || first->burdens.count == 0 || !analysis->data->paired)
        return NULL;
    *rounds = first->burdens.count;
    double *burdens = mem_new(count * *rounds, sizeof *burdens);

    for (size_t v = 0; v < count; v++) {
        const struct trial_set *trial_set =
            analysis_trial_set(analysis, series, lineup->variants[v]);

        if (!trial_set || !replicates_align(&first->burdens, &trial_set->burdens)) {
            free(burdens);
            return NULL;
        }
        memcpy(burdens + v * *rounds, trial_set->burdens.values, *rounds * sizeof *burdens);
    }
    return burdens;
}

static struct judgement judge(struct estimate figure, struct criteria criteria, bool unseen)
{
    criteria.unseen = unseen;
    criteria.has_limit = false;
    if (!figure.defined)
        return (struct judgement){0};
    struct judgement judgement = verdict_judge(figure, &criteria);

    judgement.rounds_needed = 0;
    return judgement;
}

static void share_case(const struct lineup *lineup, const struct host_shares *shares,
                       uint32_t case_index)
{
    struct report *report = lineup->report;
    const uint32_t series = report->analysis.cases[case_index].primary;
    struct criteria criteria = report->analysis.options.criteria;
    SCOPED(mem_free) double *burdens = gather_burdens(lineup, series, &criteria.rounds);
    struct attribution result;
    bool any_unseen = false;

    if (!burdens)
        return;
    criteria.resolution_pct = report->data->series.items[series].metric.resolution_pct;
    attribution_estimate(&lineup->plan, burdens, criteria.rounds,
                         estimate_critical_t((double)criteria.rounds - 1, criteria.family),
                         &result);
    struct case_shares *out = VEC_ADD(&report->shares.cases);

    *out = (struct case_shares){case_index, shares, criteria.rounds,
                                .figures = mem_new(shares->count, sizeof *out->figures)};
    for (size_t i = 0; i < shares->count; i++) {
        const bool unseen = shares->items[i].unseen;

        out->figures[i] = (struct share_figures){judge(result.shares[i].alone, criteria, unseen),
                                                 judge(result.shares[i].removed, criteria, unseen)};
        any_unseen = any_unseen || unseen;
    }
    out->total = judge(result.total, criteria, any_unseen);
    out->interaction = judge(result.interaction, criteria, any_unseen);
}

static void share_host(struct report *report, const struct attribution_design *design,
                       uint32_t host)
{
    SCOPED(lineup_release) struct lineup lineup = {report, design, host};
    struct host_shares *shares = &report->shares.hosts.items[host];

    if (!observe(&lineup))
        return;
    for (size_t i = 0; i < lineup.plan.count; i++)
        view_share(&lineup, &lineup.plan.shares[i], VEC_ADD(shares));
    note_surprises(&lineup, shares);
    for (uint32_t i = 0; i < report->data->cases.count; i++)
        if (report->data->cases.items[i].host == host)
            share_case(&lineup, shares, i);
}

static int by_case(const void *a, const void *b)
{
    const uint32_t first = ((const struct case_shares *)a)->case_index;
    const uint32_t second = ((const struct case_shares *)b)->case_index;

    return (first > second) - (first < second);
}

void report_share_out(struct report *report)
{
    SCOPED(design_release) struct attribution_design design = {0};
    const char *parts = strmap_get(&report->data->facts, FACT_ATTRIBUTE);
    struct shares *shares = &report->shares;
    struct error err;

    if (!parts)
        return;
    if (!design_parse(parts, &design, &err)) {
        notes_add(&report->notes, "no-share", "The cost cannot be shared out: %s.", err.message);
        return;
    }
    shares->present = true;
    while (shares->hosts.count < report->data->hosts.count)
        (void)VEC_ADD(&shares->hosts);
    for (uint32_t host = 0; host < shares->hosts.count; host++)
        share_host(report, &design, host);
    if (shares->cases.count)
        qsort(shares->cases.items, shares->cases.count, sizeof *shares->cases.items, by_case);
}

bool shares_speak_for(const struct report *report, uint32_t variant)
{
    return report->shares.cases.count > 0 &&
           text_equal(report_variant(report, report->baseline), VARIANT_ALL_OFF) &&
           !text_equal(report_variant(report, variant), VARIANT_ALL_ON);
}

const struct case_shares *shares_of_case(const struct shares *shares, uint32_t case_index)
{
    const struct case_shares key = {.case_index = case_index};

    if (shares->cases.count == 0)
        return NULL;
    return bsearch(&key, shares->cases.items, shares->cases.count, sizeof key, by_case);
}

void shares_release(struct shares *shares)
{
    for (size_t h = 0; h < shares->hosts.count; h++) {
        struct host_shares *host = &shares->hosts.items[h];

        for (size_t i = 0; i < host->count; i++) {
            free(host->items[i].name);
            strlist_release(&host->items[i].ids);
            strlist_release(&host->items[i].switches);
            strlist_release(&host->items[i].gives_up);
        }
        free(host->items);
    }
    for (size_t i = 0; i < shares->cases.count; i++)
        free(shares->cases.items[i].figures);
    free(shares->hosts.items);
    free(shares->cases.items);
    *shares = (struct shares){0};
}
