/* netperf's stream and request/response tests, with their usual tables, -o or -k. */
#include <math.h>

#include "reader/patterns/grammar.h"
#include "reader/text/scan.h"

static const struct rule rules[] = {
    {"migrated {test*} test from ", RULE_BEGINS},
    {"{test*} test from {*} to ", RULE_BEGINS},
    {"{test*} test to ", RULE_BEGINS},
    {"bytes bytes bytes bytes secs. per sec{_unit=Trans/s}"},
    {"<> <> {request#} {response#} <> <figure>", RULE_FOLLOWS},
    {"bytes bytes bytes secs. {_unit}"},
    {"<> <> {size#} <> <figure>", RULE_FOLLOWS},
    /* UDP has a line for the sender, and then one for what arrived. */
    {"bytes bytes secs # # {_unit}"},
    {"<> {size#} <> <> <>", RULE_FOLLOWS},
    {"<> <> <> <figure>", RULE_FOLLOWS},
    {"throughput=<figure>"},
    {"throughput_units={_unit}"},
    {"mean_latency=<latency_mean us>"},
    {"p99_latency=<latency_p99 us>"},
    {0},
};

static const struct column columns[] = {
    {"throughput", "<figure>$"},
    {"throughput units", "{_unit}"},
    {"mean latency microseconds", "<latency_mean us>$"},
    {"99th percentile latency microseconds", "<latency_p99 us>$"},
    {0},
};

static const struct metric metrics[] = {
    LEADING_RATE("figure", ""),
    SIDE_TIME("latency_mean"),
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
    if (!unit) {
        unit = test && scan_find(test, "response") ? "Trans/s" : "10^6bits/s";
        result->sink->warn(result->sink, "unit-assumed",
                           "netperf's default unit is assumed; select throughput_units too");
    }
    const bool counts = scan_after(unit, "trans") != NULL;
    struct reading *figure = &readings->items[found - readings->items];
    struct metric named = counts ? transactions : throughput;

    figure->value *= counts ? 1 : result_factor(unit, named.unit);
    if (isnan(figure->value))
        fault_keep(result->fault, "its throughput is in a unit that ktoll does not know");
    named.resolution_pct = figure->metric.resolution_pct;
    metric_release(&figure->metric);
    figure->metric = metric_copy(&named);
}

static const struct grammar grammar = {
    "netperf",
    rules,
    metrics,
    columns,
    .remedy = "ktoll reads its usual tables, and throughput from -o or -k",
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
