/* Reads a variant's whole command line as its kernel will, and refuses a setting that loses. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "kernel/cmdline.h"
#include "kernel/image.h"
#include "mitigation/snapshot/kconfig.h"
#include "mitigation/state/parameters.h"
#include "mitigation/state/vectors.h"
#include "mitigation/switch/boot.h"

struct line {
    const struct planning *planning;
    enum arch arch;
    struct strlist words;
    char *release; /* of the variant's kernel; or NULL */
    enum answer has_vectors;
    struct umbrella umbrella;
};

static void line_release(struct line *line)
{
    strlist_release(&line->words);
    free(line->release);
}

bool boot_is_vendors(const struct planning *planning, const struct mitigation *row)
{
    return words_contain("ibrs ibpb", row->id) && evidence_knob_path(planning->found, row);
}

void boot_find_obstacles(const struct planning *planning, const struct mitigation *row, bool on,
                         const char *word, struct strlist *out)
{
    /* retbleed=force only pretends that the CPU is affected, and leaves an earlier "off" be.
     * Linux 5.10 does not know slab_merge. */
    const bool overrides = word && !words_contain("retbleed=force slab_merge", word);

    for (size_t i = 0; i < planning->usual.count; i++) {
        const char *usual = planning->usual.items[i];

        if (parameter_asks(usual, row, planning->state.arch) == (on ? STATE_OFF : STATE_ON) &&
            (!overrides || parameter_is_final(usual)))
            strlist_intern(out, usual);
    }
}

static void learn_kernel(const char *kernel, struct line *line)
{
    const struct planning *planning = line->planning;
    SCOPED(kernel_image_release) struct kernel_image image = {0};
    struct error unreadable;

    if (!kernel || !planning->other_kernels) {
        line->release = text_copy(evidence_file(planning->found, KEY_RELEASE));
        line->has_vectors = vectors_exist(planning->found);
        return;
    }
    if (kernel_installed_release(kernel))
        line->release = text_copy(kernel_installed_release(kernel));
    else if (kernel_image_read(kernel, &image, &unreadable))
        line->release = text_copy(image.release);
    line->has_vectors = line->arch == ARCH_ARM64 ? ANSWER_NO : vectors_in_release(line->release);
}

static void line_make(const struct planning *planning, const struct recipe *recipe,
                      struct line *out)
{
    *out = (struct line){planning, planning->state.arch};
    for (size_t i = 0; i < planning->usual.count; i++) {
        if (!strlist_find(&recipe->dropped, planning->usual.items[i], NULL))
            strlist_add(&out->words, planning->usual.items[i]);
    }
    cmdline_split(recipe->append, &out->words);
    out->umbrella = umbrella_of(&out->words);
    learn_kernel(recipe->goal->kernel, out);
}

/* The word that decides, borrowed, if it asks that of the id; else NULL. */
static const char *word_asking(const struct line *line, const char *id, enum state state)
{
    size_t at;

    return parameters_ask(&line->words, catalogue_find(id), line->arch, &at) == state
               ? line->words.items[at]
               : NULL;
}

/* `word`, if it is the last of its name; else NULL. */
static const char *in_force(const struct line *line, const char *word)
{
    for (size_t i = line->words.count; i-- > 0;) {
        if (cmdline_same_name(line->words.items[i], word))
            return cmdline_same_word(line->words.items[i], word) ? word : NULL;
    }
    return NULL;
}

static bool is_from(const struct line *line, long major, long minor)
{
    return release_from(line->release, major, minor) == ANSWER_YES;
}

static bool is_before(const struct line *line, long major, long minor)
{
    return release_from(line->release, major, minor) == ANSWER_NO;
}

/* Whether mitigations= wins even against the row's own parameter. */
static bool umbrella_overrules(const struct line *line, const struct mitigation *row)
{
    if (!line->umbrella.all_off || !line->release)
        return false;
    if (text_equal(row->id, "pti"))
        return line->arch != ARCH_ARM64 && is_from(line, 6, 7) && line->has_vectors == ANSWER_NO;
    return line->has_vectors == ANSWER_NO;
}

