/* How each variant stood on each host, and how that differs from the baseline. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "mitigation/snapshot/description.h"
#include "mitigation/snapshot/kconfig.h"
#include "report/model.h"

static bool same_subject(const char *a, const char *b)
{
    const struct mitigation *row = catalogue_find(a);

    return text_equal(a, b) || (row && row == catalogue_find(b));
}

static const struct proof *proof_of(const struct variant_view *view, const char *subject)
{
    for (size_t i = 0; view->state && i < view->state->proofs.count; i++) {
        if (same_subject(view->state->proofs.items[i].subject, subject))
            return &view->state->proofs.items[i];
    }
    return NULL;
}

/* Whether `words`, such as "pti=off nokaslr", hold the boot parameter `name`. */
static bool has_parameter(const char *words, const char *name)
{
    SCOPED(strlist_release) struct strlist list = {0};
    const size_t size = strlen(name);

    strlist_split(&list, words ? words : "", " ");
    for (size_t i = 0; i < list.count; i++) {
        if (text_starts(list.items[i], name) &&
            (!list.items[i][size] || list.items[i][size] == '='))
            return true;
    }
    return false;
}

/* By its id, a parameter such as "nopti", its knob, or its CONFIG_ symbol. */
static bool names_mitigation(const struct proof *proof, const struct mitigation *row)
{
    const char *subject = proof->subject;
    const struct mitigation *named = catalogue_find(subject);

    if (!row)
        return false;
    if (row->kind == KIND_VECTOR && text_equal(subject, "mitigations"))
        return true;
    /* v2 is whichever of retpoline and ibrs runs. Other rows that share a switch are costs of
     * their own, which must be told of. */
    if (named)
        return named == row ||
               (text_equal(named->group, "spectre_v2") && text_equal(row->group, "spectre_v2") &&
                (text_equal(named->id, "v2") || text_equal(row->id, "v2") ||
                 text_equal(proof->action, row->x86.on) ||
                 text_equal(proof->action, row->x86.off)));
    if (text_starts(subject, "CONFIG_"))
        return catalogue_find_symbol(subject + strlen("CONFIG_")) == row;
    for (size_t i = 0; i < COUNT_OF(row->knob.paths); i++) {
        if (text_equal(subject, row->knob.paths[i]))
            return true;
    }
    return text_equal(proof->action, row->x86.on) || text_equal(proof->action, row->x86.off) ||
           (text_starts(subject, "no") && catalogue_find(subject + 2) == row);
}

/* By an id, a parameter, a knob's path or a symbol that starts so. */
static bool names_machine_fact(const struct proof *proof, const char *label)
{
    static const char *const names[][2] = {
        {MACHINE_KERNEL, "kernel"},
        {MACHINE_BUILD_ID, "kernel"},
        {MACHINE_SMT, "nosmt"},
        {MACHINE_SMT, PATH_SMT_CONTROL},
        {MACHINE_PREEMPTION, "preempt"},
        {MACHINE_PREEMPTION, PATH_PREEMPT},
        {MACHINE_PREEMPTION, "CONFIG_PREEMPT"},
        {MACHINE_TICK_RATE, "CONFIG_HZ"},
        {MACHINE_HUGE_PAGES, "transparent_hugepage"},
        {MACHINE_HUGE_PAGES, "hugepages"},
        {MACHINE_HUGE_PAGES, PATH_HUGE_PAGES},
        {MACHINE_HUGE_PAGES, PATH_RESERVED_PAGES},
        {MACHINE_CLOCK_SOURCE, "clocksource"},
        {MACHINE_CLOCK_SOURCE, PATH_CLOCK_SOURCE},
        {"CPU flag pcid", "nopcid"},
        {"CPU flag invpcid", "noinvpcid"},
        {"CPU flag rtm", "notsx"},
    };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *name = names[i][1];

        if (text_equal(label, names[i][0]) &&
            (text_starts(name, "CONFIG_") ? text_starts(proof->subject, name)
                                          : text_equal(proof->subject, name)))
            return true;
    }
    return false;
}

static bool accounts_for(const struct proof *proof, const struct difference *difference)
{
    const struct mitigation *row = catalogue_find(proof->subject);

    switch (difference->kind) {
    case DIFFERENCE_VULNERABILITY:
        return row && text_equal(row->file, difference->subject);
    case DIFFERENCE_PARAMETER:
        return has_parameter(proof->action, difference->subject) ||
               has_parameter(proof->subject, difference->subject);
    case DIFFERENCE_MITIGATION:
        return names_mitigation(proof, catalogue_find(difference->subject));
    case DIFFERENCE_MACHINE:
        return names_machine_fact(proof, difference->subject);
    default:
        return text_equal(proof->subject, difference->subject);
    }
}

