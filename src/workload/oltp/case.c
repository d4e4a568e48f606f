#include "workload/oltp/case.h"

#include <math.h>
#include <stdint.h>

#include "base/text.h"
#include "workload/db/params.h"

/* Those that leave as many rows as they found, so that the last round meets the first one's data.
 */
#define TESTS                                                                             \
    "oltp_read_only oltp_point_select oltp_read_write oltp_write_only oltp_update_index " \
    "oltp_update_non_index"

enum { MOST_THREADS = 4096, MOST_TABLES = 1000, THREADS_PER_SECOND = 32 };

const struct param_def oltp_params[] = {
    {"db", NULL, SCOPE_DATA, false,
     "mariadb, mysql or postgres; by default the first installed of the first two"},
    {"test", "oltp_read_only", SCOPE_TRIAL, false,
     "oltp_read_only, oltp_point_select, oltp_read_write, ..."},
    {"threads", "4", SCOPE_TRIAL, false, "sysbench's connections"},
    {"buffer-pool", "auto", SCOPE_SERVER, false,
     "a size, or a share of the data such as 25%; auto holds all of it"},
    {"transport", "socket", SCOPE_TRIAL, false, "socket or tcp"},
    {"tables", "4", SCOPE_DATA, false, "how many"},
    {"rows", "50000", SCOPE_DATA, false, "in each table"},
    {"time", "auto", SCOPE_TRIAL, false, "of one trial; auto is 1s for every 32 threads"},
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
    if (!text_equal(db_param(a_case, "time"), "auto"))
        return db_param_time(a_case, &out->seconds, err);
    out->seconds = ceil((double)out->threads / THREADS_PER_SECOND);
    return true;
}

bool oltp_case_parse(const struct workload_spec *spec, const struct workload_case *a_case,
                     struct error *err)
{
    struct oltp_case *out = a_case->parsed;

    (void)spec;
    *out = (struct oltp_case){.test = db_param(a_case, "test"),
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
           parse_time(a_case, out, err) && db_params_parse(a_case, "buffer-pool", &out->db, err);
}
