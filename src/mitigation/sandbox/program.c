#include "mitigation/sandbox/program.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <seccomp.h>
#include <stddef.h>
#include <stdlib.h>

#include "mitigation/sandbox/profile.h"

static bool lets_through(uint32_t action)
{
    return action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG;
}

static bool jumps(const struct sock_filter *step, uint32_t value)
{
    if (BPF_OP(step->code) == BPF_JEQ)
        return value == step->k;
    return BPF_OP(step->code) == BPF_JGE ? value >= step->k : value > step->k;
}

/* libseccomp finds a call by comparing its architecture and number, and by nothing else. */
static enum verdict follow(const struct filter *filter, uint32_t arch, uint32_t number)
{
    uint32_t value = 0;

    for (size_t at = 0; at < filter->count; at++) {
        const struct sock_filter *step = &filter->items[at];

        if (step->code == (BPF_RET | BPF_K))
            return lets_through(step->k)                     ? VERDICT_ALLOWS
                   : step->k == (SECCOMP_RET_ERRNO | ENOSYS) ? VERDICT_ABSENT
                                                             : VERDICT_REFUSES;
        if (BPF_CLASS(step->code) == BPF_JMP)
            at += BPF_OP(step->code) == BPF_JA ? step->k : jumps(step, value) ? step->jt : step->jf;
        else if (BPF_CLASS(step->code) == BPF_LD && step->k <= offsetof(struct seccomp_data, arch))
            value = step->k == offsetof(struct seccomp_data, nr) ? number : arch;
        else
            break;
    }
    return VERDICT_DEPENDS;
}

enum verdict program_verdict(const struct filter *filter, const char *arch, const char *call)
{
    const uint32_t own = profile_archs(arch)[0];

    return follow(filter, own, (uint32_t)seccomp_syscall_resolve_name_arch(own, call));
}

void program_inspected(const struct filter *filter, const char *arch, struct strlist *out)
{
    enum { MOST_CALLS = 1024 };
    const uint32_t own = profile_archs(arch)[0];

    for (int number = 0; number < MOST_CALLS; number++) {
        SCOPED(mem_free) char *name = NULL;

        if (follow(filter, own, (uint32_t)number) == VERDICT_DEPENDS &&
            (name = seccomp_syscall_resolve_num_arch(own, number)))
            strlist_add(out, name);
    }
    strlist_sort(out);
}

void program_report_refusals(struct filter *filter)
{
    for (size_t i = 0; i < filter->count; i++) {
        struct sock_filter *step = &filter->items[i];

        if (step->code == (BPF_RET | BPF_K) && !lets_through(step->k))
            step->k = SECCOMP_RET_USER_NOTIF;
    }
}

void program_read_refusals(const char *report, struct strlist *out)
{
    SCOPED(strlist_release) struct strlist lines = {0};

    strlist_split(&lines, report, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        char *rest;
        const uint32_t arch = (uint32_t)strtoul(lines.items[i], &rest, 10);
        const int number = (int)strtol(rest, NULL, 10);
        SCOPED(mem_free) char *name = arch ? seccomp_syscall_resolve_num_arch(arch, number) : NULL;

        if (name)
            strlist_intern(out, name);
        else if (arch)
            strlist_addf(out, "call %d", number);
    }
}
