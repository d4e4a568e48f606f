/* The text of `go test -bench`: a name, a count of iterations, and pairs of a value and a unit. */
#include <string.h>

#include "base/text.h"
#include "reader/patterns/grammar.h"
#include "reader/prefix.h"
#include "reader/text/scan.h"

enum { MOST_WORDS = 200 };

struct log {
    struct sink *sink;
    char *package;
    char *name; /* whose figures are yet to come, since what a benchmark prints comes between */
    size_t name_line;
};

static void drop_name(struct log *log)
{
    if (log->name)
        log->sink->reject(log->sink, log->name_line, "the benchmark gave no result");
    text_assign(&log->name, NULL);
}

/* "BenchmarkPipe/size=8-4" ran with GOMAXPROCS=4, and stays one name: "size-4" would look alike. */
static void describe(const struct log *log, struct run *run)
{
    if (log->package)
        strmap_set(&run->params, "package", log->package);
    strmap_set(&run->params, "test", log->name + strlen("Benchmark"));
}

static void add_pair(struct result *known, struct result *unknown, const char *value,
                     const char *unit)
{
    static const struct metric time = LEADING_TIME("time_per_op");
    static const struct metric bandwidth = SIDE_RATE("bandwidth", "MB/s");
    const bool is_rate = text_ends(unit, "/s") || text_ends(unit, "/sec");
    const struct metric own = {unit, "", is_rate ? BETTER_HIGHER : BETTER_LOWER,
                               .can_be_zero = true};

    if (pattern_match("ns/op$", unit, NULL))
        result_add(known, &time, value, "ns");
    else if (pattern_match("mb/s$", unit, NULL))
        result_add(known, &bandwidth, value, "");
    else if (is_rate || text_equal(unit, "B/op") || text_equal(unit, "allocs/op"))
        result_add(known, &own, value, "");
    else
        result_add(unknown, &own, value, "");
}

static bool read_figures(struct log *log, const char *text, size_t line, struct error *err)
{
    SCOPED(result_release) struct result known = result_start("go", line, log->sink);
    SCOPED(result_release) struct result unknown = result_start("go", line, log->sink);
    SCOPED(strlist_release) struct strlist words = {0};

    strlist_split(&words, text, " \t");
    for (size_t i = 1; i + 1 < words.count && i < MOST_WORDS; i += 2)
        add_pair(&known, &unknown, words.items[i], words.items[i + 1]);
    describe(log, &known.run);
    describe(log, &unknown.run);
    unknown.run.direction = DIRECTION_ASSUMED;
    text_assign(&log->name, NULL);
    if (!readings_primary(&known.run.readings))
        fault_keep(known.fault, "it has no ns/op");
    return result_finish(&known, err) &&
           (known.fault[0] || log->sink->take(log->sink, &unknown.run, err));
}

static bool read_line(struct log *log, const char *content, size_t line, struct error *err)
{
    const char *package = scan_after(content, "pkg:");
    const size_t size = strcspn(content, " \t");

    if (package) {
        text_assign(&log->package, package);
        text_trim(log->package);
    } else if (scan_after(content, "--- fail:") || scan_after(content, "panic:")) {
        text_assign(&log->name, NULL);
        log->sink->reject(log->sink, line, content);
    } else if (scan_after(content, "--- skip:")) {
        text_assign(&log->name, NULL);
    } else if (scan_after(content, "benchmark") && size > strlen("Benchmark") && content[size] &&
               (content[size + strspn(content + size, " ")] == '\t' ||
                pattern_match(" <> <> ", content + size, NULL))) {
        drop_name(log);
        log->name = text_copy_n(content, size);
        log->name_line = line;
        content += size + strspn(content + size, " \t");
    }
    return !log->name || !pattern_match("{#} <> {}/", content, NULL) ||
           read_figures(log, content, line, err);
}

static bool read_go(struct lines *lines, struct sink *sink, struct error *err)
{
    struct log log = {.sink = sink};
    bool ok = true;

    for (const char *content; ok && (content = prefix_next_content(lines));)
        ok = read_line(&log, content, lines->number, err);
    drop_name(&log);
    mem_free(&log.package);
    return ok;
}

const struct format format_go = {
    "go",
    .read = read_go,
    .marks = PATTERNS("benchmark{} {#} <> ns/op", "goarch: {}$"),
};
