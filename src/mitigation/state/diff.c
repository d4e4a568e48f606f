#include "mitigation/state/diff.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "kernel/cmdline.h"
#include "mitigation/snapshot/description.h"
#include "mitigation/snapshot/kconfig.h"
#include "mitigation/state/state.h"
#include "mitigation/state/wording.h"

#define FLAG_SUBJECT "CPU flag "

static void add(struct differences *out, enum difference_kind kind, const char *subject,
                const char *before, const char *after, bool uncertain)
{
    *VEC_ADD(out) = (struct difference){kind, text_copy(subject), text_copy(before ? before : ""),
                                        text_copy(after ? after : ""), uncertain};
}

static void diff_findings(const struct machine_state *before, const struct machine_state *after,
                          struct differences *out)
{
    for (size_t i = 0; i < before->findings.count; i++) {
        const struct finding *a = &before->findings.items[i], *b = state_find(after, a->row->id);

        if (!b || (a->state == b->state && wording_equal(a->mode, b->mode)))
            continue;

        SCOPED(mem_free) char *a_text = finding_describe(a), *b_text = finding_describe(b);
        add(out, DIFFERENCE_MITIGATION, a->row->id, a_text, b_text,
            a->state == STATE_UNKNOWN || b->state == STATE_UNKNOWN);
    }
}

static void add_file_names(const struct machine_state *state, struct strlist *names)
{
    for (size_t i = 0; i < state->vulnerabilities.count; i++)
        strlist_intern(names, state->vulnerabilities.items[i].name);
}

static void diff_states(const struct snapshot *before, const struct snapshot *after,
                        struct differences *out)
{
    SCOPED(state_release) struct machine_state a = {0}, b = {0};
    SCOPED(strlist_release) struct strlist names = {0};

    state_interpret(before, &a);
    state_interpret(after, &b);
    diff_findings(&a, &b, out);
    add_file_names(&a, &names);
    add_file_names(&b, &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *a_raw = evidence_vulnerability(before, names.items[i]);
        const char *b_raw = evidence_vulnerability(after, names.items[i]);

        if (a_raw && b_raw ? !wording_equal(a_raw, b_raw) : a_raw || b_raw)
            add(out, DIFFERENCE_VULNERABILITY, names.items[i], a_raw, b_raw, !a_raw || !b_raw);
    }
}

static void diff_machines(const struct snapshot *before, const struct snapshot *after,
                          struct differences *out)
{
    /* Not the memory, which moves a little with every boot, nor the disks, which get renamed. */
    static const char *const labels[] = {
        MACHINE_CPU,        MACHINE_TOPOLOGY,     MACHINE_SMT,        MACHINE_MICROCODE,
        MACHINE_BOARD,      MACHINE_DISTRIBUTION, MACHINE_KERNEL,     MACHINE_ARCHITECTURE,
        MACHINE_BUILD_ID,   MACHINE_HYPERVISOR,   MACHINE_PREEMPTION, MACHINE_TICK_RATE,
        MACHINE_HUGE_PAGES, MACHINE_CLOCK_SOURCE,
    };
    SCOPED(strmap_release) struct strmap a = {0}, b = {0};

    machine_describe(before, &a);
    machine_describe(after, &b);
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        const char *a_text = strmap_get(&a, labels[i]), *b_text = strmap_get(&b, labels[i]);

        if (a_text && b_text && !text_equal(a_text, b_text))
            add(out, DIFFERENCE_MACHINE, labels[i], a_text, b_text, false);
    }
}

/* Those that decide which mitigation runs, or what it costs: without PCID, PTI flushes the TLB. */
static void diff_cpu_flags(const struct snapshot *before, const struct snapshot *after,
                           struct differences *out)
{
    static const char *const flags[] = {"pcid",
                                        "invpcid",
                                        "smap",
                                        "smep",
                                        "ibrs",
                                        "ibpb",
                                        "stibp",
                                        "ssbd",
                                        "md_clear",
                                        "flush_l1d",
                                        "ibrs_enhanced",
                                        "virt_ssbd",
                                        "arch_capabilities",
                                        "fsgsbase",
                                        "fred",
                                        "rtm"};

    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        const enum answer a = evidence_cpu_flag(before, flags[i]);
        const enum answer b = evidence_cpu_flag(after, flags[i]);
        SCOPED(mem_free) char *subject = text_format(FLAG_SUBJECT "%s", flags[i]);

        if (a != b && a != ANSWER_UNKNOWN && b != ANSWER_UNKNOWN)
            add(out, DIFFERENCE_MACHINE, subject, a == ANSWER_YES ? "yes" : "no",
                b == ANSWER_YES ? "yes" : "no", false);
    }
}

static bool is_plumbing(const char *word)
{
    static const char *const names[] = {"console", "panic", "BOOT_IMAGE", "initrd", "kexec"};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (cmdline_same_name(word, names[i]))
            return true;
    }
    return text_starts(word, "ktoll.");
}

