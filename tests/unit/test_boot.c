#include "support/test.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "kernel/cmdline.h"
#include "kernel/image.h"
#include "target/boot/boot_line.h"
#include "target/boot/booted.h"
#include "target/ssh/address.h"

static void check_extension(const char *usual, const char *more, const char *wanted)
{
    SCOPED(mem_free) char *line = boot_line_extend(usual, more);

    assert_string_equal(line, wanted);
}

static void lines_grow_before_the_arguments_of_init(void **state)
{
    (void)state;
    check_extension("ro  quiet\n", NULL, "ro quiet");
    check_extension("", "pti=off", "pti=off");
    check_extension("ro -- single", "pti=off -- x", "ro pti=off -- single x");
    check_extension("a=\"b -- c\" ro", "d=\"e  f\"", "a=\"b -- c\" ro d=\"e  f\"");
    check_extension("BOOT_IMAGE=/v initrd=\\i ro ktoll.boot=1 ktoll.stuck=1", "ktoll.x=1",
                    "ro ktoll.x=1");
}

static void values_are_the_kernels_and_the_last(void **state)
{
    SCOPED(mem_free) char *last = cmdline_value("pti=on \"pti=a b\" ptix=1 -- pti=init", "pti");

    (void)state;
    assert_string_equal(last, "a b");
    assert_null(cmdline_value("nopti x=\"pti=on\"", "pti"));
}

static void check_difference(const char *wanted, const char *seen, const char *expected)
{
    SCOPED(strlist_release) struct strlist add = {0};
    SCOPED(strlist_release) struct strlist remove = {0};
    SCOPED(buf_release) struct buf text = {0};

    boot_line_compare(wanted, seen, &add, &remove);
    strlist_join(&text, &add, " ");
    buf_putc(&text, '|');
    strlist_join(&text, &remove, " ");
    assert_string_equal(buf_str(&text), expected);
    assert_int_equal(boot_line_same(wanted, seen), text_equal(expected, "|"));
}

static void lines_are_compared_by_meaning(void **state)
{
    (void)state;
    check_difference("ro a=\"b c\"", "BOOT_IMAGE=/v \"a=b c\" ro", "|");
    check_difference("ro pti=off", "ro", "pti=off|");
    check_difference("ro", "ro nopti", "|nopti");
    check_difference("ro pti=off", "ro pti=of", "pti=off|pti=of");
    check_difference("ro pti=off", "ro -- pti=off", "pti=off|pti=off");
    check_difference("pti=on pti=off", "pti=off pti=on", "pti=off|");
    check_difference("pti=on pti=off", "pti=off pti=on pti=off", "|");
}

static void a_record_that_was_cut_short_is_refused(void **state)
{
    char release[] = "6.1", build[] = "#1 SMP", line[] = "ro quiet";
    SCOPED(mem_free) char *text = booted_encode(&(struct booted){release, build, line});
    SCOPED(booted_release) struct booted back = {0};

    (void)state;
    assert_true(booted_decode(text, &back));
    assert_string_equal(back.build, build);
    assert_string_equal(back.line, line);
    for (size_t size = strlen(text); size-- > 0;) {
        text[size] = '\0';
        assert_false(booted_decode(text, &back));
    }
}

static void check_image(const void *bytes, size_t size, const char *release, const char *build)
{
    SCOPED(mem_free) char *folder = test_scratch_dir();
    SCOPED(mem_free) char *path = text_format("%s/image", folder);
    SCOPED(kernel_image_release) struct kernel_image image = {0};
    struct error err;

    assert_ok(file_write(path, bytes, size, 0600, &err));
    assert_ok(kernel_image_read(path, &image, &err));
    assert_true(text_equal(image.release, release));
    assert_true(text_equal(image.build, build));
}

static void an_x86_image_names_itself_in_its_header(void **state)
{
    static const char banner[] = "6.6.0-rc1+ (me@box) #7 SMP Fri";
    unsigned char image[0x400] = {[0x202] = 'H', 'd', 'r', 'S', [0x20f] = 1};

    (void)state;
    memcpy(image + 0x300, banner, sizeof banner);
    check_image(image, sizeof image, "6.6.0-rc1+", "#7 SMP Fri");
    image[0x303] = '/';
    check_image(image, sizeof image, NULL, NULL);
    image[0x20f] = 0xff;
    check_image(image, sizeof image, NULL, NULL);
    check_image("", 0, NULL, NULL);
}

static void other_images_are_searched_even_if_compressed(void **state)
{
    static const char image[] = "\0Linux version %s\0Linux version 6.8.0 (a@b) (gcc (x) 12) # SMP\n"
                                "\0Linux version 6.8.0 (a@b) (gcc (x) 12) #3 SMP \n"
                                "\0Linux version 6.8.0 (a@b) (gcc (x) 12) #3 SMP Mon\n";
    struct archive *writer = archive_write_new();
    struct archive_entry *entry = archive_entry_new();
    char packed[4096];
    size_t size = 0;

    (void)state;
    check_image(image, sizeof image, "6.8.0", "#3 SMP Mon");
    archive_write_set_format_raw(writer);
    archive_write_add_filter_gzip(writer);
    archive_write_open_memory(writer, packed, sizeof packed, &size);
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_write_header(writer, entry);
    archive_write_data(writer, image, sizeof image);
    archive_write_free(writer);
    archive_entry_free(entry);
    check_image(packed, size, "6.8.0", "#3 SMP Mon");
}

static void addresses_are_taken_apart(void **state)
{
    static const char *const rows[][5] = {
        {"ssh://db1", NULL, "db1", NULL, "db1"},
        {"ssh://me@corp@db1.example:2222/", "me@corp", "db1.example", "2222", "db1.example:2222"},
        {"ssh://root@[::1]:22#milan", "root", "::1", "22", "milan"},
    };
    struct error err;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        SCOPED(ssh_address_release) struct ssh_address address = {0};

        assert_ok(ssh_address_parse(rows[i][0], &address, &err));
        assert_true(text_equal(address.user, rows[i][1]));
        assert_string_equal(address.host, rows[i][2]);
        assert_true(text_equal(address.port, rows[i][3]));
        assert_string_equal(address.name, rows[i][4]);
    }
}

static void bad_addresses_are_refused(void **state)
{
    static const char *const texts[] = {
        "ssh",        "ssh://",    "ssh://-v",  "ssh://a b",     "ssh://@a",
        "ssh://a:",   "ssh://a:0", "ssh://a:b", "ssh://a:65536", "ssh://[::1",
        "ssh://[a]b", "ssh://a/b", "ssh://a#",  "ssh://::1",     "ssh://me:secret@a",
    };
    struct error err;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        SCOPED(ssh_address_release) struct ssh_address address = {0};

        assert_false(ssh_address_parse(texts[i], &address, &err));
        assert_int_equal(err.kind, ERROR_USAGE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_grow_before_the_arguments_of_init),
        cmocka_unit_test(values_are_the_kernels_and_the_last),
        cmocka_unit_test(lines_are_compared_by_meaning),
        cmocka_unit_test(a_record_that_was_cut_short_is_refused),
        cmocka_unit_test(an_x86_image_names_itself_in_its_header),
        cmocka_unit_test(other_images_are_searched_even_if_compressed),
        cmocka_unit_test(addresses_are_taken_apart),
        cmocka_unit_test(bad_addresses_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
