#include "agent/count/threads.h"

#include <stdlib.h>

#include "agent/job/tree.h"
#include "base/file.h"
#include "base/text.h"

void threads_of(pid_t process, struct threads *out)
{
    SCOPED(mem_free) char *folder = text_format("/proc/%d/task", process);
    SCOPED(strlist_release) struct strlist names = {0};
    struct error ended_meanwhile;

    dir_list(folder, &names, &ended_meanwhile);
    for (size_t i = 0; i < names.count; i++)
        *VEC_ADD(out) = (pid_t)strtol(names.items[i], NULL, 10);
}

void threads_beneath(pid_t root, struct threads *out)
{
    SCOPED(tree_release) struct tree tree = {.root = root};

    tree_scan(&tree);
    for (size_t i = 0; i < tree.members.count; i++) {
        if (tree.members.items[i].state != 'Z')
            threads_of(tree.members.items[i].pid, out);
    }
}

void threads_release(struct threads *threads)
{
    free(threads->items);
    *threads = (struct threads){0};
}
