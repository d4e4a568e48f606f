#include "agent/count/threads.h"

#include <stdlib.h>

#include "agent/job/tree.h"
#include "base/file.h"
#include "base/text.h"

void threads_beneath(pid_t root, struct threads *out)
{
    SCOPED(tree_release) struct tree tree = {.root = root};

    tree_scan(&tree);
    for (size_t i = 0; i < tree.members.count; i++) {
        const struct process *process = &tree.members.items[i];
        SCOPED(mem_free) char *folder = text_format("/proc/%d/task", process->pid);
        SCOPED(strlist_release) struct strlist names = {0};
        struct error ended_meanwhile;

        if (process->state == 'Z' || !dir_list(folder, &names, &ended_meanwhile))
            continue;
        for (size_t k = 0; k < names.count; k++)
            *VEC_ADD(out) = (pid_t)strtol(names.items[k], NULL, 10);
    }
}

void threads_release(struct threads *threads)
{
    free(threads->items);
    *threads = (struct threads){0};
}
