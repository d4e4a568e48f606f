#include "mitigation/state/knob.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "mitigation/snapshot/evidence.h"

static bool has_control_character(const char *text)
{
    for (; *text; text++) {
        if (iscntrl((unsigned char)*text))
            return true;
    }
    return false;
}

bool knob_path(const char *name, char **out, struct error *err)
{
    SCOPED(strlist_release) struct strlist parts = {0};
    SCOPED(buf_release) struct buf path = {0};

    /* As with sysctl, a name with slashes keeps its dots: net/ipv4/conf/eth0.1/forwarding. */
    strlist_split(&parts, name, strchr(name, '/') ? "/" : ".");
    if (parts.count < 2 || strlist_find(&parts, "..", NULL) || has_control_character(name))
        return error_set(err, ERROR_USAGE,
                         "'%s' is no knob; give a sysctl name such as net.core.bpf_jit_harden, or "
                         "an absolute path without '..'",
                         name);
    if (name[0] != '/')
        buf_puts(&path, "/proc/sys");
    for (size_t i = 0; i < parts.count; i++) {
        if (!text_equal(parts.items[i], "."))
            buf_printf(&path, "/%s", parts.items[i]);
    }
    *out = buf_take(&path);
    return true;
}

static bool parse_number(const char *text, long long *out)
{
    static const char *const yes[] = {"Y", "y", "on", "force"}, *const no[] = {"N", "n", "off"};
    char *end;

    for (size_t i = 0; i < COUNT_OF(yes); i++) {
        if (text_equal(text, yes[i]) || (i < COUNT_OF(no) && text_equal(text, no[i]))) {
            *out = text_equal(text, yes[i]);
            return true;
        }
    }
    *out = strtoll(text, &end, 0);
    return end != text && !*end && strlen(text) < sizeof "9223372036854775807" - 1;
}

static bool same_word(const char *a, const char *b)
{
    long long a_number, b_number;

    return text_equal(a, b) ||
           (parse_number(a, &a_number) && parse_number(b, &b_number) && a_number == b_number);
}

bool knob_holds(const char *text, const char *value)
{
    SCOPED(strlist_release) struct strlist read = {0}, wanted = {0};

    strlist_split(&read, text, " \t\n");
    strlist_split(&wanted, value, " \t\n");
    if (wanted.count == 1 && read.count > 1) {
        SCOPED(mem_free) char *square = text_format("[%s]", wanted.items[0]);
        SCOPED(mem_free) char *round = text_format("(%s)", wanted.items[0]);

        if (strpbrk(text, "[("))
            return strlist_find(&read, square, NULL) || strlist_find(&read, round, NULL);
    }
    if (wanted.count == 1 && read.count == 1 && text[0] == '[') {
        SCOPED(mem_free) char *square = text_format("[%s]", wanted.items[0]);

        return text_equal(read.items[0], square);
    }
    /* A write of fewer numbers than a sysctl has sets the first ones. */
    for (size_t i = 0; i < wanted.count; i++) {
        if (i >= read.count || !same_word(read.items[i], wanted.items[i]))
            return false;
    }
    return wanted.count || !read.count;
}

/* A NULL value stands for any. */
static const struct {
    const char *ending, *value, *instead;
} one_way[] = {
    {"/smt/control", "forceoff", "off"},
    {"/kernel/unprivileged_bpf_disabled", "1", "2"},
    {"/kernel/modules_disabled", "1"},
    {"/kernel/kexec_load_disabled", "1"},
    {"/kernel/kexec_load_limit_reboot"},
    {"/kernel/kexec_load_limit_panic"},
    {"/kernel/yama/ptrace_scope", "3", "2"},
    {"/kernel/usermodehelper/bset"},
    {"/kernel/usermodehelper/inheritable"},
    {"/kernel/tainted"},
    {"/parameters/nx_huge_pages", "never", "off"},
    {"/parameters/sig_enforce"},
    {"/security/lockdown"},
    {"/selinux/disable"},
    {"/microcode/reload"},
    {"/sysrq-trigger"},
    {"/power/state"},
    {"/vm/drop_caches"},
    {"/vm/compact_memory"},
};

bool knob_check_reversible(const struct snapshot *found, const char *path, const char *value,
                           struct error *err)
{
    SCOPED(mem_free) char *first = text_copy(value + strspn(value, " \t\n"));

    first[strcspn(first, " \t\n")] = '\0';
    for (size_t i = 0; i < COUNT_OF(one_way); i++) {
        if (!text_ends(path, one_way[i].ending) ||
            (one_way[i].value && !same_word(first, one_way[i].value)))
            continue;
        error_record(err, ERROR_USAGE, "writing %s to %s is irreversible, so ktoll refuses it",
                     value, path);
        if (one_way[i].instead)
            return error_hint(err, "The value %s can be undone.", one_way[i].instead);
        return error_hint(err, "ktoll writes only knobs whose old value it can put back.");
    }
    if (text_ends(path, "/kfence/parameters/sample_interval") && same_word(first, "0") &&
        evidence_release_from(found, 5, 18) == ANSWER_NO)
        return error_set(err, ERROR_USAGE,
                         "stopping KFENCE is irreversible before Linux 5.18, so ktoll refuses it; "
                         "switch it with --via boot");
    return true;
}

enum state knob_state(const struct mitigation *row, const char *value)
{
    long long number;

    if (same_word(value, row->knob.off) || text_equal(value, "never"))
        return STATE_OFF;
    if (!parse_number(value, &number))
        return STATE_UNKNOWN;
    if ((text_equal(row->id, "ssbd") && number > 1) ||
        (text_equal(row->id, "bpf_jit_harden") && number == 1))
        return STATE_OPT_IN;
    return number > 0 ? STATE_ON : STATE_UNKNOWN;
}

void knob_add_companions(const struct snapshot *found, const char *path, struct strlist *paths)
{
    /* Writing one of a pair zeroes the other. */
    static const char *const pairs[][2] = {
        {"/proc/sys/vm/dirty_ratio", "/proc/sys/vm/dirty_bytes"},
        {"/proc/sys/vm/dirty_background_ratio", "/proc/sys/vm/dirty_background_bytes"},
        {"/proc/sys/vm/overcommit_ratio", "/proc/sys/vm/overcommit_kbytes"},
    };
    const char *ibrs = evidence_knob_path(found, catalogue_find("ibrs"));

    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        if (text_equal(path, pairs[i][0]) || text_equal(path, pairs[i][1]))
            strlist_intern(paths, pairs[i][text_equal(path, pairs[i][0])]);
    }
    /* Red Hat's kernels trade one of these for the other. */
    if (ibrs && evidence_file(found, PATH_RETPOLINE_KNOB) &&
        (text_equal(path, ibrs) || text_equal(path, PATH_RETPOLINE_KNOB))) {
        strlist_intern(paths, ibrs);
        strlist_intern(paths, PATH_RETPOLINE_KNOB);
    }
}
