#include "agent/guest/mark.h"

#include <fcntl.h>
#include <stdint.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "protocol/guest_layout.h"

/* The register of QEMU's pvpanic device: the one way for a guest to pause itself on the spot. */
static volatile uint8_t *pause_register;

bool guest_marks_enable(struct error *err)
{
    static const char path[] = "/sys/bus/pci/devices/0000:00:" GUEST_MARK_SLOT "/resource0";
    SCOPED(fd_close) int fd = open(path, O_RDWR | O_CLOEXEC);
    void *page = fd < 0 ? MAP_FAILED : mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

    if (page == MAP_FAILED)
        return error_errno(err, ERROR_FAILED,
                           "cannot map the device that counts instructions (lockdown forbids it)");
    pause_register = page;
    return true;
}

static void await_tick(void)
{
    struct timespec before, now;

    clock_gettime(CLOCK_MONOTONIC_COARSE, &before);
    do
        clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    while (now.tv_nsec == before.tv_nsec);
}

void guest_mark_settle(void)
{
    enum { GRACE_PERIODS_US = 100000 };

    if (!pause_register)
        return;
    /* Writeback and RCU callbacks left by earlier work must not run in this count, and its own
     * callbacks run by the tick. Without all this, counts of pipe-create spread by 2%. */
    sync();
    usleep(GRACE_PERIODS_US);
}

void guest_mark_start(void)
{
    if (!pause_register)
        return;
    await_tick();
    *pause_register = 1;
}

void guest_mark_end(void)
{
    if (pause_register)
        *pause_register = 1;
}
