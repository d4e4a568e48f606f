#include "kernel/build/configure.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "kernel/build/dependency.h"
#include "kernel/dotconfig.h"
#include "kernel/unpack.h"

static bool names_targets(const struct build_site *site)
{
    return site->base_config && *site->base_config != '/';
}

/* The others ask questions, or depend on the machine or on chance, so their names would be no keys.
 */
static bool is_fixed_target(const char *name)
{
    return !strchr("-.", *name) && !strpbrk(name, "=$") && !text_equal(name, "olddefconfig") &&
           (text_ends(name, "defconfig") || text_ends(name, ".config") ||
            text_equal(name, "tinyconfig") ||
            (text_starts(name, "all") && text_ends(name, "config")));
}

static bool check_targets(const char *text, struct error *err)
{
    SCOPED(strlist_release) struct strlist targets = {0};
    bool ok = true;

    strlist_split(&targets, text, " ");
    for (size_t i = 0; i < targets.count; i++)
        ok = ok && is_fixed_target(targets.items[i]);
    return (ok && targets.count) ||
           error_set(err, ERROR_USAGE,
                     "--base-config '%s' is neither a file nor a make target that always gives the "
                     "same, such as defconfig",
                     text);
}

bool configure_read_base(const struct build_site *site, struct buf *out, struct error *err)
{
    if (!site->base_config) {
        buf_printf(out, "%s%s", guest_config_text, base_config_text);
        return true;
    }
    if (names_targets(site)) {
        buf_puts(out, site->base_config);
        return check_targets(site->base_config, err);
    }
    SCOPED(buf_release) struct buf file = {0};
    const size_t before = out->size;
    if (!unpack_file(site->base_config, 8 << 20, &file, err))
        return false;
    if (strlen(buf_str(&file)) != file.size)
        return error_set(err, ERROR_USAGE, "'%s' holds a NUL byte; save it as UTF-8 text",
                         site->base_config);
    if (file.size && !dotconfig_tidy(file.data, out, err))
        return error_wrap(err, "'%s'", site->base_config);
    return out->size > before ||
           error_set(err, ERROR_USAGE,
                     "'%s' is no kernel configuration in UTF-8: it sets no CONFIG_ symbol",
                     site->base_config);
}

static bool make(const struct workspace *workspace, const char *targets, struct error *err)
{
    SCOPED(tool_release) struct tool tool = {0};

    workspace_make(workspace, &tool);
    strlist_split(&tool.words, targets, " ");
    return tool_run(&tool, ERROR_FAILED, err) || error_wrap(err, "'make %s' failed", targets);
}

/* Each goes to the end of the file, where it wins a choice. */
static bool set_options(const struct workspace *workspace, const char *path,
                        const struct strmap *options, struct error *err)
{
    SCOPED(tool_release) struct tool script = {0};

    strlist_addf(&script.words, "%s/scripts/config", workspace->tree);
    strlist_add_all(&script.words, "--file", path, "--keep-case", NULL);
    for (const struct strpair *o = options->items; o < options->items + options->count; o++) {
        const bool is_off = text_equal(o->value, "n");

        strlist_add_all(&script.words, "--undefine", o->key, is_off ? "--disable" : "--set-val",
                        o->key, is_off ? NULL : o->value, NULL);
    }
    return !options->count || tool_run(&script, ERROR_FAILED, err) ||
           error_wrap(err, "scripts/config failed");
}

/* What the base has as a module stays one. */
static bool add_guest_options(const struct workspace *workspace, const char *path,
                              struct error *err)
{
    SCOPED(strmap_release) struct strmap base = {0}, needed = {0};

    if (!dotconfig_read(path, &base, err))
        return false;
    dotconfig_parse(guest_config_text, &needed);
    for (size_t i = 0; i < base.count; i++)
        strmap_remove(&needed, base.items[i].key);
    return set_options(workspace, path, &needed, err);
}

static bool check_options(const struct workspace *workspace, const char *path,
                          const struct strmap *wanted, struct error *err)
{
    SCOPED(strmap_release) struct strmap config = {0};

    if (!dotconfig_read(path, &config, err))
        return false;
    for (const struct strpair *o = wanted->items; o < wanted->items + wanted->count; o++) {
        const char *value = dotconfig_value(&config, o->key);

        if (!text_equal(value, o->value)) {
            error_record(err, ERROR_USAGE, "%s is %s after 'make olddefconfig', and not %s", o->key,
                         value, o->value);
            return dependency_explain(workspace, &config, o->key, o->value, err);
        }
        if (text_equal(value, "n") && !dependency_is_defined(workspace, o->key))
            return error_set(err, ERROR_USAGE, "no Kconfig file of these sources defines %s",
                             o->key);
    }
    return true;
}

/* The options go on top of a base that is not filled in yet, so that the defaults which follow from
 * them are the kernel's own. */
bool configure_kernel(const struct workspace *workspace, const struct buf *base,
                      const struct strmap *wanted, struct error *err)
{
    const struct build_site *site = workspace->site;
    SCOPED(mem_free) char *path = text_format("%s/.config", workspace->out);

    return tree_remove(path, err) &&
           (names_targets(site) ? make(workspace, buf_str(base), err)
                                : file_write(path, buf_str(base), base->size, 0644, err)) &&
           (!site->base_config || !site->for_guests || add_guest_options(workspace, path, err)) &&
           set_options(workspace, path, wanted, err) && make(workspace, "olddefconfig", err) &&
           check_options(workspace, path, wanted, err);
}
