#include "rounds/attribute_plan.h"

#include "analysis/attribution_design.h"
#include "base/text.h"
#include "mitigation/state/state.h"

/* An id, and the part that it belongs to so far. */
struct member {
    const struct mitigation *row;
    size_t part;
};

struct members {
    VEC_FIELDS(struct member);
};

static void members_release(struct members *members)
{
    mem_free(&members->items);
}

static void members_of(const struct strlist *parts, struct members *out)
{
    for (size_t p = 0; p < parts->count; p++) {
        SCOPED(strlist_release) struct strlist ids = {0};

        strlist_split(&ids, parts->items[p], PART_JOINER);
        for (size_t i = 0; i < ids.count; i++)
            *VEC_ADD(out) = (struct member){catalogue_find(ids.items[i]), p};
    }
}

bool attribute_named_parts(const struct strlist *toggles, struct strlist *parts, struct error *err)
{
    for (size_t t = 0; t < toggles->count; t++) {
        SCOPED(strlist_release) struct strlist ids = {0};
        SCOPED(buf_release) struct buf part = {0};

        strlist_split(&ids, toggles->items[t], PART_JOINER);
        for (size_t i = 0; i < ids.count; i++) {
            if (!goal_check_setting(ids.items[i], "on", err))
                return false;
            buf_printf(&part, "%s%s", i ? PART_JOINER : "", catalogue_find(ids.items[i])->id);
        }
        if (part.size)
            strlist_add(parts, buf_str(&part));
    }
    return parts->count > 0 ||
           error_set(err, ERROR_USAGE, "it names no mitigation; see 'ktoll list mitigations'");
}

static bool switches_both_ways(const struct attribute_ground *ground, const struct survey *survey,
                               const char *id)
{
    char name[] = "trial";
    struct variant_goal on = {.name = name}, off = {.name = name};
    const struct variant_goal *const goals[] = {&off, &on};
    struct recipe recipes[COUNT_OF(goals)];
    SCOPED(notes_release) struct notes notes = {0};
    struct error why_not;

    strmap_set(&on.set, id, "on");
    strmap_set(&off.set, id, "off");
    const bool ok = recipes_resolve(&survey->found, goals, COUNT_OF(goals), ground->via,
                                    survey->offered.via, recipes, &notes, &why_not);

    for (size_t i = 0; ok && i < COUNT_OF(recipes); i++)
        recipe_release(&recipes[i]);
    strmap_release(&on.set);
    strmap_release(&off.set);
    return ok;
}

/* In use on some target, and switchable on all. */
static bool is_candidate(const struct attribute_ground *ground, const char *id)
{
    bool in_use = false;

    for (size_t s = 0; s < ground->count; s++) {
        SCOPED(state_release) struct machine_state state = {0};

        state_interpret(&ground->surveys[s].found, &state);
        const struct finding *finding = state_find(&state, id);

        if (!finding || !switches_both_ways(ground, &ground->surveys[s], id))
            return false;
        in_use = in_use || finding->state == STATE_ON || finding->state == STATE_OPT_IN;
    }
    return in_use;
}

void attribute_default_parts(const struct attribute_ground *ground, const struct strlist *fixed,
                             struct strlist *parts, struct notes *notes)
{
    for (const struct survey *survey = ground->surveys; survey < ground->surveys + ground->count;
         survey++) {
        SCOPED(strlist_release) struct strlist ids = {0};
        SCOPED(notes_release) struct notes missing = {0};

        recipes_switchable(&survey->found,
                           ground->via == VIA_ANY ? survey->offered.via
                                                  : survey->offered.via & ground->via,
                           &ids, &missing);
        notes_merge_about(notes, &missing, ground->count > 1 ? survey->host : NULL);
        for (size_t i = 0; i < ids.count; i++)
            if (!strlist_find(fixed, ids.items[i], NULL) && is_candidate(ground, ids.items[i]))
                strlist_intern(parts, ids.items[i]);
    }
}

/* Rows of one group that share a status file are faces of one switch; others each have their own.
 */
static bool shares_mechanism(const struct mitigation *a, const struct mitigation *b)
{
    return a->group && text_equal(a->group, b->group) && !text_equal(a->file, b->file);
}

