#include "rounds/trial.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "link/jobs.h"
#include "rounds/verify.h"
#include "workload/steps.h"
#include "workload/visit.h"

static const struct workload_fixture *fixture_of(const struct attempt *attempt)
{
    return &attempt->visits->fixture->workload;
}

static const struct workload_case *case_of(const struct attempt *attempt)
{
    return &fixture_of(attempt)->cases[attempt->case_index];
}

static bool blame(const struct attempt *attempt, const struct visit *visit, struct error *err)
{
    SCOPED(buf_release) struct buf place = {0};

    if (err->kind == ERROR_INTERRUPTED)
        return false;
    fixture_name_case(attempt->visits->fixture, attempt->case_index, &place);
    if (visit)
        buf_printf(&place, ", variant '%s'", visit->workload.variant);
    return error_wrap(err, "%s, round %u", buf_str(&place), attempt->visits->record->round);
}

bool attempt_prepare(struct attempt *attempt, struct visit *visits, size_t count, size_t case_index,
                     struct error *err)
{
    *attempt = (struct attempt){.visits = visits,
                                .count = count,
                                .case_index = case_index,
                                .trials = mem_new(count, sizeof(struct trial)),
                                .results = mem_new(count, sizeof(struct job_result))};
    for (size_t i = 0; i < count; i++) {
        const struct workload_fixture *fixture = fixture_of(attempt);
        struct workload_visit *visit = &visits[i].workload;
        struct trial *trial = &attempt->trials[i];

        trial->job.output = text_format("%s/output-%zu", fixture->dir, visit->slot);
        if (!steps_prepare(visit, case_of(attempt), err) ||
            !fixture->spec->ops->describe(visit, case_of(attempt), trial, err))
            return blame(attempt, &visits[i], err);
        attempt->described++;
        if (!trial->is_client)
            workload_apply_variant(visit, &trial->job);
    }
    return true;
}

