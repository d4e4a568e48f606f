#include "mitigation/switch/sandbox.h"

#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "kernel/cmdline.h"
#include "mitigation/sandbox/profile.h"
#include "mitigation/sandbox/program.h"
#include "mitigation/snapshot/evidence.h"
#include "mitigation/state/task.h"
#include "protocol/task_state.h"

bool sandbox_reaches(const struct planning *planning, const struct finding *finding, bool on,
                     struct error *err)
{
    const enum process_switch which = finding->row->process_switch;

    if (!on)
        return finding->state != STATE_ON ||
               error_set(err, ERROR_STATE, "ktoll inherited it (%s)", finding->evidence);
    /* What the variants' own kernels lack shows when they are booted. */
    if (finding->state != STATE_OPT_IN && finding->state != STATE_ON && !planning->other_kernels)
        return error_set(err, ERROR_STATE, "%s", finding->evidence);
    if (which == SWITCH_SHADOW_STACK &&
        evidence_number(planning->found, KEY_TASK, TASK_SHELL_SHSTK) == 0)
        return error_set(err, ERROR_STATE,
                         "the C library turns no shadow stack on: that needs glibc 2.39, built "
                         "with --enable-cet");
    return true;
}

static void note_unknown_calls(struct notes *notes, const char *profile,
                               const struct strlist *unknown)
{
    enum { NAMED = 6 };
    const struct strlist first = {unknown->items, unknown->count < NAMED ? unknown->count : NAMED};
    SCOPED(buf_release) struct buf list = {0}, printable = {0};

    strlist_join(&list, &first, ", ");
    text_printable(&printable, buf_str(&list), false);
    if (unknown->count > NAMED)
        buf_printf(&printable, " and %zu more", unknown->count - NAMED);
    if (unknown->count)
        notes_add(notes, "seccomp-unknown-calls",
                  "%s names system calls that this libseccomp does not know, so their rules were "
                  "left out, as runc leaves them out: %s.",
                  profile, buf_str(&printable));
}

/* With a hash, since one name can stand for two files, or for one that changes. */
static char *name_profile(const struct variant_goal *goal)
{
    struct buf name = {0};

    if (!goal->profile)
        return text_copy("ktoll's profile");
    const char *slash = strrchr(goal->profile_path, '/');
    text_printable(&name, slash ? slash + 1 : goal->profile_path, false);
    buf_printf(&name, " (%08x)", (uint32_t)hash_bytes(goal->profile, strlen(goal->profile)));
    return buf_take(&name);
}

static bool add_filter(const struct planning *planning, const struct mitigation *row,
                       struct recipe *recipe, struct error *err)
{
    const char *release = evidence_file(planning->found, KEY_RELEASE);
    const struct profile_target target = {evidence_file(planning->found, KEY_ARCH),
                                          release ? release : ""};
    SCOPED(compiled_profile_release) struct compiled_profile compiled = {0};
    SCOPED(strlist_release) struct strlist inspected = {0};
    SCOPED(buf_release) struct buf calls = {0};
    SCOPED(mem_free) char *name = name_profile(recipe->goal);

    if (!profile_compile(recipe->goal->profile, target, &compiled, err))
        return error_wrap(err, "cannot compile %s", name);

    const enum verdict exec = program_verdict(&compiled.filter, target.arch, "execve");
    if (exec != VERDICT_ALLOWS && exec != VERDICT_DEPENDS)
        return error_set(err, ERROR_USAGE,
                         "the seccomp profile %s denies execve, so no program can start under it",
                         name);
    recipe->filter = filter_encode(&compiled.filter);
    program_inspected(&compiled.filter, target.arch, &inspected);
    strlist_join(&calls, &inspected, ", ");
    strmap_setf(&recipe->actions, row->id, "%s, which reads the arguments of %s", name,
                inspected.count ? buf_str(&calls) : "no call");
    note_unknown_calls(planning->notes, name, &compiled.unknown);
    if (compiled.runtime)
        notes_add(
            planning->notes, "seccomp-capabilities",
            "%s has rules that depend on capabilities, and was read as for a default container "
            "of %s. For another, give that container's config.json.",
            name, compiled.runtime);
    if (task_inherited(planning->found, SWITCH_SECCOMP) == TASK_FORCED)
        notes_add(planning->notes, "seccomp-inherited",
                  "Every variant inherits a seccomp filter, so seccomp_args=on shows only what one "
                  "more costs.");
    return true;
}

static bool keeps_smt(const struct variant_goal *goal, struct error *err)
{
    SCOPED(strlist_release) struct strlist words = {0};

    cmdline_split(goal->append, &words);
    return (wanted_state(&goal->set, "nosmt") != STATE_ON && !strlist_find(&words, "nosmt", NULL) &&
            !strlist_find(&words, "nosmt=force", NULL)) ||
           error_set(err, ERROR_STATE, "core_sched needs SMT, which nosmt takes away");
}

bool sandbox_apply(const struct planning *planning, const struct mitigation *row, bool on,
                   struct recipe *recipe, struct error *err)
{
    static const char *const actions[PROCESS_SWITCH_COUNT][2] = {
        [SWITCH_SECCOMP_ARGS] = {"no seccomp profile"},
        [SWITCH_LANDLOCK] = {"no Landlock rule set", "a Landlock rule set that allows all of /"},
        [SWITCH_CORE_SCHED] = {"no cookie", "prctl(PR_SCHED_CORE, PR_SCHED_CORE_CREATE)"},
        [SWITCH_SHADOW_STACK] = {"glibc.cpu.x86_shstk=off", "glibc.cpu.x86_shstk=on"},
    };
    const enum process_switch which = row->process_switch;

    recipe->switches[which] = on ? SWITCH_ON : SWITCH_OFF;
    if (on && which == SWITCH_SECCOMP_ARGS)
        return add_filter(planning, row, recipe, err);
    strmap_set(&recipe->actions, row->id, actions[which][on]);
    if (on && which == SWITCH_LANDLOCK &&
        evidence_number(planning->found, KEY_TASK, TASK_LANDLOCK_VERSION) == 1)
        notes_add(planning->notes, "landlock-no-moves",
                  "Before Linux 5.19, Landlock refuses to move or link a file into another folder. "
                  "A program that then copies it, as mv does, does more work with landlock on.");
    return !on || which != SWITCH_CORE_SCHED || keeps_smt(recipe->goal, err);
}
