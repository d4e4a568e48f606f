#include "target/qemu/diagnosis.h"

#include <string.h>

#include "base/text.h"
#include "protocol/guest_layout.h"

enum { CONSOLE_LINES = 15, HOST_LINES = 6, LINE_MOST = 140 };

/* The first row that matches wins, so causes come before their consequences. */
static const struct sign {
    const char *text;
    const char *cause;
} signs[] = {
    {GUEST_GIVES_UP, "the guest could not be set up"},
    {"Out of memory", "the guest ran out of memory; raise --memory"},
    {"deadlocked on memory", "the guest ran out of memory; raise --memory"},
    {"Initramfs unpacking failed", "the initramfs did not fit; raise --memory"},
    {"No space left on device", "a disk is full"},
    {"I/O error, dev vda", "the scratch disk failed; is the host's disk full?"},
    {"soft lockup", "the kernel locked up"},
    {"Unable to mount root fs", "the kernel did not start the agent from the initramfs"},
    {"Failed to execute /init", "the kernel cannot run the agent"},
    {"] BUG: ", "the kernel crashed"},
    {"kernel BUG at", "the kernel crashed"},
    {"Kernel panic", "the kernel panicked"},
};

static const struct sign *find_sign(const char *console)
{
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (strstr(console, signs[i].text))
            return &signs[i];
    }
    return NULL;
}

bool diagnosis_sees_trouble(const struct remains *remains)
{
    return find_sign(remains->console) != NULL;
}

static void add_quoted(const char *line, struct error *err)
{
    SCOPED(mem_free) char *start = text_copy_n(line, strnlen(line, LINE_MOST));
    SCOPED(buf_release) struct buf shown = {0};

    text_printable(&shown, start, true);
    error_add_line(err, "  %s", buf_str(&shown));
}

static void add_lines_with(const struct strlist *lines, const char *text, size_t most,
                           struct error *err)
{
    for (size_t i = 0; i < lines->count && most > 0; i++) {
        if (strstr(lines->items[i], text)) {
            add_quoted(lines->items[i], err);
            most--;
        }
    }
}

static void add_last_lines(const char *heading, const struct strlist *lines, size_t most,
                           struct error *err)
{
    if (lines->count)
        error_add_line(err, "%s", heading);
    for (size_t i = lines->count > most ? lines->count - most : 0; i < lines->count; i++)
        add_quoted(lines->items[i], err);
}

static void add_driver_advice(const struct boot_plan *plan, const struct remains *remains,
                              struct error *err)
{
    SCOPED(strlist_release) struct strlist missing = {0};
    SCOPED(buf_release) struct buf names = {0};
    const struct image *image = plan->image;

    drivers_missing(image, plan->needs, &missing);
    strlist_join(&names, &missing, ", ");
    if (missing.count)
        error_add_line(err,
                       "The kernel's configuration lacks %s; merge ktoll's guest.config into it.",
                       buf_str(&names));
    else if (strstr(remains->console, "cannot load the module"))
        error_add_line(err,
                       "The modules in '%s' do not fit this kernel; name its own with --modules.",
                       image->modules);
    else if (strstr(remains->console, "(CONFIG_"))
        error_add_line(err,
                       "If that driver is a module, name the folder of %s's modules with --modules "
                       "(%s%s); else merge ktoll's guest.config into the kernel's configuration.",
                       image->release, image->modules ? "ktoll looked in " : "ktoll found none",
                       image->modules ? image->modules : "");
}

bool diagnosis_add_other_modes(struct error *err)
{
    return error_hint(err, "Without a working KVM, --accel tcg shows that an experiment runs (its "
                           "timings are emulated), and --accel icount counts instructions.");
}

static void add_cause(const struct boot_plan *plan, const struct remains *remains,
                      const struct strlist *console, bool host_complains, struct error *err)
{
    const struct sign *sign = find_sign(remains->console);
    const bool kvm = plan->hardware->accel == ACCEL_KVM;

    if (sign) {
        error_add_line(err, "Likely cause: %s:", sign->cause);
        add_lines_with(console, sign->text, 1, err);
    } else if (remains->frozen_s > 0) {
        error_add_line(err,
                       "Likely cause: the guest froze: it answered nothing for %g s. If it is only "
                       "slow, raise --boot-timeout.",
                       remains->frozen_s);
    } else if (remains->came_up) {
        error_add_line(err, "Likely cause: the guest hung or was reset, or QEMU was killed.");
    } else if (kvm && (!console->count || strstr(remains->host_log, "KVM"))) {
        error_add_line(err, "Likely cause: KVM cannot run this guest, as is common inside another "
                            "virtual machine.");
    } else if (!console->count && host_complains) {
        error_add_line(err, "Likely cause: QEMU could not start the guest.");
    } else {
        error_add_line(err, "Likely cause: the kernel hung or stopped while booting. If it is only "
                            "slow, raise --boot-timeout.");
    }
    if (remains->came_up)
        return;
    add_driver_advice(plan, remains, err);
    if (kvm && !strstr(remains->console, GUEST_GIVES_UP))
        diagnosis_add_other_modes(err);
}

/* What QEMU says of every named CPU model, and virtiofsd on every run. */
static bool is_chatter(const char *line)
{
    return strstr(line, "support requested feature") || text_starts(line, "fv_") ||
           text_starts(line, "virtio_loop") || text_starts(line, "virtio_session_mount") ||
           strstr(line, " INFO ");
}

void diagnosis_add(const struct boot_plan *plan, const struct remains *remains, struct error *err)
{
    SCOPED(strlist_release) struct strlist console = {0};
    SCOPED(strlist_release) struct strlist host = {0};
    SCOPED(strlist_release) struct strlist complaints = {0};

    strlist_split(&console, remains->console, "\r\n");
    strlist_split(&host, remains->host_log, "\r\n");
    for (size_t i = 0; i < host.count; i++) {
        if (!is_chatter(host.items[i]) && complaints.count < HOST_LINES)
            strlist_add(&complaints, host.items[i]);
    }
    add_cause(plan, remains, &console, complaints.count > 0, err);
    add_last_lines("QEMU and virtiofsd said:", &complaints, HOST_LINES, err);
    add_last_lines("The end of the console:", &console, CONSOLE_LINES, err);
    if (!console.count)
        error_add_line(err, "The console is empty.");
}
