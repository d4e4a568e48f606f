#include "cli/dry_run.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "base/units.h"
#include "cli/conduct.h"
#include "cli/console.h"
#include "cli/duration.h"
#include "cli/progress.h"
#include "rounds/run.h"

enum { ITEM_COLUMN = 16, MOST_CASES_SHOWN = 100 };

/* What one target would do. */
struct host_plan {
    const char *address;
    struct survey survey;
    struct switching switching;
    bool is_ready; /* nothing but its kernels stands in the way */
};

struct preview {
    const struct spec *spec;
    const struct plan *plan;
    VEC(struct host_plan) hosts;
    struct notes notes;
};

static void preview_release(struct preview *preview)
{
    for (size_t h = 0; h < preview->hosts.count; h++) {
        struct host_plan *host = &preview->hosts.items[h];

        switching_release(&host->switching);
        survey_release(&host->survey);
    }
    free(preview->hosts.items);
    notes_release(&preview->notes);
}

static bool resolve(struct preview *preview, size_t index, struct error *err)
{
    SCOPED(progress_stop) struct progress_line line;
    struct host_plan *host = VEC_ADD(&preview->hosts);

    progress_start(&line);
    host->address = preview->spec->targets.items[index];
    host->is_ready = notes_find(&preview->notes, NOTE_NOT_BUILT) ||
                     (experiment_survey(preview->spec, index, &line.observer, &host->survey, err) &&
                      switching_choose(preview->spec, &host->survey.found, host->survey.offered,
                                       &host->switching, &preview->notes, err));
    return host->is_ready;
}

/* NULL, or why nothing can be said of the run's length there. */
static const char *why_no_duration(const struct preview *preview, const struct host_plan *host)
{
    if (!host->is_ready)
        return "the run could not start there";
    return notes_find(&preview->notes, NOTE_VARIANTS_OPEN) ? "the variants are still open" : NULL;
}

static struct forecast_ground ground_of(const struct preview *preview, const struct host_plan *host)
{
    const bool is_seen = host->switching.is_resolved;

    return (struct forecast_ground){preview->spec, preview->plan, host->address,
                                    is_seen ? &host->switching : NULL,
                                    is_seen ? &host->survey : NULL};
}

/* Known only for a guest, where the survey was itself a boot. */
static double boot_seconds(const struct preview *preview, const struct host_plan *host)
{
    return host->survey.offered.always_boots
               ? host->survey.enter_s * (double)plan_visits(preview->spec)
               : 0;
}

static void add_pairs(struct strlist *out, const char *verb, const struct strmap *pairs)
{
    for (size_t i = 0; i < pairs->count; i++)
        strlist_addf(out, "%s %s=%s", verb, pairs->items[i].key, pairs->items[i].value);
}

static void list_settings(const struct variant_spec *variant, const struct recipe *recipe,
                          struct strlist *out)
{
    const struct variant_goal *goal = &variant->goal;
    const struct {
        const char *key, *value;
    } plain[] = {{"built from", goal->origin}, {"kernel", goal->kernel},
                 {"initrd", variant->initrd},  {"modules", variant->modules},
                 {"config", variant->config},  {"append", goal->append}};

    for (size_t i = 0; i < goal->set.count; i++) {
        const struct strpair *set = &goal->set.items[i];
        const char *via = strmap_get(&recipe->via, set->key);
        const char *action = strmap_get(&recipe->actions, set->key);

        if (via)
            strlist_addf(out, "%s=%s by %s switch%s%s", set->key, set->value, via,
                         action && *action ? ": " : "", action ? action : "");
        else
            strlist_addf(out, "%s=%s", set->key, set->value);
    }
    for (size_t i = 0; i < COUNT_OF(plain); i++) {
        if (plain[i].value)
            strlist_addf(out, "%s %s", plain[i].key, plain[i].value);
    }
    add_pairs(out, "knob", &goal->knobs);
    for (size_t i = 0; i < variant->env.count; i++)
        strlist_addf(out, "env %s", variant->env.items[i]);
    add_pairs(out, "expect", &goal->expect);
    for (size_t i = 0; i < variant->checks.count; i++)
        strlist_addf(out, "check %s", variant->checks.items[i]);
}

