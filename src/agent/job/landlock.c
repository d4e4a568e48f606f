#include "agent/job/landlock.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "protocol/sandbox_calls.h"

enum { RULE_PATH_BENEATH = 1, EXECUTE_AND_READ = 1 | 4 };

struct __attribute__((packed)) path_rule {
    uint64_t allowed;
    int32_t fd;
};

/* Versions 2, 3 and 5 each added a right. Moving a file to another folder, that of version 2, is
 * refused unless the rule set knows and allows it. */
static uint64_t file_rights(int version)
{
    const int count = 13 + (version >= 2) + (version >= 3) + (version >= 5);

    return (UINT64_C(1) << count) - 1;
}

static bool allow(int ruleset, const char *path, uint64_t rights)
{
    SCOPED(fd_close) int fd = open(path, O_PATH | O_CLOEXEC);
    const struct path_rule rule = {rights, fd};

    return fd >= 0 && syscall(CALL_LANDLOCK_ADD_RULE, ruleset, RULE_PATH_BENEATH, &rule, 0) == 0;
}

static bool restrict_thread(void)
{
    const uint64_t rights = file_rights(landlock_version());
    SCOPED(fd_close) int ruleset = (int)syscall(CALL_LANDLOCK_CREATE, &rights, sizeof rights, 0);

    if (ruleset < 0 || !allow(ruleset, "/", rights))
        return false;
    /* The probes are the agent, which in a guest lies outside the root. */
    allow(ruleset, "/proc/self/exe", EXECUTE_AND_READ);
    return syscall(CALL_LANDLOCK_RESTRICT, ruleset, 0) == 0;
}

static bool can_see(const char *link)
{
    char first;

    return readlink(link, &first, 1) == 1;
}

bool landlock_apply(bool restrict_self, const char *outsider, enum domain_sign *sign)
{
    const bool saw = can_see(outsider);

    *sign = saw ? DOMAIN_NONE : DOMAIN_UNSEEN;
    if (!restrict_self)
        return true;
    if (!restrict_thread())
        return false;
    if (saw && !can_see(outsider))
        *sign = errno == EACCES ? DOMAIN_ADDED : DOMAIN_UNSEEN;
    return true;
}
