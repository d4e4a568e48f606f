/* From a request to a specification. */
#include <string.h>
#include <sys/random.h>

#include "base/text.h"
#include "kernel/dotconfig.h"
#include "spec/options.h"
#include "spec/profiles.h"
#include "spec/request.h"
#include "spec/source_rules.h"
#include "spec/suite.h"
#include "spec/sweep.h"
#include "workload/command.h"
#include "workload/recipe/adopt.h"
#include "workload/recipe/parse.h"
#include "workload/workloads.h"

enum { LONGEST_NAME = 64 };
static const double default_precision_pct = 0.5;

static bool apply_all(void *owner, const struct args *args, struct error *err)
{
    for (size_t i = 0; i < args->settings.count; i++) {
        if (!setting_apply(owner, &args->settings.items[i], err))
            return false;
    }
    return true;
}

/* Other groups, such as the report's, are the command's own business. */
static bool apply_general(const struct args *general, struct spec *spec, struct error *err)
{
    for (size_t i = 0; i < general->settings.count; i++) {
        const struct setting *setting = &general->settings.items[i];

        if (setting->option == experiment_option(setting->option->name) &&
            !setting_apply(spec, setting, err))
            return false;
    }
    if (spec->targets.count == 0)
        strlist_add(&spec->targets, "local");
    for (size_t i = 0; i < general->settings.count; i++) {
        const struct setting *setting = &general->settings.items[i];

        if (option_in_group(setting->option, &guest_options) &&
            !strlist_find(&spec->targets, "qemu", NULL)) {
            error_record(err, ERROR_USAGE, "it applies only to a guest; add --target qemu");
            return setting_blame(setting, err);
        }
    }
    return true;
}

static bool check_name(const struct spec *spec, const char *name, struct error *err)
{
    SCOPED(buf_release) struct buf printable = {0};

    text_printable(&printable, name, false);
    if (!text_equal(buf_str(&printable), name) || strlen(name) > LONGEST_NAME)
        return error_set(err, ERROR_USAGE, "a variant's name is up to %d bytes of printable UTF-8",
                         LONGEST_NAME);
    for (size_t i = 0; i < spec->variants.count; i++) {
        if (text_equal(spec->variants.items[i].goal.name, name))
            return error_set(err, ERROR_USAGE, "two variants are named '%s'; rename one", name);
    }
    return spec->variants.count < SPEC_MOST_VARIANTS ||
           error_set(err, ERROR_USAGE, "an experiment has at most %d variants", SPEC_MOST_VARIANTS);
}

static void list_extras(struct variant_spec *variant)
{
    SCOPED(buf_release) struct buf env = {0};

    strlist_quote(&env, &variant->env);
    strmap_set(&variant->goal.extras, EXTRA_ENV, buf_str(&env));
    if (variant->initrd)
        strmap_set(&variant->goal.extras, EXTRA_INITRD, variant->initrd);
    if (variant->modules)
        strmap_set(&variant->goal.extras, EXTRA_MODULES, variant->modules);
}

/* `own` may be NULL. */
static bool add_variant(struct spec *spec, const char *name, const struct args *common,
                        const struct args *own, struct error *err)
{
    SCOPED(args_release) struct args all = {0};
    struct variant_spec *variant = VEC_ADD(&spec->variants);

    variant->goal.name = text_copy(name);
    args_override(&all, common);
    if (own)
        args_override(&all, own);
    if (!apply_all(variant, &all, err))
        return false;
    list_extras(variant);
    return true;
}

static bool is_symbol(const char *id)
{
    return text_starts(id, "CONFIG_");
}

static bool check_toggle(const char *id, struct error *err)
{
    SCOPED(mem_free) char *value = NULL;

    return is_symbol(id) ? dotconfig_normalise(id, "y", &value, err)
                         : goal_check_setting(id, "on", err);
}

