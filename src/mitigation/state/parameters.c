#include "mitigation/state/parameters.h"

#include <string.h>

#include "base/text.h"
#include "kernel/cmdline.h"
#include "mitigation/snapshot/evidence.h"
#include "mitigation/state/vectors.h"

#define L1D_FLUSH "kvm-intel.vmentry_l1d_flush"

/* Besides the catalogue's own switches. They come first, so STATE_UNKNOWN overrules a row. */
static const struct {
    const char *word, *id;
    enum state state;
    const char *mode; /* a part of it; an unsupported mode falls back to the default */
} meanings[] = {
    {"nopti", "pti", STATE_OFF},
    {"kpti=off", "pti", STATE_OFF},
    {"kpti=on", "pti", STATE_ON},
    {"spectre_v2=auto", "v2", STATE_UNKNOWN},
    {"retbleed=auto", "retbleed", STATE_UNKNOWN},
    {"nospectre_v2", "v2", STATE_OFF},
    {"nospectre_v2", "retpoline", STATE_OFF},
    {"nospectre_v2", "ibrs", STATE_OFF},
    {"spectre_v2=off", "ibrs", STATE_OFF},
    {"spectre_v2=retpoline,generic", "retpoline", STATE_ON},
    {"spectre_v2=retpoline,lfence", "v2", STATE_ON, "LFENCE"},
    {"spectre_v2=retpoline,amd", "v2", STATE_ON, "LFENCE"},
    {"spectre_v2=ibrs", "retpoline", STATE_OFF},
    {"spectre_v2=eibrs", "ibrs", STATE_ON, "Enhanced"},
    {"spectre_v2=eibrs", "retpoline", STATE_OFF},
    {"spectre_v2=eibrs,retpoline", "ibrs", STATE_ON},
    {"spectre_v2=eibrs,retpoline", "retpoline", STATE_ON},
    {"spectre_v2=eibrs,lfence", "ibrs", STATE_ON, "LFENCE"},
    {"spectre_v2_user=on", "ibpb", STATE_ON},
    {"spectre_v2_user=prctl", "ibpb", STATE_OPT_IN},
    {"spectre_v2_user=seccomp", "ibpb", STATE_OPT_IN},
    {"spectre_v2_user=seccomp,ibpb", "ibpb", STATE_ON},
    {"noibrs", "ibrs", STATE_OFF},
    {"noibpb", "ibpb", STATE_OFF},
    {"nospec_store_bypass_disable", "ssbd", STATE_OFF},
    {"spec_store_bypass_disable=prctl", "ssbd", STATE_OPT_IN},
    {"spec_store_bypass_disable=seccomp", "ssbd", STATE_OPT_IN, "seccomp"},
    {"ssbd=kernel", "ssbd", STATE_OPT_IN},
    {"l1tf=flush,nosmt", "l1tf", STATE_ON},
    {"l1tf=flush,nowarn", "l1tf", STATE_ON},
    {"l1tf=full", "l1tf", STATE_ON},
    {"l1tf=full,force", "l1tf", STATE_ON},
    {L1D_FLUSH "=never", "l1tf", STATE_OFF},
    {L1D_FLUSH "=cond", "l1tf", STATE_ON},
    {L1D_FLUSH "=always", "l1tf", STATE_ON},
    {"mds=full,nosmt", "mds", STATE_ON},
    {"tsx_async_abort=full,nosmt", "taa", STATE_ON},
    {"mmio_stale_data=full,nosmt", "mmio", STATE_ON},
    {"retbleed=unret", "retbleed", STATE_ON, "untrained"},
    {"retbleed=ibpb", "retbleed", STATE_ON, "IBPB"},
    {"retbleed=stuff", "retbleed", STATE_ON, "Stuffing"},
    {"retbleed=unret,nosmt", "retbleed", STATE_ON, "untrained"},
    {"retbleed=ibpb,nosmt", "retbleed", STATE_ON, "IBPB"},
    {"spectre_bhi=vmexit", "bhi", STATE_ON, "KVM: SW loop"},
    {"spec_rstack_overflow=microcode", "srso", STATE_OFF},
    {"spec_rstack_overflow=ibpb", "srso", STATE_ON, "IBPB"},
    {"spec_rstack_overflow=ibpb-vmexit", "srso", STATE_ON, "VMEXIT"},
    {"spec_rstack_overflow=safe-ret", "srso", STATE_ON, "Safe RET"},
    {"indirect_target_selection=stuff", "its", STATE_ON, "Stuffing"},
    {"tsa=user", "tsa", STATE_ON, "user/kernel"},
    {"tsa=vm", "tsa", STATE_ON, " VM"},
    {"l1d_flush=on", "l1d_flush", STATE_OPT_IN},
    {"nosmt=force", "nosmt", STATE_ON},
    {"init_on_alloc=on", "init_on_alloc", STATE_ON},
    {"init_on_alloc=off", "init_on_alloc", STATE_OFF},
    {"init_on_free=on", "init_on_free", STATE_ON},
    {"init_on_free=off", "init_on_free", STATE_OFF},
    {"slub_nomerge", "slab_nomerge", STATE_ON},
    {"slab_debug=FZP", "slab_debug", STATE_ON},
    {"slab_debug", "slab_debug", STATE_ON},
    {"slub_debug", "slab_debug", STATE_ON},
    {"slab_debug=-", "slab_debug", STATE_OFF},
    {"slub_merge", "slab_nomerge", STATE_OFF},
    {"page_poison=on", "page_poison", STATE_ON},
    {"page_poison=off", "page_poison", STATE_OFF},
    {"nosmap", "smap", STATE_OFF},
    {"nosmep", "smep", STATE_OFF},
    {"clearcpuid=smap", "smap", STATE_OFF},
    {"clearcpuid=smep", "smep", STATE_OFF},
    {"clearcpuid=umip", "umip", STATE_OFF},
    {"clearcpuid=lass", "lass", STATE_OFF},
    {"cfi=kcfi", "cfi", STATE_ON, "kCFI"},
    {"cfi=fineibt", "cfi", STATE_ON, "FineIBT"},
};

