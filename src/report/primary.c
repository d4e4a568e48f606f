#include "report/primary.h"

#include <strings.h>

#include "base/text.h"
#include "base/unknown.h"
#include "report/names.h"

/* Borrowed: its own spelling. Capitals matter only where they set two metrics apart. */
static const char *find_metric(const struct strlist *names, const char *name)
{
    const char *found = NULL;

    for (size_t i = 0; i < names->count; i++) {
        if (text_equal(names->items[i], name) || (!found && strcasecmp(names->items[i], name) == 0))
            found = names->items[i];
    }
    return found;
}

static void note_choice(struct dataset *data, const char *name, const struct strlist *former,
                        const bool *has_it)
{
    const struct report naming = {.data = data};
    SCOPED(strlist_release) struct strlist lacking = {0};
    SCOPED(mem_free) char *before = name_list(former, 0, ", ");
    size_t total = 0;

    strmap_set(&data->facts, FACT_PRIMARY_AFTERWARDS, name);
    notes_add(&data->notes, NOTE_PRIMARY_AFTERWARDS,
              "The deciding metric, %s, was chosen afterwards; the run went by %s. No interval "
              "allows for a metric being picked for its result. To confirm it, run again with "
              "--primary.",
              name, before);
    for (uint32_t i = 0; i < data->cases.count; i++) {
        if (has_it[i])
            continue;
        name_case_in_list(&lacking, &naming, i);
        total++;
    }
    SCOPED(mem_free) char *list = name_list(&lacking, total, "; ");
    if (total)
        notes_add(&data->notes, NOTE_PRIMARY_LACKING,
                  "%zu of %zu cases %s no %s, and still go%s by the run's metric: %s.", total,
                  data->cases.count, total == 1 ? "has" : "have", name, total == 1 ? "es" : "",
                  list);
}

bool primary_choose_afterwards(struct dataset *data, const char *name, struct error *err)
{
    SCOPED(strlist_release) struct strlist names = {0}, former = {0};
    SCOPED(mem_free) bool *has_samples = mem_new(data->series.count, sizeof *has_samples);
    SCOPED(mem_free) bool *has_it = mem_new(data->cases.count, sizeof *has_it);
    struct data_series *series = data->series.items;

    for (size_t i = 0; i < data->samples.count; i++)
        has_samples[data->samples.items[i].series] = true;
    for (size_t i = 0; i < data->series.count; i++) {
        if (has_samples[i])
            strlist_intern(&names, series[i].metric.name);
    }
    if (names.count == 0)
        return error_set(err, ERROR_USAGE,
                         "--primary: there is no metric yet, as no round is complete");
    const char *chosen = find_metric(&names, name);
    if (!chosen) {
        error_record_unknown(err, "metric", "", name, &names);
        return error_wrap(err, "--primary");
    }
    for (size_t i = 0; i < data->series.count; i++)
        has_it[series[i].case_index] |= has_samples[i] && text_equal(series[i].metric.name, chosen);
    for (size_t i = 0; i < data->series.count; i++) {
        struct metric *metric = &series[i].metric;
        const bool is_chosen = text_equal(metric->name, chosen);

        if (!has_it[series[i].case_index])
            continue;
        if (metric->primary && !is_chosen)
            strlist_intern(&former, metric->name);
        metric->primary = is_chosen;
    }
    if (former.count)
        note_choice(data, chosen, &former, has_it);
    return true;
}
