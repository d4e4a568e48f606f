/* hackbench, from rt-tests, and its older forms. It does not say whether it used pipes. */
#include "reader/patterns/grammar.h"

static const struct rule rules[] = {
    {"running in {mode} mode with {groups} groups using {fds} file", RULE_BEGINS},
    {"running with {groups#}*{fds#} (==", RULE_BEGINS},
    {"each sender will pass {messages} messages of {size} bytes"},
    {"time:<wall s>$"},
    {"signal <> caught", RULE_FAILS},
    {"{*}(error: ", RULE_FAILS},
    {0},
};

static const struct metric metrics[] = {LEADING_TIME("wall"), {0}};

static const struct grammar grammar = {"hackbench", rules, metrics};

static bool read_hackbench(struct lines *lines, struct sink *sink, struct error *err)
{
    return grammar_read(&grammar, lines, sink, err);
}

const struct format format_hackbench = {
    "hackbench",
    .read = read_hackbench,
    .marks = PATTERNS("running in {} mode with <> groups", "running with <>*<> (=="),
    .fixed_work = PATTERNS("running"),
};
