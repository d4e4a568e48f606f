#include "base/interrupt.h"
#include "cli/bisect/hunt.h"
#include "cli/command.h"
#include "cli/conduct.h"
#include "cli/console.h"
#include "cli/launch.h"
#include "cli/show.h"

static int run(const struct args *args)
{
    SCOPED(conduct_release) struct conduct resumed = {0};
    const char *path = args->operands.items[0];
    struct error err;

    interrupt_install();
    if (!show_check_options(args, &err))
        return console_fail(&err);
    if (hunt_is_folder(path))
        return hunt_run(path, false, args);
    return launch_reopen(path, &resumed, &err) ? conduct_run(&resumed, args) : console_fail(&err);
}

const struct command command_resume = {
    .name = "resume",
    .usage = "[OPTION...] RESULTS",
    .summary = "carry on with a run that was interrupted or is waiting for a boot",
    .about = "Carry on from the last finished visit, in the folder where the run began, and print "
             "the report. A finished run gains no more rounds. RESULTS may also be the folder of a "
             "bisection.\n"
             "This runs the commands that the file records, so resume only files that you trust.",
    .examples = "ktoll resume gzip.ktoll\n",
    .groups = (const struct option_group *const[]){&show_options, NULL},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
