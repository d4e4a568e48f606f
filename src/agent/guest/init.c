#include "agent/guest/init.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/klog.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "agent/guest/devices.h"
#include "agent/guest/mark.h"
#include "agent/guest/mounts.h"
#include "agent/guest/pulse.h"
#include "base/file.h"
#include "base/text.h"
#include "protocol/guest_layout.h"

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool guest_is_init(void)
{
    return getpid() == 1 && exists(GUEST_ENVIRONMENT);
}

/* Replaces ours, which holds whatever NAME=VALUE words the kernel did not know. */
static bool adopt_environment(struct error *err)
{
    SCOPED(buf_release) struct buf all = {0};

    if (!file_read(GUEST_ENVIRONMENT, SIZE_MAX, &all, err))
        return false;
    clearenv();
    for (size_t at = 0; at < all.size; at += strlen(all.data + at) + 1) {
        if (strchr(all.data + at, '='))
            putenv(text_copy(all.data + at));
    }
    unlink(GUEST_ENVIRONMENT);
    return true;
}

/* From here on the slow serial console carries only errors, and a locked-up CPU ends the guest. */
static void prepare_kernel(void)
{
    enum { SET_CONSOLE_LEVEL = 8, ERRORS_ONLY = 4 };
    SCOPED(fd_close) int lockup = open("/proc/sys/kernel/softlockup_panic", O_WRONLY | O_CLOEXEC);

    klogctl(SET_CONSOLE_LEVEL, NULL, ERRORS_ONLY);
    if (lockup >= 0)
        fd_write_all(lockup, "1", 1);
}

static bool set_up(struct error *err)
{
    SCOPED(mem_free) char *disk = NULL;

    if (!adopt_environment(err) || !guest_mount_devices(err))
        return false;
    guest_load_modules();
    if (!guest_open_channel(err) || !guest_find_disk(&disk, err) ||
        !guest_enter_root(exists(GUEST_WANTS_9P), disk, err) ||
        !guest_start_network(exists(GUEST_WANTS_NETWORK), err) || !guest_start_pulse(err))
        return false;
    /* A name that resolves without a network. */
    if (sethostname("localhost", strlen("localhost")) < 0)
        return error_errno(err, ERROR_FAILED, "cannot set the host name");
    prepare_kernel();
    return !exists(GUEST_WANTS_MARKS) || guest_marks_enable(err);
}

void guest_init(void)
{
    struct error err = {0};

    if (set_up(&err))
        return;
    fprintf(stderr, "\n" GUEST_GIVES_UP "%s\n", err.message);
    guest_power_off();
}

_Noreturn void guest_power_off(void)
{
    /* What follows must never happen to a real machine. */
    if (getpid() != 1 || !exists(GUEST_AGENT))
        abort();
    kill(-1, SIGKILL);
    while (wait(NULL) > 0 || errno == EINTR)
        continue;
    if (umount(GUEST_SCRATCH) < 0)
        sync();
    tcdrain(STDERR_FILENO);
    /* QEMU exits on a reset, which unlike a power-off needs no ACPI. */
    reboot(RB_AUTOBOOT);
    _exit(1);
}
