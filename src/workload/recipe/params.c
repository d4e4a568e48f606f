#include "workload/recipe/params.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "base/unknown.h"
#include "workload/placeholders.h"

const struct recipe_param *recipe_param_find(const struct workload_recipe *recipe, const char *name)
{
    for (size_t i = 0; i < recipe->params.count; i++) {
        if (text_equal(recipe->params.items[i].name, name))
            return &recipe->params.items[i];
    }
    return NULL;
}

/* A shell would take 10k or 010 for something else, and so would the count of units. */
static bool check_count(const struct recipe_param *param, const char *value, struct error *err)
{
    uint64_t count;

    if (value[strspn(value, "0123456789")] || (value[0] == '0' && value[1]))
        return error_set(err, ERROR_USAGE, "'%s' is not a plain whole number", value);
    return parse_count(value, param->least, param->most, &count, err);
}

bool recipe_param_check(const struct recipe_param *param, const char *value, struct error *err)
{
    if (param->choices.count && !strlist_find(&param->choices, value, NULL))
        return error_unknown(err, param->name, "", value, &param->choices);
    return !param->is_count || check_count(param, value, err) ||
           error_wrap(err, "parameter %s", param->name);
}

static bool read_values(struct yaml_file *file, const yaml_node_t *node, const char *key,
                        struct strlist *out, struct error *err)
{
    SCOPED(yaml_items_release) struct yaml_items items = {0};
    const char *text;

    strlist_release(out);
    if (!yaml_read_list(file, node, &items, err))
        return false;
    for (size_t i = 0; i < items.count; i++) {
        if (!yaml_read_text(file, items.items[i], key, &text, err))
            return false;
        if (!*text || strchr(text, ',')) {
            error_record(err, ERROR_USAGE, "'%s' is empty or holds a comma; write a list as [1, 2]",
                         text);
            return yaml_blame(file, items.items[i], err);
        }
        strlist_intern(out, text);
    }
    return true;
}

static bool read_default(struct yaml_file *file, const yaml_node_t *node,
                         struct recipe_param *param, struct error *err)
{
    SCOPED(strlist_release) struct strlist values = {0};
    SCOPED(buf_release) struct buf joined = {0};

    if (!read_values(file, node, param->name, &values, err))
        return false;
    strlist_join(&joined, &values, ",");
    text_assign(&param->fallback, values.count ? buf_str(&joined) : NULL);
    return true;
}

static bool read_detail(struct yaml_file *file, const struct yaml_entry *entry,
                        struct recipe_param *param, struct error *err)
{
    SCOPED(mem_free) char *key = yaml_plain_key(entry->key);
    SCOPED(strlist_release) struct strlist known = {0};
    const char *text;

    strlist_add_all(&known, "default", "choices", "least", "most", "help", NULL);
    if (!strlist_find(&known, key, NULL)) {
        error_record_unknown(err, "key", "", entry->key, &known);
        return yaml_blame(file, entry->key_node, err);
    }
    if (text_equal(key, "default"))
        return read_default(file, entry->value, param, err);
    if (text_equal(key, "choices"))
        return read_values(file, entry->value, key, &param->choices, err);
    if (!yaml_read_text(file, entry->value, key, &text, err))
        return false;
    if (text_equal(key, "help")) {
        text_assign(&param->help, text);
        return true;
    }
    param->is_count = true;
    return parse_count(text, 0, UINT32_MAX, text_equal(key, "least") ? &param->least : &param->most,
                       err) ||
           yaml_blame(file, entry->value, err);
}

static bool check_param(const struct recipe_param *param, struct error *err)
{
    SCOPED(strlist_release) struct strlist taken = {0}, values = {0};

    strlist_add_all(&taken, "dir", "port", "variant", NULL);
    if (strlist_find(&taken, param->name, NULL))
        return error_set(err, ERROR_USAGE, "{%s} is ktoll's own placeholder; choose another name",
                         param->name);
    if (!*param->name || strpbrk(param->name, "={}, \t\n"))
        return error_set(err, ERROR_USAGE, "'%s' cannot be a parameter's name", param->name);
    strlist_split(&values, param->fallback ? param->fallback : "", ",");
    for (size_t i = 0; i < values.count; i++) {
        if (!recipe_param_check(param, values.items[i], err))
            return false;
    }
    return true;
}

