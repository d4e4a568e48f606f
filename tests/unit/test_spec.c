/* Flags and YAML, through to a plan and back to flags. */
#include "support/test.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/launch.h"

struct built {
    struct request request;
    struct spec spec;
    struct plan plan;
};

static void built_release(struct built *built)
{
    plan_release(&built->plan);
    spec_release(&built->spec);
    request_release(&built->request);
}

static bool build_words(const struct strlist *words, struct built *out, struct error *err)
{
    SCOPED(args_release) struct args args = {0};

    return args_parse(launch_groups, words, &args, err) &&
           request_read(launch_groups, &args, &out->request, err) &&
           spec_build(&out->request, &out->spec, err) && plan_build(&out->spec, &out->plan, err);
}

/* `yaml` may be NULL; `flags` are split at blanks. */
static bool try_build(const char *yaml, const char *flags, struct built *out, struct error *err)
{
    SCOPED(strlist_release) struct strlist words = {0};

    if (yaml) {
        assert_true(dir_make("in", 0700, err) &&
                    file_write("in/x.yaml", yaml, strlen(yaml), 0600, err));
        strlist_add(&words, "in/x.yaml");
    }
    strlist_split(&words, flags, " ");
    return build_words(&words, out, err);
}

static char *line_of(const struct built *built)
{
    SCOPED(strlist_release) struct strlist words = {0};
    SCOPED(mem_free) char *here = getcwd(NULL, 0);
    struct buf line = {0};

    request_words(&built->request, here, &words);
    strlist_quote(&line, &words);
    return buf_take(&line);
}

/* Whatever is built must also come back unchanged from its own words, as in a resume. */
static void build(const char *yaml, const char *flags, struct built *out)
{
    SCOPED(strlist_release) struct strlist words = {0};
    SCOPED(built_release) struct built again = {0};
    struct error err;

    assert_ok(try_build(yaml, flags, out, &err));
    request_words(&out->request, NULL, &words);
    assert_ok(build_words(&words, &again, &err));

    SCOPED(mem_free) char *first = line_of(out);
    SCOPED(mem_free) char *second = line_of(&again);
    assert_string_equal(first, second);
    assert_int_equal(again.spec.workloads.count, out->spec.workloads.count);
    assert_int_equal(again.plan.cases.count, out->plan.cases.count);
}

static void assert_means(const char *yaml, const char *flags, const char *wanted)
{
    SCOPED(built_release) struct built built = {0};

    build(yaml, flags, &built);

    SCOPED(mem_free) char *line = line_of(&built);
    assert_string_equal(line, wanted);
}

static void assert_refused(const char *yaml, const char *flags, const char *reason)
{
    SCOPED(built_release) struct built built = {0};
    struct error err;

    if (try_build(yaml, flags, &built, &err))
        fail_msg("accepted: %s %s", yaml ? yaml : "", flags);
    assert_contains(err.message, reason);
    assert_int_equal(err.kind, ERROR_USAGE);
}

static void toggle_makes_a_baseline_and_one_variant_each(void **state)
{
    SCOPED(built_release) struct built built = {0};

    (void)state;
    build(NULL, "--toggle ssbd,ibpb --env A=1 -- gzip -k --set", &built);
    assert_int_equal(built.spec.variants.count, 3);
    for (size_t i = 0; i < 3; i++) {
        const struct variant_spec *variant = &built.spec.variants.items[i];

        assert_string_equal(variant->goal.name, ((const char *[]){"baseline", "ssbd", "ibpb"})[i]);
        assert_string_equal(strmap_get(&variant->goal.set, "ssbd"), i == 1 ? "on" : "off");
        assert_string_equal(strmap_get(&variant->goal.set, "ibpb"), i == 2 ? "on" : "off");
        assert_string_equal(variant->env.items[0], "A=1");
    }
    assert_string_equal(built.spec.workloads.items[0].command.items[2], "--set");
}

static void options_bind_to_the_last_section_or_to_all(void **state)
{
    SCOPED(built_release) struct built built = {0};

    (void)state;
    build(NULL,
          "--append quiet --env A=1 --timeout=2m --param n=1,2 --param probe=syscall --variant a "
          "--variant b --append nopti --env A=2 --workload probes --timeout 1s -- echo {n}",
          &built);

    const struct variant_spec *variants = built.spec.variants.items;
    assert_string_equal(variants[0].goal.append, "quiet");
    assert_string_equal(variants[1].goal.append, "quiet nopti");
    assert_int_equal(variants[1].env.count, 1);
    assert_string_equal(variants[1].env.items[0], "A=2");
    assert_near(built.spec.workloads.items[0].timeout_s, 1, 0);
    assert_near(built.spec.workloads.items[1].timeout_s, 120, 0);
    assert_int_equal(built.plan.cases.count, 3);
    assert_null(strmap_get(&built.plan.cases.items[2].params, "probe"));
}

