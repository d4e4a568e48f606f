#include "cli/command.h"
#include "cli/console.h"
#include "cli/show.h"
#include "report/primary.h"
#include "store/store.h"

static const struct option_def rows[] = {
    {"primary", OPTION_TEXT, "METRIC",
     "Let verdicts and the gate go by this metric, in the cases that have it. The report says that "
     "it was chosen afterwards."},
};
static const struct option_group metric_options = {"Metric", rows, COUNT_OF(rows)};

static int run(const struct args *args)
{
    SCOPED(dataset_release) struct dataset data = {0};
    const char *primary = args_text(args, "primary");
    struct error err;

    if (!store_load_joined(&args->operands, &data, &err) ||
        (primary && !primary_choose_afterwards(&data, primary, &err)))
        return console_fail(&err);
    return show_results(&data, args);
}

const struct command command_report = {
    .name = "report",
    .usage = "[OPTION...] RESULTS...",
    .summary = "print the report of a results file again, in any format",
    .about = "Print what 'ktoll run' printed, from its results file; the run may still be going. "
             "Several files of one experiment are shown as separate hosts, and never pooled.",
    .examples = "ktoll report gzip.ktoll\n"
                "ktoll report skylake.ktoll milan.ktoll --format lkml\n"
                "ktoll report gzip.ktoll --fail-above 2%\n"
                "ktoll report oltp.ktoll --primary latency_p99\n",
    .groups = (const struct option_group *const[]){&show_options, &metric_options, NULL},
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = run,
};