/* Name -> all of its words. */
static bool group_parameters(const struct snapshot *snapshot, struct strmap *out)
{
    SCOPED(strlist_release) struct strlist words = {0};
    const char *line = evidence_file(snapshot, PATH_CMDLINE);

    cmdline_split(line, &words);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        SCOPED(mem_free) char *name = text_copy_n(word, strcspn(word, "="));
        const char *earlier = strmap_get(out, name);

        if (!is_plumbing(word))
            strmap_setf(out, name, "%s%s%s", earlier ? earlier : "", earlier ? " " : "", word);
    }
    return line != NULL;
}

static void diff_parameters(const struct snapshot *before, const struct snapshot *after,
                            struct differences *out)
{
    SCOPED(strmap_release) struct strmap a = {0}, b = {0}, all = {0};

    if (!group_parameters(before, &a) || !group_parameters(after, &b))
        return;
    strmap_merge(&all, &a);
    strmap_merge(&all, &b);
    for (size_t i = 0; i < all.count; i++) {
        const char *name = all.items[i].key;

        if (!text_equal(strmap_get(&a, name), strmap_get(&b, name)))
            add(out, DIFFERENCE_PARAMETER, name, strmap_get(&a, name), strmap_get(&b, name), false);
    }
}

static void add_symbol(struct differences *out, const char *a_line, const char *b_line)
{
    const char *line = a_line ? a_line : b_line;

    if (!line || text_equal(a_line, b_line))
        return;

    const size_t size = strcspn(line, "=");
    SCOPED(mem_free) char *symbol = text_format("CONFIG_%.*s", (int)size, line);
    add(out, DIFFERENCE_CONFIG, symbol, a_line ? a_line + size + 1 : "n",
        b_line ? b_line + size + 1 : "n", false);
}

static void diff_configs(const struct snapshot *before, const struct snapshot *after,
                         struct differences *out)
{
    SCOPED(strlist_release) struct strlist a = {0}, b = {0};

    if (!kconfig_source(before) || !kconfig_source(after) ||
        text_equal(evidence_file(before, KEY_CONFIG), evidence_file(after, KEY_CONFIG)))
        return;
    kconfig_list(before, &a);
    kconfig_list(after, &b);
    for (size_t i = 0, j = 0; i < a.count || j < b.count;) {
        const int order = i == a.count   ? 1
                          : j == b.count ? -1
                                         : kconfig_compare_lines(a.items[i], b.items[j]);

        add_symbol(out, order <= 0 ? a.items[i] : NULL, order >= 0 ? b.items[j] : NULL);
        i += order <= 0;
        j += order >= 0;
    }
}

void snapshot_diff(const struct snapshot *before, const struct snapshot *after,
                   struct differences *out)
{
    *out = (struct differences){0};
    diff_states(before, after, out);
    diff_machines(before, after, out);
    diff_cpu_flags(before, after, out);
    diff_parameters(before, after, out);
    diff_configs(before, after, out);
}

void snapshot_diff_costs(const struct snapshot *before, const struct snapshot *after,
                         struct differences *out)
{
    SCOPED(differences_release) struct differences all = {0};

    *out = (struct differences){0};
    diff_machines(before, after, &all);
    diff_cpu_flags(before, after, &all);
    for (size_t i = 0; i < all.count; i++) {
        const struct difference *one = &all.items[i];

        if (difference_changes_costs(one))
            add(out, one->kind, one->subject, one->before, one->after, one->uncertain);
    }
}

bool difference_changes_costs(const struct difference *difference)
{
    static const char *const labels[] = {MACHINE_MICROCODE,  MACHINE_SMT,
                                         MACHINE_PREEMPTION, MACHINE_TICK_RATE,
                                         MACHINE_HUGE_PAGES, MACHINE_CLOCK_SOURCE};
    bool is_listed = text_starts(difference->subject, FLAG_SUBJECT);

    for (size_t i = 0; i < COUNT_OF(labels); i++)
        is_listed |= text_equal(difference->subject, labels[i]);
    return difference->kind == DIFFERENCE_MACHINE && is_listed;
}

bool difference_is_real(const struct difference *difference)
{
    switch (difference->kind) {
    case DIFFERENCE_MITIGATION:
        return catalogue_find(difference->subject)->kind != KIND_VECTOR;
    case DIFFERENCE_VULNERABILITY:
        return !vulnerability_is_recognised(difference->subject);
    case DIFFERENCE_MACHINE:
        /* A kernel that doubts its TSC changes this by itself. */
        return !text_equal(difference->subject, MACHINE_CLOCK_SOURCE);
    default:
        return difference->kind == DIFFERENCE_CONFIG;
    }
}

const char *difference_kind_name(enum difference_kind kind)
{
    static const char *const names[] = {"mitigation", "vulnerability", "machine", "parameter",
                                        "config"};

    return names[kind];
}

void differences_release(struct differences *differences)
{
    for (size_t i = 0; i < differences->count; i++) {
        free(differences->items[i].subject);
        free(differences->items[i].before);
        free(differences->items[i].after);
    }
    free(differences->items);
    *differences = (struct differences){0};
}
