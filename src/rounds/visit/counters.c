#include "rounds/visit/counters.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdlib.h>

#include "base/text.h"
#include "protocol/count.h"

#define READ_MISSES(cache) \
    ((cache) | PERF_COUNT_HW_CACHE_OP_READ << 8 | PERF_COUNT_HW_CACHE_RESULT_MISS << 16)

/* A counter that ran for less of the time than this says too little about the rest. */
static const double least_running = 0.05;

static const struct kind {
    const char *name;
    uint32_t type;
    uint64_t config;
} kinds[] = {
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"dtlb_misses", PERF_TYPE_HW_CACHE, READ_MISSES(PERF_COUNT_HW_CACHE_DTLB)},
    {"itlb_misses", PERF_TYPE_HW_CACHE, READ_MISSES(PERF_COUNT_HW_CACHE_ITLB)},
    {"branch_misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {"faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
};

static const char *const sides[] = {COUNT_USER_SIDE, COUNT_KERNEL_SIDE};

static bool is_in_use(const struct kind *kind)
{
    return (kind->type == PERF_TYPE_SOFTWARE) == text_equal(getenv(COUNTERS_VARIABLE), "software");
}

static void add_option(const char *name, const struct kind *kind, const char *side,
                       struct strlist *argv)
{
    strlist_add(argv, COUNT_EVENT_OPTION);
    strlist_addf(argv, "%s:%" PRIu32 ":%" PRIu64 ":%s", name, kind->type, kind->config, side);
}

void counters_add_options(const struct strlist *only, struct strlist *argv)
{
    for (const struct kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        for (size_t side = 0; is_in_use(kind) && side < COUNT_OF(sides); side++) {
            SCOPED(mem_free) char *name = text_format("%s_%s", kind->name, sides[side]);

            if (!only || strlist_find(only, name, NULL))
                add_option(name, kind, sides[side], argv);
        }
    }
}

void counters_add_kernel_events(const struct readings *readings, struct strlist *argv)
{
    static const struct kind events[] = {
        {"context_switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES},
        {"page_faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    };

    for (const struct kind *event = events; event < events + COUNT_OF(events); event++)
        if (!readings_find(readings, event->name))
            add_option(event->name, event, COUNT_BOTH_SIDES, argv);
}

static void add_names(const char *report, struct strlist *out)
{
    SCOPED(strlist_release) struct strlist lines = {0};

    strlist_split(&lines, report, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        SCOPED(strlist_release) struct strlist halves = {0};

        strlist_split(&halves, lines.items[i], ":");
        if (halves.count == 2)
            strlist_add(out, halves.items[0]);
    }
}

int counters_refusal(const char *report, const char *name)
{
    SCOPED(mem_free) char *line = text_field(report, name);

    if (!line)
        return ENODATA;
    return line[0] == '-' ? (int)strtol(line + 1, NULL, 10) : 0;
}

/* False where the counter has no figure. */
static bool read_scaled(const char *report, const char *name, double *out)
{
    SCOPED(mem_free) char *line = text_field(report, name);
    char *at = line;

    if (!line || line[0] == '-')
        return false;
    const double count = (double)strtoull(at, &at, 10);
    const double enabled = (double)strtoull(at, &at, 10);
    const double running = (double)strtoull(at, &at, 10);

    if (running == 0 || running < least_running * enabled)
        return false;
    *out = count * enabled / running;
    return true;
}

/* Some hypervisors let a counter open, and never count. No program runs in no cycles. */
static bool counts_nothing(const char *report)
{
    double cycles;

    return read_scaled(report, "cycles_" COUNT_USER_SIDE, &cycles) && cycles == 0;
}

void counters_read(const char *report, const char *overhead, double units, struct readings *out)
{
    SCOPED(strlist_release) struct strlist names = {0};

    if (units > 0 && !counts_nothing(report))
        add_names(report, &names);
    for (size_t i = 0; i < names.count; i++) {
        const struct metric metric = {.name = names.items[i], .unit = "", .can_be_zero = true};
        double count, fixed = 0;

        if (!readings_find(out, metric.name) && read_scaled(report, metric.name, &count) &&
            (!overhead || read_scaled(overhead, metric.name, &fixed)))
            readings_add(out, &metric, count > fixed ? (count - fixed) / units : 0);
    }
}

void counters_find_working(const char *report, struct strlist *out, struct notes *notes)
{
    SCOPED(strlist_release) struct strlist names = {0};
    SCOPED(buf_release) struct buf missing = {0};
    bool forbidden = false;

    add_names(report, &names);
    for (size_t i = 0; i < names.count && !counts_nothing(report); i++) {
        const int refusal = counters_refusal(report, names.items[i]);

        forbidden = forbidden || refusal == EACCES || refusal == EPERM;
        if (refusal)
            buf_printf(&missing, "%s%s", missing.size ? ", " : "", names.items[i]);
        else
            strlist_add(out, names.items[i]);
    }
    const char *why = forbidden ? "this user may not read them (see kernel.perf_event_paranoid)"
                                : "this machine does not have them";

    if (out->count == 0)
        notes_add(notes, "no-counters", "No hardware counters were read: %s.", why);
    else if (missing.size)
        notes_add(notes, "no-counters", "Some hardware counters were not read (%s): %s.",
                  buf_str(&missing), why);
}
