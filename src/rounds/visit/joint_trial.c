#include "rounds/visit/joint_trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "link/jobs.h"
#include "rounds/machine/functions.h"
#include "rounds/machine/guests.h"
#include "rounds/visit/refusals.h"
#include "workload/hooks.h"
#include "workload/steps.h"
#include "workload/visit.h"

static const struct workload_fixture *fixture_of(const struct joint_trial *joint)
{
    return &joint->visits->fixture->workload;
}

static const struct workload_case *case_of(const struct joint_trial *joint)
{
    return &fixture_of(joint)->cases[joint->case_index];
}

static bool blame(const struct joint_trial *joint, const struct visit *visit, struct error *err)
{
    SCOPED(buf_release) struct buf place = {0};

    if (err->kind == ERROR_INTERRUPTED)
        return false;
    fixture_name_case(joint->visits->fixture, joint->case_index, &place);
    if (visit) {
        buf_printf(&place, ", variant '%s'", visit->workload.variant);
        error_note_variant(err, visit->workload.variant);
    }
    return error_wrap(err, "%s, round %u", buf_str(&place), joint->visits->record->round);
}

/* Runs the steps that are owed, whatever has happened. `ok` is how the trial went. */
static bool clean_up(struct joint_trial *joint, bool ok, struct error *err)
{
    struct error later;

    for (size_t i = 0; fixture_of(joint)->spec->cleanup && i < joint->prepared; i++) {
        const bool was_shielded = interrupt_shield(interrupt_has_come());

        if (!visits_give_turn(joint->visits, joint->count, i, &later) ||
            !steps_cleanup(&joint->visits[i].workload, case_of(joint), &later)) {
            blame(joint, &joint->visits[i], &later);
            ok = error_follow(err, ok, &later);
        }
        interrupt_shield(was_shielded);
    }
    joint->prepared = 0;
    return ok;
}

static bool give_up(struct joint_trial *joint, const struct visit *culprit, struct error *err)
{
    blame(joint, culprit, err);
    return clean_up(joint, false, err);
}

bool joint_trial_prepare(struct joint_trial *joint, struct visit *visits, size_t count,
                         size_t case_index, struct error *err)
{
    *joint = (struct joint_trial){.visits = visits,
                                  .count = count,
                                  .case_index = case_index,
                                  .trials = mem_new(count, sizeof(struct trial)),
                                  .results = mem_new(count, sizeof(struct job_result))};
    for (size_t i = 0; i < count; i++) {
        const struct workload_fixture *fixture = fixture_of(joint);
        struct workload_visit *visit = &visits[i].workload;
        struct trial *trial = &joint->trials[i];

        trial->job.output = text_format("%s/output-%zu", fixture->dir, visit->slot);
        if (!interrupt_check(err) || !visits_give_turn(visits, count, i, err))
            return clean_up(joint, false, err);
        const bool prepared = steps_prepare(visit, case_of(joint), err);
        joint->prepared += prepared || err->kind == ERROR_INTERRUPTED;
        if (!prepared || !fixture->spec->ops->describe(visit, case_of(joint), trial, err)) {
            visit_explain(&visits[i], err);
            return give_up(joint, &visits[i], err);
        }
        if (!trial->is_client)
            workload_apply_variant(visit, &trial->job);
    }
    return true;
}

static void take_off(uint64_t *count, uint64_t part)
{
    *count -= part < *count ? part : *count;
}

