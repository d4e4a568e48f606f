#include <string.h>

#include "base/text.h"
#include "kernel/cmdline.h"
#include "mitigation/snapshot/evidence.h"
#include "mitigation/state/parameters.h"
#include "mitigation/state/vectors.h"
#include "mitigation/state/wording.h"
#include "mitigation/switch/boot.h"

static const struct boot_switch *switch_of(const struct planning *planning,
                                           const struct mitigation *row)
{
    return mitigation_boot_switch(row, planning->state.arch);
}

static bool exists(const struct planning *planning, const struct mitigation *row)
{
    return switch_of(planning, row)->on || switch_of(planning, row)->off;
}

static bool has_flag(const struct planning *planning, const char *flag)
{
    return evidence_cpu_flag(planning->found, flag) == ANSWER_YES;
}

static const char *ibrs_word(const struct planning *planning)
{
    return has_flag(planning, "ibrs_enhanced") ? "spectre_v2=eibrs" : "spectre_v2=ibrs";
}

/* Turning one of the two defences off falls back on the other, where this machine has it. */
static const char *defence_word(const struct planning *planning, const struct strmap *wanted)
{
    const enum state ibrs = wanted_state(wanted, "ibrs");
    const enum state retpoline = wanted_state(wanted, "retpoline");
    const struct finding *found_ibrs = state_find(&planning->state, "ibrs");

    if (wanted_state(wanted, "v2") == STATE_OFF || (ibrs == STATE_OFF && retpoline == STATE_OFF))
        return "spectre_v2=off";
    if (ibrs == STATE_ON)
        return retpoline == STATE_ON ? "spectre_v2=eibrs,retpoline" : ibrs_word(planning);
    if (retpoline == STATE_ON || ibrs == STATE_OFF)
        return "spectre_v2=retpoline";
    return found_ibrs && found_ibrs->state == STATE_ON ? ibrs_word(planning) : "spectre_v2=off";
}

static const char *user_word(const struct strmap *wanted)
{
    if (wanted_state(wanted, "stibp") == STATE_ON)
        return "spectre_v2_user=on";
    return wanted_state(wanted, "ibpb") == STATE_ON ? "spectre_v2_user=prctl,ibpb"
                                                    : "spectre_v2_user=off";
}

/* The last of `words` that sets the row, unless it turns it off; or NULL. */
static const char *word_among(const struct planning *planning, const struct strlist *words,
                              const struct mitigation *row)
{
    const char *own = switch_of(planning, row)->on;

    for (size_t i = words->count; own && i-- > 0;) {
        const enum state asked = parameter_asks(words->items[i], row, planning->state.arch);

        if (asked != STATE_UNKNOWN || cmdline_same_name(words->items[i], own))
            return asked == STATE_OFF || asked == STATE_OPT_IN ? NULL : words->items[i];
    }
    return NULL;
}

/* One variant's boot switches, as they are put together. */
struct draft {
    const struct planning *planning;
    const struct strmap *wanted;
    struct strlist appended; /* the user's words */
    struct strlist switches;
    char *vectors; /* the one word for all of them; or NULL */
};

static void draft_release(struct draft *draft)
{
    strlist_release(&draft->appended);
    strlist_release(&draft->switches);
    mem_free(&draft->vectors);
}

/* It runs by default in a mode that its own parameter would replace, and stays on without that. */
static bool is_best_left_alone(const struct draft *draft, const struct finding *finding)
{
    const char *mode = switch_of(draft->planning, finding->row)->mode;
    SCOPED(mem_free) char *degraded = text_format("%s, no microcode", mode ? mode : "");

    if (finding->state != STATE_ON || draft->planning->other_kernels || draft->appended.count ||
        draft->vectors)
        return false;
    if (text_equal(finding->row->id, "stibp"))
        return !strmap_get(draft->wanted, "ibpb");
    return mode && !wording_equal(finding->mode, mode) && !wording_equal(finding->mode, degraded) &&
           !strstr(finding->mode, "attempted");
}

static size_t count_in_group(const struct strmap *wanted, const char *group)
{
    size_t count = 0;

    for (size_t i = 0; i < wanted->count; i++)
        count += group && text_equal(catalogue_find(wanted->items[i].key)->group, group);
    return count;
}

/* The word that the user or the machine turns it on with, so that "on" keeps its mode; or NULL. */
static const char *given_word(const struct draft *draft, const struct finding *finding)
{
    const struct planning *planning = draft->planning;
    const struct mitigation *row = finding->row;
    const bool shares_parameter = text_starts(row->group ? row->group : "", "spectre_v2");
    const char *word = word_among(planning, &draft->appended, row);

    if (!word && (finding->state == STATE_ON || finding->idle))
        word = word_among(planning, &planning->usual, row);
    if (word && shares_parameter &&
        (count_in_group(draft->wanted, row->group) > 1 ||
         (!text_equal(row->id, "v2") &&
          parameter_asks(word, row, planning->state.arch) != STATE_ON)))
        return NULL;
    return word;
}

