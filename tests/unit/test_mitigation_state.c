#include <string.h>

#include "base/text.h"
#include "mitigation/snapshot/kconfig.h"
#include "mitigation/state/parameters.h"
#include "mitigation/state/state.h"
#include "support/machines.h"
#include "support/test.h"

static void expect_finding(const struct snapshot *machine, const char *id, const char *wanted)
{
    SCOPED(state_release) struct machine_state state = {0};

    state_interpret(machine, &state);

    const struct finding *finding = state_find(&state, id);
    SCOPED(mem_free)
    char *actual = finding ? text_format("%s %s%s", state_name(finding->state),
                                         exposure_name(finding->exposure),
                                         finding->inferred ? " inferred" : "")
                           : text_copy("absent");

    if (!text_equal(actual, wanted))
        fail_msg("%s is '%s', not '%s' (%s)", id, actual, wanted, finding ? finding->evidence : "");
}

static void test_every_wording_of_the_vulnerability_files(void **unused)
{
    static const char *const cases[][3] = {
        {"pti", "Mitigation: PTI", "on mitigated"},
        {"pti", "Mitigation; PTI", "on mitigated"},
        {"pti", "Vulnerable", "off vulnerable"},
        {"pti", "Not affected", "unknown not_affected"},
        {"pti", "Unknown (XEN PV detected, hypervisor mitigation required)", "unknown unknown"},
        {"pti", "", "unknown unknown"},
        {"v1",
         "Vulnerable: __user pointer sanitization and usercopy barriers only; no swapgs barriers",
         "off vulnerable"},
        {"mds", "Vulnerable: Clear CPU buffers attempted, no microcode; SMT disabled",
         "on vulnerable"},
        {"mds", "Vulnerable; SMT vulnerable", "off vulnerable"},
        {"mds", "Vulnerable: in some new way", "unknown vulnerable"},
        {"mds", "Mitigation: Something new", "on mitigated"},
        {"mds", "Words of another kind", "unknown unknown"},
        {"mmio", "Unknown: No mitigations", "off unknown"},
        {"gds", "Unknown: Dependent on hypervisor status", "unknown unknown"},
        {"gds", "Mitigation: AVX disabled, no microcode", "on mitigated"},
        {"rfds", "Vulnerable: No microcode", "off vulnerable"},
        {"srso", "Vulnerable: Safe RET, no microcode", "on vulnerable"},
        {"srso", "Mitigation: safe RET, no microcode", "on vulnerable"},
        {"srso", "Vulnerable: Microcode, no safe RET", "off vulnerable"},
        {"srso", "Mitigation: microcode", "off vulnerable"},
        {"srso", "Mitigation: SMT disabled", "off mitigated"},
        {"retbleed", "Vulnerable: untrained return thunk / IBPB on non-AMD based uarch",
         "on vulnerable"},
        {"its", "Mitigation: Vulnerable, KVM: Not affected", "off vulnerable"},
        {"l1tf", "Mitigation: PTE Inversion", "off mitigated"},
        {"l1tf", "Mitigation: PTE Inversion; VMX: EPT disabled", "off mitigated"},
        {"retbleed", "Mitigation: Enhanced IBRS", "off mitigated"},
        {"bhi", "Mitigation: Retpolines; BHI: Retpoline", "off mitigated"},
        {"l1tf", "Mitigation: PTE Inversion; VMX: vulnerable", "off vulnerable"},
        {"l1tf", "Mitigation; PTE Inversion; VMX vulnerable, SMT disabled", "off vulnerable"},
        {"l1tf", "Mitigation: PTE Inversion; VMX: SMT vulnerable, L1D conditional cache flushes",
         "on mitigated"},
        {"multihit", "KVM: Mitigation: VMX disabled", "off mitigated"},
        {"multihit", "KVM: Mitigation: Split huge pages", "on mitigated"},
        {"multihit", "Processor vulnerable", "off vulnerable"},
        {"ssbd", "Mitigation: Speculative Store Bypass disabled", "on mitigated"},
        {"ssbd", "Mitigation: Speculative Store Bypass disabled via prctl and seccomp",
         "opt-in mitigated"},
        {"v2", "Vulnerable: LFENCE; IBPB: conditional", "on vulnerable"},
        {"v2", "Vulnerable, IBPB: disabled, STIBP: disabled", "off vulnerable"},
        {"v2", "Vulnerable; IBPB: disabled; STIBP: disabled", "off vulnerable"},
        {"retpoline", "Mitigation: Enhanced / Automatic IBRS + Retpolines", "on mitigated"},
        {"retpoline", "Mitigation: IBRS; BHI: Retpoline", "off mitigated"},
        {"retpoline", "Mitigation: A defence to come", "unknown mitigated"},
        {"ibrs", "Mitigation: Retpolines, IBPB: conditional, IBRS_FW", "off mitigated"},
        {"ibrs", "Vulnerable: eIBRS with unprivileged eBPF", "on vulnerable"},
        {"ibpb", "Vulnerable: eIBRS with unprivileged eBPF", "unknown unknown"},
        {"ibpb", "Vulnerable: Retpoline without IBPB", "unknown unknown"},
        {"ibpb", "Mitigation: Full generic retpoline, IBPB, IBRS_FW", "on mitigated"},
        {"ibpb", "Mitigation; Retpolines; IBPB always-on; STIBP forced", "on mitigated"},
        {"ibpb", "Mitigation: Retpolines, STIBP: disabled, RSB filling", "off vulnerable"},
        {"stibp", "Mitigation: Retpolines, STIBP: conditional - vulnerable module loaded",
         "opt-in mitigated"},
        {"stibp", "Mitigation: Enhanced IBRS, IBPB: conditional, RSB filling", "off mitigated"},
        {"bhi", "Mitigation: IBRS; BHI: SW loop, KVM: SW loop", "on mitigated"},
        {"bhi", "Mitigation: IBRS; BHI: Vulnerable, KVM: SW loop", "on vulnerable"},
        {"bhi", "Mitigation: IBRS; BHI: Vulnerable", "off vulnerable"},
        {"bhi", "Mitigation: IBRS, IBPB: conditional", "unknown unknown"},
        {"bhb", "Mitigation: CSV2, but not BHB", "off vulnerable"},
        {"bhb", "Mitigation: Branch predictor hardening, BHB", "on mitigated"},
        {"bhb", "Mitigation: Branch predictor hardening", "unknown unknown"},
    };

    (void)unused;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(snapshot_release) struct snapshot machine = {0};

        machine_report(&machine, catalogue_find(cases[i][0])->file, cases[i][1]);
        expect_finding(&machine, cases[i][0], cases[i][2]);
    }
}

