/* Variants that would turn out to be in the same state, found before anything boots or runs. */
#include <string.h>

#include "base/text.h"
#include "mitigation/state/vectors.h"
#include "mitigation/switch/switches.h"

/* Whether `found` shows what the variant will be like, but for its attack vectors. */
static bool is_foreseeable(const struct planning *planning, const struct recipe *recipe)
{
    if (recipe->goal->append || recipe->knob_paths.count ||
        (recipe->goal->kernel && planning->other_kernels))
        return false;
    for (size_t i = 0; i < recipe->via.count; i++) {
        const struct finding *finding = state_find(&planning->state, recipe->via.items[i].key);

        if (text_equal(recipe->via.items[i].value, boot_switches.name) &&
            finding->row->kind != KIND_VECTOR &&
            (finding->inferred ||
             finding->state != wanted_state(&recipe->settings, finding->row->id)))
            return false;
    }
    return true;
}

unsigned planned_vectors_off(const struct planning *planning, const struct strmap *settings)
{
    unsigned off = umbrella_of(&planning->usual).vectors_off;

    for (size_t i = 0; i < settings->count; i++) {
        const struct mitigation *row = catalogue_find(settings->items[i].key);

        if (row->kind == KIND_VECTOR)
            off = wanted_state(settings, row->id) == STATE_ON ? off & ~row->vectors
                                                              : off | row->vectors;
    }
    return off;
}

/* A number that is the same for two sets of vectors only if the row runs alike under both. */
static unsigned mode_under(const struct planning *planning, const struct finding *finding,
                           unsigned vectors_off)
{
    const char *id = finding->row->id;
    const unsigned on = finding->row->vectors & ~vectors_off;
    const unsigned guests = evidence_lacks_kvm(planning->found) ? 0 : on & VECTORS_GUEST;

    if (text_equal(id, "stibp"))
        return (on & VECTORS_PEER) && (on & VECTOR_CROSS_THREAD);
    if (text_equal(id, "bhi"))
        return on & VECTOR_USER_KERNEL ? VECTOR_USER_KERNEL : on;
    if (text_equal(id, "tsa"))
        return (on & (VECTOR_USER_KERNEL | VECTOR_USER_USER) ? 1U : 0U) + (guests ? 2U : 0U);
    if (text_equal(id, "srso"))
        return (on & VECTOR_USER_KERNEL) && strcasestr(finding->mode, "Safe RET")
                   ? VECTOR_USER_KERNEL
                   : on;
    return on != 0;
}

/* Errs on the side of yes, since kernels differ in the details. */
static bool vectors_may_move(const struct planning *planning, const struct finding *finding,
                             unsigned a_off, unsigned b_off)
{
    const struct mitigation *row = finding->row;
    const unsigned usual_off = umbrella_of(&planning->usual).vectors_off;

    if (text_equal(row->id, "nosmt"))
        return finding->state == STATE_ON && ((a_off ^ b_off) & VECTOR_CROSS_THREAD);
    if (row->kind != KIND_CPU || finding->fixed || finding->exposure == EXPOSURE_NOT_AFFECTED ||
        text_ends(finding->evidence, ": missing") ||
        (finding->state == STATE_OFF && !(row->vectors & usual_off)))
        return false;
    return mode_under(planning, finding, a_off) != mode_under(planning, finding, b_off);
}

static bool vectors_differ_in_effect(const struct planning *planning, const struct recipe *a,
                                     const struct recipe *b)
{
    const struct machine_state *state = &planning->state;
    const unsigned a_off = planned_vectors_off(planning, &a->settings);
    const unsigned b_off = planned_vectors_off(planning, &b->settings);

    if (a_off == b_off)
        return false;
    for (size_t i = 0; i < state->vulnerabilities.count; i++) {
        if (!state->vulnerabilities.items[i].recognised &&
            state->vulnerabilities.items[i].status != EXPOSURE_NOT_AFFECTED)
            return true;
    }
    for (size_t i = 0; i < state->findings.count; i++) {
        if (vectors_may_move(planning, &state->findings.items[i], a_off, b_off))
            return true;
    }
    return false;
}

bool recipes_check_contrasts(const struct planning *planning, const struct recipe *recipes,
                             size_t count, struct error *err)
{
    for (size_t i = 1; i < count && is_foreseeable(planning, &recipes[0]); i++) {
        if (is_foreseeable(planning, &recipes[i]) &&
            !vectors_differ_in_effect(planning, &recipes[0], &recipes[i]) &&
            !recipe_verify_contrast(&recipes[i], planning->found, &recipes[0], planning->found,
                                    err))
            return false;
    }
    return true;
}
