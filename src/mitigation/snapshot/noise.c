#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "mitigation/snapshot/description.h"
#include "mitigation/snapshot/evidence.h"

static void add_governor(const struct snapshot *snapshot, struct strmap *lines, struct notes *notes)
{
    const char *governor = evidence_file(snapshot, PATH_GOVERNOR);

    if (!governor)
        return;
    strmap_set(lines, NOISE_GOVERNOR, governor);
    if (!text_equal(governor, "performance") && !text_equal(governor, "userspace"))
        notes_add(notes, "noise-governor",
                  "The %s governor changes the clock with the load; 'cpupower frequency-set -g "
                  "performance' steadies it.",
                  governor);
}

static void add_boost(const struct snapshot *snapshot, struct strmap *lines, struct notes *notes)
{
    const char *boost = evidence_file(snapshot, PATH_BOOST);
    const char *no_turbo = evidence_file(snapshot, PATH_NO_TURBO);
    const bool on = no_turbo ? text_equal(no_turbo, "0") : text_equal(boost, "1");

    if (boost || no_turbo)
        strmap_set(lines, NOISE_BOOST, on ? "on" : "off");
    if (on)
        notes_add(notes, "noise-boost",
                  "With boost on, the clock follows the temperature; writing %s steadies it.",
                  no_turbo ? "1 to " PATH_NO_TURBO : "0 to " PATH_BOOST);
}

static void add_load(const struct snapshot *snapshot, struct strmap *lines, struct notes *notes)
{
    const char *text = evidence_file(snapshot, "/proc/loadavg");
    const long cpus = evidence_number(snapshot, KEY_TOPOLOGY, "cpus");

    if (!text)
        return;

    const double load = strtod(text, NULL);
    strmap_setf(lines, NOISE_LOAD, "%.2f", load);
    if (load >= 1 && load >= 0.25 * (double)cpus)
        notes_add(notes, "noise-load",
                  "The load average is %.2f: other work competes for the CPUs and their caches.",
                  load);
}

static void add_steal(const struct snapshot *snapshot, struct strmap *lines, struct notes *notes)
{
    enum { IDLE = 4, IO_WAIT = 5, STEAL = 8 };
    const char *text = evidence_file(snapshot, "/proc/stat");
    SCOPED(strlist_release) struct strlist columns = {0};
    double wanted = 0;

    strlist_split(&columns, text ? text : "", " ");
    if (columns.count <= STEAL)
        return;
    for (size_t i = 1; i <= STEAL; i++) {
        if (i != IDLE && i != IO_WAIT)
            wanted += (double)strtoull(columns.items[i], NULL, 10);
    }
    if (wanted <= 0)
        return;

    const double percent = 100 * (double)strtoull(columns.items[STEAL], NULL, 10) / wanted;
    strmap_setf(lines, NOISE_STEAL, "%.1f%% of busy time since boot", percent);
    if (percent >= 1)
        notes_add(notes, "noise-steal",
                  "The hypervisor has withheld %.1f%% of the CPU time that this machine wanted.",
                  percent);
}

void machine_noise(const struct snapshot *snapshot, struct strmap *lines, struct notes *warnings)
{
    SCOPED(notes_release) struct notes unwanted = {0};
    struct notes *notes = warnings ? warnings : &unwanted;

    add_governor(snapshot, lines, notes);
    add_boost(snapshot, lines, notes);
    add_load(snapshot, lines, notes);
    add_steal(snapshot, lines, notes);
}
