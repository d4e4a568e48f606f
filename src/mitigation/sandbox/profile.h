/* Seccomp profiles in the JSON of the OCI runtime specification, with Docker's and Podman's
 * additions. All fail with ERROR_USAGE. */
#pragma once

#include "base/strlist.h"
#include "protocol/filter.h"

/* The machine that a profile is compiled for. */
struct profile_target {
    const char *arch;    /* as uname gives it */
    const char *release; /* likewise */
};

/* Reads and checks a profile, or the one in a container's config.json. *text is new. */
bool profile_read(const char *path, char **text, struct error *err);

/* The libseccomp token, which is also the audit number, of the architecture and of those whose
 * programs it runs too. Ends with 0; NULL if ktoll has no filters for it. */
const uint32_t *profile_archs(const char *arch);

/* Owns its lists. All zeros is empty. */
struct compiled_profile {
    struct filter filter;
    struct strlist unknown; /* calls that this libseccomp cannot name, whose rules are left out */
    const char *runtime;    /* whose default capabilities decided which rules count; or NULL */
};

/* Builds what runc would. A NULL `text` is ktoll's own profile. Release `out` even on failure. */
bool profile_compile(const char *text, struct profile_target target, struct compiled_profile *out,
                     struct error *err);
void compiled_profile_release(struct compiled_profile *compiled);