static void test_what_only_guests_pay_needs_kvm(void **unused)
{
    static const char *const cases[][2] = {
        {"vmscape", "Mitigation: IBPB before exit to userspace"},
        {"srso", "Mitigation: IBPB on VMEXIT only"},
        {"srso", "Mitigation: Reduced Speculation"},
        {"tsa", "Mitigation: Clear CPU buffers: VM"},
        {"rsb", "Mitigation: Enhanced IBRS; PBRSB-eIBRS: SW sequence"},
    };

    (void)unused;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(snapshot_release) struct snapshot machine = {0};

        machine_report(&machine, catalogue_find(cases[i][0])->file, cases[i][1]);
        machine_set(&machine, KEY_KVM, "loaded");
        expect_finding(&machine, cases[i][0], "on mitigated");
        machine_set(&machine, KEY_KVM, "absent");
        expect_finding(&machine, cases[i][0], "off mitigated");
    }
}

static void test_a_file_may_say_more_or_less_than_runs(void **unused)
{
    SCOPED(snapshot_release) struct snapshot machine = machine_milan();

    (void)unused;
    machine_report(&machine, "retbleed", "Mitigation: untrained return thunk; SMT disabled");
    expect_finding(&machine, "retbleed", "on mitigated");
    machine_report(&machine, "spec_rstack_overflow", "Mitigation: Safe RET");
    expect_finding(&machine, "retbleed", "off mitigated");

    machine_report(&machine, "spectre_v1", "Mitigation: usercopy/swapgs barriers");
    machine_set(&machine, PATH_CPUINFO, "flags: smap fsgsbase");
    expect_finding(&machine, "v1", "on mitigated");
    machine_set(&machine, PATH_CPUINFO, "flags: smap");
    expect_finding(&machine, "v1", "off mitigated");

    machine_report(&machine, "spec_store_bypass", "Not affected");
    expect_finding(&machine, "ssbd", "off not_affected");
    machine_inherit(&machine, "globally mitigated", "conditional enabled", 0);
    expect_finding(&machine, "ssbd", "on not_affected");
}

