/* Two variants that were meant to differ, and provably do not, would measure noise and call it
 * the cost of a mitigation. */
#include "base/text.h"
#include "kernel/cmdline.h"
#include "mitigation/snapshot/evidence.h"
#include "mitigation/snapshot/kconfig.h"
#include "mitigation/state/diff.h"
#include "mitigation/state/parameters.h"
#include "mitigation/state/task.h"
#include "mitigation/switch/switches.h"

struct side {
    const struct recipe *recipe;
    const struct snapshot *seen;
};

/* What one variant asks for and the other does not. */
struct requests {
    struct strlist idle;    /* known to have changed nothing */
    struct strlist unknown; /* parameters that the kernel does not know */
    struct strlist reasons; /* why some of the idle ones are so */
    bool open;              /* one may have had an effect, or is there to be set against a third */
};

static void requests_release(struct requests *requests)
{
    strlist_release(&requests->idle);
    strlist_release(&requests->unknown);
    strlist_release(&requests->reasons);
}

static bool is_protected(struct side side, enum process_switch which)
{
    const enum switch_position position = side.recipe->switches[which];

    /* A filter is added to those inherited. */
    if (position != SWITCH_INHERIT || which == SWITCH_SECCOMP)
        return position == SWITCH_ON;
    return task_is_protected(task_inherited(side.seen, which));
}

static bool switches_differ(struct side a, struct side b)
{
    bool differ = !text_equal(a.recipe->filter, b.recipe->filter);

    for (enum process_switch which = 0; which < PROCESS_SWITCH_COUNT; which++)
        differ |= is_protected(a, which) != is_protected(b, which);
    for (size_t i = 0; i < a.recipe->knob_paths.count; i++) {
        const char *path = a.recipe->knob_paths.items[i];

        differ |= !text_equal(evidence_file(a.seen, path), evidence_file(b.seen, path));
    }
    return differ;
}

static bool machines_differ(struct side a, struct side b)
{
    SCOPED(differences_release) struct differences differences = {0};

    snapshot_diff(a.seen, b.seen, &differences);
    for (size_t i = 0; i < differences.count; i++) {
        if (difference_is_real(&differences.items[i]))
            return true;
    }
    return false;
}

static enum state asked_of(const struct recipe *recipe, const struct mitigation *row,
                           enum arch arch)
{
    SCOPED(strlist_release) struct strlist words = {0};
    const enum state set = wanted_state(&recipe->settings, row->id);

    cmdline_split(recipe->goal->append, &words);
    return set != STATE_UNKNOWN ? set : parameters_ask(&words, row, arch, NULL);
}

/* The first variant and another, each asking for the opposite: no third one explains that pair. */
static bool are_opposed(struct side side, const struct recipe *other, const struct mitigation *row)
{
    const struct recipe *recipe = side.recipe;
    const enum state ours = asked_of(recipe, row, evidence_arch(side.seen));
    const enum state theirs = asked_of(other, row, evidence_arch(side.seen));

    return (recipe->goal == recipe->first || other->goal == other->first) &&
           ours != STATE_UNKNOWN && theirs != STATE_UNKNOWN && ours != theirs;
}

static void weigh(struct side side, const struct recipe *other, const struct finding *finding,
                  struct requests *out)
{
    const struct mitigation *row = finding->row;
    SCOPED(mem_free) char *reason = NULL;

    /* A vector does nothing of its own, so its state need not be known. */
    if (row->kind == KIND_VECTOR)
        reason = text_format("%s switches no mitigation here: each that it covers is not needed, "
                             "has nothing to do, or stays on for another vector.",
                             row->id);
    else if (finding->state == STATE_UNKNOWN || finding->inferred)
        out->open = true;
    else if (finding->idle)
        reason = text_format("Nothing of %s runs (%s).", row->id, finding->evidence);
    if (reason)
        strlist_intern(&out->reasons, reason);
    out->open |=
        strlist_find(&side.recipe->varied, row->id, NULL) && !are_opposed(side, other, row);
}

