#include "report/numbers.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

/* Outside this range, digits give way to an exponent. */
#define LARGEST_PLAIN 1e15
#define SMALLEST_PLAIN 1e-6

enum { MOST_DECIMALS = 9 };

struct snippet say(const char *fmt, ...)
{
    struct snippet out;
    va_list args;

    va_start(args, fmt);
    vsnprintf(out.text, sizeof out.text, fmt, args);
    va_end(args);
    return out;
}

static int decimals_for(double value, int digits)
{
    if (value == 0 || !isfinite(value))
        return 0;
    return (int)fmin(fmax(digits - 1 - floor(log10(fabs(value))), 0), MOST_DECIMALS);
}

struct snippet say_number(double value, int digits)
{
    if (!isfinite(value))
        return say("-");
    if (fabs(value) >= LARGEST_PLAIN || (value != 0 && fabs(value) < SMALLEST_PLAIN))
        return say("%.*g", digits, value);
    return say("%.*f", decimals_for(value, digits), value + 0.0);
}

struct snippet say_signed(double value, int decimals)
{
    const double rounded = verdict_round(value, decimals);

    if (!isfinite(value))
        return say("-");
    if (fabs(value) >= LARGEST_PLAIN)
        return say("%+.3g", value);
    return say(rounded == 0 ? "%.*f" : "%+.*f", decimals, rounded);
}

struct snippet say_percent(double value, int decimals)
{
    return say("%s%s", say_signed(value, decimals).text, isfinite(value) ? "%" : "");
}

struct snippet say_cost(const struct judgement *judgement)
{
    return say_percent(judgement->cost.defined ? judgement->cost.value : NAN, judgement->decimals);
}

struct snippet say_interval(const struct judgement *judgement)
{
    if (!judgement->cost.has_interval)
        return (struct snippet){""};
    return say("%s to %s", say_percent(judgement->cost.low, judgement->decimals).text,
               say_percent(judgement->cost.high, judgement->decimals).text);
}

struct snippet say_cost_and_interval(const struct judgement *judgement)
{
    if (!judgement->cost.has_interval)
        return say_cost(judgement);
    return say("%s (%s)", say_cost(judgement).text, say_interval(judgement).text);
}

struct snippet say_ratio(const struct judgement *judgement)
{
    const double ratio = 1 + judgement->cost.value / 100;

    if (!judgement->cost.defined)
        return say("-");
    return ratio < 0.1 || ratio >= 100 ? say_number(ratio, 3) : say("%.2f", ratio);
}

bool unit_scales(const char *unit)
{
    return text_equal(unit, "s") || text_equal(unit, "B");
}

struct scale scale_for(const char *unit, double magnitude)
{
    static const struct scale seconds[] = {{1, "s"}, {1e3, "ms"}, {1e6, "us"}, {1e9, "ns"}};
    static const struct scale bytes[] = {
        {0x1p-30, "GiB"}, {0x1p-20, "MiB"}, {0x1p-10, "KiB"}, {1, "B"}};
    const struct scale *scales = text_equal(unit, "s") ? seconds : bytes;
    size_t i = 0;

    if (!unit_scales(unit) || magnitude == 0)
        return (struct scale){1, unit};
    while (i + 1 < COUNT_OF(seconds) && fabs(magnitude) * scales[i].factor < 1)
        i++;
    return scales[i];
}

/* Whether the printed digits would put zero on another side of the interval. */
static bool hides_sign(const struct estimate *change, struct scale scale)
{
    const double value = verdict_round(change->value * scale.factor, scale.decimals);
    const double reach = verdict_round(estimate_half_width(change) * scale.factor, scale.decimals);
    const double nearer = change->low > 0 ? change->low : change->high;

    if (!change->has_interval || (change->low <= 0 && change->high >= 0))
        return false;
    return verdict_round(nearer * scale.factor, scale.decimals) == 0 || fabs(value) <= reach;
}

struct scale scale_showing_sign(struct scale scale, const struct estimate *change)
{
    while (scale.decimals < MOST_DECIMALS && hides_sign(change, scale))
        scale.decimals++;
    return scale;
}

struct scale scale_for_changes(const char *unit, const struct estimate *const *changes,
                               size_t count)
{
    double size = 0, reach = 0, finest = INFINITY;

    for (size_t i = 0; i < count; i++) {
        size = fmax(size, fabs(changes[i]->value));
        reach = fmax(reach, estimate_half_width(changes[i]));
        if (estimate_half_width(changes[i]) > 0)
            finest = fmin(finest, estimate_half_width(changes[i]));
    }
    struct scale scale = scale_for(unit, fmax(size, reach));
    const int most = decimals_for(fmax(size, reach) * scale.factor, 4);

    scale.decimals =
        reach > 0 ? decimals_for(reach * scale.factor, 2) : decimals_for(size * scale.factor, 3);
    if (decimals_for(finest * scale.factor, 1) > scale.decimals)
        scale.decimals = decimals_for(finest * scale.factor, 1);
    scale.decimals = scale.decimals < most ? scale.decimals : most;
    for (size_t i = 0; i < count; i++)
        scale = scale_showing_sign(scale, changes[i]);
    return scale;
}

struct scale scale_for_split(const struct cpu_breakdown *split)
{
    const struct estimate *changes[] = {&split->user->difference, &split->sys->difference,
                                        split->wall ? &split->wall->difference : &split->waiting,
                                        &split->waiting};

    return scale_for_changes("s", changes, COUNT_OF(changes));
}

static struct snippet with_unit(struct snippet number, const char *unit)
{
    if (!*unit || text_equal(number.text, "-"))
        return number;
    if (text_equal(unit, "1/s"))
        return say("%s/s", number.text);
    return say("%s %.40s", number.text, unit);
}

struct snippet say_value(double value, struct scale scale)
{
    return with_unit(say_number(value * scale.factor, 4), scale.unit);
}

struct snippet say_change(const struct estimate *change, struct scale scale)
{
    return with_unit(
        say_signed(change->defined ? change->value * scale.factor : NAN, scale.decimals),
        scale.unit);
}

struct snippet say_change_interval(const struct estimate *change, struct scale scale)
{
    if (!change->has_interval)
        return (struct snippet){""};
    return with_unit(say("%s to %s", say_signed(change->low * scale.factor, scale.decimals).text,
                         say_signed(change->high * scale.factor, scale.decimals).text),
                     scale.unit);
}

struct snippet say_change_and_reach(const struct estimate *change, struct scale scale,
                                    const char *plus_minus)
{
    const struct snippet reach =
        say_signed(estimate_half_width(change) * scale.factor, scale.decimals);

    if (!change->has_interval)
        return say_change(change, scale);
    return say("%s %s %s", say_change(change, scale).text, plus_minus,
               reach.text + (*reach.text == '+'));
}

struct snippet say_level_interval(const struct estimate *level, struct scale scale)
{
    if (!level->has_interval)
        return say("%s", "");
    return say("%s to %s", say_value(level->low, scale).text, say_value(level->high, scale).text);
}