bool attempt_run(struct attempt *attempt, enum turn_style style, double slice_s, struct error *err)
{
    struct batch *batch = attempt->visits->batch;
    struct target *target = &batch->host->connection.target;
    SCOPED(mem_free) struct job *jobs = mem_new(attempt->count, sizeof *jobs);
    const uint32_t paced_turns = attempt->trials[0].paced_turns;

    for (size_t i = 0; i < attempt->count; i++)
        jobs[i] = attempt->trials[i].job;
    attempt->turns = (struct turns){.style = paced_turns ? TURNS_PACED : style,
                                    .slice_s = slice_s,
                                    .freezer = batch->host->spec->freezer,
                                    .count = paced_turns,
                                    .seed = random_next(&batch->random)};
    const bool ok = target->basis == BASIS_INSTRUCTIONS
                        ? target->ops->run_counted(target, jobs, &attempt->turns, attempt->results,
                                                   &attempt->instructions, err)
                        : link_run(fixture_of(attempt)->link, jobs, attempt->count, &attempt->turns,
                                   attempt->results, &attempt->overall, err);
    return ok || blame(attempt, attempt->count == 1 ? attempt->visits : NULL, err);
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

static bool read_job(struct attempt *attempt, size_t index, struct trial_outcome *outcome,
                     struct error *err)
{
    const struct workload_fixture *fixture = fixture_of(attempt);
    const struct trial *trial = &attempt->trials[index];
    const struct job_result *result = &attempt->results[index];
    struct visit *visit = &attempt->visits[index];
    const struct host *host = visit->batch->host;

    if (!link_require_success(fixture->link, &trial->job, result, err) ||
        !fixture->spec->ops->read(&visit->workload, case_of(attempt), trial, result, outcome,
                                  err)) {
        if (fixture->spec->ops->explain && err->kind != ERROR_INTERRUPTED)
            fixture->spec->ops->explain(&visit->workload, err);
        return false;
    }
    if (fixture->basis == BASIS_INSTRUCTIONS)
        keep_counts(outcome, attempt->instructions);
    return check_primary(&outcome->readings, err) &&
           (trial->is_client || verify_task(host, visit->record, result->task_state, err)) &&
           verify_services(host, visit->record, &visit->workload, err);
}

static void account_for_cpu(const struct attempt *attempt)
{
    /* Starting and reaping a job is outside its tree too. */
    const double own_share_s = 0.0005 * (double)attempt->count;
    struct fixture *fixture = attempt->visits->fixture;
    double inside_s = 0;

    if (fixture->workload.basis != BASIS_HARDWARE || attempt->trials[0].is_client ||
        attempt->turns.style == TURNS_PACED || attempt->visits->workload.services.count > 0)
        return;
    for (size_t i = 0; i < attempt->count; i++) {
        inside_s += attempt->results[i].usage.user_s + attempt->results[i].usage.sys_s;
        fixture->wall_s += attempt->results[i].wall_s;
    }
    fixture->inside_cpu_s += inside_s;
    fixture->outside_cpu_s += attempt->overall.machine_busy_s - inside_s - own_share_s;
}

bool attempt_finish(struct attempt *attempt, uint32_t number, struct error *err)
{
    const uint32_t case_index =
        (uint32_t)(attempt->visits->fixture->first_case + attempt->case_index);

    for (size_t i = 0; i < attempt->count; i++) {
        struct visit *visit = &attempt->visits[i];
        struct trial_outcome outcome = {.units = 1};
        const bool ok = read_job(attempt, i, &outcome, err);

        attempt->units = outcome.units;
        if (ok && number > 0)
            *VEC_ADD(&visit->record->trials) =
                (struct trial_record){case_index, number, outcome.readings};
        else
            readings_release(&outcome.readings);
        if (!ok) {
            attempt_abandon(attempt);
            return blame(attempt, visit, err);
        }
    }
    if (number > 0)
        account_for_cpu(attempt);
    for (size_t i = 0; i < attempt->count; i++) {
        if (!steps_cleanup(&attempt->visits[i].workload, case_of(attempt), err))
            return blame(attempt, &attempt->visits[i], err);
    }
    return true;
}

void attempt_abandon(struct attempt *attempt)
{
    struct error ignored;

    for (size_t i = 0; i < attempt->described; i++)
        steps_cleanup(&attempt->visits[i].workload, case_of(attempt), &ignored);
}

void attempt_release(struct attempt *attempt)
{
    for (size_t i = 0; i < attempt->count; i++) {
        job_release(&attempt->trials[i].job);
        job_result_release(&attempt->results[i]);
    }
    free(attempt->trials);
    free(attempt->results);
    *attempt = (struct attempt){0};
}

bool trial_run_alone(struct visit *visit, size_t case_index, uint32_t number, struct error *err)
{
    SCOPED(attempt_release) struct attempt attempt = {0};

    return attempt_prepare(&attempt, visit, 1, case_index, err) &&
           attempt_run(&attempt, TURNS_WHOLE, 0, err) && attempt_finish(&attempt, number, err);
}

bool trials_can_run_in_series(const struct fixture *fixture)
{
    const struct workload_spec *spec = fixture->workload.spec;

    return spec->command.count > 0 && fixture->workload.basis != BASIS_INSTRUCTIONS &&
           !spec->setup && !spec->prepare && !spec->cleanup && !spec->read &&
           spec->metrics.count == 0;
}

bool trials_run_in_series(const struct series_entry *entries, size_t count, size_t case_index,
                          struct error *err)
{
    SCOPED(mem_free) struct attempt *attempts = mem_new(count, sizeof *attempts);
    SCOPED(mem_free) struct job *jobs = mem_new(count, sizeof *jobs);
    SCOPED(mem_free) struct job_result *results = mem_new(count, sizeof *results);
    struct turns_result overall = {0};
    size_t prepared = 0;
    bool ok = count > 0;

    for (; ok && prepared < count; prepared++) {
        ok = attempt_prepare(&attempts[prepared], entries[prepared].visit, 1, case_index, err);
        jobs[prepared] = attempts[prepared].trials[0].job;
    }
    ok = ok && (link_run(fixture_of(attempts)->link, jobs, count, NULL, results, &overall, err) ||
                blame(attempts, count == 1 ? attempts->visits : NULL, err));
    for (size_t i = 0; i < prepared; i++) {
        attempts[i].results[0] = results[i];
        attempts[i].overall.machine_busy_s = overall.machine_busy_s / (double)count;
        ok = ok && attempt_finish(&attempts[i], entries[i].number, err);
        attempt_release(&attempts[i]);
    }
    return ok;
}