static void defaults_are_filled_in(void **state)
{
    SCOPED(built_release) struct built plain = {0}, counted = {0};

    (void)state;
    build(NULL, "-- true", &plain);
    assert_string_equal(plain.spec.variants.items[0].goal.name, "default");
    assert_string_equal(plain.spec.targets.items[0], "local");
    assert_near(plain.spec.precision_pct, 0.5, 0);
    assert_near(plain.spec.budget_s, plain.spec.workloads.items[0].ops->budget_s, 0);
    assert_int_equal(plain.spec.workloads.items[0].warmup, -1);

    build(NULL,
          "--rounds 1 --seed 18446744073709551615 --slice off --warmup 0 --via boot "
          "--boot manual --freezer signals --allow-knobs -- true",
          &counted);
    assert_near(counted.spec.budget_s, 0, 0);
    assert_true(counted.spec.seed == UINT64_MAX && counted.spec.slice_s < 0);
    assert_int_equal(counted.spec.workloads.items[0].warmup, 0);
    assert_int_equal(counted.spec.via, VIA_BOOT);
    assert_int_equal(counted.spec.target.boot, BOOT_MANUAL);
    assert_int_equal(counted.spec.freezer, FREEZER_SIGNALS);
    assert_true(counted.spec.target.allow_knobs && !counted.spec.target.allow_reboot);
}

static void cases_are_grouped_by_their_server(void **state)
{
    SCOPED(built_release) struct built built = {0};

    (void)state;
    build(NULL, "--workload oltp --param threads=1,8,64 --param buffer-pool=100G,25G", &built);
    assert_int_equal(built.plan.fixtures.count, 2);
    assert_int_equal(built.plan.fixtures.items[1].first, 3);
    assert_int_equal(built.plan.fixtures.items[1].count, 3);

    const struct workload_case *fifth = &built.plan.cases.items[4];
    assert_string_equal(strmap_get(&fifth->shown, "buffer-pool"), "25G");
    assert_string_equal(strmap_get(&fifth->shown, "threads"), "8");
    assert_int_equal(fifth->shown.count, 2);
    assert_non_null(strmap_get(&fifth->params, "transport"));
}

static void yaml_means_the_same_as_flags(void **state)
{
    (void)state;
    assert_means("variants:\n"
                 "  - {kernel: a/bzImage, name: n}\n"
                 "  - {name: y, kernel: 'installed:6.1', expect: {pti: on, CONFIG_X: y}}\n"
                 "workloads:\n"
                 "  - params: {threads: [1, 8], transport: tcp}\n"
                 "    workload: oltp\n"
                 "  - probes\n"
                 "append: quiet\nallow-reboot: yes\ncpus: [0, 2-3]\n",
                 "",
                 "--allow-reboot --append quiet --variant n --kernel in/a/bzImage --variant y "
                 "--kernel installed:6.1 --expect pti=on --expect CONFIG_X=y --cpus 0,2-3 "
                 "--workload oltp --param threads=1,8 --param transport=tcp --workload probes");
    assert_means("\xef\xbb\xbf---\r\ncommand: [gzip, -k, '']\r\ntoggle: [ssbd, ibpb]\r\n---\r\n",
                 "", "--toggle ssbd --toggle ibpb -- gzip -k ''");
    assert_means("workloads: [{command: [a, --b]}, {command: 'c | d'}]\ncommand: [e]", "",
                 "--workload command --arg a --arg=--b --workload command --command 'c | d' "
                 "--workload command -- e");
    assert_means(
        "variants:\n- &a {name: a, env: {X: 1}, append: p}\n- {<<: *a, name: b, append: q}", "",
        "--variant a --env X=1 --append p --variant b --append q --env X=1");
}

static void a_listed_value_keeps_its_commas(void **state)
{
    SCOPED(built_release) struct built built = {0};

    (void)state;
    build("command: 'echo {x}'\nparams: {x: ['a,b', 'c\\']}", "", &built);
    assert_int_equal(built.plan.cases.count, 2);
    assert_string_equal(strmap_get(&built.plan.cases.items[0].params, "x"), "a,b");
    assert_string_equal(strmap_get(&built.plan.cases.items[1].params, "x"), "c\\");
}

static void flags_override_the_file(void **state)
{
    static const char file[] = "budget: 1h\nallow-knobs: true\n"
                               "variants: [a, {name: b, kernel: /k}]\n"
                               "workload: {workload: oltp, params: {threads: [8, 64]}}\n";

    (void)state;
    assert_means(file, "--rounds 3 --allow-knobs=no --param threads=2 --variant b --kernel mine",
                 "--rounds 3 --allow-knobs=no --variant a --variant b --kernel mine "
                 "--param threads=2 --workload oltp");
    assert_means(file, "--toggle ssbd -- true", "--budget 1h --allow-knobs --toggle ssbd -- true");
    assert_means("{target: qemu, accel: tcg, rounds: 3}", "--target local --precision 1%",
                 "--target local --precision 1%");
}

