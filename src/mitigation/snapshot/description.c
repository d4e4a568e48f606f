#include "mitigation/snapshot/description.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "kernel/cmdline.h"
#include "mitigation/snapshot/kconfig.h"

static void add(struct strmap *lines, const char *label, const char *value)
{
    if (value && *value)
        strmap_set(lines, label, value);
}

static char *cpu_field(const struct snapshot *snapshot, const char *name)
{
    const char *cpuinfo = evidence_file(snapshot, PATH_CPUINFO);

    return cpuinfo ? text_field(cpuinfo, name) : NULL;
}

static const char *arm_part_name(const char *part)
{
    static const char *const names[][2] = {
        {"0xd03", "Cortex-A53"},  {"0xd05", "Cortex-A55"},  {"0xd07", "Cortex-A57"},
        {"0xd08", "Cortex-A72"},  {"0xd0b", "Cortex-A76"},  {"0xd0c", "Neoverse-N1"},
        {"0xd40", "Neoverse-V1"}, {"0xd46", "Cortex-A510"}, {"0xd47", "Cortex-A710"},
        {"0xd49", "Neoverse-N2"}, {"0xd4d", "Cortex-A715"}, {"0xd4e", "Cortex-X3"},
        {"0xd4f", "Neoverse-V2"},
    };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (text_equal(part, names[i][0]))
            return names[i][1];
    }
    return part;
}

/* An arm64 kernel gives numbers for its CPUs, and no names. */
static void add_arm_cpu(const struct snapshot *snapshot, struct strmap *lines)
{
    SCOPED(mem_free) char *maker = cpu_field(snapshot, "CPU implementer");
    SCOPED(mem_free) char *listed = cpu_field(snapshot, "CPU part");
    SCOPED(strlist_release) struct strlist parts = {0};
    SCOPED(buf_release) struct buf text = {0};

    if (!maker || !listed)
        return;

    const bool by_arm = text_equal(maker, "0x41");
    strlist_split(&parts, listed, " ");
    if (by_arm)
        buf_puts(&text, "ARM");
    else
        buf_printf(&text, "implementer %s, part", maker);
    for (size_t i = 0; i < parts.count; i++)
        buf_printf(&text, "%s %s", i ? " +" : "",
                   by_arm ? arm_part_name(parts.items[i]) : parts.items[i]);
    add(lines, MACHINE_CPU, buf_str(&text));
}

static void add_cpu(const struct snapshot *snapshot, struct strmap *lines)
{
    static const char *const names[] = {"model name", "Model Name", "cpu", "uarch", "vendor_id"};
    SCOPED(mem_free) char *family = cpu_field(snapshot, "cpu family");
    SCOPED(mem_free) char *model = cpu_field(snapshot, "model");
    SCOPED(mem_free) char *stepping = cpu_field(snapshot, "stepping");

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        SCOPED(mem_free) char *name = cpu_field(snapshot, names[i]);

        if (!name || !*name)
            continue;
        /* Clouds hide the model's name, but not its numbers. */
        if (family && model && stepping)
            strmap_setf(lines, MACHINE_CPU, "%s (family %s, model %s, stepping %s)", name, family,
                        model, stepping);
        else
            add(lines, MACHINE_CPU, name);
        return;
    }
    add_arm_cpu(snapshot, lines);
}

static void add_count(struct buf *text, long count, const char *noun)
{
    if (count > 0)
        buf_printf(text, "%s%ld %s%s", text->size ? ", " : "", count, noun, count == 1 ? "" : "s");
}

static void add_topology(const struct snapshot *snapshot, struct strmap *lines)
{
    const long cpus = evidence_number(snapshot, KEY_TOPOLOGY, "cpus");
    const long siblings = evidence_number(snapshot, PATH_CPUINFO, "siblings");
    SCOPED(buf_release) struct buf text = {0};

    /* A container or an abridged capture lists only some of the CPUs. */
    if (cpus > 0 && siblings > cpus) {
        add_count(&text, evidence_number(snapshot, PATH_CPUINFO, "cpu cores"), "core");
        add_count(&text, siblings, "CPU");
        buf_printf(&text, " a socket (cpuinfo lists only %ld)", cpus);
    } else {
        add_count(&text, evidence_number(snapshot, KEY_TOPOLOGY, "sockets"), "socket");
        add_count(&text, evidence_number(snapshot, KEY_TOPOLOGY, "cores"), "core");
        add_count(&text, cpus, "CPU");
    }
    add(lines, MACHINE_TOPOLOGY, buf_str(&text));
}

