/* will-it-scale: what one of its programs prints with -s, and the CSV of its runtest.py. */
#include "reader/patterns/grammar.h"

static const struct rule rules[] = {
    {"testcase:{test*}", RULE_BEGINS},
    {"average:<ops>$"},
    {"0,0,"}, /* the origin of its graphs */
    /* Told to run one mode alone, it prints 0 and 0.00 for the other. */
    {"{tasks#},0,0.00,{mode=threads}<ops #>,"},
    {"{tasks#},{mode=processes}<ops #>,{},0,0.00,"},
    {0},
};

static const struct column columns[] = {
    {"tasks", "{tasks#}$"},
    {"processes", "{mode=processes}<ops>$"},
    {"threads", "{mode=threads}<ops>$"},
    {0},
};

static const struct metric metrics[] = {LEADING_RATE("ops", "1/s"), {0}};

static const struct grammar grammar = {
    "will-it-scale",
    rules,
    metrics,
    columns,
    .remedy = "will-it-scale prints its average only with -s",
};

static bool read_will_it_scale(struct lines *lines, struct sink *sink, struct error *err)
{
    return grammar_read(&grammar, lines, sink, err);
}

const struct format format_will_it_scale = {
    "will-it-scale",
    .read = read_will_it_scale,
    .marks = PATTERNS("min:<> max:<> total:<>",
                      "tasks,processes,processes_idle,threads,threads_idle,linear$"),
};
