#include "rounds/visit/watched.h"

#include "rounds/visit/refusals.h"

/* Many programs hold an idle socket, to a name service say. One that leaves work to its peer either
 * waits for it or has it run alongside. */
static const double telling_share = 0.1;

bool watched_run(struct joint_trial *joint, struct visit *visit, size_t case_index,
                 struct error *err)
{
    struct fixture *fixture = visit->fixture;
    SCOPED(buf_release) struct buf name = {0};

    if (!joint_trial_prepare(joint, visit, 1, case_index, err) ||
        !joint_trial_run(joint, TURNS_WATCHED, 0, err) || !joint_trial_finish(joint, 0, err))
        return false;
    const struct job_result *result = joint->results;
    const double outside_s =
        joint->overall.machine_busy_s - result->usage.user_s - result->usage.sys_s;

    fixture->cases[case_index].is_watched = true;
    fixture_name_case(fixture, case_index, &name);
    if (result->outsiders && fixture->switching->changes_processes &&
        (result->waiting > telling_share || outside_s > telling_share * result->wall_s))
        notes_add_for_case(
            fixture->workload.notes, fixture->workload.first_case + case_index, NOTE_OUTSIDE_SERVER,
            "In %s, the command talks to a server that ktoll did not start. A process switch "
            "or --env reached only the client: the server was never switched, and is not "
            "verified. Start it with --server.",
            buf_str(&name));
    return true;
}

bool watched_run_is_due(const struct visit *visit, size_t case_index)
{
    const struct fixture *fixture = visit->fixture;

    return fixture->switching->changes_processes && fixture->workload.spec->command.count > 0 &&
           fixture->workload.basis != BASIS_INSTRUCTIONS && !fixture->cases[case_index].is_watched;
}

bool watched_run_is_urgent(const struct visit *visit, size_t case_index)
{
    const struct fixture *fixture = visit->fixture;
    const double least_s = 0.01 + telling_share * fixture->wall_s;

    return watched_run_is_due(visit, case_index) && fixture->switching->switches_processes &&
           (fixture->wall_s - fixture->inside_cpu_s > least_s || fixture->outside_cpu_s > least_s);
}

/* A probe checks each of its calls, and whoever asks for no warm-up wants no untimed runs. */
bool denials_are_due(const struct visit *visit)
{
    const struct workload_spec *spec = visit->fixture->workload.spec;

    return visit->workload.filter && visit->record->round == 1 && visit->half->half == 0 &&
           spec->ops->slicing != SLICING_PACED && spec->warmup != 0;
}

bool denials_look(struct visit *visit, size_t case_index, struct error *err)
{
    const struct fixture *fixture = visit->fixture;
    SCOPED(joint_trial_release) struct joint_trial joint = {0};
    SCOPED(buf_release) struct buf calls = {0};
    struct error later;

    if (!joint_trial_prepare(&joint, visit, 1, case_index, err))
        return false;
    const struct job *job = &joint.trials[0].job;
    const bool ok = !job->filter || refusals_list(fixture, job, &joint.turns, &calls, err);

    if (calls.size)
        notes_add_for_case(fixture->workload.notes, fixture->workload.first_case + case_index,
                           "seccomp-denied",
                           "The seccomp profile of variant '%s' denies calls that the workload "
                           "makes: %s. It goes on without them, so it may do other work.",
                           visit->workload.variant, buf_str(&calls));
    return joint_trial_abandon(&joint, &later) ? ok : error_follow(err, ok, &later);
}