static struct recipe_param *provide(struct workload_recipe *recipe, const char *name)
{
    const struct recipe_param *known = recipe_param_find(recipe, name);

    if (known)
        return &recipe->params.items[known - recipe->params.items];
    *VEC_ADD(&recipe->params) = (struct recipe_param){text_copy(name), .most = UINT32_MAX};
    return &recipe->params.items[recipe->params.count - 1];
}

static bool read_param(struct yaml_file *file, const struct yaml_entry *entry,
                       struct recipe_param *param, struct error *err)
{
    SCOPED(yaml_entries_release) struct yaml_entries details = {0};
    bool ok = entry->value->type == YAML_MAPPING_NODE
                  ? yaml_read_mapping(file, entry->value, &details, err)
                  : read_default(file, entry->value, param, err);

    free(param->origin);
    param->origin = yaml_origin(file, entry->key_node);
    for (size_t i = 0; ok && i < details.count; i++)
        ok = read_detail(file, &details.items[i], param, err);
    return ok && (check_param(param, err) || error_wrap(err, "%s", param->origin));
}

bool recipe_params_read(struct yaml_file *file, const yaml_node_t *node,
                        struct workload_recipe *recipe, struct error *err)
{
    SCOPED(yaml_entries_release) struct yaml_entries entries = {0};
    bool ok = yaml_read_mapping(file, node, &entries, err);

    for (size_t i = 0; ok && i < entries.count; i++)
        ok = read_param(file, &entries.items[i], provide(recipe, entries.items[i].key), err);
    return ok;
}

static bool is_used_per_visit(const struct workload_recipe *recipe, const char *name)
{
    return placeholder_is_in_shell_line(recipe->setup, name) ||
           placeholder_is_in_shell_line(recipe->server, name) ||
           placeholder_is_in_shell_line(recipe->ready, name) ||
           placeholder_is_in_shell_line(recipe->load, name);
}

bool recipe_param_is_used(const struct workload_recipe *recipe, const char *name)
{
    return is_used_per_visit(recipe, name) || placeholder_is_in_shell_line(recipe->prepare, name) ||
           placeholder_is_in_shell_line(recipe->client, name) ||
           placeholder_is_in_word(recipe->read, name);
}

/* So that every mode knows every name, and can say why it does not apply. */
static void add_others(struct workload_recipe *recipe, const struct workload_recipe *other)
{
    for (size_t i = 0; i < other->params.count; i++) {
        const struct recipe_param *param = &other->params.items[i];

        if (!recipe_param_find(recipe, param->name))
            text_assign(&provide(recipe, param->name)->help, param->help);
    }
}

bool recipe_params_settle(struct workload_recipe *const *modes, enum recipe_mode mode,
                          struct error *err)
{
    struct workload_recipe *recipe = modes[mode];

    for (size_t m = 0; m < RECIPE_MODE_COUNT; m++) {
        for (size_t i = 0; i < modes[m]->params.count; i++) {
            const struct recipe_param *param = &modes[m]->params.items[i];
            bool is_used = false;

            for (size_t user = 0; user < RECIPE_MODE_COUNT; user++)
                is_used |= recipe_param_is_used(modes[user], param->name);
            if (!is_used)
                return error_set(err, ERROR_USAGE,
                                 "%s: the parameter '%s' would change nothing: no line has {%s}",
                                 param->origin, param->name, param->name);
        }
    }
    for (size_t m = 0; m < RECIPE_MODE_COUNT; m++)
        add_others(recipe, modes[m]);
    recipe->param_defs = mem_new(recipe->params.count + 1, sizeof *recipe->param_defs);
    for (size_t i = 0; i < recipe->params.count; i++) {
        const struct recipe_param *param = &recipe->params.items[i];

        recipe->param_defs[i] = (struct param_def){
            param->name, recipe_param_is_used(recipe, param->name) ? param->fallback : NULL,
            is_used_per_visit(recipe, param->name) ? SCOPE_SERVER : SCOPE_TRIAL,
            .help = param->help ? param->help : ""};
    }
    return true;
}

void recipe_params_release(struct workload_recipe *recipe)
{
    for (size_t i = 0; i < recipe->params.count; i++) {
        struct recipe_param *param = &recipe->params.items[i];

        free(param->name);
        free(param->fallback);
        free(param->help);
        free(param->origin);
        strlist_release(&param->choices);
    }
    free(recipe->params.items);
    free(recipe->param_defs);
}
