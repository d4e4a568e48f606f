#include "workload/lio/case.h"

#include <inttypes.h>
#include <string.h>

#include "base/units.h"
#include "workload/db/kind.h"
#include "workload/db/params.h"

enum { MOST_SESSIONS = 1024, MOST_BLOCKS = 1 << 30 };

const struct param_def lio_params[] = {
    {"sessions", "1", SCOPE_TRIAL, false, "each has a table of its own"},
    {"scale", "80M", SCOPE_DATA, false, "of one table: a size, or a number of 8K blocks"},
    {"work-unit", "64", SCOPE_TRIAL, false, "blocks that one statement reads"},
    {"update-pct", "0", SCOPE_TRIAL, false, "the share of statements that update their blocks"},
    {"cache", "auto", SCOPE_SERVER, false,
     "a size, or a share of the data such as 10%; auto holds all of it"},
    {"time", "250ms", SCOPE_TRIAL, false, "of one trial; in turns the default is 500ms"},
    {"server-config", NULL, SCOPE_SERVER, true, "a file of settings for the server"},
};

static bool parse_scale(const char *text, uint64_t *blocks, struct error *err)
{
    const bool is_count = text[strspn(text, "0123456789.")] == '\0';
    uint64_t bytes = 0;

    if (is_count ? parse_count(text, 1, MOST_BLOCKS, blocks, err) : parse_size(text, &bytes, err)) {
        *blocks = is_count ? *blocks : bytes / LIO_BLOCK_BYTES;
        if (*blocks >= 1 && *blocks <= MOST_BLOCKS)
            return true;
    }
    return error_set(err, ERROR_USAGE,
                     "scale: '%s' is not a size from 8K to 8T, or a number of blocks", text);
}

bool lio_case_parse(const struct workload_spec *spec, const struct workload_case *a_case,
                    struct error *err)
{
    struct lio_case *out = a_case->parsed;
    const char *update_pct = db_param(a_case, "update-pct");

    (void)spec;
    if (!db_param_count(a_case, "sessions", 1, MOST_SESSIONS, &out->sessions, err) ||
        !parse_scale(db_param(a_case, "scale"), &out->blocks, err) ||
        !db_param_count(a_case, "work-unit", 1, MOST_BLOCKS, &out->work_unit, err) ||
        !db_param_time(a_case, &out->seconds, err))
        return false;
    out->seconds_in_turns = strmap_get(&a_case->shown, "time") ? out->seconds : 0.5;
    if (out->work_unit > out->blocks)
        return error_set(err, ERROR_USAGE,
                         "work-unit: %" PRIu64 " is more than the %" PRIu64
                         " blocks of a table: lower it, or raise scale",
                         out->work_unit, out->blocks);
    if (!parse_percent(update_pct, &out->update_pct, err) || out->update_pct > 100)
        return error_set(err, ERROR_USAGE, "update-pct: '%s' is not from 0 to 100", update_pct);
    if (!db_params_parse(a_case, "cache", &out->db, err))
        return false;
    out->db.kind = &db_postgres;
    return true;
}
