/* netperf's stream and request/response tests, with their usual tables, -o, -O or -k. */
#include <math.h>

#include "base/text.h"
#include "reader/patterns/grammar.h"
#include "reader/text/scan.h"

static const struct rule rules[] = {
    {"migrated {test*} test from ", RULE_BEGINS},
    {"{test*} test from {*} to ", RULE_BEGINS},
    {"{test*} test to ", RULE_BEGINS},
    {"send recv size size time rate{_unit=Trans/s}"},
    {"send recv size size time {_unit} local"},
    {"bytes bytes bytes bytes secs. per sec"},
    {"<> <> {request#} {response#} <> <figure>", RULE_FOLLOWS},
    {"bytes bytes bytes bytes secs. {_unit}"},
    {"<> <> {request#} {response#} <> <figure>", RULE_FOLLOWS},
    {"bytes bytes bytes secs. {_unit}"},
    {"<> <> {size#} <> <figure>", RULE_FOLLOWS},
    /* UDP has a line for the sender, and then one for what arrived. */
    {"bytes bytes secs # # {_unit}"},
    {"<> {size#} <> <> <>", RULE_FOLLOWS},
    {"<> <> <> <figure>", RULE_FOLLOWS},
    {"throughput=<figure>"},
    {"throughput_units={_unit}"},
    {"transaction_rate=<tps>"},
    {"mean_latency=<latency_mean us>"},
    {"p99_latency=<latency_p99 us>"},
    /* -O spreads its headings over four lines, so only the last two columns can be told. */
    {"{*}throughput throughput{_last_is_throughput=1}$"},
    {"{*}<figure> {_unit}/s{_is_last=1}$"},
    {"establish_control could not", RULE_BEGINS | RULE_FAILS},
    {0},
};

static const struct column columns[] = {
    {"throughput", "<figure>$"},
    {"throughput units", "{_unit}"},
    {"transaction rate tran/s", "<tps>$", .can_lead = true},
    {"mean latency microseconds", "<latency_mean us>$", .can_lead = true},
    {"99th percentile latency microseconds", "<latency_p99 us>$"},
    {0},
};

static const struct metric metrics[] = {
    LEADING_RATE("figure", ""),
    LEADING_RATE("tps", "1/s"),
    LEADING_TIME("latency_mean"),
    SIDE_TIME("latency_p99"),
    {0},
};

/* Only the unit, which may be printed before or after it, tells what the figure is. */
static void settle(struct result *result)
{
    static const struct metric transactions = LEADING_RATE("tps", "1/s");
    static const struct metric throughput = LEADING_RATE("throughput", "Mbit/s");
    const char *unit = strmap_get(&result->run.params, "_unit");
    const char *test = strmap_get(&result->run.params, "test");
    struct readings *readings = &result->run.readings;
    const struct reading *found = readings_find(readings, "figure");

    if (!found)
        return;
    if (grammar_number(result, "_is_last") > grammar_number(result, "_last_is_throughput"))
        fault_keep(result->fault, "its columns cannot be told apart; use -o instead of -O");
    if (!unit) {
        unit = test && scan_find(test, "response") ? "Trans/s" : "10^6bits/s";
        result->sink->warn(result->sink, "unit-assumed",
                           "netperf's default unit is assumed; select throughput_units too");
    }
    const bool counts = scan_after(unit, "trans") != NULL;
    const double value = found->value * (counts ? 1 : result_factor(unit, throughput.unit));
    SCOPED(readings_release) struct readings renamed = {0};
    struct metric named = counts ? transactions : throughput;

    if (isnan(value))
        fault_keep(result->fault, "its throughput is in a unit that ktoll does not know");
    named.resolution_pct = found->metric.resolution_pct;
    readings_add(&renamed, &named, value);
    /* Beside a throughput, the transaction rate repeats it, or in a stream test is a dummy. */
    for (size_t i = 0; i < readings->count; i++) {
        const struct reading *other = &readings->items[i];

        if (other != found && !text_equal(other->metric.name, transactions.name))
            readings_add(&renamed, &other->metric, other->value);
    }
    readings_release(readings);
    *readings = renamed;
    renamed = (struct readings){0};
}

static const struct grammar grammar = {
    "netperf",
    rules,
    metrics,
    columns,
    .remedy = "use its usual table, or select throughput or mean_latency with -o or -k",
    .settle = settle,
};

static bool read_netperf(struct lines *lines, struct sink *sink, struct error *err)
{
    return grammar_read(&grammar, lines, sink, err);
}

const struct format format_netperf = {
    "netperf",
    .read = read_netperf,
    .marks = PATTERNS("migrated {*} test from ", "tcp {*} test from ", "udp {*} test from ",
                      "omni {*} test from ", "tcp {*} test to {}$", "tcp {*} test to {} ("),
};
