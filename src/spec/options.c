#include "spec/options.h"

#include "base/text.h"
#include "spec/option_hooks.h"
#include "spec/spec.h"

#define IN_SPEC(member) .field = offsetof(struct spec, member)
#define IN_VARIANT(member) .field = offsetof(struct variant_spec, member)
#define IN_WORKLOAD(member) .field = offsetof(struct workload_spec, member)

_Static_assert(sizeof(enum accel) == sizeof(uint32_t), "a choice is stored as uint32_t");

static const struct option_def switch_rows[] = {
    {"toggle", OPTION_TEXT, "ID,...",
     "Make the variant 'baseline' with all of these mitigations off, and one named after each "
     "with it on. With --source, an ID may be a CONFIG_ option.",
     .repeats = true, .suggest = suggest_mitigations, .apply = apply_nothing},
    {"via", OPTION_CHOICE, "process|knob|boot",
     "Use this kind of switch, and not the lightest that the target has.", .apply = apply_via},
};

static const struct option_def source_rows[] = {
    {"source", OPTION_DIR, "TREE",
     "Build the variants' kernels from this tree, which is never changed.", IN_SPEC(source)},
    {"base-config", OPTION_TEXT, "FILE|MAKE-TARGET",
     "The configuration that they share. The default is ktoll's own, for guests.",
     .may_be_path = true, IN_SPEC(base_config)},
    {"layouts", OPTION_COUNT, "N",
     "Link each built kernel in this many code layouts, so that the interval includes their noise.",
     .least = 3, .most = SPEC_MOST_LAYOUTS, IN_SPEC(layouts)},
};

static const struct option_def variant_rows[] = {
    {"variant", OPTION_TEXT, "NAME",
     "Start a variant; the first is the baseline. The options below belong to the last --variant, "
     "or to all variants if they come before the first.",
     .repeats = true, IN_VARIANT(goal.name)},
    {"set", OPTION_TEXT, "ID=on|off", "Switch a mitigation; on means protected.", .repeats = true,
     .suggest = suggest_settings, .apply = apply_set},
    {"seccomp-profile", OPTION_FILE, "FILE",
     "The filter of seccomp_args, as the JSON of an OCI, Docker or Podman profile.",
     IN_VARIANT(goal.profile_path)},
    {"as-observed", OPTION_FLAG, NULL,
     "Where a knob or boot switch of --set does not hold, go on, and report the state that was "
     "seen. attribute does this between all off and all on.",
     IN_VARIANT(goal.as_observed)},
    {"knob", OPTION_TEXT, "NAME=VALUE",
     "Write a sysctl, or a file under /sys or /proc. Needs --allow-knobs, except in a guest.",
     .repeats = true, .apply = apply_knob},
    {"env", OPTION_TEXT, "NAME=VALUE", "Set an environment variable.", .repeats = true,
     .apply = apply_env},
    {"kernel", OPTION_FILE, "FILE", "Boot this kernel image, or installed:RELEASE.",
     IN_VARIANT(goal.kernel)},
    {"kconfig", OPTION_TEXT, "CONFIG_X=VALUE", "With --source, build with this option.",
     .repeats = true, .apply = apply_kconfig},
    {"rev", OPTION_TEXT, "REV",
     "With --source, build this git revision, and not the files as they are.",
     IN_VARIANT(order.rev)},
    {"patch", OPTION_FILE, "FILE", "With --source, apply this patch or mailbox first.",
     .repeats = true, .apply = apply_patch},
    {"initrd", OPTION_FILE, "FILE", "The kernel's initial RAM disk.", IN_VARIANT(initrd)},
    {"modules", OPTION_DIR, "DIR", "The kernel's modules.", IN_VARIANT(modules)},
    {"config", OPTION_FILE, "FILE", "The kernel's configuration, where it has no /proc/config.gz.",
     IN_VARIANT(config)},
    {"append", OPTION_TEXT, "TEXT", "Extend the kernel's usual command line.", .repeats = true,
     .may_be_empty = true, .apply = apply_append},
    {"expect", OPTION_TEXT, "ID=STATE",
     "State that must hold, such as pti=on or CONFIG_SLAB_VIRTUAL=y.", .repeats = true,
     .suggest = suggest_settings, .apply = apply_expect},
    {"check", OPTION_TEXT, "CMD", "A shell line that must succeed on every visit.", .repeats = true,
     .apply = apply_check},
};

