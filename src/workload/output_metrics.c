#include "workload/output_metrics.h"

#include <ctype.h>
#include <regex.h>
#include <string.h>

#include "base/text.h"
#include "reader/reader.h"
#include "reader/text/lines.h"
#include "reader/text/number.h"
#include "reader/text/unit.h"

#define METRIC_EXAMPLE "--metric 'rps:higher=Requests/sec: +([0-9.]+)'"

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

    SCOPED(mem_free) char *expanded = expand_digit_class(out->source);
    const int status = regcomp(&out->regex, expanded, REG_EXTENDED | REG_NEWLINE);
    if (status != 0) {
        char reason[200];

        regerror(status, &out->regex, reason, sizeof reason);
        return error_set(err, ERROR_USAGE,
                         "--metric %s: '%s' is not a POSIX extended regular expression: %s",
                         out->name, out->source, reason);
    }
    out->compiled = true;
    return true;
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
 * without a group, the whole match is. Sets *rest to the line from there on. */
static void find_last(const struct pattern *pattern, const char *text, char **rest, size_t *size)
{
    SCOPED(lines_release) struct lines lines = {0};

    lines_from_memory(&lines, text, strlen(text));
    for (const char *line; (line = lines_next(&lines));) {
        regmatch_t found[2];

        if (regexec(&pattern->regex, line, COUNT_OF(found), found, 0) != 0)
            continue;
        const regmatch_t value = found[pattern->regex.re_nsub > 0];
        if (value.rm_so >= 0) {
            text_assign(rest, line + value.rm_so);
            *size = (size_t)(value.rm_eo - value.rm_so);
        }
    }
}

/* Tools such as wrk change the unit with the size, 980us then 1.02ms, so a captured one counts. */
static bool parse_value(const struct pattern *pattern, const char *rest, size_t size,
                        struct metric *metric, double *value, struct error *err)
{
    SCOPED(mem_free) char *captured = text_copy_n(rest, size);
    const size_t lead = pattern->regex.re_nsub > 0 ? 0 : strcspn(captured, "0123456789");
    const char *cursor = captured + lead, *whole = rest + lead;
    double whole_value;

    if (!number_scan(&cursor, LONE_AS_IN_ENGLISH, value) || number_is_wrapped(*value))
        return error_set(err, ERROR_FAILED, "it captured '%s', which is not a usable number",
                         captured);
    if (number_scan(&whole, LONE_AS_IN_ENGLISH, &whole_value) && whole_value != *value &&
        !isspace((unsigned char)rest[cursor - captured]))
        return error_set(err, ERROR_FAILED,
                         "it captured '%s', which is only a part of the number '%.*s'", captured,
                         (int)(whole - rest), rest);

    const char *suffix = text_trim(captured + (cursor - captured));
    const struct unit *unit = unit_find(suffix);
    if (unit) {
        *value *= unit->factor;
        metric->unit = unit->base;
    } else if (*suffix && pattern->regex.re_nsub > 0) {
        return error_set(err, ERROR_FAILED,
                         "it captured the unknown unit '%s'; capture the number alone", suffix);
    }
    return true;
}

static bool read_metric(const char *option, const char *output, const char *file_text,
                        struct readings *readings, char **first, struct error *err)
{
    SCOPED(pattern_release) struct pattern pattern = {0};
    SCOPED(mem_free) char *rest = NULL;
    size_t size = 0;
    double value;

    if (!pattern_parse(option, &pattern, err))
        return false;
    find_last(&pattern, output, &rest, &size);
    if (!rest && file_text)
        find_last(&pattern, file_text, &rest, &size);
    if (!rest)
        return error_set(err, ERROR_FAILED, "--metric %s: no line of the output matches '%s'",
                         pattern.name, pattern.source);

    /* Nothing is known of its range, and only a primary is sure to stay above zero. */
    struct metric metric = {.name = pattern.name, .better = pattern.better, .can_be_zero = true};
    if (!parse_value(&pattern, rest, size, &metric, &value, err))
        return error_wrap(err, "--metric %s", pattern.name);
    readings_add(readings, &metric, value);
    if (!*first)
        *first = text_copy(pattern.name);
    return true;
}

bool output_metrics_read(const struct workload_spec *spec, const char *output,
                         const char *file_text, struct readings *readings, struct error *err)
{
    SCOPED(mem_free) char *first = NULL;

    if (spec->read) {
        SCOPED(mem_free) char *format = format_of(spec);
        const char *text = file_text ? file_text : output;

        if (!reader_read_run(format, text, strlen(text), readings, NULL, err))
            return false;
        first = text_copy(readings_primary(readings)->metric.name);
    }
    for (size_t i = 0; i < spec->metrics.count; i++) {
        if (!read_metric(spec->metrics.items[i], output, file_text, readings, &first, err))
            return false;
    }
    return !first || readings_set_primary(readings, first);
}
