#include "workload/output_metrics.h"

#include <math.h>
#include <regex.h>
#include <string.h>

#include "base/text.h"
#include "reader/text/lines.h"
#include "workload/figure.h"
#include "workload/latency.h"

#define METRIC_EXAMPLE "--metric 'rps:higher=Requests/sec: +([0-9.]+)'"
#define KEY_UNIT "%s/unit-of/%s"

/* One --metric. */
struct pattern {
    char *name;
    enum better better;
    const char *source; /* borrowed */
    regex_t regex;
    bool compiled;
};

static void pattern_release(struct pattern *pattern)
{
    mem_free(&pattern->name);
    if (pattern->compiled)
        regfree(&pattern->regex);
}

/* POSIX has no \d, which everybody writes. */
static char *expand_digit_class(const char *source)
{
    struct buf out = {0};
    bool in_brackets = false;

    for (const char *c = source; *c; c++) {
        if (c[0] == '\\' && c[1] == 'd') {
            buf_puts(&out, in_brackets ? "0-9" : "[0-9]");
            c++;
            continue;
        }
        if (c[0] == '\\' && c[1] && !in_brackets)
            buf_putc(&out, *c++);
        else if (*c == '[' || (*c == ']' && c > source && c[-1] != ':'))
            in_brackets = *c == '[';
        buf_putc(&out, *c);
    }
    return buf_take(&out);
}

static bool compile(const char *source, struct pattern *out, struct error *err)
{
    SCOPED(mem_free) char *expanded = expand_digit_class(source);
    const int status = regcomp(&out->regex, expanded, REG_EXTENDED | REG_NEWLINE);
    char reason[200];

    out->source = source;
    out->compiled = status == 0;
    if (out->compiled)
        return true;
    regerror(status, &out->regex, reason, sizeof reason);
    return error_set(err, ERROR_USAGE, "'%s' is not a POSIX extended regular expression: %s",
                     source, reason);
}

bool output_check_regex(const char *source, struct error *err)
{
    SCOPED(pattern_release) struct pattern pattern = {0};

    return compile(source, &pattern, err);
}

bool output_find(const char *source, const char *text, struct strlist *found)
{
    SCOPED(pattern_release) struct pattern pattern = {0};
    SCOPED(lines_release) struct lines lines = {0};
    struct error checked;

    if (!compile(source, &pattern, &checked))
        return false;
    SCOPED(mem_free) regmatch_t *groups = mem_new(pattern.regex.re_nsub + 1, sizeof *groups);

    lines_from_memory(&lines, text, strlen(text));
    for (const char *line; (line = lines_next(&lines));) {
        if (regexec(&pattern.regex, line, pattern.regex.re_nsub + 1, groups, 0) != 0)
            continue;
        strlist_release(found);
        strlist_add(found, line);
        for (size_t i = 1; i <= pattern.regex.re_nsub; i++) {
            if (groups[i].rm_so >= 0)
                strlist_addf(found, "%.*s", groups[i].rm_eo - groups[i].rm_so,
                             line + groups[i].rm_so);
        }
    }
    return found->count > 0;
}

static bool pattern_parse(const char *text, struct pattern *out, struct error *err)
{
    const char *colon = strchr(text, ':');
    const bool higher = colon && text_starts(colon, ":higher=");

    if (!colon || colon == text || !(higher || text_starts(colon, ":lower=")))
        return error_set(err, ERROR_USAGE,
                         "--metric '%s' is not NAME:higher=REGEX or NAME:lower=REGEX, as in %s",
                         text, METRIC_EXAMPLE);
    out->name = text_copy_n(text, (size_t)(colon - text));
    out->better = higher ? BETTER_HIGHER : BETTER_LOWER;
    out->source = strchr(colon, '=') + 1;
    if (!*out->source)
        return error_set(err, ERROR_USAGE, "--metric %s has no regular expression, as in %s",
                         out->name, METRIC_EXAMPLE);
    return compile(out->source, out, err) || error_wrap(err, "--metric %s", out->name);
}

static char *format_of(const struct workload_spec *spec)
{
    return text_copy_n(spec->read, strcspn(spec->read, ":"));
}

const char *output_metrics_file(const struct workload_spec *spec)
{
    const char *colon = spec->read ? strchr(spec->read, ':') : NULL;

    return colon ? colon + 1 : NULL;
}

static bool check_read(const struct workload_spec *spec, struct error *err)
{
    SCOPED(mem_free) char *format = format_of(spec);

    if (!reader_check_format(format, err))
        return error_wrap(err, "--read");
    if (text_equal(output_metrics_file(spec), ""))
        return error_set(err, ERROR_USAGE, "--read %s names no file after the colon", spec->read);
    return true;
}

