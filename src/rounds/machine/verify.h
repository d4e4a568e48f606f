/* Proving that a visit is in its variant's state. Each adds to the visit's proofs, and fails with
 * ERROR_STATE on a contradiction. */
#pragma once

#include "rounds/machine/connection.h"
#include "store/store.h"

/* What each variant looked like on its first visit. Owns `first_seen`; borrows the rest. */
struct verifier {
    const struct switching *switching;
    struct host_record *host;
    const char *scratch;
    struct snapshot *first_seen; /* by variant; NULL until the first visit */
};

/* The machine as it was last seen, against the variant, the other variants and the user's checks.
 */
bool verify_machine(struct verifier *verifier, const struct connection *connection,
                    struct visit_record *record, struct error *err);
void verifier_release(struct verifier *verifier);
