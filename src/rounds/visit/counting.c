#include "rounds/visit/counting.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "link/files.h"
#include "link/jobs.h"
#include "protocol/count.h"
#include "rounds/visit/counters.h"
#include "rounds/visit/joint_trial.h"

#define KEY_COUNTERS "counters" /* of the host: those that work */
#define NOTE_NOT_YET "syscalls-not-yet"

enum {
    MOST_REPORT = 64 << 20,
    TIMED_PER_COUNTERS = 6,  /* timed trials for each one that reads the counters */
    TIMED_PER_SYSCALLS = 20, /* and before a long one is traced */
};

/* A shorter trial is traced in the first round. A server's come with more untimed work. */
static const double short_trial_s = 2, short_served_trial_s = 5;

static bool is_always(const struct visit *visit)
{
    return visit->fixture->spec->count == COUNT_ALWAYS;
}

static bool is_paced(const struct visit *visit)
{
    return visit->fixture->workload.spec->ops->slicing == SLICING_PACED;
}

static struct trial_record *last_trial(const struct visit *visit)
{
    return &visit->record->trials.items[visit->record->trials.count - 1];
}

/* How many rounds it takes for each variant to have that many timed trials. Counting is done in a
 * round's first half, where the last trial's number is the number of trials in a visit. */
static uint32_t rounds_for(const struct visit *visit, uint32_t trials)
{
    const uint32_t in_a_round = 2 * last_trial(visit)->trial;

    return is_always(visit) ? 1 : (trials + in_a_round - 1) / in_a_round;
}

static char *report_path(const struct visit *visit)
{
    return text_format("%s/counts", visit->fixture->dir);
}

/* Puts the agent's counting program in front of the job's own. */
static void wrap_job(const struct visit *visit, const struct strlist *options, struct job *job)
{
    SCOPED(mem_free) char *report = report_path(visit);
    struct strlist argv = {0};

    strlist_add_all(&argv, link_facts(visit->fixture->workload.link)->program, "count", report,
                    NULL);
    strlist_extend(&argv, options);
    if (job->uid) {
        strlist_add(&argv, COUNT_UID_OPTION);
        strlist_addf(&argv, "%" PRIu32, job->uid);
        strlist_add(&argv, COUNT_GID_OPTION);
        strlist_addf(&argv, "%" PRIu32, job->gid ? job->gid : job->uid);
        job->uid = job->gid = 0;
    }
    /* A profile may deny what the counting itself needs. */
    if (job->filter)
        strlist_add_all(&argv, COUNT_FILTER_OPTION, job->filter, NULL);
    text_assign(&job->filter, NULL);
    strlist_add(&argv, "--");
    strlist_extend(&argv, &job->argv);
    strlist_release(&job->argv);
    job->argv = argv;
}

static bool fetch_report(const struct visit *visit, struct buf *out, struct error *err)
{
    SCOPED(mem_free) char *path = report_path(visit);

    return link_read(visit->fixture->workload.link, path, MOST_REPORT, out, err);
}

/* What a client does is of no interest: the switches reach its server. */
static bool aim_at_services(const struct visit *visit, struct strlist *options, struct error *err)
{
    const struct strlist *services = &visit->workload.services;

    for (size_t i = 0; i < services->count; i++) {
        pid_t root;

        if (!link_service_root(visit->fixture->workload.link, services->items[i], &root, err))
            return false;
        strlist_add(options, COUNT_BENEATH_OPTION);
        strlist_addf(options, "%d", root);
    }
    return true;
}

/* Set the first three. */
struct count_trial {
    struct strlist options;
    double extra_s; /* that counting may add to the job's time */
    bool may_fail;  /* under a tracer, some programs do */
    bool failed, is_client;
    double units;
    struct buf report, overhead; /* empty if there was nothing to count */
};

static void count_trial_release(struct count_trial *count)
{
    strlist_release(&count->options);
    buf_release(&count->report);
    buf_release(&count->overhead);
}

/* What a workload would warn of in so disturbed a trial does not hold for the timed ones. */
static bool finish_without_notes(struct joint_trial *joint, struct error *err)
{
    struct workload_fixture *fixture = &joint->visits->fixture->workload;
    struct notes *const kept = fixture->notes;
    SCOPED(notes_release) struct notes dropped = {0};

    fixture->notes = &dropped;
    const bool ok = joint_trial_finish(joint, 0, err);
    fixture->notes = kept;
    return ok;
}

