#include "cli/launch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/dry_run.h"
#include "cli/kernels.h"
#include "cli/progress.h"
#include "cli/show.h"
#include "spec/defaults.h"
#include "spec/options.h"
#include "spec/profiles.h"
#include "workload/hooks.h"
#include "workload/workloads.h"

static const struct option_def result_rows[] = {
    {"output", OPTION_FILE, "FILE",
     "The results file, which must not exist. The default is a new one, named after the date.",
     .letter = 'o', .is_transient = true},
    {"dry-run", OPTION_FLAG, NULL, "Look at the targets and print the plan; measure nothing.",
     .is_transient = true},
};
static const struct option_group result_options = {"Result", result_rows, COUNT_OF(result_rows)};

const struct option_group *const launch_groups[] = {EXPERIMENT_OPTIONS, &result_options,
                                                    &show_options, NULL};

/* Reports get posted, so paths beneath the working folder lose its name. */
void launch_note_command(const char *command, struct launch *launch)
{
    SCOPED(strlist_release) struct strlist words = {0};
    SCOPED(buf_release) struct buf line = {0};
    SCOPED(mem_free) char *here = getcwd(NULL, 0);

    strlist_add_all(&words, "ktoll", command, NULL);
    request_words(&launch->request, here, &words);
    strlist_quote(&line, &words);
    strmap_set(&launch->facts, FACT_COMMAND, buf_str(&line));
}

bool launch_read(const char *command, const struct args *args, struct launch *out,
                 struct error *err)
{
    const char *file = args->operands.count ? args->operands.items[0] : NULL;

    if (file && store_is_results_file(file)) {
        error_record(err, ERROR_USAGE, "'%s' is a results file, not an experiment", file);
        return error_hint(err, "Use 'ktoll report' or 'ktoll resume' on it.");
    }
    if (!request_read(launch_groups, args, &out->request, err) ||
        !show_check_options(&out->request.general, err))
        return false;
    launch_note_command(command, out);
    interrupt_install();
    return true;
}

bool launch_survey(struct launch *launch, struct surveys *out, struct error *err)
{
    SCOPED(spec_release) struct spec spec = {0};
    SCOPED(progress_stop) struct progress_line line;
    SCOPED(strmap_release) struct strmap facts = {0};
    SCOPED(notes_release) struct notes notes = {0};

    progress_start(&line);
    if (!spec_build(&launch->request, &spec, err) ||
        !kernels_provide(&spec, args_flag(&launch->request.general, "dry-run"), &facts, &notes,
                         err))
        return false;
    if (notes_find(&notes, NOTE_NOT_BUILT)) {
        notes_add(&launch->notes, NOTE_VARIANTS_OPEN,
                  "The variants depend on what the kernel can switch, so the run will choose them "
                  "once it is built.");
        return true;
    }
    for (size_t i = 0; i < spec.targets.count; i++) {
        if (!experiment_survey(&spec, i, &line.observer, VEC_ADD(out), err))
            return false;
    }
    return true;
}

void surveys_release(struct surveys *surveys)
{
    for (size_t i = 0; i < surveys->count; i++)
        survey_release(&surveys->items[i]);
    free(surveys->items);
    *surveys = (struct surveys){0};
}

static bool check_slos(const struct args *general, const struct spec *spec, struct error *err)
{
    SCOPED(slos_release) struct slos slos = {0};

    if (!show_read_slos(general, &slos, err))
        return false;
    for (size_t i = 0; i < slos.limits.count; i++) {
        const char *metric = slos.limits.items[i].metric;
        bool is_given = false;

        for (size_t w = 0; w < spec->workloads.count; w++)
            is_given |= workload_may_give(&spec->workloads.items[w], metric);
        if (!is_given) {
            error_record(err, ERROR_USAGE, "--slo: no workload here gives the metric '%s'", metric);
            return error_hint(err, "latency_p50, latency_p95, latency_p99 and latency_p999 come "
                                   "from oltp, and from redis and http with --param rate=N.");
        }
    }
    return true;
}

/* What the report would refuse is refused now, and not after hours. */
static bool check_report_options(const struct launch *launch, const struct spec *spec,
                                 struct error *err)
{
    const struct args *general = &launch->request.general;
    SCOPED(strlist_release) struct strlist names = {0};
    const struct setting *baseline = args_find(general, "baseline");
    const struct setting *limit =
        args_find(general, spec->target.profile ? "profile" : "fail-above");

    if (notes_find(&launch->notes, NOTE_VARIANTS_OPEN))
        return true;
    spec_variant_names(spec, &names);
    if (baseline && !strlist_find(&names, baseline->text, NULL)) {
        error_record_unknown(err, "variant", "", baseline->text, &names);
        return setting_blame(baseline, err);
    }
    if (limit && names.count < 2) {
        error_record(err, ERROR_USAGE, "one variant has no cost; add another, or use --toggle");
        return setting_blame(limit, err);
    }
    return true;
}

static bool fix_seed(struct launch *launch, const struct spec *spec, struct error *err)
{
    strmap_setf(&launch->facts, FACT_SEED, "%" PRIu64, spec->seed);
    return request_add(&launch->request, "seed", strmap_get(&launch->facts, FACT_SEED), err);
}

