#include "workload/service/placement.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "link/files.h"

/* sysbench takes a quarter to two fifths of the CPU time, depending on the test. */
enum { CLIENT_SHARE = 3 };

bool placement_parse(const char *text, struct client_cpus *out, struct error *err)
{
    SCOPED(mem_free) char *list = text_copy(text);

    for (char *plus = list; (plus = strchr(plus, '+'));)
        *plus = ',';
    out->kind = text_equal(text, "auto")     ? CLIENT_APART
                : text_equal(text, "shared") ? CLIENT_SHARES
                                             : CLIENT_LISTED;
    return out->kind != CLIENT_LISTED || parse_cpus(list, &out->listed, err) ||
           error_set(err, ERROR_USAGE, "client-cpus: '%s' is not auto, shared or CPUs like 2-3+6-7",
                     text);
}

/* The CPUs of the pool that share a core with `cpu`; only itself where the kernel does not say. */
static cpu_set_t core_of(struct link *link, size_t cpu, const cpu_set_t *pool)
{
    SCOPED(mem_free)
    char *path = text_format("/sys/devices/system/cpu/cpu%zu/topology/thread_siblings_list", cpu);
    SCOPED(buf_release) struct buf text = {0};
    struct error ignored;
    cpu_set_t core;

    if (!link_read(link, path, 4096, &text, &ignored) || text.size == 0 ||
        !parse_cpus(text_trim(text.data), &core, &ignored))
        CPU_ZERO(&core);
    CPU_AND(&core, &core, pool);
    if (CPU_EQUAL(&core, pool))
        CPU_ZERO(&core);
    CPU_SET(cpu, &core);
    return core;
}

static cpu_set_t last_cores(struct link *link, const cpu_set_t *pool)
{
    cpu_set_t cpus;

    CPU_ZERO(&cpus);
    for (size_t cpu = CPU_SETSIZE; cpu-- > 0;) {
        if (!CPU_ISSET(cpu, pool) || CPU_ISSET(cpu, &cpus))
            continue;
        const cpu_set_t core = core_of(link, cpu, pool);

        if (CPU_COUNT(&cpus) &&
            (CPU_COUNT(&cpus) + CPU_COUNT(&core)) * CLIENT_SHARE > CPU_COUNT(pool))
            break;
        CPU_OR(&cpus, &cpus, &core);
    }
    return cpus;
}

static char *list_of(const cpu_set_t *cpus)
{
    struct buf text = {0};

    format_cpus(&text, cpus);
    return buf_take(&text);
}

static bool require_allowed(const cpu_set_t *cpus, const char *allowed_text, struct error *err)
{
    SCOPED(mem_free) char *text = list_of(cpus);
    cpu_set_t usable;

    if (!parse_cpus(allowed_text, &usable, err))
        return false;
    CPU_AND(&usable, &usable, cpus);
    return CPU_EQUAL(&usable, cpus) ||
           error_set(err, ERROR_USAGE, "cannot run on CPUs %s: the target offers %s", text,
                     allowed_text);
}

bool placement_choose(struct link *link, const char *pool, const struct client_cpus *wanted,
                      struct placement *out, struct error *err)
{
    const char *allowed = link_facts(link)->cpus;
    cpu_set_t all, client, server;

    if (!parse_cpus(pool ? pool : allowed, &all, err) || !require_allowed(&all, allowed, err))
        return false;
    client = wanted->kind == CLIENT_SHARES  ? all
             : wanted->kind == CLIENT_APART ? last_cores(link, &all)
                                            : wanted->listed;
    if (!require_allowed(&client, allowed, err))
        return false;

    CPU_XOR(&server, &all, &client);
    CPU_AND(&server, &server, &all);
    if (CPU_COUNT(&server) == 0)
        server = all;
    CPU_OR(&all, &all, &client);
    *out = (struct placement){list_of(&server), list_of(&client), (uint32_t)CPU_COUNT(&server),
                              (uint32_t)CPU_COUNT(&client), (uint32_t)CPU_COUNT(&all)};
    return true;
}

void placement_narrow_server(struct placement *placement)
{
    struct error ignored;
    cpu_set_t cpus;

    if (!parse_cpus(placement->server, &cpus, &ignored))
        return;
    free(placement->server);
    placement->server = text_format("%zu", cpus_last(&cpus));
    placement->server_count = 1;
}

void placement_release(struct placement *placement)
{
    free(placement->server);
    free(placement->client);
    *placement = (struct placement){0};
}
