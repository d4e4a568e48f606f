#include "workload/kbuild/needs.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/packages.h"
#include "base/text.h"
#include "base/units.h"
#include "kernel/dotconfig.h"
#include "link/files.h"

enum {
    BYTES_PER_OPTION = 300 << 10,
    DEBUG_INFO_GROWTH = 8,
    BYTES_PER_JOB = 100 << 20, /* a compiler at work on an ordinary file */
    MOST_MEMINFO = 1 << 16,
};

static bool has_program(const struct workload_fixture *fixture, const char *program, bool *out,
                        struct error *err)
{
    SCOPED(mem_free) char *path = NULL;

    if (!link_find_program(fixture->link, program, NULL, &path, err))
        return false;
    *out = path != NULL;
    return true;
}

static bool advise(struct link *link, const char *packages, struct error *err)
{
    SCOPED(mem_free) char *system = link_os_release(link);
    SCOPED(mem_free) char *command = packages_command(system, packages);

    return error_hint(err, "To get what the build needs, run as root: %s", command);
}

static bool refuse_for_lack_of(struct link *link, const char *programs, const char *packages,
                               struct error *err)
{
    error_record(err, ERROR_FAILED, "kbuild needs %s, which the target lacks", programs);
    return advise(link, packages, err);
}

bool kbuild_need_program(const struct workload_fixture *fixture, const char *program,
                         const char *package, struct error *err)
{
    bool found;

    return has_program(fixture, program, &found, err) &&
           (found || refuse_for_lack_of(fixture->link, program, package, err));
}

bool kbuild_need_toolchain(const struct workload_fixture *fixture, struct error *err)
{
    static const struct {
        const char *program, *package;
    } tools[] = {{"make", "make"}, {"gcc", "gcc"},     {"ld", "binutils"},
                 {"flex", "flex"}, {"bison", "bison"}, {"bc", "bc"}};
    SCOPED(buf_release) struct buf programs = {0};
    SCOPED(buf_release) struct buf packages = {0};

    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        bool found;

        if (!has_program(fixture, tools[i].program, &found, err))
            return false;
        if (found)
            continue;
        buf_printf(&programs, "%s%s", programs.size ? ", " : "", tools[i].program);
        buf_printf(&packages, "%s%s", packages.size ? " " : "", tools[i].package);
    }
    return programs.size == 0 ||
           refuse_for_lack_of(fixture->link, buf_str(&programs), buf_str(&packages), err);
}

static bool refuse_for_room(const char *purpose, uint64_t needed, const char *where, uint64_t free,
                            struct error *err)
{
    SCOPED(buf_release) struct buf text = {0};

    buf_printf(&text, "%s needs about ", purpose);
    format_size(&text, needed);
    buf_printf(&text, " in %s, where ", where);
    format_size(&text, free);
    return error_set(err, ERROR_FAILED, "%s is free", buf_str(&text));
}

static bool fits_on_disk(const struct workload_fixture *fixture, uint64_t bytes,
                         const char *purpose, uint64_t *free, struct error *err)
{
    struct remote_info info;

    if (!link_stat(fixture->link, fixture->scratch, &info, err))
        return false;
    *free = info.free_bytes;
    if (bytes <= *free)
        return true;
    refuse_for_room(purpose, bytes, fixture->scratch, *free, err);
    return error_hint(err, "Make room, or choose another disk with --scratch DIR.");
}

bool kbuild_need_disk(const struct workload_fixture *fixture, uint64_t bytes, const char *purpose,
                      struct error *err)
{
    uint64_t free;

    return fits_on_disk(fixture, bytes, purpose, &free, err);
}

uint64_t kbuild_output_bytes(const char *config_text)
{
    const bool has_debug_info = dotconfig_option(config_text, "CONFIG_DEBUG_INFO") == 'y';
    uint64_t bytes = 0;

    for (struct dotconfig_entry entry; dotconfig_next(&config_text, &entry);)
        if (*entry.value == 'y' || *entry.value == 'm')
            bytes += BYTES_PER_OPTION;
    return has_debug_info ? bytes * DEBUG_INFO_GROWTH : bytes;
}

/* A kernel that does not say is taken to have enough. */
static bool read_available_memory(struct link *link, uint64_t *bytes, struct error *err)
{
    SCOPED(buf_release) struct buf text = {0};

    if (!link_read(link, "/proc/meminfo", MOST_MEMINFO, &text, err))
        return false;
    SCOPED(mem_free) char *kilobytes = text_field(buf_str(&text), "MemAvailable");

    *bytes = kilobytes ? strtoull(kilobytes, NULL, 10) << 10 : UINT64_MAX;
    return true;
}

bool kbuild_fit(struct workload_fixture *fixture, uint64_t output_bytes, uint64_t jobs,
                struct error *err)
{
    const uint64_t job_bytes = jobs * BYTES_PER_JOB;
    uint64_t disk, memory;

    if (!fits_on_disk(fixture, output_bytes, "the build", &disk, err) ||
        !read_available_memory(fixture->link, &memory, err))
        return false;
    if (job_bytes > memory) {
        refuse_for_room("the build", job_bytes, "memory", memory, err);
        return error_hint(err, "Run fewer than %" PRIu64 " compilers: --param jobs=N.", jobs);
    }
    const bool disk_is_short = output_bytes * fixture->slots > disk;

    if (disk_is_short || job_bytes * fixture->slots > memory) {
        notes_add(fixture->notes, "kbuild-room",
                  "There is too little %s for %zu builds side by side, so they ran one after "
                  "another, which is less precise.",
                  disk_is_short ? "disk space" : "memory", fixture->slots);
        fixture->slots = 1;
    }
    return true;
}

void kbuild_explain_log(struct link *link, const char *log_text, struct error *err)
{
    static const struct {
        const char *sign, *remedy, *package;
    } causes[] = {
        {"elf.h: No such file", .package = "libelf-dev"},
        {"error: openssl/", .package = "libssl-dev"},
        {"openssl: not found", .package = "openssl"},
        {"pahole) is not available", .package = "pahole"},
        {"perl: not found", .package = "perl"},
        {"python3: not found", .package = "python3"},
        {"cpio: not found", .package = "cpio"},
        {"xz: not found", .package = "xz-utils"},
        {"zstd: not found", .package = "zstd"},
        {"lz4: not found", .package = "lz4"},
        {"lz4c: not found", .package = "lz4"},
        {".pem', needed by", "The configuration names a distribution's keys. Empty "
                             "CONFIG_SYSTEM_TRUSTED_KEYS and CONFIG_SYSTEM_REVOCATION_KEYS in it."},
        {"No space left on device", "Make room, or choose another disk with --scratch DIR."},
    };

    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        if (!strstr(log_text, causes[i].sign))
            continue;
        if (causes[i].package)
            advise(link, causes[i].package, err);
        else
            error_add_line(err, "%s", causes[i].remedy);
    }
}
