/* stress-ng's --metrics, --metrics-brief and --yaml. Each stressor is a case. */
#include "reader/patterns/grammar.h"

static const struct rule rules[] = {
    {"stress-ng: {*}] dispatching hogs: {hogs*}", RULE_BEGINS},
    {"stress-ng: {*}] unsuccessful run", RULE_FAILS},
    {"stress-ng: {*}] failed: {#}: ", RULE_FAILS},
    {"stress-ng: {*}] {}: "}, /* the columns of --vmstat and its like */
    {"stress-ng: {*}] {stressor} <> <> <> <> <ops> <ops_per_cpu_second>"},
    /* With --log-brief. */
    {"dispatching hogs: {hogs*}", RULE_BEGINS},
    {"unsuccessful run", RULE_FAILS},
    {"failed: {#}: ", RULE_FAILS},
    {"(secs) (secs) (secs) (real time)"},
    {"{stressor} <> <> <> <> <ops> <ops_per_cpu_second>", RULE_FOLLOWS | RULE_REPEATS},
    {"stress-ng-version:", RULE_BEGINS},
    {"- stressor: {stressor}"},
    {"bogo-ops-per-second-real-time:<ops>"},
    {"bogo-ops-per-second-usr-sys-time:<ops_per_cpu_second>"},
    {0},
};

static const struct metric metrics[] = {
    LEADING_RATE("ops", "1/s"),
    SIDE_RATE("ops_per_cpu_second", "1/s"),
    {0},
};

static const struct grammar grammar = {
    "stress-ng",
    rules,
    metrics,
    .remedy = "stress-ng prints one with --metrics-brief",
};

static bool read_stress_ng(struct lines *lines, struct sink *sink, struct error *err)
{
    return grammar_read(&grammar, lines, sink, err);
}

const struct format format_stress_ng = {
    "stress-ng",
    .read = read_stress_ng,
    .marks = PATTERNS("stress-ng: {*}[{#}] ", "stress-ng-version:", "stressor bogo ops real time"),
};