static void sort_word(struct side side, const struct recipe *other,
                      const struct machine_state *state, const char *word, struct requests *out)
{
    const bool foreign = parameter_is_foreign(side.seen, state, word);
    const bool is_all_off = text_equal(word, "mitigations=off");
    bool known = false;

    for (size_t i = 0; !foreign && !is_all_off && i < state->findings.count; i++) {
        const struct finding *finding = &state->findings.items[i];

        if (parameter_asks(word, finding->row, state->arch) == STATE_UNKNOWN)
            continue;
        known = true;
        weigh(side, other, finding, out);
    }
    if (known || (is_all_off && state->vulnerabilities.count))
        strlist_add(&out->idle, word);
    else if (foreign || evidence_calls_unknown(side.seen, word))
        strlist_add(&out->unknown, word);
    else
        out->open = true;
}

static const char *written_value(const struct recipe *recipe, const char *path)
{
    size_t index;

    return strlist_find(&recipe->knob_paths, path, &index) && index < recipe->knob_values.count
               ? recipe->knob_values.items[index]
               : NULL;
}

static void gather_knobs(struct side side, const struct recipe *other, struct requests *out)
{
    for (size_t i = 0; i < side.recipe->knob_values.count; i++) {
        const char *path = side.recipe->knob_paths.items[i];
        const char *value = side.recipe->knob_values.items[i];

        if (text_equal(value, written_value(other, path)))
            continue;
        strlist_addf(&out->idle, "%s=%s", path, value);
        out->open |=
            !evidence_file(side.seen, path) || strlist_find(&side.recipe->varied, path, NULL);
    }
}

static void gather(struct side side, const struct recipe *other, struct requests *out)
{
    const struct recipe *recipe = side.recipe;
    SCOPED(state_release) struct machine_state state = {0};
    SCOPED(strlist_release) struct strlist words = {0}, other_words = {0};

    state_interpret(side.seen, &state);
    cmdline_split(recipe->goal->append, &words);
    cmdline_split(other->goal->append, &other_words);
    for (size_t i = 0; i < words.count; i++) {
        if (!cmdline_contains(&other_words, words.items[i]))
            sort_word(side, other, &state, words.items[i], out);
    }
    for (size_t i = 0; i < recipe->settings.count; i++) {
        const struct strpair *pair = &recipe->settings.items[i];

        if (text_equal(pair->value, strmap_get(&other->settings, pair->key)))
            continue;
        if (!text_equal(strmap_get(&recipe->via, pair->key), knob_switches.name))
            strlist_addf(&out->idle, "%s=%s", pair->key, pair->value);
        const struct finding *finding = state_find(&state, pair->key);
        if (finding)
            weigh(side, other, finding, out);
        else
            out->open = true;
    }
    gather_knobs(side, other, out);
}

static bool refuse_unknown(const struct strlist *words, struct error *err)
{
    for (size_t i = 0; i < words->count; i++) {
        SCOPED(mem_free) char *nearest = parameter_nearest(words->items[i]);

        error_add_line(err, "The kernel calls the parameter '%s' unknown, and ignored it.%s%s%s",
                       words->items[i], nearest ? " Did you mean '" : "", nearest ? nearest : "",
                       nearest ? "'?" : "");
    }
    return false;
}

static bool refuse_idle(const struct requests *requests, struct error *err)
{
    SCOPED(buf_release) struct buf list = {0};

    for (size_t i = 0; i < requests->reasons.count; i++)
        error_add_line(err, "%s", requests->reasons.items[i]);
    if (requests->reasons.count)
        return error_hint(err, "So there is no cost to measure; see 'ktoll status'.");
    strlist_join(&list, &requests->idle, ", ");
    return error_hint(err,
                      "The machine is like that without %s too; see 'ktoll status'. Set the "
                      "opposite in the other variant, or for a noise check give both the same "
                      "settings.",
                      buf_str(&list));
}

