#include "spec/option_hooks.h"

#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "kernel/dotconfig.h"
#include "mitigation/catalogue.h"
#include "spec/spec.h"
#include "spec/sweep.h"
#include "workload/recipe/adopt.h"
#include "workload/workloads.h"

/* Splits NAME=VALUE; *name is new, and *value is borrowed from the setting. */
static bool split_pair(const struct setting *setting, char **name, const char **value,
                       struct error *err)
{
    const char *equals = strchr(setting->text, '=');

    if (!equals || equals == setting->text)
        return error_set(err, ERROR_USAGE, "'%s' is not of the form %s", setting->text,
                         setting->option->value);
    *name = text_copy_n(setting->text, (size_t)(equals - setting->text));
    *value = equals + 1;
    return true;
}

/* `check` may be NULL. */
static bool put_pair(struct strmap *map, const struct setting *setting,
                     bool (*check)(const char *name, const char *value, struct error *err),
                     struct error *err)
{
    SCOPED(mem_free) char *name = NULL;
    const char *value;

    if (!split_pair(setting, &name, &value, err) || (check && !check(name, value, err)))
        return false;
    strmap_set(map, name, value);
    return true;
}

bool apply_set(void *owner, const struct setting *setting, struct error *err)
{
    return put_pair(&((struct variant_spec *)owner)->goal.set, setting, goal_check_setting, err);
}

bool apply_knob(void *owner, const struct setting *setting, struct error *err)
{
    return put_pair(&((struct variant_spec *)owner)->goal.knobs, setting, NULL, err);
}

bool apply_expect(void *owner, const struct setting *setting, struct error *err)
{
    return put_pair(&((struct variant_spec *)owner)->goal.expect, setting, goal_check_expectation,
                    err);
}

bool apply_kconfig(void *owner, const struct setting *setting, struct error *err)
{
    SCOPED(mem_free) char *symbol = NULL;
    SCOPED(mem_free) char *value = NULL;
    const char *typed;

    if (!split_pair(setting, &symbol, &typed, err) ||
        !dotconfig_normalise(symbol, typed, &value, err))
        return false;
    strmap_set(&((struct variant_spec *)owner)->order.kconfig, symbol, value);
    return true;
}

bool apply_patch(void *owner, const struct setting *setting, struct error *err)
{
    (void)err;
    strlist_add(&((struct variant_spec *)owner)->order.patches, setting->text);
    return true;
}

bool apply_env(void *owner, const struct setting *setting, struct error *err)
{
    SCOPED(mem_free) char *name = NULL;
    const char *value;

    if (!split_pair(setting, &name, &value, err))
        return false;
    strlist_add(&((struct variant_spec *)owner)->env, setting->text);
    return true;
}

bool apply_append(void *owner, const struct setting *setting, struct error *err)
{
    struct variant_goal *goal = &((struct variant_spec *)owner)->goal;
    SCOPED(mem_free)
    char *text = text_format("%s %s", goal->append ? goal->append : "", setting->text);
    const char *trimmed = text_trim(text);

    if (strpbrk(trimmed, "\r\n"))
        return error_set(err, ERROR_USAGE, "a kernel's command line cannot hold a line break");
    text_assign(&goal->append, *trimmed ? trimmed : NULL);
    return true;
}

bool apply_check(void *owner, const struct setting *setting, struct error *err)
{
    (void)err;
    strlist_add(&((struct variant_spec *)owner)->checks, setting->text);
    return true;
}

bool apply_workload(void *owner, const struct setting *setting, struct error *err)
{
    struct workload_spec *workload = owner;

    if (!recipe_is_path(setting->text))
        return workload_find(setting->text, &workload->ops, err);
    if (!recipe_open(setting->text, &workload->recipe, err))
        return false;
    workload->ops = &workload->recipe->ops;
    return true;
}

bool apply_command(void *owner, const struct setting *setting, struct error *err)
{
    (void)err;
    strlist_add_all(&((struct workload_spec *)owner)->command, "/bin/sh", "-c", setting->text,
                    NULL);
    return true;
}