static bool was_asked(const struct variant_view *view, const struct difference *difference)
{
    for (size_t i = 0; view->state && i < view->state->proofs.count; i++) {
        if (accounts_for(&view->state->proofs.items[i], difference))
            return true;
    }
    return false;
}

/* An emulated CPU may lack a mitigation, so that only the request for it differs. */
static bool bears_on(const struct difference *difference, const struct mitigation *row)
{
    const char *subject = difference->subject;

    if (difference->kind == DIFFERENCE_MITIGATION)
        return text_equal(subject, row->id);
    return difference->kind == DIFFERENCE_PARAMETER &&
           (has_parameter(row->x86.on, subject) || has_parameter(row->x86.off, subject) ||
            has_parameter(row->arm64.on, subject) || has_parameter(row->arm64.off, subject) ||
            (text_starts(subject, "no") &&
             (catalogue_find(subject + 2) == row || text_equal(subject + 2, row->file))));
}

bool report_set_apart(const struct variant_view *a, const struct variant_view *b, const char *id)
{
    const struct proof *before = proof_of(a, id), *after = proof_of(b, id);

    return !text_equal(before ? before->wanted : NULL, after ? after->wanted : NULL);
}

/* Adds the ids of those whose symbols differ. Two distributions' kernels differ in thousands. */
static void find_reconfigured(const struct differences *differences, struct strlist *ids)
{
    for (size_t i = 0; i < differences->count; i++) {
        const struct difference *difference = &differences->items[i];

        if (difference->kind != DIFFERENCE_CONFIG)
            continue;
        const struct mitigation *row =
            catalogue_find_symbol(kconfig_current_name(difference->subject + strlen("CONFIG_")));
        if (row)
            strlist_intern(ids, row->id);
    }
}

static void find_unseen(const struct variant_view *baseline, struct variant_view *view)
{
    SCOPED(strlist_release) struct strlist reconfigured = {0};

    find_reconfigured(&view->differences, &reconfigured);
    for (size_t i = 0; i < catalogue_count(); i++) {
        const struct mitigation *row = catalogue_at(i);
        bool differs =
            report_set_apart(baseline, view, row->id) || strlist_find(&reconfigured, row->id, NULL);

        for (size_t d = 0; d < view->differences.count; d++) {
            const struct difference *difference = &view->differences.items[d];

            differs = differs || bears_on(difference, row) ||
                      (text_equal(row->id, "ssbd") && difference->kind == DIFFERENCE_PARAMETER &&
                       text_equal(difference->subject, "mitigations"));
        }
        if (differs && row->hardware_cost)
            strlist_add(&view->unseen, row->id);
    }
}

static bool was_measured(const struct report *report, const struct host_view *host, const char *id)
{
    for (size_t v = 0; v < report->data->variants.count; v++) {
        const struct variant_view *view = &host->variants[v];

        if (view->state && report_set_apart(&host->variants[report->baseline], view, id))
            return true;
        for (size_t i = 0; i < view->differences.count; i++) {
            if (view->differences.items[i].kind == DIFFERENCE_MITIGATION &&
                text_equal(view->differences.items[i].subject, id))
                return true;
        }
    }
    return false;
}

static void describe(const struct report *report, const struct snapshot *snapshot,
                     struct host_view *host)
{
    SCOPED(strlist_release) struct strlist active = {0};

    host->described = true;
    machine_describe(snapshot, &host->machine);
    state_interpret(snapshot, &host->state);
    state_active(&host->state, false, &active);
    for (size_t i = 0; i < active.count; i++) {
        if (!was_measured(report, host, active.items[i]))
            strlist_add(&host->unmeasured, active.items[i]);
    }
}

static bool decode(struct report *report, const struct variant_view *view, struct snapshot *out)
{
    struct error err;

    if (!view->state || !view->state->snapshot)
        return false;
    if (snapshot_decode(view->state->snapshot, out, &err))
        return true;
    notes_add(&report->notes, "state-unreadable", "The captured state of %s cannot be read: %s",
              report_variant(report, view->state->variant), err.message);
    return false;
}

