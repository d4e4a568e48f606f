#include "cli/duration.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "cli/console.h"
#include "report/format/json_values.h"
#include "report/numbers.h"

/* Stand in for a trial that only a run can time. */
static const double examples_s[] = {0.1, 1, 10, 60, 600};

static struct snippet say_time(double seconds)
{
    SCOPED(buf_release) struct buf text = {0};

    format_duration(&text, seconds);
    return say("%s", buf_str(&text));
}

/* No estimate is good to a tenth of a second. */
static struct snippet say_about(double seconds)
{
    return say_time(fmax(round(seconds), 1));
}

/* A budget answers the question even where the trials' length is open, if they are short. */
static bool has_answer(const struct forecast *forecast)
{
    return !forecast->has_open_trials || forecast->fills_budget;
}

static void add_sentence(struct buf *out, const struct buf *sentence)
{
    buf_puts(out, "  ");
    console_wrap(out, 2, buf_str(sentence));
}

static void describe_total(struct buf *out, const struct forecast_ground *ground,
                           const struct forecast *forecast)
{
    if (!has_answer(forecast)) {
        buf_puts(out, "That depends on the length of a trial, and a dry run times none.");
        return;
    }
    buf_printf(out, "About %s", say_about(forecast->seconds).text);
    if (forecast->has_open_trials) {
        buf_puts(out, ", as the budget allows, or less if the precision is met. It takes longer if "
                      "the fewest rounds do, and a dry run times no trial.");
        return;
    }
    buf_printf(out, ": %u round%s of %s", forecast->rounds, plural(forecast->rounds),
               say_time(forecast->round_s).text);
    if (forecast->fills_budget)
        buf_puts(out, ", as the budget allows");
    if (forecast->exceeds_budget)
        buf_printf(out, ", which is the fewest, and over the budget of %s",
                   say_time(ground->spec->budget_s).text);
    buf_putc(out, '.');
    if (forecast->soonest_s < forecast->seconds)
        buf_printf(out, " If the precision is met at once, %s.",
                   say_about(forecast->soonest_s).text);
}

static void write_examples(struct buf *out, const struct forecast_ground *ground,
                           bool only_over_budget)
{
    for (size_t i = 0; i < COUNT_OF(examples_s); i++) {
        const struct forecast one = forecast_make(ground, examples_s[i]);

        if (only_over_budget && !one.exceeds_budget)
            continue;
        buf_printf(out, "    if a trial takes %-6s  about %s", say_time(examples_s[i]).text,
                   say_about(one.seconds).text);
        if (!ground->spec->rounds || one.rounds < ground->spec->rounds)
            buf_printf(out, ", for %s%u round%s", one.soonest_s < one.seconds ? "up to " : "",
                       one.rounds, plural(one.rounds));
        buf_putc(out, '\n');
    }
}

static void list_grounds(const struct forecast *forecast, struct strlist *out)
{
    if (forecast->boot_source == BOOTS_MEASURED)
        strlist_addf(out, "the boot just made, which took %s", say_time(forecast->boot_s).text);
    if (forecast->boot_source == BOOTS_ASSUMED)
        strlist_addf(out, "a guess of %s for each of %zu boots", say_time(forecast->boot_s).text,
                     forecast->boots);
    if (forecast->has_known_trials)
        strlist_add(out, "the length that built-in workloads give their trials");
    strlist_add(out, "a machine that is otherwise idle");
}

static void write_list(struct buf *out, const char *lead, const struct strlist *items)
{
    SCOPED(buf_release) struct buf text = {0};

    buf_puts(&text, lead);
    strlist_join(&text, items, "; ");
    buf_putc(&text, '.');
    if (items->count)
        add_sentence(out, &text);
}

void duration_write(struct buf *out, const struct forecast_ground *ground)
{
    const struct forecast forecast = forecast_make(ground, examples_s[0]);
    SCOPED(strlist_release) struct strlist grounds = {0}, omissions = {0};
    SCOPED(buf_release) struct buf total = {0};

    describe_total(&total, ground, &forecast);
    add_sentence(out, &total);
    if (forecast.has_open_trials)
        write_examples(out, ground, forecast.fills_budget);
    list_grounds(&forecast, &grounds);
    write_list(out, "It rests on: ", &grounds);
    forecast_omissions(ground, &omissions);
    write_list(out, "Not known, and left out: ", &omissions);
}

static json_t *json_seconds(bool is_known, double seconds)
{
    return is_known ? json_real(round(10 * seconds) / 10) : json_null();
}

json_t *duration_json(const struct forecast_ground *ground)
{
    const struct forecast forecast = forecast_make(ground, examples_s[0]);
    const bool is_fixed = !forecast.has_open_trials;
    SCOPED(strlist_release) struct strlist grounds = {0}, omissions = {0};
    json_t *examples = json_array();

    for (size_t i = 0; !is_fixed && i < COUNT_OF(examples_s); i++) {
        const struct forecast one = forecast_make(ground, examples_s[i]);

        json_array_append_new(examples, json_pack("{sf so sI}", "trial_s", examples_s[i], "seconds",
                                                  json_seconds(true, one.seconds), "rounds",
                                                  (json_int_t)one.rounds));
    }
    list_grounds(&forecast, &grounds);
    forecast_omissions(ground, &omissions);
    return json_pack("{so so so so so so}", "seconds",
                     json_seconds(has_answer(&forecast), forecast.seconds), "soonest_s",
                     json_seconds(is_fixed, forecast.soonest_s), "rounds",
                     is_fixed ? json_integer(forecast.rounds) : json_null(), "by_trial", examples,
                     "rests_on", json_of_list(&grounds), "left_out", json_of_list(&omissions));
}
