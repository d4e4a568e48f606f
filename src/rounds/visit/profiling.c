#include "rounds/visit/profiling.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "protocol/count.h"
#include "rounds/machine/functions.h"
#include "rounds/visit/counters.h"
#include "rounds/visit/counting.h"

/* With two visits each, these give an interval. */
enum { ROUNDS_ALWAYS_SAMPLED = 2 };

static bool check_report(const struct visit *visit, const char *report, struct error *err)
{
    SCOPED(mem_free) char *lost = text_field(report, COUNT_LOST_NAME);

    errno = counters_refusal(report, COUNT_LOST_NAME);
    if (errno) {
        error_record_errno(err, ERROR_FAILED, "--profile cannot sample the CPUs");
        return error_hint(err, "It needs CONFIG_PERF_EVENTS, and root or "
                               "kernel.perf_event_paranoid=0. Or use --accel icount in a guest.");
    }
    if (lost && strtoull(lost, NULL, 10) > 0)
        notes_add(visit->fixture->workload.notes, "samples-lost",
                  "The kernel dropped some of the profile's samples, so its figures are too low.");
    return true;
}

static void read_hits(const char *report, struct hits *out)
{
    for (const char *at = report; (at = strstr(at, "\n" COUNT_SAMPLE_MARK));) {
        char *end;
        const uint64_t address = strtoull(at + strlen("\n" COUNT_SAMPLE_MARK), &end, 16);

        *VEC_ADD(out) = (struct hit){address, *end ? strtod(end + 1, NULL) * 1e-9 : 0};
        at = end;
    }
}

bool profiling_run(struct visit *visit, size_t case_index, double timed_s, struct error *err)
{
    struct fixture *fixture = visit->fixture;
    uint32_t *stride = &fixture->cases[case_index].profile_stride;
    const uint32_t round = visit->record->round;
    const uint32_t pass = (round - 1) / (fixture->spec->layouts ? fixture->spec->layouts : 1);
    const double began = clock_now();
    SCOPED(buf_release) struct buf report = {0};
    struct hits hits = {0};
    double units;

    if (fixture->workload.basis == BASIS_INSTRUCTIONS ||
        (*stride && round > ROUNDS_ALWAYS_SAMPLED && pass % *stride != 0))
        return true;
    if (!counting_sample(visit, case_index, &report, &units, err) ||
        !check_report(visit, buf_str(&report), err))
        return false;
    if (report.size == 0) {
        notes_add_for_case(fixture->workload.notes, fixture->workload.first_case + case_index,
                           "no-profile",
                           "There is no profile of a server that ktoll did not start.");
        return true;
    }
    /* Settled once, so that all variants are sampled in the same rounds. */
    if (*stride == 0)
        *stride = (uint32_t)fmin(1 + (clock_now() - began) / timed_s, 100);
    read_hits(buf_str(&report), &hits);
    const bool ok = functions_record(
        visit->connection, &hits, units, "s",
        &visit->record->trials.items[visit->record->trials.count - 1].readings, err);
    free(hits.items);
    return ok;
}