static void test_attack_vectors_accumulate_and_the_log_confirms_them(void **unused)
{
    static const char *const cases[][4] = {
        {"ro", NULL, "user_user", "on mitigated inferred"},
        {"mitigations=auto,no_user_user mitigations=auto", NULL, "user_user",
         "off vulnerable inferred"},
        {"mitigations=off mitigations=auto", NULL, "user_kernel", "off vulnerable inferred"},
        {"mitigations=off mitigations=auto,nosmt", NULL, "cross_thread", "on mitigated inferred"},
        {"mitigations=auto,no_slip,no_user_user", NULL, "user_user", "on mitigated inferred"},
        {"mitigations=,no_guest_host", "user_kernel, SMT mitigations: auto", "guest_host",
         "off vulnerable"},
        {"ro", "user_kernel, SMT mitigations: auto", "user_kernel", "on mitigated"},
        {"mitigations=off", "SMT mitigations: off", "cross_thread", "off vulnerable"},
        {"ro", "user_user, SMT mitigations: auto", "user_kernel", "unknown unknown"},
    };

    (void)unused;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(snapshot_release) struct snapshot machine = machine_skylake();

        machine_set(&machine, PATH_CMDLINE, cases[i][0]);
        expect_finding(&machine, cases[i][2], "unknown unknown");
        machine_set(&machine, KEY_RELEASE, "6.17.0");
        if (cases[i][1])
            strmap_setf(&machine.files, KEY_LOG, "Enabled attack vectors: %s", cases[i][1]);
        expect_finding(&machine, cases[i][2], cases[i][3]);
    }
}

static void test_no_evidence_is_unknown_for_every_row(void **unused)
{
    SCOPED(snapshot_release) struct snapshot machine = {0};

    (void)unused;
    strmap_set(&machine.unreadable, VULNERABILITY_DIR "/mds", "Permission denied");
    for (size_t i = 0; i < catalogue_count(); i++) {
        SCOPED(finding_release) struct finding finding = {0};

        finding_read(&machine, catalogue_at(i), &finding);
        assert_string_equal(state_name(finding.state), "unknown");
        assert_contains(finding.evidence, text_equal(finding.row->id, "mds") ? "denied" : " ");
    }
}

static void test_forced_pti_is_paid_for_on_an_unaffected_cpu(void **unused)
{
    SCOPED(snapshot_release) struct snapshot amd = machine_milan(), arm = machine_graviton();

    (void)unused;
    expect_finding(&amd, "pti", "off not_affected");
    machine_set(&amd, PATH_CPUINFO, "flags: fpu pti");
    expect_finding(&amd, "pti", "on not_affected");

    expect_finding(&arm, "pti", "unknown not_affected");
    machine_set(&arm, KEY_LOG, "Linux version 6.1.0");
    expect_finding(&arm, "pti", "off not_affected");
    machine_set(&arm, KEY_LOG, "CPU features: kernel page table isolation forced ON by KASLR");
    expect_finding(&arm, "kpti", "on not_affected");
    expect_finding(&arm, "mds", "absent");
}

static void test_a_forced_v2_defence_is_not_off_without_the_log(void **unused)
{
    SCOPED(snapshot_release) struct snapshot machine = machine_milan();

    (void)unused;
    machine_report(&machine, "spectre_v2", "Not affected");
    expect_finding(&machine, "v2", "off not_affected");
    machine_set(&machine, PATH_CMDLINE, "spectre_v2=on");
    expect_finding(&machine, "v2", "unknown not_affected");
    machine_set(&machine, KEY_LOG, "Linux version 6.12.0");
    expect_finding(&machine, "v2", "off not_affected");
    machine_set(&machine, KEY_LOG, "Linux version 6.12.0\nSpectre V2 : Mitigation: Retpolines");
    expect_finding(&machine, "retpoline", "on not_affected");
    expect_finding(&machine, "stibp", "unknown not_affected");
}

static void test_hardening_is_read_back_or_marked_as_inferred(void **unused)
{
    SCOPED(snapshot_release) struct snapshot machine = machine_milan();

    (void)unused;
    kconfig_store(&machine, "CONFIG_HARDENED_USERCOPY=y\nCONFIG_RANDOMIZE_BASE=y\n", "test");
    machine_set(&machine, PATH_CMDLINE, "init-on-free=on page_alloc.shuffle=1 -- nokaslr");
    expect_finding(&machine, "init_on_free", "on mitigated inferred");
    expect_finding(&machine, "hardened_usercopy", "on mitigated inferred");
    expect_finding(&machine, "page_shuffle", "off vulnerable");
    expect_finding(&machine, "kaslr", "on mitigated inferred");

    machine_set(&machine, KEY_LOG, "mem auto-init: stack:off, heap alloc:on, heap free:off");
    machine_set(&machine, KEY_KERNEL_TEXT, "default");
    machine_set(&machine, "/proc/sys/net/core/bpf_jit_harden", "1");
    kconfig_store(&machine,
                  "CONFIG_HARDENED_USERCOPY=y\n# CONFIG_HARDENED_USERCOPY_DEFAULT_ON is not set\n"
                  "CONFIG_RANDOMIZE_BASE=y\n",
                  "test");
    expect_finding(&machine, "init_on_free", "off vulnerable");
    expect_finding(&machine, "init_on_alloc", "on mitigated");
    expect_finding(&machine, "hardened_usercopy", "off vulnerable inferred");
    expect_finding(&machine, "kaslr", "unknown unknown");
    expect_finding(&machine, "bpf_jit_harden", "opt-in mitigated");
}

