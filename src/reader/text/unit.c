#include "reader/text/unit.h"

#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

/* The first to fit wins. Letter case counts in a name of one letter, and in one marked with "!". */
static const struct {
    const char *names;
    struct unit unit;
} units[] = {
    {"ns nsec nsecs nanoseconds", {"s", 1e-9}},
    {"us usec usecs microseconds \u00b5s \u03bcs \\xb5s", {"s", 1e-6}},
    {"ms msec msecs milliseconds", {"s", 1e-3}},
    {"s S sec secs seconds", {"s", 1}},
    {"m min minutes", {"s", 60}},
    {"h", {"s", 3600}},
    {"B bytes", {"B", 1}},
    {"kB", {"B", 1e3}},
    {"MB", {"B", 1e6}},
    {"GB", {"B", 1e9}},
    {"KiB", {"B", 0x1p10}},
    {"MiB", {"B", 0x1p20}},
    {"GiB", {"B", 0x1p30}},
    {"B/s bytes/s", {"B/s", 1}},
    {"!KBps !kBps", {"B/s", 1e3}},
    {"!MBps", {"B/s", 1e6}},
    {"!GBps", {"B/s", 1e9}},
    {"bit/s bits/s", {"B/s", 1.0 / 8}},
    {"!Kb/s kbit/s kbits/s kbps", {"B/s", 1e3 / 8}},
    {"!Mb/s Mbit/s Mbits/s Mbps", {"B/s", 1e6 / 8}},
    {"!Gb/s Gbit/s Gbits/s Gbps", {"B/s", 1e9 / 8}},
    {"kB/s", {"B/s", 1e3}},
    {"MB/s", {"B/s", 1e6}},
    {"GB/s", {"B/s", 1e9}},
    {"KiB/s", {"B/s", 0x1p10}},
    {"MiB/s", {"B/s", 0x1p20}},
    {"GiB/s", {"B/s", 0x1p30}},
    {"1/s /s ops/s req/s tps qps iops rps fps pps", {"1/s", 1}},
    {"kops/s kpps", {"1/s", 1e3}},
    {"Mops/s Mpps", {"1/s", 1e6}},
    {"k K", {"", 1e3}},
    {"M", {"", 1e6}},
    {"G", {"", 1e9}},
    {"%", {"%", 1}},
    {"cycles", {"cycles", 1}},
};

const struct unit *unit_find(const char *name)
{
    const char *slash = strrchr(name, '/');
    const bool per_second = slash && (!strcasecmp(slash, "/sec") || !strcasecmp(slash, "/second"));
    const size_t size = per_second ? (size_t)(slash - name) + strlen("/s") : strlen(name);

    for (size_t i = 0; size > 0 && i < COUNT_OF(units); i++) {
        for (const char *word = units[i].names; *word; word += strspn(word, " ")) {
            const bool is_exact = *word == '!' || size == 1;

            word += *word == '!';
            if (strcspn(word, " ") == size &&
                (is_exact ? strncmp : strncasecmp)(word, name, size) == 0)
                return &units[i].unit;
            word += strcspn(word, " ");
        }
    }
    return NULL;
}