static const struct option_def workload_rows[] = {
    {"workload", OPTION_TEXT, "NAME|FILE.yaml",
     "Start a workload: one of 'ktoll list workloads', or a recipe of your own. The options below "
     "belong to the last "
     "--workload, or to all workloads if they come before the first.",
     .repeats = true, .suggest = suggest_workloads, .apply = apply_workload},
    {"command", OPTION_TEXT, "CMD", "Measure a shell line, in place of the words after '--'.",
     .apply = apply_command},
    {"arg", OPTION_TEXT, "WORD",
     "Add a word to a command that needs no shell, where there are several commands.",
     .repeats = true, .may_be_empty = true, .apply = apply_arg},
    {"param", OPTION_TEXT, "NAME=V1,V2",
     "Sweep a parameter; all combinations become cases. {NAME}, {variant} and {dir} expand in a "
     "command.",
     .repeats = true, .suggest = suggest_params, .apply = apply_param},
    {"server", OPTION_TEXT, "CMD",
     "A shell line for a server that stays in the foreground. It gets the variant, and the command "
     "is its client. {port} is a free port.",
     IN_WORKLOAD(server)},
    {"ready", OPTION_TEXT, "CMD",
     "A shell line that succeeds once the server is up. The default waits for {port} to open.",
     IN_WORKLOAD(ready)},
    {"units", OPTION_COUNT, "N",
     "The units of work in one trial of the command; figures are then for one unit.", .least = 1,
     .most = UINT32_MAX, IN_WORKLOAD(units)},
    {"prepare", OPTION_TEXT, "CMD", "An untimed shell line before each trial.",
     IN_WORKLOAD(prepare)},
    {"cleanup", OPTION_TEXT, "CMD", "An untimed shell line after each trial.",
     IN_WORKLOAD(cleanup)},
    {"setup", OPTION_TEXT, "CMD", "A shell line that opens each visit; it may start a server.",
     IN_WORKLOAD(setup)},
    {"teardown", OPTION_TEXT, "CMD", "A shell line that closes each visit.", IN_WORKLOAD(teardown)},
    {"warmup", OPTION_COUNT, "N", "Untimed trials before the first round.", .most = 10000,
     IN_WORKLOAD(warmup)},
    {"timeout", OPTION_DURATION, "TIME", "Fail a trial that takes longer.", IN_WORKLOAD(timeout_s)},
    {"cpus", OPTION_CPUS, "LIST", "Run on these CPUs, such as 0,2-3.", IN_WORKLOAD(cpus)},
    {"read", OPTION_TEXT, "FORMAT[:FILE]",
     "Take metrics from a known tool's output, or from a file that it writes.", IN_WORKLOAD(read)},
    {"metric", OPTION_TEXT, "NAME:higher|lower=REGEX",
     "Take a metric from the output; the first becomes primary.", .repeats = true,
     .apply = apply_metric},
    {"primary", OPTION_TEXT, "NAME", "The metric that decides the verdict.", IN_WORKLOAD(primary)},
};

static const struct option_def suite_rows[] = {
    {"suite", OPTION_CHOICE, "review",
     "Add the workloads that kernel reviewers ask for: the probes, hackbench, fio, net, redis, "
     "http "
     "and a short kernel build.",
     .apply = apply_nothing},
};

static const struct option_def target_rows[] = {
    {"target", OPTION_TEXT, "TARGET",
     "Where to run: local (the default), qemu or ssh://[USER@]HOST[:PORT]. Repeat it for several "
     "hosts.",
     .repeats = true, .suggest = suggest_targets, .apply = apply_target},
    {"scratch", OPTION_DIR, "DIR", "Where timed data lives on the target, across boots too.",
     IN_SPEC(target.scratch)},
    {"allow-knobs", OPTION_FLAG, NULL, "Let ktoll change system-wide knobs, and put them back.",
     IN_SPEC(target.allow_knobs)},
    {"allow-reboot", OPTION_FLAG, NULL, "Let ktoll reboot the target.",
     IN_SPEC(target.allow_reboot)},
    {"boot", OPTION_CHOICE, "kexec|grub|systemd-boot|manual",
     "How a real machine enters a variant.", .apply = apply_boot},
    {"boot-timeout", OPTION_DURATION, "TIME", "Give up on a boot that takes longer.",
     IN_SPEC(target.boot_timeout_s)},
    {"settle", OPTION_DURATION, "TIME", "Idle time after a boot, before ktoll waits for rest.",
     IN_SPEC(target.settle_s)},
    {"reset-command", OPTION_TEXT, "CMD",
     "A shell line, run here, that resets a host that does not come back.",
     IN_SPEC(target.reset_command)},
    {"ssh-config", OPTION_FILE, "FILE", "A configuration file for ssh, in place of your own.",
     IN_SPEC(target.ssh_config)},
};

