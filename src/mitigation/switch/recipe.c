#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/unknown.h"
#include "mitigation/catalogue.h"
#include "mitigation/switch/recipe.h"

static bool check_id(const char *id, struct error *err)
{
    if (catalogue_find(id))
        return true;

    const char *nearest = catalogue_nearest(id);
    if (!nearest && text_starts(id, "no") && catalogue_find(id + strlen("no")))
        nearest = catalogue_find(id + strlen("no"))->id;
    error_record_slip(err, "mitigation", "", id, nearest);
    return error_hint(err, "'ktoll list mitigations' names them all.");
}

static bool is_on_or_off(const char *value)
{
    return text_equal(value, "on") || text_equal(value, "off");
}

bool goal_check_setting(const char *id, const char *value, struct error *err)
{
    if (!check_id(id, err))
        return false;
    return is_on_or_off(value) ||
           error_set(err, ERROR_USAGE, "%s can be on (protected) or off, not '%s'", id, value);
}

bool goal_check_expectation(const char *subject, const char *value, struct error *err)
{
    if (text_starts(subject, "CONFIG_")) {
        const char *symbol = subject + strlen("CONFIG_");

        if (!*symbol || strpbrk(symbol, " \t\n=-."))
            return error_set(err, ERROR_USAGE, "'%s' is no configuration symbol", subject);
        if (!*value || is_on_or_off(value))
            return error_set(err, ERROR_USAGE,
                             "%s can be y, m, n or a value from the .config, not '%s'", subject,
                             value);
        return true;
    }
    if (!check_id(subject, err))
        return false;
    return is_on_or_off(value) || text_equal(value, "opt-in") ||
           error_set(err, ERROR_USAGE, "%s can be expected on, off or opt-in, not '%s'", subject,
                     value);
}

bool goals_differ_in(const struct variant_goal *a, const struct variant_goal *b, const char *extra)
{
    return !text_equal(strmap_get(&a->extras, extra), strmap_get(&b->extras, extra));
}

enum state wanted_state(const struct strmap *wanted, const char *id)
{
    const char *value = strmap_get(wanted, id);

    return !value ? STATE_UNKNOWN : text_equal(value, "on") ? STATE_ON : STATE_OFF;
}

void recipe_release(struct recipe *recipe)
{
    strlist_release(&recipe->knob_paths);
    strlist_release(&recipe->knob_values);
    free(recipe->append);
    free(recipe->filter);
    strlist_release(&recipe->dropped);
    strmap_release(&recipe->usual_modes);
    strmap_release(&recipe->settings);
    strmap_release(&recipe->via);
    strmap_release(&recipe->actions);
    strmap_release(&recipe->watched);
    strlist_release(&recipe->varied);
    *recipe = (struct recipe){0};
}
