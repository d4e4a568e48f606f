#include "workload/lio/profile.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "workload/lio/sql.h"

enum session_field {
    STARTED,
    ENDED,
    READS,
    UPDATES,
    TABLE_BLOCKS,
    INDEX_BLOCKS,
    HITS,
    FIELD_COUNT
};

enum { SECTOR_BYTES = 512 };

struct session_totals {
    struct lio_profile profile;
    double first_start, last_end;
    uint64_t sessions, cpu_reports;
};

/* The first `count` numbers in a line, whatever is between them. */
static bool scan_numbers(const char *text, double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char *end;

        text += strcspn(text, "0123456789");
        values[i] = strtod(text, &end);
        if (end == text)
            return false;
        text = end;
    }
    return true;
}

static void add_session(const double *fields, struct session_totals *totals)
{
    struct lio_profile *profile = &totals->profile;

    totals->sessions++;
    totals->first_start = fmin(totals->first_start, fields[STARTED]);
    totals->last_end = fmax(totals->last_end, fields[ENDED]);
    profile->db_time_s += fields[ENDED] - fields[STARTED];
    profile->reads += fields[READS];
    profile->updates += fields[UPDATES];
    profile->table_blocks += fields[TABLE_BLOCKS];
    profile->index_blocks += fields[INDEX_BLOCKS];
    profile->hits += fields[HITS];
}

static void add_line(const char *line, struct session_totals *totals)
{
    const char *session = strstr(line, LIO_SESSION_MARK " ");
    double values[FIELD_COUNT];

    if (session && scan_numbers(session, values, FIELD_COUNT)) {
        add_session(values, totals);
    } else if (*line == '!' && text_ends(line, " s elapsed") && scan_numbers(line, values, 2)) {
        totals->cpu_reports++;
        totals->profile.cpu.user_s += values[0];
        totals->profile.cpu.sys_s += values[1];
    } else if (*line == '!' && text_ends(line, "filesystem blocks in/out") &&
               scan_numbers(line, values, 1)) {
        totals->profile.disk_bytes += values[0] * SECTOR_BYTES;
    } else if (*line == '!' && strstr(line, "page faults/reclaims") &&
               scan_numbers(line, values, 2)) {
        totals->profile.page_faults += values[0] + values[1];
    } else if (*line == '!' && text_ends(line, "context switches") &&
               scan_numbers(line, values, 2)) {
        totals->profile.context_switches += values[0] + values[1];
    }
}

/* A read visits each of its blocks once; an update comes back to them. */
static bool check_blocks(const struct lio_profile *profile, const struct lio_case *shape,
                         struct error *err)
{
    const double asked = (profile->reads + profile->updates) * (double)shape->work_unit;
    const bool read_only = profile->updates == 0;

    if (read_only ? profile->table_blocks == asked : profile->table_blocks >= asked)
        return true;
    error_record(err, ERROR_FAILED,
                 "the server counted %.0f reads of table blocks, where %.0f were asked for",
                 profile->table_blocks, asked);
    return error_hint(err, "A server-config must leave track_counts and index scans on.");
}

bool lio_profile_parse(const char *output, const struct lio_case *shape, struct lio_profile *out,
                       struct error *err)
{
    SCOPED(strlist_release) struct strlist lines = {0};
    struct session_totals totals = {.first_start = INFINITY, .last_end = -INFINITY};

    strlist_split(&lines, output, "\n");
    for (size_t i = 0; i < lines.count; i++)
        add_line(lines.items[i], &totals);
    if (totals.sessions != shape->sessions || totals.cpu_reports != shape->sessions)
        return error_set(err, ERROR_FAILED,
                         "of %" PRIu64 " sessions, %" PRIu64 " reported their reads and %" PRIu64
                         " their CPU time",
                         shape->sessions, totals.sessions, totals.cpu_reports);
    totals.profile.elapsed_s = totals.last_end - totals.first_start;
    if (!(totals.profile.elapsed_s > 0))
        return error_set(err, ERROR_FAILED, "the server's clock stood still or went back");
    if (!check_blocks(&totals.profile, shape, err))
        return false;
    *out = totals.profile;
    return true;
}

static const struct metric logical_reads = {
    .name = "logical_reads", .unit = "blocks/s", .better = BETTER_HIGHER, .primary = true};

void lio_profile_add_rates(const struct lio_profile *profile, double seconds, struct readings *out)
{
    readings_add(out, &logical_reads, lio_logical_reads(profile) / seconds);
    cost_add_cpu(out, "server", profile->cpu, lio_logical_reads(profile));
}

void lio_profile_add_readings(const struct lio_profile *profile, struct readings *out)
{
    const double seconds = profile->elapsed_s;

    readings_add(out, &logical_reads, lio_logical_reads(profile) / seconds);
    cost_add_amount(out, "db_time", "s/s", profile->db_time_s / seconds);
    cost_add_amount(out, "db_cpu", "s/s", (profile->cpu.user_s + profile->cpu.sys_s) / seconds);
    cost_add_amount(out, "physical_reads", "blocks/s", lio_physical_reads(profile) / seconds);
    cost_add_amount(out, "disk_read", "MiB/s", profile->disk_bytes / 0x1p20 / seconds);
    cost_add_cpu(out, "server", profile->cpu, lio_logical_reads(profile));
    cost_add_amount(out, "context_switches", "",
                    profile->context_switches / lio_logical_reads(profile));
    cost_add_amount(out, "page_faults", "", profile->page_faults / lio_logical_reads(profile));
}
