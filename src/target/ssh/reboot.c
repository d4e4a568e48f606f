#include "target/ssh/reboot.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include "base/text.h"
#include "kernel/cmdline.h"
#include "kernel/image.h"
#include "link/files.h"
#include "target/boot/boot_line.h"
#include "target/boot/watch.h"

#define TOKEN "ktoll.boot"
#define METHOD_KEY "boot.method"
/* In the private folder, from just before the first change until all is undone. */
#define HOME_FILE "home"

/* x86 and arm64 drop what is beyond 2047 bytes; the rest is room for GRUB's BOOT_IMAGE. */
enum { LONGEST_LINE = 1900 };

static const char *run_tag(const struct reboot *reboot)
{
    return reboot->session->name + strlen(SESSION_PREFIX);
}

static bool is_our_boot(const struct reboot *reboot, const struct booted *now)
{
    SCOPED(mem_free) char *token = cmdline_value(now->line, TOKEN);
    SCOPED(mem_free) char *stuck = cmdline_value(now->line, BOOT_STUCK_PARAMETER);

    return text_equal(stuck, reboot->session->name) ||
           (token && text_starts(token, run_tag(reboot)));
}

static bool is_from_any_run(const struct booted *booted)
{
    SCOPED(mem_free) char *token = cmdline_value(booted->line, TOKEN);
    SCOPED(mem_free) char *stuck = cmdline_value(booted->line, BOOT_STUCK_PARAMETER);

    return token || stuck;
}

/* Once a run has been here the host may be in the middle of a boot, so it is given time. */
static bool reach(struct reboot *reboot, struct error *err)
{
    struct session *session = reboot->session;

    if (reboot->restart.given_up)
        return session_connect(session, err);
    if (!reboot->restart.left_boot) {
        if (session_connect(session, err))
            return true;
        if (err->kind == ERROR_INTERRUPTED || !session->folder)
            return false;
    }
    observer_say(session->target->observer, "waiting for %s to answer", session->target->host);
    return restart_await(&reboot->restart, session, err);
}

/* A boot that is not ours is the one to end in, even if somebody chose it between two resumes. */
static bool find_home(struct reboot *reboot, struct booted *now, struct error *err)
{
    struct session *session = reboot->session;
    SCOPED(buf_release) struct buf record = {0};

    if (!reach(reboot, err) || !booted_read(session->link, now, err))
        return false;
    if (reboot->home.line)
        return true;
    SCOPED(mem_free) char *path = text_format("%s/" HOME_FILE, session->folder);
    reboot->may_be_changed = link_read(session->link, path, 1 << 16, &record, err);
    if (!reboot->may_be_changed && errno != ENOENT)
        return false;
    if (!is_our_boot(reboot, now)) {
        booted_copy(now, &reboot->home);
    } else if (!booted_decode(buf_str(&record), &reboot->home)) {
        if (!booted_usual_is_known(session->target))
            return error_set(err, ERROR_STATE, "%s is in a boot that ktoll left: reboot it",
                             session->target->host);
        booted_usual(session->target, now, &reboot->home);
        reboot->may_be_changed = true;
    }
    booted_usual(session->target, &reboot->home, &reboot->usual);
    return true;
}

static bool choose_method(struct reboot *reboot, const struct boot_method_ops **out,
                          struct error *err)
{
    static const struct boot_method_ops *const methods[] = {[BOOT_KEXEC] = &boot_kexec,
                                                            [BOOT_GRUB] = &boot_grub,
                                                            [BOOT_SYSTEMD_BOOT] =
                                                                &boot_systemd_boot};
    static const char script[] =
        "if have kexec; then echo kexec; else\n"
        "    efi_variable LoaderInfo | grep -o ^systemd-boot || echo grub\n"
        "fi\n";
    const struct target *target = reboot->session->target;
    const struct boot_host machine = session_machine(reboot->session);
    SCOPED(mem_free) char *name = text_copy(checkpoint_text(target->checkpoint, METHOD_KEY));

    if (target->options->boot != BOOT_UNSET)
        text_assign(&name, methods[target->options->boot]->name);
    if (!name && !boot_host_script(&machine, script, &name, err, NULL))
        return error_wrap(err, "cannot boot %s", target->host);
    /* sudo may have put a warning before the answer. */
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        if (methods[i] && text_ends(name, methods[i]->name)) {
            *out = methods[i];
            return true;
        }
    }
    return error_set(err, ERROR_FAILED, "'%s' is no way to boot %s", name, target->host);
}

