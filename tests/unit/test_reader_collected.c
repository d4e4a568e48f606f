/* The readers against real files: each value that the public data set lists in expected.tsv. */
#include "support/test.h"

#include <fnmatch.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "reader/format.h"
#include "reader/table/options.h"

enum { MOST_VALUES = 10000 };

enum kind {
    VALUES,
    PARAM,
    UNITS,
    SECONDS,
    MEAN,
    MEDIAN,
    STDDEV,
    COUNT,
    WRAPPED,
    ROWS,
    LABELS,
    STATUS,
    CELLS,
    UNUSED
};

/* The first pattern that fits "PATH NAME" says where the readers put that value. */
static const struct rule {
    const char *pattern;
    enum kind kind;
    const char *name;
    double factor;
} rules[] = {
    {"*csv-interval* intervals", UNUSED},
    {"*csv-interval* task-clock*", UNUSED}, /* their sums are checked below */
    {"*csv-interval* context-switches", UNUSED},
    {"*scan.csv *", UNUSED},
    {"*error-text* error", STATUS},
    {"*error-text* *", UNUSED},
    {"* *interval_tps.*", UNUSED},
    {"* progress_tps", UNUSED},
    {"* version", UNUSED},
    {"* tps_including_connections", UNUSED},
    {"* repeat_runs", UNUSED},
    {"* elapsed_plus_minus_s", UNUSED},
    {"* results", UNUSED},
    {"* error", STATUS},
    {"* exit_status", STATUS},
    {"* status", STATUS},
    {"* table*", CELLS},
    {"* label", LABELS},
    {"* blocks", ROWS},
    {"* logical_reads_per_s", VALUES, "logical_reads", 1},
    {"* db_time_per_s", VALUES, "db_time", 1},
    {"* db_cpu_per_s", VALUES, "db_cpu", 1},
    {"* read.iops", VALUES, "read_iops", 1},
    {"* write.iops", VALUES, "write_iops", 1},
    {"* read.bw*", VALUES, "read_bandwidth", 1},
    {"* write.bw*", VALUES, "write_bandwidth", 1},
    {"* read.clat*", VALUES, "read_latency", 1e9},
    {"* write.clat*", VALUES, "write_latency", 1e9},
    {"* jobs", PARAM, "job"},
    {"* threads", PARAM, "threads"},
    {"* clients", PARAM, "clients"},
    {"* parameter", PARAM, "N"},
    {"* tps*", VALUES, "tps", 1},
    {"* qps", VALUES, "qps", 1},
    {"* rw_requests_per_s", VALUES, "qps", 1},
    {"* ops_per_s", VALUES, "events", 1},
    {"* MiB_per_s", VALUES, "bandwidth", 1},
    {"* latency_avg_ms", VALUES, "latency_mean", 1e3},
    {"* latency_p95_ms", VALUES, "latency_p95", 1e3},
    {"* latency_p99_ms", VALUES, "latency_p99", 1e3},
    {"* transactions", UNITS},
    {"*sysbench* elapsed_s", SECONDS},
    {"* elapsed_s", VALUES, "wall", 1},
    {"* wall_s", VALUES, "wall", 1},
    {"* user_s", VALUES, "user", 1},
    {"* sys_s", VALUES, "sys", 1},
    {"* max_rss_kb", VALUES, "max_rss", 1.0 / 1024},
    {"* task-clock_ms", VALUES, "task-clock", 1e3},
    {"* context-switches", VALUES, "context-switches", 1},
    {"* cycles", VALUES, "cycles", 1},
    {"* *.wrapped_values*", WRAPPED},
    {"* *.rows", ROWS},
    {"* *stddev*", STDDEV},
    {"* *median*", MEDIAN},
    {"* *mean*", MEAN},
    {"* runs", COUNT},
    {"* n", COUNT},
    {"* *.n", COUNT},
};

struct seen {
    char *label;
    struct run run;
};

struct recorder {
    struct sink sink;
    VEC(struct seen) runs;
    size_t rejected;
};

static bool take(struct sink *sink, const struct run *run, struct error *err)
{
    struct seen *seen = VEC_ADD(&((struct recorder *)sink)->runs);

    (void)err;
    *seen = (struct seen){text_copy(run->label), {.units = run->units, .seconds = run->seconds}};
    strmap_merge(&seen->run.params, &run->params);
    for (size_t i = 0; i < run->readings.count; i++)
        readings_add(&seen->run.readings, &run->readings.items[i].metric,
                     run->readings.items[i].value);
    return true;
}

