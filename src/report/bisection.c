#include "report/bisection.h"

#include <stdlib.h>

const char *step_result_name(enum step_result result)
{
    static const char *const names[] = {
        [STEP_GOOD] = "good", [STEP_BAD] = "bad", [STEP_SKIPPED] = "skip"};

    return names[result];
}

void bisect_step_release(struct bisect_step *step)
{
    free(step->commit);
    free(step->subject);
    free(step->reason);
}

void bisection_release(struct bisection *bisection)
{
    for (size_t i = 0; i < bisection->steps.count; i++)
        bisect_step_release(&bisection->steps.items[i]);
    free(bisection->steps.items);
    free(bisection->commit);
    free(bisection->subject);
    strlist_release(&bisection->candidates);
}