static bool is_word(const char *word, const char *known)
{
    return known && cmdline_same_word(word, known);
}

enum state parameter_asks(const char *word, const struct mitigation *row, enum arch arch)
{
    const struct boot_switch *boot = mitigation_boot_switch(row, arch);

    if (arch != ARCH_UNKNOWN && !(row->archs & arch))
        return STATE_UNKNOWN;
    if (row->kind == KIND_VECTOR) {
        struct umbrella umbrella = {0};

        umbrella_add(&umbrella, word);
        return umbrella.vectors_off & row->vectors ? STATE_OFF : STATE_UNKNOWN;
    }
    for (size_t i = 0; i < COUNT_OF(meanings); i++) {
        if (text_equal(meanings[i].id, row->id) && is_word(word, meanings[i].word))
            return meanings[i].state;
    }
    if (is_word(word, boot->on) || is_word(word, boot->force))
        return STATE_ON;
    return is_word(word, boot->off) ? STATE_OFF : STATE_UNKNOWN;
}

bool parameter_is_final(const char *word)
{
    return words_contain("nospectre_v2 nospec_store_bypass_disable", word) ||
           cmdline_same_name(word, L1D_FLUSH);
}

enum state parameters_ask(const struct strlist *words, const struct mitigation *row, enum arch arch,
                          size_t *index)
{
    enum state asked = STATE_UNKNOWN;
    size_t at = 0;

    if (row->kind == KIND_VECTOR && !(umbrella_of(words).vectors_off & row->vectors))
        return STATE_UNKNOWN;
    for (size_t i = 0; i < words->count; i++) {
        const enum state own = parameter_asks(words->items[i], row, arch);
        const bool is_final = asked != STATE_UNKNOWN && parameter_is_final(words->items[at]);

        if ((own != STATE_UNKNOWN && !is_final) ||
            (row->kind != KIND_VECTOR && cmdline_same_name(words->items[at], words->items[i]))) {
            asked = own;
            at = i;
        }
    }
    if (index && asked != STATE_UNKNOWN)
        *index = at;
    return asked;
}

