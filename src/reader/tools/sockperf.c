/* sockperf's client: ping-pong, under-load and throughput. */
#include "reader/patterns/grammar.h"

static const struct rule rules[] = {
    {"sockperf: == version", RULE_BEGINS},
    {"[<>] ip = {} port =<> # {protocol}"},
    {"sockperf: summary: latency is {latency=one-way}<latency_mean ?>"},
    {"sockperf: summary: round trip is {latency=round-trip}<latency_mean ?>"},
    {"sockperf: ---> percentile 50.000 =<latency_p50 us>"},
    {"sockperf: ---> percentile 99.000 =<latency_p99 us>"},
    {"sockperf: summary: message rate is <messages> [msg/sec]"},
    {"sockperf: error", RULE_FAILS},
    {"sockperf: no messages were received", RULE_FAILS},
    {0},
};

static const struct metric metrics[] = {
    LEADING_TIME("latency_mean"),
    LEADING_RATE("messages", "1/s"),
    SIDE_TIME("latency_p50"),
    SIDE_TIME("latency_p99"),
    {0},
};

static const struct grammar grammar = {"sockperf", rules, metrics};

static bool read_sockperf(struct lines *lines, struct sink *sink, struct error *err)
{
    return grammar_read(&grammar, lines, sink, err);
}

const struct format format_sockperf = {
    "sockperf",
    .read = read_sockperf,
    .marks = PATTERNS("sockperf: == version", "sockperf: summary:"),
};
