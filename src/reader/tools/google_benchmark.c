/* Google Benchmark's console, CSV and JSON output. Each repetition is a run. */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "reader/patterns/fields.h"
#include "reader/patterns/grammar.h"
#include "reader/prefix.h"
#include "reader/tools/documents.h"

#define CSV_HEADING "name,iterations,real_time,cpu_time,time_unit"

enum { CSV_NAME, CSV_ITERATIONS, CSV_REAL, CSV_CPU, CSV_UNIT, CSV_FAILED = 8, CSV_MESSAGE };

static const struct metric real_time = LEADING_TIME("real_time"), cpu_time = SIDE_TIME("cpu_time");

/* One line of results, in any of the three forms. */
struct row {
    const char *name, *iterations, *real, *cpu, *unit;
    const char *failure; /* or NULL */
};

struct log {
    struct sink *sink;
    char *name; /* of the last benchmark */
    size_t repeats;
    char *aggregated; /* the iterations of its mean, which its other statistics share; or NULL */
};

/* Only JSON marks the statistics over repetitions, so all three forms go by their names. */
static bool read_row(struct log *log, const struct row *row, size_t line, struct error *err)
{
    SCOPED(result_release) struct result result = result_start("google-benchmark", line, log->sink);
    const size_t size = strlen(row->name);
    const bool is_mean = size > 5 && strcasecmp(row->name + size - 5, "_mean") == 0;
    SCOPED(mem_free) char *name = text_copy_n(row->name, size - (is_mean ? 5 : 0));

    if (text_ends(name, "_BigO") || text_ends(name, "_RMS") ||
        (!is_mean && log->aggregated && text_equal(log->aggregated, row->iterations) &&
         text_starts(name, log->name) && name[strlen(log->name)] == '_'))
        return true;
    log->repeats = text_equal(name, log->name) && !log->aggregated ? log->repeats : 0;
    text_assign(&log->name, name);
    text_assign(&log->aggregated, is_mean ? row->iterations : NULL);
    if (is_mean && log->repeats > 1)
        return true;
    strmap_set(&result.run.params, "test", is_mean && log->repeats > 0 ? row->name : name);
    log->repeats++;
    if (is_mean)
        log->sink->warn(
            log->sink, "summary-only",
            "a benchmark has only the mean of its repetitions, which counts as one run");
    if (row->failure) {
        SCOPED(mem_free) char *why = text_format("%s failed: %s", name, row->failure);

        fault_keep(result.fault, why);
    }
    result_add(&result, &real_time, row->real, row->unit);
    result_add(&result, &cpu_time, row->cpu, row->unit);
    return result_finish(&result, err);
}

static bool read_csv(struct log *log, const char *content, char separator, size_t line,
                     struct error *err)
{
    SCOPED(strlist_release) struct strlist cells = {0};

    fields_split(&cells, content, separator);

    const bool failed = pattern_match("true$", fields_at(&cells, CSV_FAILED), NULL);
    const struct row row = {
        fields_at(&cells, CSV_NAME), fields_at(&cells, CSV_ITERATIONS),
        fields_at(&cells, CSV_REAL), fields_at(&cells, CSV_CPU),
        fields_at(&cells, CSV_UNIT), failed ? fields_at(&cells, CSV_MESSAGE) : NULL,
    };
    return !(failed || (*row.unit && pattern_match("<>", row.iterations, NULL))) ||
           read_row(log, &row, line, err);
}

static bool read_console(struct log *log, const char *content, size_t line, struct error *err)
{
    SCOPED(strlist_release) struct strlist texts = {0};
    struct captures captures;

    if (!pattern_match("{name*} <real ?> <cpu ?> <iterations>", content, &captures) &&
        !pattern_match("{name*} error occurred: {message*}", content, &captures))
        return true;
    for (size_t i = 0; i < captures.count; i++)
        strlist_addf(&texts, "%.*s", (int)captures.items[i].size, captures.items[i].text);

    const bool failed = captures.count == 2;
    const struct row row = {
        fields_at(&texts, 0), fields_at(&texts, 3),   fields_at(&texts, 1),
        fields_at(&texts, 2), captures.items[1].unit, failed ? fields_at(&texts, 1) : NULL,
    };
    /* A benchmark's own messages come between the rows. */
    return (!failed && isnan(result_factor(row.unit, "s"))) || read_row(log, &row, line, err);
}

static bool read_text(struct log *log, struct lines *lines, struct error *err)
{
    char separator = '\0';
    bool ok = true;

    for (const char *content; ok && (content = prefix_next_content(lines));) {
        if (pattern_match(CSV_HEADING, content, NULL))
            separator = fields_separator(content);
        else if (separator)
            ok = read_csv(log, content, separator, lines->number, err);
        else
            ok = read_console(log, content, lines->number, err);
    }
    return ok;
}

static const char *text_of(const json_t *object, const char *key, const char *otherwise)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text ? text : otherwise;
}

static bool read_document(void *context, json_t *document, size_t line, struct error *err)
{
    const json_t *benchmarks = json_object_get(document, "benchmarks");
    bool ok = true;

    for (size_t i = 0; ok && i < json_array_size(benchmarks); i++) {
        const json_t *one = json_array_get(benchmarks, i);
        SCOPED(mem_free) char *count = text_format("%.0f", document_number(one, "iterations"));
        SCOPED(mem_free) char *real = text_format("%.16e", document_number(one, "real_time"));
        SCOPED(mem_free) char *cpu = text_format("%.16e", document_number(one, "cpu_time"));
        const struct row row = {
            text_of(one, "name", ""),
            count,
            real,
            cpu,
            text_of(one, "time_unit", "ns"),
            text_of(one, "error_message", NULL),
        };

        ok = json_is_true(json_object_get(one, "skipped")) || read_row(context, &row, line, err);
    }
    return ok;
}

static bool read_google_benchmark(struct lines *lines, struct sink *sink, struct error *err)
{
    struct log log = {.sink = sink};
    const struct document_reader reader = {.document = read_document, .context = &log};
    const bool ok = documents_have(lines, "\"benchmarks\" :")
                        ? documents_read(lines, &reader, sink, err)
                        : read_text(&log, lines, err);

    mem_free(&log.name);
    mem_free(&log.aggregated);
    return ok;
}

const struct format format_google_benchmark = {
    "google-benchmark",
    .read = read_google_benchmark,
    .marks = PATTERNS("benchmark time cpu iterations", CSV_HEADING, "{*}mhz_per_cpu\":"),
};
