/* What every format must keep to, whatever the names and the numbers are. */
#include <ctype.h>
#include <float.h>
#include <math.h>
#include <string.h>

#include <gsl/gsl_rng.h>

#include "base/child.h"
#include "base/text.h"
#include "protocol/probe_table.h"
#include "report/format/fold.h"
#include "report/numbers.h"
#include "support/results.h"
#include "support/test.h"

static const char *const formats[] = {"text", "lkml", "markdown", "html", "json", "csv"};

enum { PROSE_FORMATS = 5 };

static size_t widest_line(const char *text, size_t *count)
{
    size_t widest = 0;

    for (*count = 0; *text; ++*count) {
        const size_t size = strcspn(text, "\n");
        SCOPED(mem_free) char *line = text_copy_n(text, size);

        widest = fold_width(line) > widest ? fold_width(line) : widest;
        text += size + (text[size] == '\n');
    }
    return widest;
}

static void assert_fits(const char *text)
{
    size_t lines;

    if (widest_line(text, &lines) > 80)
        test_stop(__FILE__, __LINE__, text);
}

static void assert_lacks(const char *text, const char *part)
{
    if (strstr(text, part))
        test_stop(__FILE__, __LINE__, text_format("'%s' is in: %s", part, text));
}

static void assert_only_numbers(const char *text)
{
    static const char *const words[] = {"nan", "inf"};

    for (size_t i = 0; i < COUNT_OF(words); i++) {
        for (const char *at = text; (at = strstr(at, words[i])); at++) {
            if (!isalpha((unsigned char)at[3]) && (at == text || !isalpha((unsigned char)at[-1])))
                test_stop(__FILE__, __LINE__, text_format("%s in: %s", words[i], text));
        }
    }
}

static void every_format_marks_emulation_and_counts(void **state)
{
    (void)state;
    for (enum basis basis = BASIS_EMULATED; basis <= BASIS_INSTRUCTIONS; basis++) {
        SCOPED(dataset_release) struct dataset data = {.paired = true};

        results_plant(&data, (struct where){.host = "real"}, "a", 1, 1);
        results_plant(&data, (struct where){.host = "guest", .basis = basis}, "a", 1, 1);
        results_plant(&data, (struct where){.host = "guest", .basis = basis}, "b", 2, 1);
        for (size_t i = 0; i < COUNT_OF(formats); i++)
            assert_contains(results_render(&data, NULL, formats[i]), basis_name(basis));
        assert_string_equal(json_text_at(results_json(&data, NULL), "basis"), basis_name(basis));
    }
}

static void counters_are_shown_or_their_absence_is(void **state)
{
    SCOPED(dataset_release) struct dataset data = {.paired = true};
    const struct where cycles = {.metric = {"cycles_kernel", "", .can_be_zero = true}};

    (void)state;
    results_plant(&data, (struct where){0}, "a", 1, 1);
    results_plant(&data, (struct where){0}, "b", 2, 1);
    notes_add(&data.notes, "no-counters", "There are no hardware counters here.");
    for (size_t i = 0; i < PROSE_FORMATS; i++) {
        const char *text = results_render(&data, NULL, formats[i]);

        assert_contains(text, "no hardware counters");
        assert_lacks(strstr(text, "no hardware counters") + 1, "no hardware counters");
        assert_lacks(text, "cycles");
    }
    results_plant(&data, cycles, "a", 1000, 1);
    results_plant(&data, cycles, "b", 1500, 1);
    assert_contains(strstr(results_words(&data, NULL, "text"), "Why"),
                    "cycles_kernel 1000 1500 +50.0%");
}

