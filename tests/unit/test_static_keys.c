#include <elf.h>
#include <stddef.h>
#include <string.h>

#include "base/file.h"
#include "base/static_keys.h"
#include "base/text.h"
#include "support/test.h"

#define SYMBOLS                                                                         \
    "ffffffff81000000 t set\nffffffff82000000 D linux_banner\nffffffff82000010 d set\n" \
    "ffffffff82000014 B clear\nffffffff82000018 D no_key\nffffffff83000000 D beyond\n"  \
    "ffffffff82000014 d set\t[module]\nffffffff82000010 d clear_not\n"

struct core {
    Elf64_Ehdr header;
    Elf64_Phdr parts[2];
    char banner[16];
    int32_t values[3];
};

/* The keys, or why there are none; new. A NULL banner leaves kcore out. */
static char *read_keys(const char *symbols, const char *banner)
{
    SCOPED(mem_free) char *folder = test_scratch_dir();
    SCOPED(mem_free) char *kcore = text_format("%s/kcore", folder);
    SCOPED(mem_free) char *kallsyms = text_format("%s/kallsyms", folder);
    SCOPED(strlist_release) struct strlist names = {0};
    SCOPED(buf_release) struct buf out = {0};
    struct core core = {
        {.e_ident[EI_CLASS] = ELFCLASS64, .e_phoff = offsetof(struct core, parts), .e_phnum = 2},
        {{PT_NOTE, .p_vaddr = 0xffffffff82000000, .p_memsz = 28},
         {PT_LOAD, .p_offset = offsetof(struct core, banner), .p_vaddr = 0xffffffff82000000,
          .p_memsz = 28}},
        .values = {1, 0, 77}};
    struct error err;

    assert_ok(file_write(kallsyms, symbols, strlen(symbols), 0600, &err));
    if (banner) {
        memcpy(core.banner, banner, strlen(banner) + 1);
        assert_ok(file_write(kcore, &core, sizeof core, 0600, &err));
    }
    strlist_add_all(&names, "set", "clear", "missing", "no_key", "beyond", NULL);
    return text_copy(static_keys_read(folder, &names, &out, &err) ? buf_str(&out) : err.message);
}

static void test_only_the_core_kernels_keys_are_read(void **unused)
{
    SCOPED(mem_free) char *keys = read_keys(SYMBOLS, "Linux version 6");

    (void)unused;
    assert_string_equal(keys, "set: 1\nclear: 0\n");
}

static void test_what_is_withheld_is_not_taken_for_off(void **unused)
{
    SCOPED(mem_free) char *zeros = read_keys(SYMBOLS, "");
    SCOPED(mem_free) char *no_core = read_keys(SYMBOLS, NULL);
    SCOPED(mem_free) char *hidden = read_keys("0 D linux_banner\n0 d set\n", "Linux version 6");

    (void)unused;
    assert_contains(zeros, "does not show the kernel's variables");
    assert_contains(no_core, "kcore: No such file");
    assert_contains(hidden, "kptr_restrict");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_the_core_kernels_keys_are_read),
        cmocka_unit_test(test_what_is_withheld_is_not_taken_for_off),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