void report_interpret(const struct data_state *state, struct machine_state *out)
{
    SCOPED(snapshot_release) struct snapshot snapshot = {0};
    struct error noted_already;

    if (state && state->snapshot && snapshot_decode(state->snapshot, &snapshot, &noted_already))
        state_interpret(&snapshot, out);
}

/* `first` gets the snapshot of the first host, for the others to be set against. */
static void view_host(struct report *report, uint32_t index, struct snapshot *first)
{
    const struct data_host *facts = &report->data->hosts.items[index];
    const size_t variants = report->data->variants.count;
    struct host_view *host = &report->hosts[index];
    const struct variant_view *baseline = &host->variants[report->baseline];
    SCOPED(snapshot_release) struct snapshot shown = {0};
    const bool has_baseline = decode(report, baseline, &shown);
    bool has_shown = has_baseline;

    host->unfinished =
        strmap_get(&facts->facts, HOST_FACT_TARGET) && !strmap_get(&facts->facts, HOST_FACT_STOP);
    for (size_t v = 0; v < variants; v++) {
        struct variant_view *view = &host->variants[v];
        SCOPED(snapshot_release) struct snapshot own = {0};

        if (view == baseline)
            continue;
        if (!has_shown)
            has_shown = decode(report, view, &shown);
        if (has_baseline && decode(report, view, &own))
            snapshot_diff(&shown, &own, &view->differences);
        view->asked = mem_new(view->differences.count, sizeof *view->asked);
        for (size_t i = 0; i < view->differences.count; i++)
            view->asked[i] = was_asked(view, &view->differences.items[i]) ||
                             was_asked(baseline, &view->differences.items[i]);
        if (facts->basis == BASIS_INSTRUCTIONS && view->ran)
            find_unseen(baseline, view);
        report->unseen[index * variants + v] = view->unseen.count > 0;
    }
    if (has_shown)
        describe(report, &shown, host);
    report_view_vectors(report, host);
    if (index > 0) {
        snapshot_diff_costs(first, &shown, &host->unlike_first);
    } else {
        *first = shown;
        shown = (struct snapshot){0};
    }
}

void report_view_hosts(struct report *report)
{
    const struct dataset *data = report->data;
    SCOPED(snapshot_release) struct snapshot first = {0};

    report->hosts = mem_new(data->hosts.count, sizeof *report->hosts);
    report->unseen = mem_new(data->hosts.count * data->variants.count, sizeof *report->unseen);
    for (size_t i = 0; i < data->hosts.count; i++)
        report->hosts[i].variants = mem_new(data->variants.count, sizeof(struct variant_view));
    for (size_t i = 0; i < data->samples.count; i++) {
        const struct sample *sample = &data->samples.items[i];
        const uint32_t host = data->cases.items[data->series.items[sample->series].case_index].host;

        report->hosts[host].variants[sample->variant].ran = true;
    }
    for (size_t i = 0; i < data->states.count; i++) {
        const struct data_state *state = &data->states.items[i];
        struct variant_view *view = &report->hosts[state->host].variants[state->variant];

        view->state = state;
        for (size_t p = 0; p < state->proofs.count; p++)
            view->unverified = view->unverified || !state->proofs.items[p].verified;
    }
    for (uint32_t i = 0; i < data->hosts.count; i++)
        view_host(report, i, &first);
}

bool report_variant_verified(const struct report *report, uint32_t variant)
{
    bool captured = false;

    for (size_t i = 0; i < report->data->hosts.count; i++) {
        const struct variant_view *view = &report->hosts[i].variants[variant];

        if (view->unverified || (view->ran && !view->state))
            return false;
        captured = captured || view->state;
    }
    return captured;
}

void report_release_hosts(struct report *report)
{
    for (size_t i = 0; i < report->data->hosts.count; i++) {
        struct host_view *host = &report->hosts[i];

        for (size_t v = 0; v < report->data->variants.count; v++) {
            differences_release(&host->variants[v].differences);
            strlist_release(&host->variants[v].unseen);
            strlist_release(&host->variants[v].vectors);
            strmap_release(&host->variants[v].switched);
            free(host->variants[v].asked);
        }
        free(host->variants);
        strmap_release(&host->machine);
        state_release(&host->state);
        strlist_release(&host->unmeasured);
        differences_release(&host->unlike_first);
    }
    free(report->hosts);
    free(report->unseen);
}
