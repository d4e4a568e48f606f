/* The user's own `schema` and `script`, read on the controller. */
#pragma once

#include "workload/oltp/case.h"

/* Before anything runs: whether both can be read. ERROR_USAGE. */
bool own_sql_check(const struct oltp_case *shape, struct error *err);
/* Names the data after both files' text, and refuses files that changed since the run began. */
bool own_sql_describe_data(const struct workload_fixture *fixture, struct db_needs *needs,
                           struct error *err);
/* Puts the script on the target, as `own_sql_script` names it; new. */
bool own_sql_send_script(const struct db *db, struct error *err);
char *own_sql_script(const struct db *db);
/* Runs the schema. */
bool own_sql_load(const struct db_server *server, struct error *err);
/* Each concerns every table, whatever it is called: updates its statistics, or reads it. */
bool own_sql_analyse(const struct db_server *server, struct error *err);
bool own_sql_warm(const struct db_server *server, struct error *err);
