#include "rounds/visit/timing.h"

#include "base/text.h"

#define NOTE_FALLBACK "slice-fallback"

static const double default_turn_s = 0.02;
static const char not_asked[] = "--slice was not given";
static const char cannot_coexist[] = "variants that need a knob or a boot cannot run side by side";

static enum slicing slicing_of(const struct fixture *fixture)
{
    return fixture->workload.spec->ops->slicing;
}

/* A paused guest notices nothing, so whatever runs in it can take turns. */
static bool are_turns_wanted(const struct fixture *fixture)
{
    const double slice_s = fixture->spec->slice_s;

    return slice_s > 0 || (slice_s == 0 && (fixture->switching->boots ||
                                            slicing_of(fixture) >= SLICING_BY_DEFAULT));
}

static enum timing_method method_of_turns(const struct fixture *fixture)
{
    if (fixture->switching->boots)
        return TIMING_GUESTS;
    if (slicing_of(fixture) == SLICING_WITH_SERVICE)
        return TIMING_SERVED;
    return slicing_of(fixture) == SLICING_PACED ? TIMING_PACED : TIMING_SLICED;
}

/* Memory may be short now and not then, or the reverse, but a case keeps to one method. */
static void keep_method(struct fixture *fixture, size_t index, const struct host_record *record,
                        uint32_t round)
{
    SCOPED(mem_free)
    char *key = text_format(HOST_FACT_TURNS "%zu", fixture->workload.first_case + index);
    const char *reason = timing_choose(fixture, index).reason;
    const bool took_turns = strmap_get(&record->facts, key) != NULL;
    /* Release 0.1.0 did not record them, and had none for servers and guests. */
    const bool is_known = strmap_get(&record->facts, HOST_FACT_TURNS_RECORDED) ||
                          method_of_turns(fixture) >= TIMING_SERVED;

    if (reason && took_turns)
        timing_rule_out_turns(fixture, index, round, reason);
    else if (!reason && !took_turns && is_known)
        text_assign(&fixture->cases[index].unfit_for_turns, "the run began with whole runs");
}

void timing_begin(struct fixtures *fixtures, const struct target *target,
                  const struct host_record *record, bool has_samples, uint32_t round)
{
    const struct sibling_ops *siblings = target->ops->siblings;

    for (struct fixture *fixture = fixtures->items; fixture < fixtures->items + fixtures->count;
         fixture++) {
        fixture->has_samples = has_samples;
        fixture->guests_obstacle =
            siblings ? siblings->why_not(target, fixture->switching->count) : cannot_coexist;
        for (size_t i = 0; has_samples && i < fixture->workload.case_count; i++)
            keep_method(fixture, i, record, round);
    }
}

/* Why the fixture cannot take turns, whatever its jobs do; or NULL. */
static const char *obstacle(const struct fixture *fixture)
{
    const struct workload_spec *spec = fixture->workload.spec;
    const struct switching *switching = fixture->switching;

    if (switching->count == 1)
        return "there is only one variant";
    if (switching->boots)
        return fixture->guests_obstacle;
    if (slicing_of(fixture) == SLICING_NEVER)
        return "it cannot be sliced";
    if (switching->has_cookies)
        return "while any process has a core-scheduling cookie, all others pay for it too";
    if (!switching->can_coexist)
        return cannot_coexist;
    if (spec->setup && !spec->server)
        return "what --setup starts cannot run beside its own copy";
    if (fixture->workload.slots == 1)
        return fixture->workload.why_one_slot ? fixture->workload.why_one_slot
                                              : "there is no room for the variants side by side";
    if (spec->times_itself)
        return "a command that measures itself would count the time for which it was frozen";
    for (size_t i = 0; slicing_of(fixture) != SLICING_PACED && i < switching->count; i++) {
        if (switching->recipes[i].switches[SWITCH_INDIRECT_BRANCH] == SWITCH_ON)
            return "with ibpb on, every turn would add a barrier that a lone process never meets";
    }
    return NULL;
}

struct timing timing_choose(const struct fixture *fixture, size_t case_index)
{
    const struct workload_fixture *workload = &fixture->workload;
    const double slice_s = fixture->spec->slice_s;
    const char *reason = slice_s < 0 ? "--slice is off" : obstacle(fixture);

