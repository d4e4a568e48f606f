#include "workload/recipe/parse.h"

#include <ctype.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "base/unknown.h"
#include "reader/yaml_file.h"
#include "workload/built_in.h"
#include "workload/output_metrics.h"
#include "workload/placeholders.h"
#include "workload/recipe/hooks.h"
#include "workload/recipe/params.h"
#include "workload/recipe/units.h"

struct key;

struct reader {
    struct yaml_file file;
    struct workload_recipe *recipe;
    struct strmap origins; /* "FILE:LINE" of each key */
    struct error *err;
};

struct key {
    const char *name;
    bool (*read)(struct reader *reader, const struct key *key, const yaml_node_t *node);
    size_t field; /* of a text */
    bool (*check)(const char *text, struct error *err);
};

static const char *const section_names[RECIPE_MODE_COUNT] = {"", "counted", "at-rate"};

static bool read_text(struct reader *reader, const struct key *key, const yaml_node_t *node)
{
    const char *text;

    if (!yaml_read_text(&reader->file, node, key->name, &text, reader->err))
        return false;
    text_assign((char **)((char *)reader->recipe + key->field), *text ? text : NULL);
    return !key->check || !*text || key->check(text, reader->err) ||
           yaml_blame(&reader->file, node, reader->err);
}

static bool read_flag(struct reader *reader, const struct key *key, const yaml_node_t *node)
{
    const char *text;

    if (!yaml_read_text(&reader->file, node, key->name, &text, reader->err))
        return false;
    reader->recipe->switches_client = !strcasecmp(text, "true") || !strcasecmp(text, "yes");
    if (reader->recipe->switches_client || !strcasecmp(text, "false") || !strcasecmp(text, "no"))
        return true;
    error_record(reader->err, ERROR_USAGE, "'%s' is true or false, not '%s'", key->name, text);
    return yaml_blame(&reader->file, node, reader->err);
}

static bool read_budget(struct reader *reader, const struct key *key, const yaml_node_t *node)
{
    const char *text;

    return yaml_read_text(&reader->file, node, key->name, &text, reader->err) &&
           (parse_duration(text, &reader->recipe->budget_s, reader->err) ||
            yaml_blame(&reader->file, node, reader->err));
}

static bool read_warmup(struct reader *reader, const struct key *key, const yaml_node_t *node)
{
    const char *text;
    uint64_t count;

    if (!yaml_read_text(&reader->file, node, key->name, &text, reader->err))
        return false;
    if (!parse_count(text, 0, 10000, &count, reader->err))
        return yaml_blame(&reader->file, node, reader->err);
    reader->recipe->warmup = (uint32_t)count;
    return true;
}

static bool read_needs(struct reader *reader, const struct key *key, const yaml_node_t *node)
{
    SCOPED(yaml_entries_release) struct yaml_entries entries = {0};
    const char *package;

    (void)key;
    if (!yaml_read_mapping(&reader->file, node, &entries, reader->err))
        return error_hint(reader->err, "Write 'needs' as PROGRAM: PACKAGE.");
    for (size_t i = 0; i < entries.count; i++) {
        if (!yaml_read_text(&reader->file, entries.items[i].value, entries.items[i].key, &package,
                            reader->err))
            return false;
        strmap_set(&reader->recipe->needs, entries.items[i].key, package);
    }
    return true;
}

static bool read_params(struct reader *reader, const struct key *key, const yaml_node_t *node)
{
    (void)key;
    return recipe_params_read(&reader->file, node, reader->recipe, reader->err);
}

static bool read_metric(struct reader *reader, const struct yaml_entry *entry)
{
    SCOPED(yaml_entries_release) struct yaml_entries ways = {0};
    struct strlist *metrics = &reader->recipe->metrics;
    const char *regex;

    if (!yaml_read_mapping(&reader->file, entry->value, &ways, reader->err) || ways.count != 1 ||
        (strcasecmp(ways.items->key, "higher") != 0 && strcasecmp(ways.items->key, "lower") != 0)) {
        error_record(reader->err, ERROR_USAGE,
                     "say which way is better: write %s: {higher: 'REGEX'}, or with lower",
                     entry->key);
        return yaml_blame(&reader->file, entry->key_node, reader->err);
    }
    if (!yaml_read_text(&reader->file, ways.items->value, entry->key, &regex, reader->err))
        return false;
    strlist_addf(metrics, "%s:%s=%s", entry->key,
                 strcasecmp(ways.items->key, "higher") ? "lower" : "higher", regex);
    return output_metrics_check(&(struct workload_spec){.metrics = *metrics}, reader->err) ||
           yaml_blame(&reader->file, ways.items->value, reader->err);
}