static void write_boots(struct buf *out, const struct preview *preview,
                        const struct host_plan *host)
{
    buf_printf(out, "  Boots: %s%zu", preview->spec->rounds ? "" : "at least ",
               plan_visits(preview->spec));
    if (boot_seconds(preview, host) > 0) {
        buf_puts(out, ", which take about ");
        format_duration(out, boot_seconds(preview, host));
        buf_puts(out, " one after another");
    }
    buf_putc(out, '\n');
}

static void write_host(struct buf *out, const struct preview *preview, const struct host_plan *host)
{
    const struct spec *spec = preview->spec;
    const bool is_named = host->survey.host && !text_equal(host->survey.host, host->address);
    SCOPED(mem_free)
    char *title = is_named ? text_format("Variants on %s (%s)", host->address, host->survey.host)
                           : text_format("Variants on %s", host->address);

    console_wrap(out, 0, title);
    for (size_t v = 0; v < spec->variants.count; v++) {
        SCOPED(strlist_release) struct strlist settings = {0};

        list_settings(&spec->variants.items[v],
                      host->switching.recipes ? &host->switching.recipes[v] : &(struct recipe){0},
                      &settings);
        if (settings.count == 0)
            strlist_add(&settings, "as it is");
        buf_printf(out, "  %s ", spec->variants.items[v].goal.name);
        for (size_t i = 0; i < settings.count; i++)
            console_wrap(out, ITEM_COLUMN, settings.items[i]);
    }
    if (host->switching.boots)
        write_boots(out, preview, host);
    else
        buf_puts(out, host->switching.is_resolved ? "  Boots: none\n" : "");
    buf_putc(out, '\n');
}

static void write_cases(struct buf *out, const struct plan *plan)
{
    buf_printf(out, "Cases (%zu)\n", plan->cases.count);
    for (size_t g = 0; g < plan->fixtures.count; g++) {
        const struct fixture_plan *group = &plan->fixtures.items[g];

        for (size_t i = group->first; i < group->first + group->count && i < MOST_CASES_SHOWN;
             i++) {
            SCOPED(buf_release) struct buf name = {0};

            plan_describe_case(&name, group->workload, &plan->cases.items[i]);
            console_wrap(out, 2, buf_str(&name));
        }
    }
    if (plan->cases.count > MOST_CASES_SHOWN)
        buf_puts(out, "  ... and more; --format json lists them all\n");
}

static void write_duration(struct buf *out, const struct preview *preview,
                           const struct host_plan *host)
{
    const struct forecast_ground ground = ground_of(preview, host);
    SCOPED(mem_free)
    char *title = preview->hosts.count > 1
                      ? text_format("Duration on %s, beside the other targets", host->address)
                      : text_copy("Duration");

    buf_putc(out, '\n');
    console_wrap(out, 0, title);
    if (why_no_duration(preview, host))
        buf_printf(out, "  Not known, as %s.\n", why_no_duration(preview, host));
    else
        duration_write(out, &ground);
}

static int print_text(const struct preview *preview)
{
    const struct spec *spec = preview->spec;
    SCOPED(buf_release) struct buf out = {0};

    for (size_t i = 0; i < preview->hosts.count; i++)
        write_host(&out, preview, &preview->hosts.items[i]);
    write_cases(&out, preview->plan);
    buf_puts(&out, "\nEffort\n  ");
    conduct_describe_effort(&out, spec);
    buf_printf(&out, "\n  %s%zu visits%s, %zu in a round\n", spec->rounds ? "" : "at least ",
               plan_visits(spec), preview->hosts.count > 1 ? " on each host" : "",
               2 * spec->variants.count);
    if (spec->trials)
        buf_printf(&out, "  trials of each case in a visit: %u\n", spec->trials);
    if (spec->slice_s > 0) {
        buf_puts(&out, "  variants take turns of ");
        format_duration(&out, spec->slice_s);
        buf_putc(&out, '\n');
    }
    for (size_t i = 0; i < preview->hosts.count; i++)
        write_duration(&out, preview, &preview->hosts.items[i]);
    buf_puts(&out, preview->notes.count ? "\nNotes\n" : "");
    for (size_t i = 0; i < preview->notes.count; i++) {
        buf_puts(&out, "  - ");
        console_wrap(&out, 4, preview->notes.items[i].message);
    }
    return console_print(&out);
}