static const struct option_def guest_rows[] = {
    {"accel", OPTION_CHOICE, "kvm|tcg|icount",
     "Hardware virtualisation (the default), emulation, or counting instructions.",
     IN_SPEC(target.accel)},
    {"cpu-model", OPTION_TEXT, "NAME", "The guest's CPU, such as Haswell.",
     IN_SPEC(target.cpu_model)},
    {"vcpus", OPTION_COUNT, "N", "The guest's number of CPUs.", .least = 1, .most = 1024,
     IN_SPEC(target.vcpus)},
    {"pin-vcpus", OPTION_CPUS, "LIST", "Pin the guest's CPUs to these of the host.",
     IN_SPEC(target.pin_vcpus)},
    {"memory", OPTION_SIZE, "SIZE", "The guest's memory, such as 2G.",
     IN_SPEC(target.memory_bytes)},
    {"disk", OPTION_SIZE, "SIZE", "The guest's scratch disk.", IN_SPEC(target.disk_bytes)},
    {"network", OPTION_FLAG, NULL, "Give the guest a network.", IN_SPEC(target.network)},
};

static const struct option_def effort_rows[] = {
    {"rounds", OPTION_COUNT, "N",
     "Run this many rounds or, with --precision, at most this many. An interval needs 3.",
     .least = 1, .most = 1000000, IN_SPEC(rounds)},
    {"precision", OPTION_PERCENT, "PERCENT",
     "Run until every primary interval's half-width is this small. The default is 0.5%.",
     .apply = apply_precision},
    {"budget", OPTION_DURATION, "TIME",
     "Stop after about this long, but not before 3 rounds. The default suits the workload.",
     IN_SPEC(budget_s)},
    {"trials", OPTION_COUNT, "N", "Trials of each case in one visit.", .least = 1, .most = 1000000,
     IN_SPEC(trials)},
    {"slice", OPTION_TEXT, "TIME|off",
     "Let the variants take turns of this length, such as 20ms, so that they meet the same noise.",
     .apply = apply_slice},
    {"freezer", OPTION_CHOICE, "auto|cgroup|signals", "How a variant is held between its turns.",
     IN_SPEC(freezer)},
    {"count", OPTION_CHOICE, "auto|always|off",
     "Extra, untimed trials that count system calls and read hardware counters. By default they "
     "run only where they add little time.",
     IN_SPEC(count)},
    {"profile", OPTION_FLAG, NULL, "Say which kernel functions the cost lies in.",
     IN_SPEC(target.profile)},
    {"seed", OPTION_COUNT, "N", "The seed of every random order. The default is a new one.",
     .most = UINT64_MAX, .apply = apply_seed},
};

const struct option_group switch_options = {"Switches", switch_rows, COUNT_OF(switch_rows)};
const struct option_group source_options = {"Building kernels", source_rows, COUNT_OF(source_rows)};
const struct option_group variant_options = {"Variants", variant_rows, COUNT_OF(variant_rows)};
const struct option_group workload_options = {"Workloads", workload_rows, COUNT_OF(workload_rows)};
const struct option_group suite_options = {"Suites", suite_rows, COUNT_OF(suite_rows)};
const struct option_group target_options = {"Targets", target_rows, COUNT_OF(target_rows)};
const struct option_group guest_options = {"Guests (--target qemu)", guest_rows,
                                           COUNT_OF(guest_rows)};
const struct option_group effort_options = {"Effort", effort_rows, COUNT_OF(effort_rows)};

const struct option_def *experiment_option(const char *name)
{
    static const struct option_group *const groups[] = {EXPERIMENT_OPTIONS, NULL};

    return option_find(groups, name);
}

bool setting_apply(void *owner, const struct setting *setting, struct error *err)
{
    const struct option_def *option = setting->option;
    void *field = (char *)owner + option->field;

    if (option->apply)
        return option->apply(owner, setting, err) || setting_blame(setting, err);
    switch (option->type) {
    case OPTION_FLAG:
        *(bool *)field = setting->whole != 0;
        break;
    case OPTION_CHOICE:
    case OPTION_COUNT:
        *(uint32_t *)field = (uint32_t)setting->whole;
        break;
    case OPTION_SIZE:
        *(uint64_t *)field = setting->whole;
        break;
    case OPTION_DURATION:
    case OPTION_PERCENT:
        *(double *)field = setting->real;
        break;
    case OPTION_TEXT:
    case OPTION_FILE:
    case OPTION_DIR:
    case OPTION_CPUS:
        text_assign(field, setting->text);
        break;
    }
    return true;
}
