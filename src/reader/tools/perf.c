/* `perf stat`, for people, with -x or with --json. The intervals of -I and the CPUs of -A add up
 * to one run, and the mean that -r prints is one observation. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "reader/bounds.h"
#include "reader/patterns/fields.h"
#include "reader/prefix.h"
#include "reader/text/number.h"
#include "reader/text/scan.h"
#include "reader/text/unit.h"
#include "reader/tools/tool.h"

enum { WORD_BYTES = 160 };

struct count {
    double time; /* of its interval's end; NAN without -I */
    double value;
    char unit[WORD_BYTES], event[WORD_BYTES];
    char place[WORD_BYTES]; /* the CPU, core or socket that it is for, or empty */
};

struct log {
    struct run run;
    char *command;
    char first_place[WORD_BYTES];
    double last_time;
    bool in_block, has_intervals;
};

static const char *const usual_events[] = {
    "cycles",      "instructions", "task-clock",     "cpu-",
    "cpu_",        "cpu/",         "page-faults",    "context-switches",
    "branch",      "cache-",       "duration_time",  "dtlb-",
    "itlb-",       "l1-",          "llc-",           "raw_syscalls:",
    "syscalls:",   "sched:",       "minor-faults",   "major-faults",
    "faults",      "ref-cycles",   "stalled-cycles", "user_time",
    "system_time",
};

static void copy_word(char out[static WORD_BYTES], const char *text, size_t size)
{
    snprintf(out, WORD_BYTES, "%.*s", (int)(size < WORD_BYTES ? size : WORD_BYTES), text);
}

static bool is_number(const char *text, double *out)
{
    return number_scan(&text, LONE_IS_DECIMAL, out) && !*text;
}

