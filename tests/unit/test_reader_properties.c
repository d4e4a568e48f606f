/* Seeded, so that a failure repeats. */
#include "support/test.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "support/imported.h"

enum { TABLES = 1500, MUTANTS_OF_EACH = 60, MOST_ROWS = 8 };

static unsigned short seed[3] = {2018, 1, 3};

static size_t below(size_t limit)
{
    return (size_t)nrand48(seed) % limit;
}

static void each_fixture(void (*check)(const char *name, const struct buf *text))
{
    SCOPED(mem_free) char *folder = test_source_path("tests/fixtures/readers");
    SCOPED(strlist_release) struct strlist names = {0};
    struct error err;

    assert_ok(dir_list(folder, &names, &err));
    assert_true(names.count > 10);
    for (size_t i = 0; i < names.count; i++) {
        SCOPED(mem_free) char *path = text_format("%s/%s", folder, names.items[i]);
        SCOPED(buf_release) struct buf text = {0};

        assert_ok(file_read(path, SIZE_MAX, &text, &err));
        check(names.items[i], &text);
    }
}

/* The same text with another line end, letter case and encoding. */
static void resave(const struct buf *text, bool may_shout, struct buf *out)
{
    static const char *const ends[] = {"\n", "\r\n", "\r", "\n\n"};
    const char *end = ends[below(COUNT_OF(ends))];
    const bool shout = may_shout && below(2);
    const size_t encoding = memchr(text->data, 0xc2, text->size) ? below(2) : below(4);
    SCOPED(buf_release) struct buf plain = {0};

    for (const char *c = text->data; *c; c++) {
        if (*c == '\n')
            buf_puts(&plain, end);
        else
            buf_putc(&plain, (char)(shout ? toupper((unsigned char)*c) : *c));
    }
    buf_puts(out, (const char *[]){"", "\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"}[encoding]);
    for (size_t i = 0; i < plain.size; i++) {
        const char padded[] = {0, plain.data[i], 0};

        buf_add(out, padded + (encoding != 3), encoding < 2 ? 1 : 2);
    }
}

struct style {
    char separator, decimal;
    const char *group;
    bool quotes;
};

static void add_cell(struct buf *out, const struct style *style, const char *text, bool is_last)
{
    const bool quoted = style->quotes || strchr(text, style->separator);

    buf_printf(out, quoted ? "\"%s\"%c" : "%s%c", text, is_last ? '\n' : style->separator);
}

static void add_value(struct buf *out, const struct style *style, size_t cents, bool is_last)
{
    SCOPED(mem_free) char *digits = text_format("%zu", cents / 100);
    SCOPED(buf_release) struct buf text = {0};

    for (size_t left = strlen(digits), i = 0; left-- > 0; i++)
        buf_printf(&text, "%c%s", digits[i], left > 0 && left % 3 == 0 ? style->group : "");
    buf_printf(&text, "%c%02zu", style->decimal, cents % 100);
    add_cell(out, style, text.data, is_last);
}

/* Long or wide, it holds `count` values that belong to two variants in turn. */
static void write_table(struct buf *out, const size_t *cents, size_t count)
{
    static const char *const titles[] = {"", "Benchmark results\n\n", "Run of 3 March, lab 2\n",
                                         "# by hand\n"};
    struct style style = {",;\t"[below(3)], ".,"[below(2)], "", below(4) == 0};
    const bool is_long = below(2);

    style.group =
        (const char *[]){"", style.decimal == '.' ? "," : ".", " ", "\u00a0", "'"}[below(5)];
    buf_puts(out, titles[below(COUNT_OF(titles))]);
    add_cell(out, &style, is_long ? "variant" : "tps old", false);
    if (is_long)
        add_cell(out, &style, "metric", false);
    add_cell(out, &style, is_long ? "value" : "tps new", true);
    for (size_t i = 0; i < count; i++) {
        if (is_long) {
            add_cell(out, &style, i % 2 ? "new" : "old", false);
            add_cell(out, &style, "tps", false);
        }
        add_value(out, &style, cents[i], is_long || i % 2);
        if (i % 2 && below(8) == 0)
            buf_printf(out, "%c\n", style.separator);
    }
}

