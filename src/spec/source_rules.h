/* How --source goes together with the other options. */
#pragma once

#include "spec/spec.h"

/* Also makes each variant expect the options that it is built with. ERROR_USAGE. */
bool source_rules_apply(struct spec *spec, struct error *err);
