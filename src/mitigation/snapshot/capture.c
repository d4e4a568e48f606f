#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "mitigation/snapshot/digest.h"
#include "mitigation/snapshot/kconfig.h"

enum { SMALL_FILE = 16 << 10, LARGE_FILE = 4 << 20, MOST_DISKS = 4 };

struct capture {
    const struct sysroot *root;
    struct snapshot *snapshot;
};

/* Records any failure but a missing file under `key`. */
static bool succeeded(const struct capture *c, const char *key, int code)
{
    if (code && code != ENOENT && code != ENOTDIR)
        strmap_set(&c->snapshot->unreadable, key, strerror(code));
    else
        strmap_remove(&c->snapshot->unreadable, key);
    return code == 0;
}

static bool fetch(const struct capture *c, const char *path, size_t limit, struct buf *out)
{
    return succeeded(c, path, c->root->read(c->root->context, path, limit, out));
}

static bool list(const struct capture *c, const char *path, struct strlist *out)
{
    return succeeded(c, path, c->root->list(c->root->context, path, out));
}

/* Trimmed; new, or NULL. */
static char *fetch_text(const struct capture *c, const char *path)
{
    SCOPED(buf_release) struct buf bytes = {0};

    if (strchr(path, '\n') || !fetch(c, path, SMALL_FILE, &bytes))
        return NULL;
    return text_copy(bytes.data ? text_trim(bytes.data) : "");
}

/* True if the snapshot held something else before. */
static bool keep(const struct capture *c, const char *path)
{
    SCOPED(mem_free) char *text = fetch_text(c, path);
    const bool changed = !text_equal(text, evidence_file(c->snapshot, path));

    if (text)
        strmap_set(&c->snapshot->files, path, text);
    else
        strmap_remove(&c->snapshot->files, path);
    return changed;
}

static bool keep_line(const struct capture *c, const char *path, const char *start)
{
    SCOPED(mem_free) char *text = fetch_text(c, path);
    const char *line = text ? strstr(text, start) : NULL;

    if (line)
        strmap_setf(&c->snapshot->files, path, "%.*s", (int)strcspn(line, "\n"), line);
    return line != NULL;
}

/* What a knob can move. */
static void keep_cpu_state(const struct capture *c)
{
    SCOPED(strlist_release) struct strlist names = {0};
    SCOPED(buf_release) struct buf cpuinfo = {0};

    list(c, VULNERABILITY_DIR, &names);
    strlist_sort(&names);
    for (size_t i = 0; i < names.count; i++) {
        SCOPED(mem_free) char *path = text_format(VULNERABILITY_DIR "/%s", names.items[i]);

        keep(c, path);
    }
    keep(c, PATH_SMT_ACTIVE);
    if (fetch(c, PATH_CPUINFO, LARGE_FILE, &cpuinfo))
        digest_cpuinfo(c->snapshot, buf_str(&cpuinfo));
}

static bool keep_knobs(const struct capture *c, const struct strlist *extra, bool known_only)
{
    bool changed = false;

    for (size_t i = 0; i < catalogue_count(); i++) {
        const struct knob_switch *knob = &catalogue_at(i)->knob;

        for (size_t p = 0; p < COUNT_OF(knob->paths) && knob->paths[p]; p++) {
            if (!known_only || evidence_file(c->snapshot, knob->paths[p]))
                changed |= keep(c, knob->paths[p]);
        }
    }
    for (size_t i = 0; extra && i < extra->count; i++)
        changed |= keep(c, extra->items[i]);
    return changed;
}

static bool keep_config_from(const struct capture *c, const char *path)
{
    SCOPED(buf_release) struct buf bytes = {0};

    return fetch(c, path, KCONFIG_MOST_BYTES, &bytes) &&
           kconfig_store_packed(c->snapshot, &bytes, path);
}

