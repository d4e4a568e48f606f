/* The JSON report. Scripts rely on its names: add to them, and rename none. */
#include "analysis/why.h"
#include "report/format/formats.h"
#include "report/format/json_out.h"
#include "report/model.h"
#include "report/sections/sections.h"

enum { SCHEMA = 1 };

static void put(json_t *object, const char *key, json_t *value)
{
    json_object_set_new_nocheck(object, key, value);
}

static void put_text(json_t *object, const char *key, const char *text)
{
    put(object, key, json_of_text(text));
}

static void put_count(json_t *object, const char *key, size_t count)
{
    put(object, key, json_integer((json_int_t)count));
}

static json_t *stats_of(const struct summary *stats)
{
    json_t *object = json_object();

    put_count(object, "n", stats->n);
    put(object, "min", json_of_number(stats->min));
    put(object, "max", json_of_number(stats->max));
    put(object, "mean", json_of_number(stats->mean));
    put(object, "median", json_of_number(stats->median));
    put(object, "stddev", json_of_number(stats->stddev));
    return object;
}

/* `params` stands in for the case's own, unless it is NULL. */
static json_t *object_for_case(const struct report *report, uint32_t case_index,
                               const struct strmap *params)
{
    const struct data_case *a_case = &report->data->cases.items[case_index];
    json_t *object = json_object();

    put_text(object, "workload", a_case->workload);
    if (a_case->title && *a_case->title)
        put_text(object, "title", a_case->title);
    put(object, "params", json_of_map(params ? params : &a_case->params));
    put_text(object, "host", report->data->hosts.items[a_case->host].name);
    put_text(object, "basis", basis_name(report_host_basis(report, a_case->host)));
    return object;
}

static json_t *object_for_series(const struct report *report, const struct trial_set *trial_set)
{
    const struct data_series *series = report_series(report, trial_set);
    json_t *object = object_for_case(report, series->case_index, NULL);

    put_text(object, "metric", series->metric.name);
    put_text(object, "unit", series->metric.unit);
    put_text(object, "better", series->metric.better == BETTER_HIGHER ? "higher" : "lower");
    put(object, "primary",
        json_boolean(report->analysis.cases[series->case_index].primary == trial_set->series));
    return object;
}

static void put_variants(json_t *object, const struct report *report, uint32_t variant)
{
    put_text(object, "baseline", report_variant(report, report->baseline));
    put_text(object, "variant", report_variant(report, variant));
}

static void put_judgement(json_t *object, const struct judgement *judgement)
{
    json_out_estimate(object, "cost_pct", "cost_ci_pct", &judgement->cost);
    put_text(object, "verdict", verdict_name(judgement->verdict));
    if (judgement->doubt != DOUBT_NONE)
        put_text(object, "reason", doubt_name(judgement->doubt));
    if (judgement->rounds_needed)
        put_count(object, "rounds_needed", judgement->rounds_needed);
}

static void add_comparisons(struct page *page)
{
    const struct report *report = page->report;

    json_out_open_array(page, "comparisons");
    for (size_t i = 0; i < report->analysis.comparisons.count; i++) {
        const struct comparison *one = &report->analysis.comparisons.items[i];
        const enum turn_taking turns = report_turns(report, one->variant->series);
        json_t *object = object_for_series(report, one->variant);

        put_variants(object, report, one->variant->variant);
        put(object, "baseline_stats", stats_of(&one->baseline->stats));
        put(object, "variant_stats", stats_of(&one->variant->stats));
        put_count(object, "rounds", one->rounds);
        put(object, "paired", json_boolean(one->paired));
        put(object, "turns",
            turns == TURNS_UNKNOWN ? json_null() : json_boolean(turns == TURNS_TAKEN));
        put_judgement(object, &one->judgement);
        json_out_estimate(object, "difference", "difference_ci", &one->difference);
        json_out_element(page, object);
    }
    json_out_close_array(page);
}