static bool run_once(struct visit *visit, size_t case_index, enum trial_purpose purpose,
                     struct count_trial *count, struct error *err)
{
    SCOPED(joint_trial_release) struct joint_trial joint = {0};
    SCOPED(strlist_release) struct strlist options = {0};

    visit->workload.purpose = purpose;
    const bool prepared = joint_trial_prepare(&joint, visit, 1, case_index, err);
    visit->workload.purpose = PURPOSE_TIMED;
    if (!prepared)
        return false;
    struct job *job = &joint.trials[0].job;

    count->is_client = joint.trials[0].is_client;
    /* The client of a server that ktoll did not start. */
    if (count->is_client && visit->workload.services.count == 0)
        return joint_trial_abandon(&joint, err);
    strlist_extend(&options, &count->options);
    if (count->is_client && !aim_at_services(visit, &options, err))
        return false;
    wrap_job(visit, &options, job);
    joint.is_wrapped = true;
    if (job->timeout_s > 0)
        job->timeout_s += count->extra_s;
    if (!joint_trial_run(&joint, TURNS_WHOLE, 0, err))
        return false;
    count->failed = count->may_fail && !job_succeeded(&joint.results[0]);
    if (count->failed || (purpose == PURPOSE_OVERHEAD && job_succeeded(&joint.results[0]))) {
        return joint_trial_abandon(&joint, err) &&
               (count->failed || fetch_report(visit, &count->overhead, err));
    }
    if (!finish_without_notes(&joint, err))
        return false;
    count->units = joint.units;
    return fetch_report(visit, &count->report, err);
}

/* In a short trial with many clients, connecting can outweigh the work, so it comes off. */
static bool run_counted(struct visit *visit, size_t case_index, struct count_trial *count,
                        struct error *err)
{
    if (!run_once(visit, case_index, PURPOSE_COUNTED, count, err))
        return false;
    /* A user's own client cannot be asked only to connect. */
    const bool has_overhead = count->is_client && !visit->fixture->workload.spec->server;
    if (count->report.size && has_overhead &&
        !run_once(visit, case_index, PURPOSE_OVERHEAD, count, err))
        return false;
    if (!count->failed)
        counters_read(buf_str(&count->report), has_overhead ? buf_str(&count->overhead) : NULL,
                      count->units - has_overhead, &last_trial(visit)->readings);
    return true;
}

/* Asked once on each host, of a job that does next to nothing. */
static bool find_counters(const struct visit *visit, struct strlist *out, struct error *err)
{
    const struct workload_fixture *fixture = &visit->fixture->workload;
    SCOPED(job_release) struct job job = {.timeout_s = LINK_QUICK_S};
    SCOPED(strlist_release) struct strlist options = {0};
    SCOPED(buf_release) struct buf text = {0};
    const char *known = checkpoint_text(fixture->checkpoint, KEY_COUNTERS);

    if (known) {
        strlist_split(out, known, " ");
        return true;
    }
    strlist_add_all(&job.argv, link_facts(fixture->link)->program, "probe", "syscall",
                    "--operations", "1", NULL);
    job.output = text_format("%s/counters.log", fixture->dir);
    counters_add_options(NULL, &options);
    wrap_job(visit, &options, &job);
    if (!link_run_step(fixture->link, &job, err) || !fetch_report(visit, &text, err))
        return error_wrap(err, "cannot look for hardware counters");
    counters_find_working(buf_str(&text), out, fixture->notes);
    buf_truncate(&text, 0);
    strlist_join(&text, out, " ");
    checkpoint_save_text(fixture->checkpoint, buf_str(&text), KEY_COUNTERS);
    return true;
}

static bool read_counters(struct visit *visit, size_t case_index, struct error *err)
{
    SCOPED(strlist_release) struct strlist working = {0};
    SCOPED(count_trial_release) struct count_trial count = {0};

    if (!find_counters(visit, &working, err))
        return false;
    if (working.count == 0 || visit->record->round % rounds_for(visit, TIMED_PER_COUNTERS) != 0)
        return true;
    counters_add_options(&working, &count.options);
    return run_counted(visit, case_index, &count, err);
}

bool counting_is_early(double trial_s, bool has_server)
{
    return trial_s < (has_server ? short_served_trial_s : short_trial_s);
}

/* Settled on the first visit, so that every variant is counted in the same round. */
static uint32_t events_round(const struct visit *visit, size_t case_index, double trial_s)
{
    uint32_t *round = &visit->fixture->cases[case_index].events_round;

    if (*round == 0)
        *round = counting_is_early(trial_s, visit->workload.services.count > 0)
                     ? 1
                     : rounds_for(visit, TIMED_PER_SYSCALLS);
    return *round;
}