static bool read_metrics(struct reader *reader, const struct key *key, const yaml_node_t *node)
{
    SCOPED(yaml_entries_release) struct yaml_entries entries = {0};
    bool ok = yaml_read_mapping(&reader->file, node, &entries, reader->err);

    (void)key;
    strlist_release(&reader->recipe->metrics);
    for (size_t i = 0; ok && i < entries.count; i++)
        ok = read_metric(reader, &entries.items[i]);
    return ok;
}

static bool check_name(const char *text, struct error *err)
{
    for (const char *c = text; *c; c++) {
        if (!isalnum((unsigned char)*c) && !strchr("-_.+ ", *c))
            return error_set(err, ERROR_USAGE,
                             "'%s' is no plain name; use letters, digits, '-' and '_'", text);
    }
    return true;
}

static bool check_read(const char *text, struct error *err)
{
    SCOPED(mem_free) char *read = text_copy(text);

    return output_metrics_check(&(struct workload_spec){.read = read}, err);
}

#define TEXT(member) read_text, offsetof(struct workload_recipe, member)

static const struct key keys[] = {
    {"name", TEXT(name), check_name},
    {"summary", TEXT(summary)},
    {"needs", read_needs},
    {"params", read_params},
    {"setup", TEXT(setup)},
    {"server", TEXT(server)},
    {"ready", TEXT(ready)},
    {"load", TEXT(load)},
    {"prepare", TEXT(prepare)},
    {"client", TEXT(client)},
    {"switch-client", read_flag},
    {"read", TEXT(read), check_read},
    {"metrics", read_metrics},
    {"primary", TEXT(primary)},
    {"fails-if", TEXT(fails_if), output_check_regex},
    {"unit", TEXT(unit), check_name},
    {"units", TEXT(units)},
    {"sized-by", TEXT(sized_by)},
    {"count", TEXT(count), recipe_check_count},
    {"throughput", TEXT(throughput), check_name},
    {"warmup", read_warmup},
    {"budget", read_budget},
};

static void forget(char **text)
{
    text_assign(text, NULL);
}

static bool read_entry(struct reader *reader, const struct yaml_entry *entry, bool is_section)
{
    SCOPED(mem_free) char *name = yaml_plain_key(entry->key);
    SCOPED(mem_free) char *origin = yaml_origin(&reader->file, entry->key_node);
    SCOPED(strlist_release) struct strlist known = {0};

    for (size_t i = is_section; i < COUNT_OF(keys); i++) {
        strlist_add(&known, keys[i].name);
        if (!text_equal(name, keys[i].name))
            continue;
        strmap_set(&reader->origins, name, origin);
        if (is_section && (text_equal(name, "units") || text_equal(name, "count"))) {
            forget(&reader->recipe->units);
            forget(&reader->recipe->count);
        }
        return keys[i].read(reader, &keys[i], entry->value);
    }
    if (!is_section)
        strlist_add_all(&known, section_names[RECIPE_COUNTED], section_names[RECIPE_AT_RATE], NULL);
    if (strlist_find(&known, name, NULL))
        return true;
    error_record_unknown(reader->err, "key", "", entry->key, &known);
    return yaml_blame(&reader->file, entry->key_node, reader->err);
}

static bool read_entries(struct reader *reader, const yaml_node_t *node, bool is_section,
                         struct yaml_entries *entries)
{
    bool ok = yaml_read_mapping(&reader->file, node, entries, reader->err);

    for (size_t i = 0; ok && i < entries->count; i++)
        ok = read_entry(reader, &entries->items[i], is_section);
    return ok;
}

static const yaml_node_t *find_section(const struct yaml_entries *entries, enum recipe_mode mode)
{
    for (size_t i = 0; i < entries->count; i++) {
        SCOPED(mem_free) char *name = yaml_plain_key(entries->items[i].key);

        if (text_equal(name, section_names[mode]))
            return entries->items[i].value;
    }
    return NULL;
}

/* What the usual client prints says nothing of a count of instructions, or of another client. */
static bool read_mode(struct reader *reader, const yaml_node_t *root)
{
    SCOPED(yaml_entries_release) struct yaml_entries top = {0}, own = {0};
    struct workload_recipe *recipe = reader->recipe;

    if (!read_entries(reader, root, false, &top))
        return false;
    recipe->has_rate_section = find_section(&top, RECIPE_AT_RATE) != NULL;

    const yaml_node_t *section = find_section(&top, recipe->mode);
    if (recipe->mode == RECIPE_PLAIN || (recipe->mode == RECIPE_AT_RATE && !section))
        return true;
    forget(&recipe->read);
    forget(&recipe->primary);
    forget(&recipe->throughput);
    strlist_release(&recipe->metrics);
    if (recipe->mode == RECIPE_AT_RATE) {
        forget(&recipe->units);
        forget(&recipe->count);
    }
    return !section || read_entries(reader, section, true, &own);
}

