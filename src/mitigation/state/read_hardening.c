#include <string.h>

#include "base/text.h"
#include "mitigation/snapshot/kconfig.h"
#include "mitigation/state/readers.h"
#include "mitigation/state/task.h"

static enum state on_if(bool on)
{
    return on ? STATE_ON : STATE_OFF;
}

/* As the kernel's kstrtobool reads it. */
static enum answer parse_boolean(const char *value)
{
    if (!value || !*value)
        return ANSWER_UNKNOWN;
    if (strchr("yYtT1", *value) || strncasecmp(value, "on", 2) == 0)
        return ANSWER_YES;
    return strchr("nNfF0", *value) || strncasecmp(value, "of", 2) == 0 ? ANSWER_NO : ANSWER_UNKNOWN;
}

static void set_no_config(struct finding *out)
{
    finding_set(out, STATE_UNKNOWN, "the kernel's configuration is not known");
}

/* For what the kernel does not report: the parameter, or else the built-in default. */
static void infer_from_request(const struct snapshot *snapshot, enum answer built,
                               enum answer by_default, struct finding *out)
{
    const char *parameter = out->row->x86.on;
    SCOPED(mem_free) char *value = evidence_parameter(snapshot, parameter);
    const enum answer asked = parse_boolean(value);

    out->inferred = true;
    if (asked == ANSWER_NO || (asked == ANSWER_YES && built == ANSWER_YES))
        finding_set(out, on_if(asked == ANSWER_YES), "the command line has %.*s=%s",
                    (int)strcspn(parameter, "="), parameter, value);
    else if (built == ANSWER_YES && by_default != ANSWER_UNKNOWN)
        finding_set(out, on_if(by_default == ANSWER_YES), "the default in %s",
                    kconfig_source(snapshot));
    else
        set_no_config(out);
}

static void infer_from_row(const struct snapshot *snapshot, struct finding *out)
{
    infer_from_request(snapshot, row_is_built(snapshot, out->row),
                       kconfig_enabled(snapshot, out->row->default_by), out);
}

void read_seccomp(const struct reading_context *context, struct finding *out)
{
    const char *task = evidence_file(context->snapshot, KEY_TASK);
    const enum task_position position = task ? task_position(task, SWITCH_SECCOMP) : TASK_UNKNOWN;
    SCOPED(mem_free) char *words = task ? task_evidence(task, SWITCH_SECCOMP) : NULL;

    if (position == TASK_FORCED)
        finding_set(out, STATE_ON, "new processes inherit a filter; %s", words);
    else if (position == TASK_OFF)
        finding_set(out, STATE_OPT_IN, "%s", words);
    else if (row_is_built(context->snapshot, out->row) == ANSWER_YES)
        finding_set(out, STATE_OPT_IN, "CONFIG_SECCOMP_FILTER=y in %s",
                    kconfig_source(context->snapshot));
    else
        finding_set(out, STATE_UNKNOWN, "no process's status is known");
}

void read_knob_state(const struct reading_context *context, struct finding *out)
{
    const char *path = out->row->knob.paths[0];

    if (!finding_from_knob(context, out))
        finding_set(out, STATE_UNKNOWN, "%s: %s", path, evidence_why_not(context->snapshot, path));
}

void read_kfence(const struct reading_context *context, struct finding *out)
{
    SCOPED(mem_free) char *asked = evidence_parameter(context->snapshot, "kfence.sample_interval");
    SCOPED(mem_free) char *built_in = kconfig_value(context->snapshot, "KFENCE_SAMPLE_INTERVAL");

    read_knob_state(context, out);
    if (out->state != STATE_UNKNOWN || !built_in)
        return;
    finding_set(out, on_if(!text_equal(asked ? asked : built_in, "0")),
                "the sample interval is %s in %s", asked ? asked : built_in,
                asked ? "the command line" : kconfig_source(context->snapshot));
    out->inferred = true;
}

static void read_heap_init(const struct snapshot *snapshot, const char *field, struct finding *out)
{
    SCOPED(mem_free) char *line = evidence_log_line(snapshot, field);

    if (line)
        finding_set(out, on_if(text_starts(strstr(line, field) + strlen(field), "on")),
                    "kernel log: %s", line);
    else
        infer_from_row(snapshot, out);
}

void read_init_on_alloc(const struct reading_context *context, struct finding *out)
{
    read_heap_init(context->snapshot, "heap alloc:", out);
}

void read_init_on_free(const struct reading_context *context, struct finding *out)
{
    read_heap_init(context->snapshot, "heap free:", out);
}

