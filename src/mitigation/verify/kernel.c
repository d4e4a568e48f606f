#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "mitigation/snapshot/kconfig.h"
#include "mitigation/verify/verify.h"

bool verify_kernel(const struct verification *v, struct error *err)
{
    const char *kernel = v->recipe->goal->kernel;

    if (!kernel)
        return true;

    const enum answer answer = evidence_runs_kernel(v->seen, kernel);
    const char *release = evidence_file(v->seen, KEY_RELEASE);
    const char *version = evidence_file(v->seen, PATH_VERSION);
    const char *build = version ? strstr(version, " #") : NULL;
    const char *id = evidence_file(v->seen, KEY_BUILD_ID);
    SCOPED(mem_free)
    char *evidence =
        text_format("%s%s%s%s%s", release ? release : "an unknown release", build ? build : "",
                    id ? ", build id " : "", id ? id : "",
                    answer == ANSWER_UNKNOWN ? "; the image shows no version to compare" : "");

    if (answer == ANSWER_NO) {
        error_record(err, ERROR_STATE, "the machine runs %s, not %s", evidence, kernel);
        return error_hint(err, "It booted another kernel, or the image was rebuilt meanwhile.");
    }
    proofs_add(v->proofs, "kernel", v->recipe->goal->origin ? v->recipe->goal->origin : kernel,
               "boot", "", evidence, answer == ANSWER_YES);
    return true;
}

/* Distributions number their releases in their own ways, but keep the first two numbers. */
bool verify_config(const struct verification *v, struct error *err)
{
    const char *version = evidence_file(v->seen, KEY_CONFIG_VERSION);
    char *rest = NULL;
    const long major = version ? strtol(version, &rest, 10) : 0;

    if (major <= 0 || *rest != '.')
        return true;

    const long minor = (uint16_t)strtol(rest + 1, NULL, 10);
    if (evidence_release_from(v->seen, major, minor) != ANSWER_NO &&
        evidence_release_from(v->seen, major, minor + 1) != ANSWER_YES)
        return true;
    error_record(err, ERROR_STATE, "%s configures Linux %s, but the machine runs %s",
                 kconfig_source(v->seen), version, evidence_file(v->seen, KEY_RELEASE));
    return error_hint(err, "Give each variant the --config of its own kernel.");
}

void verify_boot_files(const struct verification *v)
{
    static const char *const extras[] = {EXTRA_INITRD, EXTRA_MODULES};
    const struct variant_goal *goal = v->recipe->goal, *first = v->recipe->first;

    for (size_t i = 0; i < COUNT_OF(extras) && text_equal(goal->kernel, first->kernel); i++) {
        const char *path = strmap_get(&goal->extras, extras[i]);

        if (goals_differ_in(goal, first, extras[i]))
            proofs_add(v->proofs, extras[i], path ? path : "the usual", "boot", "",
                       "the kernel does not say which it was given", false);
    }
}

bool recipe_verify_same_kernel(const struct snapshot *first, const struct snapshot *later,
                               struct error *err)
{
    static const char *const keys[] = {KEY_RELEASE, KEY_BUILD_ID, PATH_VERSION};

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *before = evidence_file(first, keys[i]), *now = evidence_file(later, keys[i]);

        if (!before || !now || text_equal(before, now))
            continue;
        error_record(err, ERROR_STATE,
                     "its kernel has changed since its first visit, from %s to %s", before, now);
        return error_hint(err, "Was the image rebuilt or updated? Put it back and resume, or start "
                               "a new run.");
    }
    return true;
}
