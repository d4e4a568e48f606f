/* Target `qemu`: every visit is a fresh boot of a guest that runs on the host's own files. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "link/jobs.h"
#include "protocol/guest_layout.h"
#include "target/qemu/diagnosis.h"
#include "target/qemu/guest.h"
#include "target/qemu/host_memory.h"
#include "target/qemu/initramfs.h"
#include "target/qemu/share.h"
#include "target/rest.h"

struct kernel {
    const struct boot_request *request; /* the first that names it */
    struct image image;
    int initramfs; /* -1 until its first boot */
};

/* What a target and its siblings have in common. */
struct guests {
    struct guest_needs needs;
    VEC(struct kernel) kernels;
    char *qemu, *agent;
    char *plugin;             /* NULL unless instructions are counted by address */
    struct strlist virtiofsd; /* empty with 9p */
};

/* A target's state: a virtual machine, which keeps its disk from boot to boot. */
struct vm {
    struct guests *guests; /* a sibling borrows its parent's */
    bool is_sibling;
    struct hardware hardware;
    struct disk disk; /* made at the first boot */
    bool disk_is_suspect;
    struct guest guest;
    const struct kernel *kernel; /* that the guest was launched with */
    char *append;                /* likewise */
};

static void guests_free(struct guests *guests)
{
    for (size_t i = 0; i < guests->kernels.count; i++) {
        image_release(&guests->kernels.items[i].image);
        fd_close(&guests->kernels.items[i].initramfs);
    }
    free(guests->kernels.items);
    free(guests->qemu);
    free(guests->agent);
    free(guests->plugin);
    strlist_release(&guests->virtiofsd);
    free(guests);
}

static void vm_free(struct vm *vm)
{
    guest_kill(&vm->guest);
    fd_close(&vm->disk.fd);
    if (!vm->is_sibling)
        guests_free(vm->guests);
    free(vm->append);
    free(vm);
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
        return error_blame(err, "variant '%s'", boot->variant);
    *VEC_ADD(&guests->kernels) = kernel;
    return true;
}

static bool check_host(const struct target_options *options, struct error *err)
{
    SCOPED(mem_free) char *qemu = hardware_find_qemu();
    struct utsname system;

    uname(&system);
    if (!text_equal(system.machine, "x86_64"))
        return error_set(err, ERROR_USAGE,
                         "the qemu target runs only on x86-64; use an ssh:// target");
    if (!qemu)
        return error_set(err, ERROR_FAILED,
                         "cannot find qemu-system-x86_64 or qemu-kvm; install QEMU (Debian: "
                         "qemu-system-x86; RHEL: qemu-kvm)");
    if (options->accel != ACCEL_KVM)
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
    for (size_t i = 0; i < count; i++) {
        if (!add_kernel(guests, &boots[i], err))
            return false;
    }
    if (options->profile && guests->needs.marks &&
        !(guests->plugin = target_helper_file("ktoll-plugin.so")))
        return error_set(
            err, ERROR_FAILED,
            "--profile needs ktoll-plugin.so, which is built and installed beside ktoll-agent");
    guests->qemu = hardware_find_qemu();
    return check_host(options, err) && choose_share(guests, err) &&
           target_agent_program(NULL, false, &guests->agent, err);
}

static void adopt(struct target *target, struct vm *vm)
{
    static const enum basis bases[] = {[ACCEL_KVM] = BASIS_HARDWARE,
                                       [ACCEL_TCG] = BASIS_EMULATED,
                                       [ACCEL_ICOUNT] = BASIS_INSTRUCTIONS};

    target->state = vm;
    target->host = text_copy("qemu");
    target->basis = bases[target->options->accel];
    target->can_boot = target->always_boots = target->is_this_machine = true;
    target->scratch = text_copy(GUEST_SCRATCH);
    target->work_dir = getcwd(NULL, 0);
    if (target->options->accel == ACCEL_KVM)
        target->small_pages = host_memory_small_pages("", !vm->guests->needs.over_9p);
}

static bool qemu_open(struct target *target, const struct boot_request *boots, size_t count,
                      struct error *err)
{
    struct vm *vm = mem_new(1, sizeof *vm);

    *vm = (struct vm){.guests = mem_new(1, sizeof *vm->guests), .disk.fd = -1};
    if (!hardware_choose(target->options, &vm->hardware, err) ||
        !prepare(vm->guests, target->options, boots, count, err)) {
        vm_free(vm);
        return false;
    }
    hardware_keep(&vm->hardware, target->checkpoint);
    adopt(target, vm);
    return true;
}

static const char *disk_folder(const struct target *target)
{
    return target->options->scratch ? target->options->scratch : "/var/tmp";
}

static bool ready_disk(const struct target *target, struct error *err)
{
    struct vm *vm = target->state;

    if (vm->disk_is_suspect)
        return error_set(err, ERROR_FAILED,
                         "the last guest did not shut down in order, so its scratch disk may have "
                         "lost data; a resumed run starts with a new one");
    if (vm->disk.fd < 0 &&
        !disk_create(disk_folder(target), target->options->disk_bytes, &vm->disk, err))
        return error_wrap(err, "cannot make the guests' scratch disk");
    return true;
}

