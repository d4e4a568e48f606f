#include <string.h>

#include "analysis/attribution_design.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/launch.h"
#include "mitigation/catalogue.h"
#include "rounds/attribute_plan.h"

/* The ids that --set holds in one state for all variants. */
static void find_fixed(const struct request *request, struct strlist *out)
{
    SCOPED(strlist_release) struct strlist settings = {0};

    args_all(&request->variants.common, "set", &settings);
    for (size_t i = 0; i < settings.count; i++) {
        SCOPED(mem_free) char *id = text_copy_n(settings.items[i], strcspn(settings.items[i], "="));
        const struct mitigation *row = catalogue_find(id);

        if (row)
            strlist_add(out, row->id);
    }
}

static bool check_not_fixed(const struct strlist *parts, const struct strlist *fixed,
                            struct error *err)
{
    SCOPED(strlist_release) struct strlist ids = {0};

    for (size_t i = 0; i < parts->count; i++)
        strlist_split(&ids, parts->items[i], PART_JOINER);
    for (size_t i = 0; i < ids.count; i++) {
        if (strlist_find(fixed, ids.items[i], NULL))
            return error_set(err, ERROR_USAGE, "'%s' is toggled, and also set for all variants",
                             ids.items[i]);
    }
    return true;
}

/* Leaves `parts` empty where there is no --toggle, and the request without one. */
static bool take_toggles(struct request *request, const struct strlist *fixed,
                         struct strlist *parts, struct error *err)
{
    SCOPED(strlist_release) struct strlist toggles = {0};
    const struct setting *toggle = args_find(&request->general, "toggle");

    request_toggles(request, &toggles);
    if (toggle &&
        !(attribute_named_parts(&toggles, parts, err) && check_not_fixed(parts, fixed, err)))
        return setting_blame(toggle, err);
    args_drop(&request->general, "toggle");
    return true;
}

static bool choose_parts(struct launch *launch, struct strlist *parts, struct error *err)
{
    SCOPED(strlist_release) struct strlist fixed = {0};
    SCOPED(surveys_release) struct surveys surveys = {0};
    SCOPED(spec_release) struct spec spec = {0};

    find_fixed(&launch->request, &fixed);
    if (!take_toggles(&launch->request, &fixed, parts, err) ||
        !spec_build(&launch->request, &spec, err))
        return false;
    if ((parts->count == 0 || attribute_depends_on_ground(parts)) &&
        !launch_survey(launch, &surveys, err))
        return false;
    if (parts->count == 0 && surveys.count == 0)
        return true;

    const struct attribute_ground ground = {surveys.items, surveys.count, spec.via};
    if (parts->count == 0)
        attribute_default_parts(&ground, &fixed, parts, &launch->notes);
    if (parts->count == 0) {
        error_record(err, ERROR_STATE, "no active mitigation can be switched here");
        for (size_t i = 0; i < launch->notes.count; i++)
            error_add_line(err, "%s", launch->notes.items[i].message);
        return error_hint(err, "Allow more with --allow-knobs, or --boot and --allow-reboot; or "
                               "use --target qemu.");
    }
    attribute_group_parts(&ground, &fixed, parts, &launch->notes);
    return true;
}

static bool plan_variants(struct launch *launch, struct error *err)
{
    SCOPED(strlist_release) struct strlist parts = {0};
    SCOPED(buf_release) struct buf list = {0};

    if (launch->request.variants.count > 0) {
        error_record(err, ERROR_USAGE, "attribute plans its own variants");
        error_add_line(err,
                       "Name mitigations with --toggle, or compare variants with 'ktoll run'.");
        return setting_blame(launch->request.variants.items[0].settings.items, err);
    }
    if (!choose_parts(launch, &parts, err))
        return false;
    strlist_join(&list, &parts, ",");
    strmap_set(&launch->facts, FACT_ATTRIBUTE, buf_str(&list));
    return parts.count == 0 || attribute_add_variants(buf_str(&list), &launch->request, err);
}

static int run(const struct args *args)
{
    SCOPED(launch_release) struct launch launch = {0};
    struct error err;

    if (!launch_read("attribute", args, &launch, &err) || !plan_variants(&launch, &err))
        return console_fail(&err);
    return launch_start(&launch);
}

const struct command command_attribute = {
    .name = "attribute",
    .usage = "[EXPERIMENT.yaml] [OPTION...] [-- COMMAND [ARG...]]",
    .summary = "say which mitigation costs what",
    .about = "Measure a workload with the mitigations all off, all on, each alone and each "
             "removed, and share the total cost out among them.\n"
             "--toggle names them; the default is every active or opt-in one that the target can "
             "switch with the permissions given. Coupled mitigations get one share, and so do ids "
             "that are joined with '+'. The other options are those of run, without --variant.",
    .examples = "ktoll attribute -- gzip -k -f big\n"
                "ktoll attribute --toggle ssbd,ibpb --workload oltp\n"
                "ktoll attribute --target qemu --kernel bzImage --dry-run\n",
    .groups = launch_groups,
    .most_operands = 1,
    .takes_command = true,
    .run = run,
};
