#include "target/rest.h"

#include <math.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/units.h"
#include "link/files.h"
#include "protocol/cpu_split.h"

enum { LEASE_RENEWAL_S = 10 };

static bool idle(struct link *link, double seconds, struct error *err)
{
    struct remote_info unused;

    for (const double end = clock_now() + seconds; clock_now() < end;) {
        if (!clock_sleep(fmin(end - clock_now(), LEASE_RENEWAL_S), err) ||
            !link_stat(link, "/", &unused, err))
            return false;
    }
    return true;
}

static bool watch(struct link *link, double seconds, struct cpu_split *out, struct error *err)
{
    SCOPED(message_release) struct message request = link_request("watch-idle");
    SCOPED(message_release) struct message reply = {0};

    message_add_real(&request, "seconds", seconds);
    if (!link_call(link, &request, seconds + LINK_QUICK_S, &reply, err))
        return false;
    *out = wire_take_cpu_split(&reply);
    return true;
}

/* Housekeeping never stops: allow it a twentieth of one CPU, and a little of each. */
static bool is_at_rest(const struct cpu_split *split, double seconds)
{
    return cpu_split_foreign_s(split) <= 0.05 * seconds + 0.002 * split->capacity_s;
}

static char *describe_unrest(const struct cpu_split *split, double waited_s)
{
    struct buf text = {0};

    buf_puts(&text, "The machine had not come to rest ");
    format_duration(&text, waited_s);
    buf_puts(&text, " after a boot, and was measured while other tasks ran");
    cpu_split_name_busiest(split, &text);
    buf_puts(&text, ". Stop them, or give them time with --settle.");
    return buf_take(&text);
}

bool rest_await(struct target *target, struct link *link, const struct rest_wait *wait,
                struct error *err)
{
    struct cpu_split last, all = {0};

    text_assign(&target->unrest, NULL);
    if (!idle(link, wait->idle_s, err))
        return false;
    const double deadline = clock_now() + wait->most_s;
    do {
        if (!watch(link, wait->quiet_s, &last, err))
            return false;
        if (is_at_rest(&last, wait->quiet_s))
            return true;
        cpu_split_add(&all, &last);
    } while (clock_now() < deadline);
    target->unrest = describe_unrest(&all, wait->idle_s + wait->most_s);
    return true;
}
