#include "model/metric.h"

#include <string.h>

#include "base/text.h"

struct metric metric_copy(const struct metric *metric)
{
    struct metric copy = *metric;

    copy.name = text_copy(metric->name);
    copy.unit = text_copy(metric->unit ? metric->unit : "");
    return copy;
}

void metric_release(struct metric *metric)
{
    mem_free(&metric->name);
    mem_free(&metric->unit);
    *metric = (struct metric){0};
}

const struct reading *readings_find(const struct readings *readings, const char *name)
{
    for (size_t i = 0; i < readings->count; i++) {
        if (text_equal(readings->items[i].metric.name, name))
            return &readings->items[i];
    }
    return NULL;
}

void readings_add(struct readings *readings, const struct metric *metric, double value)
{
    const struct reading fresh = {metric_copy(metric), value};
    const struct reading *known = readings_find(readings, metric->name);
    struct reading *slot = known ? &readings->items[known - readings->items] : VEC_ADD(readings);

    metric_release(&slot->metric);
    *slot = fresh;
}

void readings_remove(struct readings *readings, const char *name)
{
    const struct reading *known = readings_find(readings, name);

    if (!known)
        return;
    const size_t at = (size_t)(known - readings->items);
    metric_release(&readings->items[at].metric);
    memmove(readings->items + at, known + 1, (--readings->count - at) * sizeof *known);
}

const struct reading *readings_primary(const struct readings *readings)
{
    for (size_t i = 0; i < readings->count; i++) {
        if (readings->items[i].metric.primary)
            return &readings->items[i];
    }
    return NULL;
}

bool readings_set_primary(struct readings *readings, const char *name)
{
    const struct reading *chosen = readings_find(readings, name);

    for (size_t i = 0; chosen && i < readings->count; i++)
        readings->items[i].metric.primary = &readings->items[i] == chosen;
    return chosen != NULL;
}

void readings_release(struct readings *readings)
{
    for (size_t i = 0; i < readings->count; i++)
        metric_release(&readings->items[i].metric);
    mem_free(&readings->items);
    *readings = (struct readings){0};
}
