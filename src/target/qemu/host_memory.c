#include "target/qemu/host_memory.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"

/* What a cgroup uses now is left out, since most of that is cache, which would make way. */
static const struct {
    const char *controller; /* as /proc/self/cgroup has it, before the path */
    const char *mount, *limit;
} hierarchies[] = {
    {"::", "/sys/fs/cgroup", "memory.max"},
    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes"},
};

/* New; empty if it cannot be read. */
static char *read_text(const char *folder, const char *name)
{
    SCOPED(mem_free) char *path = text_format("%s/%s", folder, name);
    struct buf text = {0};
    struct error ignored;

    file_read(path, 1 << 16, &text, &ignored);
    return buf_take(&text);
}

/* Of the cgroup at `folder` and of those above it, which end where the mount does. */
static uint64_t least_limit(char *folder, size_t mount_size, const char *name, uint64_t least)
{
    for (;;) {
        SCOPED(mem_free) char *text = read_text(folder, name);
        const uint64_t limit = strtoull(text, NULL, 10);
        char *slash = strrchr(folder + mount_size, '/');

        if (limit > 0 && limit < least)
            least = limit;
        if (!slash)
            return least;
        *slash = '\0';
    }
}

uint64_t host_memory_available(const char *root)
{
    SCOPED(mem_free) char *summary = read_text(root, "proc/meminfo");
    SCOPED(mem_free) char *cgroups = read_text(root, "proc/self/cgroup");
    SCOPED(mem_free) char *kib = text_field(summary, "MemAvailable");
    uint64_t bytes = kib ? strtoull(kib, NULL, 10) * 1024 : 0;

    for (size_t i = 0; i < COUNT_OF(hierarchies); i++) {
        const char *path = strstr(cgroups, hierarchies[i].controller);

        if (!path)
            continue;
        path += strlen(hierarchies[i].controller);
        SCOPED(mem_free)
        char *folder =
            text_format("%s%s%.*s", root, hierarchies[i].mount, (int)strcspn(path, "\n"), path);
        bytes = least_limit(folder, strlen(root) + strlen(hierarchies[i].mount),
                            hierarchies[i].limit, bytes);
    }
    return bytes;
}

char *host_memory_small_pages(const char *root, bool is_shared)
{
    SCOPED(mem_free)
    char *path =
        text_format("sys/kernel/mm/transparent_hugepage/%senabled", is_shared ? "shmem_" : "");
    SCOPED(mem_free) char *choices = read_text(root, path);

    if (!strstr(choices, "[never]") && !strstr(choices, "[deny]"))
        return NULL;
    return text_format("The guests' memory had no huge pages on the host, so a TLB miss cost more "
                       "than in a usual virtual machine. That can overstate the cost of whatever "
                       "adds misses, as PTI does. Write '%s' to /%s.",
                       is_shared ? "advise" : "madvise", path);
}
