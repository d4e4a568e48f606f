#include "protocol/task_state.h"

#include <errno.h>
#include <sys/prctl.h>

#include "base/file.h"
#include "base/text.h"

static int ask(unsigned long control)
{
    const int answer = prctl(PR_GET_SPECULATION_CTRL, control, 0UL, 0UL, 0UL);

    return answer < 0 ? -errno : answer;
}

struct prctl_answers task_state_ask(void)
{
    return (struct prctl_answers){ask(PR_SPEC_STORE_BYPASS), ask(PR_SPEC_INDIRECT_BRANCH)};
}

void task_state_from_status(struct buf *out, const char *status_text)
{
    static const char *const keys[] = {"Speculation_Store_Bypass", "SpeculationIndirectBranch",
                                       "Seccomp", "Seccomp_filters", "NoNewPrivs"};

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        SCOPED(mem_free) char *value = text_field(status_text, keys[i]);

        if (value)
            buf_printf(out, "%s: %s\n", keys[i], value);
    }
}

void task_state_from_answers(struct buf *out, struct prctl_answers answers)
{
    buf_printf(out, "Prctl_Store_Bypass: %d\nPrctl_Indirect_Branch: %d\n", answers.store_bypass,
               answers.indirect_branch);
}

void task_state_of_self(struct buf *out)
{
    SCOPED(buf_release) struct buf status = {0};
    struct error ignored;

    if (file_read("/proc/self/status", 1 << 20, &status, &ignored))
        task_state_from_status(out, buf_str(&status));
    task_state_from_answers(out, task_state_ask());
}