void read_slab_nomerge(const struct reading_context *context, struct finding *out)
{
    const struct snapshot *snapshot = context->snapshot;
    const long merged = evidence_number(snapshot, KEY_SLAB, "merged");

    if (merged >= 0) {
        finding_set(out, on_if(!merged), "/sys/kernel/slab has %s caches",
                    merged ? "merged" : "no merged");
        return;
    }
    out->inferred = true;
    if (evidence_has_parameter(snapshot, "slab_nomerge") ||
        evidence_has_parameter(snapshot, "slub_nomerge"))
        finding_set(out, STATE_ON, "the command line has slab_nomerge");
    else if (evidence_has_parameter(snapshot, "slab_merge"))
        finding_set(out, STATE_OFF, "the command line has slab_merge");
    else if (kconfig_enabled(snapshot, "SLAB_MERGE_DEFAULT") == ANSWER_YES)
        finding_set(out, STATE_OFF, "CONFIG_SLAB_MERGE_DEFAULT=y in %s", kconfig_source(snapshot));
    else if (kconfig_source(snapshot) && evidence_release_from(snapshot, 4, 13) == ANSWER_YES)
        finding_set(out, STATE_ON, "CONFIG_SLAB_MERGE_DEFAULT is not set in %s",
                    kconfig_source(snapshot));
    else
        finding_set(out, STATE_UNKNOWN, "/sys/kernel/slab: %s",
                    evidence_why_not(snapshot, "/sys/kernel/slab"));
}

void read_slab_debug(const struct reading_context *context, struct finding *out)
{
    static const char *const checks[] = {"sanity_checks", "red_zone", "poison"};
    SCOPED(strlist_release) struct strlist active = {0};
    SCOPED(buf_release) struct buf mode = {0};

    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        SCOPED(mem_free) char *path = text_format(PATH_SLAB_CACHE "/%s", checks[i]);
        const char *value = evidence_file(context->snapshot, path);

        if (!value) {
            finding_set(out, STATE_UNKNOWN, "%s: %s", path,
                        evidence_why_not(context->snapshot, path));
            return;
        }
        if (text_equal(value, "1"))
            strlist_add(&active, checks[i]);
    }
    if (text_equal(evidence_file(context->snapshot, PATH_SLAB_CACHE "/store_user"), "1"))
        strlist_add(&active, "store_user");
    strlist_join(&mode, &active, ", ");
    text_assign(&out->mode, buf_str(&mode));
    finding_set(out, on_if(active.count), PATH_SLAB_CACHE " has %s",
                active.count ? buf_str(&mode) : "no checks on");
}

void read_kstack_offset(const struct reading_context *context, struct finding *out)
{
    const struct snapshot *snapshot = context->snapshot;
    /* Before 5.18 it was built wherever the architecture had it. */
    const bool always = evidence_release_from(snapshot, 5, 18) != ANSWER_YES;
    const enum answer built = kconfig_enabled(snapshot, always ? "HAVE_ARCH_RANDOMIZE_KSTACK_OFFSET"
                                                               : "RANDOMIZE_KSTACK_OFFSET");

    infer_from_request(snapshot, built, kconfig_enabled(snapshot, out->row->default_by), out);
    if (built == ANSWER_NO) {
        finding_set(out, STATE_OFF, "CONFIG_RANDOMIZE_KSTACK_OFFSET is not set in %s",
                    kconfig_source(snapshot));
        out->inferred = false;
        out->fixed = true;
    }
}

void read_usercopy(const struct reading_context *context, struct finding *out)
{
    SCOPED(mem_free) char *choice = kconfig_value(context->snapshot, out->row->default_by);

    /* A kernel without that choice has it on. */
    infer_from_request(context->snapshot, row_is_built(context->snapshot, out->row),
                       text_equal(choice, "n") ? ANSWER_NO : ANSWER_YES, out);
}

void read_page_shuffle(const struct reading_context *context, struct finding *out)
{
    const char *value = evidence_file(context->snapshot, PATH_SHUFFLE);

    if (parse_boolean(value) != ANSWER_UNKNOWN)
        finding_set(out, on_if(parse_boolean(value) == ANSWER_YES), PATH_SHUFFLE ": %s", value);
    else
        infer_from_request(context->snapshot, row_is_built(context->snapshot, out->row), ANSWER_NO,
                           out);
}

void read_iommu_strict(const struct reading_context *context, struct finding *out)
{
    const char *type = evidence_file(context->snapshot, KEY_IOMMU);

    if (!type) {
        finding_set(out, STATE_UNKNOWN, "no IOMMU group's type is known");
    } else if (text_equal(type, "none")) {
        finding_set(out, STATE_OFF, "no IOMMU is in use");
        out->fixed = true;
    } else if (text_equal(type, "DMA") &&
               evidence_release_from(context->snapshot, 5, 15) == ANSWER_NO) {
        finding_set(out, STATE_UNKNOWN, "before 5.15 the type DMA stands for lazy flushing too");
    } else {
        finding_set(out, on_if(text_equal(type, "DMA")), "the first IOMMU group has type %s", type);
        out->fixed = !text_starts(type, "DMA");
    }
}

