#include "rounds/visit/foreign_work.h"

#define INSTRUCTION_S 1e-9 /* on the clock of a guest that counts them */

void foreign_work_add(struct foreign_work *work, const struct cpu_split *trial, double instructions)
{
    if (trial->stretches == 0)
        return;
    cpu_split_add(&work->split, trial);
    work->instructions += instructions;
}

static bool matters(const struct foreign_work *work, double foreign_s)
{
    const struct cpu_split *split = &work->split;
    const double least_s = 0.25;

    /* A count holds all of it. */
    if (work->instructions > 0)
        return foreign_s > 0.002 * work->instructions * INSTRUCTION_S;
    /* With no CPU to spare it is taken from the workload; else it only shares caches and cores. */
    const bool crowded = split->own_s + foreign_s > 0.9 * split->capacity_s;
    return foreign_s > least_s && foreign_s > (crowded ? 0.01 : 0.1) * split->capacity_s;
}

void foreign_work_note(const struct foreign_work *work, const char *workload, struct notes *notes)
{
    SCOPED(buf_release) struct buf busiest = {0};
    const double foreign_s = cpu_split_foreign_s(&work->split);

    if (!matters(work, foreign_s))
        return;
    cpu_split_name_busiest(&work->split, &busiest);
    const double whole_s =
        work->instructions > 0 ? work->split.own_s + foreign_s : work->split.capacity_s;
    notes_add(notes, "foreign-work",
              "During the trials of %s, %.1f%% of the machine's %s went to other tasks%s. %s",
              workload, 100 * foreign_s / whole_s,
              work->instructions > 0 ? "instructions" : "CPU time", buf_str(&busiest),
              work->instructions > 0 ? "The counts hold them too."
                                     : "That adds noise, and a bias if it follows a variant.");
}