static bool is_vendors(const char *word)
{
    return text_equal(word, "noibrs") || text_equal(word, "noibpb") || text_equal(word, "nolfence");
}

char *parameter_nearest(const char *word)
{
    SCOPED(strlist_release) struct strlist known = {0};

    strlist_add_all(&known, "mitigations=off", "mitigations=auto", "mitigations=auto,nosmt", NULL);
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        strlist_add(&known, meanings[i].word);
    for (size_t i = 0; i < catalogue_count(); i++) {
        const struct mitigation *row = catalogue_at(i);
        const char *const words[] = {row->x86.on, row->x86.off, row->x86.force, row->arm64.on,
                                     row->arm64.off};

        for (size_t w = 0; w < COUNT_OF(words); w++)
            strlist_add_all(&known, words[w], NULL);
    }
    if (strlist_find(&known, word, NULL))
        return NULL;
    return text_copy(text_nearest(word, (const char *const *)known.items, known.count));
}

bool parameter_followed(const char *word, const struct finding *finding, enum arch arch)
{
    for (size_t i = 0; !finding->inferred && i < COUNT_OF(meanings); i++) {
        if (meanings[i].mode && text_equal(meanings[i].id, finding->row->id) &&
            is_word(word, meanings[i].word) && !strcasestr(finding->evidence, meanings[i].mode))
            return false;
    }
    return finding->state == parameter_asks(word, finding->row, arch);
}

static void explain_precedence(const struct mitigation *row, enum arch arch, struct buf *out)
{
    const char *when = "before Linux 6.17";

    if (arch == ARCH_ARM64)
        when = "on arm64, except against kpti=1";
    else if (text_equal(row->id, "pti"))
        when = "from Linux 6.7 to 6.16 (pti=on wins before and after)";
    else if (text_equal(row->id, "mmio"))
        when = "before Linux 6.17, and perhaps in its first releases";
    buf_printf(out,
               "\nmitigations=off overrides a parameter that turns %s on, in either order, %s. "
               "Leave it out, and list the individual off switches instead.",
               row->id, when);
}

static void explain_others(const struct machine_state *state, const struct finding *finding,
                           enum state wanted, struct buf *out)
{
    const struct mitigation *row = finding->row;
    const struct finding *parent = row->parent ? state_find(state, row->parent) : NULL;

    for (size_t i = 0; wanted == STATE_OFF && i < state->findings.count; i++) {
        const struct finding *other = &state->findings.items[i];

        if (other->state == STATE_ON && text_equal(other->row->forces, row->id))
            buf_printf(out, "\n%s is on, and keeps %s on.", other->row->id, row->id);
    }
    if (wanted != STATE_OFF && parent && parent->state == STATE_OFF)
        buf_printf(out, "\n%s is off, and takes %s with it.", parent->row->id, row->id);
    if (wanted != STATE_OFF || !text_equal(row->group, "verw"))
        return;
    for (size_t i = 0; i < state->findings.count; i++) {
        const struct finding *other = &state->findings.items[i];

        if (other != finding && text_equal(other->row->group, "verw") && other->state == STATE_ON &&
            !other->fixed)
            buf_printf(out, "\n%s shares its buffer clear with %s, and keeps it on: add %s.",
                       other->row->id, row->id, other->row->x86.off);
    }
}

static void explain_from_log(const struct snapshot *snapshot, struct buf *out)
{
    static const char *const complaints[] = {"Switching to",      "not compiled",
                                             "Ignoring unknown",  "compiled without mitigations",
                                             "Mitigation locked", "attack vectors"};

    for (size_t i = 0; i < COUNT_OF(complaints); i++) {
        SCOPED(mem_free) char *line = evidence_log_line(snapshot, complaints[i]);

        if (line)
            buf_printf(out, "\nThe kernel's log says: %s", line);
    }
}

