/* lscpu's output: flat, as a terminal shows it (in sections, with long values folded), or JSON. */
#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "mitigation/snapshot/evidence.h"
#include "reader/machine/parts.h"

struct listing {
    struct strmap facts; /* label -> its first value */
    struct strlist models;
    bool in_vulnerabilities;
    struct snapshot *out;
};

static void listing_release(struct listing *listing)
{
    strmap_release(&listing->facts);
    strlist_release(&listing->models);
}

/* "Vulnerability Spec store bypass" back to its file's name, in any language; new, or NULL. */
static char *file_name(const struct listing *listing, const char *label, const char *value)
{
    SCOPED(mem_free) char *name = text_copy(label);

    for (char *c = name; *c; c++)
        *c = (char)(*c == ' ' ? '_' : tolower((unsigned char)*c));
    if (strchr(name, '/') || !*value)
        return NULL;
    if (text_starts(name, "vulnerability_"))
        return text_copy(name + strlen("vulnerability_"));
    for (size_t i = 0; paste_is_status(value) && i < catalogue_count(); i++) {
        if (catalogue_at(i)->file && text_ends(name, catalogue_at(i)->file))
            return text_copy(catalogue_at(i)->file);
    }
    return listing->in_vulnerabilities && paste_is_status(value) ? text_copy(name) : NULL;
}

static bool add_entry(struct listing *listing, const char *label, const char *value,
                      struct error *err)
{
    SCOPED(mem_free) char *name = file_name(listing, label, value);

    if (name) {
        SCOPED(mem_free) char *path = text_format(VULNERABILITY_DIR "/%s", name);

        return paste_set(listing->out, path, value, err);
    }
    listing->in_vulnerabilities |= text_equal(label, "Vulnerabilities");
    if (text_equal(label, "Model name") && !text_equal(value, "-"))
        strlist_intern(&listing->models, value);
    if (*value && !strmap_get(&listing->facts, label))
        strmap_set(&listing->facts, label, value);
    return true;
}

static bool add_json_entries(struct listing *listing, const json_t *entries, struct error *err)
{
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *field = json_string_value(json_object_get(entry, "field"));
        const char *data = json_string_value(json_object_get(entry, "data"));
        SCOPED(mem_free) char *label = text_copy_n(field, field ? strcspn(field, ":\n") : 0);

        if (!add_entry(listing, text_trim(label), data ? data : "", err) ||
            !add_json_entries(listing, json_object_get(entry, "children"), err))
            return false;
    }
    return true;
}

static bool add_json(struct listing *listing, const char *text, struct error *err)
{
    json_error_t problem;
    json_t *root = json_loads(text, JSON_DISABLE_EOF_CHECK, &problem);

    if (!root)
        return error_set(err, ERROR_USAGE,
                         "the JSON of lscpu is damaged or cut short at its line %d (%s)",
                         problem.line, problem.text);

    const bool ok = add_json_entries(listing, json_object_get(root, "lscpu"), err);
    json_decref(root);
    return ok;
}

static size_t trimmed_size(const char *line)
{
    size_t size = strlen(line);

    while (size && line[size - 1] == ' ')
        size--;
    return size;
}

/* lscpu folds at the terminal's edge, even within a word, so only a line that stops short of the
 * longest ended at a blank. Flags may be folded between words too, so they get both readings. */
static char *unfold(const struct strlist *lines, size_t *at, size_t column, bool is_flags)
{
    struct buf value = {0};
    size_t last = *at, width = trimmed_size(lines->items[*at]);

    while (last + 1 < lines->count && strspn(lines->items[last + 1], " ") >= column &&
           trimmed_size(lines->items[last + 1]) > column) {
        const size_t size = trimmed_size(lines->items[++last]);

        width = size > width ? size : width;
    }
    for (size_t i = *at; i <= last; i++) {
        const size_t size = trimmed_size(lines->items[i]);

        buf_add(&value, lines->items[i] + column, size > column ? size - column : 0);
        if (size < width || lines->items[i][size] == ' ')
            buf_putc(&value, ' ');
    }
    for (size_t i = *at; is_flags && last > *at && i <= last; i++)
        buf_printf(&value, " %s", lines->items[i] + column);
    *at = last;
    return buf_take(&value);
}