static const char *umbrella_against(const struct line *line, const struct mitigation *row)
{
    const char *own = word_asking(line, row->id, STATE_ON);
    /* These two pretend that the CPU is affected, and leave the rest to the vectors. */
    const bool is_explicit =
        (own && !words_contain("retbleed=force vmscape=force", own)) ||
        word_asking(line, row->id, STATE_OPT_IN) ||
        (text_equal(row->id, "stibp") && word_asking(line, "ibpb", STATE_OPT_IN));
    const unsigned on = row->vectors & ~line->umbrella.vectors_off;
    const bool is_unserved = line->has_vectors != ANSWER_YES ? line->umbrella.all_off
                             : text_equal(row->id, "stibp")
                                 ? !(on & VECTORS_PEER) || !(on & VECTOR_CROSS_THREAD)
                                 : !on;

    if (!row->vectors || !(is_explicit ? umbrella_overrules(line, row) : is_unserved))
        return NULL;
    for (size_t i = line->words.count; i-- > 0;) {
        struct umbrella alone = {0};

        umbrella_add(&alone, line->words.items[i]);
        if (alone.vectors_off & row->vectors)
            return line->words.items[i];
    }
    return NULL;
}

static const char *parent_against(const struct line *line, const struct mitigation *row)
{
    if (!row->parent ||
        (text_equal(row->id, "retbleed") && !evidence_cpu_is_intel(line->planning->found)))
        return NULL;

    const char *off = word_asking(line, row->parent, STATE_OFF);
    /* The others go off only where v2's own parameter says so. */
    if (off || !words_contain("its retbleed", row->id) ||
        word_asking(line, "retpoline", STATE_ON) || word_asking(line, "ibrs", STATE_ON))
        return off;
    return umbrella_against(line, catalogue_find(row->parent));
}

/* Parameters of one row that decide another. */
static const char *neighbour_against(const struct line *line, const struct mitigation *row, bool on)
{
    static const struct {
        const char *word, *ids;
        bool turns_on;
    } effects[] = {
        {"spectre_v2=on", "ibpb stibp", true},
        {"spectre_v2=retpoline,lfence", "its"},
        {"spectre_v2=eibrs,lfence", "its"},
        {"nosmt", "stibp"},
        {"nosmt=force", "stibp"},
    };

    for (size_t i = 0; i < COUNT_OF(effects); i++) {
        if (effects[i].turns_on != on && words_contain(effects[i].ids, row->id) &&
            in_force(line, effects[i].word))
            return effects[i].word;
    }
    if (on && text_starts(row->id, "init_on_") &&
        kconfig_enabled(line->planning->found, "PAGE_POISONING") != ANSWER_NO)
        return word_asking(line, "page_poison", STATE_ON);
    if (on)
        return NULL;
    /* These win in either order. */
    if (text_equal(row->id, "pti") && is_before(line, 6, 7))
        return in_force(line, "pti=on");
    if (text_equal(row->id, "l1tf") && is_before(line, 6, 13) &&
        !in_force(line, "kvm-intel.vmentry_l1d_flush=never"))
        return in_force(line, "mitigations=auto,nosmt");
    for (size_t i = 0; i < catalogue_count(); i++) {
        if (text_equal(catalogue_at(i)->forces, row->id))
            return word_asking(line, catalogue_at(i)->id, STATE_ON);
    }
    return NULL;
}

/* Borrowed, or NULL. */
static const char *word_against(const struct line *line, const struct mitigation *row, bool on)
{
    const char *word = neighbour_against(line, row, on);

    if (!word)
        word = word_asking(line, row->id, on ? STATE_OFF : STATE_ON);
    if (word || !on || row->kind == KIND_VECTOR)
        return word;
    return (word = parent_against(line, row)) ? word : umbrella_against(line, row);
}

static bool advise(const struct line *line, const char *word, struct error *err)
{
    if (strlist_find(&line->planning->usual, word, NULL))
        return error_hint(err,
                          "The machine always boots with that. Take it out of its boot loader's "
                          "configuration, and list the individual switches instead.");
    return error_hint(err, "%s",
                      is_umbrella_word(word)
                          ? "Leave that out, and list the individual switches instead."
                          : "Switch them together, or name only one.");
}