static bool run_script(const struct reboot *reboot, const char *script, struct error *err)
{
    const struct boot_host machine = session_machine(reboot->session);

    return boot_host_script(&machine, script, NULL, err, NULL);
}

/* A kernel that somebody else has loaded would be lost, or be booted in place of GRUB. */
static const char vacancy_script[] =
    "for other in /var/tmp/" SESSION_PREFIX "* /home/*/" SESSION_PREFIX "* \\\n"
    "    /root/" SESSION_PREFIX "*; do\n"
    "    [ \"${other##*/}\" = \"$name\" ] || [ ! -e \"$other/claim\" ] ||\n"
    "        die \"another run, or another name for the same host, is rebooting it;\" \\\n"
    "            \"if that run is dead, resume it, or reboot the host and remove $other\"\n"
    "done\n"
    "read -r loaded 2>/dev/null </sys/kernel/kexec_loaded || loaded=0\n"
    "[ $loaded = 0 ] || [ -e kexec-armed ] ||\n"
    "    die \"a kernel is already loaded for kexec there: boot it, or run 'kexec -u'\"\n";

/* Changes nothing. */
static bool check_host(struct reboot *reboot, struct error *err)
{
    const struct target *target = reboot->session->target;
    const struct boot_method_ops *method;

    if (reboot->method)
        return true;
    if (target->is_this_machine)
        return error_set(err, ERROR_STATE,
                         "%s runs on the same kernel as ktoll itself, which does not reboot its "
                         "own machine: use --target local --boot manual",
                         target->host);
    if (!choose_method(reboot, &method, err))
        return false;
    if (!run_script(reboot, method->check, err) || !run_script(reboot, vacancy_script, err))
        return error_wrap(err, "cannot boot %s by %s", target->host, method->name);
    /* Its words would pass for the usual ones, and the host would be put back into them. */
    if (is_from_any_run(&reboot->home))
        return error_set(err, ERROR_STATE, "%s is in a boot that another run left: reboot it first",
                         target->host);
    reboot->method = method;
    checkpoint_save_text(target->checkpoint, method->name, METHOD_KEY);
    return true;
}

static bool is_boot_foreseen(const struct reboot *reboot)
{
    for (size_t i = 0; i < reboot->count; i++) {
        if (reboot->boots[i].kernel || reboot->boots[i].append)
            return true;
    }
    return false;
}

static bool find_kernels(const struct reboot *reboot, struct error *err)
{
    const struct boot_host machine = session_machine(reboot->session);

    for (size_t i = 0; i < reboot->count; i++) {
        const struct boot_request found_only = {.variant = reboot->boots[i].variant,
                                                .kernel = reboot->boots[i].kernel};
        SCOPED(staged_release) struct staged files = {0};

        if (kernel_installed_release(found_only.kernel) &&
            !stage_variant(&machine, &found_only, NULL, &files, err))
            return false;
    }
    return true;
}

bool reboot_survey(struct reboot *reboot, struct error *err)
{
    const bool is_first = !booted_usual_is_known(reboot->session->target);
    SCOPED(booted_release) struct booted now = {0};

    return find_home(reboot, &now, err) && (!is_first || !is_boot_foreseen(reboot) ||
                                            (check_host(reboot, err) && find_kernels(reboot, err)));
}

static bool write_file(const struct reboot *reboot, const char *name, const char *text,
                       struct error *err)
{
    SCOPED(mem_free) char *path = text_format("%s/%s", reboot->session->folder, name);

    return link_write(reboot->session->link, path, text, strlen(text), 0600, 0, err);
}

static bool stage_variants(struct reboot *reboot, struct error *err)
{
    const struct boot_host machine = session_machine(reboot->session);

    if (!stage_begin(&machine, err) ||
        !stage_installed(&machine, reboot->usual.release, &reboot->usual_files, err))
        return false;
    reboot->staged = mem_new(reboot->count, sizeof *reboot->staged);
    for (size_t i = 0; i < reboot->count; i++) {
        struct staged *files = &reboot->staged[i];

        if (!stage_variant(&machine, &reboot->boots[i], &reboot->usual_files, files, err))
            return false;
        if (!boot_host_script(&machine, reboot->method->vet, NULL, err, files->kernel, NULL))
            return error_wrap(err, "cannot boot the kernel of '%s'", reboot->boots[i].variant);
    }
    return stage_end(&machine, err);
}

