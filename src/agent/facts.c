#include "agent/facts.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"

char *facts_boot_id(void)
{
    SCOPED(buf_release) struct buf text = {0};
    struct error ignored;

    buf_reserve(&text, 0);
    file_read("/proc/sys/kernel/random/boot_id", 64, &text, &ignored);
    return text_copy(text_trim(text.data));
}

struct machine_time facts_machine_time(void)
{
    enum { USER, NICE, SYSTEM, IDLE, IOWAIT, COLUMNS };
    static int fd = -1;
    char line[256] = "";
    char *at = line + sizeof "cpu";
    double ticks[COLUMNS];

    if (fd < 0)
        fd = open("/proc/stat", O_RDONLY | O_CLOEXEC);
    if (pread(fd, line, sizeof line - 1, 0) <= 0)
        return (struct machine_time){0};
    for (size_t column = 0; column < COLUMNS; column++)
        ticks[column] = (double)strtoull(at, &at, 10);
    const double per_second = (double)sysconf(_SC_CLK_TCK);

    return (struct machine_time){(ticks[USER] + ticks[NICE] + ticks[SYSTEM]) / per_second,
                                 ticks[IOWAIT] / per_second};
}

const cpu_set_t *facts_cpus(void)
{
    static cpu_set_t cpus;
    static bool known;

    if (!known)
        sched_getaffinity(0, sizeof cpus, &cpus);
    known = true;
    return &cpus;
}

void facts_pin_agent(const char *job_cpus)
{
    cpu_set_t cpus = *facts_cpus();
    struct error ignored;

    if (job_cpus)
        parse_cpus(job_cpus, &cpus, &ignored);
    const size_t last = cpus_last(&cpus);
    CPU_ZERO(&cpus);
    CPU_SET(last, &cpus);
    sched_setaffinity(0, sizeof cpus, &cpus);
}

void facts_unpin_agent(void)
{
    sched_setaffinity(0, sizeof(cpu_set_t), facts_cpus());
}

bool facts_is_emulated(void)
{
#ifdef __x86_64__
    enum { HYPERVISOR_LEAF = 0x40000000 };
    unsigned last_leaf, name[3];

    __cpuid(HYPERVISOR_LEAF, last_leaf, name[0], name[1], name[2]);
    return memcmp(name, "TCGTCGTCGTCG", sizeof name) == 0;
#else
    return false;
#endif
}
