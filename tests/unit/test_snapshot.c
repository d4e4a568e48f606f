#include <errno.h>
#include <string.h>

#include "base/text.h"
#include "mitigation/snapshot/description.h"
#include "mitigation/snapshot/digest.h"
#include "mitigation/snapshot/kconfig.h"
#include "mitigation/state/diff.h"
#include "support/machines.h"
#include "support/test.h"

/* A machine whose files are a snapshot's entries. */
struct fake {
    struct snapshot disk;
    size_t reads;
};

static void fake_release(struct fake *fake)
{
    snapshot_release(&fake->disk);
}

static int fake_read(void *context, const char *path, size_t limit, struct buf *out)
{
    struct fake *fake = context;
    const char *text = evidence_file(&fake->disk, path);

    (void)limit;
    fake->reads++;
    if (text)
        buf_printf(out, "%s\n", text);
    return text ? 0 : strmap_get(&fake->disk.unreadable, path) ? EACCES : ENOENT;
}

static int fake_list(void *context, const char *path, struct strlist *out)
{
    const struct fake *fake = context;
    SCOPED(mem_free) char *prefix = text_format("%s/", path);

    for (size_t i = 0; i < fake->disk.files.count; i++) {
        if (text_starts(fake->disk.files.items[i].key, prefix))
            strlist_add(out, fake->disk.files.items[i].key + strlen(prefix));
    }
    return out->count ? 0 : ENOENT;
}

static void test_refresh_is_cheap_and_follows_a_knob(void **unused)
{
    SCOPED(fake_release) struct fake fake = {machine_skylake()};
    const struct sysroot root = {fake_read, fake_list, NULL, &fake, "x86_64", "6.12.0"};
    SCOPED(snapshot_release) struct snapshot snapshot = {0};
    SCOPED(buf_release) struct buf before = {0}, after = {0};

    (void)unused;
    machine_set(&fake.disk, "/proc/loadavg", "0.10 0.10 0.10");
    strmap_set(&fake.disk.unreadable, PATH_SHUFFLE, "");
    snapshot_capture(&root, NULL, &snapshot);
    snapshot_encode(&snapshot, &before);
    assert_string_equal(evidence_why_not(&snapshot, PATH_SHUFFLE), "Permission denied");

    fake.reads = 0;
    machine_set(&fake.disk, "/proc/loadavg", "9.00 9.00 9.00");
    snapshot_refresh(&root, NULL, &snapshot);
    snapshot_encode(&snapshot, &after);
    assert_string_equal(buf_str(&before), buf_str(&after));
    assert_int_equal(fake.reads, 3);

    machine_set(&fake.disk, PATH_SMT_CONTROL, "off");
    machine_report(&fake.disk, "mds", "Mitigation: Clear CPU buffers; SMT disabled");
    snapshot_refresh(&root, NULL, &snapshot);
    assert_contains(evidence_vulnerability(&snapshot, "mds"), "SMT disabled");
}

static void test_encoding_keeps_every_byte_and_notices_a_cut(void **unused)
{
    SCOPED(snapshot_release) struct snapshot machine = machine_skylake(), back = {0};
    SCOPED(buf_release) struct buf text = {0};
    struct error err;

    (void)unused;
    machine_set(&machine, "/odd name", "\nend\n|file x\n\xff\t\n");
    machine_set(&machine, "/empty", "");
    strmap_set(&machine.unreadable, "/secret", "Permission denied");
    snapshot_encode(&machine, &text);
    assert_ok(snapshot_decode(buf_str(&text), &back, &err));
    assert_true(strmap_equal(&machine.files, &back.files));
    assert_true(strmap_equal(&machine.unreadable, &back.unreadable));

    for (size_t size = 0; size + 1 < text.size; size += 7) {
        SCOPED(mem_free) char *part = text_copy_n(buf_str(&text), size);
        struct snapshot none = {0};

        assert_false(snapshot_decode(part, &none, &err));
    }
}

