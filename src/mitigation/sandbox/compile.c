#include <errno.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "mitigation/sandbox/builtin.h"
#include "mitigation/sandbox/fields.h"
#include "mitigation/sandbox/profile.h"

enum { ARGUMENTS = 6, FEWEST_FOR_A_TREE = 33, X32_CALLS = 0x40000000 };

static const struct machine {
    const char *uname, *go_name;
    uint32_t archs[4];
    const char *names[4];
} machines[] = {
    {"x86_64",
     "amd64",
     {SCMP_ARCH_X86_64, SCMP_ARCH_X86, SCMP_ARCH_X32},
     {"SCMP_ARCH_X86_64", "SCMP_ARCH_X86", "SCMP_ARCH_X32"}},
    {"aarch64",
     "arm64",
     {SCMP_ARCH_AARCH64, SCMP_ARCH_ARM},
     {"SCMP_ARCH_AARCH64", "SCMP_ARCH_ARM"}},
};

#define COMMON_CAPABILITIES                                                                       \
    "CAP_CHOWN CAP_DAC_OVERRIDE CAP_FOWNER CAP_FSETID CAP_KILL CAP_NET_BIND_SERVICE CAP_SETFCAP " \
    "CAP_SETGID CAP_SETPCAP CAP_SETUID CAP_SYS_CHROOT"

static const struct runtime {
    const char *name, *capabilities;
} podman = {"Podman", COMMON_CAPABILITIES},
  docker = {"Docker", COMMON_CAPABILITIES " CAP_AUDIT_WRITE CAP_MKNOD CAP_NET_RAW"};

struct compiler {
    const struct machine *machine;
    const char *release;
    scmp_filter_ctx context;
    uint32_t default_action;
    size_t rule_count;
    int last_call; /* the highest number that the profile names */
    const struct runtime *runtime;
    struct compiled_profile *out;
};

static void compiler_release(struct compiler *compiler)
{
    seccomp_release(compiler->context);
}

static const struct machine *find_machine(const char *arch)
{
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        if (text_equal(machines[i].uname, arch))
            return &machines[i];
    }
    return NULL;
}

const uint32_t *profile_archs(const char *arch)
{
    return find_machine(arch) ? find_machine(arch)->archs : NULL;
}

static bool succeeded(int code, const char *what, struct error *err)
{
    return code == 0 ||
           error_set(err, ERROR_USAGE, "libseccomp refuses %s: %s", what, strerror(-code));
}

/* The machine's own always counts. Those of other machines make no difference on it. */
static bool choose_archs(const struct compiler *c, const json_t *profile, struct error *err)
{
    SCOPED(strlist_release) struct strlist names = {0};
    const json_t *map;

    if (!fields_words(profile, "architectures", &names, err) ||
        !fields_list(profile, "archMap", &map, err))
        return false;
    for (size_t i = 0; i < json_array_size(map); i++) {
        const json_t *entry = json_array_get(map, i);
        const char *arch = json_string_value(json_object_get(entry, "architecture"));

        if (!fields_known(entry, "architecture subArchitectures", err) ||
            (text_equal(arch, c->machine->names[0]) &&
             !fields_words(entry, "subArchitectures", &names, err)))
            return error_wrap(err, "archMap");
    }
    seccomp_arch_remove(c->context, SCMP_ARCH_NATIVE);
    for (size_t i = 0; c->machine->archs[i]; i++) {
        if ((i == 0 || strlist_find(&names, c->machine->names[i], NULL)) &&
            !succeeded(seccomp_arch_add(c->context, c->machine->archs[i]), c->machine->names[i],
                       err))
            return false;
    }
    return true;
}

