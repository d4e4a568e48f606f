/* The qemu target's decisions that need no guest. */
#include "support/test.h"

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "target/qemu/diagnosis.h"
#include "target/qemu/host_memory.h"
#include "target/qemu/modules.h"

#define CONFIG_START "#\nCONFIG_X86_64=y\n"

static char *folder;

static int new_folder(void **state)
{
    SCOPED(mem_free) char *made = test_scratch_dir();

    (void)state;
    folder = realpath(made, NULL);
    return 0;
}

static int forget_folder(void **state)
{
    (void)state;
    free(folder);
    return 0;
}

static void put(const char *name, const void *bytes, size_t size)
{
    SCOPED(mem_free) char *path = text_format("%s/%s", folder, name);
    SCOPED(mem_free) char *parent = text_copy_n(path, (size_t)(strrchr(path, '/') - path));
    struct error err;

    assert_ok(dir_make(parent, 0755, &err) && file_write(path, bytes, size, 0644, &err));
}

static void put_text(const char *name, const char *text)
{
    put(name, text, strlen(text));
}

static void put_kernel(const char *name, bool is_64_bit)
{
    static const char version[] = "6.9.0-x (me@here) #1";
    char setup[0x400] = {[0x202] = 'H', 'd', 'r', 'S', [0x20f] = 1};

    setup[0x236] = (char)is_64_bit;
    memcpy(setup + 0x300, version, sizeof version);
    put(name, setup, sizeof setup);
}

static bool find(const char *name, struct image *out, struct error *err)
{
    SCOPED(mem_free) char *path = text_format("%s/%s", folder, name);

    image_release(out);
    return image_find(&(struct boot_request){.kernel = path}, out, err);
}

static void an_unpacked_package_brings_its_config_and_modules(void **state)
{
    SCOPED(image_release) struct image image = {0};
    struct error err;

    (void)state;
    put_kernel("boot/vmlinuz-6.9.0-x", true);
    put_text("boot/config-6.9.0-x",
             CONFIG_START "CONFIG_A=m\n# CONFIG_B is not set\nCONFIG_BB=y\n");
    put_text("lib/modules/6.9.0-x/modules.order", "");
    assert_ok(find("boot/vmlinuz-6.9.0-x", &image, &err));
    assert_string_equal(image.release, "6.9.0-x");
    assert_string_equal(image.modules + strlen(folder), "/lib/modules/6.9.0-x");
    assert_int_equal(image_option(&image, "CONFIG_A"), 'm');
    assert_int_equal(image_option(&image, "CONFIG_B"), 'n');
}

static void a_config_that_may_be_another_builds_is_not_used(void **state)
{
    SCOPED(image_release) struct image image = {0};
    SCOPED(mem_free) char *built = text_format("%s/tree/arch/x86/boot/bzImage", folder);
    const struct timespec long_ago[2] = {{.tv_sec = 1000}, {.tv_sec = 1000}};
    struct error err;

    (void)state;
    put_text("tree/.config", CONFIG_START);
    put_kernel("tree/arch/x86/boot/bzImage", true);
    put_kernel("tree/bzImage-old", true);
    assert_ok(find("tree/arch/x86/boot/bzImage", &image, &err));
    assert_string_equal(image.config_path + strlen(folder), "/tree/.config");
    assert_ok(find("tree/bzImage-old", &image, &err));
    assert_null(image.config_path);
    assert_int_equal(image_option(&image, "CONFIG_A"), '?');

    put_text("tree/bzImage-old.config", "CONFIG_A=y\n");
    assert_ok(find("tree/bzImage-old", &image, &err));
    assert_null(image.config_path);

    assert_int_equal(utimensat(AT_FDCWD, built, long_ago, 0), 0);
    assert_ok(find("tree/arch/x86/boot/bzImage", &image, &err));
    assert_null(image.config_path);
}

static void what_cannot_boot_is_refused(void **state)
{
    static const char *const cases[][2] = {{"missing", "cannot find"},
                                           {".", "not a file"},
                                           {"vmlinux", "not an x86 kernel"},
                                           {"tiny", "32-bit"}};
    struct image image = {0};
    struct error err;

    (void)state;
    put_text("vmlinux", ELFMAG);
    put_kernel("tiny", false);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(find(cases[i][0], &image, &err));
        assert_int_equal(err.kind, ERROR_USAGE);
        assert_contains(err.message, cases[i][1]);
    }
}

struct module_file {
    Elf64_Ehdr header;
    Elf64_Shdr sections[2];
    char names[16], info[48];
};

static void put_module(const char *name, const char *depends, size_t size)
{
    struct module_file file = {
        .header = {.e_ident = ELFMAG, .e_shoff = sizeof file.header, .e_shnum = 2},
        .sections = {{.sh_offset = offsetof(struct module_file, names)},
                     {.sh_name = 1,
                      .sh_offset = offsetof(struct module_file, info),
                      .sh_size = 48}},
        .names = "\0.modinfo",
        .info = "license=GPL\0depends="};

    memcpy(file.info + strlen("license=GPL depends="), depends, strlen(depends) + 1);
    put(name, &file, size);
}