static void note_facts(struct launch *launch, const struct spec *spec, time_t now)
{
    SCOPED(buf_release) struct buf defaults = {0};
    char started[32];
    struct tm parts;

    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
    strmap_set(&launch->facts, FACT_VERSION, KTOLL_VERSION);
    strmap_set(&launch->facts, FACT_STARTED, started);
    if (spec->targets.count > 1)
        strmap_setf(&launch->facts, FACT_TARGETS, "%zu", spec->targets.count);
    if (!spec->rounds)
        strmap_setf(&launch->facts, FACT_PRECISION, "%.15g", spec->precision_pct);
    defaults_record(spec, &defaults);
    strmap_set(&launch->facts, FACT_DEFAULTS, buf_str(&defaults));
    show_note_options(&launch->request.general, &launch->facts);
}

/* Another ktoll may take the same name in the same second. */
static bool create_dated(const struct store_header *header, const struct store_cases *cases,
                         time_t now, char **path, struct store **out, struct error *err)
{
    char stem[32];
    struct tm parts;
    struct stat status;

    strftime(stem, sizeof stem, "run-%Y%m%d-%H%M%S", localtime_r(&now, &parts));
    *path = text_format("%s.ktoll", stem);
    for (unsigned next = 2; !store_create(*path, header, cases->items, cases->count, out, err);
         next++) {
        if (err->kind != ERROR_USAGE || lstat(*path, &status) != 0)
            return error_hint(err, "Name a file in another folder with -o.");
        free(*path);
        *path = text_format("%s-%u.ktoll", stem, next);
    }
    return true;
}

static bool create_results(struct launch *launch, struct conduct *run, struct error *err)
{
    SCOPED(strlist_release) struct strlist words = {0}, variants = {0};
    SCOPED(store_cases_release) struct store_cases cases = {0};
    SCOPED(mem_free) char *work_dir = getcwd(NULL, 0);
    const char *output = args_text(&launch->request.general, "output");
    const time_t now = time(NULL);
    uint64_t id;

    if (!work_dir)
        return error_errno(err, ERROR_FAILED, "cannot tell the working folder");
    if (getrandom(&id, sizeof id, 0) != sizeof id)
        return error_errno(err, ERROR_FAILED, "cannot draw a name for the run");
    note_facts(launch, &run->spec, now);
    request_words(&launch->request, NULL, &words);
    spec_variant_names(&run->spec, &variants);
    conduct_cases(&run->plan, &cases);

    SCOPED(mem_free) char *run_id = text_format("%012" PRIx64, id >> 16);
    const struct store_header header = {run_id,    work_dir,       &words,
                                        &variants, &launch->facts, &launch->notes};
    if (!output)
        return create_dated(&header, &cases, now, &run->path, &run->store, err);
    run->path = text_copy(path_beneath(output, work_dir));
    return store_create(run->path, &header, cases.items, cases.count, &run->store, err);
}

/* Before a build, and not after it. */
static bool check_output(const struct args *general, struct error *err)
{
    const char *output = args_text(general, "output");
    struct stat status;

    return !output || !args_find(general, "source") || lstat(output, &status) != 0 ||
           error_set(err, ERROR_USAGE,
                     "'%s' exists; name a new file with -o, or carry on with 'ktoll resume'",
                     output);
}

bool launch_prepare(struct launch *launch, struct conduct *run, struct error *err)
{
    struct request *request = &launch->request;
    const bool is_dry = args_flag(&request->general, "dry-run");

    run->is_new = true;
    return (request->workloads.count || args_find(&request->general, "suite") ||
            request_add(request, "workload", workload_default()->name, err)) &&
           spec_build(request, &run->spec, err) && profiles_read(&run->spec, &launch->facts, err) &&
           plan_build(&run->spec, &run->plan, err) &&
           check_report_options(launch, &run->spec, err) &&
           check_slos(&request->general, &run->spec, err) && fix_seed(launch, &run->spec, err) &&
           (is_dry || check_output(&request->general, err)) &&
           kernels_provide(&run->spec, is_dry, &launch->facts, &launch->notes, err) &&
           (is_dry || create_results(launch, run, err));
}

bool launch_reopen(const char *path, struct conduct *run, struct error *err)
{
    SCOPED(args_release) struct args args = {0};
    SCOPED(request_release) struct request request = {0};
    SCOPED(store_cases_release) struct store_cases cases = {0};

    run->path = text_copy(path);
    if (!store_open_to_resume(path, &run->store, err))
        return false;
    const struct store_header *header = store_header(run->store);
    if (!args_parse(launch_groups, header->args, &args, err) ||
        !request_read_flags(&args, &request, err) || !spec_build(&request, &run->spec, err) ||
        !profiles_recall(&run->spec, header->facts, err) ||
        !defaults_recall(strmap_get(header->facts, FACT_DEFAULTS), &run->spec, err) ||
        !plan_build(&run->spec, &run->plan, err) || !kernels_recall(&run->spec, header->facts, err))
        return error_wrap(err, "cannot resume '%s'", run->path);
    conduct_cases(&run->plan, &cases);
    return store_check_cases(run->store, cases.items, cases.count, err);
}

int launch_start(struct launch *launch)
{
    SCOPED(conduct_release) struct conduct run = {0};
    const struct args *general = &launch->request.general;
    struct error err;

    if (!launch_prepare(launch, &run, &err))
        return console_fail(&err);
    if (!args_flag(general, "dry-run"))
        return conduct_run(&run, general);
    return dry_run(&run.spec, &run.plan, &launch->notes,
                   console_wants_json(general) ? strmap_get(&launch->facts, FACT_COMMAND) : NULL);
}

void launch_release(struct launch *launch)
{
    request_release(&launch->request);
    strmap_release(&launch->facts);
    notes_release(&launch->notes);
}
