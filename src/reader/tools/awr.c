/* The Load Profile of an Oracle AWR or Statspack report, as text or HTML: a whole report, the block
 * alone, or one line for each run with an optional label at its end. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "reader/prefix.h"
#include "reader/text/number.h"
#include "reader/text/scan.h"
#include "reader/tools/tool.h"

enum figure { LOGICAL_READS, DB_TIME, DB_CPU, PHYSICAL_READS, FIGURE_COUNT };

static const struct key {
    const char *words;
    enum figure figure;
} keys[] = {
    {"db time (s) :", DB_TIME},
    {"db cpu (s) :", DB_CPU},
    {"logical read (blocks) :", LOGICAL_READS},
    {"logical reads :", LOGICAL_READS},
    {"physical read (blocks) :", PHYSICAL_READS},
    {"physical reads :", PHYSICAL_READS},
};

struct profile {
    size_t line; /* 0 until it has a heading or a figure */
    double figures[FIGURE_COUNT];
};

static struct profile no_profile(void)
{
    return (struct profile){0, {NAN, NAN, NAN, NAN}};
}

/* With one decimal, 1.0 against 1.0 does not show that nothing changed. */
static void add_load(struct run *run, const char *name, double value)
{
    const struct metric metric = {
        .name = name,
        .unit = "s/s",
        .can_be_zero = true,
        .resolution_pct = value > 0 ? 100 * 0.1 / value : 0,
    };

    if (!isnan(value))
        readings_add(&run->readings, &metric, value);
}

static bool finish(struct profile *profile, const char *label, struct sink *sink, struct error *err)
{
    const struct profile done = *profile;
    SCOPED(run_release) struct run run = run_start("awr", done.line);

    *profile = no_profile();
    if (!done.line)
        return true;
    if (isnan(done.figures[LOGICAL_READS])) {
        sink->reject(sink, done.line, "its load profile has no logical reads");
        return true;
    }
    run.label = label;
    run.label_kind = "variant";
    run_add_rate(&run, "logical_reads", "blocks/s", done.figures[LOGICAL_READS]);
    add_load(&run, "db_time", done.figures[DB_TIME]);
    add_load(&run, "db_cpu", done.figures[DB_CPU]);
    run_add_amount(&run, "physical_reads", "blocks/s", done.figures[PHYSICAL_READS]);
    /* A session that never idles adds one second of DB time to each second. */
    if (!isnan(done.figures[DB_TIME]))
        strmap_setf(&run.params, "sessions", "%.0f", fmax(1, round(done.figures[DB_TIME])));
    return run_finish_rated(&run, "logical_reads", false, sink, err);
}

/* Reads "KEY: number" and moves *cursor past it. */
static const struct key *scan_figure(const char **cursor, double *value)
{
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *rest = scan_after(*cursor, keys[i].words);

        if (rest && number_scan(&rest, LONE_AS_IN_ENGLISH, value)) {
            *cursor = rest + strspn(rest, " \t");
            return &keys[i];
        }
    }
    return NULL;
}

/* Past the "awr.txt:" that grep puts in front. */
static const char *skip_file_name(const char *content)
{
    const size_t size = strcspn(content, ": \t");

    return content[size] == ':' ? scan_content(content + size + 1) : content;
}

static char *without_tags(char *line)
{
    char *out = line;
    bool in_tag = false;

    if (*scan_content(line) != '<')
        return line;
    for (const char *c = line; *c; c++) {
        if (*c == '<' || *c == '>') {
            in_tag = *c == '<';
            *out++ = ' ';
        } else if (!in_tag) {
            *out++ = *c;
        }
    }
    *out = '\0';
    return line;
}

/* What follows the last figure, unless it is the block's further columns. */
static char *label_of(const char *rest)
{
    SCOPED(strlist_release) struct strlist words = {0};
    SCOPED(buf_release) struct buf label = {0};

    strlist_split(&words, rest, " \t");
    strlist_join(&label, &words, " ");
    return words.count > 0 ? buf_take(&label) : NULL;
}

static bool read_figures(struct profile *profile, const char *content, const struct lines *lines,
                         struct sink *sink, struct error *err)
{
    struct profile found = no_profile();
    size_t count = 0;
    double value;

    for (const struct key *key; (key = scan_figure(&content, &value)); count++)
        found.figures[key->figure] = value;
    /* Each figure has a decimal place: without one, the last of a file was cut. */
    if (count > 0 && lines->unfinished && strchr(".,", *content) &&
        isdigit((unsigned char)content[-1]) &&
        (*content || (content[-2] != '.' && content[-3] != '.'))) {
        sink->reject(sink, lines->number, "the file ends in the middle of a figure");
        *profile = no_profile();
        return true;
    }
    if (count > 1) {
        SCOPED(mem_free) char *label = label_of(content);

        found.line = lines->number;
        if (isnan(profile->figures[LOGICAL_READS]) && isnan(profile->figures[DB_TIME]))
            *profile = no_profile();
        return finish(profile, NULL, sink, err) && finish(&found, label, sink, err);
    }
    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        if (isnan(found.figures[i]))
            continue;
        if (!isnan(profile->figures[i]) && !finish(profile, NULL, sink, err))
            return false;
        profile->figures[i] = found.figures[i];
        profile->line = profile->line ? profile->line : lines->number;
    }
    return true;
}

static bool is_heading(const char *content)
{
    const char *rest = scan_after(content, "load profile");

    return rest && (!*rest || scan_after(rest, "per second"));
}

static bool read_awr(struct lines *lines, struct sink *sink, struct error *err)
{
    struct profile profile = no_profile();
    bool in_other_section = false;

    for (char *line; (line = prefix_next_line(lines));) {
        const char *content = skip_file_name(scan_content(without_tags(line)));
        const bool begins = is_heading(content);

        if (begins || scan_after(content, "instance efficiency")) {
            if (!finish(&profile, NULL, sink, err))
                return false;
            in_other_section = !begins;
            profile.line = begins ? lines->number : 0;
        } else if (!in_other_section && !read_figures(&profile, content, lines, sink, err)) {
            return false;
        }
    }
    return finish(&profile, NULL, sink, err);
}

static bool recognises(const char *content)
{
    double value;

    if (*content == '<')
        return scan_find(content, ">db time (s) :") || scan_find(content, ">logical reads :");
    content = skip_file_name(content);
    return scan_after(content, "workload repository report for") ||
           scan_after(content, "statspack report for") ||
           scan_after(content, "load profile per second") || scan_figure(&content, &value);
}

const struct format format_awr = {"awr", recognises, read_awr};