bool output_metrics_check(const struct workload_spec *spec, struct error *err)
{
    SCOPED(strlist_release) struct strlist names = {0};

    if (spec->read && !check_read(spec, err))
        return false;
    strlist_add_all(&names, "wall", "user", "sys", NULL);
    for (size_t i = 0; i < spec->metrics.count; i++) {
        SCOPED(pattern_release) struct pattern pattern = {0};

        if (!pattern_parse(spec->metrics.items[i], &pattern, err))
            return false;
        if (strlist_find(&names, pattern.name, NULL))
            return error_set(err, ERROR_USAGE,
                             "--metric: there is a metric '%s' already; choose another name",
                             pattern.name);
        strlist_add(&names, pattern.name);
    }
    return true;
}

/* The last match counts, since a summary follows the progress lines. The first group is the value;
 * without a group, the whole match is. `out` borrows *line. */
static void find_last(const struct pattern *pattern, const char *text, char **line,
                      struct capture *out)
{
    SCOPED(lines_release) struct lines lines = {0};
    const bool has_group = pattern->regex.re_nsub > 0;

    lines_from_memory(&lines, text, strlen(text));
    for (const char *next; (next = lines_next(&lines));) {
        regmatch_t found[2];

        if (regexec(&pattern->regex, next, COUNT_OF(found), found, 0) != 0 ||
            found[has_group].rm_so < 0)
            continue;
        text_assign(line, next);
        *out = (struct capture){*line, (size_t)found[has_group].rm_so,
                                (size_t)found[has_group].rm_eo, has_group, pattern->source};
    }
}

/* Tools such as wrk change the unit with the size: 980us, then 1.02ms. The first one seen holds. */
static bool keep_one_unit(const struct workload_fixture *fixture, const char *name,
                          struct figure *figure, struct error *err)
{
    const char *first = checkpoint_text(fixture->checkpoint, KEY_UNIT, fixture->key, name);
    const double printed = figure->value;

    if (!first) {
        checkpoint_save_text(fixture->checkpoint, figure->unit, KEY_UNIT, fixture->key, name);
        return true;
    }
    switch (figure_convert(figure, first)) {
    case CONVERSION_IMPOSSIBLE:
        return error_set(err, ERROR_FAILED,
                         "its unit was '%s' and is now '%s', which cannot be converted; have the "
                         "command print one unit",
                         first, figure->unit);
    case CONVERSION_DOUBTFUL:
        notes_add(fixture->notes, NOTE_UNIT_CHANGES,
                  "The word after the figure of %s is not always '%s'. If it is a unit, ktoll does "
                  "not know it, and the cost is wrong.",
                  name, first);
        break;
    case CONVERTED:
        if (figure->value != printed)
            notes_add(fixture->notes, "unit-converted",
                      "The figures of %s are printed in several units, and shown in %s.", name,
                      *first ? first : "ones");
        break;
    }
    return true;
}

static bool read_metric(const struct workload_fixture *fixture, const struct pattern *pattern,
                        const char *output, const char *file_text, struct readings *readings,
                        struct error *err)
{
    SCOPED(mem_free) char *line = NULL;
    struct capture capture;
    struct figure figure;

    find_last(pattern, output, &line, &capture);
    if (!line && file_text)
        find_last(pattern, file_text, &line, &capture);
    if (!line)
        return error_set(err, ERROR_FAILED, "no line of the output matches '%s'", pattern->source);
    if (!figure_read(&capture, &figure, err) ||
        !keep_one_unit(fixture, pattern->name, &figure, err))
        return false;
    if (fixture->basis == BASIS_INSTRUCTIONS && figure_needs_clock(&figure))
        return error_set(err, ERROR_USAGE,
                         "it is in '%s', and under --accel icount a guest's clock is no clock",
                         figure.unit);

    /* Nothing is known of its range, and only a primary is sure to stay above zero. */
    const struct metric metric = {
        .name = pattern->name,
        .unit = figure.base,
        .better = pattern->better,
        .can_be_zero = true,
        .resolution_pct = figure.value != 0 ? 100 * figure.step / fabs(figure.value) : 0,
    };
    readings_add(readings, &metric, figure.value);
    return true;
}

bool output_metrics_read(const struct workload_fixture *fixture, const char *output,
                         const char *file_text, struct readings *readings,
                         struct run_totals *totals, struct error *err)
{
    const struct workload_spec *spec = fixture->spec;
    SCOPED(mem_free) char *first = NULL;

    if (spec->read) {
        SCOPED(mem_free) char *format = format_of(spec);
        const char *text = file_text ? file_text : output;

        if (!reader_read_run(format, text, strlen(text), readings, totals, err))
            return false;
        first = text_copy(readings_primary(readings)->metric.name);
        if (text_equal(format, "sysbench")) {
            SCOPED(histogram_release) struct histogram histogram = {0};

            latency_parse_sysbench(text, &histogram);
            latency_add_readings(&histogram, readings);
        }
    }
    for (size_t i = 0; i < spec->metrics.count; i++) {
        SCOPED(pattern_release) struct pattern pattern = {0};

        if (!pattern_parse(spec->metrics.items[i], &pattern, err))
            return false;
        if (!read_metric(fixture, &pattern, output, file_text, readings, err))
            return error_wrap(err, "--metric %s", pattern.name);
        if (!first)
            first = text_copy(pattern.name);
    }
    return !first || readings_set_primary(readings, first);
}
