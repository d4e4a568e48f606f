#include "target/qemu/guest.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "target/qemu/diagnosis.h"
#include "target/qemu/share.h"

enum {
    GREETING_S = 30,
    SHUTDOWN_S = 600, /* it may have gigabytes to write out */
    LOG_END_BYTES = 16 << 10,
};

/* As text: a NUL byte would hide what follows it. */
static void read_end(int fd, struct buf *out)
{
    const off_t size = lseek(fd, 0, SEEK_END);
    char bytes[LOG_END_BYTES];
    const ssize_t got =
        pread(fd, bytes, sizeof bytes, size > LOG_END_BYTES ? size - LOG_END_BYTES : 0);

    for (ssize_t i = 0; i < got; i++) {
        if (bytes[i])
            buf_putc(out, bytes[i]);
    }
}

static bool log_has(int fd, const char *text)
{
    SCOPED(buf_release) struct buf end = {0};

    read_end(fd, &end);
    return strstr(buf_str(&end), text) != NULL;
}

static void explain(const struct guest *guest, bool only_if_troubled, struct error *err)
{
    SCOPED(buf_release) struct buf console = {0};
    SCOPED(buf_release) struct buf host_log = {0};

    read_end(guest->console, &console);
    read_end(guest->host_log, &host_log);
    const bool froze = guest->watchdog && watchdog_gave_up(guest->watchdog);
    const struct remains remains = {buf_str(&console), buf_str(&host_log), guest->link != NULL,
                                    froze ? guest->plan.hardware->patience_s : 0};
    if (err->kind == ERROR_FAILED && (!only_if_troubled || diagnosis_sees_trouble(&remains)))
        diagnosis_add(&guest->plan, &remains, err);
}

static bool make_pair(int *ours, int *theirs)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return false;
    *ours = ends[0];
    *theirs = ends[1];
    return true;
}

static bool launch(struct guest *guest, struct error *err)
{
    const struct boot_plan *plan = &guest->plan;
    SCOPED(strlist_release) struct strlist argv = {0};
    SCOPED(fd_close) int channel = -1;
    SCOPED(fd_close) int pulse = -1;
    SCOPED(fd_close) int monitor = -1;
    SCOPED(fd_close) int share = -1;
    SCOPED(fd_close) int tally = -1;

    guest->console = memfd_create("console", MFD_CLOEXEC);
    guest->host_log = memfd_create("log", MFD_CLOEXEC);
    if (guest->console < 0 || guest->host_log < 0 || !make_pair(&guest->channel, &channel) ||
        !make_pair(&guest->pulse, &pulse) || !make_pair(&guest->monitor_socket, &monitor))
        return error_errno(err, ERROR_FAILED, "cannot connect to QEMU");
    if (!plan->needs->over_9p &&
        !share_start(plan->virtiofsd, guest->host_log, &guest->virtiofsd, &share, err))
        return false;
    if (plan->plugin && !tally_open(&guest->tally, &tally, err))
        return false;
    const struct wiring wiring = {channel, pulse, monitor, guest->console, share, tally};
    const int keep[] = {channel,         pulse,          monitor, guest->console,
                        plan->initramfs, plan->disk->fd, share,   tally};
    const struct child_setup setup = {.argv = &argv,
                                      .input = -1,
                                      .output = guest->host_log,
                                      .errors = guest->host_log,
                                      .keep = keep,
                                      .keep_count = COUNT_OF(keep),
                                      .own_session = true,
                                      .death_signal = SIGKILL};
    return hardware_arguments(plan, &wiring, &argv, err) && child_start(&setup, &guest->qemu, err);
}

/* Where KVM fails, QEMU neither exits nor runs the guest. */
static bool kvm_is_stuck(const struct guest *guest, double waited_s)
{
    return guest->plan.hardware->accel == ACCEL_KVM &&
           (log_has(guest->host_log, "KVM internal error") ||
            log_has(guest->host_log, "KVM: entry failed") ||
            (waited_s > guest->plan.hardware->first_words_s &&
             lseek(guest->console, 0, SEEK_END) == 0));
}

