#include "mitigation/state/knob.h"
#include "base/text.h"
#include "mitigation/snapshot/evidence.h"
#include "mitigation/switch/switches.h"

static bool exists(const struct planning *planning, const struct mitigation *row)
{
    (void)planning;
    return row->knob.paths[0] != NULL;
}

/* A knob that is on already keeps its own way of being so, such as enhanced IBRS. */
static const char *value_for(const struct finding *finding, const char *found, bool on)
{
    const struct mitigation *row = finding->row;

    if (!on)
        return row->knob.off;
    return finding->state == STATE_ON && knob_state(row, found) != STATE_OFF ? found : row->knob.on;
}

static bool reaches(const struct planning *planning, const struct finding *finding, bool on,
                    struct error *err)
{
    const struct mitigation *row = finding->row;
    const char *path = evidence_knob_path(planning->found, row);
    struct error locked;

    if (!path)
        return error_set(err, ERROR_STATE, "%s: %s", row->knob.paths[0],
                         evidence_why_not(planning->found, row->knob.paths[0]));

    const char *value = evidence_file(planning->found, path);
    if (finding->fixed)
        return error_set(err, ERROR_STATE, "it would change nothing here (%s)", finding->evidence);
    if (text_equal(row->id, "ibpb") && evidence_file(planning->found, PATH_RETPOLINE_KNOB))
        return error_set(err, ERROR_STATE, "%s is read-only in this kernel", path);
    if (!text_equal(value, "0") && !knob_check_reversible(planning->found, path, value, &locked))
        return error_set(err, ERROR_STATE, "%s is locked at %s until the next boot", path, value);
    return knob_check_reversible(planning->found, path, value_for(finding, value, on), err);
}

bool recipe_add_knob(const struct snapshot *found, struct recipe *recipe, const char *path,
                     const char *value, struct error *err)
{
    size_t index;

    if (strlist_find(&recipe->knob_paths, path, &index))
        return knob_holds(recipe->knob_values.items[index], value) ||
               error_set(err, ERROR_USAGE, "%s is set to both %s and %s; keep one", path,
                         recipe->knob_values.items[index], value);
    if (!knob_check_reversible(found, path, value, err))
        return false;
    strlist_add(&recipe->knob_paths, path);
    strlist_add(&recipe->knob_values, value);
    return true;
}

static bool apply(const struct planning *planning, const struct strmap *wanted,
                  struct recipe *recipe, struct error *err)
{
    for (size_t i = 0; i < wanted->count; i++) {
        const struct mitigation *row = catalogue_find(wanted->items[i].key);
        const char *path = evidence_knob_path(planning->found, row);
        const char *value =
            value_for(state_find(&planning->state, row->id), evidence_file(planning->found, path),
                      text_equal(wanted->items[i].value, "on"));

        if (!recipe_add_knob(planning->found, recipe, path, value, err))
            return false;
        strmap_setf(&recipe->actions, row->id, "%s=%s", path, value);
    }
    return true;
}

const struct switch_kind knob_switches = {VIA_KNOB, "knob",  "--allow-knobs",
                                          exists,   reaches, apply};
