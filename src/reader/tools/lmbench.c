/* lmbench: what its programs print, as in a raw results file, and the tables of `make see`. */
#include <string.h>

#include "base/text.h"
#include "reader/patterns/grammar.h"
#include "reader/prefix.h"

static const struct rule rules[] = {
    {"{test*}: <latency us> microseconds", RULE_BEGINS},
    {"{test*} bandwidth: <bandwidth> mb/sec", RULE_BEGINS},
    {"size={size} ovr={test=Context switch}", RULE_BEGINS},
    {"{processes#} <latency us>$", RULE_FOLLOWS | RULE_REPEATS},
    {0},
};

static const struct metric metrics[] = {
    LEADING_TIME("latency"),
    LEADING_RATE("bandwidth", "MB/s"),
    {0},
};

static const struct grammar grammar = {"lmbench", rules, metrics};

/* The summary's tables in which the kernel has a part. A column "-" is no result. */
static const struct section {
    const char *heading, *tests;
    bool is_bandwidth;
} sections[] = {
    {"host os mhz null null open {} sig sig fork exec sh",
     "-,null call,null I/O,stat,open close,select TCP,signal install,signal handle,fork,exec,sh"},
    {"host os 2p/0k 2p/16k 2p/64k 8p/16k 8p/64k 16p/16k 16p/64k",
     "ctxsw 2p/0K,ctxsw 2p/16K,ctxsw 2p/64K,ctxsw 8p/16K,ctxsw 8p/64K,ctxsw 16p/16K,ctxsw 16p/64K"},
    {"host os 2p/0k pipe af udp rpc/ tcp rpc/ tcp",
     "-,pipe,AF_UNIX,UDP,RPC/UDP,TCP,RPC/TCP,TCP connect"},
    {"host os 0k file 10k file mmap prot page",
     "create 0K,delete 0K,create 10K,delete 10K,mmap,protection fault,page fault,select 100 fds"},
    {"host os pipe af tcp file mmap bcopy bcopy mem mem",
     "pipe bandwidth,AF_UNIX bandwidth,TCP bandwidth,file reread,mmap reread,bcopy libc,bcopy hand,"
     "memory read,memory write",
     true},
};

struct summary {
    struct sink *sink;
    const struct section *section; /* or NULL */
    char *ruler;                   /* its line of dashes, once that has come */
};

/* Cells may be blank, so a figure belongs to the dashes that end where it does. Those of the host
 * and the system are 0 and 1. */
static size_t column_ending_at(const char *ruler, size_t end)
{
    const char *dashes = ruler;

    for (size_t column = 0; *dashes; column++) {
        dashes += strspn(dashes, " ");
        dashes += strcspn(dashes, " ");
        if ((size_t)(dashes - ruler) + 1 >= end && (size_t)(dashes - ruler) <= end + 1)
            return column;
    }
    return SIZE_MAX;
}

/* "517." is 517, and "11.K" is 11 thousand. */
static bool read_cell(const struct summary *summary, const char *system, const char *test,
                      const char *cell, size_t line, struct error *err)
{
    SCOPED(result_release) struct result result = result_start("lmbench", line, summary->sink);
    const bool is_bandwidth = summary->section->is_bandwidth;
    int size = (int)strcspn(cell, "Kk");
    const char *exponent = cell[size] ? "e3" : "";

    size -= size > 0 && cell[size - 1] == '.';

    SCOPED(mem_free) char *number = text_format("%.*s%s", size, cell, exponent);
    result.run.label = system;
    result.run.label_kind = "system";
    strmap_set(&result.run.params, "test", test);
    result_add(&result, &metrics[is_bandwidth], number, is_bandwidth ? "" : "us");
    return result_finish(&result, err);
}

/* Past the host and the system, if only figures follow them; else NULL. */
static const char *figures_of(const char *ruler, const char *row)
{
    size_t start = strspn(ruler, "-");

    start += strspn(ruler + start, " ");
    start += strspn(ruler + start, "-");
    if (strlen(row) < start || row[start + strspn(row + start, " 0123456789.,Kk")])
        return NULL;
    return row + start;
}

static bool read_row(const struct summary *summary, const char *row, size_t line, struct error *err)
{
    SCOPED(strlist_release) struct strlist tests = {0};
    SCOPED(strlist_release) struct strlist words = {0};
    SCOPED(buf_release) struct buf system = {0};
    const char *rest = figures_of(summary->ruler, row);
    bool ok = true;

    if (!rest)
        return true;

    SCOPED(mem_free) char *head = text_copy_n(row, (size_t)(rest - row));
    strlist_split(&words, head, " ");
    strlist_join(&system, &words, " ");
    strlist_release(&words);
    strlist_split(&words, rest, " ");
    strlist_split(&tests, summary->section->tests, ",");
    for (size_t i = 0; ok && i < words.count; i++) {
        rest += strspn(rest, " ") + strlen(words.items[i]);

        const size_t column = words.count == tests.count
                                  ? i
                                  : column_ending_at(summary->ruler, (size_t)(rest - row)) - 2;
        if (column >= tests.count) {
            summary->sink->reject(summary->sink, line, "a figure stands under no column");
            break;
        }
        if (!text_equal(tests.items[column], "-"))
            ok = read_cell(summary, buf_str(&system), tests.items[column], words.items[i], line,
                           err);
    }
    return ok;
}

static const struct section *section_headed(const char *content)
{
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (pattern_match(sections[i].heading, content, NULL))
            return &sections[i];
    }
    return NULL;
}

static bool read_lmbench(struct lines *lines, struct sink *sink, struct error *err)
{
    struct summary summary = {.sink = sink};
    bool ok = true, is_summary = false;

    for (const char *content; ok && (content = prefix_next_content(lines));) {
        if (pattern_match("host os ", content, NULL) ||
            pattern_match("{*} is better", content, NULL)) {
            summary.section = section_headed(content);
            is_summary |= summary.section != NULL;
            text_assign(&summary.ruler, NULL);
        } else if (summary.section && !summary.ruler && text_starts(content, "---")) {
            text_assign(&summary.ruler, content);
        } else if (summary.ruler) {
            ok = read_row(&summary, content, lines->number, err);
        }
    }
    text_assign(&summary.ruler, NULL);
    if (is_summary)
        return ok;
    lines_rewind(lines);
    return grammar_read(&grammar, lines, sink, err);
}

const struct format format_lmbench = {
    "lmbench",
    .read = read_lmbench,
    .marks = PATTERNS("l m b e n c h ", "host os mhz null null", "host os 2p/0k", "[lmbench",
                      "simple {}: <> microseconds", "process fork+{*}: <> microseconds",
                      "signal handler {}: <> microseconds", "select on {*}: <> microseconds",
                      "pagefaults on {*}: <> microseconds", "protection fault: <> microseconds",
                      "{} latency: <> microseconds", "{} latency using {}: <> microseconds",
                      "{} connection cost{*}: <> microseconds",
                      "fcntl lock latency: ", "af_unix sock stream ", "pipe bandwidth: <> mb/sec",
                      "size={} ovr=<>", "{} <> microseconds: <> microseconds"),
};