static void test_a_static_key_overrules_the_command_line(void **unused)
{
    SCOPED(snapshot_release) struct snapshot machine = machine_milan();
    SCOPED(finding_release) struct finding finding = {0};

    (void)unused;
    machine_set(&machine, PATH_CMDLINE, "hardened_usercopy=off randomize_kstack_offset=off");
    strmap_set(&machine.unreadable, KEY_STATIC_KEYS, "it is locked down");
    finding_read(&machine, catalogue_find("hardened_usercopy"), &finding);
    assert_true(finding.inferred);
    assert_contains(finding.evidence, "hardened_usercopy=off; it is locked down");

    strmap_remove(&machine.unreadable, KEY_STATIC_KEYS);
    machine_set(&machine, KEY_STATIC_KEYS, "randomize_kstack_offset: 1\nbypass_usercopy_checks: 0");
    expect_finding(&machine, "randomize_kstack_offset", "on mitigated");
    expect_finding(&machine, "hardened_usercopy", "on mitigated");
    machine_set(&machine, KEY_STATIC_KEYS, "validate_usercopy_range: 0");
    expect_finding(&machine, "hardened_usercopy", "off vulnerable");
    expect_finding(&machine, "randomize_kstack_offset", "off vulnerable inferred");
}

static void test_vendor_parameters_are_flagged_only_where_ignored(void **unused)
{
    SCOPED(snapshot_release) struct snapshot mainline = machine_milan(), vendor = machine_rhel7();
    SCOPED(state_release) struct machine_state ignored = {0}, followed = {0};
    SCOPED(notes_release) struct notes notes = {0}, none = {0};

    (void)unused;
    machine_set(&mainline, PATH_CMDLINE, "noibrs");
    state_interpret(&mainline, &ignored);
    parameters_review(&mainline, &ignored, &notes);
    assert_int_equal(notes.count, 1);
    assert_contains(notes.items[0].message, "ignores noibrs");

    machine_set(&vendor, PATH_CMDLINE, "noibrs");
    machine_set(&vendor, "/sys/kernel/debug/x86/ibrs_enabled", "0");
    state_interpret(&vendor, &followed);
    parameters_review(&vendor, &followed, &none);
    assert_int_equal(none.count, 0);
    expect_finding(&vendor, "ibrs", "off mitigated");
}

static void test_the_catalogue_is_consistent(void **unused)
{
    (void)unused;
    for (size_t i = 0; i < catalogue_count(); i++) {
        const struct mitigation *row = catalogue_at(i);

        assert_ptr_equal(catalogue_find(row->id), row);
        assert_true(row->title && row->protects && row->paid_at && row->evidence && row->archs);
        assert_true(!row->parent || catalogue_find(row->parent));
        assert_true(!(row->group || row->parent) || row->coupling);
        assert_true(!row->knob.paths[0] || (row->knob.on && row->knob.off));
        for (size_t a = 0; a < COUNT_OF(row->aliases) && row->aliases[a]; a++)
            assert_ptr_equal(catalogue_find(row->aliases[a]), row);
        if (row->x86.off)
            assert_int_equal(parameter_asks(row->x86.off, row, ARCH_X86), STATE_OFF);
    }
    assert_string_equal(catalogue_nearest("sbbd"), "ssbd");
    assert_true(mitigations_coupled(catalogue_find("mds"), catalogue_find("rfds")));
    assert_true(mitigations_coupled(catalogue_find("ibpb"), catalogue_find("retpoline")));
    assert_false(mitigations_coupled(catalogue_find("ibpb"), catalogue_find("ssbd")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_static_key_overrules_the_command_line),
        cmocka_unit_test(test_every_wording_of_the_vulnerability_files),
        cmocka_unit_test(test_what_only_guests_pay_needs_kvm),
        cmocka_unit_test(test_a_file_may_say_more_or_less_than_runs),
        cmocka_unit_test(test_attack_vectors_accumulate_and_the_log_confirms_them),
        cmocka_unit_test(test_no_evidence_is_unknown_for_every_row),
        cmocka_unit_test(test_forced_pti_is_paid_for_on_an_unaffected_cpu),
        cmocka_unit_test(test_a_forced_v2_defence_is_not_off_without_the_log),
        cmocka_unit_test(test_hardening_is_read_back_or_marked_as_inferred),
        cmocka_unit_test(test_vendor_parameters_are_flagged_only_where_ignored),
        cmocka_unit_test(test_the_catalogue_is_consistent),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