bool attribute_depends_on_ground(const struct strlist *parts)
{
    SCOPED(members_release) struct members members = {0};

    members_of(parts, &members);
    for (size_t i = 0; i < members.count; i++)
        for (size_t r = 0; r < catalogue_count(); r++)
            if (shares_mechanism(members.items[i].row, catalogue_at(r)))
                return true;
    return false;
}

static void note_coupling(const struct mitigation *a, const struct mitigation *b,
                          struct notes *notes)
{
    const char *why = b->coupling ? b->coupling : a->coupling;

    notes_add(notes, "coupled", "%s and %s get one share%s%s.", a->id, b->id, why ? ": " : "",
              why ? why : "");
}

/* It would take over where that one is switched off. */
static bool is_covered_by(const struct attribute_ground *ground, const char *id, const char *cover)
{
    bool is_covered = ground->count > 0;

    for (size_t s = 0; s < ground->count; s++) {
        SCOPED(finding_release) struct finding finding = {0};

        finding_read(&ground->surveys[s].found, catalogue_find(id), &finding);
        is_covered &=
            text_equal(finding.covered_by, cover) && (ground->surveys[s].offered.via & VIA_BOOT);
    }
    return is_covered;
}

static void add_sharers(const struct attribute_ground *ground, const struct strlist *fixed,
                        struct members *members, struct notes *notes)
{
    for (size_t r = 0; r < catalogue_count(); r++) {
        const struct mitigation *row = catalogue_at(r);
        struct member sharer = {0};
        bool is_taken = strlist_find(fixed, row->id, NULL);

        for (size_t i = 0; i < members->count; i++) {
            is_taken = is_taken || members->items[i].row == row;
            if (!sharer.row && shares_mechanism(members->items[i].row, row))
                sharer = members->items[i];
        }
        if (is_taken || !sharer.row ||
            !(is_candidate(ground, row->id) || is_covered_by(ground, row->id, sharer.row->id)))
            continue;
        *VEC_ADD(members) = (struct member){row, sharer.part};
        note_coupling(sharer.row, row, notes);
    }
}

static void join_parts(struct members *members, size_t a, size_t b)
{
    for (size_t i = 0; i < members->count; i++)
        if (members->items[i].part == a || members->items[i].part == b)
            members->items[i].part = a < b ? a : b;
}

void attribute_group_parts(const struct attribute_ground *ground, const struct strlist *fixed,
                           struct strlist *parts, struct notes *notes)
{
    SCOPED(members_release) struct members members = {0};
    const size_t part_count = parts->count;

    members_of(parts, &members);
    add_sharers(ground, fixed, &members, notes);
    for (struct member *a = members.items; a < members.items + members.count; a++) {
        for (const struct member *b = a + 1; b < members.items + members.count; b++) {
            if (a->part == b->part || !mitigations_coupled(a->row, b->row))
                continue;
            note_coupling(a->row, b->row, notes);
            join_parts(&members, a->part, b->part);
        }
    }
    strlist_release(parts);
    for (size_t p = 0; p < part_count; p++) {
        SCOPED(buf_release) struct buf part = {0};

        for (size_t i = 0; i < members.count; i++)
            if (members.items[i].part == p)
                buf_printf(&part, "%s%s", part.size ? PART_JOINER : "", members.items[i].row->id);
        if (part.size)
            strlist_add(parts, buf_str(&part));
    }
}

bool attribute_add_variants(const char *parts, struct request *request, struct error *err)
{
    SCOPED(design_release) struct attribution_design design = {0};

    if (!design_parse(parts, &design, err))
        return false;
    for (size_t v = 0; v < design.variants.count; v++) {
        /* All off and all on must hold. Between them, a coupling that the catalogue lacks may show.
         */
        const bool is_between = v >= 2;

        if (!request_add(request, "variant", design.variants.items[v], err) ||
            (is_between && !request_add(request, "as-observed", NULL, err)))
            return false;
        for (size_t i = 0; i < design.ids.count; i++) {
            SCOPED(mem_free)
            char *setting = text_format("%s=%s", design.ids.items[i],
                                        design.asked.items[v] >> i & 1 ? "on" : "off");

            if (!request_add(request, "set", setting, err))
                return false;
        }
    }
    return true;
}