/* The note stays only if the run ends before that round. */
static bool events_are_due(const struct visit *visit, size_t case_index, double trial_s)
{
    const uint32_t due = events_round(visit, case_index, trial_s), round = visit->record->round;

    if (round < due)
        notes_add(visit->fixture->workload.notes, NOTE_NOT_YET,
                  "System calls were not counted in long trials: that takes an extra one, which "
                  "comes after %d timed ones, or at once with --count always.",
                  TIMED_PER_SYSCALLS);
    else if (round == due && due > 1)
        notes_remove(visit->fixture->workload.notes, NOTE_NOT_YET);
    return round == due;
}

static void give_up_syscalls(const struct visit *visit, size_t case_index, const char *why)
{
    notes_add_for_case(visit->fixture->workload.notes,
                       visit->fixture->workload.first_case + case_index, "no-syscall-count",
                       "System calls were not counted: %s.", why);
    text_assign(&visit->fixture->cases[case_index].untraceable, why);
}

static bool count_syscalls(struct visit *visit, size_t case_index, double trial_s,
                           struct error *err)
{
    SCOPED(count_trial_release)
    struct count_trial count = {.extra_s = is_always(visit) ? 60 + 200 * trial_s : 1 + 4 * trial_s,
                                .may_fail = true};

    strlist_add(&count.options, COUNT_SYSCALLS_OPTION);
    strlist_addf(&count.options, "%.3f", count.extra_s);
    if (!run_counted(visit, case_index, &count, err))
        return false;
    const int refusal =
        count.report.size ? counters_refusal(buf_str(&count.report), COUNT_SYSCALLS_NAME) : 0;

    if (visit_work(visit, case_index)->signs[WORK_OUTPUT].count > 0 && !count.is_client)
        work_add_counts(visit_work(visit, case_index), &last_trial(visit)->readings);
    if (count.failed)
        give_up_syscalls(visit, case_index,
                         "it failed while it was traced, as debuggers and setuid programs do");
    else if (refusal == ETIME)
        give_up_syscalls(visit, case_index,
                         is_always(visit) ? "it makes so many that tracing took too long"
                                          : "it makes so many that tracing took too long "
                                            "(--count always waits longer)");
    else if (refusal)
        give_up_syscalls(visit, case_index,
                         "the kernel allows this user neither their tracepoint nor ptrace");
    return true;
}

/* Those that the timed trials could not give: a server's threads take their count of context
 * switches with them when they end. */
static bool count_kernel_events(struct visit *visit, size_t case_index, struct error *err)
{
    SCOPED(count_trial_release) struct count_trial count = {0};

    counters_add_kernel_events(&last_trial(visit)->readings, &count.options);
    return count.options.count == 0 || visit->workload.services.count == 0 ||
           run_counted(visit, case_index, &count, err);
}

bool counting_sample(struct visit *visit, size_t case_index, struct buf *report, double *units,
                     struct error *err)
{
    SCOPED(count_trial_release) struct count_trial count = {0};

    strlist_add_all(&count.options, COUNT_SAMPLE_OPTION, COUNT_SAMPLE_CLOCK, NULL);
    if (!run_once(visit, case_index, PURPOSE_COUNTED, &count, err))
        return false;
    buf_puts(report, buf_str(&count.report));
    *units = count.units;
    return true;
}

bool counting_may_run(const struct visit *visit)
{
    /* A probe is its own explanation, and a guest that is emulated is slow enough as it is.
     * Whoever asks for no warm-up wants no untimed runs. */
    const struct workload_fixture *fixture = &visit->fixture->workload;
    const bool by_default =
        !is_paced(visit) && fixture->basis == BASIS_HARDWARE && fixture->spec->warmup != 0;

    return visit->fixture->spec->count != COUNT_OFF && visit->half->half == 0 &&
           (by_default || is_always(visit));
}

bool counting_run(struct visit *visit, size_t case_index, double trial_s, struct error *err)
{
    if (!read_counters(visit, case_index, err))
        return false;
    if (is_paced(visit) || !events_are_due(visit, case_index, trial_s))
        return true;
    return count_kernel_events(visit, case_index, err) &&
           (visit->fixture->cases[case_index].untraceable ||
            count_syscalls(visit, case_index, trial_s, err));
}
