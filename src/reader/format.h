/* What every reader does: it turns lines into runs, and hands each to a sink. */
#pragma once

#include "base/strmap.h"
#include "model/dataset.h"
#include "reader/text/lines.h"
#include "reader/text/number.h"

/* How a metric's direction is known, weakest first. */
enum direction_source {
    DIRECTION_ASSUMED,
    DIRECTION_FROM_ROW,
    DIRECTION_FROM_NAME,
    DIRECTION_STATED
};

/* One execution of a benchmark, or one value of a table. Owns `params` and `readings`. */
struct run {
    size_t line;
    /* What tells it from other runs of its case in the same file; NULL if nothing does. */
    const char *label;
    /* "variant" where the label names one outright; else what it is: "command", "column". */
    const char *label_kind;
    const char *host, *workload, *title; /* any may be NULL */
    enum basis basis;
    struct strmap params;
    struct readings readings;
    enum direction_source direction;
    uint32_t round, trial; /* as in struct sample */
    bool paired;
    const char *verification, *unseen; /* as in the CSV report; either may be NULL */
    const char *gate_doubts;           /* likewise */
    double units, seconds; /* of work done and of its duration; 0 where the tool does not say */
};

/* Empty, for a tool whose metrics have known directions. */
struct run run_start(const char *workload, size_t line);
void run_release(struct run *run);

struct table_options;

struct sink {
    /* Borrows the run. One with no readings only keeps its variant's place in the order. */
    bool (*take)(struct sink *sink, const struct run *run, struct error *err);
    /* A run that began at `line` and gave no result. */
    void (*reject)(struct sink *sink, size_t line, const char *reason);
    void (*warn)(struct sink *sink, const char *code, const char *message);
    const struct table_options *table; /* NULL outside `compare` */
    const char *primary;               /* the metric that the user chose, or NULL */
    enum decimal_mark decimal;         /* likewise */
};

/* A list of the patterns of reader/patterns/pattern.h. */
#define PATTERNS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct format {
    const char *name;
    /* True of a line that only this tool writes; it gets scan_content's result. Or NULL, and
     * `marks` are such lines. */
    bool (*recognises)(const char *content);
    bool (*read)(struct lines *lines, struct sink *sink, struct error *err);
    const char *const *marks;
    /* Marks of a fixed amount of work: if `time` or `perf stat` timed it, their figures count. */
    const char *const *fixed_work;
    bool holds_variants; /* so it cannot be the output of one trial */
};

#define FORMAT_NAMES                                                                              \
    "sysbench|pgbench|awr|time|perf-stat|hyperfine|fio|hackbench|perf-bench|stress-ng|"           \
    "will-it-scale|lmbench|iperf3|netperf|sockperf|wrk|redis-benchmark|memtier|google-benchmark|" \
    "go|phoronix|lkp|table"

extern const struct format format_sysbench, format_pgbench, format_awr, format_time, format_perf,
    format_hyperfine, format_fio, format_hackbench, format_perf_bench, format_stress_ng,
    format_will_it_scale, format_lmbench, format_iperf3, format_netperf, format_sockperf,
    format_wrk, format_redis_benchmark, format_memtier, format_google_benchmark, format_go,
    format_phoronix, format_lkp, format_table;

/* ERROR_USAGE, with the names that there are. */
bool format_find(const char *name, const struct format **out, struct error *err);
/* The first tool to recognise a line, or NULL. Rewinds `lines`. */
const struct format *format_detect(struct lines *lines);
/* Reads `lines` from their start, behind any prefix that a logger gave them. */
bool format_read(const struct format *format, struct lines *lines, struct sink *sink,
                 struct error *err);
