/* Where a value lies along a chart, and where the ticks are. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "report/numbers.h"

enum { AXIS_MOST_TICKS = 12 };

struct axis {
    double low, high;
    bool logarithmic;
    double ticks[AXIS_MOST_TICKS];
    size_t tick_count;
    int decimals; /* that tell the ticks apart */
};

/* Widened to round numbers. */
struct axis axis_linear(double low, double high);
/* For values above zero, with a tick at 1. */
struct axis axis_of_ratios(double low, double high);
/* In percent of its length. */
double axis_place(const struct axis *axis, double value);
/* "250k" */
struct snippet axis_label(const struct axis *axis, size_t tick);
