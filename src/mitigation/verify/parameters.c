#include <string.h>

#include "base/text.h"
#include "kernel/cmdline.h"
#include "mitigation/snapshot/evidence.h"
#include "mitigation/state/parameters.h"
#include "mitigation/state/vectors.h"
#include "mitigation/verify/verify.h"

static void prove_word(const struct verification *v, const char *word, const char *evidence,
                       bool verified)
{
    const char *equals = strchr(word, '=');
    SCOPED(mem_free) char *name = text_copy_n(word, strcspn(word, "="));

    proofs_add(v->proofs, name, equals ? equals + 1 : "given", "boot", word, evidence, verified);
}

/* The user may know of a patch that gives it a meaning, so this is no failure. */
static void leave_unverified(const struct verification *v, const char *word)
{
    SCOPED(mem_free) char *nearest = parameter_nearest(word);
    SCOPED(buf_release) struct buf why = {0};

    if (parameter_is_foreign(v->seen, &v->state, word))
        buf_puts(&why, "this kernel ignores it; only some vendors' kernels know it");
    else if (evidence_calls_unknown(v->seen, word))
        buf_puts(&why, "the kernel's log calls it unknown");
    else
        buf_puts(&why, "it is on the command line, but nothing shows its effect");
    if (nearest)
        buf_printf(&why, " (did you mean %s?)", nearest);
    prove_word(v, word, buf_str(&why), false);
}

static bool is_asked_on(const struct verification *v, const struct strlist *words,
                        const struct mitigation *row)
{
    for (size_t i = 0; i < catalogue_count(); i++) {
        if (mitigations_coupled(catalogue_at(i), row) &&
            parameters_ask(words, catalogue_at(i), v->state.arch, NULL) == STATE_ON)
            return true;
    }
    /* KASLR needs it there. */
    return v->state.arch == ARCH_ARM64 && text_equal(row->id, "pti");
}

static bool verify_all_off(const struct verification *v, const char *word, struct error *err)
{
    SCOPED(strlist_release) struct strlist words = {0}, dropped = {0};
    SCOPED(buf_release) struct buf evidence = {0};

    cmdline_split(evidence_file(v->seen, PATH_CMDLINE), &words);
    for (size_t i = 0; i < v->state.findings.count; i++) {
        const struct finding *finding = &v->state.findings.items[i];
        const struct mitigation *row = finding->row;

        if (row->kind != KIND_CPU || !row->vectors ||
            !mitigation_boot_switch(row, v->state.arch)->off || finding->fixed ||
            is_asked_on(v, &words, row))
            continue;
        if (finding->state == STATE_ON || finding->state == STATE_OPT_IN)
            return refute_finding(v, finding, STATE_OFF, word, err);
        if (finding->state == STATE_OFF && finding->exposure == EXPOSURE_VULNERABLE)
            strlist_add(&dropped, row->id);
    }
    buf_puts(&evidence, dropped.count ? "the kernel reports these off: "
                                      : "the kernel reports no mitigation that it turned off");
    strlist_join(&evidence, &dropped, ", ");
    prove_word(v, word, buf_str(&evidence), dropped.count > 0);
    return true;
}

/* Whether earlier words have turned off an attack vector that `word` seems to turn on. */
static bool is_outlasted(const struct verification *v, const char *word)
{
    SCOPED(strlist_release) struct strlist line = {0};
    struct umbrella alone = {0};

    cmdline_split(evidence_file(v->seen, PATH_CMDLINE), &line);
    umbrella_add(&alone, word);
    return !alone.vectors_off && umbrella_of(&line).vectors_off &&
           vectors_exist(v->seen) == ANSWER_YES;
}

static bool verify_umbrella(const struct verification *v, const char *word, struct error *err)
{
    SCOPED(mem_free) char *refusal = evidence_log_line(v->seen, "Unsupported mitigations");
    SCOPED(mem_free) char *vectors = evidence_log_line(v->seen, LOG_VECTORS);
    SCOPED(strlist_release) struct strlist active = {0};
    SCOPED(buf_release) struct buf evidence = {0};

    if (refusal) {
        error_record(err, ERROR_STATE, "the kernel refused %s and kept its defaults (%s)", word,
                     refusal);
        return error_hint(err, "It takes off, auto or auto,nosmt; attack vectors need Linux 6.17.");
    }
    if (text_equal(word, "mitigations=off"))
        return verify_all_off(v, word, err);
    if (is_outlasted(v, word)) {
        prove_word(
            v, word,
            "it cannot turn back on the attack vectors that an earlier mitigations= turned off",
            false);
        return true;
    }
    state_active(&v->state, false, &active);
    buf_puts(&evidence, "the kernel reports these on: ");
    strlist_join(&evidence, &active, ", ");
    if (vectors && strstr(word, "no_"))
        prove_word(v, word, vectors, true);
    else if (active.count &&
             (text_equal(word, "mitigations=auto") || text_equal(word, "mitigations=auto,nosmt")))
        prove_word(v, word, buf_str(&evidence), true);
    else
        leave_unverified(v, word);
    return true;
}

