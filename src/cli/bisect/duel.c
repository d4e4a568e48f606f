#include "cli/bisect/duel.h"

#include <math.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/console.h"
#include "cli/launch.h"
#include "report/model.h"
#include "report/numbers.h"
#include "report/report.h"

enum { MOST_ATTEMPTS = 4 };

static bool add_variant(struct request *request, const char *name, const char *commit,
                        struct error *err)
{
    return request_add(request, "variant", name, err) && request_add(request, "rev", commit, err);
}

/* More rounds would not narrow the noise of the same layouts. */
static bool raise_effort(struct request *request, unsigned doublings, uint32_t rounds,
                         struct error *err)
{
    const struct setting *given = args_find(&request->general, "layouts");
    const struct setting *fixed = args_find(&request->general, "rounds");
    const uint32_t layouts =
        given ? (uint32_t)fmin((double)(given->whole << doublings), SPEC_MOST_LAYOUTS) : 0;

    if (!rounds && fixed && fixed->whole < layouts)
        rounds = layouts;
    if (rounds) {
        args_drop(&request->general, "precision");
        args_drop(&request->general, "budget");
    }
    return (!layouts || request_add(request, "layouts", say("%u", layouts).text, err)) &&
           (!rounds || request_add(request, "rounds",
                                   say("%u", rounds > layouts ? rounds : layouts).text, err));
}

/* With `rounds` 0, for the effort that the user asked for. */
static bool prepare(const struct duel *duel, const char *path, unsigned attempt, uint32_t rounds,
                    struct conduct *run, struct error *err)
{
    SCOPED(launch_release) struct launch launch = {0};
    SCOPED(args_release) struct args args = {0};
    struct request *request = &launch.request;

    if (!args_parse(launch_groups, duel->words, &args, err) ||
        !request_read_flags(&args, request, err))
        return false;
    if (!duel->is_final)
        args_drop(&request->general, "profile");
    if (!add_variant(request, duel->baseline_name, duel->baseline, err) ||
        !add_variant(request, say("%.*s", DUEL_NAME_SIZE, duel->commit).text, duel->commit, err) ||
        !raise_effort(request, attempt - 1 + duel->is_final, rounds, err) ||
        !args_add(&request->general, option_find(launch_groups, "output"), path, NULL, err))
        return false;
    launch_note_command("run", &launch);
    return launch_prepare(&launch, run, err);
}

static bool measure(const struct duel *duel, const char *path, unsigned attempt, uint32_t rounds,
                    struct error *err)
{
    SCOPED(conduct_release) struct conduct run = {0};

    return (access(path, F_OK) == 0 ? launch_reopen(path, &run, err)
                                    : prepare(duel, path, attempt, rounds, &run, err)) &&
           conduct_measure(&run, err);
}

static bool is_finished(const struct dataset *data)
{
    bool finished = data->hosts.count > 0 && !notes_find(&data->notes, NOTE_TARGET_MISSING) &&
                    !notes_find(&data->notes, NOTE_HOST_FAILED);

    for (size_t i = 0; i < data->hosts.count; i++)
        finished = finished && strmap_get(&data->hosts.items[i].facts, HOST_FACT_STOP);
    return finished;
}

static bool reload(const char *path, struct dataset *data, struct error *err)
{
    dataset_release(data);
    return store_load(path, data, err);
}

static bool judge(const struct dataset *data, struct bisect_step *step, struct error *err)
{
    SCOPED(report_release) struct report *report = NULL;

    if (!report_build(data, &(struct report_options){0}, &report, err))
        return false;
    step->result = report->gate == GATE_PASSED   ? STEP_GOOD
                   : report->gate == GATE_FAILED ? STEP_BAD
                                                 : STEP_SKIPPED;
    text_assign(&step->reason, step->result == STEP_SKIPPED ? report->gate_reason : NULL);
    step->rounds = 0;
    for (size_t i = 0; i < data->states.count; i++) {
        if (data->states.items[i].visits / 2 > step->rounds)
            step->rounds = data->states.items[i].visits / 2;
    }
    step->judgement = (struct judgement){0};
    for (size_t i = 0; i < report->analysis.comparisons.count; i++) {
        const struct comparison *one = &report->analysis.comparisons.items[i];

        if (one->primary && (!step->judgement.cost.defined ||
                             one->judgement.cost.value > step->judgement.cost.value))
            step->judgement = one->judgement;
    }
    return true;
}

/* Each attempt is a new experiment: adding rounds until an interval decides would bias it. */
bool duel_decide(const struct duel *duel, struct bisect_step *step, struct dataset *data,
                 struct error *err)
{
    step->result = STEP_SKIPPED;
    for (unsigned attempt = 1; step->result == STEP_SKIPPED && attempt <= MOST_ATTEMPTS;
         attempt++) {
        SCOPED(mem_free)
        char *path = text_format("%s/%.12s-%s-%u.ktoll", duel->folder, duel->commit,
                                 duel->baseline_name, attempt);

        if (attempt > 1)
            console_say("%s Trying %u rounds.", step->reason, 2 * step->rounds);
        if (access(path, F_OK) == 0 && reload(path, data, err) && is_finished(data))
            console_say("This was measured earlier, at %s.",
                        strmap_get(&data->facts, FACT_STARTED));
        else if (!measure(duel, path, attempt, 2 * step->rounds, err) || !reload(path, data, err))
            return false;
        if (!judge(data, step, err))
            return false;
    }
    return true;
}
