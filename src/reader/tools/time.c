/* `time`: GNU (plain and -v), bash, zsh, BusyBox, POSIX (-p) and BSD. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "reader/patterns/pattern.h"
#include "reader/prefix.h"
#include "reader/text/number.h"
#include "reader/text/scan.h"
#include "reader/tools/tool.h"

enum figure { WALL, USER, SYS, MAX_RSS, FIGURE_COUNT };

struct timing {
    double figures[FIGURE_COUNT]; /* NAN until printed */
    double step;                  /* of the wall time's last digit */
};

struct log {
    struct timing timing;
    size_t line;
    char *command;
    char fault[FAULT_BYTES];
};

static const struct timing no_timing = {{NAN, NAN, NAN, NAN}, 0};

static const struct key {
    const char *words;
    enum figure figure;
} keys[] = {
    {"real", WALL},
    {"user", USER},
    {"sys", SYS},
    {"elapsed (wall clock) time (h:mm:ss or m:ss):", WALL},
    {"user time (seconds):", USER},
    {"system time (seconds):", SYS},
    {"maximum resident set size (kbytes):", MAX_RSS},
};

/* Words that follow their figure, on a line that holds all three. */
static const struct key tags[] = {
    {"real", WALL}, {"elapsed", WALL}, {"total", WALL},
    {"user", USER}, {"system", SYS},   {"sys", SYS},
};

/* 1.5, 1.5s, 0m1.500s, 1h 2m 3s, 0:01.50 or 1:02:03. */
static bool scan_duration(const char **cursor, double *seconds, double *step)
{
    const char *text = *cursor;
    double total = 0, part;

    for (;; text++) {
        const char *start = text;

        /* In "real,1m2s" the comma is no decimal mark. */
        if (*text == ',' || !number_scan(&text, LONE_IS_DECIMAL, &part))
            return false;
        if (*text == ':') {
            total = (total + part) * 60;
        } else if (*text && strchr("hHmM", *text)) {
            total += part * (strchr("hH", *text) ? 3600 : 60);
        } else {
            const char *mark = start + strcspn(start, ".,");

            *step = mark < text ? pow(10, (double)(mark + 1 - text)) : 1;
            break;
        }
    }
    if (*text && strchr("sS", *text) && !scan_after(text, "sys"))
        text++;
    *cursor = text + strspn(text, " \t");
    *seconds = total + part;
    return true;
}

static bool scan_figure(const char **cursor, enum figure figure, struct timing *out)
{
    double step;

    return scan_duration(cursor, &out->figures[figure], figure == WALL ? &out->step : &step);
}

static bool read_keyed(const char *content, struct timing *out)
{
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *rest = scan_after(content, keys[i].words);

        *out = no_timing;
        if (rest && scan_figure(&rest, keys[i].figure, out) && !*rest)
            return true;
    }
    return false;
}

/* After a program's unfinished line, GNU time's first figure may have that line's digits before it.
 * The share of the CPU shows whether it has; then user time is not known. */
static void read_gnu_user(const char *content, struct timing *out)
{
    const char *share = scan_find(content, "elapsed"), *start = NULL;
    const double wall = out->figures[WALL];
    double percent, user;

    for (const char *tag = content; (tag = strstr(tag, "user ")); tag++)
        start = tag - content >= 4 ? tag - 3 : start;
    while (start && start > content && isdigit((unsigned char)start[-1]))
        start--;
    out->figures[USER] = NAN;
    if (!start || !number_scan(&start, LONE_IS_DECIMAL, &user))
        return;
    if (number_scan(&share, LONE_IS_DECIMAL, &percent) &&
        user + out->figures[SYS] > (percent + 1) / 100 * (wall + out->step) + 0.02)
        return;
    out->figures[USER] = user;
}

static bool read_tagged(const char *content, struct timing *out)
{
    *out = no_timing;
    if (!scan_find(content, "user"))
        return false;
    for (const char *word = content; *word; word += strspn(word, " \t")) {
        const char *rest = word;
        double value, step;

        if (scan_duration(&rest, &value, &step)) {
            for (size_t i = 0; i < COUNT_OF(tags); i++) {
                if (scan_after(rest, tags[i].words) && scan_figure(&word, tags[i].figure, out))
                    break;
            }
        }
        word += strcspn(word, " \t");
    }
    const char *memory = scan_find(content, "avgdata");
    if (memory && scan_find(memory, "maxresident"))
        number_scan(&memory, LONE_GROUPS, &out->figures[MAX_RSS]);
    const bool is_gnu = scan_find(content, "system ") && scan_find(content, "elapsed ") &&
                        scan_find(content, "%cpu");
    if (is_gnu)
        read_gnu_user(content, out);
    return !isnan(out->figures[WALL]) && !isnan(out->figures[SYS]) &&
           (is_gnu || !isnan(out->figures[USER]));
}

static bool has_figures(const struct timing *timing)
{
    return !isnan(timing->figures[WALL]) || !isnan(timing->figures[USER]);
}

