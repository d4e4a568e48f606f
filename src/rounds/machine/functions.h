/* A profile's addresses, as functions of the kernel that is entered. */
#pragma once

#include "rounds/machine/connection.h"

/* Adds a METRIC_FUNCTION reading for each function, per unit of work, and always one for
 * FUNCTION_USER. */
bool functions_record(struct connection *connection, const struct hits *hits, double units,
                      const char *unit, struct readings *out, struct error *err);
