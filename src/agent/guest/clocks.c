/* The clocks that a pause of the guest must stop: see target/paused_clocks.h. */
#include "agent/operations.h"

#include "base/clock.h"

static int64_t read_tsc(void)
{
#ifdef __x86_64__
    return (int64_t)__builtin_ia32_rdtsc();
#else
    return 0;
#endif
}

bool op_clocks(struct agent *agent, const struct message *request, struct message *reply,
               struct error *err)
{
    const double together_s = 50e-6;
    int tries_left = 100;
    double now;
    int64_t tsc;

    (void)agent, (void)request, (void)err;
    do {
        now = clock_now();
        tsc = read_tsc();
    } while (clock_now() - now > together_s && --tries_left > 0);
    message_add_real(reply, "monotonic", now);
    message_add_int(reply, "tsc", tsc);
    return true;
}