static void names_stay_text(void **state)
{
    static const char name[] = "=1+1 <b>|*x*`y` [l](http://e) \033[31m\n\xff\xc3\xa9\"";
    SCOPED(dataset_release) struct dataset data = {.paired = true};

    (void)state;
    for (size_t i = 0; i < 2; i++) {
        const struct where where = {name, name, name, i ? "<b>=<b>1 n=1" : "<b>=<b>1 n=2",
                                    .metric = {name, name, .primary = true}};

        results_plant(&data, where, "a", 1, 1);
        results_plant(&data, where, name, 2, 1);
    }
    results_prove(&data, name, name, name, false);
    notes_add(&data.notes, name, "%s", name);
    strmap_set(&data.facts, FACT_COMMAND, "ktoll run -- echo '```\033'");
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        assert_lacks(results_render(&data, NULL, formats[i]), "\033");
        assert_lacks(results_render(&data, NULL, formats[i]), "\xff");
    }
    results_json(&data, NULL);
    assert_fits(results_render(&data, NULL, "text"));
    assert_lacks(results_render(&data, NULL, "lkml"), "\xc3");
    assert_lacks(results_render(&data, NULL, "html"), "1+1 <b>");
    assert_lacks(results_render(&data, NULL, "html"), "<b>=");
    assert_contains(results_render(&data, NULL, "csv"), "\n\"'=1+1 <b>");
    assert_lacks(results_render(&data, NULL, "csv"), "\"=");
    const char *markdown = results_render(&data, NULL, "markdown");
    assert_contains(markdown, "=1+1 &lt;b&gt;\\|\\*x\\*\\`y\\` \\[l\\](http\\://e)");
    assert_lacks(markdown, "<b>");
    assert_contains(markdown, "``````sh\n");
}

static void colour_is_only_for_a_terminal_that_wants_it(void **state)
{
    SCOPED(dataset_release) struct dataset data = {.paired = true};
    const struct report_options colour = {.colour = true};

    (void)state;
    results_plant(&data, (struct where){0}, "a", 1, 1);
    results_plant(&data, (struct where){0}, "b", 2, 1);
    assert_contains(results_render(&data, &colour, "text"), "\033[31mslower\033[0m");
    for (size_t i = 1; i < COUNT_OF(formats); i++)
        assert_lacks(results_render(&data, &colour, formats[i]), "\033");
}

static size_t pick(gsl_rng *random, size_t count)
{
    return gsl_rng_uniform_int(random, count);
}

static void add_random_series(struct dataset *data, gsl_rng *random, size_t variants)
{
    static const char *const names[] = {"a", "b", "a variant with quite a long name, as some have",
                                        "\u5909\u7570\u4f53\u5909\u7570\u4f53\u5909\u7570\u4f53"};
    static const char *const params[] = {NULL, "threads=1", "threads=64", "threads=0 x=y", "x=z"};
    static const char *const metrics[] = {"wall", "user", "sys", "page_faults", "cycles_user"};
    static const double sizes[] = {0, 1e-320, 3e-9, 1, 1, 1, 2, -1, 1.8e19, DBL_MAX / 2};
    const size_t metric = pick(random, COUNT_OF(metrics));
    const struct where where = {.host = names[pick(random, 3)],
                                .basis = (enum basis)pick(random, 4),
                                .params = params[pick(random, COUNT_OF(params))],
                                .metric = {metrics[metric], metric < 3 ? "s" : "",
                                           (enum better)pick(random, 2), metric == 0,
                                           pick(random, 2)},
                                .alone = pick(random, 8) == 0};

    for (size_t v = 0; v < variants; v++) {
        const double size = sizes[pick(random, COUNT_OF(sizes))];
        double values[5];

        for (size_t i = 0; i < COUNT_OF(values); i++)
            values[i] = size * (1 + (double)pick(random, 3) / 2);
        results_add(data, where, names[v], values, v == 0 ? 4 : 1 + pick(random, 5));
    }
}

static void any_dataset_gives_numbers_and_fits_the_terminal(void **state)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);

    (void)state;
    for (int i = 0; i < 120; i++) {
        SCOPED(dataset_release) struct dataset data = {.paired = i % 2};
        const size_t variants = 1 + pick(random, 4);

        add_random_series(&data, random, variants);
        for (size_t series = pick(random, 30); series > 0; series--)
            add_random_series(&data, random, 1 + pick(random, variants));
        for (size_t f = 0; f < COUNT_OF(formats); f++)
            assert_only_numbers(results_render(&data, NULL, formats[f]));
        results_json(&data, NULL);
        assert_fits(results_render(&data, NULL, "text"));
    }
    gsl_rng_free(random);
}