static bool hand_over(const struct log *log, struct sink *sink, struct error *err)
{
    SCOPED(run_release) struct run run = run_start("time", log->line);
    const double *figures = log->timing.figures;
    const struct metric wall = {
        .name = "wall",
        .unit = "s",
        .primary = true,
        .resolution_pct = figures[WALL] > 0 ? 100 * log->timing.step / figures[WALL] : 0,
    };

    if (figures[WALL] == 0)
        sink->warn(sink, "too-short", "a run was too short for `time` to measure: it printed 0");
    run.label = log->command;
    run.label_kind = "command";
    run.seconds = figures[WALL];
    readings_add(&run.readings, &wall, figures[WALL]);
    run_add_amount(&run, "user", "s", figures[USER]);
    run_add_amount(&run, "sys", "s", figures[SYS]);
    run_add_amount(&run, "max_rss", "B", figures[MAX_RSS] * 1024);
    run_check_digits(&run, sink);
    return sink->take(sink, &run, err);
}

static bool finish(struct log *log, struct sink *sink, struct error *err)
{
    bool ok = true;

    if (log->line && isnan(log->timing.figures[WALL]))
        fault_keep(log->fault, "it has no elapsed time");
    if (log->fault[0])
        sink->reject(sink, log->line, log->fault);
    else if (log->line)
        ok = hand_over(log, sink, err);
    mem_free(&log->command);
    *log = (struct log){.timing = no_timing};
    return ok;
}

static bool merge(struct log *log, const struct timing *found, struct sink *sink, struct error *err)
{
    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        if (!isnan(found->figures[i]) && !isnan(log->timing.figures[i]) && !finish(log, sink, err))
            return false;
    }
    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        if (!isnan(found->figures[i]))
            log->timing.figures[i] = found->figures[i];
    }
    log->timing.step = fmax(log->timing.step, found->step);
    return true;
}

/* Each comes just before the figures of the run that it spoils. */
static bool is_failure(const char *content)
{
    return scan_after(content, "command exited with non-zero status") ||
           scan_after(content, "command terminated") || scan_after(content, "^c") ||
           scan_after(content, "segmentation fault") || text_equal(content, "Killed") ||
           text_equal(content, "Terminated") || text_ends(content, ": command not found") ||
           (scan_after(content, "make: ***") && scan_find(content, "error"));
}

/* A whole line that ends in a digit has two decimals there, and bash's "0m1.250s" ends in "s". */
static bool ends_too_soon(const char *content)
{
    const char *end = content + strlen(content), *digits = end;

    while (digits > content && isdigit((unsigned char)digits[-1]))
        digits--;
    if (digits == end)
        return false;

    const char *minutes = strrchr(content, 'm');
    return end - digits < 2 || digits == content || !strchr(".,", digits[-1]) ||
           (minutes && minutes > content && isdigit((unsigned char)minutes[-1]));
}

/* Where `time` began to write, if that was on a line which the program had left unfinished. */
static const char *unglue(const char *content)
{
    static const char *const openings[] = {"Command being timed:", "Command exited with non-zero",
                                           "Command terminated by"};

    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        if (strstr(content, openings[i]))
            return strstr(content, openings[i]);
    }
    for (const char *real = content; (real = strstr(real, "real")); real++) {
        if (real > content && !isblank((unsigned char)real[-1]) &&
            (pattern_match("real {#}.{#}$", real, NULL) ||
             pattern_match("real {#}m <>s$", real, NULL)))
            return real;
    }
    return content;
}

static bool read_line(struct log *log, const char *content, const struct lines *lines,
                      struct sink *sink, struct error *err)
{
    const char *command = scan_after(content, "command being timed:");
    struct timing found;
    double status;

    if (command || is_failure(content)) {
        if (has_figures(&log->timing) && !finish(log, sink, err))
            return false;
        if (command) {
            const char *open = strchr(command, '"'), *close = strrchr(command, '"');

            mem_free(&log->command);
            log->command = open < close ? text_copy_n(open + 1, (size_t)(close - open - 1))
                                        : text_copy(command);
        } else {
            fault_keep(log->fault, content);
        }
    } else if (scan_value(content, "exit status:", &status)) {
        if (status != 0 && log->command)
            fault_keep(log->fault, content);
        return true;
    } else if (read_keyed(content, &found) || read_tagged(content, &found)) {
        const bool is_cut = lines->unfinished && ends_too_soon(content);

        if (!merge(log, &found, sink, err))
            return false;
        if (is_cut)
            fault_keep(log->fault, "the file ends in the middle of a figure");
    } else {
        return true;
    }
    log->line = log->line ? log->line : lines->number;
    return true;
}

static bool read_time(struct lines *lines, struct sink *sink, struct error *err)
{
    struct log log = {.timing = no_timing};
    bool ok = true;

    for (const char *content; ok && (content = prefix_next_content(lines));)
        ok = read_line(&log, unglue(content), lines, sink, err);
    ok = ok && finish(&log, sink, err);
    mem_free(&log.command);
    return ok;
}

static bool recognises(const char *content)
{
    struct timing timing;

    content = unglue(content);
    return scan_after(content, "command being timed:") ||
           (scan_after(content, "real") && read_keyed(content, &timing)) ||
           read_tagged(content, &timing);
}

const struct format format_time = {"time", recognises, read_time};
