/* Probes of the way into the kernel and back. */
#include <fcntl.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/probes/probe.h"

enum { SMALL_BYTES = 64, READY_FDS = 16, WORKING_PAGES = 512, CACHE_LINE = 64 };

static bool run_syscall(struct rig *rig, uint64_t count, struct error *err)
{
    (void)rig;
    for (uint64_t i = 0; i < count; i++)
        if (syscall(SYS_getppid) < 0)
            return probe_failed(err, "getppid");
    return true;
}

const struct probe probe_syscall = {.run = run_syscall, .is_self_contained = true};

static bool run_personality(struct rig *rig, uint64_t count, struct error *err)
{
    const unsigned long only_ask = 0xffffffff;

    (void)rig;
    for (uint64_t i = 0; i < count; i++)
        if (syscall(SYS_personality, only_ask) < 0)
            return probe_failed(err, "personality");
    return true;
}

const struct probe probe_personality = {.run = run_personality, .is_self_contained = true};

static bool run_open(struct rig *rig, uint64_t count, struct error *err)
{
    (void)rig;
    for (uint64_t i = 0; i < count; i++) {
        const int fd = open("/dev/null", O_RDONLY);

        if (fd < 0)
            return probe_failed(err, "open");
        if (close(fd) != 0)
            return probe_failed(err, "close");
    }
    return true;
}

const struct probe probe_open = {.run = run_open};

static bool set_up_read_write(struct rig *rig, struct error *err)
{
    return rig_keep(rig, memfd_create("probe", MFD_CLOEXEC), "memfd_create", err);
}

static bool run_read_write(struct rig *rig, uint64_t count, struct error *err)
{
    _Alignas(CACHE_LINE) char bytes[SMALL_BYTES] = {0};

    for (uint64_t i = 0; i < count; i++) {
        ssize_t done = pwrite(rig->fds[0], bytes, sizeof bytes, 0);

        if (done != SMALL_BYTES)
            return probe_fell_short(err, "pwrite", done);
        done = pread(rig->fds[0], bytes, sizeof bytes, 0);
        if (done != SMALL_BYTES)
            return probe_fell_short(err, "pread", done);
    }
    return true;
}

const struct probe probe_read_write = {
    .set_up = set_up_read_write, .run = run_read_write, .is_self_contained = true};

static volatile sig_atomic_t handled;

static void note_signal(int number)
{
    (void)number;
    handled = 1;
}

static bool set_up_signal(struct rig *rig, struct error *err)
{
    const struct sigaction action = {.sa_handler = note_signal};
    sigset_t wanted;

    (void)rig;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR1);
    if (sigaction(SIGUSR1, &action, NULL) != 0 || sigprocmask(SIG_UNBLOCK, &wanted, NULL) != 0)
        return probe_failed(err, "sigaction");
    return true;
}

static bool run_signal(struct rig *rig, uint64_t count, struct error *err)
{
    const pid_t self = getpid();

    (void)rig;
    for (uint64_t i = 0; i < count; i++) {
        handled = 0;
        if (syscall(SYS_tgkill, self, self, SIGUSR1) != 0)
            return probe_failed(err, "tgkill");
        if (!handled)
            return error_set(err, ERROR_FAILED, "a signal was sent and did not arrive");
    }
    return true;
}

const struct probe probe_signal = {
    .set_up = set_up_signal, .run = run_signal, .is_self_contained = true};

static bool set_up_epoll(struct rig *rig, struct error *err)
{
    if (!rig_keep(rig, epoll_create1(EPOLL_CLOEXEC), "epoll_create1", err))
        return false;
    for (size_t i = 1; i <= READY_FDS; i++) {
        struct epoll_event event = {.events = EPOLLIN};

        if (!rig_keep(rig, eventfd(1, EFD_CLOEXEC), "eventfd", err))
            return false;
        if (epoll_ctl(rig->fds[0], EPOLL_CTL_ADD, rig->fds[i], &event) != 0)
            return probe_failed(err, "epoll_ctl");
    }
    return true;
}

/* Nothing is read, so the kernel polls each descriptor again, through a pointer, on every call. */
static bool run_epoll(struct rig *rig, uint64_t count, struct error *err)
{
    _Alignas(CACHE_LINE) struct epoll_event events[READY_FDS];

    for (uint64_t i = 0; i < count; i++) {
        const int ready = epoll_wait(rig->fds[0], events, READY_FDS, 0);

        if (ready != READY_FDS)
            return probe_fell_short(err, "epoll_wait", ready);
    }
    return true;
}

const struct probe probe_epoll = {
    .set_up = set_up_epoll, .run = run_epoll, .is_self_contained = true};

/* Each page uses another cache line, so that the caches hold them all and only the TLB can miss. */
static volatile char *line_in_page(char *pages, size_t page_size, size_t page)
{
    return pages + page * page_size + (page * CACHE_LINE & (page_size - 1));
}

/* The pages outnumber a first-level TLB's entries and fit the second level, unless it is flushed.
 */
static bool set_up_tlb_refill(struct rig *rig, struct error *err)
{
    if (!rig_map(rig, WORKING_PAGES, err))
        return false;
    for (size_t page = 0; page < WORKING_PAGES; page++)
        *line_in_page(rig->pages, rig->page_size, page) = 1;
    return true;
}

static bool run_tlb_refill(struct rig *rig, uint64_t count, struct error *err)
{
    char *const pages = rig->pages;
    const size_t page_size = rig->page_size;

    for (uint64_t i = 0; i < count; i++) {
        if (syscall(SYS_getppid) < 0)
            return probe_failed(err, "getppid");
        for (size_t page = 0; page < WORKING_PAGES; page++)
            (void)*line_in_page(pages, page_size, page);
    }
    return true;
}

const struct probe probe_tlb_refill = {
    .set_up = set_up_tlb_refill, .run = run_tlb_refill, .is_self_contained = true};