static void add_smt(const struct snapshot *snapshot, struct strmap *lines)
{
    const char *control = evidence_file(snapshot, PATH_SMT_CONTROL);
    const char *active = evidence_file(snapshot, PATH_SMT_ACTIVE);

    if (text_equal(active, "1"))
        add(lines, MACHINE_SMT, "on");
    else if (text_equal(control, "off") || text_equal(control, "forceoff"))
        add(lines, MACHINE_SMT, text_equal(control, "off") ? "off" : "forced off");
    else if (active)
        add(lines, MACHINE_SMT, "not active");
}

static void add_board(const struct snapshot *snapshot, struct strmap *lines)
{
    const char *vendor = evidence_file(snapshot, PATH_DMI "/sys_vendor");
    const char *product = evidence_file(snapshot, PATH_DMI "/product_name");
    const char *firmware = evidence_file(snapshot, PATH_DMI "/bios_version");

    if (vendor && product)
        strmap_setf(lines, MACHINE_BOARD, "%s %s%s%s", vendor, product,
                    firmware ? ", firmware " : "", firmware ? firmware : "");
    else
        add(lines, MACHINE_BOARD, evidence_file(snapshot, "/proc/device-tree/model"));
}

static void add_memory(const struct snapshot *snapshot, struct strmap *lines)
{
    const long kibibytes = evidence_number(snapshot, "/proc/meminfo", "MemTotal");
    SCOPED(buf_release) struct buf text = {0};

    if (kibibytes > 0)
        format_size(&text, (uint64_t)kibibytes << 10);
    add(lines, MACHINE_MEMORY, buf_str(&text));
}

static void add_distribution(const struct snapshot *snapshot, struct strmap *lines)
{
    const char *line = evidence_file(snapshot, "/etc/os-release");

    if (!line)
        line = evidence_file(snapshot, "/usr/lib/os-release");
    if (!line || !(line = strchr(line, '=')))
        return;
    line += 1 + strspn(line + 1, "\"'");
    strmap_setf(lines, MACHINE_DISTRIBUTION, "%.*s", (int)strcspn(line, "\"'"), line);
}

static void add_kernel(const struct snapshot *snapshot, struct strmap *lines)
{
    const char *release = evidence_file(snapshot, KEY_RELEASE);
    const char *arch = evidence_file(snapshot, KEY_ARCH);

    if (release)
        strmap_setf(lines, MACHINE_KERNEL, "%s%s%s", release, arch ? " " : "", arch ? arch : "");
    else
        add(lines, MACHINE_ARCHITECTURE, arch);
    add(lines, MACHINE_BUILD_ID, evidence_file(snapshot, KEY_BUILD_ID));

    /* What follows "--" is for init, and not the kernel's business. */
    SCOPED(cmdline_release) struct cmdline line = {0};
    cmdline_add(&line, evidence_file(snapshot, PATH_CMDLINE));
    strlist_release(&line.init);
    SCOPED(mem_free) char *words = cmdline_join(&line);
    add(lines, MACHINE_COMMAND_LINE, words);
}

static void add_hypervisor(const struct snapshot *snapshot, struct strmap *lines)
{
    static const char heading[] = "Hypervisor detected: ";
    SCOPED(mem_free) char *line = evidence_log_line(snapshot, heading);
    const enum answer flag = evidence_cpu_flag(snapshot, "hypervisor");

    if (flag != ANSWER_UNKNOWN)
        add(lines, MACHINE_HYPERVISOR, flag == ANSWER_YES ? "yes" : "none");
    add(lines, MACHINE_HYPERVISOR, evidence_file(snapshot, "/sys/hypervisor/type"));
    add(lines, MACHINE_HYPERVISOR, evidence_file(snapshot, KEY_HYPERVISOR));
    add(lines, MACHINE_HYPERVISOR, line ? strstr(line, heading) + strlen(heading) : NULL);
}

