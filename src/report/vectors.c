/* Which mitigations each attack vector switched. */
#include "base/text.h"
#include "report/model.h"

static void add_vectors(const struct machine_state *a, const struct machine_state *b,
                        struct strlist *ids)
{
    for (size_t i = 0; i < a->findings.count; i++) {
        const struct finding *ours = &a->findings.items[i];
        const struct finding *theirs =
            ours->row->kind == KIND_VECTOR ? state_find(b, ours->row->id) : NULL;

        if (theirs && ours->state != theirs->state && ours->state != STATE_UNKNOWN &&
            theirs->state != STATE_UNKNOWN)
            strlist_add(ids, ours->row->id);
    }
}

/* A mitigation that a setting of its own moved is not the vector's doing. */
static void add_switched(const struct machine_state *from, const struct machine_state *to,
                         const struct variant_view *other, struct variant_view *view)
{
    for (size_t i = 0; i < from->findings.count; i++) {
        const struct finding *before = &from->findings.items[i];
        const struct finding *after = state_find(to, before->row->id);

        if (before->row->kind != KIND_CPU || !after ||
            report_set_apart(other, view, before->row->id))
            continue;

        SCOPED(mem_free) char *was = finding_describe(before), *is = finding_describe(after);
        if (!text_equal(was, is) && before->state != STATE_UNKNOWN && after->state != STATE_UNKNOWN)
            strmap_set(&view->switched, before->row->id, is);
    }
}

/* Against the variant that differs from it in the fewest vectors: the baseline, or one that comes
 * before it. So "all but one" is set against "all". */
static void view_variant(const struct report *report, const struct machine_state *states,
                         uint32_t variant, struct variant_view *views)
{
    struct variant_view *view = &views[variant];

    view->reference = report->baseline;
    add_vectors(&states[report->baseline], &states[variant], &view->vectors);
    for (uint32_t v = 0;
         v < variant && view->vectors.count > 1 && strmap_get(&report->data->facts, FACT_ATTRIBUTE);
         v++) {
        struct strlist closer = {0};

        add_vectors(&states[v], &states[variant], &closer);
        if (closer.count && closer.count < view->vectors.count) {
            strlist_release(&view->vectors);
            view->vectors = closer;
            view->reference = v;
        } else {
            strlist_release(&closer);
        }
    }
    if (view->vectors.count)
        add_switched(&states[view->reference], &states[variant], &views[view->reference], view);
}

static bool shows_vectors(const struct variant_view *view)
{
    for (size_t i = 0; i < view->differences.count; i++) {
        const struct difference *difference = &view->differences.items[i];

        if (difference->kind == DIFFERENCE_MITIGATION && !difference->uncertain &&
            catalogue_find(difference->subject)->kind == KIND_VECTOR)
            return true;
    }
    return false;
}

void report_view_vectors(const struct report *report, struct host_view *host)
{
    const uint32_t count = (uint32_t)report->data->variants.count;
    bool is_needed = false;

    for (uint32_t v = 0; v < count; v++)
        is_needed |= shows_vectors(&host->variants[v]);
    if (!is_needed)
        return;

    SCOPED(mem_free) struct machine_state *states = mem_new(count, sizeof *states);
    for (uint32_t v = 0; v < count; v++)
        report_interpret(host->variants[v].state, &states[v]);
    for (uint32_t v = 0; v < count; v++)
        view_variant(report, states, v, host->variants);
    for (uint32_t v = 0; v < count; v++)
        state_release(&states[v]);
}

bool report_vector_explains(const struct variant_view *view, const struct difference *difference)
{
    return view->vectors.count && difference->kind == DIFFERENCE_MITIGATION &&
           catalogue_find(difference->subject)->kind == KIND_CPU;
}