static void test_digests_keep_facts_and_drop_addresses(void **unused)
{
    static const char notes[] = "\4\0\0\0\1\0\0\0\3\0\0\0Xen\0\x55\0\0\0"
                                "\4\0\0\0\4\0\0\0\3\0\0\0GNU\0\x01\xab\x00\xff"
                                "\xff\xff\xff\xff\xff\xff\xff\xff\3\0\0\0";
    SCOPED(snapshot_release) struct snapshot machine = {0};
    SCOPED(buf_release) struct buf bytes = {0};

    (void)unused;
    buf_add(&bytes, notes, sizeof notes - 1);
    digest_build_id(&machine, &bytes);
    assert_string_equal(evidence_file(&machine, KEY_BUILD_ID), "01ab00ff");

    digest_kernel_text(&machine, "0000000000000000 T _text\n");
    assert_null(evidence_file(&machine, KEY_KERNEL_TEXT));
    digest_kernel_text(&machine, "ffffffff9a000000 T _text\n");
    assert_string_equal(evidence_file(&machine, KEY_KERNEL_TEXT), "moved");

    digest_log(&machine, "<6>[    0.1] usb 1-1: new\n<6>[    0.2][    T0] mem auto-init: x\n");
    assert_string_equal(evidence_file(&machine, KEY_LOG), "mem auto-init: x");
}

static void test_description_and_noise(void **unused)
{
    SCOPED(snapshot_release) struct snapshot machine = {0};
    SCOPED(buf_release) struct buf cpuinfo = {0};
    SCOPED(strmap_release) struct strmap lines = {0};
    SCOPED(notes_release) struct notes notes = {0};

    (void)unused;
    for (int cpu = 0; cpu < 8; cpu++)
        buf_printf(&cpuinfo,
                   "processor\t: %d\nmodel name\t: Chip\nphysical id\t: %d\ncore id\t: %d\n\n", cpu,
                   cpu / 4, cpu % 2);
    digest_cpuinfo(&machine, buf_str(&cpuinfo));
    machine_set(&machine, "/etc/os-release", "PRETTY_NAME=\"Some Linux 9\"");
    machine_set(&machine, "/proc/stat", "cpu  60 0 30 5000 70 0 0 10 0 0");
    machine_set(&machine, PATH_GOVERNOR, "powersave");
    machine_set(&machine, PATH_NO_TURBO, "1");
    machine_describe(&machine, &lines);
    machine_noise(&machine, &lines, &notes);
    assert_string_equal(strmap_get(&lines, MACHINE_TOPOLOGY), "2 sockets, 4 cores, 8 CPUs");
    assert_string_equal(strmap_get(&lines, MACHINE_DISTRIBUTION), "Some Linux 9");
    assert_string_equal(strmap_get(&lines, NOISE_BOOST), "off");
    assert_contains(strmap_get(&lines, NOISE_STEAL), "10.0%");
    assert_non_null(notes_find(&notes, "noise-governor"));
    assert_null(notes_find(&notes, "noise-boost"));
}

static void test_diff_names_what_changed_and_skips_plumbing(void **unused)
{
    SCOPED(snapshot_release) struct snapshot a = machine_skylake(), b = machine_skylake();
    SCOPED(differences_release) struct differences differences = {0};
    SCOPED(buf_release) struct buf text = {0};

    (void)unused;
    machine_set(&b, PATH_CMDLINE, "ro quiet nopti ktoll.visit=7 console=ttyS0 panic=1 -- x");
    machine_set(&b, "/proc/meminfo", "MemTotal: 1000 kB");
    machine_set(&b, KEY_BUILD_ID, "00bb");
    machine_report(&b, "meltdown", "Vulnerable");
    machine_report(&b, "mds", "Mitigation; Clear CPU buffers; SMT vulnerable");
    kconfig_store(&a, "CONFIG_A=y\nCONFIG_A1=m\nCONFIG_HZ=100\n", "a");
    kconfig_store(&b, "CONFIG_HZ=250\n# CONFIG_A is not set\nCONFIG_A1=m\nCONFIG_Z=y\n", "b");
    snapshot_diff(&a, &b, &differences);
    for (size_t i = 0; i < differences.count; i++)
        buf_printf(&text, "%s:%s>%s|", differences.items[i].subject, differences.items[i].before,
                   differences.items[i].after);
    assert_string_equal(buf_str(&text),
                        "pti:on (PTI)>off|meltdown:Mitigation: PTI>Vulnerable|Build id:00aa>00bb|"
                        "Tick rate:100 Hz>250 Hz|nopti:>nopti|CONFIG_A:y>n|CONFIG_HZ:100>250|"
                        "CONFIG_Z:n>y|");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_refresh_is_cheap_and_follows_a_knob),
        cmocka_unit_test(test_encoding_keeps_every_byte_and_notices_a_cut),
        cmocka_unit_test(test_digests_keep_facts_and_drop_addresses),
        cmocka_unit_test(test_description_and_noise),
        cmocka_unit_test(test_diff_names_what_changed_and_skips_plumbing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