/* A rule counts if all of its includes hold, and none of its excludes. */
static bool weigh_conditions(const struct compiler *c, const json_t *rule, const char *key,
                             bool wanted, bool *counts, struct error *err)
{
    SCOPED(strlist_release) struct strlist archs = {0}, needed = {0}, held = {0};
    const json_t *conditions = json_object_get(rule, key);
    const json_t *least = json_object_get(conditions, "minKernel");
    const char *version = json_string_value(least);

    if (!conditions || json_is_null(conditions))
        return true;
    if (!fields_known(conditions, "arches caps minKernel", err) ||
        !fields_words(conditions, "arches", &archs, err) ||
        !fields_words(conditions, "caps", &needed, err))
        return error_wrap(err, "%s", key);
    if (least && !json_is_null(least) && (!version || version[strspn(version, "0123456789.")]))
        return error_set(err, ERROR_USAGE, "%s: minKernel must be a version such as \"4.8\"", key);
    strlist_split(&held, c->runtime->capabilities, " ");
    if (needed.count)
        c->out->runtime = c->runtime->name;
    if (archs.count)
        *counts &= strlist_find(&archs, c->machine->go_name, NULL) == wanted;
    for (size_t i = 0; i < needed.count; i++)
        *counts &= strlist_find(&held, needed.items[i], NULL) == wanted;
    if (version && *version)
        *counts &= (text_natural_compare(c->release, version) >= 0) == wanted;
    return true;
}

struct comparisons {
    struct scmp_arg_cmp items[64];
    unsigned count;
    bool are_alternatives; /* two are on one argument; runc then makes a rule of each */
};

static bool read_comparisons(const json_t *rule, struct comparisons *out, struct error *err)
{
    const json_t *list;
    bool is_used[ARGUMENTS] = {false};

    if (!fields_list(rule, "args", &list, err))
        return false;
    if (json_array_size(list) > COUNT_OF(out->items))
        return error_set(err, ERROR_USAGE, "it has more than %zu args", COUNT_OF(out->items));
    for (; out->count < json_array_size(list); out->count++) {
        struct scmp_arg_cmp *comparison = &out->items[out->count];

        if (!fields_comparison(json_array_get(list, out->count), comparison, err))
            return false;
        out->are_alternatives |= is_used[comparison->arg];
        is_used[comparison->arg] = true;
    }
    return true;
}

static bool add_call(struct compiler *c, const char *name, uint32_t action,
                     const struct comparisons *comparisons, struct error *err)
{
    const int call = seccomp_syscall_resolve_name(name);
    const int number = seccomp_syscall_resolve_name_arch(c->machine->archs[0], name);
    const unsigned rules = comparisons->are_alternatives ? comparisons->count : 1;
    const unsigned in_each = comparisons->are_alternatives ? 1 : comparisons->count;

    if (call == __NR_SCMP_ERROR) {
        strlist_intern(&c->out->unknown, name);
        return true;
    }
    c->last_call = number > c->last_call ? number : c->last_call;
    for (unsigned i = 0; action != c->default_action && i < rules; i++) {
        const int code =
            seccomp_rule_add_array(c->context, action, call, in_each, &comparisons->items[i]);

        if (code == -EEXIST)
            return error_set(err, ERROR_USAGE, "it contradicts an earlier rule for %s", name);
        if (!succeeded(code, name, err))
            return false;
        c->rule_count++;
    }
    return true;
}

static bool add_rule(struct compiler *c, const json_t *rule, struct error *err)
{
    SCOPED(strlist_release) struct strlist names = {0};
    const char *only_name = json_string_value(json_object_get(rule, "name"));
    struct comparisons comparisons = {0};
    uint32_t action;
    bool counts = true;

    if (!fields_known(rule, "names name action errnoRet errno args includes excludes", err) ||
        !fields_words(rule, "names", &names, err) || !fields_action(rule, false, &action, err) ||
        !read_comparisons(rule, &comparisons, err) ||
        !weigh_conditions(c, rule, "includes", true, &counts, err) ||
        !weigh_conditions(c, rule, "excludes", false, &counts, err))
        return false;
    if (only_name && *only_name)
        strlist_add(&names, only_name);
    if (!names.count)
        return error_set(err, ERROR_USAGE, "it needs names, a list of system calls");
    for (size_t i = 0; counts && i < names.count; i++) {
        if (!add_call(c, names.items[i], action, &comparisons, err))
            return false;
    }
    return true;
}