/* Two trees with two configurations, and one image copied into both: the files describe a kernel
 * that is not running. Only modules can be configured anew without a new build id. */
static bool check_configs(struct side a, struct side b, struct error *err)
{
    const char *build_id = evidence_file(a.seen, KEY_BUILD_ID);
    SCOPED(differences_release) struct differences differences = {0};

    if (!build_id || !text_equal(build_id, evidence_file(b.seen, KEY_BUILD_ID)) ||
        goals_differ_in(a.recipe->goal, b.recipe->goal, EXTRA_MODULES) ||
        text_equal(evidence_file(a.seen, KEY_CONFIG), evidence_file(b.seen, KEY_CONFIG)))
        return true;
    snapshot_diff(a.seen, b.seen, &differences);
    for (size_t i = 0; i < differences.count; i++) {
        if (differences.items[i].kind != DIFFERENCE_CONFIG)
            continue;
        error_record(err, ERROR_STATE,
                     "variants '%s' and '%s' both run the kernel with build id %s, but %s and %s "
                     "differ in %s",
                     b.recipe->goal->name, a.recipe->goal->name, build_id, kconfig_source(b.seen),
                     kconfig_source(a.seen), differences.items[i].subject);
        return error_hint(err, "One of them is not that kernel's. Was its image not rebuilt?");
    }
    return true;
}

/* Reading both states is dear, and is done for every pair of variants. Without a parameter that
 * may be misspelt, a pair can fail only if it asks for different states and nothing else. */
static bool may_be_refused(const struct recipe *a, const struct recipe *b)
{
    if (!text_equal(a->goal->append, b->goal->append))
        return true;
    return !goals_differ_in(a->goal, b->goal, EXTRA_ENV) &&
           (!text_equal(a->goal->kernel, b->goal->kernel) ||
            !strmap_equal(&a->settings, &b->settings) ||
            !strmap_equal(&a->goal->knobs, &b->goal->knobs));
}

bool recipe_verify_contrast(const struct recipe *recipe, const struct snapshot *seen,
                            const struct recipe *other, const struct snapshot *other_seen,
                            struct error *err)
{
    const struct side a = {recipe, seen}, b = {other, other_seen};
    const bool two_images = !text_equal(recipe->goal->kernel, other->goal->kernel);
    const char *build_id = evidence_file(seen, KEY_BUILD_ID);
    SCOPED(requests_release) struct requests requests = {0};

    if (!check_configs(a, b, err))
        return false;
    /* Another initrd or other modules may read a parameter that the kernel does not know. */
    if (!may_be_refused(recipe, other) || recipe->goal->as_observed || other->goal->as_observed ||
        goals_differ_in(recipe->goal, other->goal, EXTRA_INITRD) ||
        goals_differ_in(recipe->goal, other->goal, EXTRA_MODULES) || switches_differ(a, b) ||
        machines_differ(a, b))
        return true;
    if (two_images && (!build_id || !evidence_file(other_seen, KEY_BUILD_ID)))
        return true;
    gather(a, other, &requests);
    gather(b, recipe, &requests);
    requests.open |= goals_differ_in(recipe->goal, other->goal, EXTRA_ENV);
    if (!requests.unknown.count && (requests.open || (!requests.idle.count && !two_images)))
        return true;

    error_record(err, ERROR_STATE, "variants '%s' and '%s' are in the same state",
                 other->goal->name, recipe->goal->name);
    if (requests.unknown.count)
        return refuse_unknown(&requests.unknown, err);
    if (two_images)
        return error_hint(err,
                          "Both run the kernel with build id %s. Was one image not rebuilt? For a "
                          "noise check, give both the same --kernel.",
                          build_id);
    return refuse_idle(&requests, err);
}
