#include "mitigation/snapshot/kconfig.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "kernel/dotconfig.h"
#include "kernel/unpack.h"

#define PREFIX "CONFIG_"

/* Unset symbols are dropped to keep snapshots small, except those that choose a default: there,
 * "off" and "this kernel has no such choice" mean opposite things. */
static void keep_entry(struct buf *kept, const struct dotconfig_entry *entry)
{
    const bool is_set = entry->value_size != 1 || *entry->value != 'n';

    if (is_set || memmem(entry->symbol, entry->symbol_size, "DEFAULT_ON", strlen("DEFAULT_ON")))
        buf_printf(kept, "\n%.*s=%.*s", (int)(entry->symbol_size - strlen(PREFIX)),
                   entry->symbol + strlen(PREFIX), (int)entry->value_size, entry->value);
}

static void store_arch(struct snapshot *snapshot)
{
    static const struct {
        const char *symbol, *arch;
    } archs[] = {{"X86_64", "x86_64"}, {"X86_32", "i686"}, {"ARM64", "aarch64"}, {"ARM", "arm"},
                 {"PPC64", "ppc64"},   {"S390", "s390x"},  {"RISCV", "riscv"}};

    for (size_t i = 0; i < COUNT_OF(archs) && !evidence_file(snapshot, KEY_ARCH); i++) {
        if (kconfig_enabled(snapshot, archs[i].symbol) == ANSWER_YES)
            strmap_set(&snapshot->files, KEY_ARCH, archs[i].arch);
    }
}

bool kconfig_store(struct snapshot *snapshot, const char *text, const char *source)
{
    SCOPED(buf_release) struct buf kept = {0};

    for (struct dotconfig_entry entry; dotconfig_next(&text, &entry);)
        keep_entry(&kept, &entry);
    if (!kept.size)
        return false;
    strmap_set(&snapshot->files, KEY_CONFIG_SOURCE, source);
    strmap_set(&snapshot->files, KEY_CONFIG, buf_str(&kept));
    store_arch(snapshot);
    return true;
}

bool kconfig_store_packed(struct snapshot *snapshot, const struct buf *bytes, const char *source)
{
    SCOPED(buf_release) struct buf text = {0};

    return unpack_bytes(bytes, KCONFIG_MOST_BYTES, &text) &&
           kconfig_store(snapshot, buf_str(&text), source);
}

static bool is_whole(const char *text)
{
    /* It has no prompt, so neither a fragment nor a saved defconfig has it. */
    return strstr(text, PREFIX "INIT_ENV_ARG_LIMIT=") != NULL;
}

void kconfig_store_version(struct snapshot *snapshot, const char *key, const char *text)
{
    const char *heading = strstr(text, "# Linux/");
    const char *version = heading ? strchr(heading + strlen("# Linux/"), ' ') : NULL;

    if (version)
        strmap_setf(&snapshot->files, key, "%.*s", (int)strcspn(version + 1, " \n"), version + 1);
}

bool snapshot_add_config(struct snapshot *snapshot, const char *path, struct error *err)
{
    SCOPED(buf_release) struct buf text = {0};

    if (text_equal(kconfig_source(snapshot), "/proc/config.gz"))
        return true;
    if (!unpack_file(path, KCONFIG_MOST_BYTES, &text, err))
        return false;
    if (!is_whole(buf_str(&text)))
        return error_set(err, ERROR_USAGE,
                         "'%s' is not a whole configuration, so it cannot show what is off; give "
                         "the .config of the kernel's build",
                         path);
    kconfig_store(snapshot, buf_str(&text), path);
    kconfig_store_version(snapshot, KEY_CONFIG_VERSION, buf_str(&text));
    return true;
}

const char *kconfig_source(const struct snapshot *snapshot)
{
    return evidence_file(snapshot, KEY_CONFIG) ? evidence_file(snapshot, KEY_CONFIG_SOURCE) : NULL;
}

static char *listed_value(const char *config, const char *symbol)
{
    SCOPED(mem_free) char *start = text_format("\n%s=", symbol);
    const char *at = strstr(config, start);

    if (!at)
        return NULL;
    at += strlen(start);
    return text_copy_n(at, strcspn(at, "\n"));
}

/* Before 6.9, and since. */
static const char *const renamed[][2] = {
    {"PAGE_TABLE_ISOLATION", "MITIGATION_PAGE_TABLE_ISOLATION"},
    {"RETPOLINE", "MITIGATION_RETPOLINE"},
    {"RETHUNK", "MITIGATION_RETHUNK"},
    {"CPU_UNRET_ENTRY", "MITIGATION_UNRET_ENTRY"},
    {"CPU_IBPB_ENTRY", "MITIGATION_IBPB_ENTRY"},
    {"CPU_IBRS_ENTRY", "MITIGATION_IBRS_ENTRY"},
    {"CPU_SRSO", "MITIGATION_SRSO"},
    {"CALL_DEPTH_TRACKING", "MITIGATION_CALL_DEPTH_TRACKING"},
    {"SLS", "MITIGATION_SLS"},
    {"SPECULATION_MITIGATIONS", "CPU_MITIGATIONS"},
};

const char *kconfig_current_name(const char *symbol)
{
    for (size_t i = 0; i < COUNT_OF(renamed); i++) {
        if (text_equal(symbol, renamed[i][0]))
            return renamed[i][1];
    }
    return symbol;
}

static const char *other_name(const char *symbol)
{
    for (size_t i = 0; i < COUNT_OF(renamed); i++) {
        for (size_t side = 0; side < 2; side++) {
            if (text_equal(symbol, renamed[i][side]))
                return renamed[i][1 - side];
        }
    }
    return NULL;
}

char *kconfig_value(const struct snapshot *snapshot, const char *symbol)
{
    const char *config = evidence_file(snapshot, KEY_CONFIG), *other = other_name(symbol);
    char *value = config ? listed_value(config, symbol) : NULL;

    return config && !value && other ? listed_value(config, other) : value;
}

enum answer kconfig_enabled(const struct snapshot *snapshot, const char *symbol)
{
    SCOPED(mem_free) char *value = kconfig_value(snapshot, symbol);

    if (!kconfig_source(snapshot))
        return ANSWER_UNKNOWN;
    return value && !text_equal(value, "n") ? ANSWER_YES : ANSWER_NO;
}

int kconfig_compare_lines(const char *a, const char *b)
{
    const size_t a_size = strcspn(a, "="), b_size = strcspn(b, "=");
    const int order = strncmp(a, b, a_size < b_size ? a_size : b_size);

    return order ? order : (a_size > b_size) - (a_size < b_size);
}

static int by_symbol(const void *a, const void *b)
{
    return kconfig_compare_lines(*(char *const *)a, *(char *const *)b);
}

void kconfig_list(const struct snapshot *snapshot, struct strlist *out)
{
    const char *config = evidence_file(snapshot, KEY_CONFIG);
    SCOPED(strlist_release) struct strlist lines = {0};

    strlist_split(&lines, config ? config : "", "\n");
    for (size_t i = 0; i < lines.count; i++) {
        if (strchr(lines.items[i], '=') && !text_ends(lines.items[i], "=n"))
            strlist_add(out, lines.items[i]);
    }
    if (out->count)
        qsort(out->items, out->count, sizeof *out->items, by_symbol);
}