static void a_table_reads_the_same_however_it_is_saved(void **state)
{
    (void)state;
    for (size_t table = 0; table < TABLES; table++) {
        const size_t count = 2 * (2 + below(MOST_ROWS - 1)), scale = 1000UL << below(20);
        SCOPED(buf_release) struct buf text = {0};
        SCOPED(buf_release) struct buf saved = {0};
        SCOPED(dataset_release) struct dataset data = {0};
        size_t cents[2 * MOST_ROWS];
        struct error err;

        for (size_t i = 0; i < count; i++)
            cents[i] = scale + below(scale);
        write_table(&text, cents, count);
        resave(&text, true, &saved);
        if (!import_bytes(saved.data, saved.size, false, &(struct import_options){0}, &data, &err))
            test_stop(__FILE__, __LINE__, text_format("%s\n%s", err.message, text.data));

        bool right = data.samples.count == count && data.series.count == 1 &&
                     data.series.items[0].metric.better == BETTER_HIGHER;
        for (size_t i = 0; right && i < count; i++)
            right = data.samples.items[i].value == (double)cents[i] / 100 &&
                    data.samples.items[i].variant == i % 2;
        if (!right)
            test_stop(__FILE__, __LINE__, text.data);
    }
}

/* The values of the primary metrics; none if the import fails. */
static char *primary_values(const char *bytes, size_t size)
{
    SCOPED(dataset_release) struct dataset data = {0};
    struct buf values = {0};
    struct error err;

    buf_puts(&values, " ");
    if (!import_bytes(bytes, size, true, &(struct import_options){0}, &data, &err))
        return buf_take(&values);
    for (size_t i = 0; i < data.samples.count; i++) {
        const struct sample *sample = &data.samples.items[i];

        if (sample->variant == 0 && data.series.items[sample->series].metric.primary)
            buf_printf(&values, "%.12g ", sample->value);
    }
    return buf_take(&values);
}

static void check_resaved(const char *name, const struct buf *text)
{
    SCOPED(mem_free) char *wanted = primary_values(text->data, text->size);

    for (int i = 0; i < 12; i++) {
        SCOPED(buf_release) struct buf saved = {0};

        resave(text, !text_ends(name, ".json") && !text_ends(name, ".xml"), &saved);

        SCOPED(mem_free) char *got = primary_values(saved.data, saved.size);
        if (!text_equal(got, wanted))
            test_stop(__FILE__, __LINE__, text_format("%s: '%s', not '%s'", name, got, wanted));
    }
}

static void a_log_reads_the_same_however_it_is_saved(void **state)
{
    (void)state;
    each_fixture(check_resaved);
}

static void check_cuts(const char *name, const struct buf *text)
{
    static const char *const logs[] = {
        "sysbench-oltp.txt", "sysbench-cpu.txt", "pgbench.txt",       "time-gnu.txt",
        "time-bash.txt",     "load-profile.txt", "hyperfine.json",    "sysbench-checkpoints.txt",
        "iperf3.txt",        "sockperf.txt",     "will-it-scale.txt", "go.txt"};
    SCOPED(mem_free) char *whole = primary_values(text->data, text->size);
    /* Cut inside its first word, "0.00user" is a sound column of one number: "0.0", "0.00us". */
    const size_t least = text_starts(text->data, "0.00user") ? strlen("0.00user") : 0;

    for (size_t i = 0; i < COUNT_OF(logs); i++) {
        for (size_t size = least; text_equal(name, logs[i]) && size < text->size; size++) {
            SCOPED(mem_free) char *got = primary_values(text->data, size);

            if (!text_starts(whole, got))
                test_stop(__FILE__, __LINE__,
                          text_format("%s cut at %zu gives %s", name, size, got));
        }
    }
}

static void a_log_cut_anywhere_gives_only_true_results(void **state)
{
    (void)state;
    each_fixture(check_cuts);
}

static void check_mutants(const char *name, const struct buf *text)
{
    static const char *const pieces[] = {"\"", ",",     ";", "|", "\n",   "-",
                                         "0",  "1e999", "{", "]", "\xff", "18446744073709551615"};

    for (int i = 0; i < MUTANTS_OF_EACH; i++) {
        SCOPED(buf_release) struct buf mutant = {0};
        const size_t at = below(text->size), resume = below(3) ? at + below(2) : below(text->size);

        buf_add(&mutant, text->data, at);
        buf_puts(&mutant, pieces[below(COUNT_OF(pieces))]);
        buf_add(&mutant, text->data + resume, text->size - resume);

        const char *fault = import_find_fault(mutant.data, mutant.size);
        if (fault)
            test_stop(__FILE__, __LINE__,
                      text_format("%s, from %s:\n%s", fault, name, mutant.data));
    }
}

static void damage_ends_in_a_sound_result_or_a_message(void **state)
{
    (void)state;
    each_fixture(check_mutants);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_reads_the_same_however_it_is_saved),
        cmocka_unit_test(a_log_reads_the_same_however_it_is_saved),
        cmocka_unit_test(a_log_cut_anywhere_gives_only_true_results),
        cmocka_unit_test(damage_ends_in_a_sound_result_or_a_message),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
