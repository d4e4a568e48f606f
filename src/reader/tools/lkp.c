/* The comparison in a mail of the kernel test robot (LKP). Each commit is a variant and each table
 * a case. It prints only means, and only those that changed. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "reader/bounds.h"
#include "reader/index.h"
#include "reader/patterns/result.h"
#include "reader/prefix.h"
#include "reader/table/naming.h"
#include "reader/text/scan.h"

/* These watched the machine while the benchmark ran. */
#define MONITORS                                                                                 \
    "boot-time cpuidle dmesg interrupts iostat kmsg latency_stats lock_stat meminfo mpstat "     \
    "numa-meminfo numa-numastat numa-vmstat pagetypeinfo perf-c2c perf-profile perf-sched "      \
    "perf-stat pmeter proc-vmstat sched_debug slabinfo softirqs syscalls time turbostat uptime " \
    "vmstat"
#define SETTINGS_OF_THE_BUILD "compiler kconfig rootfs ucode cpufreq_governor"

struct row {
    struct metric metric;
    enum direction_source direction;
    struct strlist values;
    size_t line;
};

struct mail {
    struct sink *sink;
    struct strmap headlines; /* for each metric that the text names, "higher" or "lower" */
    struct strmap params;
    struct strlist commits; /* empty outside a table */
    VEC(struct row) rows;
    struct index seen; /* a mail may show a row twice: in an excerpt, and in full */
    char *previous;
    bool is_encoded;
    struct buf decoded;
};

static void read_headline(struct mail *mail, const char *content)
{
    struct captures found;
    const bool name_is_last =
        pattern_match("{*}noticed a {change}% {kind} of {name}", content, &found);

    if (mail->headlines.count >= MOST_METRICS ||
        (!name_is_last &&
         !pattern_match("| testcase: change | {}: {name} {change}% {kind}", content, &found)))
        return;

    SCOPED(mem_free) char *name = capture_text(&found.items[name_is_last ? 2 : 0]);
    const bool fell = *found.items[name_is_last ? 0 : 1].text == '-';
    const char *kind = found.items[name_is_last ? 1 : 2].text;
    const bool is_worse = scan_after(kind, "regression") != NULL;
    if (is_worse || scan_after(kind, "improvement"))
        strmap_set(&mail->headlines, name, fell == is_worse ? "higher" : "lower");
}

/* "mode/nr_task/test/testcase:" stands above "process/100%/poll2/will-it-scale". */
static void read_settings(struct mail *mail, const char *content)
{
    SCOPED(strlist_release) struct strlist names = {0};
    SCOPED(strlist_release) struct strlist values = {0};

    strlist_split(&names, mail->previous, "/: ");
    strlist_split(&values, content, "/");
    strmap_release(&mail->params);
    if (names.count != values.count || names.count > MOST_COLUMNS)
        strmap_set(&mail->params, "settings", content);
    for (size_t i = 0;
         names.count == values.count && names.count <= MOST_COLUMNS && i < names.count; i++) {
        if (!name_is_among(names.items[i], SETTINGS_OF_THE_BUILD))
            strmap_set(&mail->params, names.items[i], text_trim(values.items[i]));
    }
}

static enum direction_source find_direction(const struct mail *mail, struct metric *metric)
{
    const char *headline = strmap_get(&mail->headlines, metric->name);

    metric->better = BETTER_HIGHER;
    if (headline) {
        metric->better = text_equal(headline, "higher") ? BETTER_HIGHER : BETTER_LOWER;
        return DIRECTION_STATED;
    }
    if (text_ends(metric->name, ".workload") ||
        name_tells_direction(metric->name + strcspn(metric->name, "."), "", &metric->better))
        return DIRECTION_FROM_NAME;
    metric->better = BETTER_LOWER;
    return DIRECTION_ASSUMED;
}

static bool is_result(const struct mail *mail, const char *name)
{
    SCOPED(mem_free) char *source = text_copy_n(name, strcspn(name, "."));

    return strmap_get(&mail->headlines, name) ||
           (name[strlen(source)] && !pattern_match("<>", name, NULL) &&
            !name_is_among(source, MONITORS) && !scan_find(name, ".time.") &&
            !text_ends(name, "_idle"));
}

/* "120000 ± 3%  -20.0%  96000 ± 2%  NAME": a change has a sign or a percent mark. */
static void read_row(struct mail *mail, const char *content, size_t line)
{
    SCOPED(strlist_release) struct strlist words = {0};
    struct row row = {.line = line};

    strlist_split(&words, content, " \t");

    const char *name = words.items[words.count - 1];
    const bool has_change =
        pattern_match("{*} +<>", content, NULL) || pattern_match("{*} -<>", content, NULL);

    if (!is_result(mail, name) || mail->rows.count >= MOST_METRICS)
        return;
    for (size_t i = 0; i + 1 < words.count; i++) {
        if (pattern_match("<>$", words.items[i], NULL))
            strlist_add(&row.values, words.items[i]);
    }
    if (row.values.count != mail->commits.count || text_ends(name, "=")) {
        SCOPED(mem_free)
        char *message = text_format("line %zu is wrapped, or lacks a figure for some commit", line);

        if (has_change) /* or else it is part of a plot */
            mail->sink->warn(mail->sink, "skipped-row", message);
        strlist_release(&row.values);
        return;
    }
    row.metric = metric_copy(&(struct metric){name, ""});
    row.direction = find_direction(mail, &row.metric);
    *VEC_ADD(&mail->rows) = row;
}