/* A captured tree may not say which kernel ran; then a lone configuration is taken to be its. */
static char *lone_config(const struct capture *c)
{
    SCOPED(strlist_release) struct strlist names = {0};
    const char *found = NULL;

    list(c, "/boot", &names);
    for (size_t i = 0; i < names.count; i++) {
        if (!text_starts(names.items[i], "config-"))
            continue;
        if (found)
            return NULL;
        found = names.items[i];
    }
    return found ? text_format("/boot/%s", found) : NULL;
}

static void keep_config(const struct capture *c)
{
    const char *release = evidence_file(c->snapshot, KEY_RELEASE);

    if (keep_config_from(c, "/proc/config.gz"))
        return;

    SCOPED(mem_free)
    char *boot = release ? text_format("/boot/config-%s", release) : lone_config(c);
    if (!boot || keep_config_from(c, boot) || !release)
        return;

    SCOPED(mem_free) char *modules = text_format("/lib/modules/%s/config", release);
    keep_config_from(c, modules);
}

static void keep_kernel(const struct capture *c)
{
    SCOPED(buf_release) struct buf notes = {0}, log = {0};

    keep(c, PATH_VERSION);
    keep(c, PATH_CMDLINE);
    if (!c->root->release) {
        SCOPED(mem_free) char *release = fetch_text(c, "/proc/sys/kernel/osrelease");

        if (release && *release)
            strmap_set(&c->snapshot->files, KEY_RELEASE, release);
        digest_release(c->snapshot);
    }
    if (fetch(c, "/sys/kernel/notes", SMALL_FILE, &notes))
        digest_build_id(c->snapshot, &notes);
    if (c->root->kernel_log && succeeded(c, KEY_LOG, c->root->kernel_log(c->root->context, &log)))
        digest_log(c->snapshot, buf_str(&log));
    keep_config(c);
}

static void keep_iommu(const struct capture *c)
{
    SCOPED(strlist_release) struct strlist groups = {0};

    if (!list(c, "/sys/kernel/iommu_groups", &groups))
        return;
    if (!groups.count) {
        strmap_set(&c->snapshot->files, KEY_IOMMU, "none");
        return;
    }

    SCOPED(mem_free) char *path = text_format("/sys/kernel/iommu_groups/%s/type", groups.items[0]);
    SCOPED(mem_free) char *type = fetch_text(c, path);
    if (type)
        strmap_set(&c->snapshot->files, KEY_IOMMU, type);
}

/* The device appears only once kvm_intel or kvm_amd has found a CPU that it can use. */
static void keep_kvm(const struct capture *c)
{
    SCOPED(strlist_release) struct strlist devices = {0};

    if (list(c, "/sys/class/misc", &devices))
        strmap_set(&c->snapshot->files, KEY_KVM,
                   strlist_find(&devices, "kvm", NULL) ? "loaded" : "absent");
}

static void keep_hardening(const struct capture *c)
{
    /* Per-CPU symbols come before _text in the kernels that list them. */
    enum { FIRST_SYMBOLS = 24 << 10 };
    SCOPED(strlist_release) struct strlist caches = {0};
    SCOPED(buf_release) struct buf symbols = {0};

    if (list(c, "/sys/kernel/slab", &caches)) {
        digest_slab_caches(c->snapshot, &caches);
        keep(c, PATH_SLAB_CACHE "/sanity_checks");
        keep(c, PATH_SLAB_CACHE "/red_zone");
        keep(c, PATH_SLAB_CACHE "/poison");
        keep(c, PATH_SLAB_CACHE "/store_user");
    }
    keep(c, PATH_SHUFFLE);
    keep_iommu(c);
    if (evidence_arch(c->snapshot) == ARCH_X86 &&
        fetch(c, "/proc/kallsyms", FIRST_SYMBOLS, &symbols))
        digest_kernel_text(c->snapshot, buf_str(&symbols));
}

