#include "target/paused_clocks.h"

#include <math.h>

#include "base/clock.h"

#define FIRST_PAUSE_S 0.1
#define TSC_GAUGE_S 0.02

enum { MOST_PAUSES = 6 }; /* each twice as long as the last */

struct guest_clocks {
    double monotonic_s;
    int64_t tsc;
};

static bool read_clocks(struct link *link, struct guest_clocks *out, struct error *err)
{
    SCOPED(message_release) struct message request = link_request("clocks");
    SCOPED(message_release) struct message reply = {0};

    if (!link_call(link, &request, LINK_QUICK_S, &reply, err))
        return false;
    *out = (struct guest_clocks){message_real(&reply, "monotonic"), message_int(&reply, "tsc")};
    return true;
}

static bool gauge_tsc(struct link *link, double *tick_s, struct error *err)
{
    struct guest_clocks first, last;

    if (!read_clocks(link, &first, err) || !clock_sleep(TSC_GAUGE_S, err) ||
        !read_clocks(link, &last, err))
        return false;
    if (last.tsc > first.tsc)
        *tick_s = (last.monotonic_s - first.monotonic_s) / (double)(last.tsc - first.tsc);
    return true;
}

static bool time_pause(struct target *sibling, struct link *link, double pause_s, double tick_s,
                       struct pause_timing *out, struct error *err)
{
    const struct sibling_ops *ops = sibling->ops->siblings;
    const double began = clock_now();
    struct guest_clocks before, after;

    if (!read_clocks(link, &before, err) || !ops->set_paused(sibling, true, err))
        return false;
    const double stopped = clock_now();
    const bool slept = clock_sleep(pause_s, err);
    const double paused_s = clock_now() - stopped;
    if (!ops->set_paused(sibling, false, err) || !slept || !read_clocks(link, &after, err))
        return false;
    *out = (struct pause_timing){.paused_s = paused_s,
                                 .unpaused_s = clock_now() - began - paused_s,
                                 .monotonic_s = after.monotonic_s - before.monotonic_s,
                                 .tsc_s = (double)(after.tsc - before.tsc) * tick_s};
    return true;
}

enum pause_verdict paused_clocks_judge(const struct pause_timing *timing)
{
    /* A clock that stood still cannot have moved further than the guest was let run. The margin
     * is for a coarse clock, and for the TSC's gauged rate. */
    const double most_s = timing->unpaused_s + 0.05 * timing->paused_s;

    if (timing->monotonic_s < 0 || timing->monotonic_s > most_s)
        return PAUSE_SEEN_BY_CLOCK;
    if (timing->tsc_s < 0 || timing->tsc_s > most_s)
        return PAUSE_SEEN_BY_TSC;
    /* On a busy host the replies take so long that a running clock would pass too. */
    return fmax(timing->monotonic_s, timing->tsc_s) < timing->paused_s / 2 ? PAUSE_HIDDEN
                                                                           : PAUSE_TOO_SHORT;
}

bool paused_clocks_check(struct target *sibling, struct link *link, bool with_tsc,
                         const char **why_not, struct error *err)
{
    static const char *const reasons[] = {
        [PAUSE_HIDDEN] = NULL,
        [PAUSE_TOO_SHORT] = "a guest answers too slowly to show that a pause stops its clocks",
        [PAUSE_SEEN_BY_CLOCK] = "a guest's clock does not stand still while it is paused",
        [PAUSE_SEEN_BY_TSC] = "a guest's TSC does not stand still while it is paused",
    };
    enum pause_verdict verdict = PAUSE_TOO_SHORT;
    double tick_s = 0;

    if (with_tsc && !gauge_tsc(link, &tick_s, err))
        return false;
    for (int i = 0; i < MOST_PAUSES && verdict == PAUSE_TOO_SHORT; i++) {
        struct pause_timing timing;

        if (!time_pause(sibling, link, ldexp(FIRST_PAUSE_S, i), tick_s, &timing, err))
            return false;
        verdict = paused_clocks_judge(&timing);
    }
    *why_not = reasons[verdict];
    return true;
}