bool apply_arg(void *owner, const struct setting *setting, struct error *err)
{
    (void)err;
    strlist_add(&((struct workload_spec *)owner)->command, setting->text);
    return true;
}

bool apply_param(void *owner, const struct setting *setting, struct error *err)
{
    struct workload_spec *workload = owner;

    return sweep_parse(setting->text, VEC_ADD(&workload->sweeps), err);
}

bool apply_metric(void *owner, const struct setting *setting, struct error *err)
{
    (void)err;
    strlist_add(&((struct workload_spec *)owner)->metrics, setting->text);
    return true;
}

bool apply_nothing(void *owner, const struct setting *setting, struct error *err)
{
    (void)owner;
    (void)setting;
    (void)err;
    return true;
}

bool apply_via(void *owner, const struct setting *setting, struct error *err)
{
    static const enum via choices[] = {VIA_PROCESS, VIA_KNOB, VIA_BOOT};

    (void)err;
    ((struct spec *)owner)->via = choices[setting->whole];
    return true;
}

bool apply_target(void *owner, const struct setting *setting, struct error *err)
{
    struct spec *spec = owner;
    const struct target_ops *ops;

    if (!target_find(setting->text, &ops, err))
        return false;
    if (strlist_find(&spec->targets, setting->text, NULL))
        return error_set(err, ERROR_USAGE, "'%s' is named twice", setting->text);
    if (spec->targets.count == SPEC_MOST_TARGETS)
        return error_set(err, ERROR_USAGE, "an experiment has at most %d targets",
                         SPEC_MOST_TARGETS);
    strlist_add(&spec->targets, setting->text);
    return true;
}

bool apply_boot(void *owner, const struct setting *setting, struct error *err)
{
    static const enum boot_method choices[] = {BOOT_KEXEC, BOOT_GRUB, BOOT_SYSTEMD_BOOT,
                                               BOOT_MANUAL};

    (void)err;
    ((struct spec *)owner)->target.boot = choices[setting->whole];
    return true;
}

bool apply_precision(void *owner, const struct setting *setting, struct error *err)
{
    ((struct spec *)owner)->precision_pct = setting->real;
    return setting->real > 0 ||
           error_set(err, ERROR_USAGE, "no run reaches a precision of 0%%; try 0.5%%");
}

bool apply_slice(void *owner, const struct setting *setting, struct error *err)
{
    struct spec *spec = owner;

    spec->slice_s = -1;
    if (text_equal(setting->text, "off"))
        return true;
    if (!parse_duration(setting->text, &spec->slice_s, err))
        return false;
    return (spec->slice_s > 99.9e-6 && spec->slice_s <= 10) ||
           error_set(err, ERROR_USAGE, "a turn lasts from 100us to 10s; 20ms suits most commands");
}

bool apply_seed(void *owner, const struct setting *setting, struct error *err)
{
    (void)err;
    ((struct spec *)owner)->seed = setting->whole;
    return true;
}

void suggest_mitigations(struct strlist *out)
{
    for (size_t i = 0; i < catalogue_count(); i++)
        strlist_add(out, catalogue_at(i)->id);
}

void suggest_settings(struct strlist *out)
{
    SCOPED(strlist_release) struct strlist ids = {0};

    suggest_mitigations(&ids);
    for (size_t i = 0; i < ids.count; i++) {
        strlist_addf(out, "%s=on", ids.items[i]);
        strlist_addf(out, "%s=off", ids.items[i]);
    }
}

void suggest_workloads(struct strlist *out)
{
    size_t count;
    const struct workload_ops *const *all = workload_all(&count);

    for (size_t i = 0; i < count; i++)
        strlist_add(out, all[i]->name);
}

void suggest_params(struct strlist *out)
{
    size_t count;
    const struct workload_ops *const *all = workload_all(&count);

    for (size_t i = 0; i < count; i++) {
        for (size_t p = 0; p < all[i]->param_count; p++) {
            SCOPED(mem_free) char *start = text_format("%s=", all[i]->params[p].name);

            strlist_intern(out, start);
        }
    }
}

void suggest_targets(struct strlist *out)
{
    strlist_add_all(out, "local", "qemu", "ssh://", NULL);
}