static bool await_agent(const struct guest *guest, struct error *err)
{
    const double start = clock_now(), timeout_s = guest->plan.hardware->boot_timeout_s;
    struct pollfd ready = {.fd = guest->channel, .events = POLLIN};
    char first = 0;

    for (;;) {
        const enum wait_outcome outcome = clock_poll(&ready, 1, clock_now() + 0.2);

        if (outcome == WAIT_INTERRUPTED)
            return error_set(err, ERROR_INTERRUPTED, "interrupted");
        if (outcome == WAIT_READY)
            return recv(guest->channel, &first, 1, MSG_PEEK) > 0 ||
                   error_set(err, ERROR_FAILED, "the guest ended before it came up");
        if (kvm_is_stuck(guest, clock_now() - start))
            return error_set(err, ERROR_FAILED, "the guest does not start under KVM");
        if (clock_now() - start > timeout_s)
            return error_set(err, ERROR_FAILED, "the guest did not come up within %g s", timeout_s);
    }
}

static bool connect_to_guest(struct guest *guest, struct error *err)
{
    const struct hardware *hardware = guest->plan.hardware;

    return await_agent(guest, err) && monitor_open(guest->monitor_socket, &guest->monitor, err) &&
           (!hardware->pinned || monitor_pin_vcpus(guest->monitor, &hardware->pins, err)) &&
           watchdog_start(guest->pulse, guest->channel, hardware->patience_s, &guest->watchdog,
                          err) &&
           (!guest->plan.needs->marks ||
            monitor_follow_marks(guest->monitor, guest->tally ? &guest->tally->is_counting : NULL,
                                 err)) &&
           link_open(guest->channel, guest->channel, GREETING_S, 0, &guest->link, err);
}

bool guest_is_launched(const struct guest *guest)
{
    return guest->plan.hardware != NULL;
}

void guest_kill(struct guest *guest)
{
    if (!guest_is_launched(guest))
        return;
    child_stop(&guest->qemu, 0);
    child_stop(&guest->virtiofsd, 0);
    watchdog_stop(guest->watchdog);
    monitor_close(guest->monitor);
    tally_close(guest->tally);
    fd_close(&guest->channel);
    fd_close(&guest->pulse);
    fd_close(&guest->monitor_socket);
    fd_close(&guest->console);
    fd_close(&guest->host_log);
    *guest = (struct guest){0};
}

bool guest_launch(const struct boot_plan *plan, struct guest *guest, struct error *err)
{
    *guest = (struct guest){.plan = *plan,
                            .channel = -1,
                            .pulse = -1,
                            .monitor_socket = -1,
                            .console = -1,
                            .host_log = -1};
    if (launch(guest, err))
        return true;
    guest_kill(guest);
    return false;
}

bool guest_connect(struct guest *guest, struct error *err)
{
    if (connect_to_guest(guest, err))
        return true;
    child_wait(&guest->qemu, 0.1); /* for its last words */
    explain(guest, false, err);
    guest_kill(guest);
    return false;
}

bool guest_set_paused(struct guest *guest, bool paused, struct error *err)
{
    if (guest->unreachable)
        return error_set(err, ERROR_FAILED, "lost QEMU's monitor");
    if (guest->paused == paused)
        return true;
    guest->unreachable = !monitor_set_paused(guest->monitor, paused, err);
    guest->paused = paused;
    watchdog_set_paused(guest->watchdog, paused);
    return !guest->unreachable;
}

/* QEMU holds the channel open until it exits, and has nothing more to send on it. */
static bool await_exit(struct guest *guest)
{
    struct pollfd closed = {.fd = guest->channel, .events = POLLRDHUP};

    return clock_poll(&closed, 1, clock_now() + SHUTDOWN_S) == WAIT_READY &&
           child_wait(&guest->qemu, GREETING_S) && guest->qemu.status == 0 &&
           !log_has(guest->console, "Kernel panic");
}

bool guest_stop(struct guest *guest, struct error *failure)
{
    struct error ignored;
    const bool broken = link_is_broken(guest->link) || watchdog_gave_up(guest->watchdog) ||
                        !guest_set_paused(guest, false, &ignored);

    if (failure)
        explain(guest, !broken, failure);
    if (broken)
        shutdown(guest->channel, SHUT_RDWR); /* so that no goodbye is waited for */
    struct error goes_with_the_guest;
    link_close(guest->link, &goes_with_the_guest);
    /* Nothing answers it while the disk is written out. */
    watchdog_set_paused(guest->watchdog, true);
    const bool in_order = !broken && !watchdog_gave_up(guest->watchdog) && await_exit(guest);
    guest_kill(guest);
    return in_order;
}
