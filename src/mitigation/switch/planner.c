/* Chooses each variant's switches. */
#include "base/text.h"
#include "kernel/cmdline.h"
#include "kernel/image.h"
#include "mitigation/snapshot/evidence.h"
#include "mitigation/state/knob.h"
#include "mitigation/state/parameters.h"
#include "mitigation/switch/switches.h"

static const struct switch_kind *const kinds[] = {&process_switches, &knob_switches,
                                                  &boot_switches};

/* What the variants together ask of one mitigation. */
struct demand {
    const struct mitigation *row;
    bool on, off;
};

/* The goal's settings under their ids rather than their aliases. */
static bool plain_settings(const struct variant_goal *goal, struct strmap *out, struct error *err)
{
    for (size_t i = 0; i < goal->set.count; i++) {
        const struct strpair *pair = &goal->set.items[i];

        if (!goal_check_setting(pair->key, pair->value, err))
            return false;

        const char *id = catalogue_find(pair->key)->id, *earlier = strmap_get(out, id);
        if (earlier && !text_equal(earlier, pair->value))
            return error_set(err, ERROR_USAGE, "variant '%s' sets %s both on and off", goal->name,
                             id);
        strmap_set(out, id, pair->value);
    }
    return true;
}

static bool meets(const struct planning *planning, const struct switch_kind *kind,
                  const struct demand *demand, struct error *err)
{
    const struct finding *finding = state_find(&planning->state, demand->row->id);

    return (!demand->on || kind->reaches(planning, finding, true, err)) &&
           (!demand->off || kind->reaches(planning, finding, false, err));
}

/* NULL, with a line in `why` for each switch that the row has. */
static const struct switch_kind *choose(const struct planning *planning,
                                        const struct demand *demand, enum via wanted,
                                        unsigned offered, struct strlist *why)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const struct switch_kind *kind = kinds[i];
        struct error err;

        if (!kind->exists(planning, demand->row)) {
            if (wanted == kind->via)
                strlist_addf(why, "It has no %s switch.", kind->name);
        } else if (!meets(planning, kind, demand, &err)) {
            strlist_addf(why, "By %s: %s.", kind->name, err.message);
        } else if (!(offered & kind->via)) {
            strlist_addf(why, "By %s: that needs %s.", kind->name, kind->permission);
        } else if (wanted != VIA_ANY && wanted != kind->via) {
            strlist_addf(why, "By %s: that needs --via %s.", kind->name, kind->name);
        } else {
            return kind;
        }
    }
    return NULL;
}

static bool refuse(const struct planning *planning, const struct demand *demand,
                   const struct strlist *why, struct error *err)
{
    const struct mitigation *row = demand->row;

    error_record(err, ERROR_STATE, "cannot switch %s %s", row->id,
                 demand->on && demand->off ? "on and off"
                 : demand->on              ? "on"
                                           : "off");
    for (size_t i = 0; i < why->count; i++)
        error_add_line(err, "%s", why->items[i]);
    if (!state_find(&planning->state, row->id))
        return error_hint(err, "This architecture does not have it; see 'ktoll status'.");
    if (row->kind == KIND_BUILD)
        return error_hint(err,
                          "It is chosen when the kernel is built: give each variant its --kernel, "
                          "and --expect %s=on or off.",
                          row->id);
    if (!why->count)
        return error_hint(err, "It has no switch of its own%s%s.", row->coupling ? ": " : "",
                          row->coupling ? row->coupling : "");
    return false;
}

/* Fills `via`: id -> the name of its kind of switch. */
static bool choose_all(const struct planning *planning, const struct strmap *settings, size_t count,
                       enum via wanted, unsigned offered, struct strmap *via, struct error *err)
{
    for (size_t r = 0; r < catalogue_count(); r++) {
        struct demand demand = {catalogue_at(r)};
        SCOPED(strlist_release) struct strlist why = {0};
        const struct switch_kind *kind = NULL;

        for (size_t i = 0; i < count; i++) {
            demand.on |= wanted_state(&settings[i], demand.row->id) == STATE_ON;
            demand.off |= wanted_state(&settings[i], demand.row->id) == STATE_OFF;
        }
        if (!demand.on && !demand.off)
            continue;
        if (state_find(&planning->state, demand.row->id))
            kind = choose(planning, &demand, wanted, offered, &why);
        if (!kind)
            return refuse(planning, &demand, &why, err);
        strmap_set(via, demand.row->id, kind->name);
    }
    return true;
}

static bool add_own_knobs(const struct planning *planning, unsigned offered, struct recipe *recipe,
                          struct error *err)
{
    const struct strmap *knobs = &recipe->goal->knobs;

