#include "rounds/visit/equal_work.h"

#include <math.h>

#include "protocol/count.h"

/* A difference counts from `least` on, or from an eighth of that where one side has less than half.
 * Below lie a longer name, a figure with more digits, and one more library to load. */
static const struct {
    const char *what;
    double least;
} signs[] = {
    [WORK_OUTPUT] = {"bytes of output", 512},
    [WORK_READ] = {"bytes read", 65536},
    [WORK_WRITTEN] = {"bytes written", 16384},
    [WORK_SYSCALLS] = {"system calls", 1000},
};

static const double least_share = 0.01;

void running_mean_add(struct running_mean *running, double value)
{
    const double deviation = value - running->mean;

    running->mean += deviation / ++running->count;
    running->squares += deviation * (value - running->mean);
}

double running_mean_error(const struct running_mean *running)
{
    return running->count < 2 ? 0 : sqrt(running->squares / (running->count - 1) / running->count);
}

void work_add_trial(struct work_done *done, const struct job_usage *usage)
{
    running_mean_add(&done->signs[WORK_OUTPUT], (double)usage->output_bytes);
    running_mean_add(&done->signs[WORK_READ], (double)usage->bytes_in);
    running_mean_add(&done->signs[WORK_WRITTEN], (double)usage->bytes_out);
}

void work_add_counts(struct work_done *done, const struct readings *readings)
{
    const struct reading *calls = readings_find(readings, COUNT_SYSCALLS_NAME);

    if (calls)
        running_mean_add(&done->signs[WORK_SYSCALLS], calls->value);
}

static bool amounts_differ(enum work_sign sign, double one, double other, double share)
{
    const double gap = fabs(one - other), most = fmax(one, other);

    return gap > share * most && gap > signs[sign].least / (gap > most / 2 ? 8 : 1);
}

static bool means_differ(enum work_sign sign, const struct running_mean *one,
                         const struct running_mean *other)
{
    /* A single count has no spread to judge by, and threads wake each other more or less often. */
    const double share = one->count > 1 && other->count > 1 ? least_share : 0.25;

    return one->count && other->count && amounts_differ(sign, one->mean, other->mean, share) &&
           fabs(one->mean - other->mean) >
               4 * hypot(running_mean_error(one), running_mean_error(other));
}

bool work_note_unequal(const struct work_done *done, const struct spec *spec, uint32_t least,
                       size_t case_index, const char *case_name, struct notes *notes)
{
    for (enum work_sign sign = 0; sign < WORK_SIGN_COUNT; sign++) {
        for (size_t i = 1; i < spec->variants.count; i++) {
            const struct running_mean *first = &done[0].signs[sign], *other = &done[i].signs[sign];

            if (done[i].signs[WORK_OUTPUT].count < least || !means_differ(sign, first, other))
                continue;
            notes_add_for_case(
                notes, case_index, NOTE_UNEQUAL_WORK,
                "The variants did not do the same work in %s: %.0f %s a trial in '%s', and "
                "%.0f in '%s'. The cost compares unlike things. Give the command a fixed "
                "amount of work and no time limit, or read its own rate with --metric.",
                case_name, first->mean, signs[sign].what, spec->variants.items[0].goal.name,
                other->mean, spec->variants.items[i].goal.name);
            return true;
        }
    }
    return false;
}

bool work_is_same(const struct job_usage *one, const struct job_usage *other)
{
    return !amounts_differ(WORK_READ, (double)one->bytes_in, (double)other->bytes_in,
                           least_share) &&
           !amounts_differ(WORK_WRITTEN, (double)one->bytes_out, (double)other->bytes_out,
                           least_share);
}