static json_t *json_variant(const struct variant_spec *variant)
{
    const struct variant_goal *goal = &variant->goal;

    return json_pack("{so so so so so so so so so so so}", "name", json_of_text(goal->name), "set",
                     json_of_map(&goal->set), "knobs", json_of_map(&goal->knobs), "expect",
                     json_of_map(&goal->expect), "env", json_of_list(&variant->env), "checks",
                     json_of_list(&variant->checks), "kernel", json_of_text(goal->kernel), "initrd",
                     json_of_text(variant->initrd), "modules", json_of_text(variant->modules),
                     "config", json_of_text(variant->config), "append", json_of_text(goal->append));
}

static json_t *json_host(const struct preview *preview, const struct host_plan *host)
{
    const double seconds = boot_seconds(preview, host);
    const struct forecast_ground ground = ground_of(preview, host);
    json_t *switches = json_array();

    for (size_t v = 0; host->switching.is_resolved && v < preview->spec->variants.count; v++) {
        const struct recipe *recipe = &host->switching.recipes[v];

        for (size_t i = 0; i < recipe->via.count; i++) {
            const char *id = recipe->via.items[i].key;

            json_array_append_new(
                switches, json_pack("{so ss ss so}", "variant", json_of_text(recipe->goal->name),
                                    "id", id, "via", recipe->via.items[i].value, "action",
                                    json_of_text(strmap_get(&recipe->actions, id))));
        }
    }
    return json_pack("{so so so sI so so}", "target", json_of_text(host->address), "host",
                     json_of_text(host->survey.host), "switches", switches, "boots",
                     (json_int_t)(host->switching.boots ? plan_visits(preview->spec) : 0),
                     "boots_s", seconds > 0 ? json_real(round(seconds)) : json_null(), "duration",
                     why_no_duration(preview, host) ? json_null() : duration_json(&ground));
}

static json_t *json_cases(const struct plan *plan)
{
    json_t *cases = json_array();

    for (size_t g = 0; g < plan->fixtures.count; g++) {
        const struct fixture_plan *group = &plan->fixtures.items[g];

        for (size_t i = group->first; i < group->first + group->count; i++)
            json_array_append_new(cases,
                                  json_pack("{ss so so}", "workload", group->workload->ops->name,
                                            "command", json_of_list(&group->workload->command),
                                            "params", json_of_map(&plan->cases.items[i].params)));
    }
    return cases;
}

static int print_json(const struct preview *preview, const char *command_line)
{
    const struct spec *spec = preview->spec;
    json_t *variants = json_array(), *hosts = json_array();

    for (size_t i = 0; i < spec->variants.count; i++)
        json_array_append_new(variants, json_variant(&spec->variants.items[i]));
    for (size_t i = 0; i < preview->hosts.count; i++)
        json_array_append_new(hosts, json_host(preview, &preview->hosts.items[i]));
    return console_print_json(json_pack(
        "{si so so so so so so so sI so}", "schema", 1, "command", json_of_text(command_line),
        "variants", variants, "cases", json_cases(preview->plan), "hosts", hosts, "rounds",
        spec->rounds ? json_integer(spec->rounds) : json_null(), "precision_pct",
        spec->rounds ? json_null() : json_real(spec->precision_pct), "budget_s",
        spec->budget_s > 0 ? json_real(spec->budget_s) : json_null(), "visits",
        (json_int_t)plan_visits(spec), "warnings", json_of_notes(&preview->notes)));
}

int dry_run(const struct spec *spec, const struct plan *plan, const struct notes *known,
            const char *json_command)
{
    SCOPED(preview_release) struct preview preview = {.spec = spec, .plan = plan};
    struct error first = {ERROR_NONE}, err;

    notes_merge(&preview.notes, known);
    for (size_t i = 0; i < spec->targets.count; i++) {
        if (resolve(&preview, i, &err))
            continue;
        if (err.kind == ERROR_INTERRUPTED)
            return console_fail(&err);
        if (first.kind == ERROR_NONE)
            first = err;
    }

    const int status = json_command ? print_json(&preview, json_command) : print_text(&preview);
    return first.kind == ERROR_NONE ? status : console_fail(&first);
}