static void reject(struct sink *sink, size_t line, const char *reason)
{
    (void)line, (void)reason;
    ((struct recorder *)sink)->rejected++;
}

static void warn(struct sink *sink, const char *code, const char *message)
{
    (void)sink, (void)code, (void)message;
}

static void recorder_release(struct recorder *recorder)
{
    for (size_t i = 0; i < recorder->runs.count; i++) {
        free(recorder->runs.items[i].label);
        run_release(&recorder->runs.items[i].run);
    }
    free(recorder->runs.items);
    *recorder = (struct recorder){0};
}

static void record(const char *relative, struct recorder *out)
{
    static const struct table_options defaults;
    SCOPED(mem_free) char *path = test_data_path(relative);
    SCOPED(buf_release) struct buf text = {0};
    SCOPED(lines_release) struct lines lines = {0};
    struct error err;

    recorder_release(out);
    out->sink = (struct sink){take, reject, warn, &defaults};
    assert_ok(file_read(path, SIZE_MAX, &text, &err));
    lines_from_memory(&lines, buf_str(&text), text.size);

    const struct format *format = format_detect(&lines);
    assert_ok((format ? format : &format_table)->read(&lines, &out->sink, &err));
}

/* One figure for each stretch of runs with one label, or for the column that `name` starts with. */
static void add_statistics(const struct recorder *recorder, enum kind kind, const char *name,
                           struct strlist *got)
{
    static double values[MOST_VALUES + 1];
    const size_t column = strchr(name, '.') ? strcspn(name, ".") : 0;
    size_t count = 0, wrapped = 0;

    for (size_t i = 0; i <= recorder->runs.count; i++) {
        const struct seen *seen = i < recorder->runs.count ? &recorder->runs.items[i] : NULL;
        const bool is_mean = seen && readings_find(&seen->run.readings, "user") &&
                             !readings_find(&seen->run.readings, "wall") && !column;

        if (seen && !is_mean) {
            if (column && strncmp(seen->label, name, column) != 0)
                continue;
            values[count] = seen->run.readings.items[0].value;
            if (number_is_wrapped(values[count]))
                wrapped++;
            else if (count < MOST_VALUES)
                count++;
        } else if (count > 0) {
            strlist_addf(got, "%.17g",
                         kind == MEAN      ? gsl_stats_mean(values, 1, count)
                         : kind == STDDEV  ? gsl_stats_sd(values, 1, count)
                         : kind == MEDIAN  ? gsl_stats_median(values, 1, count)
                         : kind == WRAPPED ? (double)wrapped
                                           : (double)(count + (kind == ROWS ? wrapped : 0)));
            count = 0;
        }
    }
}

/* "table6 [HEADING] 16: no-fix fix ratio" */
static void add_cells(const struct recorder *recorder, const char *name, struct strlist *got)
{
    const long wanted = strtol(name + strlen("table"), NULL, 10);
    const double threads = strtod(strrchr(name, ']') + 1, NULL);
    const char *last = NULL;
    long table = 0;

    for (size_t i = 0; i + 1 < recorder->runs.count; i += 2) {
        const struct run *run = &recorder->runs.items[i].run;
        const char *heading = strmap_get(&run->params, "table");
        const double before = run->readings.items[0].value;
        const double after = recorder->runs.items[i + 1].run.readings.items[0].value;

        table += !text_equal(heading, last);
        last = heading;
        if (table != wanted || strtod(strmap_get(&run->params, "threads"), NULL) != threads)
            continue;
        assert_memory_equal(heading, strchr(name, '[') + 1,
                            (size_t)(strrchr(name, ']') - strchr(name, '[') - 1));
        strlist_addf(got, "%.17g", before);
        strlist_addf(got, "%.17g", after);
        strlist_addf(got, "%.17g", before / after);
    }
}

