#include "protocol/sandbox_calls.h"

#include <errno.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { SCHED_CORE = 62, COOKIE_GET = 0, COOKIE_CREATE = 1 };

int landlock_version(void)
{
    const unsigned long ask_version = 1;
    const long version = syscall(CALL_LANDLOCK_CREATE, NULL, 0UL, ask_version);

    return version < 0 ? -errno : (int)version;
}

static int on_thread(unsigned long command, pid_t thread, uint64_t *cookie)
{
    return prctl(SCHED_CORE, command, (unsigned long)thread, 0UL, cookie) < 0 ? -errno : 0;
}

int core_cookie_get(pid_t thread, uint64_t *cookie)
{
    return on_thread(COOKIE_GET, thread, cookie);
}

int core_cookie_create(void)
{
    return on_thread(COOKIE_CREATE, 0, NULL);
}