static bool add_text(struct listing *listing, const struct strlist *lines, struct error *err)
{
    for (size_t i = 0; i < lines->count; i++) {
        const char *line = lines->items[i], *colon = strchr(line, ':');

        if (!colon || (colon[1] && !isspace((unsigned char)colon[1])))
            continue;

        SCOPED(mem_free) char *copy = text_copy_n(line, (size_t)(colon - line));
        const char *label = text_trim(copy);
        const size_t column = (size_t)(colon - line) + 1 + strspn(colon + 1, " \t");
        SCOPED(mem_free)
        char *value =
            line[column] ? unfold(lines, &i, column, text_equal(label, "Flags")) : text_copy("");

        if (!add_entry(listing, label, text_trim(value), err))
            return false;
    }
    return true;
}

static void store_cpu(const struct listing *listing)
{
    static const char *const names[][2] = {
        {"Vendor ID", "vendor_id"}, {"CPU family", "cpu family"}, {"Model", "model"},
        {"Stepping", "stepping"},   {"Flags", "flags"},
    };
    SCOPED(buf_release) struct buf cpuinfo = {0};

    buf_puts(&cpuinfo, "model name: ");
    strlist_join(&cpuinfo, &listing->models, " + ");
    /* Other architectures' numbers and flags mean other things. */
    for (size_t i = 0; i < COUNT_OF(names) && evidence_arch(listing->out) == ARCH_X86; i++) {
        if (strmap_get(&listing->facts, names[i][0]))
            buf_printf(&cpuinfo, "\n%s: %s", names[i][1], strmap_get(&listing->facts, names[i][0]));
    }
    strmap_set(&listing->out->files, PATH_CPUINFO, buf_str(&cpuinfo));
}

static long number(const struct listing *listing, const char *label)
{
    enum { PLAUSIBLE = 1 << 20 };
    const char *text = strmap_get(&listing->facts, label);
    const long value = text ? strtol(text, NULL, 10) : 0;

    return value > 0 && value < PLAUSIBLE ? value : 0;
}

static void store_topology(const struct listing *listing)
{
    struct strmap *files = &listing->out->files;
    /* With several kinds of core, lscpu counts sockets and cores for each kind. */
    const long sockets = listing->models.count > 1 ? 0 : number(listing, "Socket(s)");
    const long threads = number(listing, "Thread(s) per core");

    if (number(listing, "CPU(s)"))
        strmap_setf(files, KEY_TOPOLOGY, "cpus: %ld\ncores: %ld\nsockets: %ld",
                    number(listing, "CPU(s)"), sockets * number(listing, "Core(s) per socket"),
                    sockets);
    if (threads && !strmap_get(files, PATH_SMT_ACTIVE))
        strmap_set(files, PATH_SMT_ACTIVE, threads > 1 ? "1" : "0");
}

/* A paste that starts below the first line still names the vendor. */
static const char *architecture(const struct listing *listing)
{
    const char *named = strmap_get(&listing->facts, "Architecture");
    const char *vendor = strmap_get(&listing->facts, "Vendor ID");

    if (named)
        return named;
    return text_equal(vendor, "GenuineIntel") || text_equal(vendor, "AuthenticAMD") ? "x86_64"
                                                                                    : NULL;
}

static void store_facts(const struct listing *listing)
{
    const char *arch = architecture(listing);
    const char *hypervisor = strmap_get(&listing->facts, "Hypervisor vendor");

    if (!listing->models.count && !number(listing, "CPU(s)"))
        return;
    if (arch)
        strmap_set(&listing->out->files, KEY_ARCH, arch);
    if (hypervisor)
        strmap_set(&listing->out->files, KEY_HYPERVISOR, hypervisor);
    if (!evidence_file(listing->out, PATH_CPUINFO)) {
        store_cpu(listing);
        store_topology(listing);
    }
}

static const char *find_json(const char *text)
{
    const char *at = strstr(text, "\"lscpu\"");

    while (at && at > text && *at != '{')
        at--;
    return at && *at == '{' ? at : NULL;
}

bool paste_add_lscpu(const struct strlist *lines, struct snapshot *out, struct error *err)
{
    SCOPED(listing_release) struct listing listing = {.out = out};
    SCOPED(buf_release) struct buf text = {0};

    strlist_join(&text, lines, "\n");

    const char *json = find_json(buf_str(&text));
    if (!(json ? add_json(&listing, json, err) : add_text(&listing, lines, err)))
        return false;
    store_facts(&listing);
    return true;
}