static char *disk_fact(const struct capture *c, const char *disk, const char *fact)
{
    SCOPED(mem_free) char *path = text_format("/sys/block/%s/%s", disk, fact);

    return fetch_text(c, path);
}

static bool is_disk(const char *name)
{
    static const char *const others[] = {"loop", "ram", "zram", "dm-", "sr", "fd", "nbd"};

    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (text_starts(name, others[i]))
            return false;
    }
    return true;
}

static void describe_disk(const struct capture *c, const char *disk, struct buf *out)
{
    enum { SECTOR = 512 };
    SCOPED(mem_free) char *sectors = disk_fact(c, disk, "size");
    SCOPED(mem_free) char *model = disk_fact(c, disk, "device/model");

    buf_printf(out, "%s%s", out->size ? "; " : "", disk);
    if (sectors) {
        buf_putc(out, ' ');
        format_size(out, strtoull(sectors, NULL, 10) * SECTOR);
    }
    /* Virtual disks have no model, and claim to rotate. */
    if (model && *model) {
        SCOPED(mem_free) char *rotates = disk_fact(c, disk, "queue/rotational");

        buf_printf(out, " %s%s", model, text_equal(rotates, "0") ? " (solid state)" : "");
    }
}

static void keep_storage(const struct capture *c)
{
    SCOPED(strlist_release) struct strlist names = {0};
    SCOPED(buf_release) struct buf text = {0};
    size_t disks = 0;

    list(c, "/sys/block", &names);
    for (size_t i = 0; i < names.count; i++) {
        if (is_disk(names.items[i]) && disks++ < MOST_DISKS)
            describe_disk(c, names.items[i], &text);
    }
    if (disks > MOST_DISKS)
        buf_printf(&text, "; %zu more", disks - MOST_DISKS);
    if (disks)
        strmap_set(&c->snapshot->files, KEY_STORAGE, buf_str(&text));
}

static void keep_surroundings(const struct capture *c)
{
    static const char *const paths[] = {
        PATH_DMI "/sys_vendor",
        PATH_DMI "/product_name",
        PATH_DMI "/bios_version",
        "/proc/device-tree/model",
        "/sys/hypervisor/type",
        PATH_GOVERNOR,
        PATH_BOOST,
        PATH_NO_TURBO,
        PATH_PREEMPT,
        PATH_HUGE_PAGES,
        PATH_RESERVED_PAGES,
        PATH_CLOCK_SOURCE,
        "/proc/loadavg",
    };

    for (size_t i = 0; i < COUNT_OF(paths); i++)
        keep(c, paths[i]);
    keep_line(c, "/proc/meminfo", "MemTotal:");
    keep_line(c, "/proc/stat", "cpu ");
    if (!keep_line(c, "/etc/os-release", "PRETTY_NAME="))
        keep_line(c, "/usr/lib/os-release", "PRETTY_NAME=");
    keep_storage(c);
}

void snapshot_capture(const struct sysroot *root, const struct strlist *extra, struct snapshot *out)
{
    const struct capture c = {root, out};

    *out = (struct snapshot){0};
    if (root->arch)
        strmap_set(&out->files, KEY_ARCH, root->arch);
    if (root->release)
        strmap_set(&out->files, KEY_RELEASE, root->release);
    if (root->task_state)
        strmap_set(&out->files, KEY_TASK, root->task_state);
    keep_cpu_state(&c);
    keep_knobs(&c, extra, false);
    keep_surroundings(&c);
    keep_kernel(&c);
    keep_kvm(&c);
    keep_hardening(&c);
}

void snapshot_refresh(const struct sysroot *root, const struct strlist *extra,
                      struct snapshot *snapshot)
{
    const struct capture c = {root, snapshot};

    /* Loading a module or microcode shows in spectre_v2; all else moves only with a knob. */
    const bool v2_changed = keep(&c, VULNERABILITY_DIR "/spectre_v2");
    if (keep_knobs(&c, extra, true) || v2_changed)
        keep_cpu_state(&c);
}
