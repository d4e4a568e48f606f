/* redis-benchmark and valkey-benchmark: plain, -q and --csv. Each test is a case. */
#include "reader/patterns/grammar.h"

#define LONGEST_LATENCY_S 3.0 /* its histogram ends here */
#define CLOCK_TICK_S 0.001
#define THREADS_TICK_S 0.25 /* with --threads it notices the end only this often */

static const struct rule rules[] = {
    {"====== lpush (needed to", RULE_BEGINS | RULE_MUTES},
    {"lpush (needed to"},
    {"====== {test*} ======", RULE_BEGINS},
    {"{_requests#} requests completed in {_seconds} seconds"},
    {"{clients#} parallel clients"},
    {"{size#} bytes payload"},
    {"multi-thread: yes{_threaded=1}"},
    {"throughput summary:<rps> requests per second"},
    {"avg min p50 p95 p99 max"},
    {"<latency_mean ms> <> <latency_p50 ms> <> <latency_p99 ms> <latency_max ms>", RULE_FOLLOWS},
    {"<rps> requests per second"},
    {"{test*}: <rps> requests per second,p50=<latency_p50 ms>", RULE_BEGINS},
    {"{test*}: <rps> requests per second", RULE_BEGINS},
    {"error from server", RULE_BEGINS | RULE_FAILS},
    {"error: {*}connection", RULE_BEGINS | RULE_FAILS},
    {0},
};

static const struct column columns[] = {
    {"test", "{test*}"},
    {"rps", "<rps>$"},
    {"avg_latency_ms", "<latency_mean ms>$"},
    {"p50_latency_ms", "<latency_p50 ms>$"},
    {"p99_latency_ms", "<latency_p99 ms>$"},
    {"max_latency_ms", "<latency_max ms>$"},
    {0},
};

static const struct metric metrics[] = {
    LEADING_RATE("rps", "1/s"), SIDE_TIME("latency_mean"), SIDE_TIME("latency_p50"),
    SIDE_TIME("latency_p99"),   SIDE_TIME("latency_max"),  {0},
};

static void settle(struct result *result)
{
    struct run *run = &result->run;
    const struct reading *longest = readings_find(&run->readings, "latency_max");
    const struct reading *rate = readings_find(&run->readings, "rps");
    const double requests = grammar_number(result, "_requests");
    const double tick = grammar_number(result, "_threaded") > 0 ? THREADS_TICK_S : CLOCK_TICK_S;

    run->seconds = grammar_number(result, "_seconds");
    if (longest && longest->value >= LONGEST_LATENCY_S &&
        run_is_judged_by(run, result->sink, "latency"))
        result->sink->warn(result->sink, NOTE_CAPPED,
                           "redis-benchmark records any latency above 3 s as 3 s");
    if (rate && requests > 0)
        run->readings.items[rate - run->readings.items].metric.resolution_pct =
            100 * tick * rate->value / requests;
}

static const struct grammar grammar = {"redis-benchmark", rules, metrics, columns,
                                       .settle = settle};

static bool read_redis_benchmark(struct lines *lines, struct sink *sink, struct error *err)
{
    return grammar_read(&grammar, lines, sink, err);
}

const struct format format_redis_benchmark = {
    "redis-benchmark",
    .read = read_redis_benchmark,
    .marks = PATTERNS("<> requests completed in <> seconds", "{*}: <> requests per second",
                      "test,rps,avg_latency_ms,min_latency_ms,p50_latency_ms,p95_latency_ms,p99_"
                      "latency_ms,max_latency_ms$"),
};