/* The smaller job comes second, so that it is never the one that meets cold caches. */
static bool count_less_smaller(struct joint_trial *joint, const struct job *job, struct error *err)
{
    struct target *target = &joint->visits->connection->target;
    SCOPED(job_result_release) struct job_result result = {0};
    SCOPED(mem_free) char *output = text_format("%s-smaller", job->output);
    struct job_usage *usage = &joint->results->usage;
    struct turns_result overall = {0};
    struct job smaller = *job;
    struct hits hits = {0};
    double instructions = 0;

    smaller.argv = joint->trials->smaller_argv;
    smaller.output = output;
    if (!target->ops->run_counted(target, job, &joint->turns, joint->results, &joint->overall,
                                  &joint->instructions, &joint->hits, err))
        return false;
    if (smaller.argv.count == 0 || joint->is_wrapped || !job_succeeded(joint->results))
        return true;
    const bool ok = target->ops->run_counted(target, &smaller, &joint->turns, &result, &overall,
                                             &instructions, &hits, err) &&
                    link_require_success(fixture_of(joint)->link, &smaller, &result, err);

    joint->instructions -= instructions;
    for (size_t i = 0; i < hits.count; i++) {
        hits.items[i].amount *= -1;
        *VEC_ADD(&joint->hits) = hits.items[i];
    }
    free(hits.items);
    take_off(&usage->voluntary_switches, result.usage.voluntary_switches);
    take_off(&usage->involuntary_switches, result.usage.involuntary_switches);
    take_off(&usage->minor_faults, result.usage.minor_faults);
    take_off(&usage->major_faults, result.usage.major_faults);
    return ok;
}

/* The variants begin their turns frozen. */
static bool run_jobs(struct joint_trial *joint, const struct job *jobs, struct error *err)
{
    struct connection *connection = joint->visits->connection;
    SCOPED(mem_free)
    struct connection **guests = mem_new(joint->count, sizeof(struct connection *));

    for (size_t i = 0; joint->count > 1 && i < joint->count; i++) {
        guests[i] = joint->visits[i].connection;
        if (!visit_freeze(&joint->visits[i], true, err))
            return false;
    }
    if (connection->is_sibling && joint->count > 1)
        return guests_run(guests, jobs, joint->count, &joint->turns, joint->results,
                          &joint->overall, err);
    if (connection->target.basis == BASIS_INSTRUCTIONS)
        return count_less_smaller(joint, jobs, err);
    return link_run(connection->link, jobs, joint->count, &joint->turns, joint->results,
                    &joint->overall, err);
}

bool joint_trial_run(struct joint_trial *joint, enum turn_style style, double slice_s,
                     struct error *err)
{
    const struct visit *first = joint->visits;
    SCOPED(mem_free) struct job *jobs = mem_new(joint->count, sizeof *jobs);
    const uint32_t paced_turns = joint->trials[0].paced_turns;

    for (size_t i = 0; i < joint->count; i++)
        jobs[i] = joint->trials[i].job;
    joint->turns = (struct turns){.style = paced_turns ? TURNS_PACED : style,
                                  .slice_s = slice_s,
                                  .freezer = first->fixture->spec->freezer,
                                  .count = paced_turns,
                                  .seed = random_next(first->random)};
    return run_jobs(joint, jobs, err) ||
           give_up(joint, joint->count == 1 ? joint->visits : NULL, err);
}

const char *joint_trial_void_because(const struct joint_trial *joint)
{
    if (joint->overall.escaped)
        return "a process escaped from its group (setsid does that), and ran out of turn";
    if (joint->overall.stalled)
        return "it waited for seconds in a turn, as when its copies share a lock";
    for (size_t i = 0; i < joint->count; i++) {
        if (!job_succeeded(&joint->results[i]))
            return "it failed in slices; freezing interrupts calls such as epoll_wait, and copies "
                   "that share files clash ({dir} keeps them apart)";
    }
    return NULL;
}

/* A counting guest's clock is no clock, so only what the workload counted stays beside the count.
 */
static void keep_counts(struct trial_outcome *outcome, double instructions)
{
    static const struct metric counted = {.name = "instructions", .unit = "", .primary = true};
    struct readings kept = {0};

    readings_add(&kept, &counted, instructions / outcome->units);
    for (size_t i = 0; i < outcome->readings.count; i++) {
        const struct reading *reading = &outcome->readings.items[i];

        if (!reading->metric.primary && reading->metric.can_be_zero &&
            (text_equal(reading->metric.unit, "") || text_equal(reading->metric.unit, "B")))
            readings_add(&kept, &reading->metric, reading->value);
    }
    readings_release(&outcome->readings);
    outcome->readings = kept;
}

