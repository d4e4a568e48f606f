#include "workload/oltp/case.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "base/text.h"
#include "workload/db/kind.h"
#include "workload/db/params.h"

/* Those that leave as many rows as they found, so that the last round meets the first one's data.
 */
#define TESTS                                                                             \
    "oltp_read_only oltp_point_select oltp_read_write oltp_write_only oltp_update_index " \
    "oltp_update_non_index"

enum {
    MOST_THREADS = 4096,
    MOST_TABLES = 1000,
    THREADS_PER_SECOND = 32,
    MOST_RATE = 10000000,
    REQUESTS_AT_RATE = 1000,
    LONGEST_AT_RATE_S = 30,
};

const struct param_def oltp_params[] = {
    {"db", NULL, SCOPE_DATA, false,
     "mariadb, mysql or postgres; by default the first installed of the first two"},
    {"test", "oltp_read_only", SCOPE_TRIAL, false,
     "oltp_read_only, oltp_point_select, oltp_read_write, ..."},
    {"threads", "4", SCOPE_TRIAL, false, "the client's connections"},
    {"script", NULL, SCOPE_DATA, true,
     "your own transaction: a .lua file for sysbench, or an SQL file for pgbench"},
    {"schema", NULL, SCOPE_DATA, true, "an SQL file that makes the script's data"},
    {"rate", NULL, SCOPE_TRIAL, false,
     "transactions a second; latency counts from when each was due"},
    {"buffer-pool", "auto", SCOPE_SERVER, false,
     "a size, or a share of the data such as 25%; auto holds all of it"},
    {"transport", "socket", SCOPE_TRIAL, false, "socket or tcp"},
    {"tables", "4", SCOPE_DATA, false, "how many"},
    {"rows", "50000", SCOPE_DATA, false, "in each table"},
    {"time", "auto", SCOPE_TRIAL, false,
     "of one trial; auto is 1s for every 32 threads, or with a rate 2s to 30s"},
    {"keys", "uniform", SCOPE_TRIAL, false, "uniform, gaussian, pareto or special"},
    {"client-cpus", "auto", SCOPE_SERVER, false,
     "shared, or CPUs such as 2-3+6-7; auto takes the last third"},
    {"server-config", NULL, SCOPE_SERVER, true, "a file of settings for the private server"},
    {"server", NULL, SCOPE_DATA, false, "an existing server, such as mariadb://USER@HOST:PORT"},
    {"password-file", NULL, SCOPE_DATA, true,
     "its password, unless that is in " DB_PASSWORD_VARIABLE},
};

/* sysbench's clock runs until every session has closed, which dilutes the cost in a trial that is
 * short for its number of threads. */
static bool parse_time(const struct workload_case *a_case, struct oltp_case *out, struct error *err)
{
    if (text_equal(db_param(a_case, "time"), "auto"))
        out->seconds = fmax(
            (double)out->threads / THREADS_PER_SECOND,
            out->rate ? fmin(fmax(REQUESTS_AT_RATE / (double)out->rate, 2), LONGEST_AT_RATE_S) : 1);
    else if (!db_param_time(a_case, &out->seconds, err))
        return false;
    else if (!out->rate)
        return true;
    out->seconds = ceil(out->seconds);
    return true;
}

static bool is_given(const struct workload_case *a_case, const char *name)
{
    return strmap_get(&a_case->shown, name) != NULL;
}

static bool parse_script(const struct workload_case *a_case, struct oltp_case *out,
                         struct error *err)
{
    static const char *const of_sysbench[] = {"test", "keys", "tables", "rows"};
    const char *dot = out->script ? strrchr(out->script, '.') : NULL;

    if (!out->script)
        return !out->schema ||
               error_set(err, ERROR_USAGE, "a 'schema' needs a 'script' that uses it");
    out->writes = true;
    out->uses_pgbench = !dot || strcasecmp(dot, ".lua") != 0;
    for (size_t i = 0; i < (out->uses_pgbench ? COUNT_OF(of_sysbench) : 1); i++) {
        if (is_given(a_case, of_sysbench[i]))
            return error_set(err, ERROR_USAGE, "the parameter '%s' would change nothing in '%s'",
                             of_sysbench[i], out->script);
    }
    out->tables *= is_given(a_case, "tables");
    out->rows *= is_given(a_case, "rows");
    if (out->uses_pgbench && !out->db.kind)
        out->db.kind = &db_postgres;
    if (out->uses_pgbench && out->db.kind != &db_postgres)
        return error_set(err, ERROR_USAGE,
                         "'%s' is for pgbench, which needs db=postgres; for %s, write the "
                         "transaction as a sysbench script, in a .lua file",
                         out->script, out->db.kind->name);
    return true;
}

bool oltp_case_parse(const struct workload_spec *spec, const struct workload_case *a_case,
                     struct error *err)
{
    struct oltp_case *out = a_case->parsed;

    (void)spec;
    *out = (struct oltp_case){.test = db_param(a_case, "test"),
                              .script = db_param(a_case, "script"),
                              .schema = db_param(a_case, "schema"),
                              .keys = db_param(a_case, "keys"),
                              .tcp = text_equal(db_param(a_case, "transport"), "tcp")};
    out->writes =
        !text_equal(out->test, "oltp_read_only") && !text_equal(out->test, "oltp_point_select");
    return db_param_choice(a_case, "test", TESTS, err) &&
           db_param_choice(a_case, "keys", "uniform gaussian pareto special", err) &&
           db_param_choice(a_case, "transport", "socket tcp", err) &&
           db_param_count(a_case, "threads", 1, MOST_THREADS, &out->threads, err) &&
           db_param_count(a_case, "tables", 1, MOST_TABLES, &out->tables, err) &&
           db_param_count(a_case, "rows", 1, INT32_MAX, &out->rows, err) &&
           (!db_param(a_case, "rate") ||
            db_param_count(a_case, "rate", 1, MOST_RATE, &out->rate, err)) &&
           parse_time(a_case, out, err) && db_params_parse(a_case, "buffer-pool", &out->db, err) &&
           parse_script(a_case, out, err);
}