/* All variants are staged before the first boot, so that a missing kernel costs none. */
static bool claim_host(struct reboot *reboot, struct error *err)
{
    const struct boot_host machine = session_machine(reboot->session);
    SCOPED(mem_free) char *home = booted_encode(&reboot->home);
    SCOPED(mem_free) char *scratch = target_lasting_scratch(reboot->session->target);

    if (reboot->staged)
        return true;
    /* Claimed first and checked after, so that of two runs that race, not both go on. */
    reboot->method = NULL;
    if (!write_file(reboot, "claim", "", err) || !check_host(reboot, err))
        return false;
    reboot->may_be_changed = true;
    const struct watch watch = {reboot->method, scratch,
                                restart_patience_s(reboot->session->target)};
    return write_file(reboot, HOME_FILE, home, err) &&
           run_script(reboot, reboot->method->disarm, err) &&
           watch_start(&machine, &watch, &reboot->restart.is_watched, err) &&
           stage_variants(reboot, err);
}

/* Ends connected to whatever came up, with nothing armed. */
static bool boot_once(struct reboot *reboot, const struct staged *files, const char *line,
                      struct booted *now, struct error *err)
{
    const struct boot_method_ops *method = reboot->method;
    const struct boot_host machine = session_machine(reboot->session);
    SCOPED(mem_free) char *safe_line = boot_line_extend(reboot->usual.line, NULL);
    const struct boot_entry entry = {files->kernel, files->initrd, line};
    const struct boot_entry safe = {reboot->usual_files.kernel, reboot->usual_files.initrd,
                                    safe_line};

    if (!stage_install_modules(&machine, files, err) ||
        !method->arm(&machine, &entry, &safe, err) ||
        !restart_begin(&reboot->restart, reboot->session, method->systemd_verb, err) ||
        !restart_await(&reboot->restart, reboot->session, err))
        return false;
    return (!method->stays_armed || run_script(reboot, method->disarm, err)) &&
           booted_read(reboot->session->link, now, err);
}

static bool prove_boot(const struct reboot *reboot, const struct staged *files, const char *token,
                       const struct booted *now, struct error *err)
{
    const char *host = reboot->session->target->host;
    SCOPED(mem_free) char *seen = cmdline_value(now->line, TOKEN);
    SCOPED(mem_free) char *stuck = cmdline_value(now->line, BOOT_STUCK_PARAMETER);

    if (reboot->restart.was_reset)
        return error_set(err, ERROR_FAILED,
                         "%s did not come back in time; after the reset command it runs %s", host,
                         now->release);
    if (stuck)
        return error_set(err, ERROR_STATE,
                         "GRUB on %s could not clear next_entry, so a one-shot boot cannot be "
                         "guaranteed, and the variant was not booted: use --boot kexec",
                         host);
    if (!text_equal(seen, token)) {
        error_record(err, ERROR_STATE, "%s came back %s (%s), not in the boot asked of %s", host,
                     seen ? "in an earlier boot's settings" : "on its default kernel", now->release,
                     reboot->method->name);
        return error_hint(err, "Most likely the kernel panicked, or found no root device or no "
                               "network: see the host's console.\nOr it was not loaded, as happens "
                               "under Secure Boot for want of a trusted signature.");
    }
    if ((files->release && !text_equal(files->release, now->release)) ||
        (files->build && !text_equal(files->build, now->build)))
        return error_set(err, ERROR_STATE, "%s booted %s %s, which is not the variant's kernel",
                         host, now->release, now->build);
    return true;
}

/* A boot that fails must end in a reset. The kernel and initramfs-tools obey panic=. dracut would
 * wait in its emergency shell, or without one halt; and for a root on a plain disk it waits for
 * ever, unless rd.timeout is set. The boot timeout covers two boots, so the root gets half of it.
 * New. */
static char *our_words(const struct reboot *reboot, const char *variant_line, const char *token)
{
    SCOPED(mem_free) char *root_timeout = cmdline_value(variant_line, "rd.timeout");
    struct buf words = {0};

    if (reboot->method->words)
        buf_printf(&words, "%s ", reboot->method->words);
    if (!root_timeout || strtod(root_timeout, NULL) <= 0)
        buf_printf(&words, "rd.timeout=%.0f ",
                   ceil(restart_patience_s(reboot->session->target) / 2));
    buf_printf(&words, "rd.shell=0 rd.emergency=reboot panic=10 " TOKEN "=%s", token);
    return buf_take(&words);
}

