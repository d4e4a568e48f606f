/* The profile of seccomp_args where the user gives none. */
#pragma once

#include <jansson.h>
#include <stdint.h>

/* For libseccomp's architectures, up to a 0. A new reference. */
json_t *profile_builtin(const uint32_t *archs);
