/* memtier_benchmark's table of totals. Of several runs (-x) only their average counts, as one. */
#include "reader/patterns/grammar.h"

static const struct rule rules[] = {
    {"[run #1] preparing benchmark client", RULE_BEGINS},
    {"{threads#} threads$"},
    {"{connections#} connections per thread"},
    {"best run results", RULE_MUTES},
    {"worst run results", RULE_MUTES},
    {"run #<> results", RULE_MUTES},
    {"aggregated average results", RULE_RESUMES},
    {"all stats", RULE_RESUMES},
    {"{*}handle error response:", RULE_FAILS},
    {0},
};

static const struct column columns[] = {
    {"type", "totals$"},
    {"ops/sec", "<ops>$"},
    {"latency", "<latency_mean ms>$"},
    {"avg. latency", "<latency_mean ms>$"},
    {"p50 latency", "<latency_p50 ms>$"},
    {"p99 latency", "<latency_p99 ms>$"},
    {"kb/sec", "<bandwidth KB>$"},
    {0},
};

static const struct metric metrics[] = {
    LEADING_RATE("ops", "1/s"), SIDE_TIME("latency_mean"),       SIDE_TIME("latency_p50"),
    SIDE_TIME("latency_p99"),   SIDE_RATE("bandwidth", "MiB/s"), {0},
};

static const struct grammar grammar = {"memtier", rules, metrics, columns,
                                       .columns_are_aligned = true};

static bool read_memtier(struct lines *lines, struct sink *sink, struct error *err)
{
    return grammar_read(&grammar, lines, sink, err);
}

const struct format format_memtier = {
    "memtier",
    .read = read_memtier,
    .marks = PATTERNS("type ops/sec {*}latency{*} kb/sec", "[run #1] preparing benchmark client"),
};
