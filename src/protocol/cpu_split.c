#include "protocol/cpu_split.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"

void cpu_split_add(struct cpu_split *sum, const struct cpu_split *more)
{
    sum->capacity_s += more->capacity_s;
    sum->own_s += more->own_s;
    sum->foreign_s += more->foreign_s;
    sum->unseen_s += more->unseen_s;
    sum->stretches += more->stretches;
    /* A running vote: a name that has over half of the time always wins it. */
    sum->busiest_s += text_equal(sum->busiest, more->busiest) ? more->busiest_s : -more->busiest_s;
    if (sum->busiest_s < 0) {
        sum->busiest_s = -sum->busiest_s;
        memcpy(sum->busiest, more->busiest, sizeof sum->busiest);
    }
}

double cpu_split_foreign_s(const struct cpu_split *split)
{
    /* Rounding adds up as a random walk; sampling errs in proportion. */
    const double rounding_s = 0.025, sampling = 0.1;
    const double beyond_s = split->unseen_s - sampling * (split->own_s + split->foreign_s);
    const bool is_real =
        beyond_s > 0 && beyond_s * beyond_s > rounding_s * rounding_s * split->stretches;

    return split->foreign_s + (is_real ? split->unseen_s : 0);
}

void cpu_split_name_busiest(const struct cpu_split *split, struct buf *out)
{
    if (!*split->busiest || split->foreign_s < cpu_split_foreign_s(split) / 10)
        return;
    buf_puts(out, ", most of all '");
    text_printable(out, split->busiest, false);
    buf_putc(out, '\'');
}

void wire_add_cpu_split(struct message *message, const struct cpu_split *split)
{
    message_add_real(message, "cpu-capacity", split->capacity_s);
    message_add_real(message, "cpu-own", split->own_s);
    message_add_real(message, "cpu-foreign", split->foreign_s);
    message_add_real(message, "cpu-unseen", split->unseen_s);
    message_add_real(message, "cpu-busiest", split->busiest_s);
    message_add(message, "busiest", split->busiest);
}

struct cpu_split wire_take_cpu_split(const struct message *message)
{
    const char *busiest = message_text(message, "busiest");
    struct cpu_split split = {.capacity_s = message_real(message, "cpu-capacity"),
                              .own_s = message_real(message, "cpu-own"),
                              .foreign_s = message_real(message, "cpu-foreign"),
                              .unseen_s = message_real(message, "cpu-unseen"),
                              .busiest_s = message_real(message, "cpu-busiest"),
                              .stretches = busiest != NULL};

    snprintf(split.busiest, sizeof split.busiest, "%s", busiest ? busiest : "");
    return split;
}
