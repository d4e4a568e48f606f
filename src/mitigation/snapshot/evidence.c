#include "mitigation/snapshot/evidence.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "kernel/cmdline.h"
#include "kernel/image.h"

const char *evidence_file(const struct snapshot *snapshot, const char *path)
{
    return strmap_get(&snapshot->files, path);
}

const char *evidence_vulnerability(const struct snapshot *snapshot, const char *name)
{
    SCOPED(mem_free) char *path = text_format(VULNERABILITY_DIR "/%s", name);

    return evidence_file(snapshot, path);
}

const char *evidence_why_not(const struct snapshot *snapshot, const char *path)
{
    const char *why = strmap_get(&snapshot->unreadable, path);

    return why ? why : "missing";
}

long evidence_number(const struct snapshot *snapshot, const char *path, const char *name)
{
    const char *text = evidence_file(snapshot, path);
    SCOPED(mem_free) char *value = text ? text_field(text, name) : NULL;

    return value && isdigit((unsigned char)*value) ? strtol(value, NULL, 10) : -1;
}

bool words_contain(const char *text, const char *word)
{
    const size_t size = strlen(word);

    for (const char *at = text; size && (at = strstr(at, word)); at++) {
        if ((at == text || isspace((unsigned char)at[-1])) &&
            (!at[size] || isspace((unsigned char)at[size])))
            return true;
    }
    return false;
}

enum answer evidence_cpu_flag(const struct snapshot *snapshot, const char *flag)
{
    const char *cpuinfo = evidence_file(snapshot, PATH_CPUINFO);
    SCOPED(mem_free) char *flags = cpuinfo ? text_field(cpuinfo, "flags") : NULL;

    if (!flags || !*flags)
        return ANSWER_UNKNOWN;
    return words_contain(flags, flag) ? ANSWER_YES : ANSWER_NO;
}

static enum arch arch_by_name(const char *name)
{
    if (text_starts(name, "x86") || (name[0] == 'i' && text_ends(name, "86")))
        return ARCH_X86;
    return text_starts(name, "aarch64") || text_equal(name, "arm64") ? ARCH_ARM64 : ARCH_OTHER;
}

/* A paste may hold nothing but the vulnerability files, and their wording tells. */
static enum arch arch_by_wording(const struct snapshot *snapshot)
{
    static const struct {
        const char *file, *part;
        enum arch arch;
    } signs[] = {
        {"spectre_v1", "swapgs", ARCH_X86},
        {"spectre_v2", "etpoline", ARCH_X86},
        {"spectre_v2", "IBRS", ARCH_X86},
        {"spectre_v2", "IBPB", ARCH_X86},
        {"spectre_v2", "CSV2", ARCH_ARM64},
        {"spectre_v2", "BHB", ARCH_ARM64},
        {"spectre_v2", "Branch predictor hardening", ARCH_ARM64},
        {"spectre_v2", "Unprivileged eBPF enabled", ARCH_ARM64},
    };

    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        const char *raw = evidence_vulnerability(snapshot, signs[i].file);

        if (raw && strstr(raw, signs[i].part))
            return signs[i].arch;
    }
    return ARCH_UNKNOWN;
}

enum arch evidence_arch(const struct snapshot *snapshot)
{
    const char *name = evidence_file(snapshot, KEY_ARCH);

    return name ? arch_by_name(name) : arch_by_wording(snapshot);
}

enum answer release_from(const char *release, long major, long minor)
{
    char *rest = NULL;
    const long own_major = release ? strtol(release, &rest, 10) : 0;

    if (!rest || rest == release || *rest != '.')
        return ANSWER_UNKNOWN;
    if (own_major != major)
        return own_major > major ? ANSWER_YES : ANSWER_NO;
    return strtol(rest + 1, NULL, 10) >= minor ? ANSWER_YES : ANSWER_NO;
}

enum answer evidence_release_from(const struct snapshot *snapshot, long major, long minor)
{
    return release_from(evidence_file(snapshot, KEY_RELEASE), major, minor);
}

enum answer evidence_runs_kernel(const struct snapshot *snapshot, const char *kernel)
{
    const char *release = evidence_file(snapshot, KEY_RELEASE);
    const char *running = evidence_file(snapshot, PATH_VERSION);
    const char *installed = kernel_installed_release(kernel);
    SCOPED(kernel_image_release) struct kernel_image image = {0};
    struct error ignored;

    if (installed && release)
        return text_equal(installed, release) ? ANSWER_YES : ANSWER_NO;
    if (!running || !kernel_image_read(kernel, &image, &ignored) || !image.banner)
        return ANSWER_UNKNOWN;
    return kernel_image_runs_as(&image, running) ? ANSWER_YES : ANSWER_NO;
}

bool evidence_lacks_kvm(const struct snapshot *snapshot)
{
    return text_equal(evidence_file(snapshot, KEY_KVM), "absent");
}

bool evidence_cpu_is_intel(const struct snapshot *snapshot)
{
    const char *cpuinfo = evidence_file(snapshot, PATH_CPUINFO);

    return cpuinfo && strstr(cpuinfo, "GenuineIntel");
}

char *evidence_log_line(const struct snapshot *snapshot, const char *part)
{
    const char *log = evidence_file(snapshot, KEY_LOG), *last = NULL;

    for (const char *at = log; at && (at = strstr(at, part)); at++)
        last = at;
    if (!last)
        return NULL;
    while (last > log && last[-1] != '\n')
        last--;
    return text_copy_n(last, strcspn(last, "\n"));
}

bool evidence_log_is_whole(const struct snapshot *snapshot)
{
    const char *log = evidence_file(snapshot, KEY_LOG);

    return log && strstr(log, "Linux version ");
}

const char *evidence_knob_path(const struct snapshot *snapshot, const struct mitigation *row)
{
    for (size_t i = 0; i < COUNT_OF(row->knob.paths) && row->knob.paths[i]; i++) {
        if (evidence_file(snapshot, row->knob.paths[i]))
            return row->knob.paths[i];
    }
    return NULL;
}

char *evidence_parameter(const struct snapshot *snapshot, const char *name)
{
    return cmdline_value(evidence_file(snapshot, PATH_CMDLINE), name);
}

bool evidence_has_parameter(const struct snapshot *snapshot, const char *word)
{
    SCOPED(mem_free) char *value = evidence_parameter(snapshot, word);
    const char *equals = strchr(word, '=');

    return value && (!equals || text_equal(value, equals + 1));
}

bool evidence_calls_unknown(const struct snapshot *snapshot, const char *word)
{
    static const char heading[] = "command line parameters";
    SCOPED(mem_free) char *line = evidence_log_line(snapshot, heading);
    SCOPED(strlist_release) struct strlist listed = {0};

    if (!line)
        return false;
    char *end = strstr(line, "\", will be passed");
    if (end)
        *end = '\0';
    strlist_split(&listed, strstr(line, heading) + strlen(heading), "\" ");
    for (size_t i = 0; i < listed.count; i++) {
        if (cmdline_same_name(listed.items[i], word))
            return true;
    }
    return false;
}
