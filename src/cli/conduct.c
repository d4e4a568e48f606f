#include "cli/conduct.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/console.h"
#include "cli/progress.h"
#include "cli/show.h"

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

void conduct_describe_effort(struct buf *out, const struct spec *spec)
{
    if (spec->rounds)
        buf_printf(out, "%u round%s", spec->rounds, plural(spec->rounds));
    else
        buf_printf(out, "to a precision of %g%%", spec->precision_pct);
    if (spec->most_rounds)
        buf_printf(out, ", in at most %u round%s", spec->most_rounds, plural(spec->most_rounds));
    if (spec->budget_s > 0) {
        buf_puts(out, ", within a budget of ");
        format_duration(out, spec->budget_s);
    }
}

static void announce(const struct conduct *run)
{
    SCOPED(buf_release) struct buf effort = {0};
    const size_t variants = run->spec.variants.count, cases = run->plan.cases.count;

    conduct_describe_effort(&effort, &run->spec);
    console_say("%s%zu variant%s, %zu case%s: %s.", run->is_new ? "" : "Resuming ", variants,
                plural(variants), cases, plural(cases), buf_str(&effort));
}

static bool run_here(struct conduct *run, struct error *err)
{
    SCOPED(progress_stop) struct progress_line line;

    progress_start(&line);
    announce(run);
    return experiment_run(&run->spec, &run->plan, run->store, &line.observer, err);
}

/* A command's relative paths must mean what they meant when the run began. */
bool conduct_measure(struct conduct *run, struct error *err)
{
    const char *folder = store_header(run->store)->work_dir;
    struct error return_failure;

    if (run->is_new)
        return run_here(run, err);

    SCOPED(fd_close) int here = open(".", O_PATH | O_CLOEXEC);
    if (chdir(folder) != 0 || setenv("PWD", folder, 1) != 0) {
        error_record_errno(err, ERROR_FAILED, "cannot enter '%s', where the run began", folder);
        return error_hint(err, "Resume it on that machine, with that folder in place.");
    }

    const bool ran = run_here(run, err);
    return (fchdir(here) == 0 || error_errno(ran ? err : &return_failure, ERROR_FAILED,
                                             "cannot return to the working folder")) &&
           ran;
}

static bool has_finished_host(const struct dataset *data)
{
    for (size_t i = 0; i < data->hosts.count; i++) {
        if (strmap_get(&data->hosts.items[i].facts, HOST_FACT_STOP))
            return true;
    }
    return false;
}

/* From the file, so that `ktoll report` prints just the same. */
static int report_success(const char *path, const struct args *args)
{
    SCOPED(dataset_release) struct dataset data = {0};
    struct error err;

    if (!store_load(path, &data, &err))
        return console_fail(&err);

    const int status = show_results(&data, args);
    console_say("Results are in %s", path);
    return status;
}

/* The hosts that finished have their report, whatever became of the others. */
static void report_survivors(const char *path, const struct args *args)
{
    SCOPED(dataset_release) struct dataset data = {0};
    struct error ignored;

    if (store_load(path, &data, &ignored) && has_finished_host(&data))
        show_results(&data, args);
}

static void say_what_was_kept(const char *path, const struct store_totals *kept)
{
    SCOPED(buf_release) struct buf word = {0};

    buf_puts(&word, path[0] == '-' ? "./" : "");
    text_shell_quote(&word, path);
    if (kept)
        console_say("Kept %u visit%s (%u complete round%s) in %s", kept->visits,
                    plural(kept->visits), kept->rounds, plural(kept->rounds), path);
    if (kept && kept->rounds)
        console_say("To see the results so far: ktoll report %s", buf_str(&word));
    console_say("To carry on: ktoll resume %s", buf_str(&word));
}

int conduct_run(struct conduct *run, const struct args *args)
{
    struct store_totals kept;
    struct error err, uncounted;
    const bool ran = conduct_measure(run, &err);
    const bool counted = store_totals(run->store, &kept, &uncounted);
    const bool is_void = !ran && run->is_new && counted && kept.visits == 0 &&
                         err.kind != ERROR_PAUSED &&
                         !experiment_left_traces(&run->spec, run->store);

    if (is_void)
        store_discard(run->store);
    else
        store_close(run->store);
    run->store = NULL;
    /* Nothing is left to put back, so these may end the process again. */
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    signal(SIGPIPE, SIG_DFL);
    if (ran)
        return report_success(run->path, args);
    if (!is_void && err.kind != ERROR_INTERRUPTED && err.kind != ERROR_PAUSED)
        report_survivors(run->path, args);

    const int status = console_fail(&err);
    if (!is_void)
        say_what_was_kept(run->path, counted ? &kept : NULL);
    else if (err.kind == ERROR_INTERRUPTED)
        console_say("No visit had finished, so there is no results file.");
    return status;
}

void conduct_release(struct conduct *run)
{
    store_close(run->store);
    plan_release(&run->plan);
    spec_release(&run->spec);
    free(run->path);
}

void conduct_cases(const struct plan *plan, struct store_cases *out)
{
    for (size_t g = 0; g < plan->fixtures.count; g++) {
        const struct fixture_plan *fixture = &plan->fixtures.items[g];

        for (size_t i = fixture->first; i < fixture->first + fixture->count; i++)
            *VEC_ADD(out) =
                (struct store_case){fixture->workload->ops->name, plan_title(fixture->workload),
                                    &plan->cases.items[i].shown};
    }
}

void store_cases_release(struct store_cases *cases)
{
    for (size_t i = 0; i < cases->count; i++)
        mem_free(&cases->items[i].title);
    free(cases->items);
    *cases = (struct store_cases){0};
}
