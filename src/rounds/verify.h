/* Proving that a visit is in its variant's state. Each adds to the visit's proofs, and fails with
 * ERROR_STATE on a contradiction. */
#pragma once

#include "rounds/host.h"

/* The machine as it was last seen, against the variant, the other variants and the user's checks.
 */
bool verify_machine(struct host *host, struct visit_record *record, struct error *err);
/* One measured thread. */
bool verify_task(const struct host *host, struct visit_record *record, const char *task_state,
                 struct error *err);
/* Every thread of a visit's services. */
bool verify_services(const struct host *host, struct visit_record *record,
                     const struct workload_visit *visit, struct error *err);
