#include "base/text.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/launch.h"
#include "mitigation/catalogue.h"

static bool is_bare(const struct request *request)
{
    return request->variants.count == 0 && request->workloads.count == 0 &&
           !args_find(&request->general, "toggle") && !args_find(&request->general, "suite") &&
           !args_find(&request->variants.common, "set") && !args_find(&request->general, "via");
}

/* The ids whose process switches work on every target. */
static void find_switches(const struct surveys *surveys, struct strlist *out)
{
    for (size_t s = 0; s < surveys->count; s++) {
        SCOPED(strlist_release) struct strlist here = {0};
        SCOPED(notes_release) struct notes reasons = {0};
        struct strlist everywhere = {0};

        recipes_switchable(&surveys->items[s].found, VIA_PROCESS, &here, &reasons);
        for (size_t i = 0; i < here.count; i++) {
            if (s == 0 || strlist_find(out, here.items[i], NULL))
                strlist_add(&everywhere, here.items[i]);
        }
        strlist_release(out);
        *out = everywhere;
    }
}

/* In one line, so that the first look keeps to one screen. */
static void note_missing_switches(const struct strlist *usable, struct notes *notes)
{
    bool covered[PROCESS_SWITCH_COUNT] = {false};
    SCOPED(strlist_release) struct strlist missing = {0};
    SCOPED(buf_release) struct buf list = {0};

    for (size_t i = 0; i < usable->count; i++)
        covered[catalogue_find(usable->items[i])->process_switch] = true;
    for (size_t i = 0; i < catalogue_count(); i++) {
        const struct mitigation *row = catalogue_at(i);

        if (row->has_process_switch && !switch_is_sandbox(row->process_switch) &&
            !covered[row->process_switch])
            strlist_add(&missing, row->id);
    }
    if (missing.count == 0)
        return;
    strlist_join(&list, &missing, ", ");
    notes_add(notes, "not-switchable",
              "No process switch here: %s. 'ktoll run --toggle ID' says why.", buf_str(&list));
}

static bool plan_first_look(struct launch *launch, struct error *err)
{
    SCOPED(surveys_release) struct surveys surveys = {0};
    SCOPED(strlist_release) struct strlist ids = {0};
    SCOPED(buf_release) struct buf list = {0};
    struct request *request = &launch->request;
    const bool has_effort =
        args_find(&request->general, "rounds") || args_find(&request->general, "budget");

    if (!launch_survey(launch, &surveys, err))
        return false;
    if (surveys.count == 0)
        return true;
    find_switches(&surveys, &ids);
    note_missing_switches(&ids, &launch->notes);
    strmap_set(&launch->facts, FACT_FIRST_LOOK, "yes");
    if (ids.count == 0) {
        notes_add(&launch->notes, "no-process-switch",
                  "No mitigation can be switched for one process here, so nothing was compared. "
                  "'ktoll list mitigations' shows those that a knob or a boot can switch.");
        return has_effort || request_add(request, "budget", "3s", err);
    }
    strlist_join(&list, &ids, ",");
    return request_add(request, "toggle", buf_str(&list), err) &&
           request_add(request, "via", "process", err) &&
           (has_effort || request_add(request, "budget", "20s", err));
}

static int run(const struct args *args)
{
    SCOPED(launch_release) struct launch launch = {0};
    struct error err;

    if (!launch_read("run", args, &launch, &err) ||
        (is_bare(&launch.request) && !plan_first_look(&launch, &err)))
        return console_fail(&err);
    return launch_start(&launch);
}

const struct command command_run = {
    .name = "run",
    .usage = "[EXPERIMENT.yaml] [OPTION...] [-- COMMAND [ARG...]]",
    .summary = "measure what mitigations cost on a workload",
    .about = "Measure a workload under several variants of the kernel's state, in random order, "
             "and report each one's cost against the first, with a 95% interval.\n"
             "With no variant and no workload, take a first look: every mitigation that one "
             "process can switch, on the probes. Every option is also a key of the YAML file; "
             "options given here override the file's.",
    .examples = "ktoll run\n"
                "ktoll run --toggle ssbd,ibpb -- gzip -k -f big\n"
                "ktoll run --toggle ssbd --workload oltp --param threads=1,2,4\n"
                "ktoll run --source linux --toggle CONFIG_SLAB_FREELIST_HARDENED \\\n"
                "    --target qemu --accel icount --profile --format lkml --brief\n"
                "ktoll run --target qemu --kernel bzImage --workload lio \\\n"
                "    --variant default --variant nopti --set pti=off\n",
    .groups = launch_groups,
    .most_operands = 1,
    .takes_command = true,
    .run = run,
};
