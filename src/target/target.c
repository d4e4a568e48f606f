#include "target/target.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/text.h"
#include "base/unknown.h"

extern const struct target_ops target_local;
extern const struct target_ops target_qemu;
extern const struct target_ops target_ssh;

static const struct target_ops *const targets[] = {
    &target_local,
    &target_qemu,
    &target_ssh,
};

bool target_find(const char *address, const struct target_ops **out, struct error *err)
{
    const char *separator = strstr(address, "://");
    SCOPED(mem_free)
    char *scheme =
        separator ? text_copy_n(address, (size_t)(separator - address)) : text_copy(address);
    SCOPED(strlist_release) struct strlist schemes = {0};

    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        strlist_add(&schemes, targets[i]->scheme);
        if (text_equal(scheme, schemes.items[i])) {
            *out = targets[i];
            return true;
        }
    }
    error_record_unknown(err, "target", "", scheme, &schemes);
    return error_hint(err, "A target is local, qemu or ssh://HOST.");
}

void target_destroy(struct target *target)
{
    free(target->host);
    free(target->scratch);
    free(target->work_dir);
    free(target->unrest);
    free(target->small_pages);
    *target = (struct target){0};
}

const char *target_scratch_base(const struct target *target)
{
    const char *chosen = target->always_boots ? NULL : target->options->scratch;

    return chosen ? chosen : target->scratch ? target->scratch : "/var/tmp";
}

char *target_lasting_scratch(const struct target *target)
{
    return text_format("%s/ktoll-%s-%zu", target_scratch_base(target), target->run_id,
                       target->index);
}

char *target_helper_file(const char *name)
{
    static const char *const places[] = {".", "../libexec/ktoll"};
    SCOPED(mem_free) char *folder = realpath("/proc/self/exe", NULL);
    char *found = NULL;

    if (folder)
        *strrchr(folder, '/') = '\0';
    for (size_t i = 0; folder && !found && i < COUNT_OF(places); i++) {
        SCOPED(mem_free) char *path = text_format("%s/%s/%s", folder, places[i], name);

        found = realpath(path, NULL);
    }
    return found;
}

bool target_agent_program(const char *arch, bool dynamic_ok, char **out, struct error *err)
{
    const char *chosen = getenv("KTOLL_AGENT");
    struct utsname here;

    uname(&here);
    const bool native = !arch || text_equal(arch, here.machine);
    if (native && dynamic_ok && chosen && *chosen) {
        *out = text_copy(chosen);
        return true;
    }
    SCOPED(mem_free)
    char *name = native ? text_copy("ktoll-agent") : text_format("ktoll-agent-%s", arch);
    *out = target_helper_file(name);
    if (*out)
        return true;
    error_record(err, ERROR_FAILED,
                 "cannot find %s beside ktoll, or in ../libexec/ktoll from there", name);
    if (native)
        return error_hint(err, "It is built and installed together with ktoll.");
    return error_hint(err,
                      "Build the agent for %s (cmake -DKTOLL_AGENT_ONLY=ON), and put it there "
                      "under that name.",
                      arch);
}
