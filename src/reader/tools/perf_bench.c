/* `perf bench`: sched, syscall, mem, futex and epoll. */
#include "reader/patterns/grammar.h"

static const struct rule rules[] = {
    {"# running '{test}' benchmark", RULE_BEGINS},
    {"# running {test} benchmark", RULE_BEGINS},
    {"# executed {loops} pipe operations between two {mode}"},
    {"# executed {loops} "},
    {"# <> sender and receiver {mode} per group"},
    {"# {groups#} groups =="},
    {"<cycles_per_byte> cycles/byte"},
    {"# function '{function}'"},
    {"# copying {size} bytes"},
    {"<bandwidth ?>$", RULE_FOLLOWS},
    {"run summary [pid <>]: {threads#} threads{*} for {seconds#} secs"},
    {"run summary [pid <>]: {*} {threads#} threads"},
    {"total time:<wall s> [sec]"},
    {"<time_per_op us> usecs/op$"},
    {"averaged <ops> operations/sec"},
    {"averaged <adds> add operations"},
    {"wokeup <> of <> threads in <latency ms> ms"},
    {"requeued <> of <> threads in <latency ms> ms"},
    {"avg per-thread latency ({*}) in <latency ms> ms"},
    {0},
};

static const struct metric metrics[] = {
    LEADING_TIME("time_per_op"),
    LEADING_TIME("wall"),
    LEADING_TIME("latency"),
    LEADING_RATE("ops", "1/s"),
    LEADING_RATE("adds", ""),
    LEADING_RATE("bandwidth", "MiB/s"),
    {"cycles_per_byte", "", BETTER_LOWER, .primary = true},
    {0},
};

/* The printed rate has the locale's grouping, in which 53.750 is no fraction. */
static void settle(struct result *result)
{
    const struct reading *time = readings_find(&result->run.readings, "time_per_op");

    if (time && time->value > 0)
        run_add_rate(&result->run, "ops", "1/s", 1 / time->value);
}

static const struct grammar grammar = {
    "perf-bench",     rules, metrics, .remedy = "ktoll reads sched, syscall, mem, futex and epoll",
    .settle = settle,
};

static bool read_perf_bench(struct lines *lines, struct sink *sink, struct error *err)
{
    return grammar_read(&grammar, lines, sink, err);
}

const struct format format_perf_bench = {
    "perf-bench",
    .read = read_perf_bench,
    .marks = PATTERNS("# running {}/{} benchmark"),
    .fixed_work = PATTERNS("# running {}sched/", "# running {}syscall/"),
};
