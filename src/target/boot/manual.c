#include "target/boot/manual.h"

#include <unistd.h>

#include "base/text.h"
#include "kernel/image.h"
#include "link/files.h"
#include "target/boot/boot_line.h"
#include "target/boot/booted.h"

/* The last boot that was used, the visit that used it, and its variant unless that is as usual. */
#define BOOT_KEY "manual.boot"
#define VISIT_KEY "manual.visit"
#define UNUSUAL_KEY "manual.unusual"

/* A release or build that cannot be told in advance is NULL. */
static void describe_goal(const struct boot_request *boot, const struct booted *usual,
                          struct booted *goal)
{
    const char *installed = kernel_installed_release(boot->kernel);
    SCOPED(buf_release) struct buf more = {0};
    bool is_recognisable = !boot->initrd && !boot->modules;
    struct error unreadable;

    buf_puts(&more, boot->append ? boot->append : "");
    if (!boot->kernel) {
        goal->release = text_copy(usual->release);
        goal->build = text_copy(usual->build);
    } else if (installed) {
        goal->release = text_copy(installed);
    } else {
        SCOPED(kernel_image_release) struct kernel_image image = {0};

        is_recognisable &= kernel_image_read(boot->kernel, &image, &unreadable) && image.build;
        goal->release = text_copy(image.release);
        goal->build = text_copy(image.build);
    }
    /* With nothing to know its files by, the user vouches for them. */
    if (!is_recognisable)
        buf_printf(&more, " ktoll.variant=\"%s\"", boot->variant);
    goal->line = boot_line_change(usual->line, boot->dropped, buf_str(&more));
}

static bool has_kernel(const struct booted *goal, const struct booted *now)
{
    return (!goal->release || text_equal(goal->release, now->release)) &&
           (!goal->build || text_equal(goal->build, now->build));
}

static void add_words(struct error *err, const char *label, const struct strlist *words)
{
    SCOPED(buf_release) struct buf text = {0};

    strlist_join(&text, words, " ");
    if (words->count > 0)
        error_add_line(err, "  %-14s%s", label, buf_str(&text));
}

static void add_differences(struct error *err, const char *from, const char *to,
                            const char *add_label, const char *remove_label)
{
    SCOPED(strlist_release) struct strlist add = {0};
    SCOPED(strlist_release) struct strlist remove = {0};

    boot_line_compare(to, from, &add, &remove);
    add_words(err, add_label, &add);
    add_words(err, remove_label, &remove);
}

static void explain_wrong_boot(const struct booted *goal, const struct booted *now,
                               struct error *err)
{
    error_add_line(err, "The present boot is not that one, so nothing was measured in it:");
    if (!has_kernel(goal, now))
        error_add_line(err, "  it runs:      %s %s", now->release, now->build);
    add_differences(err, now->line, goal->line, "it lacks:", "it also has:");
}

static void ask_for(const struct target *target, const struct boot_request *boot,
                    const struct booted *usual, const struct booted *goal, struct error *err)
{
    SCOPED(mem_free) char *plain = boot_line_extend(usual->line, NULL);

    error_record(err, ERROR_PAUSED, "reboot %s into variant '%s' (round %u, boot %u)", target->host,
                 boot->variant, target->round, target->position + 1);
    if (boot->kernel && !kernel_installed_release(boot->kernel))
        error_add_line(err, "  image:        %s", boot->kernel);
    if (boot->initrd)
        error_add_line(err, "  initrd:       %s", boot->initrd);
    if (goal->release)
        error_add_line(err, "  kernel:       %s %s", goal->release, goal->build ? goal->build : "");
    error_add_line(err, "  command line: %s", goal->line);
    add_differences(err, plain, goal->line, "usual plus:", "usual minus:");
}

static bool check_request(struct link *link, const struct boot_request *boot, struct error *err)
{
    static const char *const traces[] = {"/lib/modules/", "/boot/vmlinuz-", "/boot/Image-",
                                         "/boot/vmlinux-"};
    const char *release = kernel_installed_release(boot->kernel);
    const char *const files[] = {release ? NULL : boot->kernel, boot->initrd, boot->modules};
    struct remote_info info = {.kind = REMOTE_MISSING};

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (files[i] && access(files[i], F_OK) < 0)
            return error_errno(err, ERROR_USAGE, "cannot find '%s'", files[i]);
    }
    for (size_t i = 0; release && i < COUNT_OF(traces) && info.kind == REMOTE_MISSING; i++) {
        SCOPED(mem_free) char *path = text_format("%s%s", traces[i], release);

        if (!link_stat(link, path, &info, err))
            return false;
    }
    return !release || info.kind != REMOTE_MISSING ||
           error_set(err, ERROR_STATE, "the kernel %s is in neither /boot nor /lib/modules",
                     release);
}

bool manual_check(const struct target *target, struct link *link, const struct boot_request *boots,
                  size_t count, struct error *err)
{
    for (size_t i = 0; i < count && !booted_usual_is_known(target); i++) {
        if (!check_request(link, &boots[i], err))
            return error_blame(err, "variant '%s'", boots[i].variant);
    }
    return true;
}

bool manual_enter(struct target *target, struct link *link, const struct boot_request *boot,
                  struct error *err)
{
    const char *boot_id = link_facts(link)->boot_id;
    SCOPED(booted_release) struct booted now = {0};
    SCOPED(booted_release) struct booted usual = {0};
    SCOPED(booted_release) struct booted goal = {0};

    if (!booted_read(link, &now, err))
        return false;
    booted_usual(target, &now, &usual);
    /* The boot that was found has a past of its own, which no other visit would share. */
    if (!checkpoint_text(target->checkpoint, BOOT_KEY))
        checkpoint_save_text(target->checkpoint, boot_id, BOOT_KEY);
    if (!boot)
        return true;

    SCOPED(mem_free) char *visit = text_format("%u.%u", target->round, target->position);
    const bool is_used = text_equal(boot_id, checkpoint_text(target->checkpoint, BOOT_KEY)) &&
                         !text_equal(visit, checkpoint_text(target->checkpoint, VISIT_KEY));
    describe_goal(boot, &usual, &goal);
    const bool is_right = has_kernel(&goal, &now) && boot_line_same(goal.line, now.line);
    if (is_used || !is_right) {
        ask_for(target, boot, &usual, &goal, err);
        if (!is_used)
            explain_wrong_boot(&goal, &now, err);
        else if (is_right)
            error_add_line(err, "The present boot is the same, but each visit needs a new one.");
        return false;
    }
    checkpoint_save_text(target->checkpoint, boot_id, BOOT_KEY);
    checkpoint_save_text(target->checkpoint, visit, VISIT_KEY);
    checkpoint_save_text(target->checkpoint, booted_same(&usual, &now) ? "" : boot->variant,
                         UNUSUAL_KEY);
    return booted_settle(target, link, err);
}

void manual_close(const struct target *target, bool paused)
{
    const char *variant = checkpoint_text(target->checkpoint, UNUSUAL_KEY);

    if (!paused && variant && *variant)
        observer_say(target->observer,
                     "%s still runs variant '%s': reboot it to get its usual kernel back",
                     target->host, variant);
}
