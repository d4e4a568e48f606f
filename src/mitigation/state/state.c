#include "mitigation/state/state.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "mitigation/snapshot/kconfig.h"
#include "mitigation/state/readers.h"
#include "mitigation/state/wording.h"

bool vulnerability_is_recognised(const char *name)
{
    for (size_t i = 0; i < catalogue_count(); i++) {
        if (text_equal(catalogue_at(i)->file, name))
            return true;
    }
    /* These have no switch on x86-64 or arm64, so no row. */
    return text_equal(name, "old_microcode") || text_equal(name, "ghostwrite");
}

static void add_vulnerabilities(const struct strmap *map, bool readable, struct machine_state *out)
{
    for (size_t i = 0; i < map->count; i++) {
        if (!text_starts(map->items[i].key, VULNERABILITY_DIR "/"))
            continue;

        const char *name = map->items[i].key + strlen(VULNERABILITY_DIR "/");
        const char *raw = readable ? map->items[i].value : "";

        *VEC_ADD(&out->vulnerabilities) =
            (struct vulnerability){text_copy(name), text_copy(raw), wording_exposure(raw),
                                   vulnerability_is_recognised(name)};
    }
}

/* Where the kernel says nothing, its configuration can still rule a mitigation out. */
static void consult_config(const struct snapshot *snapshot, struct finding *finding)
{
    const struct mitigation *row = finding->row;

    if (!row->built_by[0] || !kconfig_source(snapshot))
        return;

    const bool built = row_is_built(snapshot, row) == ANSWER_YES;
    const bool open = finding->state == STATE_UNKNOWN || finding->inferred;

    if (!built && open) {
        finding_set(finding, STATE_OFF, "CONFIG_%s is not set in %s", row->built_by[0],
                    kconfig_source(snapshot));
        finding->inferred = false;
    } else if (built && finding->state == STATE_UNKNOWN && row->kind == KIND_CPU) {
        finding_set(finding, STATE_UNKNOWN, "built into the kernel; %s", finding->evidence);
    }
    finding->fixed |= !built && finding->state == STATE_OFF;
}

static void consult_static_key(const struct snapshot *snapshot, const char *key, bool means_on,
                               struct finding *finding)
{
    const long value = key ? evidence_number(snapshot, KEY_STATIC_KEYS, key) : -1;

    if (value < 0)
        return;
    finding_set(finding, (value == 1) == means_on ? STATE_ON : STATE_OFF,
                "the kernel's static key %s is %ld", key, value);
    finding->inferred = finding->fixed = false;
}

/* A key overrules the configuration too, which may be that of another build. */
static void consult_static_keys(const struct snapshot *snapshot, struct finding *finding)
{
    const char *why_not = strmap_get(&snapshot->unreadable, KEY_STATIC_KEYS);

    consult_static_key(snapshot, finding->row->key_on, true, finding);
    consult_static_key(snapshot, finding->row->key_off, false, finding);
    if (finding->row->key_on && why_not && !finding->fixed)
        finding_set(finding, finding->state, "%s; %s", finding->evidence, why_not);
}

void finding_read(const struct snapshot *snapshot, const struct mitigation *row,
                  struct finding *out)
{
    const struct reading_context context = {snapshot, evidence_arch(snapshot)};

    *out = (struct finding){.row = row, .mode = text_copy(""), .evidence = text_copy("")};
    row->read(&context, out);
    /* Other architectures build the CPU mitigations under other names. */
    if (row->kind != KIND_CPU || (context.arch & (ARCH_X86 | ARCH_ARM64)))
        consult_config(snapshot, out);
    consult_static_keys(snapshot, out);
    if (out->state == STATE_UNKNOWN)
        out->inferred = false;
    else if (row->kind != KIND_CPU)
        out->exposure = out->state == STATE_OFF ? EXPOSURE_VULNERABLE : EXPOSURE_MITIGATED;
}

void state_interpret(const struct snapshot *snapshot, struct machine_state *out)
{
    *out = (struct machine_state){.arch = evidence_arch(snapshot)};
    add_vulnerabilities(&snapshot->files, true, out);
    add_vulnerabilities(&snapshot->unreadable, false, out);
    for (size_t i = 0; i < catalogue_count(); i++) {
        if (out->arch == ARCH_UNKNOWN || (catalogue_at(i)->archs & out->arch))
            finding_read(snapshot, catalogue_at(i), VEC_ADD(&out->findings));
    }
}

const struct finding *state_find(const struct machine_state *state, const char *id)
{
    const struct mitigation *row = catalogue_find(id);

    for (size_t i = 0; i < state->findings.count; i++) {
        if (state->findings.items[i].row == row)
            return &state->findings.items[i];
    }
    return NULL;
}

void state_active(const struct machine_state *state, bool hardening, struct strlist *ids)
{
    for (size_t i = 0; i < state->findings.count; i++) {
        const struct finding *finding = &state->findings.items[i];

        if (finding->state == STATE_ON && finding->row->kind != KIND_VECTOR &&
            (hardening || finding->row->kind == KIND_CPU))
            strlist_add(ids, finding->row->id);
    }
}

void state_release(struct machine_state *state)
{
    for (size_t i = 0; i < state->vulnerabilities.count; i++) {
        free(state->vulnerabilities.items[i].name);
        free(state->vulnerabilities.items[i].raw);
    }
    for (size_t i = 0; i < state->findings.count; i++)
        finding_release(&state->findings.items[i]);
    free(state->vulnerabilities.items);
    free(state->findings.items);
    *state = (struct machine_state){0};
}
