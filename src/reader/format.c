#include "reader/format.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "base/unknown.h"
#include "reader/patterns/pattern.h"
#include "reader/prefix.h"
#include "reader/text/scan.h"

/* How far into a file these are looked for, so that a long table is not slow to be told from a log.
 */
enum { MARK_LINES = 20000, PREFIX_LINES = 2000 };

static const struct format *const formats[] = {
    &format_sysbench,
    &format_pgbench,
    &format_awr,
    &format_time,
    &format_perf,
    &format_hyperfine,
    &format_fio,
    &format_hackbench,
    &format_perf_bench,
    &format_stress_ng,
    &format_will_it_scale,
    &format_lmbench,
    &format_iperf3,
    &format_netperf,
    &format_sockperf,
    &format_wrk,
    &format_redis_benchmark,
    &format_memtier,
    &format_google_benchmark,
    &format_go,
    &format_phoronix,
    &format_lkp,
    &format_table,
};

static const struct {
    const char *alias, *name;
} aliases[] = {
    {"statspack", "awr"},
    {"oracle", "awr"},
    {"slob", "awr"},
    {"load-profile", "awr"},
    {"perf", "perf-stat"},
    {"csv", "table"},
    {"tsv", "table"},
    {"markdown", "table"},
    {"wrk2", "wrk"},
    {"valkey-benchmark", "redis-benchmark"},
    {"memtier_benchmark", "memtier"},
};

struct run run_start(const char *workload, size_t line)
{
    return (struct run){
        .line = line,
        .workload = workload,
        .basis = BASIS_IMPORTED,
        .direction = DIRECTION_STATED,
    };
}

void run_release(struct run *run)
{
    strmap_release(&run->params);
    readings_release(&run->readings);
}

bool format_find(const char *name, const struct format **out, struct error *err)
{
    SCOPED(strlist_release) struct strlist known = {0};

    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (strcasecmp(name, aliases[i].alias) == 0)
            name = aliases[i].name;
    }
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (strcasecmp(name, formats[i]->name) == 0) {
            *out = formats[i];
            return true;
        }
        strlist_add(&known, formats[i]->name);
    }
    return error_unknown(err, "format", "", name, &known);
}

static bool fits_any(const char *const *patterns, const char *content)
{
    for (; patterns && *patterns; patterns++) {
        if (pattern_match(*patterns, content, NULL))
            return true;
    }
    return false;
}

/* The first tool that writes such a line; if `only` is given, no other is tried. */
static const struct format *writer_of(const char *content, size_t line, const struct format *only)
{
    for (size_t i = 0; *content && i < COUNT_OF(formats); i++) {
        const struct format *format = formats[i];

        if ((!only || format == only) &&
            (format->recognises ? format->recognises(content)
                                : line <= MARK_LINES && fits_any(format->marks, content)))
            return format;
    }
    return NULL;
}

/* Whether a tool's line stands behind the first `size` bytes of `line`. */
static bool ends_prefix(const char *line, size_t size, const struct format *only)
{
    return prefix_can_end(line, size) && writer_of(scan_content(line + size), 0, only);
}

/* The size of the shortest such prefix, or 0. */
static size_t least_prefix(const char *line, const struct format *only)
{
    for (size_t size = 1; size < PREFIX_BYTES && line[size - 1]; size++) {
        if (ends_prefix(line, size, only))
            return size;
    }
    return 0;
}

/* Takes it as lines->prefix if it stands before most lines, or unless `needs_most` before two. Two
 * different ones may be the names of variants, and to take one would drop the other's runs. */
static bool try_prefix(struct lines *lines, const char *start, size_t size, bool needs_most,
                       const struct format *only)
{
    size_t sharing = 0, others = 0;
    bool has_rival = false;

    snprintf(lines->prefix, PREFIX_BYTES, "%.*s", (int)size, start);
    lines_rewind(lines);
    for (const char *line;
         !has_rival && lines->number < PREFIX_LINES && (line = lines_next(lines));) {
        const bool shares = prefix_size_in(line, lines->prefix) > 0;

        sharing += shares;
        others += !shares && *line;
        has_rival = !shares && least_prefix(line, only) > 0;
    }
    if (has_rival || ((needs_most || sharing < 2) && sharing <= others))
        lines->prefix[0] = '\0';
    return lines->prefix[0];
}

static void learn_prefix(struct lines *lines, const struct format *only)
{
    SCOPED(mem_free) char *example = NULL;
    bool fits_whole = false;
    size_t bare = 0;

    for (const char *line;
         !example && bare < 2 && lines->number < PREFIX_LINES && (line = lines_next(lines));) {
        fits_whole = only && writer_of(scan_content(line), 0, only);
        bare += fits_whole;
        if ((!fits_whole || only->marks) && least_prefix(line, only) > 0)
            example = text_copy(line);
    }
    if (example && !fits_whole)
        try_prefix(lines, example, least_prefix(example, only), false, only);
    /* A mark that starts with a test's name cannot tell where that begins: the other lines do. */
    for (size_t size = example && fits_whole ? strnlen(example, PREFIX_BYTES) : 0; size > 0;
         size--) {
        if (ends_prefix(example, size, only) && try_prefix(lines, example, size, true, only))
            break;
    }
    lines_rewind(lines);
}

static const struct format *first_writer(struct lines *lines)
{
    const struct format *found = NULL;

    for (const char *content; (content = prefix_next_content(lines));) {
        const struct format *writer = writer_of(content, lines->number, NULL);

        if (writer && (!found || writer == &format_time || writer == &format_perf)) {
            found = writer;
            if (!fits_any(writer->fixed_work, content))
                break;
        }
    }
    lines_rewind(lines);
    return found;
}

const struct format *format_detect(struct lines *lines)
{
    const struct format *found = first_writer(lines);

    if (found)
        return found;
    learn_prefix(lines, NULL);
    return lines->prefix[0] ? first_writer(lines) : NULL;
}

bool format_read(const struct format *format, struct lines *lines, struct sink *sink,
                 struct error *err)
{
    if (!lines->prefix[0] && format != &format_table)
        learn_prefix(lines, format);
    return format->read(lines, sink, err);
}