    for (size_t i = 0; i < knobs->count; i++) {
        SCOPED(mem_free) char *path = NULL;

        if (!knob_path(knobs->items[i].key, &path, err) ||
            !recipe_add_knob(planning->found, recipe, path, knobs->items[i].value, err))
            return false;
        if (!(offered & VIA_KNOB))
            return error_set(err, ERROR_STATE,
                             "writing %s changes the whole machine while it runs; allow that with "
                             "--allow-knobs",
                             path);
    }
    return true;
}

static bool fill_recipe(const struct planning *planning, const struct strmap *settings,
                        const struct strmap *via, unsigned offered, struct recipe *recipe,
                        struct error *err)
{
    if (recipe->goal->append && *recipe->goal->append && !(offered & VIA_BOOT))
        return error_set(err, ERROR_STATE, "--append takes a boot, which needs %s",
                         boot_switches.permission);
    if (wanted_state(settings, "stibp") == STATE_ON && wanted_state(settings, "nosmt") == STATE_ON)
        return error_set(err, ERROR_STATE,
                         "stibp cannot be on with nosmt: the kernel uses it only with SMT");
    if (!add_own_knobs(planning, offered, recipe, err))
        return false;
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        SCOPED(strmap_release) struct strmap wanted = {0};

        for (size_t i = 0; i < via->count; i++) {
            const char *id = via->items[i].key, *value = strmap_get(settings, id);

            if (!text_equal(via->items[i].value, kinds[k]->name))
                continue;
            strmap_set(value ? &recipe->via : &recipe->watched, id, kinds[k]->name);
            if (value)
                strmap_set(&wanted, id, value);
        }
        if (!kinds[k]->apply(planning, &wanted, recipe, err))
            return false;
    }
    strmap_merge(&recipe->settings, settings);
    return recipe_check_line(planning, recipe, err);
}

/* Remembers the first value named for a subject, and notes the subject when another follows. */
static void meet_value(struct strmap *first, const char *subject, const char *value,
                       struct strlist *varied)
{
    if (!strmap_get(first, subject))
        strmap_set(first, subject, value);
    else if (!text_equal(strmap_get(first, subject), value))
        strlist_intern(varied, subject);
}

static void find_varied(enum arch arch, const struct recipe *recipes, size_t count,
                        struct strlist *varied)
{
    SCOPED(strmap_release) struct strmap first = {0};

    for (const struct recipe *recipe = recipes; recipe < recipes + count; recipe++) {
        SCOPED(strlist_release) struct strlist words = {0};

        cmdline_split(recipe->goal->append, &words);
        for (size_t i = 0; i < catalogue_count(); i++) {
            const struct mitigation *row = catalogue_at(i);
            enum state asked = wanted_state(&recipe->settings, row->id);

            if (asked == STATE_UNKNOWN)
                asked = parameters_ask(&words, row, arch, NULL);
            if (asked != STATE_UNKNOWN)
                meet_value(&first, row->id, state_name(asked), varied);
        }
        for (size_t i = 0; i < recipe->knob_values.count; i++)
            meet_value(&first, recipe->knob_paths.items[i], recipe->knob_values.items[i], varied);
    }
}

/* Every variant reads the knobs that any of them writes, so that each one's value is on record. */
static void share_knowledge(const struct planning *planning, struct recipe *recipes, size_t count)
{
    SCOPED(strlist_release) struct strlist paths = {0}, varied = {0};

    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < recipes[i].knob_paths.count; k++) {
            strlist_intern(&paths, recipes[i].knob_paths.items[k]);
            knob_add_companions(planning->found, recipes[i].knob_paths.items[k], &paths);
        }
    }
    find_varied(planning->state.arch, recipes, count, &varied);
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < paths.count; k++)
            strlist_intern(&recipes[i].knob_paths, paths.items[k]);
        strlist_extend(&recipes[i].varied, &varied);
    }
}

static void planning_release(struct planning *planning)
{
    state_release(&planning->state);
    strlist_release(&planning->usual);
    strlist_release(&planning->appended);
    strlist_release(&planning->named);
}

static void planning_begin(const struct snapshot *found, struct notes *notes, struct planning *out)
{
    *out = (struct planning){.found = found, .notes = notes};
    state_interpret(found, &out->state);
    cmdline_split(evidence_file(found, PATH_CMDLINE), &out->usual);
}