static bool qemu_launch(struct target *target, const struct boot_request *boot, struct error *err)
{
    struct vm *vm = target->state;
    struct guests *guests = vm->guests;
    struct kernel *kernel = boot ? find_kernel(guests, boot) : guests->kernels.items;
    const char *append = boot ? boot->append : NULL;

    if (!kernel)
        return error_set(err, ERROR_FAILED, "this kernel was not named when the target was opened");
    if (guest_is_launched(&vm->guest))
        return (!vm->guest.link && kernel == vm->kernel && text_equal(append, vm->append)) ||
               error_set(err, ERROR_FAILED, "another boot of this guest has begun already");
    if (!ready_disk(target, err))
        return false;
    if (kernel->initramfs < 0 &&
        !initramfs_build(guests->agent, &kernel->image, &guests->needs, &kernel->initramfs, err))
        return false;
    vm->kernel = kernel;
    text_assign(&vm->append, append);
    const struct boot_plan plan = {.qemu = guests->qemu,
                                   .hardware = &vm->hardware,
                                   .needs = &guests->needs,
                                   .image = &kernel->image,
                                   .disk = &vm->disk,
                                   .virtiofsd = &guests->virtiofsd,
                                   .append = vm->append,
                                   .plugin = guests->plugin,
                                   .initramfs = kernel->initramfs};
    return guest_launch(&plan, &vm->guest, err);
}

static void qemu_leave(struct target *target, struct error *failure)
{
    struct vm *vm = target->state;

    if (!guest_stop(&vm->guest, failure))
        vm->disk_is_suspect = true;
}

static bool qemu_enter(struct target *target, const struct boot_request *boot, struct link **out,
                       struct error *err)
{
    struct vm *vm = target->state;
    /* It starts no services, so what is left of its boot is work that runs until it is done. */
    const struct rest_wait rest = {.idle_s = boot ? target->options->settle_s : 0,
                                   .quiet_s = 0.05,
                                   .most_s = vm->hardware.boot_timeout_s};

    if (!qemu_launch(target, boot, err) || !guest_connect(&vm->guest, err))
        return false;
    if (!rest_await(target, vm->guest.link, &rest, err)) {
        qemu_leave(target, err);
        return false;
    }
    target->kernel_config = vm->kernel->image.config_path;
    *out = vm->guest.link;
    return true;
}

static bool qemu_close(struct target *target, bool paused, struct error *err)
{
    (void)paused, (void)err;
    vm_free(target->state);
    target->state = NULL;
    target->kernel_config = NULL;
    return true;
}

static bool qemu_run_counted(struct target *target, const struct job *job,
                             const struct turns *turns, struct job_result *result,
                             struct turns_result *overall, double *instructions, struct hits *hits,
                             struct error *err)
{
    const struct guest *guest = &((struct vm *)target->state)->guest;

    watchdog_reassure(guest->watchdog); /* its byte would be counted */
    monitor_take_count(guest->monitor);
    if (guest->tally)
        tally_take(guest->tally, hits);
    hits->count = 0; /* those of untimed steps */
    if (!link_run(guest->link, job, 1, turns, result, overall, err))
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
    if (guest->tally)
        tally_take(guest->tally, hits);
    return true;
}

static const char *why_no_siblings(const struct target *parent, size_t count)
{
    /* QEMU's own memory, most of it translated code, and virtiofsd's. */
    const uint64_t overhead_mib = 256;
    const struct vm *vm = parent->state;

    if (vm->hardware.accel == ACCEL_ICOUNT)
        return "instructions are counted, which needs no turns";
    if (vm->guests->needs.network)
        return "a guest's waits for the network would end while it is paused";
    if ((vm->hardware.memory_mib + overhead_mib) * count > host_memory_available("") >> 20)
        return "the guests do not fit in this machine's memory together; lower --memory";
    if (vm->disk.fd >= 0 && !disk_copies_fit(&vm->disk, count))
        return "there is no room for a copy of the scratch disk for each guest; see --scratch";
    return NULL;
}

static bool open_sibling(struct target *parent, size_t index, struct target *sibling,
                         struct error *err)
{
    const struct vm *original = parent->state;
    struct disk disk;

    if (guest_is_launched(&original->guest))
        return error_set(err, ERROR_FAILED, "cannot copy the scratch disk of a running guest");
    if (!ready_disk(parent, err))
        return false;
    if (!disk_copy(&original->disk, disk_folder(parent), &disk, err))
        return error_wrap(err, "cannot copy the scratch disk for guest %zu", index + 1);
    struct vm *vm = mem_new(1, sizeof *vm);
    *vm = (struct vm){.guests = original->guests,
                      .is_sibling = true,
                      .hardware = original->hardware,
                      .disk = disk};
    hardware_fix_cpus(&vm->hardware);
    *sibling = *parent;
    sibling->kernel_config = sibling->unrest = NULL;
    adopt(sibling, vm);
    return true;
}

static bool set_paused(struct target *sibling, bool paused, struct error *err)
{
    return guest_set_paused(&((struct vm *)sibling->state)->guest, paused, err);
}

static const struct sibling_ops siblings = {
    .why_not = why_no_siblings,
    .open = open_sibling,
    .launch = qemu_launch,
    .set_paused = set_paused,
};

const struct target_ops target_qemu = {
    .scheme = "qemu",
    .check = check_host,
    .open = qemu_open,
    .enter = qemu_enter,
    .leave = qemu_leave,
    .close = qemu_close,
    .run_counted = qemu_run_counted,
    .siblings = &siblings,
};
