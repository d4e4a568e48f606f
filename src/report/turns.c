/* Which figures were taken in turns, and which in whole trials. */
#include "base/text.h"
#include "report/model.h"

/* 0.1.0 recorded only whether a host sliced anything, and nothing about its probes' turns. */
static enum turn_taking turns_of_old_file(const struct report *report,
                                          const struct data_case *a_case)
{
    const struct strmap *facts = &report->data->hosts.items[a_case->host].facts;

    if (!strmap_get(facts, HOST_FACT_TARGET))
        return TURNS_UNKNOWN;
    if (!strmap_get(facts, HOST_FACT_SLICE))
        return text_equal(a_case->workload, "probes") ? TURNS_UNKNOWN : TURNS_NOT_TAKEN;
    return notes_find(&report->data->notes, "slice-fallback") ||
                   strmap_get(facts, HOST_FACT_SLICEABLE)
               ? TURNS_UNKNOWN
               : TURNS_TAKEN;
}

enum turn_taking report_turns(const struct report *report, uint32_t series)
{
    const struct data_series *own = &report->data->series.items[series];
    const struct data_case *a_case = &report->data->cases.items[own->case_index];

    if (own->turns != TURNS_UNKNOWN)
        return own->turns;
    if (report_host_basis(report, a_case->host) == BASIS_IMPORTED)
        return TURNS_NOT_TAKEN;
    return turns_of_old_file(report, a_case);
}
