#include "reader/text/unit.h"

#include <string.h>
#include <strings.h>

#include "base/memory.h"

static const struct unit units[] = {
    {"ns", "s", 1e-9},
    {"nsec", "s", 1e-9},
    {"us", "s", 1e-6},
    {"usec", "s", 1e-6},
    {"\u00b5s", "s", 1e-6},
    {"\u03bcs", "s", 1e-6},
    {"\\xb5s", "s", 1e-6}, /* the micro sign as a stray byte */
    {"ms", "s", 1e-3},
    {"msec", "s", 1e-3},
    {"s", "s", 1},
    {"S", "s", 1},
    {"sec", "s", 1},
    {"secs", "s", 1},
    {"seconds", "s", 1},
    {"m", "s", 60},
    {"min", "s", 60},
    {"minutes", "s", 60},
    {"h", "s", 3600},
    {"nsecs", "s", 1e-9},
    {"usecs", "s", 1e-6},
    {"msecs", "s", 1e-3},
    {"nanoseconds", "s", 1e-9},
    {"microseconds", "s", 1e-6},
    {"milliseconds", "s", 1e-3},
    {"B", "B", 1},
    {"bytes", "B", 1},
    {"kB", "B", 1e3},
    {"MB", "B", 1e6},
    {"GB", "B", 1e9},
    {"KiB", "B", 0x1p10},
    {"MiB", "B", 0x1p20},
    {"GiB", "B", 0x1p30},
    {"B/s", "B/s", 1},
    {"kB/s", "B/s", 1e3},
    {"MB/s", "B/s", 1e6},
    {"GB/s", "B/s", 1e9},
    {"KiB/s", "B/s", 0x1p10},
    {"MiB/s", "B/s", 0x1p20},
    {"GiB/s", "B/s", 0x1p30},
    {"kbit/s", "B/s", 1e3 / 8},
    {"Mbit/s", "B/s", 1e6 / 8},
    {"Gbit/s", "B/s", 1e9 / 8},
    {"kbps", "B/s", 1e3 / 8},
    {"Mbps", "B/s", 1e6 / 8},
    {"Gbps", "B/s", 1e9 / 8},
    {"1/s", "1/s", 1},
    {"/s", "1/s", 1},
    {"/sec", "1/s", 1},
    {"ops/s", "1/s", 1},
    {"req/s", "1/s", 1},
    {"tps", "1/s", 1},
    {"qps", "1/s", 1},
    {"iops", "1/s", 1},
    {"k", "", 1e3},
    {"K", "", 1e3},
    {"M", "", 1e6},
    {"G", "", 1e9},
    {"%", "%", 1},
    {"cycles", "cycles", 1},
};

/* Letter case alone tells bits from bytes. */
static const struct unit exact_units[] = {
    {"Kb/s", "B/s", 1e3 / 8}, {"Mb/s", "B/s", 1e6 / 8}, {"Gb/s", "B/s", 1e9 / 8},
    {"KBps", "B/s", 1e3},     {"kBps", "B/s", 1e3},     {"MBps", "B/s", 1e6},
    {"GBps", "B/s", 1e9},
};

const struct unit *unit_find(const char *name)
{
    for (size_t i = 0; name[0] && i < COUNT_OF(exact_units); i++) {
        if (strcmp(name, exact_units[i].name) == 0)
            return &exact_units[i];
    }
    for (size_t i = 0; name[0] && i < COUNT_OF(units); i++) {
        if ((name[1] ? strcasecmp(name, units[i].name) : strcmp(name, units[i].name)) == 0)
            return &units[i];
    }
    return NULL;
}
