#include "mitigation/catalogue.h"

#include <string.h>

#include "base/strlist.h"
#include "base/text.h"

const struct mitigation *catalogue_find(const char *id)
{
    for (size_t i = 0; i < catalogue_count(); i++) {
        const struct mitigation *row = catalogue_at(i);

        if (text_equal(row->id, id))
            return row;
        for (size_t a = 0; a < COUNT_OF(row->aliases) && row->aliases[a]; a++) {
            if (text_equal(row->aliases[a], id))
                return row;
        }
    }
    return NULL;
}

const struct mitigation *catalogue_find_symbol(const char *symbol)
{
    static const char cpu_prefix[] = "MITIGATION_";

    for (size_t i = 0; i < catalogue_count(); i++) {
        const struct mitigation *row = catalogue_at(i);

        for (size_t j = 0; j < COUNT_OF(row->built_by); j++) {
            if (text_equal(symbol, row->built_by[j]) || text_equal(symbol, row->default_by))
                return row;
        }
    }
    if (!text_starts(symbol, cpu_prefix))
        return text_equal(symbol, "CPU_MITIGATIONS") ? catalogue_find("v2") : NULL;
    SCOPED(mem_free) char *id = text_lower(text_copy(symbol + strlen(cpu_prefix)));
    /* Those that are named after no row (RETHUNK, IBRS_ENTRY) steer branch prediction. */
    return catalogue_find(catalogue_find(id) ? id : "v2");
}

const char *catalogue_nearest(const char *word)
{
    SCOPED(strlist_release) struct strlist names = {0};

    for (size_t i = 0; i < catalogue_count(); i++) {
        const struct mitigation *row = catalogue_at(i);

        if (strcasecmp(row->id, word) == 0)
            return row->id;
        strlist_add(&names, row->id);
    }
    for (size_t i = 0; i < catalogue_count(); i++) {
        const struct mitigation *row = catalogue_at(i);

        strlist_add_all(&names, row->aliases[0], row->aliases[1], row->aliases[2], NULL);
    }

    const char *nearest = text_nearest(word, (const char *const *)names.items, names.count);
    const struct mitigation *row = nearest ? catalogue_find(nearest) : NULL;
    return row ? row->id : NULL;
}

const struct boot_switch *mitigation_boot_switch(const struct mitigation *row, enum arch arch)
{
    static const struct boot_switch none = {0};

    if (row->kind != KIND_CPU || arch == ARCH_X86 || arch == ARCH_UNKNOWN)
        return &row->x86;
    return arch == ARCH_ARM64 ? &row->arm64 : &none;
}

static void add_boot(struct strlist *parts, const char *label, const struct boot_switch *boot)
{
    if (boot->on || boot->off)
        strlist_addf(parts, "%s: %s / %s", label, boot->on ? boot->on : "(default)",
                     boot->off ? boot->off : "(default)");
}

void mitigation_describe_switches(const struct mitigation *row, enum arch arch, struct buf *out)
{
    static const char *const means[PROCESS_SWITCH_COUNT] = {
        [SWITCH_STORE_BYPASS] = "prctl",         [SWITCH_INDIRECT_BRANCH] = "prctl",
        [SWITCH_SECCOMP] = "seccomp filter",     [SWITCH_SECCOMP_ARGS] = "seccomp profile",
        [SWITCH_LANDLOCK] = "Landlock rule set", [SWITCH_CORE_SCHED] = "prctl",
        [SWITCH_SHADOW_STACK] = "GLIBC_TUNABLES"};
    SCOPED(strlist_release) struct strlist parts = {0};

    if (row->has_process_switch)
        strlist_addf(&parts, "process: %s", means[row->process_switch]);
    if (row->knob.paths[0])
        strlist_addf(&parts, "knob: %s", row->knob.paths[0]);
    add_boot(&parts, "boot", mitigation_boot_switch(row, arch == ARCH_ANY ? ARCH_X86 : arch));
    if (arch == ARCH_ANY && !(row->arm64.on && text_equal(row->arm64.on, row->x86.on)))
        add_boot(&parts, "boot on arm64", &row->arm64);
    if (row->kind == KIND_BUILD)
        strlist_addf(&parts, "build: CONFIG_%s", row->built_by[0]);
    if (!parts.count)
        buf_puts(out, "none");
    strlist_join(out, &parts, "; ");
}

bool mitigations_coupled(const struct mitigation *a, const struct mitigation *b)
{
    const struct mitigation *a_parent = a->parent ? catalogue_find(a->parent) : NULL;
    const struct mitigation *b_parent = b->parent ? catalogue_find(b->parent) : NULL;

    if ((a->kind == KIND_VECTOR) != (b->kind == KIND_VECTOR))
        return (a->vectors & b->vectors) != 0;
    return a == b || text_equal(a->forces, b->id) || text_equal(b->forces, a->id) ||
           (a->group && text_equal(a->group, b->group)) || a_parent == b || b_parent == a ||
           (a_parent && a_parent->group && text_equal(a_parent->group, b->group)) ||
           (b_parent && b_parent->group && text_equal(b_parent->group, a->group));
}