/* NULL where the kernel's default is what is wanted. */
static const char *word_for(const struct draft *draft, const struct finding *finding, bool on)
{
    const struct planning *planning = draft->planning;
    const struct strmap *wanted = draft->wanted;
    const struct mitigation *row = finding->row;
    const struct boot_switch *boot = switch_of(planning, row);

    if (row->kind == KIND_VECTOR)
        return draft->vectors;
    if (boot_is_vendors(planning, row))
        return on ? NULL : text_equal(row->id, "ibrs") ? "noibrs" : "noibpb";
    const char *given = on ? given_word(draft, finding) : NULL;
    if (given)
        return given;
    if (on && is_best_left_alone(draft, finding))
        return NULL;
    if (text_equal(row->group, "spectre_v2") &&
        (strmap_get(wanted, "ibrs") || strmap_get(wanted, "retpoline")))
        return defence_word(planning, wanted);
    if (text_equal(row->group, "spectre_v2_user"))
        return user_word(wanted);
    if (!on)
        return boot->off;
    return finding->exposure == EXPOSURE_NOT_AFFECTED && boot->force ? boot->force : boot->on;
}

/* No word turns a vector back on, so the usual ones make way for one that says it all. */
static void plan_vectors(struct draft *draft, struct recipe *recipe)
{
    const struct planning *planning = draft->planning;
    const unsigned off = planned_vectors_off(planning, draft->wanted);
    bool sets_any = false;

    for (size_t i = 0; i < draft->wanted->count; i++)
        sets_any |= catalogue_find(draft->wanted->items[i].key)->kind == KIND_VECTOR;
    if (!sets_any)
        return;
    draft->vectors = umbrella_word(off, umbrella_of(&planning->usual).nosmt);
    for (size_t i = 0; i < planning->usual.count; i++) {
        if (is_umbrella_word(planning->usual.items[i]))
            strlist_intern(&recipe->dropped, planning->usual.items[i]);
    }
}

static bool conflict(const char *on, const char *off, const char *why, struct error *err)
{
    error_record(err, ERROR_STATE, "%s cannot be on while %s is off: %s", on, off, why);
    return error_hint(err, "Switch them together, or name only one.");
}

static bool check_couplings(const struct planning *planning, const struct strmap *wanted,
                            const struct mitigation *row, struct error *err)
{
    const bool no_defence =
        wanted_state(wanted, "ibrs") == STATE_OFF && wanted_state(wanted, "retpoline") == STATE_OFF;

    /* retbleed follows v2 on Intel only. */
    if (!text_equal(row->id, "retbleed") && (row->parent || text_equal(row->group, "spectre_v2"))) {
        if (wanted_state(wanted, "v2") == STATE_OFF)
            return conflict(row->id, "v2", "it is a part of v2", err);
        if (no_defence && planning->state.arch == ARCH_X86)
            return conflict(row->id, "each of ibrs and retpoline", "that turns v2 off", err);
    }
    if (text_equal(row->id, "stibp") && wanted_state(wanted, "ibpb") == STATE_OFF)
        return conflict("stibp", "ibpb", "spectre_v2_user=on turns on both", err);
    if (text_equal(row->id, "ibrs") && wanted_state(wanted, "retpoline") == STATE_ON &&
        !has_flag(planning, "ibrs_enhanced"))
        return error_set(err, ERROR_STATE,
                         "only a CPU with enhanced IBRS can use ibrs and retpoline together");
    return true;
}

/* Any member of the group that still needs the buffer clear turns it back on for the others. */
static bool drop_buffer_clear(const struct planning *planning, const struct strmap *wanted,
                              const struct finding *finding, struct strlist *words,
                              struct error *err)
{
    for (size_t i = 0; finding->state == STATE_ON && i < planning->state.findings.count; i++) {
        const struct finding *other = &planning->state.findings.items[i];
        const enum state asked = wanted_state(wanted, other->row->id);
        const bool takes_over =
            other->covered_by && wanted_state(wanted, other->covered_by) == STATE_OFF;
        const bool runs = takes_over || (other->state == STATE_ON && !other->fixed);

        if (!text_equal(other->row->group, "verw") || !runs || asked == STATE_OFF)
            continue;
        if (asked == STATE_ON)
            return conflict(other->row->id, finding->row->id, "they share one buffer clear", err);
        strlist_add(words, other->row->x86.off);
        notes_add(planning->notes, "coupled",
                  "%s=off also turns %s off, since they share one buffer clear.", finding->row->id,
                  other->row->id);
    }
    return true;
}

