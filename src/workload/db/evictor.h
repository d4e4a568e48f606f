/* Stands in for direct I/O, where a server has none and is meant to read from the disk: see
 * agent/evict.h. It is no service of a visit, so it gets no switch and is never counted. */
#pragma once

#include "workload/db/db.h"

/* Call before the server reads. Only one evictor runs, so this ends that of any other server. */
bool db_evictor_aim(struct db_server *server, struct error *err);
/* Ends it, if it is this server's. */
bool db_evictor_stop(const struct db_server *server, struct error *err);