/* The choice that a list such as "always [madvise] never" marks; new, or NULL. */
static char *marked_choice(const char *list)
{
    const char *start = list ? strpbrk(list, "[(") : NULL;

    return start ? text_copy_n(start + 1, strcspn(start + 1, "])")) : NULL;
}

static const char *configured_preemption(const struct snapshot *snapshot)
{
    static const char *const modes[][2] = {{"PREEMPT_LAZY", "lazy"},
                                           {"PREEMPT_NONE", "none"},
                                           {"PREEMPT_VOLUNTARY", "voluntary"},
                                           {"PREEMPT", "full"},
                                           {"PREEMPT_RT", "full"}};

    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        if (kconfig_enabled(snapshot, modes[i][0]) == ANSWER_YES)
            return modes[i][1];
    }
    return NULL;
}

/* New, or NULL. The best evidence needs root. */
static char *preemption_mode(const struct snapshot *snapshot)
{
    static const char heading[] = "Dynamic Preempt: ";
    char *mode = marked_choice(evidence_file(snapshot, PATH_PREEMPT));
    SCOPED(mem_free) char *line = evidence_log_line(snapshot, heading);
    SCOPED(mem_free) char *asked = evidence_parameter(snapshot, "preempt");
    const char *version = evidence_file(snapshot, PATH_VERSION);
    const bool is_dynamic = kconfig_enabled(snapshot, "PREEMPT_DYNAMIC") == ANSWER_YES ||
                            (version && strstr(version, "PREEMPT_DYNAMIC"));

    if (mode)
        return mode;
    if (line && !strstr(line, "unsupported"))
        return text_copy(strstr(line, heading) + strlen(heading));
    if (!line && is_dynamic && asked && words_contain("none voluntary full lazy", asked))
        return text_copy(asked);
    return text_copy(configured_preemption(snapshot));
}

static void add_tuning(const struct snapshot *snapshot, struct strmap *lines)
{
    SCOPED(mem_free) char *preemption = preemption_mode(snapshot);
    SCOPED(mem_free) char *hertz = kconfig_value(snapshot, "HZ");
    SCOPED(mem_free) char *transparent = marked_choice(evidence_file(snapshot, PATH_HUGE_PAGES));
    const char *reserved = evidence_file(snapshot, PATH_RESERVED_PAGES);
    const char *source = evidence_file(snapshot, PATH_CLOCK_SOURCE);

    if (preemption)
        strmap_setf(lines, MACHINE_PREEMPTION, "%s%s", preemption,
                    kconfig_enabled(snapshot, "PREEMPT_RT") == ANSWER_YES ? ", real time" : "");
    if (hertz)
        strmap_setf(lines, MACHINE_TICK_RATE, "%s Hz", hertz);
    if (!transparent && kconfig_enabled(snapshot, "TRANSPARENT_HUGEPAGE") == ANSWER_NO)
        transparent = text_copy("never");
    if (transparent && reserved && !text_equal(reserved, "0"))
        strmap_setf(lines, MACHINE_HUGE_PAGES, "%s; %s reserved", transparent, reserved);
    else
        add(lines, MACHINE_HUGE_PAGES, transparent);
    /* The same counter, before the kernel has refined its frequency. */
    add(lines, MACHINE_CLOCK_SOURCE, text_equal(source, "tsc-early") ? "tsc" : source);
}

void machine_describe(const struct snapshot *snapshot, struct strmap *lines)
{
    SCOPED(mem_free) char *microcode = cpu_field(snapshot, "microcode");

    add_cpu(snapshot, lines);
    add_topology(snapshot, lines);
    add_smt(snapshot, lines);
    add(lines, MACHINE_MICROCODE, microcode);
    add_board(snapshot, lines);
    add_memory(snapshot, lines);
    add(lines, MACHINE_STORAGE, evidence_file(snapshot, KEY_STORAGE));
    add_distribution(snapshot, lines);
    add_kernel(snapshot, lines);
    add_hypervisor(snapshot, lines);
    add_tuning(snapshot, lines);
}