/* One word may speak of several rows. It is idle if none of them can follow it on this machine. */
static bool verify_word(const struct verification *v, const struct strlist *words, size_t at,
                        struct error *err)
{
    const char *word = words->items[at];
    const struct finding *idle = NULL;
    bool known = false, proved = false;

    for (size_t i = 0; i < v->state.findings.count; i++) {
        const struct finding *finding = &v->state.findings.items[i];
        size_t last;
        const enum state asked = parameters_ask(words, finding->row, v->state.arch, &last);

        known |= parameter_asks(word, finding->row, v->state.arch) != STATE_UNKNOWN;
        if (asked == STATE_UNKNOWN || last != at)
            continue;

        const bool unneeded =
            finding->exposure == EXPOSURE_NOT_AFFECTED &&
            !text_equal(word, mitigation_boot_switch(finding->row, v->state.arch)->force);
        if (finding->state == STATE_UNKNOWN || parameter_followed(word, finding, v->state.arch)) {
            prove_finding(v, finding, state_name(asked), "boot", word);
            proved = true;
        } else if (finding->fixed || unneeded) {
            idle = finding;
        } else {
            return refute_finding(v, finding, asked, word, err);
        }
    }
    if (!known) {
        leave_unverified(v, word);
    } else if (idle && !proved) {
        SCOPED(mem_free) char *why = text_format("it changes nothing here; %s", idle->evidence);

        prove_word(v, word, why, false);
    }
    return true;
}

/* The kernel heeds ",nosmt" only where it finds it needed, and says nothing otherwise. */
static void verify_nosmt_suffix(const struct verification *v, const char *word)
{
    const struct finding *nosmt = state_find(&v->state, "nosmt");

    if (strstr(word, ",nosmt") && nosmt->state != STATE_ON && !nosmt->fixed) {
        SCOPED(mem_free) char *why = text_format("SMT is not off; %s", nosmt->evidence);

        prove_word(v, word, why, false);
    }
}

static bool check_arrival(const struct verification *v, struct error *err)
{
    SCOPED(strlist_release) struct strlist sent = {0}, arrived = {0};

    cmdline_split(v->recipe->append, &sent);
    cmdline_split(evidence_file(v->seen, PATH_CMDLINE), &arrived);
    for (size_t i = 0; i < v->recipe->dropped.count; i++) {
        const char *word = v->recipe->dropped.items[i];

        if (cmdline_contains(&arrived, word) && !cmdline_contains(&sent, word)) {
            error_record(err, ERROR_STATE, "the kernel still got '%s'", word);
            return error_hint(err, "It may be built into the image, as CONFIG_CMDLINE.");
        }
    }
    for (size_t i = 0; arrived.count && i < sent.count; i++) {
        if (cmdline_contains(&arrived, sent.items[i]))
            continue;
        error_record(err, ERROR_STATE, "the kernel did not get '%s'; its command line is: %s",
                     sent.items[i], evidence_file(v->seen, PATH_CMDLINE));
        return error_hint(err,
                          "A command line built into the image overrides the given one, a long "
                          "one is cut off, and words after '--' go to init.");
    }
    return true;
}

static bool is_repeated_later(const struct strlist *words, size_t at)
{
    for (size_t i = at + 1; i < words->count; i++) {
        if (cmdline_same_name(words->items[at], words->items[i]))
            return true;
    }
    return false;
}

bool verify_parameters(const struct verification *v, struct error *err)
{
    SCOPED(strlist_release) struct strlist words = {0};

    if (!check_arrival(v, err))
        return false;
    cmdline_split(v->recipe->goal->append, &words);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];

        if (is_repeated_later(&words, i))
            continue;
        if (parameter_is_foreign(v->seen, &v->state, word))
            leave_unverified(v, word);
        else if (!(is_umbrella_word(word) ? verify_umbrella(v, word, err)
                                          : verify_word(v, &words, i, err)))
            return false;
        verify_nosmt_suffix(v, word);
    }
    return true;
}
