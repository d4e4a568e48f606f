#include "rounds/visit/paused.h"

#include "base/text.h"
#include "rounds/visit/joint_trial.h"
#include "rounds/visit/timing.h"

/* QEMU finishes the requests in flight after it has stopped the guest's clock. The guest sees only
 * the rest of such a wait, so little of it is too much. */
static const double most_disk_wait = 0.01;

bool paused_run(struct visit *visits, size_t count, size_t case_index, uint32_t number,
                struct error *err)
{
    const double turn_s = timing_choose(visits->fixture, case_index).turn_s;
    SCOPED(joint_trial_release) struct joint_trial joint = {0};

    if (!joint_trial_prepare(&joint, visits, count, case_index, err) ||
        !joint_trial_run(&joint, TURNS_WHOLE, turn_s, err))
        return false;
    for (size_t i = 0; i < count && job_succeeded(&joint.results[i]); i++) {
        if (!turn_check_waits(visit_turn_check(&visits[i], case_index), joint.results[i].waiting,
                              most_disk_wait))
            continue;
        SCOPED(mem_free)
        char *why = text_format("'%s' waits for a disk, which goes on while its guest is paused",
                                visits[i].workload.variant);

        timing_rule_out_turns(visits->fixture, case_index, visits->record->round, why);
        return joint_trial_abandon(&joint, err);
    }
    return joint_trial_finish(&joint, number, err);
}
