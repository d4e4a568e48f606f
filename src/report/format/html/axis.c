#include "report/format/html/axis.h"

#include <math.h>

enum { STEPS = 4 };

/* Keeps spans and ticks finite, whatever the samples are. */
#define FARTHEST 1e300

struct axis axis_linear(double low, double high)
{
    low = fmin(fmax(low, -FARTHEST), FARTHEST);
    high = fmin(fmax(high, -FARTHEST), FARTHEST);
    if (!(high - low > fmax(fabs(high) * 1e-9, 1 / FARTHEST))) {
        const double margin = fabs(high) > 1 / FARTHEST ? fabs(high) / 10 : 1;

        low -= margin;
        high += margin;
    }
    const double rough = (high - low) / STEPS, decade = pow(10, floor(log10(rough)));
    const double share = rough / decade;
    const double step = decade * (share <= 1 ? 1 : share <= 2 ? 2 : share <= 5 ? 5 : 10);
    const double first = floor(low / step), last = ceil(high / step);
    struct axis axis = {first * step, last * step,
                        .decimals = (int)fmin(fmax(0, -floor(log10(step) + 1e-9)), 12)};

    for (int i = 0; i <= last - first && i < AXIS_MOST_TICKS; i++)
        axis.ticks[axis.tick_count++] = (first + i) * step;
    return axis;
}

struct axis axis_of_ratios(double low, double high)
{
    struct axis axis = {fmin(fmax(low, 1e-9), 1) / 1.05, fmin(fmax(high, 1), 1e12) * 1.05, true};
    const double doublings = log2(axis.high / axis.low);
    const double base = doublings <= STEPS + 1 ? 2 : pow(10, ceil(doublings / log2(10) / STEPS));
    const int first = (int)ceil(log(axis.low) / log(base));

    for (int i = first; pow(base, i) <= axis.high && axis.tick_count < AXIS_MOST_TICKS; i++)
        axis.ticks[axis.tick_count++] = pow(base, i);
    return axis;
}

double axis_place(const struct axis *axis, double value)
{
    value = fmin(fmax(value, axis->low), axis->high);
    if (axis->logarithmic)
        return 100 * log(value / axis->low) / log(axis->high / axis->low);
    return 100 * (value - axis->low) / (axis->high - axis->low);
}

struct snippet axis_label(const struct axis *axis, size_t tick)
{
    const double value = axis->ticks[tick], top = fmax(fabs(axis->low), fabs(axis->high));

    if (value == 0 || top >= 1e12 || top < 1e-4)
        return say("%g", value + 0.0);
    if (top >= 1e4)
        return top >= 1e9   ? say("%gG", value / 1e9)
               : top >= 1e6 ? say("%gM", value / 1e6)
                            : say("%gk", value / 1e3);
    return say("%.*f", axis->decimals, value);
}
