#include "rounds/timing.h"

#include "base/text.h"

#define NOTE_FALLBACK "slice-fallback"

static const double default_turn_s = 0.02;
static const char not_asked[] = "--slice was not given";

static enum slicing slicing_of(const struct fixture *fixture)
{
    return fixture->workload.spec->ops->slicing;
}

static bool are_turns_wanted(const struct fixture *fixture)
{
    const double slice_s = fixture->spec->slice_s;

    return slice_s > 0 || (slice_s == 0 && slicing_of(fixture) >= SLICING_BY_DEFAULT);
}

/* Why the fixture cannot take turns, whatever its jobs do; or NULL. */
static const char *obstacle(const struct fixture *fixture)
{
    const struct workload_spec *spec = fixture->workload.spec;
    const struct switching *switching = fixture->switching;

    if (slicing_of(fixture) == SLICING_NEVER)
        return "it cannot be sliced";
    if (switching->count == 1)
        return "there is only one variant";
    if (!switching->can_coexist)
        return "variants that need a knob or a boot cannot run side by side";
    if (spec->setup)
        return "what --setup starts cannot run beside its own copy";
    if (fixture->workload.slots == 1)
        return "there is no room for the variants side by side";
    if (spec->read || spec->metrics.count > 0)
        return "a command that measures itself would count the time for which it was frozen";
    for (size_t i = 0; slicing_of(fixture) != SLICING_PACED && i < switching->count; i++) {
        if (switching->recipes[i].switches[SWITCH_INDIRECT_BRANCH] == SWITCH_ON)
            return "with ibpb on, every turn would add a barrier that a lone process never meets";
    }
    return NULL;
}

struct timing timing_choose(const struct fixture *fixture, size_t case_index)
{
    const double slice_s = fixture->spec->slice_s;
    const char *reason = obstacle(fixture);

    if (!reason && !are_turns_wanted(fixture))
        reason = slice_s < 0 ? "--slice is off" : not_asked;
    if (!reason)
        reason = fixture->cases[case_index].unfit_for_turns;
    if (!reason)
        return (struct timing){slicing_of(fixture) == SLICING_PACED ? TIMING_PACED : TIMING_SLICED,
                               .turn_s = slice_s > 0 ? slice_s : default_turn_s};
    const bool alternates =
        fixture->workload.slots > 1 &&
        (fixture_trials(fixture, case_index) > 1 || fixture->workload.takes_short_trials);

    return (struct timing){alternates ? TIMING_ALTERNATING : TIMING_APART, reason};
}

bool timing_needs_all_open(const struct fixture *fixture)
{
    for (size_t i = 0; i < fixture->workload.case_count; i++) {
        if (timing_choose(fixture, i).method != TIMING_APART)
            return true;
    }
    return false;
}

void timing_rule_out_turns(struct fixture *fixture, size_t case_index, uint32_t round,
                           const char *why)
{
    SCOPED(buf_release) struct buf what = {0};

    fixture_name_case(fixture, case_index, &what);
    if (fixture->has_samples)
        buf_printf(&what, " from round %u on, after slices", round);
    else
        buf_puts(&what, ", not slices");
    notes_add(fixture->workload.notes, NOTE_FALLBACK, "Whole runs were used for %s: %s.",
              buf_str(&what), why);
    text_assign(&fixture->cases[case_index].unfit_for_turns, why);
}

static void record_case(const struct fixture *fixture, size_t index, struct host_record *record)
{
    const struct timing timing = timing_choose(fixture, index);
    const bool is_missed = fixture->spec->slice_s > 0 ||
                           (are_turns_wanted(fixture) && fixture->switching->can_coexist);

    if (timing.method == TIMING_SLICED)
        strmap_setf(&record->facts, HOST_FACT_SLICE, "%g", timing.turn_s);
    else if (timing.reason == not_asked)
        strmap_set(&record->facts, HOST_FACT_SLICEABLE, "yes");
    else if (timing.reason && is_missed && !fixture->cases[index].unfit_for_turns)
        notes_add(&record->notes, NOTE_FALLBACK, "Whole runs were used for %s, not slices: %s.",
                  fixture->workload.spec->ops->name, timing.reason);
}

void timing_record(const struct fixtures *fixtures, struct host_record *record)
{
    strmap_remove(&record->facts, HOST_FACT_SLICE);
    for (size_t f = 0; f < fixtures->count; f++) {
        for (size_t i = 0; i < fixtures->items[f].workload.case_count; i++)
            record_case(&fixtures->items[f], i, record);
    }
}