static void planning_meet(struct planning *planning, const struct variant_goal *goal,
                          const struct strmap *settings)
{
    SCOPED(strlist_release) struct strlist words = {0};

    cmdline_split(goal->append, &words);
    strlist_extend(&planning->appended, &words);
    for (size_t i = 0; i < catalogue_count(); i++) {
        const struct mitigation *row = catalogue_at(i);

        if (strmap_get(settings, row->id) ||
            parameters_ask(&words, row, planning->state.arch, NULL) != STATE_UNKNOWN)
            strlist_intern(&planning->named, row->id);
    }
}

/* Reproducible builds share a version string, so that speaks for an image only if all boot it. */
static bool names_other_kernels(const struct snapshot *found,
                                const struct variant_goal *const *goals, size_t count)
{
    bool has_image = false, has_several = false;

    for (size_t i = 0; i < count; i++) {
        const char *kernel = goals[i]->kernel;

        if (i > 0 && text_equal(kernel, goals[i - 1]->kernel))
            continue;
        if (kernel && evidence_runs_kernel(found, kernel) != ANSWER_YES)
            return true;
        has_image |= kernel && !kernel_installed_release(kernel);
        has_several |= i > 0;
    }
    return has_image && has_several;
}

bool recipes_resolve(const struct snapshot *found, const struct variant_goal *const *goals,
                     size_t count, enum via wanted, unsigned offered, struct recipe *out,
                     struct notes *notes, struct error *err)
{
    SCOPED(planning_release) struct planning planning = {0};
    SCOPED(mem_free) struct strmap *settings = mem_new(count, sizeof *settings);
    SCOPED(strmap_release) struct strmap via = {0};
    bool ok = true;

    planning_begin(found, notes, &planning);
    planning.other_kernels = names_other_kernels(found, goals, count);
    for (size_t i = 0; i < count; i++) {
        out[i] = (struct recipe){.goal = goals[i], .first = goals[0]};
        ok = ok && plain_settings(goals[i], &settings[i], err);
        planning_meet(&planning, goals[i], &settings[i]);
    }
    ok = ok && choose_all(&planning, settings, count, wanted, offered, &via, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = fill_recipe(&planning, &settings[i], &via, offered, &out[i], err) ||
             error_blame(err, "variant '%s'", goals[i]->name);
    if (ok)
        share_knowledge(&planning, out, count);
    ok = ok && recipes_check_contrasts(&planning, out, count, err);
    for (size_t i = 0; i < count; i++) {
        strmap_release(&settings[i]);
        if (!ok)
            recipe_release(&out[i]);
    }
    return ok;
}

/* Rows of these groups stand for one switch, but for a vendor's knobs. */
static const char *switch_name(const struct mitigation *row, const struct switch_kind *kind)
{
    const bool one_switch = row->group && !text_equal(row->group, "return_thunk");

    return one_switch && kind != &knob_switches ? row->group : row->id;
}

/* Of the mitigations that only a knob or a boot could switch, most are simply not in use. */
static void note_unswitchable(const struct planning *planning, const struct finding *finding,
                              unsigned offered)
{
    const struct demand both = {finding->row, true, true};

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct error err;

        if ((offered & kinds[i]->via) && kinds[i]->exists(planning, finding->row) &&
            (kinds[i] == &process_switches || finding->state == STATE_ON) &&
            !meets(planning, kinds[i], &both, &err)) {
            notes_add(planning->notes, "not-switchable", "%s cannot be switched: %s.",
                      finding->row->id, err.message);
            return;
        }
    }
}

void recipes_switchable(const struct snapshot *found, unsigned offered, struct strlist *ids,
                        struct notes *notes)
{
    SCOPED(planning_release) struct planning planning = {0};
    SCOPED(strlist_release) struct strlist taken = {0};

    planning_begin(found, notes, &planning);
    for (size_t i = 0; i < planning.state.findings.count; i++) {
        const struct finding *finding = &planning.state.findings.items[i];
        const struct demand both = {finding->row, true, true};
        SCOPED(strlist_release) struct strlist why = {0};
        const struct switch_kind *kind = choose(&planning, &both, VIA_ANY, offered, &why);

        if (switch_is_sandbox(finding->row->process_switch) ||
            (finding->row->group && strlist_find(&taken, finding->row->group, NULL)))
            continue;
        /* A vector's cost is that of mitigations which are counted themselves, and turning TSX on
         * would bring another one in. */
        if (finding->row->kind == KIND_VECTOR || text_equal(finding->row->id, "notsx"))
            continue;
        if (kind && (finding->state != STATE_UNKNOWN || kind == &process_switches)) {
            strlist_add(&taken, switch_name(finding->row, kind));
            strlist_add(ids, finding->row->id);
        } else {
            note_unswitchable(&planning, finding, offered);
        }
    }
}
