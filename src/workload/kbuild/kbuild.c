/* Workload `kbuild`: a kernel build, out of tree, from a freshly configured folder. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "link/files.h"
#include "link/jobs.h"
#include "workload/kbuild/needs.h"
#include "workload/kbuild/source.h"
#include "workload/visit.h"

enum {
    MOST_JOBS = 4096,
    MOST_CONFIG = 4 << 20,
    MOST_LOG = 1 << 16,
    PART_BYTES = 32 << 20, /* written by a goal that is one folder or object */
};

static const struct param_def params[] = {
    {.name = "source",
     .scope = SCOPE_DATA,
     .is_path = true,
     .help = "a clean kernel tree or a tarball; by default /usr/src/linux-source-*"},
    {.name = "config",
     .fallback = "tinyconfig",
     .scope = SCOPE_DATA,
     .help = "a configuration file, or make targets that write one",
     .may_be_path = true},
    {.name = "jobs", .help = "make's -j; by default one for each CPU"},
    {.name = "goal", .fallback = "all", .help = "what to make: vmlinux, mm/, ..."},
};

struct build_case {
    const char *source, *config, *goal;
    uint64_t jobs; /* 0 for one on each CPU */
};

struct build_fixture {
    char *tree;
    struct buf config_file; /* empty where `config` names make targets */
    char *configured;       /* an output folder, which each trial starts from a copy of */
};

static bool check_make_word(const char *param, const char *word, struct error *err)
{
    static const char *const not_builds[] = {"clean", "distclean", "mrproper", "rustfmt"};
    bool is_build = !text_ends(word, "install");

    if (word[0] == '-' || strchr(word, '='))
        return error_set(err, ERROR_USAGE,
                         "%s '%s' is not a make target\nSet variables such as LLVM or ARCH with "
                         "--env NAME=VALUE.",
                         param, word);
    for (size_t i = 0; i < COUNT_OF(not_builds); i++)
        is_build = is_build && !text_equal(word, not_builds[i]);
    return is_build ||
           error_set(err, ERROR_USAGE,
                     "%s '%s' installs, rewrites or removes files, and kbuild only builds", param,
                     word);
}

static bool check_make_words(const char *param, const char *value, struct error *err)
{
    SCOPED(strlist_release) struct strlist words = {0};

    strlist_split(&words, value, " ");
    if (words.count == 0)
        return error_set(err, ERROR_USAGE, "parameter '%s' is empty", param);
    for (size_t i = 0; i < words.count; i++)
        if (!check_make_word(param, words.items[i], err))
            return false;
    return true;
}

static bool parse(const struct workload_spec *spec, const struct workload_case *a_case,
                  struct error *err)
{
    const char *jobs = strmap_get(&a_case->params, "jobs");
    struct build_case *out = a_case->parsed;

    (void)spec;
    out->source = strmap_get(&a_case->params, "source");
    out->config = strmap_get(&a_case->params, "config");
    out->goal = strmap_get(&a_case->params, "goal");
    if (jobs && !parse_count(jobs, 1, MOST_JOBS, &out->jobs, err))
        return error_wrap(err, "parameter 'jobs'");
    return check_make_words("goal", out->goal, err);
}

static const struct build_case *shape_of(const struct workload_case *a_case)
{
    return a_case->parsed;
}

static uint64_t jobs_of(const struct workload_fixture *fixture, const struct workload_case *a_case)
{
    struct error checked_before;
    cpu_set_t cpus;

    if (shape_of(a_case)->jobs)
        return shape_of(a_case)->jobs;
    if (fixture->spec->cpus && parse_cpus(fixture->spec->cpus, &cpus, &checked_before))
        return (uint64_t)CPU_COUNT(&cpus);
    return link_facts(fixture->link)->cpu_count;
}

/* Whatever the user's shell holds, every file is compiled, and only `out` is written. */
static void describe_make(const struct build_fixture *build, const char *out, const char *temporary,
                          struct job *job)
{
    strlist_add_all(&job->argv, "make", "-s", "-C", build->tree, NULL);
    strlist_addf(&job->argv, "O=%s", out);
    strlist_add_all(&job->env, "CCACHE_DISABLE=1", "PYTHONDONTWRITEBYTECODE=1",
                    "GIT_OPTIONAL_LOCKS=0", "LC_ALL=C", NULL);
    strlist_add_all(&job->env, "MAKEFLAGS", "GNUMAKEFLAGS", "MFLAGS", "MAKELEVEL", "KBUILD_OUTPUT",
                    "KBUILD_EXTMOD", "KCONFIG_CONFIG", NULL);
    strlist_addf(&job->env, "TMPDIR=%s", temporary);
}

