/* Starting and stopping a database server. */
#pragma once

#include "workload/db/client.h"

/* On a new, empty first copy, under no variant. Call db_server_close even after a failure. */
bool db_server_create(struct db *db, struct db_server *server, struct error *err);
/* Waits for an existing server to accept ktoll's login. */
bool db_server_reach(struct db *db, struct db_server *server, struct error *err);
/* Shuts a private one down. */
bool db_server_close(struct db_server *server, struct error *err);

/* For a workload's hooks. visit->state becomes `state_size` bytes that begin with a db_server: a
 * private one on the visit's copy of the data, under its variant. A second start does nothing. */
bool db_visit_start(struct workload_visit *visit, size_t state_size, struct error *err);
/* Waits until that server, or the existing one, answers. */
bool db_visit_await(struct workload_visit *visit, struct error *err);
void db_visit_explain(struct workload_visit *visit, struct error *err);
bool db_visit_close(struct workload_visit *visit, struct error *err);
