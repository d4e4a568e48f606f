/* What a dry run says about the length of the run. */
#pragma once

#include <jansson.h>

#include "base/buf.h"
#include "rounds/forecast.h"

void duration_write(struct buf *out, const struct forecast_ground *ground);
/* New. */
json_t *duration_json(const struct forecast_ground *ground);