/* A block of code that a fault cuts short counts in full, and only in the profile. */
static bool add_profile(const struct joint_trial *joint, struct trial_outcome *outcome,
                        struct error *err)
{
    const struct fixture *fixture = joint->visits->fixture;
    double total = 0;

    for (size_t i = 0; i < joint->hits.count; i++)
        total += joint->hits.items[i].amount;
    if (fabs(total / joint->instructions - 1) > 0.01)
        notes_add_for_case(fixture->workload.notes,
                           fixture->workload.first_case + joint->case_index, "profile-off-count",
                           "The profile's total is more than 1%% off the count of instructions.");
    return functions_record(joint->visits->connection, &joint->hits, outcome->units, "",
                            &outcome->readings, err);
}

static bool check_primary(const struct readings *readings, struct error *err)
{
    const struct reading *primary = readings_primary(readings);

    if (!primary)
        return error_set(err, ERROR_FAILED, "the trial gave no primary metric");
    if (!isfinite(primary->value) || primary->value <= 0)
        return error_set(err, ERROR_FAILED,
                         "the trial's '%s' is not above zero, so no cost follows from it",
                         primary->metric.name);
    return true;
}

static bool read_job(struct joint_trial *joint, size_t index, struct trial_outcome *outcome,
                     struct error *err)
{
    const struct workload_fixture *fixture = fixture_of(joint);
    const struct trial *trial = &joint->trials[index];
    const struct job_result *result = &joint->results[index];
    struct visit *visit = &joint->visits[index];

    if (!visits_give_turn(joint->visits, joint->count, index, err) ||
        !link_require_success(fixture->link, &trial->job, result, err) ||
        !workload_read(&visit->workload, case_of(joint), trial, result, outcome, err)) {
        if (fixture->spec->ops->explain && err->kind != ERROR_INTERRUPTED)
            fixture->spec->ops->explain(&visit->workload, err);
        visit_explain(visit, err);
        refusals_explain(visit->fixture, &trial->job, &joint->turns, err);
        return false;
    }
    if (fixture->basis == BASIS_INSTRUCTIONS)
        keep_counts(outcome, joint->instructions);
    return check_primary(&outcome->readings, err) &&
           (trial->is_client || joint->is_wrapped ||
            visit_verify_task(visit, result->task_state, err)) &&
           visit_verify_services(visit, err);
}

static void account_for_cpu(const struct joint_trial *joint)
{
    /* Starting and reaping a job is outside its tree too. */
    const double own_share_s = 0.0005 * (double)joint->count;
    struct fixture *fixture = joint->visits->fixture;
    double inside_s = 0;

    /* A client's server is not foreign, but only one that ktoll started can be told apart. */
    if (!joint->trials[0].is_client || joint->visits->workload.services.count > 0)
        foreign_work_add(&fixture->foreign, &joint->overall.cpu, joint->instructions);
    if (fixture->workload.basis != BASIS_HARDWARE || joint->trials[0].is_client ||
        joint->turns.style == TURNS_PACED || joint->visits->workload.services.count > 0)
        return;
    for (size_t i = 0; i < joint->count; i++) {
        inside_s += joint->results[i].usage.user_s + joint->results[i].usage.sys_s;
        fixture->wall_s += joint->results[i].wall_s;
    }
    fixture->inside_cpu_s += inside_s;
    fixture->outside_cpu_s += joint->overall.machine_busy_s - inside_s - own_share_s;
}

/* A rate, or a time for each unit of work, allows for the amount. So may a command's own figure. */
static bool must_do_equal_work(const struct joint_trial *joint, const struct trial_outcome *outcome)
{
    const struct workload_spec *spec = fixture_of(joint)->spec;
    SCOPED(readings_release) struct readings usage = {0};
    const char *primary = readings_primary(&outcome->readings)->metric.name;

    workload_read_usage(joint->results, &usage);
    return (outcome->units == 1 || spec->units) && (!joint->trials[0].is_client || spec->server) &&
           spec->ops->slicing != SLICING_PACED &&
           (fixture_of(joint)->basis == BASIS_INSTRUCTIONS || readings_find(&usage, primary));
}