PRINTF_LIKE(3, 4) static bool refuse(struct reader *reader, const char *key, const char *fmt, ...)
{
    SCOPED(buf_release) struct buf why = {0};
    const char *origin = strmap_get(&reader->origins, key);
    va_list args;

    va_start(args, fmt);
    buf_vprintf(&why, fmt, args);
    va_end(args);
    return error_set(reader->err, ERROR_USAGE, "%s%s: %s", origin ? origin : reader->file.path,
                     origin ? "" : ":1", buf_str(&why));
}

static bool check_whole(struct reader *reader)
{
    const struct workload_recipe *recipe = reader->recipe;
    const bool is_at_rate = recipe->mode == RECIPE_AT_RATE && recipe->has_rate_section;

    if (!recipe->client)
        return refuse(reader, "", "the recipe has no 'client', the shell line that is measured");
    if (!recipe->name || workload_is_built_in(recipe->name))
        return refuse(reader, "name", "the recipe needs a 'name' that is not one of ktoll's own");
    if (!recipe->server && (recipe->ready || recipe->load))
        return refuse(reader, recipe->ready ? "ready" : "load", "this needs a 'server'");
    if (recipe->server && !recipe->ready && !placeholder_is_in_shell_line(recipe->server, "port") &&
        !placeholder_is_in_shell_line(recipe->setup, "port"))
        return refuse(reader, "server",
                      "ktoll cannot tell when this server is up: use {port} here, or give 'ready'");
    if (recipe->units && recipe->count)
        return refuse(reader, "count", "give 'units' or 'count', not both");
    if (recipe->unit && !recipe->units && !recipe->count && !is_at_rate)
        return refuse(reader, "unit", "say with 'units' or 'count' how many a trial does");
    if (recipe->throughput && !recipe->units)
        return refuse(reader, "throughput", "this needs a fixed amount of work, given by 'units'");
    if (is_at_rate && (!recipe->read || !text_starts(recipe->read, "sysbench")))
        return refuse(reader, "read",
                      "'at-rate' needs 'read: sysbench', which counts from when a request was due");
    if (recipe->mode == RECIPE_COUNTED && recipe->sized_by && !recipe_can_be_smaller(recipe))
        return refuse(
            reader, "sized-by",
            "this names a parameter of 'client' and 'units', with a 'least' of 10 or more");
    if (recipe->units && !recipe_check_units(recipe, reader->err)) {
        SCOPED(mem_free) char *why = text_copy(reader->err->message);

        return refuse(reader, "units", "%s", why);
    }
    return true;
}

static bool parse_mode(const char *path, const struct buf *text, enum recipe_mode mode,
                       struct workload_recipe **out, struct error *err)
{
    SCOPED(mem_free) char *stem = text_copy(path);
    struct workload_recipe *recipe = *out = mem_new(1, sizeof *recipe);
    struct reader reader = {.recipe = recipe, .err = err};
    char *name = basename(stem), *dot = strrchr(name, '.');

    if (dot && dot > name)
        *dot = '\0';
    *recipe = (struct workload_recipe){.path = text_copy(path),
                                       .mode = mode,
                                       .name = text_copy(name),
                                       .budget_s = 60,
                                       .warmup = 1};
    buf_add(&recipe->text, buf_str(text), text->size);
    bool ok = yaml_file_parse(path, text, &reader.file, err);
    const yaml_node_t *root = ok ? yaml_document_get_root_node(&reader.file.document) : NULL;

    ok = ok && (root || refuse(&reader, "", "the recipe is empty")) && read_mode(&reader, root) &&
         check_whole(&reader);
    yaml_file_close(&reader.file);
    strmap_release(&reader.origins);
    return ok;
}

bool workload_recipe_parse(const char *path, const struct buf *text, enum recipe_mode mode,
                           struct workload_recipe **out, struct error *err)
{
    struct workload_recipe *modes[RECIPE_MODE_COUNT] = {0};
    bool ok = true;

    for (enum recipe_mode each = 0; ok && each < RECIPE_MODE_COUNT; each++)
        ok = parse_mode(path, text, each, &modes[each], err);
    if ((ok = ok && recipe_params_settle(modes, mode, err))) {
        recipe_fill_in_ops(modes[mode]);
        *out = modes[mode];
        modes[mode] = NULL;
    }
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        workload_recipe_release(&modes[i]);
    return ok;
}

void workload_recipe_release(struct workload_recipe **recipe)
{
    if (!*recipe)
        return;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (keys[i].read == read_text)
            mem_free((char *)*recipe + keys[i].field);
    }
    recipe_params_release(*recipe);
    strmap_release(&(*recipe)->needs);
    strlist_release(&(*recipe)->metrics);
    free((*recipe)->path);
    buf_release(&(*recipe)->text);
    free(*recipe);
    *recipe = NULL;
}
