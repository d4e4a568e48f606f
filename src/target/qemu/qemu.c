/* Target `qemu`: every visit is a fresh boot of a guest that runs on the host's own files. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "link/jobs.h"
#include "protocol/guest_layout.h"
#include "target/qemu/diagnosis.h"
#include "target/qemu/guest.h"
#include "target/qemu/initramfs.h"
#include "target/qemu/share.h"

struct kernel {
    const struct boot_request *request; /* the first that names it */
    struct image image;
    int initramfs; /* -1 until its first boot */
};

struct guests {
    struct hardware hardware;
    struct guest_needs needs;
    VEC(struct kernel) kernels;
    char *agent;
    struct strlist virtiofsd; /* empty with 9p */
    struct disk disk;         /* made at the first boot */
    bool disk_is_suspect;
    struct guest guest;
};

static void guests_free(struct guests *guests)
{
    for (size_t i = 0; i < guests->kernels.count; i++) {
        image_release(&guests->kernels.items[i].image);
        fd_close(&guests->kernels.items[i].initramfs);
    }
    fd_close(&guests->disk.fd);
    free(guests->kernels.items);
    free(guests->agent);
    strlist_release(&guests->virtiofsd);
    free(guests);
}

static struct kernel *find_kernel(const struct guests *guests, const struct boot_request *boot)
{
    for (size_t i = 0; i < guests->kernels.count; i++) {
        const struct boot_request *known = guests->kernels.items[i].request;

        if (text_equal(known->kernel, boot->kernel) && text_equal(known->modules, boot->modules) &&
            text_equal(known->config, boot->config))
            return &guests->kernels.items[i];
    }
    return NULL;
}

static bool add_kernel(struct guests *guests, const struct boot_request *boot, struct error *err)
{
    struct kernel kernel = {.request = boot, .initramfs = -1};

    if (boot->initrd)
        return error_set(err, ERROR_USAGE,
                         "a guest takes no --initrd: ktoll builds one. Name the kernel's modules "
                         "with --modules instead");
    if (find_kernel(guests, boot))
        return true;
    if (!image_find(boot, &kernel.image, err))
        return error_wrap(err, "variant '%s'", boot->variant);
    *VEC_ADD(&guests->kernels) = kernel;
    return true;
}

static bool check_host(enum accel accel, struct error *err)
{
    SCOPED(mem_free) char *qemu = program_find(QEMU_PROGRAM, getenv("PATH"));
    struct utsname system;

    uname(&system);
    if (!text_equal(system.machine, "x86_64"))
        return error_set(err, ERROR_USAGE,
                         "the qemu target runs only on x86-64; use an ssh:// target");
    if (!qemu)
        return error_set(err, ERROR_FAILED,
                         "cannot find " QEMU_PROGRAM "; install QEMU (Debian: qemu-system-x86)");
    if (accel != ACCEL_KVM)
        return true;
    SCOPED(fd_close) int kvm = open("/dev/kvm", O_RDWR | O_CLOEXEC);
    if (kvm >= 0)
        return true;
    error_record_errno(err, ERROR_FAILED, "cannot use KVM: /dev/kvm");
    return diagnosis_add_other_modes(err);
}

/* The release of a kernel that is known to lack the option, or NULL. */
static const char *kernel_without(const struct guests *guests, const char *option)
{
    for (size_t i = 0; i < guests->kernels.count; i++) {
        if (image_option(&guests->kernels.items[i].image, option) == 'n')
            return guests->kernels.items[i].image.release;
    }
    return NULL;
}

static bool choose_share(struct guests *guests, struct error *err)
{
    const char *no_virtiofs = kernel_without(guests, "CONFIG_VIRTIO_FS");
    const char *no_9p = kernel_without(guests, "CONFIG_9P_FS");
    struct error why = {0};

    if (no_virtiofs)
        error_record(&why, ERROR_FAILED, "kernel %s lacks CONFIG_VIRTIO_FS", no_virtiofs);
    else if (share_find_server(&guests->virtiofsd, &why))
        return true;
    guests->needs.over_9p = true;
    return !no_9p ||
           error_set(err, ERROR_FAILED,
                     "cannot show the guests this machine's files: kernel %s lacks CONFIG_9P_FS, "
                     "and %s",
                     no_9p, why.message);
}