static void bad_flags_are_explained(void **state)
{
    static const char *const bad[][2] = {
        {"--togle ssbd", "Did you mean '--toggle'?"},
        {"-rounds 3", "Did you mean '--rounds'?"},
        {"--toggle sbbd", "'ssbd'"},
        {"--toggle ssbd,ssbd", "two variants are named 'ssbd'"},
        {"--toggle ssbd --set ssbd=on", "toggled, and also set"},
        {"--toggle ,", "names no mitigation"},
        {"--set ssbd", "not of the form ID=on|off"},
        {"--set ssbd=on --set ssbd=off", "start a variant for each"},
        {"--rounds", "--rounds needs a value"},
        {"--rounds --trials 3", "--rounds needs a value"},
        {"--rounds 0", "--rounds: '0' is not a whole number"},
        {"--command a -- b", "only one"},
        {"--precision 0", "0%"},
        {"--slice 20", "20ms"},
        {"--accel tcg", "add --target qemu"},
        {"--boot kexce", "'kexec'"},
        {"--target local --target local", "twice"},
        {"--variant a\033[2J", "printable"},
        {"--workload oltp --param thread=1", "Did you mean 'threads'?"},
        {"--workload command", "no command"},
        {"--param dir=1 -- true", "placeholder"},
        {"--param n=1,,2 -- true", "empty value"},
        {"--param n=1,1 -- true", "twice"},
        {"--param n=1 --param n=2 -- true", "NAME=V1,V2"},
        {"--command true --command true", "in the plan twice"},
        {"--param a=0,1,2,3,4,5 --param b=0,1,2,3,4,5 --param c=0,1,2,3,4,5 --param d=0,1,2,3,4,5 "
         "-- true",
         "1296 cases, and the limit is 1000"},
        {"--rounds 1000000 --trials 6 -- true", "12000000 trials"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_refused(NULL, bad[i][0], bad[i][1]);
}

static void bad_yaml_is_explained_with_its_line(void **state)
{
    static const char *const bad[][2] = {
        {"seed: 1\nrouds: 5", "x.yaml:2: unknown key 'rouds'\nDid you mean 'rounds'?"},
        {"variants:\n- name: a\n  kernal: k", "x.yaml:3: unknown key 'kernal'"},
        {"variants:\n- name: a\n  set:\n    sbbd: on", "x.yaml:4: set: "},
        {"variants:\n- name: a\n  rounds: 3", "x.yaml:3: 'rounds' does not belong to a variant"},
        {"variants:\n- a\n- a", "x.yaml:3: variant: two variants"},
        {"variants:\n- set: {pti: on}", "x.yaml:2: this variant needs the key 'name'"},
        {"variants: []", "is empty"},
        {"workloads:\n- {workload: lio, command: x}", "takes no command"},
        {"rounds: 3\nseed: 1\nrounds: 4", "x.yaml:3: the key 'rounds' is there twice"},
        {"rounds: [3, 4]", "not a list"},
        {"rounds:\nseed: 1", "x.yaml:1: 'rounds' needs a value"},
        {"\nrounds: many", "x.yaml:2: rounds: 'many'"},
        {"command: [echo, {n}]", "Quote a value"},
        {"command: \"a\\0b\"", "NUL"},
        {"seed: 1\nvariants:\n\t- a", "x.yaml:3: not valid YAML"},
        {"seed: 1\ncommand: caf\xe9\n", "x.yaml:2: not valid YAML"},
        {"variants:\n\t- a", "indented with tabs"},
        {"```yaml\nseed: 1\n```", "Markdown"},
        {"seed:\xc2\xa0 1\nrounds: 3", "no-break spaces"},
        {"seed: 1\n---\nseed: 2", "second document"},
        {"# nothing\n", "is empty"},
        {"just words", "key: value"},
        {"a: [[[[[[[[[[[[[[[[[[[[[[[[", "nested"},
        {"&a {<<: *a}", "more than 50000 values"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_refused(bad[i][0], "", bad[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(toggle_makes_a_baseline_and_one_variant_each),
        cmocka_unit_test(options_bind_to_the_last_section_or_to_all),
        cmocka_unit_test(defaults_are_filled_in),
        cmocka_unit_test(cases_are_grouped_by_their_server),
        cmocka_unit_test(yaml_means_the_same_as_flags),
        cmocka_unit_test(a_listed_value_keeps_its_commas),
        cmocka_unit_test(flags_override_the_file),
        cmocka_unit_test(bad_flags_are_explained),
        cmocka_unit_test(bad_yaml_is_explained_with_its_line),
    };
    SCOPED(mem_free) char *folder = test_scratch_dir();

    return chdir(folder) == 0 ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
}