static void add_per_run(const struct seen *seen, const struct rule *rule, struct strlist *got)
{
    const struct reading *reading = readings_find(&seen->run.readings, rule->name);
    const char *param = rule->kind == PARAM ? strmap_get(&seen->run.params, rule->name) : NULL;

    if (rule->kind == LABELS) {
        strlist_add(got, seen->label ? seen->label : "default");
        for (char *space = got->items[got->count - 1]; (space = strchr(space, ' '));)
            *space = '+';
    } else if (param && text_equal(rule->name, "N")) {
        if (readings_find(&seen->run.readings, "user"))
            strlist_addf(got, "N=%s", param);
    } else if (param) {
        strlist_add(got, param);
    } else if (rule->kind == UNITS || rule->kind == SECONDS) {
        strlist_addf(got, "%.17g", rule->kind == UNITS ? seen->run.units : seen->run.seconds);
    } else if (reading) {
        strlist_addf(got, "%.17g", reading->value * rule->factor);
    }
}

/* Numbers agree to the last digit that is given. */
static bool agrees(const char *got, const char *wanted)
{
    const char *point = strchr(wanted, '.');
    char *end;
    const double value = strtod(wanted, &end);

    if (*end)
        return text_equal(got, wanted);
    return fabs(strtod(got, NULL) - value) <=
           fmax(point ? 0.51 * pow(10, -(double)strlen(point + 1)) : 0, 1e-9 * fabs(value));
}

static bool holds(const struct recorder *recorder, const struct rule *rule, const char *name,
                  const char *expected)
{
    SCOPED(strlist_release) struct strlist wanted = {0};
    SCOPED(strlist_release) struct strlist got = {0};

    if (rule->kind == STATUS && (text_equal(expected, "complete") || text_equal(expected, "0")))
        return recorder->runs.count > 0 && !recorder->rejected;
    if (rule->kind == STATUS)
        return recorder->runs.count == 0;
    if (rule->kind == CELLS)
        add_cells(recorder, name, &got);
    else if (rule->kind >= MEAN && rule->kind <= ROWS)
        add_statistics(recorder, rule->kind, name, &got);
    else
        for (size_t i = 0; i < recorder->runs.count; i++)
            add_per_run(&recorder->runs.items[i], rule, &got);
    strlist_split(&wanted, expected, " ");
    /* A rate or a latency that is printed as zero was not measured, and is left out. */
    if (got.count == 0 && rule->kind == VALUES && !expected[strspn(expected, "0. ")])
        return text_starts(name, "write.") || text_starts(name, "latency_");
    for (size_t i = 0; i < got.count && i < wanted.count; i++) {
        if (!agrees(got.items[i], wanted.items[i]))
            return false;
    }
    return got.count == wanted.count;
}

static void every_listed_value_is_read(void **state)
{
    SCOPED(mem_free) char *path = test_data_path("expected.tsv");
    SCOPED(recorder_release) struct recorder recorder = {0};
    SCOPED(buf_release) struct buf text = {0};
    SCOPED(mem_free) char *current = NULL;
    size_t checked = 0, unused = 0;
    struct error err;

    (void)state;
    assert_ok(file_read(path, SIZE_MAX, &text, &err));
    for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));) {
        const char *file = strsep(&line, "\t"), *name = strsep(&line, "\t");
        const struct rule *rule = rules;

        if (!text_starts(file, "results/") || !line)
            continue;
        if (!text_equal(file, current))
            record(file, &recorder);
        text_assign(&current, file);

        SCOPED(mem_free) char *key = text_format("%s %s", file, name);
        while (rule < rules + COUNT_OF(rules) && fnmatch(rule->pattern, key, 0) != 0)
            rule++;
        if (rule == rules + COUNT_OF(rules) ||
            (rule->kind != UNUSED && !holds(&recorder, rule, name, line)))
            test_stop(__FILE__, __LINE__, text_format("%s is not %s", key, line));
        checked += rule->kind != UNUSED;
        unused += rule->kind == UNUSED;
    }
    print_message("%zu entries agree; %zu are of figures that ktoll does not use\n", checked,
                  unused);
    assert_true(checked > 400);
}

static void intervals_of_perf_add_up(void **state)
{
    SCOPED(recorder_release) struct recorder recorder = {0};

    (void)state;
    record("results/perf-stat/csv-interval-hybrid.txt", &recorder);
    assert_int_equal(recorder.runs.count, 1);

    const struct readings *readings = &recorder.runs.items[0].run.readings;
    assert_near(readings_find(readings, "context-switches")->value, 76359, 0);
    assert_near(readings_find(readings, "task-clock")->value, 66.333105975, 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_listed_value_is_read),
        cmocka_unit_test(intervals_of_perf_add_up),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