/* With `on` NULL, the baseline. */
static bool add_toggled(struct spec *spec, const struct request *request, const struct strlist *ids,
                        const char *on, struct error *err)
{
    const struct setting *toggle = args_find(&request->general, "toggle");
    const char *name = on ? on : "baseline";

    if ((on && !check_toggle(on, err)) || !check_name(spec, name, err))
        return setting_blame(toggle, err);
    if (!add_variant(spec, name, &request->variants.common, NULL, err))
        return false;

    struct variant_spec *variant = &spec->variants.items[spec->variants.count - 1];
    struct strmap *set = &variant->goal.set, *kconfig = &variant->order.kconfig;
    if (on && (strmap_get(set, on) || strmap_get(kconfig, on))) {
        error_record(err, ERROR_USAGE, "'%s' is toggled, and also set for all variants", on);
        return setting_blame(toggle, err);
    }
    for (size_t i = 0; i < ids->count; i++) {
        const bool is_on = text_equal(ids->items[i], on);

        if (is_symbol(ids->items[i]))
            strmap_set(kconfig, ids->items[i], is_on ? "y" : "n");
        else
            strmap_set(set, ids->items[i], is_on ? "on" : "off");
    }
    return true;
}

static bool build_variants(const struct request *request, struct spec *spec, struct error *err)
{
    SCOPED(strlist_release) struct strlist ids = {0};
    const struct sections *variants = &request->variants;
    const struct setting *toggle = args_find(&request->general, "toggle");

    request_toggles(request, &ids);
    if (toggle && ids.count == 0) {
        error_record(err, ERROR_USAGE, "it names no mitigation; see 'ktoll list mitigations'");
        return setting_blame(toggle, err);
    }
    for (size_t i = 0; toggle && i <= ids.count; i++) {
        if (!add_toggled(spec, request, &ids, i ? ids.items[i - 1] : NULL, err))
            return false;
    }
    for (size_t i = 0; i < variants->count; i++) {
        const struct args *own = &variants->items[i];

        if (!check_name(spec, section_name(own), err))
            return setting_blame(own->settings.items, err);
        if (!add_variant(spec, section_name(own), &variants->common, own, err))
            return false;
    }
    return spec->variants.count > 0 || add_variant(spec, "default", &variants->common, NULL, err);
}

static bool has_placeholder(const struct args *args, const char *name)
{
    SCOPED(mem_free) char *placeholder = text_format("{%s}", name);

    for (size_t i = 0; i < args->settings.count; i++) {
        if (strstr(args->settings.items[i].text, placeholder))
            return true;
    }
    return false;
}

static bool knows_param(const struct sections *workloads, size_t index, const char *name)
{
    const char *workload = section_name(&workloads->items[index]);
    SCOPED(workload_recipe_release) struct workload_recipe *recipe = NULL;
    const struct workload_ops *ops;
    struct error ignored;

    if (recipe_is_path(workload))
        return recipe_open(workload, &recipe, &ignored) && param_find(&recipe->ops, name);
    if (!workload_find(workload, &ops, &ignored))
        return false;
    if (ops->params)
        return param_find(ops, name) != NULL;
    return has_placeholder(&workloads->items[index], name) ||
           has_placeholder(&workloads->common, name);
}

/* A parameter given to all workloads goes to those that know it, if any does. */
static bool is_for_others(const struct sections *workloads, size_t index,
                          const struct setting *setting)
{
    if (!text_equal(setting->option->name, "param"))
        return false;

    SCOPED(mem_free) char *name = text_copy_n(setting->text, strcspn(setting->text, "="));
    bool is_known = false;
    for (size_t i = 0; i < workloads->count && !is_known; i++)
        is_known = knows_param(workloads, i, name);
    return is_known && !knows_param(workloads, index, name);
}

static bool check_param(const struct workload_ops *ops, const char *name, struct error *err)
{
    SCOPED(strlist_release) struct strlist names = {0};
    SCOPED(mem_free) char *what = text_format("%s parameter", ops->name);

    if (text_equal(name, "variant") || text_equal(name, "dir"))
        return error_set(err, ERROR_USAGE, "{%s} is ktoll's own placeholder; choose another name",
                         name);
    if (!ops->params || param_find(ops, name))
        return true;
    for (size_t i = 0; i < ops->param_count; i++)
        strlist_add(&names, ops->params[i].name);
    return error_unknown(err, what, "", name, &names);
}