static void the_first_look_takes_one_screen(void **state)
{
    static const char *const variants[] = {"baseline", "ssbd", "ibpb", "seccomp"};
    SCOPED(dataset_release) struct dataset data = {.paired = true};
    size_t count, lines;
    const struct probe_info *probes = probe_all(&count);

    (void)state;
    for (size_t p = 0; p < count; p++) {
        const struct snippet params = say("probe=%s", probes[p].name);
        const struct where where = {
            .workload = "probes", .params = params.text, .metric = {"time", "s", .primary = true}};

        for (size_t v = 0; v < COUNT_OF(variants); v++)
            results_plant(&data, where, variants[v], v == p % 5 && v ? 280e-9 : 100e-9, 2);
    }
    results_snapshot(&data, "baseline",
                     (const char *[]){"/proc/cpuinfo", "model name\t: Some CPU\n", NULL});
    strmap_set(&data.facts, FACT_FIRST_LOOK, "yes");
    assert_in_range(widest_line(results_render(&data, NULL, "text"), &lines), 1, 80);
    assert_in_range(lines, count, count + 20);
    const char *words = results_words(&data, NULL, "text");
    assert_contains(words, "Some CPU");
    assert_contains(words, "100 ns");
    assert_contains(words, "+180% [");
    assert_contains(words, "worst case");
    assert_contains(words, "ktoll run --toggle ssbd,ibpb,seccomp -- ");
    assert_int_equal(json_array_size(json_at(results_json(&data, NULL), "overall")), 0);
}

static void details_never_single_out_a_case_by_its_noise(void **state)
{
    static const struct {
        double last_mean;
        const char *shown, *left_out;
    } sweeps[] = {{101, "threads=1 (--format", "threads=3 (--format"},
                  {150, "threads=3 (--format", "threads=1 (--format"}};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(sweeps); i++) {
        SCOPED(dataset_release) struct dataset data = {.paired = true};

        for (int threads = 1; threads <= 3; threads++) {
            const struct snippet params = say("threads=%d", threads);
            struct where where = {.params = params.text};

            results_plant(&data, where, "a", 100, 10);
            results_plant(&data, where, "b", threads == 3 ? sweeps[i].last_mean : 100, 10);
            where.metric = (struct metric){"latency", "s"};
            results_plant(&data, where, "a", 1, 10);
            results_plant(&data, where, "b", 1, 10);
        }
        const char *words = results_words(&data, NULL, "text");
        assert_contains(words, sweeps[i].shown);
        assert_null(strstr(words, sweeps[i].left_out));
    }
}

static void a_folded_command_means_the_same_to_a_shell(void **state)
{
    SCOPED(strlist_release) struct strlist words = {0};
    SCOPED(buf_release) struct buf line = {0};
    struct error err;
    int status;

    (void)state;
    strlist_add_all(&words, "printf", "[%s]", "it's a long one, with blanks and 'quotes'",
                    "/a/path/that/is/longer/than/any/line", "a\\b", "",
                    "two\n    lines, it's said\n\n", NULL);
    strlist_quote(&line, &words);
    for (size_t width = 14; width < 32; width++) {
        SCOPED(strlist_release) struct strlist lines = {0};
        SCOPED(strlist_release) struct strlist shell = {0};
        SCOPED(buf_release) struct buf script = {0};
        SCOPED(buf_release) struct buf output = {0};
        size_t count;

        fold_command(buf_str(&line), 2, width, &lines);
        strlist_join(&script, &lines, "\n");
        assert_in_range(widest_line(buf_str(&script), &count), 1, width);
        strlist_add_all(&shell, "sh", "-c", buf_str(&script), NULL);
        assert_ok(child_capture(&shell, 60, &output, &status, &err));
        assert_string_equal(buf_str(&output), "[it's a long one, with blanks and 'quotes']"
                                              "[/a/path/that/is/longer/than/any/line][a\\b][]"
                                              "[two\n    lines, it's said\n\n]");
    }
}

static void each_figure_says_whether_turns_gave_it(void **state)
{
    SCOPED(dataset_release) struct dataset data = {.paired = true};
    const struct where series[] = {
        {.params = "n=1"}, {.params = "n=1", .metric = {"latency", "s"}}, {.params = "n=2"}};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(series); i++) {
        results_plant(&data, series[i], "a", 1, 1);
        results_plant(&data, series[i], "b", 2, 1);
    }
    assert_true(json_is_null(json_at(results_json(&data, NULL), "comparisons/0/turns")));
    for (size_t i = 0; i < COUNT_OF(series); i++)
        data.series.items[i].turns = i ? TURNS_NOT_TAKEN : TURNS_TAKEN;
    assert_true(json_is_true(json_at(results_json(&data, NULL), "comparisons/0/turns")));
    assert_true(json_is_false(json_at(results_json(&data, NULL), "comparisons/1/turns")));
    assert_contains(results_words(&data, NULL, "text"),
                    "12 rounds, in turns, but in whole trials for command n=2. "
                    "Turns gave wall time; whole trials gave the other figures.");
}