void parameters_explain(const struct snapshot *snapshot, const struct machine_state *state,
                        const struct finding *finding, enum state wanted, struct buf *out)
{
    const struct mitigation *row = finding->row;
    const char *force = mitigation_boot_switch(row, state->arch)->force;
    SCOPED(strlist_release) struct strlist words = {0};

    cmdline_split(evidence_file(snapshot, PATH_CMDLINE), &words);
    if (wanted != STATE_OFF && row->kind == KIND_CPU &&
        evidence_has_parameter(snapshot, "mitigations=off"))
        explain_precedence(row, state->arch, out);
    else if (wanted != STATE_OFF && force && evidence_has_parameter(snapshot, force))
        buf_printf(out, "\nThis kernel did not follow %s; it may be too old for it.", force);
    else if (wanted != STATE_OFF && finding->exposure == EXPOSURE_NOT_AFFECTED)
        buf_printf(out, "\nThis CPU is not affected, and %s%s.",
                   force ? "the kernel leaves it off without "
                         : "the kernel cannot be made to use it",
                   force ? force : "");
    for (size_t i = 0; i < words.count; i++) {
        const enum state asked = parameter_asks(words.items[i], row, state->arch);

        if (asked != STATE_UNKNOWN && asked != wanted)
            buf_printf(out, "\nThe command line has %s.", words.items[i]);
    }
    explain_others(state, finding, wanted, out);
    if (row->kind == KIND_CPU)
        explain_from_log(snapshot, out);
}

/* Vendors' knobs are in debugfs, which most users cannot read, so the release has a say too. */
static bool may_be_vendor_kernel(const struct snapshot *snapshot)
{
    const char *release = evidence_file(snapshot, KEY_RELEASE);

    return evidence_knob_path(snapshot, catalogue_find("ibrs")) || !release ||
           evidence_release_from(snapshot, 4, 15) != ANSWER_YES;
}

bool parameter_is_foreign(const struct snapshot *snapshot, const struct machine_state *state,
                          const char *word)
{
    if (!is_vendors(word))
        return false;

    const struct finding *finding = state_find(state, word + strlen("no"));
    return (finding && (finding->state == STATE_ON || finding->state == STATE_OPT_IN)) ||
           !may_be_vendor_kernel(snapshot) || evidence_calls_unknown(snapshot, word);
}

static void review_row(const struct snapshot *snapshot, const struct machine_state *state,
                       const struct strlist *words, const struct finding *finding,
                       struct notes *notes)
{
    SCOPED(buf_release) struct buf why = {0};
    size_t index;
    const enum state asked = parameters_ask(words, finding->row, state->arch, &index);

    if (asked == STATE_UNKNOWN || finding->state == STATE_UNKNOWN || finding->idle ||
        parameter_followed(words->items[index], finding, state->arch) ||
        is_vendors(words->items[index]))
        return;

    SCOPED(mem_free) char *actual = finding_describe(finding);
    parameters_explain(snapshot, state, finding, asked, &why);
    for (size_t i = 0; i < why.size; i++) {
        if (why.data[i] == '\n')
            why.data[i] = ' ';
    }
    notes_add(notes, "parameter-ignored", "The command line has %s, but %s is %s.%s",
              words->items[index], finding->row->id, actual, buf_str(&why));
}

void parameters_review(const struct snapshot *snapshot, const struct machine_state *state,
                       struct notes *notes)
{
    SCOPED(strlist_release) struct strlist words = {0};
    SCOPED(mem_free) char *unsupported = evidence_log_line(snapshot, "Unsupported mitigations");

    cmdline_split(evidence_file(snapshot, PATH_CMDLINE), &words);
    for (size_t i = 0; i < words.count; i++) {
        if (parameter_is_foreign(snapshot, state, words.items[i]))
            notes_add(notes, "parameter-ignored",
                      "This kernel ignores %s, which only some vendors' kernels know. Mainline has "
                      "spectre_v2= for IBRS and spectre_v2_user= for IBPB.",
                      words.items[i]);
    }
    for (size_t i = 0; i < state->findings.count; i++)
        review_row(snapshot, state, &words, &state->findings.items[i], notes);
    if (unsupported)
        notes_add(notes, "parameter-ignored", "The kernel kept its defaults. Its log says: %s",
                  unsupported);
}