static void name_metrics(const struct readings *readings, char **out)
{
    SCOPED(buf_release) struct buf names = {0};
    bool has_comma = false;

    for (size_t i = 0; i < readings->count; i++) {
        buf_printf(&names, "%s%s", i ? "," : "", readings->items[i].metric.name);
        has_comma |= strchr(readings->items[i].metric.name, ',') != NULL;
    }
    text_assign(out, has_comma ? "*" : buf_str(&names));
}

bool joint_trial_finish(struct joint_trial *joint, uint32_t number, struct error *err)
{
    const uint32_t case_index =
        (uint32_t)(joint->visits->fixture->workload.first_case + joint->case_index);

    for (size_t i = 0; i < joint->count; i++) {
        struct visit *visit = &joint->visits[i];
        struct trial_outcome outcome = {.units = 1};
        const bool ok =
            read_job(joint, i, &outcome, err) &&
            (number == 0 || joint->hits.count == 0 || add_profile(joint, &outcome, err));

        joint->units = outcome.units;
        if (ok && number > 0 && must_do_equal_work(joint, &outcome))
            work_add_trial(visit_work(visit, joint->case_index), &joint->results[i].usage);
        if (ok && number > 0 && joint->count > 1)
            name_metrics(&outcome.readings, &visit->fixture->cases[joint->case_index].in_turns);
        if (ok && number > 0)
            *VEC_ADD(&visit->record->trials) =
                (struct trial_record){case_index, number, outcome.readings};
        else
            readings_release(&outcome.readings);
        if (!ok)
            return give_up(joint, visit, err);
    }
    if (number > 0)
        account_for_cpu(joint);
    return clean_up(joint, true, err);
}

bool joint_trial_abandon(struct joint_trial *joint, struct error *err)
{
    return clean_up(joint, true, err);
}

void joint_trial_release(struct joint_trial *joint)
{
    for (size_t i = 0; i < joint->count; i++) {
        job_release(&joint->trials[i].job);
        strlist_release(&joint->trials[i].smaller_argv);
        job_result_release(&joint->results[i]);
    }
    free(joint->trials);
    free(joint->hits.items);
    free(joint->results);
    *joint = (struct joint_trial){0};
}

bool joint_trial_do(struct visit *visits, size_t count, size_t case_index, uint32_t number,
                    struct error *err)
{
    SCOPED(joint_trial_release) struct joint_trial joint = {0};

    return joint_trial_prepare(&joint, visits, count, case_index, err) &&
           joint_trial_run(&joint, TURNS_WHOLE, 0, err) && joint_trial_finish(&joint, number, err);
}

bool trials_run_in_series(const struct series_entry *entries, size_t count, size_t case_index,
                          struct error *err)
{
    SCOPED(mem_free) struct joint_trial *joints = mem_new(count, sizeof *joints);
    SCOPED(mem_free) struct job *jobs = mem_new(count, sizeof *jobs);
    SCOPED(mem_free) struct job_result *results = mem_new(count, sizeof *results);
    struct turns_result overall = {0};
    size_t prepared = 0;
    bool ok = count > 0;

    for (; ok && prepared < count; prepared++) {
        ok = joint_trial_prepare(&joints[prepared], entries[prepared].visit, 1, case_index, err);
        jobs[prepared] = joints[prepared].trials[0].job;
    }
    ok = ok && (link_run(fixture_of(joints)->link, jobs, count, NULL, results, &overall, err) ||
                blame(joints, count == 1 ? joints->visits : NULL, err));
    for (size_t i = 0; i < prepared; i++) {
        joints[i].results[0] = results[i];
        joints[i].overall.cpu = i + 1 == count ? overall.cpu : (struct cpu_split){0};
        joints[i].overall.machine_busy_s = overall.machine_busy_s / (double)count;
        ok = ok && joint_trial_finish(&joints[i], entries[i].number, err);
        joint_trial_release(&joints[i]);
    }
    return ok;
}