static void explain_log(struct link *link, const char *path, struct error *err)
{
    SCOPED(buf_release) struct buf log = {0};
    struct error unreadable;

    if (path && link_read_tail(link, path, MOST_LOG, &log, &unreadable))
        kbuild_explain_log(link, buf_str(&log), err);
}

static const char *config_of(const struct workload_fixture *fixture)
{
    return shape_of(fixture->cases)->config;
}

/* Makes `out` anew. `env` may be NULL. */
static bool configure(const struct workload_fixture *fixture, const char *out,
                      const struct strlist *env, struct error *err)
{
    const struct build_fixture *build = fixture->state;
    const struct buf *file = &build->config_file;
    SCOPED(mem_free) char *config = text_format("%s/.config", out);
    SCOPED(job_release) struct job job = {.output = text_format("%s/configure.log", fixture->dir)};

    if (!link_remove(fixture->link, out, err) || !link_make_dir(fixture->link, out, 0700, 0, err))
        return false;
    if (file->size && !link_write(fixture->link, config, file->data, file->size, 0600, 0, err))
        return false;
    describe_make(build, out, fixture->dir, &job);
    strlist_addf(&job.argv, "-j%" PRIu32, link_facts(fixture->link)->cpu_count);
    strlist_split(&job.argv, file->size ? "olddefconfig" : config_of(fixture), " ");
    if (env)
        strlist_extend(&job.env, env);
    if (link_run_step(fixture->link, &job, err))
        return true;
    explain_log(fixture->link, job.output, err);
    return error_wrap(err, "cannot configure the kernel with '%s'", config_of(fixture));
}

static bool names_config_targets(const char *config)
{
    SCOPED(strlist_release) struct strlist words = {0};

    strlist_split(&words, config, " ");
    for (size_t i = 0; i < words.count; i++)
        if (!text_ends(words.items[i], "config") || strpbrk(words.items[i], "/=") ||
            strchr("-.", words.items[i][0]))
            return false;
    return words.count > 0;
}

/* A file of that name comes first, and then make targets. */
static bool read_config(const struct workload_fixture *fixture, struct buf *out, struct error *err)
{
    const char *config = config_of(fixture);
    SCOPED(mem_free)
    char *path = config[0] == '/' || !fixture->work_dir
                     ? text_copy(config)
                     : text_format("%s/%s", fixture->work_dir, config);
    struct remote_info info;

    if (!link_stat(fixture->link, path, &info, err))
        return false;
    if (info.kind != REMOTE_FILE)
        return names_config_targets(config) ||
               error_set(err, ERROR_USAGE,
                         "config '%s' is neither a file on the target nor a make target such as "
                         "defconfig",
                         config);
    if (!link_read(fixture->link, path, MOST_CONFIG, out, err))
        return false;
    /* Kconfig would take any other text for an empty configuration, and build the defaults. */
    return strstr(buf_str(out), "CONFIG_") ||
           error_set(err, ERROR_USAGE,
                     "config '%s' has no CONFIG_ line; unpack it first if it is compressed",
                     config);
}

static bool builds_only_parts(const char *goal)
{
    SCOPED(strlist_release) struct strlist words = {0};

    strlist_split(&words, goal, " ");
    for (size_t i = 0; i < words.count; i++)
        if (!text_ends(words.items[i], "/") && !text_ends(words.items[i], ".o"))
            return false;
    return true;
}