static bool is_digits(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

static bool has_open_slash(const char *event)
{
    return strchr(event, '/') && strchr(event, '/') == strrchr(event, '/');
}

/* How many fields name a place: "CPU3", or "S0-D0-C1" and how many CPUs that has. */
static size_t place_fields(const char *text)
{
    if (text_starts(text, "CPU"))
        return 1;
    return (*text == 'S' || *text == 'N') && text[1] >= '0' && text[1] <= '9' ? 2 : 0;
}

/* [TIME,][PLACE,]VALUE,UNIT,EVENT,[VARIANCE%,]RUNNING,PERCENT,... perf quotes nothing, so a decimal
 * comma, and a comma in an event's name, make two fields of one. */
static bool parse_separated(const char *content, struct count *out)
{
    SCOPED(strlist_release) struct strlist fields = {0};
    const char *start = content + (*content == '"');
    size_t at = 0;
    double number;

    if ((*start < '0' || *start > '9') && !place_fields(start))
        return false;
    fields_split(&fields, content, (char)(strchr(content, '|') ? '|' : fields_separator(content)));
    *out = (struct count){.time = NAN};
    if (strpbrk(fields_at(&fields, 0), ".,") &&
        (is_number(fields_at(&fields, 1), &number) || place_fields(fields_at(&fields, 1))) &&
        !is_number(fields_at(&fields, at++), &out->time))
        return false;
    if (place_fields(fields_at(&fields, at)))
        snprintf(out->place, WORD_BYTES, "%s", fields_at(&fields, at));
    at += place_fields(out->place);

    char value[WORD_BYTES];
    const bool is_split = is_digits(fields_at(&fields, at + 1));
    snprintf(value, sizeof value, "%s%s%s", fields_at(&fields, at), is_split ? "." : "",
             is_split ? fields_at(&fields, at + 1) : "");
    at += 1 + is_split;
    snprintf(out->unit, WORD_BYTES, "%s", fields_at(&fields, at++));
    snprintf(out->event, WORD_BYTES, "%s", fields_at(&fields, at++));
    while (has_open_slash(out->event) && at < fields.count) {
        const size_t size = strlen(out->event);

        snprintf(out->event + size, WORD_BYTES - size, ",%s", fields.items[at++]);
    }
    if (text_ends(fields_at(&fields, at + 1), "%"))
        at++;
    at += text_ends(fields_at(&fields, at), "%");
    return is_number(value, &out->value) && out->event[0] && !is_number(out->event, &number) &&
           is_number(fields_at(&fields, at), &number) &&
           is_number(fields_at(&fields, at + 1), &number);
}

/* With a decimal comma, what perf writes is not JSON, so a JSON parser would not do. */
static bool copy_member(char out[static WORD_BYTES], const char *content, const char *key)
{
    SCOPED(mem_free) char *words = text_format("\"%s\" :", key);
    const char *value = scan_find(content, words);

    if (value)
        copy_word(out, value + (*value == '"'),
                  *value == '"' ? strcspn(value + 1, "\"") : strcspn(value, ",}"));
    return value != NULL;
}

static bool parse_json(const char *content, struct count *out)
{
    static const char *const places[] = {"cpu", "core", "die", "socket", "node", "thread"};
    char word[WORD_BYTES];

    if (*content != '{' || !strchr(content, '}') || !copy_member(word, content, "counter-value"))
        return false;
    *out = (struct count){.time = NAN};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        copy_member(out->place, content, places[i]);
    copy_member(out->unit, content, "unit");
    return is_number(word, &out->value) && copy_member(out->event, content, "event") &&
           (!copy_member(word, content, "interval") || is_number(word, &out->time));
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
    *out = (struct count){.time = NAN};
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
    const bool repeats = readings_find(&log->run.readings, count->event) &&
                         text_equal(count->place, log->first_place);

    /* --summary adds up the intervals again. */
    if ((repeats && log->in_block) || (!is_interval && log->last_time > 0))
        return true;
    if ((is_interval ? count->time < log->last_time : repeats) && !finish(log, line, sink, err))
        return false;
    if (log->run.readings.count == 0)
        memcpy(log->first_place, count->place, WORD_BYTES);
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

/* Whether it is a line of -x or --json for an event that was counted. */
static bool looks_like_count(const char *content)
{
    if (strstr(content, "<not "))
        return false;
    for (size_t i = 0; i < COUNT_OF(usual_events); i++) {
        const char *event = strstr(content, usual_events[i]);

        if (event && event > content && strchr(",;|\t\"", event[-1]))
            return true;
    }
    return false;
}

static bool read_line(struct log *log, const char *content, const struct lines *lines,
                      struct sink *sink, struct error *err)
{
    const char *rest = scan_after(content, "performance counter stats for");
    const bool is_over = log->in_block && readings_find(&log->run.readings, "wall");
    struct count count;

    if (rest || scan_after(content, "# started on")) {
        if (rest && log->last_time > 0) { /* the --summary of those intervals */
            readings_release(&log->run.readings);
            log->last_time = 0;
        }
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
                   : parse_json(content, &count) || parse_separated(content, &count)) {
        return add_count(log, &count, lines->number, sink, err);
    } else if (!log->in_block && looks_like_count(content)) {
        SCOPED(mem_free)
        char *message = text_format("line %zu has no count that can be read", lines->number);

        sink->warn(sink, "skipped-row", message);
    }
    return true;
}

static bool read_perf(struct lines *lines, struct sink *sink, struct error *err)
{
    struct log log = {.run = run_start("perf-stat", 1)};
    bool ok = true;

    for (const char *content; ok && (content = prefix_next_content(lines));)
        ok = read_line(&log, content, lines, sink, err);
    ok = ok && finish(&log, 0, sink, err);
    run_release(&log.run);
    mem_free(&log.command);
    return ok;
}

static bool recognises(const char *content)
{
    struct count count;

    if (scan_after(content, "performance counter stats for") || is_interval_heading(content) ||
        parse_json(content, &count))
        return true;
    /* Most lines of a table of numbers end here, before they are split. */
    if (!strpbrk(content, "-_/cCf") || !parse_separated(content, &count))
        return false;
    for (size_t i = 0; i < COUNT_OF(usual_events); i++) {
        if (scan_after(count.event, usual_events[i]))
            return true;
    }
    return false;
}

const struct format format_perf = {"perf-stat", recognises, read_perf};