static void modules_follow_what_they_depend_on(void **state)
{
    SCOPED(modules_release) struct modules modules = {0};
    SCOPED(strlist_release) struct strlist wanted = {0};
    struct error err;

    (void)state;
    put_module("fs/top.ko", "mid-dle,base", sizeof(struct module_file));
    put_module("lib/mid-dle.ko", "base,top", sizeof(struct module_file));
    put_module("lib/deep/base.ko", "", sizeof(struct module_file));
    put_module("lib/cut.ko", "", sizeof(struct module_file) - 1);
    strlist_add_all(&wanted, "top", "built_in", "base", NULL);
    assert_ok(modules_collect(folder, &wanted, &modules, &err));
    assert_int_equal(modules.count, 3);
    assert_string_equal(modules.items[0].name, "base");
    assert_string_equal(modules.items[1].name, "mid_dle");
    assert_string_equal(modules.items[2].name, "top");

    strlist_add(&wanted, "cut");
    assert_false(modules_collect(folder, &wanted, &modules, &err));
    assert_contains(err.message, "cut.ko' is not a 64-bit kernel module");
}

static void impossible_hardware_is_refused(void **state)
{
    char far_cpu[] = "1023";
    const struct target_options *const cases[] = {
        &(struct target_options){.accel = ACCEL_ICOUNT, .vcpus = 2},
        &(struct target_options){.memory_bytes = 2048}, &(struct target_options){.disk_bytes = 10},
        &(struct target_options){.pin_vcpus = far_cpu}};
    struct hardware hardware;
    struct error err;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(hardware_choose(cases[i], &hardware, &err));
        assert_int_equal(err.kind, ERROR_USAGE);
    }
}

static void failures_get_their_likely_cause(void **state)
{
    static const struct {
        enum accel accel;
        struct remains remains;
        const char *wanted;
    } cases[] = {
        {ACCEL_KVM, {"", ""}, "--accel icount"},
        {ACCEL_KVM, {"Linux version\r\n", "KVM internal error.\n"}, "KVM cannot run"},
        {ACCEL_TCG, {"", "qemu: unable to find CPU model 'x'\n"}, "find CPU model"},
        {ACCEL_TCG, {"Linux version\r\n", ""}, "--boot-timeout"},
        {ACCEL_TCG, {"Out of memory\r\nKernel panic\r\n", "", true}, "raise --memory"},
        {ACCEL_TCG, {"ktoll-guest: cannot mount\r\n", ""}, "CONFIG_VIRTIO_BLK, CONFIG_EXT4_FS"},
        {ACCEL_TCG, {"\033[2J\r\n", "", true}, "\\x1b[2J"},
    };
    char config[] = CONFIG_START;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct boot_plan plan = {.hardware = &(struct hardware){.accel = cases[i].accel},
                                       .needs = &(struct guest_needs){0},
                                       .image = &(struct image){.config = config}};
        struct error err = {ERROR_FAILED, "it failed"};

        diagnosis_add(&plan, &cases[i].remains, &err);
        assert_contains(err.message, cases[i].wanted);
    }
}

static void the_least_limit_on_memory_holds(void **state)
{
    (void)state;
    assert_int_equal(host_memory_available(folder), 0);
    put_text("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    4000 kB\n");
    put_text("proc/self/cgroup", "4:memory:/old\n0::/outer/inner\n");
    put_text("sys/fs/cgroup/outer/inner/memory.max", "max\n");
    assert_int_equal(host_memory_available(folder), 4096000);
    put_text("sys/fs/cgroup/outer/memory.max", "3000000\n");
    assert_int_equal(host_memory_available(folder), 3000000);
    put_text("sys/fs/cgroup/memory/memory.limit_in_bytes", "2000000\n");
    assert_int_equal(host_memory_available(folder), 2000000);
}

static void small_pages_are_told_by_the_kind_of_memory(void **state)
{
    (void)state;
    assert_null(host_memory_small_pages(folder, true));
    put_text("sys/kernel/mm/transparent_hugepage/enabled", "always [madvise] never\n");
    put_text("sys/kernel/mm/transparent_hugepage/shmem_enabled", "always advise [never] deny\n");
    assert_null(host_memory_small_pages(folder, false));
    SCOPED(mem_free) char *warning = host_memory_small_pages(folder, true);
    assert_non_null(warning);
    assert_non_null(
        strstr(warning, "'advise' to /sys/kernel/mm/transparent_hugepage/shmem_enabled"));
    put_text("sys/kernel/mm/transparent_hugepage/shmem_enabled", "always [advise] never deny\n");
    assert_null(host_memory_small_pages(folder, true));
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, new_folder, forget_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(an_unpacked_package_brings_its_config_and_modules),
        IN_FOLDER(a_config_that_may_be_another_builds_is_not_used),
        IN_FOLDER(what_cannot_boot_is_refused),
        IN_FOLDER(modules_follow_what_they_depend_on),
        IN_FOLDER(the_least_limit_on_memory_holds),
        IN_FOLDER(small_pages_are_told_by_the_kind_of_memory),
        cmocka_unit_test(impossible_hardware_is_refused),
        cmocka_unit_test(failures_get_their_likely_cause),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
