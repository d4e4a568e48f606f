#include "target/qemu/hardware.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "protocol/guest_layout.h"
#include "protocol/instruction_table.h"

enum { MIB = 1 << 20, LEAST_MEMORY_MIB = 128, LEAST_DISK_MIB = 16, COMMAND_LINE_MOST = 2047 };

/* A panic resets the guest at once, and a reset ends QEMU. The timer check fails at random on a
 * busy host. */
static const char usual_command_line[] = "console=ttyS0 panic=-1 oops=panic no_timer_check";

char *hardware_find_qemu(void)
{
    const char *path = getenv("PATH");
    SCOPED(mem_free) char *wider = text_format("%s:/usr/libexec", path ? path : "/usr/bin");
    char *upstream = program_find("qemu-system-x86_64", path);

    return upstream ? upstream : program_find("qemu-kvm", wider);
}

static bool choose_pins(const char *list, struct hardware *hardware, struct error *err)
{
    cpu_set_t allowed;

    if (!parse_cpus(list, &hardware->pins, err))
        return error_wrap(err, "--pin-vcpus");
    hardware->pinned = true;
    sched_getaffinity(0, sizeof allowed, &allowed);
    CPU_AND(&allowed, &allowed, &hardware->pins);
    if (!CPU_EQUAL(&allowed, &hardware->pins))
        return error_set(err, ERROR_USAGE, "--pin-vcpus %s names a CPU that ktoll may not use",
                         list);
    const uint32_t count = (uint32_t)CPU_COUNT(&hardware->pins);
    if (!hardware->vcpus)
        hardware->vcpus = count;
    return hardware->vcpus == count ||
           error_set(err, ERROR_USAGE, "--pin-vcpus %s must name one CPU for each of %u vCPUs",
                     list, hardware->vcpus);
}

bool hardware_choose(const struct target_options *options, struct hardware *out, struct error *err)
{
    const bool kvm = options->accel == ACCEL_KVM;
    struct hardware hardware = {
        .accel = options->accel,
        /* Five-level paging is slow to emulate, and rare on real machines. */
        .cpu_model = kvm ? "host" : "max,la57=off",
        .vcpus = options->vcpus,
        .memory_mib = kvm ? 2048 : 1024,
        .boot_timeout_s = kvm ? 60 : 180,
        .first_words_s = 8,
        .patience_s = 60,
    };

    if (options->cpu_model)
        hardware.cpu_model = options->cpu_model;
    if (options->memory_bytes)
        hardware.memory_mib = options->memory_bytes / MIB;
    if (options->boot_timeout_s > 0)
        hardware.boot_timeout_s = hardware.first_words_s = hardware.patience_s =
            options->boot_timeout_s;
    if (options->pin_vcpus && !choose_pins(options->pin_vcpus, &hardware, err))
        return false;
    if (!hardware.vcpus)
        hardware.vcpus = kvm ? 2 : 1;
    if (hardware.accel == ACCEL_ICOUNT && hardware.vcpus > 1)
        return error_set(err, ERROR_USAGE,
                         "--accel icount needs a single vCPU: with more it would count their "
                         "spinning for each other");
    if (hardware.memory_mib < LEAST_MEMORY_MIB)
        return error_set(err, ERROR_USAGE, "a guest needs at least --memory %dM", LEAST_MEMORY_MIB);
    if (options->disk_bytes && options->disk_bytes / MIB < LEAST_DISK_MIB)
        return error_set(err, ERROR_USAGE, "a guest needs at least --disk %dM", LEAST_DISK_MIB);
    *out = hardware;
    return true;
}

void hardware_keep(struct hardware *hardware, struct checkpoint *checkpoint)
{
    const char *cpu_model = checkpoint_text(checkpoint, "guest/cpu-model");

    if (cpu_model) {
        hardware->cpu_model = cpu_model;
        hardware->vcpus = (uint32_t)checkpoint_count(checkpoint, "guest/vcpus");
        hardware->memory_mib = checkpoint_count(checkpoint, "guest/memory-mib");
        return;
    }
    checkpoint_save_text(checkpoint, hardware->cpu_model, "guest/cpu-model");
    checkpoint_save_count(checkpoint, hardware->vcpus, "guest/vcpus");
    checkpoint_save_count(checkpoint, hardware->memory_mib, "guest/memory-mib");
}

void hardware_fix_cpus(struct hardware *hardware)
{
    cpu_set_t *pins = &hardware->pins;

    if (hardware->pinned || sched_getaffinity(0, sizeof *pins, pins) < 0)
        return;
    for (size_t cpu = 0; (uint32_t)CPU_COUNT(pins) > hardware->vcpus; cpu++)
        CPU_CLR(cpu, pins);
    hardware->pinned = (uint32_t)CPU_COUNT(pins) == hardware->vcpus;
}

PRINTF_LIKE(3, 4)
static void add_option(struct strlist *argv, const char *name, const char *fmt, ...)
{
    SCOPED(buf_release) struct buf value = {0};
    va_list args;

    va_start(args, fmt);
    buf_vprintf(&value, fmt, args);
    va_end(args);
    strlist_add_all(argv, name, buf_str(&value), NULL);
}