    if (!reason && !are_turns_wanted(fixture))
        reason = not_asked;
    if (!reason && workload->spec->ops->why_not_turns)
        reason = workload->spec->ops->why_not_turns(workload, &workload->cases[case_index],
                                                    fixture->switching->boots);
    if (!reason)
        reason = fixture->cases[case_index].unfit_for_turns;
    if (!reason)
        return (struct timing){method_of_turns(fixture),
                               .turn_s = slice_s > 0 ? slice_s : default_turn_s};
    const bool alternates = workload->slots > 1 && (fixture_trials(fixture, case_index) > 1 ||
                                                    workload->takes_short_trials);

    return (struct timing){alternates ? TIMING_ALTERNATING : TIMING_APART, reason};
}

uint32_t timing_trials(const struct fixture *fixture, size_t case_index)
{
    /* In turns, most of the noise that is left comes with each start of a server, as in where its
     * pages lie. More rounds tell more than more trials. */
    if (!fixture->spec->trials && timing_choose(fixture, case_index).method == TIMING_SERVED)
        return 1;
    return fixture_trials(fixture, case_index);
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
    struct case_state *state = &fixture->cases[case_index];

    state->owes_swap = fixture->has_samples && method_of_turns(fixture) == TIMING_SERVED;
    fixture_name_case(fixture, case_index, &what);
    if (fixture->has_samples)
        notes_add_for_case(
            fixture->workload.notes, fixture->workload.first_case + case_index, NOTE_TURNS_ENDED,
            "Turns ended in round %u of %s. A trial that ends them is left out, and "
            "may have held a stall that is part of the cost. Repeat with --slice off.",
            round, buf_str(&what));
    if (fixture->has_samples && !state->owes_swap)
        buf_printf(&what, " from round %u on, after slices", round);
    else
        buf_puts(&what, ", not slices");
    notes_add(fixture->workload.notes, NOTE_FALLBACK, "Whole runs were used for %s: %s.",
              buf_str(&what), why);
    text_assign(&state->unfit_for_turns, why);
}

static void record_case(const struct fixture *fixture, size_t index, struct host_record *record)
{
    const struct timing timing = timing_choose(fixture, index);
    const struct workload_spec *spec = fixture->workload.spec;
    const struct case_state *state = &fixture->cases[index];
    const bool has_guests = fixture->guests_obstacle != cannot_coexist &&
                            fixture->workload.basis != BASIS_INSTRUCTIONS &&
                            fixture->switching->count > 1;
    const bool is_missed =
        fixture->spec->slice_s > 0 ||
        (are_turns_wanted(fixture) && (fixture->switching->can_coexist || has_guests));
    SCOPED(mem_free)
    char *key = text_format(HOST_FACT_TURNS "%zu", fixture->workload.first_case + index);
    SCOPED(mem_free)
    char *unit_key = text_format(HOST_FACT_UNIT "%zu", fixture->workload.first_case + index);

    if (spec->units || spec->recipe)
        strmap_set(&record->facts, unit_key, spec->units ? "unit" : spec->ops->unit_of_work);
    if (timing.reason)
        strmap_remove(&record->facts, key);
    else if (state->in_turns)
        strmap_set(&record->facts, key, state->in_turns);
    if (!timing.reason && timing.method != TIMING_PACED)
        strmap_setf(&record->facts, HOST_FACT_SLICE, "%g", timing.turn_s);
    else if (timing.reason == not_asked)
        strmap_set(&record->facts, HOST_FACT_SLICEABLE, "yes");
    else if (timing.reason && is_missed && !state->unfit_for_turns)
        notes_add(&record->notes, NOTE_FALLBACK, "Whole runs were used for %s, not slices: %s.",
                  spec->ops->name, timing.reason);
}

void timing_record(const struct fixtures *fixtures, struct host_record *record)
{
    strmap_remove(&record->facts, HOST_FACT_SLICE);
    strmap_set(&record->facts, HOST_FACT_TURNS_RECORDED, "yes");
    for (size_t f = 0; f < fixtures->count; f++) {
        for (size_t i = 0; i < fixtures->items[f].workload.case_count; i++)
            record_case(&fixtures->items[f], i, record);
    }
}
