/* Whether a boot can bring one mitigation into a state on this machine. */
#include <string.h>

#include "base/text.h"
#include "mitigation/snapshot/kconfig.h"
#include "mitigation/state/parameters.h"
#include "mitigation/state/vectors.h"
#include "mitigation/switch/boot.h"

static bool lacks_flag(const struct planning *planning, const char *flag)
{
    return evidence_cpu_flag(planning->found, flag) == ANSWER_NO;
}

static bool is_amd(const struct planning *planning)
{
    const char *cpuinfo = evidence_file(planning->found, PATH_CPUINFO);

    return cpuinfo && strstr(cpuinfo, "AuthenticAMD");
}

static const char *mode_of(const struct planning *planning, const char *id)
{
    const struct finding *finding = state_find(&planning->state, id);

    return finding ? finding->mode : "";
}

/* Some variant asks something of `id` or of its group, so what it does now may not last. */
static bool may_move(const struct planning *planning, const char *id, const struct mitigation *but)
{
    const struct mitigation *row = catalogue_find(id);

    for (size_t i = 0; i < planning->named.count; i++) {
        const struct mitigation *named = catalogue_find(planning->named.items[i]);

        if (named != but && (named == row || (row->group && text_equal(row->group, named->group))))
            return true;
    }
    return false;
}

static bool retbleed_can_run(const struct planning *planning, const struct finding *finding,
                             struct error *err)
{
    const struct finding *stibp = state_find(&planning->state, "stibp");
    const bool is_intel = evidence_cpu_is_intel(planning->found);

    if (parameters_ask(&planning->appended, finding->row, ARCH_X86, NULL) == STATE_ON)
        return true;
    if (is_intel && strstr(mode_of(planning, "ibrs"), "Enhanced") &&
        !may_move(planning, "ibrs", NULL))
        return error_set(
            err, ERROR_STATE,
            "enhanced IBRS does its work here, so only the kernel's words would change");
    if (is_intel && lacks_flag(planning, "ibrs") && !finding->idle)
        return error_set(err, ERROR_STATE,
                         "on Intel it is IBRS, which this CPU lacks; from Linux 6.2, --append "
                         "retbleed=stuff measures its other mode");
    if (strcasestr(mode_of(planning, "srso"), "Safe RET") && stibp->state != STATE_OPT_IN &&
        !may_move(planning, "srso", finding->row))
        return error_set(err, ERROR_STATE,
                         "srso's Safe RET replaces its return thunk here, so only the kernel's "
                         "words would change; add srso=off");
    return true;
}

static bool cpu_can(const struct planning *planning, const struct finding *finding,
                    struct error *err)
{
    const char *id = finding->row->id;

    if (finding->state != STATE_OFF)
        return true;
    if (text_equal(id, "retbleed"))
        return retbleed_can_run(planning, finding, err);
    if (text_equal(id, "vmscape") && lacks_flag(planning, "ibpb"))
        return error_set(err, ERROR_STATE, "this CPU lacks IBPB (cpuinfo has no flag ibpb)");
    /* These ids are also the flags' names. A kernel that knows nothing of one hides its flag. */
    if (words_contain("ibrs ibpb stibp ssbd", id) && lacks_flag(planning, id) &&
        !boot_is_vendors(planning, finding->row))
        return error_set(err, ERROR_STATE, "this CPU lacks it (cpuinfo has no flag %s)", id);
    if (text_equal(id, "ibrs") && is_amd(planning) &&
        evidence_cpu_flag(planning->found, "ibrs_enhanced") != ANSWER_YES)
        return error_set(err, ERROR_STATE, "the kernel uses plain IBRS only on Intel CPUs");
    return true;
}

static bool kernel_can(const struct planning *planning, const struct finding *finding, bool on,
                       struct error *err)
{
    const struct snapshot *found = planning->found;
    const struct mitigation *row = finding->row;
    const bool is_forced = on && finding->exposure == EXPOSURE_NOT_AFFECTED;

    if (finding->state == STATE_UNKNOWN && row->file && planning->state.vulnerabilities.count &&
        text_ends(finding->evidence, ": missing"))
        return error_set(err, ERROR_STATE, "this kernel does not know it: it has no file %s",
                         row->file);
    /* It came with the call thunks, which some distributions have taken back to older kernels. */
    if (is_forced && text_equal(row->id, "retbleed") &&
        evidence_release_from(found, 6, 2) == ANSWER_NO &&
        kconfig_enabled(found, "HAVE_CALL_THUNKS") != ANSWER_YES)
        return error_set(err, ERROR_STATE,
                         "this CPU is not affected, and retbleed=force needs Linux 6.2");
    if (is_forced && words_contain("ibrs retpoline", row->id) &&
        evidence_release_from(found, 6, 18) == ANSWER_YES)
        return error_set(
            err, ERROR_STATE,
            "this CPU is not affected, and from Linux 6.18 only v2=on forces a defence");
    if (on && row->kind == KIND_VECTOR && (row->vectors & VECTORS_GUEST) &&
        kconfig_enabled(found, "KVM") == ANSWER_NO && vectors_exist(found) == ANSWER_YES)
        return error_set(err, ERROR_STATE, "a kernel without CONFIG_KVM keeps it off");
    if (!on && text_equal(row->id, "slab_nomerge") &&
        evidence_release_from(found, 5, 11) == ANSWER_NO &&
        kconfig_enabled(found, "SLAB_MERGE_DEFAULT") == ANSWER_NO)
        return error_set(err, ERROR_STATE,
                         "it is this kernel's default, and Linux 5.10 has no slab_merge");
    return true;
}

bool boot_reaches(const struct planning *planning, const struct finding *finding, bool on,
                  struct error *err)
{
    const struct mitigation *row = finding->row;
    const struct boot_switch *boot = mitigation_boot_switch(row, planning->state.arch);
    SCOPED(strlist_release) struct strlist in_the_way = {0};

    if (finding->state == (on ? STATE_ON : STATE_OFF))
        return true;
    if (on && finding->exposure == EXPOSURE_NOT_AFFECTED && !boot->force)
        return error_set(err, ERROR_STATE,
                         "this CPU is not affected, and the kernel cannot be made to use it (%s)",
                         finding->evidence);
    if (finding->covered_by && may_move(planning, finding->covered_by, row))
        return true;
    if (on && !cpu_can(planning, finding, err))
        return false;
    if (planning->other_kernels)
        return true;
    if (!kernel_can(planning, finding, on, err))
        return false;
    if (finding->fixed)
        return error_set(err, ERROR_STATE, "no parameter changes it here (%s)", finding->evidence);
    boot_find_obstacles(planning, row, on, NULL, &in_the_way);
    if (finding->state != STATE_UNKNOWN && !(on ? boot->on : boot->off) && !in_the_way.count)
        return error_set(err, ERROR_STATE, "it is %s (%s), and no parameter turns it %s",
                         state_name(finding->state), finding->evidence, on ? "on" : "off");
    return true;
}