static void add_overall(struct page *page)
{
    const struct report *report = page->report;

    json_out_open_array(page, "overall");
    for (size_t g = 0; g < report->analysis.case_sets.count; g++) {
        const struct case_set *set = &report->analysis.case_sets.items[g];

        for (size_t i = 0; i < set->outcomes.count; i++) {
            const struct outcome *outcome = &set->outcomes.items[i];

            if (!outcome->overall_cases)
                continue;
            json_t *object = object_for_case(report, set->cases.items[0], &set->fixed);
            put_text(object, "metric", set->metric->name);
            put_variants(object, report, outcome->variant);
            put_count(object, "cases", outcome->overall_cases);
            put_judgement(object, &outcome->overall);
            json_out_element(page, object);
        }
    }
    json_out_close_array(page);
}

static json_t *object_for_result(const struct report *report, const struct comparison *one)
{
    json_t *object = object_for_series(report, one->variant);

    put_variants(object, report, one->variant->variant);
    put_judgement(object, &one->judgement);
    return object;
}

static json_t *totals_of(const struct report *report)
{
    json_t *totals = json_array();

    for (size_t i = 0; i < report->headline.totals.count; i++) {
        const struct total *total = &report->headline.totals.items[i];
        json_t *object = json_object();

        put_text(object, "host", report->data->hosts.items[total->host].name);
        put_text(object, "basis", basis_name(report_host_basis(report, total->host)));
        put_variants(object, report, total->variant);
        put_count(object, "workloads", total->overall.case_sets);
        put_count(object, "cases", total->overall.cases);
        put_judgement(object, &total->overall.judgement);
        json_array_append_new(totals, object);
    }
    return totals;
}

static json_t *headline_of(const struct report *report)
{
    const struct headline *headline = &report->headline;

    if (headline->results == 0)
        return json_null();
    json_t *object = json_object();

    put_count(object, "results", headline->results);
    put(object, "worst",
        headline->worst ? object_for_result(report, headline->worst) : json_null());
    put(object, "highest_cost_ci_pct",
        headline->ceiling ? json_pack("[oo]", json_of_number(headline->floor->judgement.cost.low),
                                      json_of_number(headline->ceiling->judgement.cost.high))
                          : json_null());
    put(object, "overall", totals_of(report));
    put_count(object, "undecided", headline->undecided.count);
    put_count(object, "missing", report->analysis.gaps.count);
    return object;
}

static void add_summaries(struct page *page)
{
    const struct report *report = page->report;

    json_out_open_array(page, "summaries");
    for (size_t i = 0; i < report->analysis.trial_sets.count; i++) {
        const struct trial_set *trial_set = &report->analysis.trial_sets.items[i];

        if (analysis_is_compared(&report->analysis, trial_set->series))
            continue;
        json_t *object = object_for_series(report, trial_set);
        put_text(object, "variant", report_variant(report, trial_set->variant));
        put(object, "stats", stats_of(&trial_set->stats));
        put_count(object, "rounds", trial_set->means.count);
        json_out_element(page, object);
    }
    json_out_close_array(page);
}

