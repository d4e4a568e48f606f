/* `perf stat`, for people or with -x. The intervals of -I add up to one run, and the mean that -r
 * prints is one observation. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "reader/bounds.h"
#include "reader/text/number.h"
#include "reader/text/scan.h"
#include "reader/text/unit.h"
#include "reader/tools/tool.h"

enum { WORD_BYTES = 160, MOST_FIELDS = 8 };

struct count {
    double time; /* of its interval's end; NAN without -I */
    double value;
    char unit[WORD_BYTES], event[WORD_BYTES];
};

struct log {
    struct run run;
    char *command;
    double last_time;
    bool in_block, has_intervals;
};

static const char *const usual_events[] = {
    "cycles", "instructions", "task-clock",    "cpu-",
    "cpu_",   "cpu/",         "page-faults",   "context-switches",
    "branch", "cache-",       "duration_time", "dtlb-",
    "itlb-",  "l1-",          "llc-",          "raw_syscalls:",
};

static void copy_word(char out[static WORD_BYTES], const char *text, size_t size)
{
    snprintf(out, WORD_BYTES, "%.*s", (int)(size < WORD_BYTES ? size : WORD_BYTES), text);
}

static bool is_number(const char *text, double *out)
{
    return number_scan(&text, LONE_IS_DECIMAL, out) && !*text;
}

/* [TIME,]VALUE,UNIT,EVENT,[VARIANCE%,]RUNNING,PERCENT,... */
static bool parse_separated(const char *content, struct count *out)
{
    const char *separator = strchr(content, ';') ? ";" : strchr(content, '\t') ? "\t" : ",";
    char fields[MOST_FIELDS][WORD_BYTES];
    size_t count = 0;
    double number;

    if (*content < '0' || *content > '9')
        return false;
    for (const char *field = content; field && count < MOST_FIELDS; count++) {
        const size_t size = strcspn(field, separator);

        copy_word(fields[count], field, size);
        field = field[size] ? field + size + 1 : NULL;
    }
    if (count < 5 || !is_number(fields[0], &out->time))
        return false;

    const size_t first = is_number(fields[1], &number);
    const size_t running = first + 3;
    const size_t at = running < count && text_ends(fields[running], "%") ? running + 1 : running;
    if (at + 1 >= count || !is_number(fields[at], &number) || !is_number(fields[at + 1], &number) ||
        !is_number(fields[first], &out->value) || !fields[first + 2][0] ||
        is_number(fields[first + 2], &number))
        return false;
    out->time = first ? out->time : NAN;
    memcpy(out->unit, fields[first + 1], WORD_BYTES);
    memcpy(out->event, fields[first + 2], WORD_BYTES);
    return true;
}

static const char *take_word(const char *text, char out[static WORD_BYTES])
{
    text += strspn(text, " \t");

    const size_t size = strchr("#(", *text) ? 0 : strcspn(text, " \t");
    copy_word(out, text, size);
    return text + size;
}

/* [TIME] VALUE [UNIT] EVENT [# comment] */
static bool parse_aligned(const char *content, bool has_time, struct count *out)
{
    out->time = NAN;
    if ((has_time && !number_scan(&content, LONE_IS_DECIMAL, &out->time)) ||
        !number_scan(&content, LONE_GROUPS, &out->value) || (*content != ' ' && *content != '\t'))
        return false;
    content = take_word(take_word(content, out->unit), out->event);
    if (!out->event[0]) {
        memcpy(out->event, out->unit, WORD_BYTES);
        copy_word(out->unit, "msec", scan_after(content, "(msec)") ? 4 : 0);
    }
    return out->event[0] && strchr("#(", content[strspn(content, " \t")]);
}

static bool finish(struct log *log, size_t next_line, struct sink *sink, struct error *err)
{
    struct run *run = &log->run;
    bool ok = true;

    if (log->last_time > 0)
        run_add_time(run, "wall", log->last_time);
    if (run->readings.count > 0) {
        if (!readings_set_primary(&run->readings, "wall"))
            run->readings.items[0].metric.primary = true;
        if (log->in_block && !readings_find(&run->readings, "wall"))
            sink->warn(sink, "incomplete-run", "a block of counts has no elapsed time");
        run->label = log->command;
        run->label_kind = "command";
        ok = sink->take(sink, run, err);
    } else if (log->in_block) {
        sink->reject(sink, run->line, "the log ends before any count");
    }
    run_release(run);
    mem_free(&log->command);
    *log =
        (struct log){.run = run_start("perf-stat", next_line), .has_intervals = log->has_intervals};
    return ok;
}

