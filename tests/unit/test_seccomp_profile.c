#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "mitigation/sandbox/profile.h"
#include "mitigation/sandbox/program.h"
#include "support/test.h"

#define ALLOWING(rules) "{'defaultAction': 'SCMP_ACT_ALLOW', 'syscalls': [" rules "]}"
#define DENY(call, more) "{'names': ['" call "'], 'action': 'SCMP_ACT_ERRNO'" more "}"

static const struct profile_target x86 = {"x86_64", "6.1.0-9-amd64"}, arm = {"aarch64", "5.10.0"};

/* Through a file, with ' for ". */
static bool compile(const char *json, struct profile_target target, struct compiled_profile *out,
                    struct error *err)
{
    SCOPED(mem_free) char *dir = test_scratch_dir();
    SCOPED(mem_free) char *path = text_format("%s/profile.json", dir);
    SCOPED(mem_free) char *quoted = text_copy(json);
    SCOPED(mem_free) char *text = NULL;

    for (char *quote; (quote = strchr(quoted, '\''));)
        *quote = '"';
    return file_write(path, quoted, strlen(quoted), 0600, err) && profile_read(path, &text, err) &&
           profile_compile(text, target, out, err);
}

static void test_the_own_profile_fits_both_architectures(void **unused)
{
    const struct profile_target targets[] = {x86, arm};
    struct error err;

    (void)unused;
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        SCOPED(compiled_profile_release) struct compiled_profile own = {0};
        SCOPED(strlist_release) struct strlist inspected = {0};
        SCOPED(buf_release) struct buf list = {0};
        const char *arch = targets[i].arch;

        assert_ok(profile_compile(NULL, targets[i], &own, &err));
        program_inspected(&own.filter, arch, &inspected);
        strlist_join(&list, &inspected, " ");
        assert_string_equal(buf_str(&list), "clone personality socket");
        assert_int_equal(program_verdict(&own.filter, arch, "read"), VERDICT_ALLOWS);
        assert_int_equal(program_verdict(&own.filter, arch, "io_uring_setup"), VERDICT_ALLOWS);
        assert_int_equal(program_verdict(&own.filter, arch, "clone3"), VERDICT_ABSENT);
        assert_int_equal(program_verdict(&own.filter, arch, "reboot"), VERDICT_REFUSES);
    }
}

static void test_rules_count_as_they_do_for_the_runtimes(void **unused)
{
    static const char listing[] = "{'defaultAction': 'SCMP_ACT_ERRNO', 'syscalls': "
                                  "[{'names': ['read', 'execve'], 'action': 'SCMP_ACT_ALLOW'}]}";
    /* clang-format off */
    const struct { const char *json, *call; struct profile_target target; enum verdict verdict; } cases[] = {
        {ALLOWING(DENY("kill", "")), "kill", arm, VERDICT_REFUSES},
        {ALLOWING(DENY("kill", ", 'args': null, 'includes': {}, 'comment': ''")), "kill", x86, VERDICT_REFUSES},
        {ALLOWING(DENY("kill", ", 'errnoRet': 38")), "kill", x86, VERDICT_ABSENT},
        {ALLOWING(DENY("kill", ", 'errno': 'ENOSYS'")), "kill", x86, VERDICT_ABSENT},
        {ALLOWING("{'name': 'kill', 'action': 'SCMP_ACT_KILL'}"), "kill", x86, VERDICT_REFUSES},
        {ALLOWING(DENY("kill", ", 'includes': {'arches': ['arm64']}")), "kill", x86, VERDICT_ALLOWS},
        {ALLOWING(DENY("kill", ", 'includes': {'arches': ['arm64']}")), "kill", arm, VERDICT_REFUSES},
        {ALLOWING(DENY("kill", ", 'includes': {'minKernel': '5.9'}")), "kill", arm, VERDICT_REFUSES},
        {ALLOWING(DENY("kill", ", 'includes': {'minKernel': '6.10'}")), "kill", x86, VERDICT_ALLOWS},
        {ALLOWING(DENY("kill", ", 'includes': {'caps': ['CAP_SYS_ADMIN']}")), "kill", x86, VERDICT_ALLOWS},
        {ALLOWING(DENY("kill", ", 'excludes': {'caps': ['CAP_NET_RAW']}")), "kill", x86, VERDICT_ALLOWS},
        {"{'defaultAction': 'SCMP_ACT_ALLOW', 'defaultErrno': 'EPERM', 'syscalls': ["
         DENY("kill", ", 'excludes': {'caps': ['CAP_NET_RAW']}") "]}", "kill", x86, VERDICT_REFUSES},
        {ALLOWING(DENY("kill", ", 'args': [{'index': 0, 'value': 18446744073709551615, 'op': 'SCMP_CMP_EQ'}]")),
         "kill", x86, VERDICT_DEPENDS},
        {ALLOWING(DENY("kill", ", 'args': [{'value': 1, 'op': 'SCMP_CMP_EQ'}, {'value': 2, 'op': 'SCMP_CMP_EQ'}]")),
         "kill", x86, VERDICT_DEPENDS},
        {"\xef\xbb\xbf{'ociVersion': '1.0', 'linux': {'seccomp': " ALLOWING(DENY("kill", "")) "}}\r\n",
         "kill", x86, VERDICT_REFUSES},
        {listing, "write", x86, VERDICT_REFUSES},
        {listing, "clone3", x86, VERDICT_ABSENT},
    };
    /* clang-format on */
    struct error err;

    (void)unused;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(compiled_profile_release) struct compiled_profile compiled = {0};

        assert_ok(compile(cases[i].json, cases[i].target, &compiled, &err));
        if (program_verdict(&compiled.filter, cases[i].target.arch, cases[i].call) !=
            cases[i].verdict)
            fail_msg("%s on %s: %s", cases[i].call, cases[i].target.arch, cases[i].json);
    }
}

