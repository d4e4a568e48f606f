/* wrk and wrk2. */
#include "reader/patterns/grammar.h"

#define MOST_BAD_SHARE 0.01

static const struct rule rules[] = {
    {"running {} test @ {}://{}/{page}", RULE_BEGINS},
    {"running {} test @", RULE_BEGINS},
    {"{threads#} threads and {connections#} connections"},
    {"thread calibration:{_paced=1}"},
    {"latency <latency_mean ?> "},
    {"50%<latency_p50 ?>$"},
    {"50.000%<latency_p50 ?>$"},
    {"99%<latency_p99 ?>$"},
    {"99.000%<latency_p99 ?>$"},
    {"{_requests#} requests in"},
    {"socket errors: connect {_connect#},read {_read#},write {_write#},timeout {_timeouts#}"},
    {"non-2xx or 3xx responses: {_bad#}"},
    {"requests/sec:<rps>"},
    {"transfer/sec:<bandwidth ?>"},
    {0},
};

static const struct metric metrics[] = {
    LEADING_RATE("rps", "1/s"), SIDE_RATE("bandwidth", "MiB/s"), SIDE_TIME("latency_mean"),
    SIDE_TIME("latency_p50"),   SIDE_TIME("latency_p99"),        {0},
};

static void settle(struct result *result)
{
    const double requests = grammar_number(result, "_requests");
    const double bad = grammar_number(result, "_bad");
    const double timeouts = grammar_number(result, "_timeouts");
    struct run *run = &result->run;

    run->units = requests;
    if (requests > 0)
        run_add_amount(run, "errors", "",
                       bad + timeouts + grammar_number(result, "_connect") +
                           grammar_number(result, "_read") + grammar_number(result, "_write"));
    /* An error page is quicker to serve than the real one, so it would pass for a gain. */
    if (requests > 0 && bad > MOST_BAD_SHARE * requests)
        fault_keep(result->fault, "more than 1% of its responses were HTTP errors");
    if (grammar_number(result, "_paced") > 0 && run_is_judged_by(run, result->sink, "rps"))
        result->sink->warn(result->sink, NOTE_CAPPED,
                           "wrk2 holds the rate fixed; use --primary latency_mean");
    if (timeouts > 0 && run_is_judged_by(run, result->sink, "latency"))
        result->sink->warn(result->sink, NOTE_CAPPED,
                           "wrk leaves requests that timed out out of its latencies; raise its "
                           "--timeout");
}

static const struct grammar grammar = {"wrk", rules, metrics, .settle = settle};

static bool read_wrk(struct lines *lines, struct sink *sink, struct error *err)
{
    return grammar_read(&grammar, lines, sink, err);
}

const struct format format_wrk = {
    "wrk",
    .read = read_wrk,
    .marks = PATTERNS("running {} test @ ", "thread stats avg stdev max"),
};
