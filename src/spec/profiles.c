#include "spec/profiles.h"

#include "base/text.h"
#include "mitigation/sandbox/profile.h"

#define ID "seccomp_args"
#define FACT_PROFILE "seccomp-profile/%s" /* a variant's name */

static bool uses_profile(const struct variant_goal *goal)
{
    return goal->profile_path && wanted_state(&goal->set, ID) == STATE_ON;
}

static bool is_used(const struct spec *spec, const char *path)
{
    for (size_t i = 0; i < spec->variants.count; i++) {
        const struct variant_goal *goal = &spec->variants.items[i].goal;

        if (uses_profile(goal) && text_equal(goal->profile_path, path))
            return true;
    }
    return false;
}

bool profiles_imply_switch(struct spec *spec, struct error *err)
{
    const size_t count = spec->variants.count;
    SCOPED(mem_free) bool *implied = mem_new(count, sizeof *implied);

    /* Where one variant turns a shared profile on, the others are there to go without. */
    for (size_t i = 0; i < count; i++) {
        const struct variant_goal *goal = &spec->variants.items[i].goal;

        implied[i] =
            goal->profile_path && !strmap_get(&goal->set, ID) && !is_used(spec, goal->profile_path);
    }
    for (size_t i = 0; i < count; i++) {
        if (implied[i])
            strmap_set(&spec->variants.items[i].goal.set, ID, "on");
    }
    for (size_t i = 0; i < count; i++) {
        const char *path = spec->variants.items[i].goal.profile_path;

        if (path && !is_used(spec, path))
            return error_set(err, ERROR_USAGE,
                             "no variant uses --seccomp-profile '%s': " ID " is off", path);
    }
    return true;
}

/* A pipe can be read only once. */
static const char *read_before(const struct spec *spec, const struct variant_goal *goal)
{
    for (size_t i = 0; i < spec->variants.count; i++) {
        const struct variant_goal *other = &spec->variants.items[i].goal;

        if (other->profile && text_equal(other->profile_path, goal->profile_path))
            return other->profile;
    }
    return NULL;
}

bool profiles_read(struct spec *spec, struct strmap *facts, struct error *err)
{
    for (size_t i = 0; i < spec->variants.count; i++) {
        struct variant_goal *goal = &spec->variants.items[i].goal;
        SCOPED(mem_free) char *fact = text_format(FACT_PROFILE, goal->name);

        if (!uses_profile(goal))
            continue;
        goal->profile = text_copy(read_before(spec, goal));
        if (!goal->profile && !profile_read(goal->profile_path, &goal->profile, err))
            return false;
        strmap_set(facts, fact, goal->profile);
    }
    return true;
}

bool profiles_recall(struct spec *spec, const struct strmap *facts, struct error *err)
{
    for (size_t i = 0; i < spec->variants.count; i++) {
        struct variant_goal *goal = &spec->variants.items[i].goal;
        SCOPED(mem_free) char *fact = text_format(FACT_PROFILE, goal->name);

        if (uses_profile(goal) && !(goal->profile = text_copy(strmap_get(facts, fact))))
            return error_set(err, ERROR_USAGE, "it lacks the seccomp profile of variant '%s'",
                             goal->name);
    }
    return true;
}