static bool check_vectors_exist(const struct line *line, const char *what, struct error *err)
{
    SCOPED(mem_free) char *why = vectors_missing(line->release);

    return line->has_vectors != ANSWER_NO ||
           error_set(err, ERROR_STATE, "cannot switch %s: %s", what, why);
}

static bool check_setting(const struct line *line, const struct recipe *recipe,
                          const struct strpair *via, struct error *err)
{
    const struct mitigation *row = catalogue_find(via->key);
    const bool on = wanted_state(&recipe->settings, row->id) == STATE_ON;
    const bool by_process = text_equal(via->value, process_switches.name);

    if (row->kind == KIND_VECTOR && !check_vectors_exist(line, row->id, err))
        return false;
    if (text_equal(via->value, knob_switches.name) || (by_process && row->kind != KIND_CPU))
        return true;

    const char *word = word_against(line, row, on);
    /* Where the machine is in that state in spite of the word, the kernel knows better. */
    if (!word ||
        (!recipe->append && !line->planning->other_kernels && !recipe->dropped.count && by_process))
        return true;
    error_record(err, ERROR_STATE, "%s cannot be %s while it boots with %s, which %s", row->id,
                 on ? "on" : "off", word,
                 !on          ? "turns it on"
                 : by_process ? "takes it away from every process"
                              : "overrides its switch");
    return advise(line, word, err);
}

/* An appended parameter that has nothing to change here is harmless, and only left unverified. */
static bool check_appended(const struct line *line, const struct strlist *own,
                           const struct finding *finding, struct error *err)
{
    const struct mitigation *row = finding->row;
    size_t at;
    const enum state asked = parameters_ask(own, row, line->arch, &at);

    if (asked != STATE_ON && asked != STATE_OFF)
        return true;

    const char *word = own->items[at];
    if (row->kind == KIND_VECTOR)
        return !strstr(word, row->id) || check_vectors_exist(line, row->id, err);
    /* Each of stibp's words is also ibpb's, and counts if that follows. */
    if (finding->fixed || finding->state == STATE_UNKNOWN || text_equal(row->id, "stibp") ||
        (finding->exposure == EXPOSURE_NOT_AFFECTED &&
         !text_equal(word, mitigation_boot_switch(row, line->arch)->force)))
        return true;

    const char *winner = word_against(line, row, asked == STATE_ON);
    if (!winner)
        return true;
    error_record(err, ERROR_STATE, "%s cannot turn %s %s: %s overrides it on Linux %s", word,
                 row->id, state_name(asked), winner,
                 line->release ? line->release : "of any release");
    return advise(line, winner, err);
}

/* mitigations=auto looks as if it brought everything back. */
static bool check_umbrella(const struct line *line, const struct recipe *recipe,
                           const struct strlist *own, struct error *err)
{
    const struct umbrella usual = umbrella_of(&line->planning->usual);

    if (line->has_vectors != ANSWER_YES || !strlist_find(own, "mitigations=auto", NULL) ||
        !(usual.vectors_off & line->umbrella.vectors_off & ~umbrella_of(own).vectors_off) ||
        text_equal(recipe->goal->append, recipe->first->append))
        return true;
    error_record(err, ERROR_STATE,
                 "mitigations=auto cannot turn back on the attack vectors that the "
                 "machine's own mitigations= turns off");
    return error_hint(
        err, "Set them on instead, as in --set user_kernel=on; 'ktoll status' lists them.");
}

bool recipe_check_line(const struct planning *planning, const struct recipe *recipe,
                       struct error *err)
{
    SCOPED(line_release) struct line line = {0};
    SCOPED(strlist_release) struct strlist own = {0};

    if (!recipe->via.count && !recipe->append)
        return true;
    line_make(planning, recipe, &line);
    for (size_t i = 0; i < recipe->via.count; i++) {
        if (!check_setting(&line, recipe, &recipe->via.items[i], err))
            return false;
    }
    cmdline_split(recipe->goal->append, &own);
    for (size_t i = 0; own.count && i < planning->state.findings.count; i++) {
        if (!check_appended(&line, &own, &planning->state.findings.items[i], err))
            return false;
    }
    return check_umbrella(&line, recipe, &own, err);
}
