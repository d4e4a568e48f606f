/* --suite: several workloads under one name. */
#pragma once

#include "spec/request.h"

/* Makes the request's workloads, followed by those of its --suite that it does not name itself and
 * that suit the target. The caller releases `out`. */
bool suite_expand(const struct request *request, const struct spec *spec, struct request *out,
                  struct error *err);