/* Instructions are the cost there, and what a command measures by the guest's clock means nothing.
 * They take the place of the wall time. */
static bool fit_to_counting(struct workload_spec *workload, struct error *err)
{
    if (workload->ops != &workload_command)
        return true;
    if (text_equal(workload->primary, "instructions"))
        text_assign(&workload->primary, "wall");
    if (!workload->read &&
        (workload->primary ? text_equal(workload->primary, "wall") : workload->metrics.count == 0))
        return true;
    error_record(err, ERROR_USAGE, "under --accel icount the cost is in instructions, and %s",
                 workload->read      ? "--read would take figures from a clock that is none"
                 : workload->primary ? "--primary cannot name another metric"
                                     : "--metric cannot replace it");
    return error_hint(err,
                      "Use --accel kvm. To show a count beside the instructions, give --metric "
                      "with --primary instructions.");
}

static bool add_server(struct workload_spec *workload, struct error *err)
{
    if (workload->ops != &workload_command && (workload->server || workload->units))
        return error_set(err, ERROR_USAGE, "%s is for a command, and not for the workload %s",
                         workload->server ? "--server" : "--units", workload->ops->name);
    workload->times_itself = workload->read || workload->metrics.count > 0;
    if (workload->server)
        workload->ops = &workload_served_command;
    return workload->server || !workload->ready ||
           error_set(err, ERROR_USAGE, "--ready needs a --server");
}

static bool add_workload(struct spec *spec, const struct sections *workloads, size_t index,
                         struct error *err)
{
    const struct args *own = &workloads->items[index];
    struct workload_spec *workload = VEC_ADD(&spec->workloads);
    SCOPED(args_release) struct args all = {0};

    workload->warmup = -1;
    for (size_t i = 0; i < workloads->common.settings.count; i++) {
        if (!is_for_others(workloads, index, &workloads->common.settings.items[i]))
            args_add_copy(&all, &workloads->common.settings.items[i]);
    }
    args_override(&all, own);
    if (!apply_all(workload, &all, err) ||
        (spec->target.accel == ACCEL_ICOUNT && !fit_to_counting(workload, err)))
        return false;
    for (size_t i = 0, sweep = 0; i < all.settings.count; i++) {
        const struct setting *setting = &all.settings.items[i];

        if (text_equal(setting->option->name, "param") &&
            !check_param(workload->ops, workload->sweeps.items[sweep++].name, err))
            return setting_blame(setting, err);
    }
    if (workload->ops->recipe)
        return recipe_adopt(workload, spec->target.accel == ACCEL_ICOUNT, err);
    if (workload->command.count || workload->ops != &workload_command)
        return add_server(workload, err);
    error_record(err, ERROR_USAGE, "there is no command to measure; give it after '--'");
    return setting_blame(own->settings.items, err);
}

static bool fill_in_effort(const struct request *request, struct spec *spec, struct error *err)
{
    const struct setting *precision = args_find(&request->general, "precision");
    uint32_t seed;

    if (precision && spec->rounds) {
        spec->most_rounds = spec->rounds;
        spec->rounds = 0;
    }
    if (!precision)
        spec->precision_pct = default_precision_pct;
    if (!spec->rounds && !spec->most_rounds && spec->budget_s == 0) {
        for (size_t i = 0; i < spec->workloads.count; i++)
            spec->budget_s += spec->workloads.items[i].ops->budget_s;
    }
    if (args_find(&request->general, "seed"))
        return true;
    if (getrandom(&seed, sizeof seed, 0) != sizeof seed)
        return error_errno(err, ERROR_FAILED, "cannot draw a seed");
    spec->seed = seed;
    return true;
}

bool spec_build(const struct request *request, struct spec *out, struct error *err)
{
    SCOPED(request_release) struct request all = {0};

    if (!apply_general(&request->general, out, err) || !build_variants(request, out, err) ||
        !profiles_imply_switch(out, err) || !suite_expand(request, out, &all, err))
        return false;
    for (size_t i = 0; i < all.workloads.count; i++) {
        if (!add_workload(out, &all.workloads, i, err))
            return false;
    }
    return fill_in_effort(request, out, err) && source_rules_apply(out, err);
}
