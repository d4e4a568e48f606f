#include <string.h>

#include "base/text.h"
#include "kernel/cmdline.h"
#include "mitigation/snapshot/evidence.h"
#include "mitigation/state/parameters.h"
#include "mitigation/switch/switches.h"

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

/* Red Hat's, Oracle's and Ubuntu's kernels of 2018 have parameters of their own. */
static bool is_vendor_switch(const struct planning *planning, const struct mitigation *row)
{
    return (text_equal(row->id, "ibrs") || text_equal(row->id, "ibpb")) &&
           evidence_knob_path(planning->found, row);
}

static bool cpu_can(const struct planning *planning, const struct finding *finding,
                    struct error *err)
{
    const char *id = finding->row->id;
    const char *cpuinfo = evidence_file(planning->found, PATH_CPUINFO);

    /* These ids are also the flags' names. A kernel that knows nothing of one hides its flag. */
    if (finding->state != STATE_OFF || !words_contain("ibrs ibpb stibp ssbd", id))
        return true;
    if (evidence_cpu_flag(planning->found, id) == ANSWER_NO &&
        !is_vendor_switch(planning, finding->row))
        return error_set(err, ERROR_STATE, "this CPU lacks it (cpuinfo has no flag %s)", id);
    if (text_equal(id, "ibrs") && cpuinfo && strstr(cpuinfo, "AuthenticAMD") &&
        !has_flag(planning, "ibrs_enhanced"))
        return error_set(err, ERROR_STATE, "the kernel uses plain IBRS only on Intel CPUs");
    return true;
}

static bool runs_intel_eibrs(const struct planning *planning)
{
    const struct finding *ibrs = state_find(&planning->state, "ibrs");
    const char *cpuinfo = evidence_file(planning->found, PATH_CPUINFO);

    return ibrs && strstr(ibrs->mode, "Enhanced") && cpuinfo && strstr(cpuinfo, "GenuineIntel");
}

static bool reaches(const struct planning *planning, const struct finding *finding, bool on,
                    struct error *err)
{
    const struct boot_switch *boot = switch_of(planning, finding->row);
    const bool known = !planning->other_kernels && finding->state != STATE_UNKNOWN;

    if (finding->state == (on ? STATE_ON : STATE_OFF))
        return true;
    if (on && finding->exposure == EXPOSURE_NOT_AFFECTED && !boot->force)
        return error_set(err, ERROR_STATE,
                         "this CPU is not affected, and the kernel cannot be made to use it (%s)",
                         finding->evidence);
    if (on && text_equal(finding->row->id, "retbleed") && runs_intel_eibrs(planning))
        return error_set(
            err, ERROR_STATE,
            "enhanced IBRS does its work here, so only the kernel's words would change");
    if (on && !cpu_can(planning, finding, err))
        return false;
    if (known && finding->fixed)
        return error_set(err, ERROR_STATE, "no parameter changes it here (%s)", finding->evidence);
    if (known && !(on ? boot->on : boot->off))
        return error_set(err, ERROR_STATE, "it is %s (%s), and no parameter turns it back %s",
                         state_name(finding->state), finding->evidence, on ? "on" : "off");
    return true;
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

/* The machine's own word for a mitigation that runs, so that "on" keeps its mode; or NULL. */
static const char *usual_word(const struct planning *planning, const struct finding *finding)
{
    const struct boot_switch *boot = switch_of(planning, finding->row);

    for (size_t i = planning->usual.count; finding->state == STATE_ON && boot->on && i-- > 0;) {
        const char *word = planning->usual.items[i];
        const enum state asked = parameter_asks(word, finding->row, planning->state.arch);

        if (asked != STATE_UNKNOWN || cmdline_same_name(word, boot->on))
            return asked == STATE_OFF ? NULL : word;
    }
    return NULL;
}

/* NULL where the kernel's default is what is wanted. */
static const char *word_for(const struct planning *planning, const struct strmap *wanted,
                            const struct finding *finding, bool on)
{
    const struct mitigation *row = finding->row;
    const struct boot_switch *boot = switch_of(planning, row);

    if (is_vendor_switch(planning, row))
        return on ? NULL : text_equal(row->id, "ibrs") ? "noibrs" : "noibpb";
    if (text_equal(row->group, "spectre_v2") &&
        (strmap_get(wanted, "ibrs") || strmap_get(wanted, "retpoline")))
        return defence_word(planning, wanted);
    if (text_equal(row->group, "spectre_v2_user"))
        return user_word(wanted);
    if (!on)
        return boot->off;
    if (usual_word(planning, finding))
        return usual_word(planning, finding);
    return finding->exposure == EXPOSURE_NOT_AFFECTED && boot->force ? boot->force : boot->on;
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

        if (!text_equal(other->row->group, "verw") || other->state != STATE_ON || other->fixed ||
            asked == STATE_OFF)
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

static bool add_words(const struct planning *planning, const struct strmap *wanted,
                      const struct finding *finding, struct strlist *words, struct error *err)
{
    const bool on = wanted_state(wanted, finding->row->id) == STATE_ON;
    const char *word = word_for(planning, wanted, finding, on);

    if (on && !check_couplings(planning, wanted, finding->row, err))
        return false;
    if (word)
        strlist_add(words, word);
    add_notes(planning, finding, on, word);
    return on || !text_equal(finding->row->group, "verw") ||
           drop_buffer_clear(planning, wanted, finding, words, err);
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
    SCOPED(strlist_release) struct strlist appended = {0}, switches = {0};

    cmdline_split(recipe->goal->append, &appended);
    for (size_t i = 0; i < wanted->count; i++) {
        const struct finding *finding = state_find(&planning->state, wanted->items[i].key);
        const bool on = text_equal(wanted->items[i].value, "on");
        SCOPED(strlist_release) struct strlist words = {0};
        SCOPED(buf_release) struct buf action = {0};

        if (!check_against_append(planning, &appended, finding->row, on, err) ||
            !add_words(planning, wanted, finding, &words, err))
            return false;
        strlist_join(&action, &words, " ");
        strmap_set(&recipe->actions, finding->row->id, buf_str(&action));
        for (size_t w = 0; w < words.count; w++)
            strlist_intern(&switches, words.items[w]);
    }
    join_append(recipe->goal->append, &switches, recipe);
    return true;
}

const struct switch_kind boot_switches = {
    VIA_BOOT, "boot", "--target qemu, or --boot with --allow-reboot", exists, reaches, apply};