/* What the mail names; or else a rate; and last the shares of a histogram. */
static unsigned rank_of(const struct row *row)
{
    const char *name = row->metric.name;

    return 8U * (row->direction == DIRECTION_STATED) +
           4U * (row->direction != DIRECTION_ASSUMED && !text_ends(name, "%")) +
           2U * (row->metric.better == BETTER_HIGHER) + !text_ends(name, ".workload");
}

static bool take_row(struct mail *mail, const struct row *row, struct error *err)
{
    bool ok = true;

    for (size_t i = 0; ok && i < row->values.count; i++) {
        SCOPED(result_release) struct result result = result_start("lkp", row->line, mail->sink);
        SCOPED(buf_release) struct buf key = {0};
        const uint32_t before = mail->seen.count;

        key_add(&key, row->metric.name);
        key_add(&key, mail->commits.items[i]);
        key_add(&key, row->values.items[i]);
        key_add_map(&key, &mail->params);
        if (index_intern(&mail->seen, &key) != before)
            continue;
        result.run.label = mail->commits.items[i];
        result.run.label_kind = "variant";
        result.run.direction = row->direction;
        strmap_merge(&result.run.params, &mail->params);
        result_add(&result, &row->metric, row->values.items[i], "");
        ok = row->metric.primary ? result_finish(&result, err)
                                 : mail->sink->take(mail->sink, &result.run, err);
    }
    return ok;
}

static bool end_table(struct mail *mail, bool ok, struct error *err)
{
    struct row *rows = mail->rows.items, *best = rows;

    for (size_t i = 1; i < mail->rows.count; i++)
        best = rank_of(&rows[i]) > rank_of(best) ? &rows[i] : best;
    for (size_t i = 0; i < mail->rows.count; i++)
        rows[i].metric.primary = &rows[i] == best;
    for (size_t i = 0; i < mail->rows.count; i++) {
        mail->sink->warn(mail->sink, "summary-only",
                         "the robot prints only the means of its runs, which count as one each");
        ok = ok && take_row(mail, &rows[i], err);
        metric_release(&rows[i].metric);
        strlist_release(&rows[i].values);
    }
    mail->rows.count = 0;
    strlist_release(&mail->commits);
    return ok;
}

/* The first column is narrower than the others, and cuts a commit's id shorter. */
static void name_commits(struct mail *mail)
{
    strlist_split(&mail->commits, mail->previous, " \t");
    for (size_t i = 0; i < mail->commits.count; i++) {
        if (strspn(mail->commits.items[i], "0123456789abcdefABCDEF") >= 16)
            mail->commits.items[i][12] = '\0';
    }
}

/* A mail that is saved raw may be quoted-printable, which wraps each row in the middle. */
static const char *next_content(struct mail *mail, struct lines *lines)
{
    const char *line = prefix_next_line(lines);

    if (!line)
        return NULL;
    if (scan_after(line, "content-transfer-encoding:"))
        mail->is_encoded = scan_find(line, "quoted-printable") != NULL;
    if (!mail->is_encoded)
        return scan_content(line);
    buf_truncate(&mail->decoded, 0);
    while (line && *line && mail->decoded.size < MOST_LINE_BYTES) {
        if (text_equal(line, "=")) {
            line = prefix_next_line(lines);
        } else if (*line == '=' && strspn(line + 1, "0123456789ABCDEF") >= 2) {
            const long byte = strtol((char[]){line[1], line[2], '\0'}, NULL, 16);

            /* No figure or name needs more than ASCII. */
            buf_putc(&mail->decoded, (char)(byte >= ' ' && byte <= '~' ? byte : ' '));
            line += 3;
        } else {
            buf_putc(&mail->decoded, *line++);
        }
    }
    return scan_content(buf_str(&mail->decoded));
}

static bool read_lkp(struct lines *lines, struct sink *sink, struct error *err)
{
    struct mail mail = {.sink = sink, .previous = text_copy("")};
    bool ok = true;

    for (const char *content; ok && (content = next_content(&mail, lines));) {
        if (!*content)
            continue;
        if (scan_find(mail.previous, "testcase") && pattern_match("{}/{}:$", mail.previous, NULL)) {
            ok = end_table(&mail, ok, err);
            read_settings(&mail, content);
        } else if (pattern_match("---------------- ----", content, NULL)) {
            ok = end_table(&mail, ok, err);
            name_commits(&mail);
        } else if (mail.commits.count > 1 && pattern_match("<> ", content, NULL)) {
            read_row(&mail, content, lines->number);
        } else {
            read_headline(&mail, content);
        }
        text_assign(&mail.previous, content);
    }
    ok = end_table(&mail, ok, err);
    strmap_release(&mail.headlines);
    strmap_release(&mail.params);
    index_release(&mail.seen);
    mem_free(&mail.rows.items);
    mem_free(&mail.previous);
    buf_release(&mail.decoded);
    return ok;
}

const struct format format_lkp = {
    "lkp",
    .read = read_lkp,
    .marks = PATTERNS("%stddev %change %stddev", "%stddev change %stddev"),
    .holds_variants = true,
};
