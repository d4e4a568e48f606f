#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "cli/bisect/hunt.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/show.h"
#include "kernel/build/repository.h"
#include "spec/options.h"
#include "spec/request.h"

static const struct option_def rows[] = {
    {"good", OPTION_TEXT, "REV", "A commit without the cost. Every step is compared with it.",
     .is_transient = true},
    {"bad", OPTION_TEXT, "REV", "A later commit with the cost.", .is_transient = true},
    {"output", OPTION_DIR, "DIR",
     "The folder for its results. The default is named after the options, so the same command "
     "carries on.",
     .letter = 'o', .is_transient = true},
};
static const struct option_group bisect_options = {"Bisecting", rows, COUNT_OF(rows)};
static const struct option_group *const groups[] = {&bisect_options, EXPERIMENT_OPTIONS,
                                                    &show_options, NULL};

static bool check_options(const struct request *request, struct error *err)
{
    static const char *const needed[] = {"source", "good", "bad", "fail-above"};
    static const char *const unfit[] = {"toggle",          "rev", "kernel", "baseline",
                                        "allow-undecided", "slo"};
    const struct setting *misfit =
        request->variants.count ? request->variants.items[0].settings.items : NULL;
    SCOPED(spec_release) struct spec spec = {0};

    for (size_t i = 0; i < COUNT_OF(needed); i++) {
        if (!args_find(&request->general, needed[i]))
            return error_set(err, ERROR_USAGE, "bisect needs --%s; see 'ktoll bisect --help'",
                             needed[i]);
    }
    for (size_t i = 0; i < COUNT_OF(unfit) && !misfit; i++) {
        misfit = args_find(&request->general, unfit[i]);
        misfit = misfit ? misfit : args_find(&request->variants.common, unfit[i]);
    }
    if (misfit) {
        error_record(err, ERROR_USAGE,
                     "bisect compares each commit with the good one, and needs a decision");
        return setting_blame(misfit, err);
    }
    if (!spec_build(request, &spec, err))
        return false;
    if (spec.rounds && spec.rounds < ESTIMATE_LEAST_ROUNDS)
        return error_set(err, ERROR_USAGE, "a gate needs at least --rounds %d",
                         ESTIMATE_LEAST_ROUNDS);
    return (spec.target.accel != ACCEL_TCG ||
            error_set(err, ERROR_USAGE,
                      "no gate trusts an emulated time; use --accel icount or kvm")) &&
           show_check_options(&request->general, err);
}

/* *folder is new. */
static bool create(const struct request *request, char **folder, struct error *err)
{
    const struct args *general = &request->general;
    const char *output = args_text(general, "output");
    SCOPED(mem_free) char *good = NULL;
    SCOPED(mem_free) char *bad = NULL;
    SCOPED(mem_free) char *here = getcwd(NULL, 0);
    SCOPED(strlist_release) struct strlist words = {0};

    if (!source_commit(args_text(general, "source"), args_text(general, "good"), &good, err) ||
        !source_commit(args_text(general, "source"), args_text(general, "bad"), &bad, err))
        return false;
    if (text_equal(good, bad))
        return error_set(err, ERROR_USAGE, "--good and --bad are the same commit");
    request_words(request, NULL, &words);
    *folder = text_copy(output && here ? path_beneath(output, here) : output);
    return hunt_create(folder, good, bad, &words, err);
}

static int run(const struct args *args)
{
    SCOPED(request_release) struct request request = {0};
    SCOPED(mem_free) char *folder = NULL;
    struct error err;

    interrupt_install();
    if (!request_read(groups, args, &request, &err) || !check_options(&request, &err) ||
        !create(&request, &folder, &err))
        return console_fail(&err);
    return hunt_run(folder, true, &request.general);
}

const struct command command_bisect = {
    .name = "bisect",
    .usage = "[EXPERIMENT.yaml] [OPTION...] [-- COMMAND [ARG...]]",
    .summary = "find the commit that brought a cost",
    .about =
        "Drive git bisect between --good and --bad, with --fail-above as its test, and then "
        "measure the first bad commit against its parent. The tree of --source is never changed.\n"
        "An undecided step takes more rounds, and a commit that does not build or boot is skipped. "
        "The exit status is 0 for a commit that is confirmed, and else 5. The other options are "
        "those of run, without --variant.",
    .examples = "ktoll bisect --source linux --good v6.11 --bad v6.12 --fail-above 2% \\\n"
                "    --target qemu --accel icount --workload probes --param probe=fork-exec\n",
    .groups = groups,
    .most_operands = 1,
    .takes_command = true,
    .run = run,
};