static bool prepare(struct guests *guests, const struct target_options *options,
                    const struct boot_request *boots, size_t count, struct error *err)
{
    guests->needs.network = options->network;
    guests->needs.marks = options->accel == ACCEL_ICOUNT;
    if (!hardware_choose(options, &guests->hardware, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!add_kernel(guests, &boots[i], err))
            return false;
    }
    return check_host(options->accel, err) && choose_share(guests, err) &&
           target_agent_program(NULL, false, &guests->agent, err);
}

static bool qemu_open(struct target *target, const struct boot_request *boots, size_t count,
                      struct error *err)
{
    static const enum basis bases[] = {[ACCEL_KVM] = BASIS_HARDWARE,
                                       [ACCEL_TCG] = BASIS_EMULATED,
                                       [ACCEL_ICOUNT] = BASIS_INSTRUCTIONS};
    struct guests *guests = mem_new(1, sizeof *guests);

    guests->disk.fd = -1;
    if (!prepare(guests, target->options, boots, count, err)) {
        guests_free(guests);
        return false;
    }
    target->state = guests;
    target->host = text_copy("qemu");
    target->basis = bases[target->options->accel];
    target->can_boot = target->always_boots = target->is_this_machine = true;
    target->scratch = text_copy(GUEST_SCRATCH);
    target->work_dir = getcwd(NULL, 0);
    return true;
}

static bool ready_disk(struct guests *guests, const struct target_options *options,
                       struct error *err)
{
    if (guests->disk_is_suspect)
        return error_set(err, ERROR_FAILED,
                         "the last guest did not shut down in order, so its scratch disk may have "
                         "lost data; a resumed run starts with a new one");
    if (guests->disk.fd < 0 && !disk_create(options->scratch ? options->scratch : "/var/tmp",
                                            options->disk_bytes, &guests->disk, err))
        return error_wrap(err, "cannot make the guests' scratch disk");
    return true;
}

static bool qemu_enter(struct target *target, const struct boot_request *boot, struct link **out,
                       struct error *err)
{
    struct guests *guests = target->state;
    struct kernel *kernel = boot ? find_kernel(guests, boot) : guests->kernels.items;

    if (!kernel)
        return error_set(err, ERROR_FAILED, "this kernel was not named when the target was opened");
    if (!ready_disk(guests, target->options, err))
        return false;
    if (kernel->initramfs < 0 &&
        !initramfs_build(guests->agent, &kernel->image, &guests->needs, &kernel->initramfs, err))
        return false;
    const struct boot_plan plan = {.hardware = &guests->hardware,
                                   .needs = &guests->needs,
                                   .image = &kernel->image,
                                   .disk = &guests->disk,
                                   .virtiofsd = &guests->virtiofsd,
                                   .append = boot ? boot->append : NULL,
                                   .initramfs = kernel->initramfs};
    if (!guest_boot(&plan, &guests->guest, err))
        return false;
    if (boot && target->options->settle_s > 0 && !clock_sleep(target->options->settle_s, err)) {
        guest_stop(&guests->guest, err);
        return false;
    }
    target->kernel_config = kernel->image.config_path;
    *out = guests->guest.link;
    return true;
}

static void qemu_leave(struct target *target, struct error *failure)
{
    struct guests *guests = target->state;

    if (!guest_stop(&guests->guest, failure))
        guests->disk_is_suspect = true;
}

static bool qemu_close(struct target *target, bool paused, struct error *err)
{
    (void)paused, (void)err;
    guests_free(target->state);
    target->state = NULL;
    target->kernel_config = NULL;
    return true;
}

static bool qemu_run_counted(struct target *target, const struct job *job,
                             const struct turns *turns, struct job_result *result,
                             double *instructions, struct error *err)
{
    const struct guest *guest = &((struct guests *)target->state)->guest;

    monitor_take_count(guest->monitor);
    if (!link_run(guest->link, job, 1, turns, result, NULL, err))
        return false;
    const struct instruction_count count = monitor_take_count(guest->monitor);
    if (job_succeeded(result) && (count.marks != 2 || count.instructions == 0)) {
        job_result_release(result);
        return error_set(err, ERROR_FAILED,
                         "cannot count instructions: the guest paused at %" PRIu64
                         " marks, not at a start and an end",
                         count.marks);
    }
    *instructions = (double)count.instructions;
    return true;
}

const struct target_ops target_qemu = {
    .scheme = "qemu",
    .open = qemu_open,
    .enter = qemu_enter,
    .leave = qemu_leave,
    .close = qemu_close,
    .run_counted = qemu_run_counted,
};
