/* Ubuntu's profile keeps mysqld to the system instance's folders, whoever starts it. */
#pragma once

#include "workload/db/db.h"

/* After a private server failed: if a profile confines it, adds what root can allow. */
void db_explain_apparmor(const struct db *db, struct error *err);
