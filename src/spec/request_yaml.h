/* An experiment's YAML file, whose keys are the options of the command line. */
#pragma once

#include "spec/request.h"

/* Paths stay as they are written. ERROR_USAGE names the line. */
bool request_read_yaml(const struct option_group *const *groups, const char *path,
                       struct request *out, struct error *err);