void read_cfi(const struct reading_context *context, struct finding *out)
{
    const struct snapshot *snapshot = context->snapshot;
    SCOPED(mem_free) char *off = evidence_log_line(snapshot, "Disabling CFI");
    SCOPED(mem_free) char *disabled = evidence_log_line(snapshot, "CFI: disabled");
    SCOPED(mem_free) char *fine = evidence_log_line(snapshot, "FineIBT");
    SCOPED(mem_free) char *plain = evidence_log_line(snapshot, "kCFI");
    const bool has_switch = kconfig_enabled(snapshot, "FINEIBT") != ANSWER_NO;

    if (off || disabled) {
        finding_set(out, STATE_OFF, "kernel log: %s", off ? off : disabled);
    } else if (fine || plain) {
        finding_set(out, STATE_ON, "kernel log: %s", plain ? plain : fine);
        text_assign(&out->mode, plain ? "kCFI" : "FineIBT");
    } else {
        read_built(context, out);
        out->inferred = has_switch;
        if (out->state == STATE_ON && has_switch && evidence_has_parameter(snapshot, "cfi=off"))
            finding_set(out, STATE_OFF, "the command line has cfi=off");
    }
    out->fixed = !has_switch;
}

void read_ibt(const struct reading_context *context, struct finding *out)
{
    finding_from_log(context, "Indirect Branch Tracking enabled", out);
    if (out->state != STATE_ON && evidence_cpu_flag(context->snapshot, "ibt") == ANSWER_NO)
        finding_set(out, STATE_OFF, "cpuinfo lacks the flag ibt");
}

void read_cpu_flag(const struct reading_context *context, struct finding *out)
{
    const enum answer flag = evidence_cpu_flag(context->snapshot, out->row->id);

    if (flag == ANSWER_UNKNOWN)
        finding_set(out, STATE_UNKNOWN, "cpuinfo's flags are not known");
    else
        finding_set(out, on_if(flag == ANSWER_YES), "cpuinfo %s the flag %s",
                    flag == ANSWER_YES ? "has" : "lacks", out->row->id);
}

void read_requested(const struct reading_context *context, struct finding *out)
{
    infer_from_row(context->snapshot, out);
}

void read_page_poison(const struct reading_context *context, struct finding *out)
{
    SCOPED(mem_free)
    char *line = evidence_log_line(context->snapshot, "CONFIG_PAGE_POISONING is on");

    if (line)
        finding_set(out, STATE_ON, "kernel log: %s", line);
    else
        infer_from_request(context->snapshot, row_is_built(context->snapshot, out->row), ANSWER_NO,
                           out);
}

void read_kaslr(const struct reading_context *context, struct finding *out)
{
    const struct snapshot *snapshot = context->snapshot;
    const char *text = evidence_file(snapshot, KEY_KERNEL_TEXT);
    SCOPED(mem_free) char *line = evidence_log_line(snapshot, "KASLR ");

    if (line) {
        finding_set(out, on_if(strstr(line, "KASLR enabled")), "kernel log: %s", line);
    } else if (evidence_has_parameter(snapshot, "nokaslr")) {
        out->inferred = !text_equal(text, "default");
        finding_set(out, STATE_OFF, "the command line has nokaslr%s",
                    out->inferred ? "" : ", and the kernel's text is at its default address");
    } else if (text_equal(text, "moved") && row_is_built(snapshot, out->row) != ANSWER_NO) {
        SCOPED(mem_free) char *start = kconfig_value(snapshot, "PHYSICAL_START");

        finding_set(out, STATE_ON, "the kernel's text is not at its default address");
        /* A kernel built for another address only looks as if it had been moved. */
        out->inferred = start && !text_equal(start, "0x1000000");
    } else if (text_equal(text, "default")) {
        finding_set(out, STATE_UNKNOWN,
                    "the kernel's text is at its default address: the loader did not move it, or "
                    "chance put it there");
    } else {
        read_built(context, out);
        out->inferred = true;
    }
}

void read_built(const struct reading_context *context, struct finding *out)
{
    const struct mitigation *row = out->row;

    set_no_config(out);
    for (size_t i = 0; i < COUNT_OF(row->built_by) && row->built_by[i]; i++) {
        if (kconfig_enabled(context->snapshot, row->built_by[i]) == ANSWER_YES) {
            finding_set(out, STATE_ON, "CONFIG_%s=y in %s", row->built_by[i],
                        kconfig_source(context->snapshot));
            break;
        }
    }
    /* Later versions of that patch set can be switched off at boot, and do not say so. */
    if (out->state == STATE_ON && text_equal(row->id, "slab_virtual") &&
        evidence_has_parameter(context->snapshot, "slab_virtual=0"))
        finding_set(out, STATE_UNKNOWN, "it is built, but the command line has slab_virtual=0");
}

void read_random_kmalloc(const struct reading_context *context, struct finding *out)
{
    if (evidence_number(context->snapshot, KEY_SLAB, "random") > 0)
        finding_set(out, STATE_ON, "/sys/kernel/slab has several copies of the kmalloc caches");
    else
        read_built(context, out);
}

void read_stack_erasing(const struct reading_context *context, struct finding *out)
{
    if (finding_from_knob(context, out))
        return;
    read_built(context, out);
    out->fixed = true;
}
