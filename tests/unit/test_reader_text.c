#include "support/test.h"

#include <string.h>

#include "reader/table/cell.h"
#include "reader/table/naming.h"
#include "reader/text/lines.h"

static void assert_lines(const char *bytes, size_t size, const char *wanted)
{
    SCOPED(lines_release) struct lines lines = {0};
    SCOPED(buf_release) struct buf joined = {0};

    lines_from_memory(&lines, bytes, size);
    for (const char *line; (line = lines_next(&lines));)
        buf_printf(&joined, "%s|", line);
    assert_string_equal(buf_str(&joined), wanted);
}

#define ASSERT_LINES(literal, wanted) assert_lines(literal, sizeof(literal) - 1, wanted)

static void lines_are_clean_in_any_encoding(void **state)
{
    (void)state;
    ASSERT_LINES("a\nb\r\nc\rd\r\r\n\ne", "a|b|c|d||e|");
    ASSERT_LINES("\xef\xbb\xbfx\n\xef\xbb\xbfy\n", "x|y|");
    ASSERT_LINES("\xff\xfex\0\r\0\n\0\x3d\xd8\x00\xde", "x|\U0001f600|");
    ASSERT_LINES("\xfe\xff\0x\0y\0\n\0z", "xy|z|");
    ASSERT_LINES("\xff\xfe\0\0x\0\0\0", "x|");
    ASSERT_LINES("5 \xb5s \x96 caf\xe9", "5 \\xb5s \\x96 caf\\xe9|");
    ASSERT_LINES("\033[1;32mtps\033[0m\xc2\xa0= 1\n\032", "tps = 1||");
    ASSERT_LINES("\xef\xbb\xbf\nx", "|x|");
    ASSERT_LINES("", "");
}

static void line_ends_and_characters_may_straddle_a_chunk(void **state)
{
    (void)state;
    for (size_t size = (32 << 10) - 6; size <= (32 << 10) + 1; size++) {
        SCOPED(buf_release) struct buf text = {0};
        SCOPED(lines_release) struct lines lines = {0};

        buf_printf(&text, "%*s\r\n\u20acnext", (int)size, "");
        lines_from_memory(&lines, text.data, text.size);
        assert_int_equal(strlen(lines_next(&lines)), size);
        assert_false(lines.unfinished);
        assert_string_equal(lines_next(&lines), "\u20acnext");
        assert_true(lines.unfinished);
        assert_null(lines_next(&lines));
    }
}

static void numbers_are_read_in_any_locale(void **state)
{
    static const char *const spellings[] = {
        "1234567.5",     "1234567,5",   "1,234,567.5",           "1.234.567,5",
        "1 234 567,5",   "1'234'567.5", "12,34,567.5",           "+1234567.50",
        "1.2345675E+06", "1,2345675e6", "1\u00a0234\u00a0567,5",
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        const struct cell cell = cell_parse(spellings[i]);

        assert_int_equal(cell.kind, CELL_NUMBER);
        assert_false(number_is_ambiguous(&cell.number));
        assert_near(cell.number.fits_point ? cell.number.with_point : cell.number.with_comma,
                    1234567.5, 0);
    }
}

static void one_mark_before_three_digits_is_ambiguous(void **state)
{
    const struct cell comma = cell_parse("1,234"), fraction = cell_parse("0,234");

    (void)state;
    assert_true(number_is_ambiguous(&comma.number));
    assert_near(comma.number.with_point, 1234, 0);
    assert_near(comma.number.with_comma, 1.234, 0);
    assert_false(fraction.number.fits_point);
}

static void cells_that_are_not_numbers(void **state)
{
    static const char *const texts[] = {"4.4.0",      "1,23,4", "12:30:01",
                                        "2024-01-05", "0x10",   "5 apples"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_int_equal(cell_parse(texts[i]).kind, CELL_TEXT);
    assert_int_equal(cell_parse("NaN").kind, CELL_MISSING);
    assert_int_equal(cell_parse("#DIV/0!").kind, CELL_MISSING);
    assert_near(cell_parse("1m2.5s").number.with_point, 62.5, 0);
    assert_near(cell_parse("1:02.50").number.with_point, 62.5, 0);
    assert_near(cell_parse("16.3 \u00b1 5.2").number.with_point, 16.3, 0);
    assert_string_equal(cell_parse("980 us +- 3").unit, "us");
    assert_string_equal(cell_parse("9 requests per second").unit, "requests per second");
}

static void names_tell_a_direction_or_admit_that_they_do_not(void **state)
{
    static const struct {
        const char *name, *unit;
        int sign; /* 1: higher is better; 0: unknown */
    } names[] = {
        {"TPS", "", 1},
        {"Requests/sec", "", 1},
        {"reads_per_s", "", 1},
        {"x", "MB/s", 1},
        {"NOPM", "", 1},
        {"logical_reads", "", 1},
        {"wall", "", -1},
        {"x", "ms", -1},
        {"x", "ns/op", -1},
        {"error rate", "", -1},
        {"errors", "1/s", -1},
        {"db_time", "s/s", -1},
        {"widgets", "", 0},
        {"page faults/s", "", 0},
        {"tps", "ms", 0},
        {"stops", "", 0},
        {"read/syscall", "", 0},
        {"pipe", "usecs/ops", -1},
        {"ns per ops", "", -1},
        {"peak memory", "MB", -1},
        {"CPU Mark", "", 0},
        {"System Call Overhead", "lps", 0},
        {"cpu", "events", 0},
        {"Pipe", "lps", 1},
        {"instructions per cycle", "", 0},
        {"user", "", -1},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        enum better better;
        const bool known = name_tells_direction(names[i].name, names[i].unit, &better);

        if ((!known ? 0 : better == BETTER_HIGHER ? 1 : -1) != names[i].sign)
            test_stop(__FILE__, __LINE__, names[i].name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_are_clean_in_any_encoding),
        cmocka_unit_test(line_ends_and_characters_may_straddle_a_chunk),
        cmocka_unit_test(numbers_are_read_in_any_locale),
        cmocka_unit_test(one_mark_before_three_digits_is_ambiguous),
        cmocka_unit_test(cells_that_are_not_numbers),
        cmocka_unit_test(names_tell_a_direction_or_admit_that_they_do_not),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
