/* The programs that talk to a server. */
#pragma once

#include "workload/db/kind.h"

/* Sets the user, folder, limits and CPUs of a program that works with this server. */
void db_job(const struct db_server *server, const char *cpus, struct job *job);
/* The start of a job for the measuring program, logged in to this server. */
void db_tool_job(const struct db_server *server, bool tcp, struct job *job);

/* Runs statements, for as long as they take. */
bool db_execute(const struct db_server *server, const char *sql, struct error *err);
/* The number that ends their output. */
bool db_query_number(const struct db_server *server, const char *sql, double *out,
                     struct error *err);
/* After a query failed: the end of what the client said; new. */
char *db_client_complaint(const struct db_server *server);