static void test_unknown_calls_are_told_of(void **unused)
{
    SCOPED(compiled_profile_release) struct compiled_profile compiled = {0};
    struct error err;

    (void)unused;
    assert_ok(compile(ALLOWING(DENY("mkdri", "") "," DENY("mkdir", "")), arm, &compiled, &err));
    assert_int_equal(compiled.unknown.count, 1);
    assert_string_equal(compiled.unknown.items[0], "mkdri");
}

static void test_a_bad_profile_names_its_fault(void **unused)
{
    static const char *const cases[][2] = {
        {"", "not JSON"},
        {"[]", "a profile is an object"},
        {"{}", "needs defaultAction"},
        {"{'ociVersion': '1.0'}", "no linux.seccomp"},
        {"{'defaultAction': 'SCMP_ACT_ALOW'}", "SCMP_ACT_ALLOW"},
        {"{'defaultAction': 'SCMP_ACT_NOTIFY'}", "needs a supervisor"},
        {"{'defaultAction': 'SCMP_ACT_LOG', 'defaultAction': 'SCMP_ACT_LOG'}", "duplicate"},
        {"{'defaultAction': 'SCMP_ACT_LOG', 'syscalls': {}}", "syscalls must be a list"},
        {ALLOWING("{'action': 'SCMP_ACT_LOG'}"), "rule 1 of syscalls: it needs names"},
        {ALLOWING("{'names': [1], 'action': 'SCMP_ACT_LOG'}"), "a list of names"},
        {ALLOWING(DENY("kill", ", 'errnoRet': -1")), "errnoRet must be a whole number"},
        {ALLOWING(DENY("kill", ", 'args': [{'index': 6, 'op': 'SCMP_CMP_EQ'}]")), "from 0 to 5"},
        {ALLOWING(DENY("kill", ", 'args': [{'value': '1', 'op': 'SCMP_CMP_EQ'}]")), "value must"},
        {ALLOWING(DENY("kill", ", 'includes': {'minKernel': 4.8}")), "must be a version"},
    };
    struct error err;

    (void)unused;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(compiled_profile_release) struct compiled_profile compiled = {0};

        assert_false(compile(cases[i][0], x86, &compiled, &err));
        assert_int_equal(err.kind, ERROR_USAGE);
        assert_contains(err.message, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_own_profile_fits_both_architectures),
        cmocka_unit_test(test_rules_count_as_they_do_for_the_runtimes),
        cmocka_unit_test(test_unknown_calls_are_told_of),
        cmocka_unit_test(test_a_bad_profile_names_its_fault),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
