#include "agent/guest/mounts.h"

#include <linux/capability.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "protocol/guest_layout.h"

#define NEW_ROOT "/merged"

struct mounting {
    const char *source, *point, *type;
    unsigned long flags;
    const char *options;
    const char *needs; /* NULL where a guest can do without it */
};

static bool mount_one(const struct mounting *m, struct error *err)
{
    mkdir(m->point, 0755);
    if (mount(m->source, m->point, m->type, m->flags, m->options) == 0 || !m->needs)
        return true;
    return error_errno(err, ERROR_FAILED, "cannot mount %s on %s (%s)", m->source, m->point,
                       m->needs);
}

static bool mount_all(const struct mounting *list, size_t count, struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        if (!mount_one(&list[i], err))
            return false;
    }
    return true;
}

/* Without these options a kernel thread goes over the disk a few seconds later, in some trial.
 * Before 5.13 the kernel neither knows the second nor prefetches. */
static bool mount_scratch(const char *disk, struct error *err)
{
    struct mounting scratch = {disk,
                               GUEST_SCRATCH,
                               "ext4",
                               0,
                               "noinit_itable,no_prefetch_block_bitmaps",
                               "CONFIG_EXT4_FS"};

    if (mount_one(&scratch, err))
        return true;
    scratch.options = "noinit_itable";
    return mount_one(&scratch, err);
}

bool guest_mount_devices(struct error *err)
{
    static const struct mounting devices = {"devtmpfs", "/dev", "devtmpfs",
                                            .needs = "CONFIG_DEVTMPFS"};

    return mount_one(&devices, err);
}

static void use_owner_override(bool on)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {{0}};

    if (syscall(SYS_capget, &header, sets) < 0)
        return;
    sets[0].effective = sets[0].permitted & ~(on ? 0U : 1U << CAP_FOWNER);
    syscall(SYS_capset, &header, sets);
}

/* An overlay opens the files beneath it with O_NOATIME, which the host refuses to a virtiofsd that
 * does not own them. One that was mounted without CAP_FOWNER drops the flag, but could not take
 * writes; so it goes in between. */
static bool mount_virtiofs(struct error *err)
{
    static const struct mounting share = {GUEST_SHARE_TAG, "/share", "virtiofs", MS_RDONLY,
                                          .needs = "CONFIG_VIRTIO_FS"};
    static const struct mounting filter = {
        "overlay", "/host", "overlay", MS_RDONLY, "lowerdir=/share:/empty", "CONFIG_OVERLAY_FS"};

    if (!mount_one(&share, err) || !dir_make("/empty", 0755, err))
        return false;
    use_owner_override(false);
    const bool mounted = mount_one(&filter, err);
    use_owner_override(true);
    return mounted;
}

static bool mount_host(bool over_9p, struct error *err)
{
    static const struct mounting share = {GUEST_SHARE_TAG,
                                          "/host",
                                          "9p",
                                          MS_RDONLY,
                                          "trans=virtio,version=9p2000.L,cache=loose,msize=262144",
                                          "CONFIG_9P_FS, CONFIG_NET_9P_VIRTIO"};
    static const struct mounting layer = {"tmpfs", "/layer", "tmpfs", .needs = "CONFIG_TMPFS"};
    static const struct mounting merged[] = {
        /* To an ordinary user's guest, root's set-uid programs belong to nobody. */
        {"overlay", NEW_ROOT, "overlay", MS_NOSUID,
         "lowerdir=/host,upperdir=/layer/upper,workdir=/layer/work", "CONFIG_OVERLAY_FS"},
        {GUEST_HOME, NEW_ROOT GUEST_HOME, NULL, MS_BIND, .needs = "a bind mount"},
        {"/dev", NEW_ROOT "/dev", NULL, MS_MOVE, .needs = "a moved mount"},
    };

    return (over_9p ? mount_one(&share, err) : mount_virtiofs(err)) && mount_one(&layer, err) &&
           dir_make("/layer/upper", 0755, err) && dir_make("/layer/work", 0755, err) &&
           mount_all(merged, COUNT_OF(merged), err);
}

/* The host may have a kernel of the same release; its configuration is no evidence about ours. */
static void hide_host_config(void)
{
    struct utsname system;

    uname(&system);
    SCOPED(mem_free) char *config = text_format("/boot/config-%s", system.release);
    SCOPED(mem_free) char *modules = text_format("/lib/modules/%s", system.release);
    unlink(config);
    mount("tmpfs", modules, "tmpfs", MS_RDONLY, NULL);
}

static bool link_standard_streams(struct error *err)
{
    if (symlink("/proc/self/fd", "/dev/fd") < 0 || symlink("fd/0", "/dev/stdin") < 0 ||
        symlink("fd/1", "/dev/stdout") < 0 || symlink("fd/2", "/dev/stderr") < 0)
        return error_errno(err, ERROR_FAILED, "cannot make the links in /dev");
    return true;
}

bool guest_enter_root(bool over_9p, const char *disk, struct error *err)
{
    const struct mounting inside[] = {
        {"proc", "/proc", "proc", .needs = "CONFIG_PROC_FS"},
        {"sysfs", "/sys", "sysfs", .needs = "CONFIG_SYSFS"},
        {"debugfs", "/sys/kernel/debug", "debugfs"},
        {"securityfs", "/sys/kernel/security", "securityfs"},
        {"cgroup2", "/sys/fs/cgroup", "cgroup2"},
        {"devpts", "/dev/pts", "devpts"},
        {"tmpfs", "/dev/shm", "tmpfs", .needs = "CONFIG_TMPFS"},
    };

    if (!mount_host(over_9p, err))
        return false;
    if (chdir(NEW_ROOT) < 0 || mount(".", "/", NULL, MS_MOVE, NULL) < 0 || chroot(".") < 0 ||
        chdir("/") < 0)
        return error_errno(err, ERROR_FAILED, "cannot change to the new root");
    if (!mount_all(inside, COUNT_OF(inside), err) || !mount_scratch(disk, err))
        return false;
    if (chmod(GUEST_SCRATCH, 01777) < 0)
        return error_errno(err, ERROR_FAILED, "cannot write to the scratch disk");
    hide_host_config();
    return link_standard_streams(err);
}
