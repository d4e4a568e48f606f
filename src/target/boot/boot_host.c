#include "target/boot/boot_host.h"

#include <stdarg.h>

#include "base/text.h"
#include "link/files.h"
#include "link/jobs.h"

/* Making an initramfs on a slow machine takes minutes. */
enum { SCRIPT_TIMEOUT_S = 1800, OUTPUT_LIMIT = 3000 };

/* `put FROM TO` leaves TO old or new after a power cut, never in between; .$name may be left beside
 * it. An EFI variable starts with four bytes of flags. shim can be told to verify nothing. */
const char boot_host_prelude[] =
    "PATH=$PATH:/usr/local/sbin:/usr/sbin:/sbin; umask 022\n"
    "export LC_ALL=C; cd \"$1\"; name=$2; shift 2\n"
    "die() { echo \"$*\"; exit 1; }\n"
    "have() { command -v \"$1\" >/dev/null; }\n"
    "put() {\n"
    "    new=${2%/*}/.$name\n"
    "    [ ! -e \"$2\" ] || cp -p \"$2\" \"$new\"\n"
    "    cat \"$1\" >\"$new\"; sync; mv \"$new\" \"$2\"; sync\n"
    "}\n"
    "efi_variable() {\n"
    "    cat /sys/firmware/efi/efivars/$1-* 2>/dev/null | tail -c +5 | tr -d '\\0'\n"
    "}\n"
    "has_secure_boot() {\n"
    "    [ -d /sys/firmware/efi ] && [ -n \"$(efi_variable SecureBoot)\" ] &&\n"
    "        [ -z \"$(efi_variable MokSBStateRT)\" ]\n"
    "}\n";

static bool run(struct link *link, const struct job *job, char **out, struct error *err)
{
    SCOPED(job_result_release) struct job_result result = {0};
    SCOPED(buf_release) struct buf output = {0};
    SCOPED(buf_release) struct buf printable = {0};

    if (!link_run(link, job, 1, NULL, &result, NULL, err) ||
        !link_read_tail(link, job->output, OUTPUT_LIMIT, &output, err))
        return false;
    SCOPED(mem_free) char *text = buf_take(&output);
    const char *trimmed = text_trim(text);
    if (job_succeeded(&result)) {
        if (out)
            text_assign(out, trimmed);
        return true;
    }
    if (result.end == JOB_TIMED_OUT)
        buf_printf(&printable, "no end after %d s; ", SCRIPT_TIMEOUT_S);
    text_printable(&printable, *trimmed ? trimmed : "it failed without a message", true);
    const bool gave_up = result.end == JOB_EXITED && result.status < 128;
    error_record(err, gave_up ? ERROR_STATE : ERROR_FAILED, "%s", buf_str(&printable));
    if (text_starts(trimmed, "sudo:"))
        error_add_line(err, "Rebooting needs root: log in as root, or as a user whom sudo does not "
                            "ask for a password.");
    return false;
}

bool boot_host_script(const struct boot_host *machine, const char *script, char **out,
                      struct error *err, ...)
{
    SCOPED(job_release) struct job job = {.timeout_s = SCRIPT_TIMEOUT_S};
    va_list args;

    if (link_facts(machine->link)->uid != 0)
        strlist_add_all(&job.argv, "sudo", "-n", NULL);
    strlist_add_all(&job.argv, "sh", "-ec", NULL);
    strlist_addf(&job.argv, "%s%s", boot_host_prelude, script);
    strlist_add_all(&job.argv, "ktoll", machine->folder, machine->name, NULL);
    va_start(args, err);
    for (const char *arg; (arg = va_arg(args, const char *));)
        strlist_add(&job.argv, arg);
    va_end(args);
    job.output = text_format("%s/output", machine->folder);
    return run(machine->link, &job, out, err);
}