static void add_machine(const struct boot_plan *plan, struct strlist *argv)
{
    const struct hardware *hardware = plan->hardware;

    strlist_add_all(argv, plan->qemu, "-nodefaults", "-no-user-config", "-display", "none",
                    "-no-reboot", "-machine", "q35,sata=off,smbus=off,memory-backend=ram", "-accel",
                    hardware->accel == ACCEL_KVM ? "kvm" : "tcg", "-cpu", hardware->cpu_model,
                    NULL);
    add_option(argv, "-smp", "%u", hardware->vcpus);
    add_option(argv, "-m", "%" PRIu64 "M", hardware->memory_mib);
    /* Shared only for virtiofsd, which reads and writes it: most hosts give shared memory no huge
     * pages. Merging would split those, and join the like pages of guests that take turns. */
    add_option(argv, "-object", "memory-backend-%s,id=ram,merge=off,size=%" PRIu64 "M",
               plan->needs->over_9p ? "ram" : "memfd,share=on", hardware->memory_mib);
    /* An idle guest sleeps in real time. With sleep=off its clock would race whenever it waits for
     * the host's files or disk, adding timer ticks to the count and firing every timeout. */
    if (hardware->accel == ACCEL_ICOUNT)
        strlist_add_all(argv, "-icount", "shift=0,sleep=on", "-device",
                        "pvpanic-pci,addr=" GUEST_MARK_SLOT, "-action", "panic=pause", NULL);
}

static void add_storage(const struct boot_plan *plan, int share, struct strlist *argv)
{
    const char *cache = plan->disk->direct ? "none" : "writeback";

    /* Emulated timings mean nothing, so there the host may as well skip the syncs. */
    add_option(argv, "-drive",
               "file=/proc/self/fd/%d,format=raw,if=none,id=scratch,werror=report,cache=%s",
               plan->disk->fd, plan->hardware->accel == ACCEL_KVM ? cache : "unsafe");
    add_option(argv, "-device", "virtio-blk-pci,drive=scratch");
    if (plan->needs->over_9p) {
        add_option(argv, "-fsdev",
                   "local,id=share,path=/,readonly=on,security_model=none,multidevs=remap");
        add_option(argv, "-device", "virtio-9p-pci,fsdev=share,mount_tag=" GUEST_SHARE_TAG);
    } else {
        add_option(argv, "-chardev", "socket,id=share,fd=%d", share);
        add_option(argv, "-device", "vhost-user-fs-pci,chardev=share,tag=" GUEST_SHARE_TAG);
    }
}

static void add_connections(const struct wiring *wiring, bool network, struct strlist *argv)
{
    add_option(argv, "-chardev", "file,id=console,path=/proc/self/fd/%d", wiring->console);
    add_option(argv, "-serial", "chardev:console");
    add_option(argv, "-chardev", "socket,id=monitor,fd=%d", wiring->monitor);
    add_option(argv, "-mon", "chardev=monitor,mode=control");
    add_option(argv, "-chardev", "socket,id=channel,fd=%d", wiring->channel);
    add_option(argv, "-device", "virtio-serial-pci,max_ports=3");
    add_option(argv, "-device", "virtserialport,chardev=channel,nr=1");
    add_option(argv, "-chardev", "socket,id=pulse,fd=%d", wiring->pulse);
    add_option(argv, "-device", "virtserialport,chardev=pulse,nr=2");
    if (network)
        strlist_add_all(argv, "-netdev", "user,id=net", "-device",
                        "virtio-net-pci,netdev=net,romfile=", NULL);
}

static void add_plugin(const char *path, int tally, struct strlist *argv)
{
    SCOPED(buf_release) struct buf escaped = {0};

    for (; *path; path++)
        buf_add(&escaped, *path == ',' ? ",," : path, *path == ',' ? 2 : 1);
    add_option(argv, "-plugin", "file=%s," INSTRUCTION_TABLE_ARGUMENT "=%d", buf_str(&escaped),
               tally);
}

bool hardware_arguments(const struct boot_plan *plan, const struct wiring *wiring,
                        struct strlist *argv, struct error *err)
{
    const char *append = plan->append ? plan->append : "";
    SCOPED(mem_free)
    char *line = text_format("%s%s%s", usual_command_line, *append ? " " : "", append);

    if (strlen(line) > COMMAND_LINE_MOST)
        return error_set(err, ERROR_USAGE,
                         "the kernel's command line has %zu bytes, and it would read only %d",
                         strlen(line), COMMAND_LINE_MOST);
    add_machine(plan, argv);
    add_storage(plan, wiring->share, argv);
    add_connections(wiring, plan->needs->network, argv);
    if (plan->plugin)
        add_plugin(plan->plugin, wiring->tally, argv);
    add_option(argv, "-initrd", "/proc/self/fd/%d", plan->initramfs);
    strlist_add_all(argv, "-kernel", plan->image->path, "-append", line, NULL);
    return true;
}