/* A C library tries a new call first, and falls back only on ENOSYS. So runc gives that for the
 * calls that are newer than any in the profile. */
static void answer_newer_calls(const struct compiler *c, uint32_t answer, struct filter *out)
{
    const struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, c->machine->archs[0], 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, X32_CALLS, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, (uint32_t)c->last_call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, answer),
    };

    for (size_t i = 0; i < COUNT_OF(steps); i++)
        *VEC_ADD(out) = steps[i];
}

static bool export_program(const struct compiler *c, struct filter *out, struct error *err)
{
    SCOPED(fd_close) int file = memfd_create("filter", MFD_CLOEXEC);
    SCOPED(buf_release) struct buf bytes = {0};

    if (c->rule_count >= FEWEST_FOR_A_TREE)
        seccomp_attr_set(c->context, SCMP_FLTATR_CTL_OPTIMIZE, 2);
    if (!succeeded(file < 0 ? -errno : seccomp_export_bpf(c->context, file), "to build it", err))
        return false;
    if (lseek(file, 0, SEEK_SET) != 0 || !fd_read_some(file, SIZE_MAX, &bytes))
        return error_errno(err, ERROR_FAILED, "cannot read what libseccomp built");
    for (size_t at = 0; at + sizeof *out->items <= bytes.size; at += sizeof *out->items)
        memcpy(VEC_ADD(out), bytes.data + at, sizeof *out->items);
    return out->count <= BPF_MAXINSNS ||
           error_set(err, ERROR_USAGE, "it takes %zu instructions, and the kernel allows %d",
                     out->count, BPF_MAXINSNS);
}

static bool compile(struct compiler *c, const json_t *profile, uint32_t for_newer_calls,
                    struct error *err)
{
    const json_t *rules;

    if (!fields_action(profile, true, &c->default_action, err) ||
        !fields_known(profile,
                      "defaultAction defaultErrnoRet defaultErrno architectures archMap flags "
                      "listenerPath listenerMetadata syscalls",
                      err) ||
        !fields_list(profile, "syscalls", &rules, err))
        return false;
    /* Only Podman's profiles name their errors. */
    c->runtime = json_object_get(profile, "defaultErrno") ? &podman : &docker;
    c->context = seccomp_init(c->default_action);
    if (!succeeded(c->context ? 0 : -EINVAL, "its defaultAction", err) ||
        !choose_archs(c, profile, err))
        return false;
    for (size_t i = 0; i < json_array_size(rules); i++) {
        if (!add_rule(c, json_array_get(rules, i), err))
            return error_wrap(err, "rule %zu of syscalls", i + 1);
    }
    if (c->default_action != SCMP_ACT_ALLOW && c->default_action != SCMP_ACT_LOG &&
        (c->default_action & SECCOMP_RET_ACTION_FULL) != SECCOMP_RET_TRACE && c->last_call > 0)
        answer_newer_calls(c, for_newer_calls, &c->out->filter);
    return export_program(c, &c->out->filter, err);
}

bool profile_compile(const char *text, struct profile_target target, struct compiled_profile *out,
                     struct error *err)
{
    SCOPED(compiler_release)
    struct compiler compiler = {find_machine(target.arch), target.release, .out = out};

    if (!compiler.machine)
        return error_set(err, ERROR_USAGE, "ktoll builds filters only for x86-64 and arm64");

    json_auto_t *profile =
        text ? json_loads(text, 0, NULL) : profile_builtin(compiler.machine->archs);
    return compile(&compiler, profile, text ? SCMP_ACT_ERRNO(ENOSYS) : SCMP_ACT_ALLOW, err);
}

void compiled_profile_release(struct compiled_profile *compiled)
{
    filter_release(&compiled->filter);
    strlist_release(&compiled->unknown);
}
