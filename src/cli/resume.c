#include "base/interrupt.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/conduct.h"
#include "cli/console.h"
#include "cli/launch.h"
#include "cli/show.h"
#include "spec/defaults.h"

static bool rebuild(struct conduct *run, struct error *err)
{
    SCOPED(args_release) struct args args = {0};
    SCOPED(request_release) struct request request = {0};
    SCOPED(store_cases_release) struct store_cases cases = {0};
    const struct store_header *header = store_header(run->store);

    if (!args_parse(launch_groups, header->args, &args, err) ||
        !request_read_flags(&args, &request, err) || !spec_build(&request, &run->spec, err) ||
        !defaults_recall(strmap_get(header->facts, FACT_DEFAULTS), &run->spec, err) ||
        !plan_build(&run->spec, &run->plan, err))
        return error_wrap(err, "cannot resume '%s'", run->path);
    conduct_cases(&run->plan, &cases);
    return store_check_cases(run->store, cases.items, cases.count, err);
}

static int run(const struct args *args)
{
    SCOPED(conduct_release) struct conduct resumed = {.path = text_copy(args->operands.items[0])};
    struct error err;

    interrupt_install();
    if (!show_check_options(args, &err) ||
        !store_open_to_resume(resumed.path, &resumed.store, &err) || !rebuild(&resumed, &err))
        return console_fail(&err);
    return conduct_run(&resumed, args);
}

const struct command command_resume = {
    .name = "resume",
    .usage = "[OPTION...] RESULTS",
    .summary = "carry on with a run that was interrupted or is waiting for a boot",
    .about = "Carry on from the last finished visit, in the folder where the run began, and print "
             "the report. A finished run gains no more rounds.\n"
             "This runs the commands that the file records, so resume only files that you trust.",
    .examples = "ktoll resume gzip.ktoll\n",
    .groups = (const struct option_group *const[]){&show_options, NULL},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