bool reboot_into(struct reboot *reboot, const struct boot_request *boot, struct error *err)
{
    struct target *target = reboot->session->target;
    SCOPED(booted_release) struct booted now = {0};
    size_t index = 0;
    uint32_t nonce = 0;

    while (index + 1 < reboot->count && !(text_equal(reboot->boots[index].variant, boot->variant) &&
                                          text_equal(reboot->boots[index].kernel, boot->kernel)))
        index++;
    if (!find_home(reboot, &now, err) || !claim_host(reboot, err))
        return false;
    if (getrandom(&nonce, sizeof nonce, 0) < 0)
        return error_errno(err, ERROR_FAILED, "cannot draw a token for the boot");
    SCOPED(mem_free) char *token = text_format("%s.%08" PRIx32, run_tag(reboot), nonce);
    SCOPED(mem_free)
    char *variant_line = boot_line_change(reboot->usual.line, boot->dropped, boot->append);
    SCOPED(mem_free) char *ours = our_words(reboot, variant_line, token);
    SCOPED(mem_free) char *line = boot_line_extend(variant_line, ours);
    if (strlen(line) > LONGEST_LINE)
        return error_set(err, ERROR_USAGE, "its command line has %zu bytes; %d is the most",
                         strlen(line), LONGEST_LINE);
    return boot_once(reboot, &reboot->staged[index], line, &now, err) &&
           prove_boot(reboot, &reboot->staged[index], token, &now, err) &&
           booted_settle(target, reboot->session->link, err);
}

/* The host was not on its default entry when it was found. */
static bool boot_home_once(struct reboot *reboot, struct booted *now, struct error *err)
{
    const struct boot_host machine = session_machine(reboot->session);
    SCOPED(mem_free) char *line = boot_line_extend(reboot->home.line, NULL);
    SCOPED(staged_release) struct staged files = {0};

    if (!check_host(reboot, err) ||
        !stage_installed(&machine, reboot->usual.release, &reboot->usual_files, err) ||
        !stage_installed(&machine, reboot->home.release, &files, err))
        return false;
    if (*files.kernel && !boot_once(reboot, &files, line, now, err))
        return false;
    return booted_same(&reboot->home, now) ||
           error_set(err, ERROR_FAILED, "it runs %s with '%s', but was found on %s with '%s'",
                     now->release, now->line, reboot->home.release, reboot->home.line);
}

/* Through the firmware, which also resets what a kexec leaves in the CPU and the devices. */
static bool boot_default(struct reboot *reboot, struct booted *now, struct error *err)
{
    const struct target *target = reboot->session->target;

    observer_say(target->observer, "rebooting %s into its default kernel", target->host);
    return restart_begin(&reboot->restart, reboot->session, "reboot", err) &&
           restart_await(&reboot->restart, reboot->session, err) &&
           booted_read(reboot->session->link, now, err);
}

bool reboot_restore(struct reboot *reboot, struct error *err)
{
    SCOPED(booted_release) struct booted now = {0};
    const struct boot_method_ops *method = reboot->method;

    if (!find_home(reboot, &now, err))
        return false;
    if (!reboot->may_be_changed)
        return true;
    if ((!method && !choose_method(reboot, &method, err)) ||
        !run_script(reboot, method->disarm, err) ||
        (is_our_boot(reboot, &now) && !boot_default(reboot, &now, err)) ||
        !run_script(reboot, stage_removal, err) ||
        (!booted_same(&reboot->home, &now) && !boot_home_once(reboot, &now, err)))
        return false;
    const struct boot_host machine = session_machine(reboot->session);
    if (!watch_remove(&machine, err))
        return false;
    restart_forget(&reboot->restart, reboot->session);
    return true;
}

void reboot_release(struct reboot *reboot)
{
    for (size_t i = 0; reboot->staged && i < reboot->count; i++)
        staged_release(&reboot->staged[i]);
    free(reboot->staged);
    free(reboot->restart.left_boot);
    staged_release(&reboot->usual_files);
    booted_release(&reboot->usual);
    booted_release(&reboot->home);
}