static json_t *splits_of(const struct analysis *analysis, uint32_t case_index, uint32_t variant)
{
    static const char *const shares[] = {NULL,   "neither",     "user",         "system",
                                         "both", "mostly-user", "mostly-system"};
    json_t *array = json_array();
    struct cpu_breakdown split;

    for (size_t i = 0; i < CPU_ACCOUNT_COUNT; i++) {
        if (!why_split(analysis, case_index, variant, &cpu_accounts[i], &split))
            continue;
        json_t *object = json_object();
        put_text(object, "of", *cpu_accounts[i].owner ? cpu_accounts[i].owner : "workload");
        json_out_estimate(object, "user_s", "user_ci_s", &split.user->difference);
        json_out_estimate(object, "sys_s", "sys_ci_s", &split.sys->difference);
        if (split.wall)
            json_out_estimate(object, "wall_s", "wall_ci_s", &split.wall->difference);
        if (split.waiting.defined)
            json_out_estimate(object, "waiting_s", "waiting_ci_s", &split.waiting);
        put_text(object, "rose", shares[split.share]);
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *rates_of(const struct analysis *analysis, uint32_t case_index, uint32_t variant)
{
    json_t *object = json_object();
    struct event_rate rate;

    for (size_t i = 0; i < EVENT_KIND_COUNT; i++) {
        if (why_rate(analysis, case_index, variant, event_kinds[i], &rate))
            put(object, event_kinds[i],
                json_pack("{soso}", "per_unit", json_of_number(rate.per_unit), "per_cpu_second",
                          json_of_number(rate.per_cpu_second)));
    }
    return object;
}

static void add_why(struct page *page)
{
    const struct report *report = page->report;
    const struct analysis *analysis = &report->analysis;

    json_out_open_array(page, "why");
    for (size_t i = 0; i < analysis->comparisons.count; i++) {
        const struct comparison *one = &analysis->comparisons.items[i];
        const uint32_t case_index = report_series(report, one->variant)->case_index;

        if (!one->primary)
            continue;
        json_t *splits = splits_of(analysis, case_index, one->variant->variant);
        json_t *rates = rates_of(analysis, case_index, one->variant->variant);
        if (json_array_size(splits) || json_object_size(rates)) {
            json_t *object = object_for_case(report, case_index, NULL);

            put_variants(object, report, one->variant->variant);
            put(object, "cpu", json_incref(splits));
            put(object, "baseline_rates", rates_of(analysis, case_index, report->baseline));
            put(object, "variant_rates", json_incref(rates));
            json_out_element(page, object);
        }
        json_decref(splits);
        json_decref(rates);
    }
    json_out_close_array(page);
}

static json_t *row_of(const struct profile_row *row, bool is_named)
{
    json_t *object = json_object();

    if (is_named)
        put_text(object, "name", row->name);
    put(object, "baseline", json_of_number(row->baseline));
    put(object, "variant", json_of_number(row->variant));
    json_out_estimate(object, "difference", "difference_ci", &row->difference);
    return object;
}

static void add_profiles(struct page *page)
{
    const struct report *report = page->report;

    json_out_open_array(page, "profiles");
    for (size_t i = 0; i < report->profiles.count; i++) {
        const struct profile *profile = &report->profiles.items[i];
        json_t *object = object_for_case(report, profile->case_index, NULL);
        json_t *functions = json_array();

        for (size_t f = 0; f < profile->functions.count; f++)
            json_array_append_new(functions, row_of(&profile->functions.items[f], true));
        put_variants(object, report, profile->variant);
        put_text(object, "unit", profile_unit(report, profile));
        put_count(object, "replicates", profile->replicates);
        put(object, "kernel", row_of(&profile->kernel, false));
        put(object, "user", row_of(&profile->user, false));
        put(object, "functions", functions);
        json_out_element(page, object);
    }
    json_out_close_array(page);
}

static json_t *bisection_of(const struct bisection *bisection)
{
    json_t *object = json_object(), *steps = json_array();

    for (size_t i = 0; i < bisection->steps.count; i++) {
        const struct bisect_step *step = &bisection->steps.items[i];
        json_t *one = json_object();

        put_text(one, "commit", step->commit);
        put_text(one, "subject", step->subject);
        put_text(one, "result", step_result_name(step->result));
        put_count(one, "rounds", step->rounds);
        json_out_estimate(one, "cost_pct", "cost_ci_pct", &step->judgement.cost);
        put_text(one, "reason", step->reason);
        json_array_append_new(steps, one);
    }
    put_text(object, "commit", bisection->commit);
    put_text(object, "subject", bisection->subject);
    put(object, "confirmed", json_boolean(bisection->is_confirmed));
    put(object, "candidates", json_of_list(&bisection->candidates));
    put(object, "steps", steps);
    return object;
}

static json_t *part_of(const struct share_view *share, const struct share_figures *figures)
{
    json_t *object = json_object();

    put_text(object, "id", share->name);
    put(object, "ids", json_of_list(&share->ids));
    json_out_estimate(object, "alone_pct", "alone_ci_pct", &figures->alone.cost);
    json_out_estimate(object, "removed_pct", "removed_ci_pct", &figures->removed.cost);
    put(object, "switches", json_of_list(&share->switches));
    put(object, "gives_up", json_of_list(&share->gives_up));
    put(object, "unseen", json_boolean(share->unseen));
    return object;
}

static void add_attributions(struct page *page)
{
    const struct shares *shares = &page->report->shares;

    if (!shares->present)
        return;
    json_out_open_array(page, "attributions");
    for (size_t i = 0; i < shares->cases.count; i++) {
        const struct case_shares *one = &shares->cases.items[i];
        json_t *object = object_for_case(page->report, one->case_index, NULL);
        json_t *parts = json_array();

        for (size_t p = 0; p < one->shares->count; p++)
            json_array_append_new(parts, part_of(&one->shares->items[p], &one->figures[p]));
        put_count(object, "rounds", one->rounds);
        json_out_estimate(object, "total_pct", "total_ci_pct", &one->total.cost);
        put(object, "parts", parts);
        json_out_estimate(object, "interaction_pct", "interaction_ci_pct", &one->interaction.cost);
        json_out_element(page, object);
    }
    json_out_close_array(page);
}

static void append_state(json_t *proofs, json_t *differences, const char *host,
                         const struct variant_view *view)
{
    for (size_t i = 0; view->state && i < view->state->proofs.count; i++) {
        const struct proof *proof = &view->state->proofs.items[i];
        json_t *object = json_object();

        put_text(object, "host", host);
        put_text(object, "subject", proof->subject);
        put_text(object, "wanted", proof->wanted);
        put_text(object, "via", proof->via);
        put_text(object, "switch", proof->action);
        put_text(object, "evidence", proof->evidence);
        put(object, "verified", json_boolean(proof->verified));
        json_array_append_new(proofs, object);
    }
    for (size_t i = 0; i < view->differences.count; i++) {
        const struct difference *difference = &view->differences.items[i];
        json_t *object = json_object();

        put_text(object, "host", host);
        put_text(object, "kind", difference_kind_name(difference->kind));
        put_text(object, "subject", difference->subject);
        put_text(object, "baseline", difference->before);
        put_text(object, "variant", difference->after);
        put(object, "asked", json_boolean(view->asked[i]));
        put(object, "uncertain", json_boolean(difference->uncertain));
        json_array_append_new(differences, object);
    }
}

static json_t *switched_by_vectors(const struct report *report, uint32_t variant)
{
    json_t *list = json_array();

    for (size_t h = 0; h < report->data->hosts.count; h++) {
        const struct variant_view *view = &report->hosts[h].variants[variant];

        if (!view->vectors.count)
            continue;

        json_t *object = json_object();
        put_text(object, "host", report->data->hosts.items[h].name);
        put(object, "ids", json_of_list(&view->vectors));
        put_text(object, "against", report_variant(report, view->reference));
        put(object, "switched", json_of_map(&view->switched));
        json_array_append_new(list, object);
    }
    return list;
}

static void add_variants(struct page *page)
{
    const struct report *report = page->report;

    json_out_open_array(page, "variants");
    for (uint32_t v = 0; v < report->data->variants.count; v++) {
        json_t *object = json_object(), *proofs = json_array(), *differences = json_array();

        for (size_t h = 0; h < report->data->hosts.count; h++)
            append_state(proofs, differences, report->data->hosts.items[h].name,
                         &report->hosts[h].variants[v]);
        put_text(object, "name", report_variant(report, v));
        put_text(object, "verification",
                 report_variant_verified(report, v) ? "verified" : "unverified");
        put(object, "proofs", proofs);
        put(object, "differences", differences);
        put(object, "vectors", switched_by_vectors(report, v));
        json_out_element(page, object);
    }
    json_out_close_array(page);
}

static void add_hosts(struct page *page)
{
    const struct report *report = page->report;

    json_out_open_array(page, "hosts");
    for (size_t h = 0; h < report->data->hosts.count; h++) {
        const struct data_host *host = &report->data->hosts.items[h];
        json_t *object = json_object();

        put_text(object, "name", host->name);
        put_text(object, "basis", basis_name(host->basis));
        put(object, "finished", json_boolean(!report->hosts[h].unfinished));
        put(object, "facts", json_of_map(&host->facts));
        put(object, "machine", json_of_map(&report->hosts[h].machine));
        put(object, "unmeasured", json_of_list(&report->hosts[h].unmeasured));
        json_out_element(page, object);
    }
    json_out_close_array(page);
}

static json_t *slos_of(const struct report *report)
{
    json_t *rows = json_array();

    for (size_t i = 0; i < report->slos.checks.count; i++) {
        const struct slo_check *check = &report->slos.checks.items[i];
        json_t *object = object_for_series(report, check->trial_set);

        put_text(object, "variant", report_variant(report, check->trial_set->variant));
        put(object, "limit", json_of_number(check->slo->limit));
        json_out_estimate(object, "level", "level_ci", &check->level);
        put_text(object, "result", slo_result_name(check->result));
        json_array_append_new(rows, object);
    }
    return rows;
}

static json_t *gate_of(const struct report *report)
{
    if (!report->gate_reason)
        return json_null();
    json_t *object = json_object();

    put(object, "limit_pct",
        report->options.has_fail_above ? json_of_number(report->options.fail_above_pct)
                                       : json_null());
    put(object, "slos", slos_of(report));
    put_text(object, "result",
             report->gate_undecided        ? "undecided"
             : report->gate == GATE_FAILED ? "failed"
                                           : "passed");
    put_count(object, "status", report->gate);
    put_text(object, "message", report->gate_reason);
    return object;
}

static void add_warnings(struct page *page)
{
    json_t *notes = json_of_notes(&page->report->notes);

    json_out_open_array(page, "warnings");
    for (size_t i = 0; i < json_array_size(notes); i++)
        json_out_element(page, json_incref(json_array_get(notes, i)));
    json_out_close_array(page);
    json_decref(notes);
}

void json_render(struct page *page)
{
    const struct report *report = page->report;
    json_t *facts = json_of_map(&report->data->facts);

    /* A run and a later report of it must agree, wherever the file has moved. */
    json_object_del(facts, FACT_FILE);
    json_object_del(facts, FACT_DEFAULTS);
    json_object_del(facts, FACT_PRIMARY_AFTERWARDS);
    json_out_member(page, "schema", json_integer(SCHEMA));
    json_out_member(page, "basis", json_of_text(basis_name(report->basis)));
    json_out_member(page, "baseline", json_of_text(report_variant(report, report->baseline)));
    json_out_member(page, "threshold_pct", json_of_number(report->options.threshold_pct));
    json_out_member(page, "family",
                    json_integer((json_int_t)report->analysis.options.criteria.family));
    json_out_member(page, "primary_chosen_afterwards",
                    json_of_text(report_primary_afterwards(report)));
    json_out_member(page, "headline", headline_of(report));
    json_out_member(page, "gate", gate_of(report));
    json_out_member(page, "experiment", facts);
    if (report->options.bisection)
        json_out_member(page, "bisect", bisection_of(report->options.bisection));
    add_hosts(page);
    add_variants(page);
    add_overall(page);
    add_comparisons(page);
    add_summaries(page);
    add_why(page);
    add_profiles(page);
    add_attributions(page);
    add_warnings(page);
    json_out_finish(page);
}