static bool add_count(struct log *log, const struct count *count, size_t line, struct sink *sink,
                      struct error *err)
{
    const bool is_interval = !isnan(count->time);
    const bool repeats = readings_find(&log->run.readings, count->event) != NULL;

    if (repeats && log->in_block)
        return true;
    if ((is_interval ? count->time < log->last_time : repeats) && !finish(log, line, sink, err))
        return false;
    if (log->run.readings.count >= MOST_METRICS)
        return error_set(err, ERROR_USAGE, "line %zu: more events than the limit of %d", line,
                         MOST_METRICS);

    const bool is_clock =
        scan_after(count->event, "task-clock") || scan_after(count->event, "cpu-clock");
    /* Without a unit, -x gives nanoseconds, and old versions gave milliseconds with decimals. */
    const char *bare_clock = count->value == floor(count->value) ? "ns" : "ms";
    const struct unit *unit = unit_find(is_clock && !count->unit[0] ? bare_clock : count->unit);
    const struct reading *so_far = readings_find(&log->run.readings, count->event);

    run_add_amount(&log->run, count->event, unit ? unit->base : count->unit,
                   count->value * (unit ? unit->factor : 1) + (so_far ? so_far->value : 0));
    log->last_time = is_interval ? count->time : 0;
    return true;
}

static void begin_block(struct log *log, const char *rest, struct sink *sink)
{
    const char *open = strchr(rest, '\''), *close = strrchr(rest, '\'');

    log->in_block = true;
    log->has_intervals = false;
    if (open >= close)
        return;
    /* A process id differs every time. */
    if (open == rest)
        log->command = text_copy_n(open + 1, (size_t)(close - open - 1));
    if (scan_find(close, "runs)"))
        sink->warn(sink, "summary-only",
                   "`perf stat -r` prints only the mean of its runs, which counts as one; for an "
                   "interval, repeat `perf stat --append -o FILE` instead");
}

static bool read_seconds(struct log *log, const char *content)
{
    const char *rest = scan_find(content, "seconds");
    double value;

    if (!rest || !number_scan(&content, LONE_IS_DECIMAL, &value))
        return false;
    if (scan_after(rest, "time elapsed"))
        run_add_time(&log->run, "wall", value);
    else if (scan_after(rest, "user") || scan_after(rest, "sys"))
        run_add_amount(&log->run, scan_after(rest, "user") ? "user" : "sys", "s", value);
    return true;
}

static bool is_interval_heading(const char *content)
{
    return scan_after(content, "# time counts");
}

static bool read_line(struct log *log, const char *content, const struct lines *lines,
                      struct sink *sink, struct error *err)
{
    const char *rest = scan_after(content, "performance counter stats for");
    const bool is_over = log->in_block && readings_find(&log->run.readings, "wall");
    struct count count;

    if (rest || scan_after(content, "# started on")) {
        if (!finish(log, lines->number, sink, err))
            return false;
        if (rest)
            begin_block(log, rest, sink);
    } else if (is_interval_heading(content)) {
        log->has_intervals = true;
    } else if (log->in_block && read_seconds(log, content)) {
        return true;
    } else if (log->in_block || log->has_intervals
                   ? !is_over && !lines->unfinished &&
                         parse_aligned(content, log->has_intervals, &count)
                   : parse_separated(content, &count)) {
        return add_count(log, &count, lines->number, sink, err);
    }
    return true;
}

static bool read_perf(struct lines *lines, struct sink *sink, struct error *err)
{
    struct log log = {.run = run_start("perf-stat", 1)};
    bool ok = true;

    for (const char *line; ok && (line = lines_next(lines));)
        ok = read_line(&log, scan_content(line), lines, sink, err);
    ok = ok && finish(&log, 0, sink, err);
    run_release(&log.run);
    mem_free(&log.command);
    return ok;
}

static bool recognises(const char *content)
{
    struct count count;

    if (scan_after(content, "performance counter stats for") || is_interval_heading(content))
        return true;
    if (!parse_separated(content, &count))
        return false;
    for (size_t i = 0; i < COUNT_OF(usual_events); i++) {
        if (scan_after(count.event, usual_events[i]))
            return true;
    }
    return false;
}

const struct format format_perf = {"perf-stat", recognises, read_perf};