static void a_mail_fits_figures_of_any_size(void **state)
{
    static const char *const units[] = {"", "s", "1/s"};

    (void)state;
    for (int power = -30; power <= 30; power++) {
        for (size_t i = 0; i < 2 * COUNT_OF(units); i++) {
            SCOPED(dataset_release) struct dataset data = {.paired = true};
            const struct where where = {.metric = {"value", units[i / 2], .primary = true}};

            results_plant(&data, where, "a variant with a long name", 1.2345 * pow(10, power), 1);
            results_plant(&data, where, "b", (i % 2 ? 9e6 : 1.3) * pow(10, power), 1);
            assert_fits(results_render(&data, NULL, "lkml"));
        }
    }
}

static void line_feeds_are_never_spelt_out(void **state)
{
    SCOPED(dataset_release) struct dataset data = {.paired = true};
    const struct where where = {.title = "cd x\n\tmake\n"};

    (void)state;
    results_plant(&data, where, "a", 1, 1);
    results_plant(&data, where, "b", 2, 1);
    notes_add(&data.notes, "code", "It failed.\nTry again.");
    strmap_set(&data.facts, FACT_COMMAND, "ktoll run --command 'cd x\n\tmake\n'");
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        assert_lacks(results_render(&data, NULL, formats[i]), "\\x0");
    assert_contains(results_render(&data, NULL, "lkml"), "--command 'cd x\n\tmake\n'\n");
    assert_contains(results_render(&data, NULL, "lkml"), "It failed. Try again.");
}

static void only_a_primary_metric_gets_a_verdict(void **state)
{
    SCOPED(dataset_release) struct dataset data = {.paired = true};
    const struct where latency = {.metric = {"latency", "s"}};

    (void)state;
    results_plant(&data, (struct where){0}, "a", 1, 1);
    results_plant(&data, (struct where){0}, "b", 2, 1);
    results_plant(&data, latency, "a", 2, 1);
    results_plant(&data, latency, "b", 1, 1);
    for (size_t i = 0; i < 4; i++) {
        const char *others = strstr(results_words(&data, NULL, formats[i]), "Other metrics");

        assert_contains(others, "-50.");
        assert_lacks(others, "faster");
    }
    assert_string_equal(json_text_at(results_json(&data, NULL), "comparisons/1/verdict"), "faster");
}

static void a_failed_write_is_an_error(void **state)
{
    SCOPED(dataset_release) struct dataset data = {0};
    SCOPED(report_release) struct report *report = NULL;
    const struct report_format *format;
    FILE *full = fopen("/dev/full", "w");
    struct error err;

    (void)state;
    if (!full) {
        test_cannot_run("there is no /dev/full");
        return;
    }
    results_plant(&data, (struct where){0}, "a", 1, 1);
    assert_ok(report_build(&data, &(struct report_options){0}, &report, &err));
    assert_ok(report_format_find(NULL, &format, &err));
    assert_false(report_write(report, format, full, &err));
    assert_contains(err.message, "No space left");
    fclose(full);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_marks_emulation_and_counts),
        cmocka_unit_test(counters_are_shown_or_their_absence_is),
        cmocka_unit_test(names_stay_text),
        cmocka_unit_test(colour_is_only_for_a_terminal_that_wants_it),
        cmocka_unit_test(any_dataset_gives_numbers_and_fits_the_terminal),
        cmocka_unit_test(the_first_look_takes_one_screen),
        cmocka_unit_test(details_never_single_out_a_case_by_its_noise),
        cmocka_unit_test(a_folded_command_means_the_same_to_a_shell),
        cmocka_unit_test(each_figure_says_whether_turns_gave_it),
        cmocka_unit_test(a_mail_fits_figures_of_any_size),
        cmocka_unit_test(line_feeds_are_never_spelt_out),
        cmocka_unit_test(only_a_primary_metric_gets_a_verdict),
        cmocka_unit_test(a_failed_write_is_an_error),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