static bool check_room(struct workload_fixture *fixture, const char *configured, struct error *err)
{
    SCOPED(mem_free) char *path = text_format("%s/.config", configured);
    SCOPED(buf_release) struct buf config = {0};
    uint64_t bytes = PART_BYTES, jobs = 1;

    if (!link_read(fixture->link, path, MOST_CONFIG, &config, err))
        return error_wrap(err, "'%s' wrote no configuration", config_of(fixture));
    for (size_t i = 0; i < fixture->case_count; i++) {
        const struct workload_case *a_case = &fixture->cases[i];

        if (jobs_of(fixture, a_case) > jobs)
            jobs = jobs_of(fixture, a_case);
        if (!builds_only_parts(shape_of(a_case)->goal))
            bytes = PART_BYTES + kbuild_output_bytes(buf_str(&config));
    }
    return kbuild_fit(fixture, bytes, jobs, err);
}

static bool set_up(struct workload_fixture *fixture, struct error *err)
{
    struct build_fixture *build = mem_new(1, sizeof *build);
    const char *source = shape_of(fixture->cases)->source;

    fixture->state = build;
    build->configured = text_format("%s/configured", fixture->dir);
    return kbuild_need_toolchain(fixture, err) && read_config(fixture, &build->config_file, err) &&
           kbuild_source_find(fixture, source, &build->tree, err) &&
           configure(fixture, build->configured, NULL, err) &&
           check_room(fixture, build->configured, err);
}

static void tear_down(struct workload_fixture *fixture)
{
    struct build_fixture *build = fixture->state;

    if (!build)
        return;
    /* On some disks that takes minutes. */
    if (build->tree && text_starts(build->tree, fixture->scratch))
        observer_say(fixture->observer, "removing the unpacked kernel tree");
    free(build->tree);
    free(build->configured);
    buf_release(&build->config_file);
    free(build);
    fixture->state = NULL;
}

/* A variant's environment may choose another compiler, and so another configuration. */
static bool start_afresh(const struct workload_visit *visit, const char *out, struct error *err)
{
    const struct workload_fixture *fixture = visit->fixture;
    const struct build_fixture *build = fixture->state;
    SCOPED(job_release) struct job copy = {.output = text_format("%s/copy.log", fixture->dir)};

    if (visit->env && visit->env->count)
        return configure(fixture, out, visit->env, err);
    strlist_add_all(&copy.argv, "cp", "-a", build->configured, out, NULL);
    return link_remove(fixture->link, out, err) && link_run_step(fixture->link, &copy, err);
}

static bool describe(struct workload_visit *visit, const struct workload_case *a_case,
                     struct trial *out, struct error *err)
{
    const struct workload_fixture *fixture = visit->fixture;
    SCOPED(mem_free) char *folder = text_format("%s/out", visit->dir);
    char *log = visit->state;

    if (!start_afresh(visit, folder, err))
        return false;
    describe_make(fixture->state, folder, visit->dir, &out->job);
    strlist_addf(&out->job.argv, "-j%" PRIu64, jobs_of(fixture, a_case));
    strlist_split(&out->job.argv, shape_of(a_case)->goal, " ");
    text_assign(&out->job.cpus, fixture->spec->cpus);
    out->job.timeout_s = fixture->spec->timeout_s;
    text_assign(&log, out->job.output);
    visit->state = log;
    return true;
}

static bool read_trial(struct workload_visit *visit, const struct workload_case *a_case,
                       const struct trial *trial, const struct job_result *result,
                       struct trial_outcome *out, struct error *err)
{
    (void)visit, (void)a_case, (void)trial, (void)err;
    workload_read_usage(result, &out->readings);
    return true;
}

/* A visit's state is the path of its last build's output. */
static void explain(struct workload_visit *visit, struct error *err)
{
    explain_log(visit->fixture->link, visit->state, err);
}

static bool close_visit(struct workload_visit *visit, struct error *err)
{
    (void)err;
    free(visit->state);
    visit->state = NULL;
    return true;
}

const struct workload_ops workload_kbuild = {
    .name = "kbuild",
    .summary = "a kernel build, out of tree",
    .unit_of_work = "build",
    .costs = "wall user sys",
    .params = params,
    .param_count = COUNT_OF(params),
    .parsed_size = sizeof(struct build_case),
    .slicing = SLICING_BY_DEFAULT,
    .budget_s = 30 * 60,
    .trials = 1,
    .warmup = 1,
    .parse = parse,
    .set_up = set_up,
    .describe = describe,
    .read = read_trial,
    .explain = explain,
    .close = close_visit,
    .tear_down = tear_down,
};