static bool check_against_append(const struct planning *planning, const struct strlist *appended,
                                 const struct mitigation *row, bool on, struct error *err)
{
    size_t index;
    const enum state asked = parameters_ask(appended, row, planning->state.arch, &index);

    if (asked == (on ? STATE_OFF : STATE_ON))
        return error_set(err, ERROR_USAGE, "--set %s=%s contradicts --append %s; keep one", row->id,
                         on ? "on" : "off", appended->items[index]);
    return true;
}

static void add_notes(const struct planning *planning, const struct finding *finding, bool on,
                      const char *word)
{
    const char *id = finding->row->id;

    if (on && finding->exposure == EXPOSURE_NOT_AFFECTED)
        notes_add(planning->notes, "forced",
                  "This CPU does not need %s, so it is forced. On a CPU that does, its cost may "
                  "differ.",
                  id);
    if (strstr(finding->mode, "no microcode") && finding->exposure == EXPOSURE_VULNERABLE)
        notes_add(planning->notes, "no-microcode",
                  "%s runs here without its microcode, so it does not fully protect, and with the "
                  "microcode it may cost more.",
                  id);
    if (!on && word && text_equal(finding->row->group, "spectre_v2") &&
        text_starts(word, "spectre_v2=") && !text_equal(word, "spectre_v2=off"))
        notes_add(planning->notes, "coupled",
                  "%s=off boots with %s: one defence against Spectre v2 replaces the other.", id,
                  word);
}

static bool add_words(struct draft *draft, const struct finding *finding, bool on,
                      struct recipe *recipe, struct error *err)
{
    const struct planning *planning = draft->planning;
    const struct mitigation *row = finding->row;
    const char *word = word_for(draft, finding, on);
    SCOPED(strlist_release) struct strlist words = {0}, obstacles = {0};
    SCOPED(buf_release) struct buf action = {0};

    strlist_add_all(&words, word, NULL);
    if (on ? !check_couplings(planning, draft->wanted, row, err)
           : text_equal(row->group, "verw") &&
                 !drop_buffer_clear(planning, draft->wanted, finding, &words, err))
        return false;
    add_notes(planning, finding, on, word);
    boot_find_obstacles(planning, row, on, row->kind == KIND_VECTOR ? NULL : word, &obstacles);
    strlist_join(&action, &words, " ");
    for (size_t i = 0; i < words.count; i++)
        strlist_intern(&draft->switches, words.items[i]);
    for (size_t i = 0; i < obstacles.count; i++) {
        strlist_intern(&recipe->dropped, obstacles.items[i]);
        buf_printf(&action, "%s %s",
                   i             ? " and"
                   : action.size ? " in place of"
                                 : "without",
                   obstacles.items[i]);
    }
    strmap_set(&recipe->actions, row->id, buf_str(&action));
    return true;
}

static void remember_mode(const struct planning *planning, const struct finding *finding,
                          struct recipe *recipe)
{
    SCOPED(mem_free) char *mode = finding_describe(finding);

    if (!planning->other_kernels && (finding->state == STATE_ON || finding->state == STATE_OPT_IN))
        strmap_set(&recipe->usual_modes, finding->row->id, mode);
}

/* The switches come last, so that they win; but never behind "--", where init would get them. */
static void join_append(const char *own, const struct strlist *switches, struct recipe *recipe)
{
    SCOPED(cmdline_release) struct cmdline line = {0};

    cmdline_add(&line, own);
    strlist_extend(&line.kernel, switches);
    if (line.kernel.count || line.init.count)
        recipe->append = cmdline_join(&line);
}

static bool apply(const struct planning *planning, const struct strmap *wanted,
                  struct recipe *recipe, struct error *err)
{
    SCOPED(draft_release) struct draft draft = {planning, wanted};

    cmdline_split(recipe->goal->append, &draft.appended);
    plan_vectors(&draft, recipe);
    for (size_t i = 0; i < wanted->count; i++) {
        const struct finding *finding = state_find(&planning->state, wanted->items[i].key);
        const bool on = text_equal(wanted->items[i].value, "on");

        if (!check_against_append(planning, &draft.appended, finding->row, on, err) ||
            !add_words(&draft, finding, on, recipe, err))
            return false;
        if (on)
            remember_mode(planning, finding, recipe);
    }
    join_append(recipe->goal->append, &draft.switches, recipe);
    return true;
}

const struct switch_kind boot_switches = {
    VIA_BOOT, "boot", "--target qemu, or --boot with --allow-reboot", exists, boot_reaches, apply};
