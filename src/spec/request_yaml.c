#include "spec/request_yaml.h"

#include <string.h>

#include "base/text.h"
#include "reader/yaml_file.h"
#include "spec/options.h"
#include "spec/sweep.h"
#include "workload/command.h"

struct reader {
    struct yaml_file file;
    const struct option_group *const *groups;
    struct request *request;
    struct error *err;
};

static bool add(struct reader *reader, const char *name, const char *text, const yaml_node_t *at)
{
    SCOPED(args_release) struct args one = {0};
    SCOPED(mem_free) char *origin = yaml_origin(&reader->file, at);

    return args_add(&one, option_find(reader->groups, name), text, origin, reader->err) &&
           request_add_setting(reader->request, one.settings.items, reader->err);
}

/* An option that repeats may be spelt in the plural: params, targets. */
static const struct option_def *option_for(const struct option_group *const *groups,
                                           const char *key)
{
    const struct option_def *option = strlen(key) > 1 ? option_find(groups, key) : NULL;

    if (option || !text_ends(key, "s"))
        return option;

    SCOPED(mem_free) char *singular = text_copy_n(key, strlen(key) - 1);
    option = option_find(groups, singular);
    return option && option->repeats ? option : NULL;
}

static bool refuse_key(struct reader *reader, const struct option_group *const *groups,
                       const struct yaml_entry *entry)
{
    SCOPED(strlist_release) struct strlist keys = {0};

    if (groups == reader->groups)
        strlist_add_all(&keys, "variants", "workloads", NULL);
    if (option_find(groups, "param"))
        strlist_add(&keys, "params");
    if (groups[0] == &variant_options)
        strlist_add(&keys, "name");
    option_names(groups, &keys);
    if (option_for(reader->groups, entry->key))
        error_record(reader->err, ERROR_USAGE,
                     "'%s' does not belong to a %s; move it to the top level", entry->key,
                     groups[0]->options[0].name);
    else
        error_record_unknown(reader->err, "key", "", entry->key, &keys);
    return yaml_blame(&reader->file, entry->key_node, reader->err);
}

static bool read_texts(struct reader *reader, const yaml_node_t *node, const char *key,
                       struct strlist *out)
{
    SCOPED(yaml_items_release) struct yaml_items items = {0};
    const char *text;

    if (!yaml_read_list(&reader->file, node, &items, reader->err))
        return false;
    for (size_t i = 0; i < items.count; i++) {
        if (!yaml_read_text(&reader->file, items.items[i], key, &text, reader->err))
            return false;
        strlist_add(out, text);
    }
    return true;
}

/* {threads: [1, 8]} is --param threads=1,8, and {pti: off} is --set pti=off. */
static bool add_pair(struct reader *reader, const char *name, const struct yaml_entry *entry)
{
    SCOPED(sweep_release) struct sweep sweep = {text_copy(entry->key)};
    SCOPED(buf_release) struct buf pair = {0};
    const char *value;

    if (text_equal(name, "param") && entry->value->type == YAML_SEQUENCE_NODE) {
        if (!read_texts(reader, entry->value, entry->key, &sweep.values))
            return false;
        sweep_write(&pair, &sweep);
    } else {
        if (!yaml_read_text(&reader->file, entry->value, entry->key, &value, reader->err))
            return false;
        buf_printf(&pair, "%s=%s", entry->key, value);
    }
    return add(reader, name, buf_str(&pair), entry->key_node);
}

static bool add_value(struct reader *reader, const struct option_def *option,
                      const yaml_node_t *node)
{
    SCOPED(yaml_entries_release) struct yaml_entries entries = {0};
    const char *text;

    if (node->type != YAML_MAPPING_NODE || !option_is_keyed(option))
        return yaml_read_text(&reader->file, node, option->name, &text, reader->err) &&
               add(reader, option->name, text, node);
    if (!yaml_read_mapping(&reader->file, node, &entries, reader->err))
        return false;
    for (size_t i = 0; i < entries.count; i++) {
        if (!add_pair(reader, option->name, &entries.items[i]))
            return false;
    }
    return true;
}

static bool add_cpu_list(struct reader *reader, const char *name, const yaml_node_t *node)
{
    SCOPED(strlist_release) struct strlist cpus = {0};
    SCOPED(buf_release) struct buf joined = {0};

    if (!read_texts(reader, node, name, &cpus))
        return false;
    strlist_join(&joined, &cpus, ",");
    return add(reader, name, buf_str(&joined), node);
}

static bool add_option(struct reader *reader, const struct option_def *option,
                       const yaml_node_t *node)
{
    SCOPED(yaml_items_release) struct yaml_items items = {0};

    if (option->type == OPTION_CPUS)
        return add_cpu_list(reader, option->name, node);
    if (text_equal(option->name, "command") && node->type == YAML_SEQUENCE_NODE)
        option = experiment_option("arg");
    if (!option->repeats)
        return add_value(reader, option, node);
    if (!yaml_read_list(&reader->file, node, &items, reader->err))
        return false;
    for (size_t i = 0; i < items.count; i++) {
        if (!add_value(reader, option, items.items[i]))
            return false;
    }
    return true;
}

static bool names_section(const char *key, const char *head)
{
    return text_equal(key, head) || text_equal(key, "name");
}

static bool start_section(struct reader *reader, const char *head, const yaml_node_t *node,
                          const struct yaml_entries *entries)
{
    const bool is_workload = text_equal(head, "workload");
    const struct yaml_entry *naming = NULL, *command = NULL;
    const char *name = workload_command.name;

    for (size_t i = 0; i < entries->count; i++) {
        const struct yaml_entry *entry = &entries->items[i];

        if (names_section(entry->key, head) && naming) {
            error_record(reader->err, ERROR_USAGE, "'name' and '%s' mean the same; keep one", head);
            return yaml_blame(&reader->file, entry->key_node, reader->err);
        }
        naming = names_section(entry->key, head) ? entry : naming;
        command = is_workload && text_equal(entry->key, "command") ? entry : command;
    }
    if (naming && !yaml_read_text(&reader->file, naming->value, naming->key, &name, reader->err))
        return false;
    if (!naming && !command)
        error_record(reader->err, ERROR_USAGE, "this %s needs %s", head,
                     is_workload ? "the key 'workload' or 'command'" : "the key 'name'");
    else if (command && !text_equal(name, workload_command.name))
        error_record(reader->err, ERROR_USAGE, "the workload '%s' takes no command", name);
    else
        return add(reader, head, name, naming ? naming->value : node);
    return yaml_blame(&reader->file, node, reader->err);
}

/* One item of `variants` or `workloads`: a name, or a mapping of that group's options. */
static bool add_section(struct reader *reader, const struct option_group *group,
                        const yaml_node_t *node)
{
    const struct option_group *const groups[] = {group, NULL};
    const struct option_def *head = &group->options[0];
    SCOPED(yaml_entries_release) struct yaml_entries entries = {0};

    if (node->type != YAML_MAPPING_NODE)
        return add_value(reader, head, node);
    if (!yaml_read_mapping(&reader->file, node, &entries, reader->err))
        return false;
    for (size_t i = 0; i < entries.count; i++) {
        const struct yaml_entry *entry = &entries.items[i];
        const struct option_def *option = option_for(groups, entry->key);

        if (!names_section(entry->key, head->name) && (!option || option == head))
            return refuse_key(reader, groups, entry);
    }
    if (!start_section(reader, head->name, node, &entries))
        return false;
    for (size_t i = 0; i < entries.count; i++) {
        const struct yaml_entry *entry = &entries.items[i];

        if (!names_section(entry->key, head->name) &&
            !add_option(reader, option_for(groups, entry->key), entry->value))
            return false;
    }
    return true;
}

static bool add_sections(struct reader *reader, const struct option_group *group,
                         const yaml_node_t *node)
{
    SCOPED(yaml_items_release) struct yaml_items items = {0};

    if (!yaml_read_list(&reader->file, node, &items, reader->err))
        return false;
    if (items.count == 0) {
        error_record(reader->err, ERROR_USAGE, "the list of %ss is empty", group->options[0].name);
        return yaml_blame(&reader->file, node, reader->err);
    }
    for (size_t i = 0; i < items.count; i++) {
        if (!add_section(reader, group, items.items[i]))
            return false;
    }
    return true;
}

/* The order of a mapping's keys means nothing, so they are taken in an order that binds rightly. */
enum pass { PASS_COMMON, PASS_SECTIONS, PASS_COMMAND, PASS_COUNT };

static bool add_top_entry(struct reader *reader, const struct yaml_entry *entry, enum pass pass)
{
    const struct option_def *option = option_for(reader->groups, entry->key);

    if (!option)
        return refuse_key(reader, reader->groups, entry);
    if (option == variant_options.options)
        return pass != PASS_SECTIONS || add_sections(reader, &variant_options, entry->value);
    if (option == workload_options.options)
        return pass != PASS_SECTIONS || add_sections(reader, &workload_options, entry->value);

    const bool is_command = text_equal(option->name, "command") || text_equal(option->name, "arg");
    const struct sections *workloads = &reader->request->workloads;
    if (pass != (is_command ? PASS_COMMAND : PASS_COMMON))
        return true;
    /* Its words must not join those of the last workload's command. */
    if (is_command && workloads->count &&
        args_find(&workloads->items[workloads->count - 1], "arg") &&
        !add(reader, "workload", "command", entry->key_node))
        return false;
    return add_option(reader, option, entry->value);
}

static bool read_document(struct reader *reader)
{
    SCOPED(yaml_entries_release) struct yaml_entries entries = {0};
    const yaml_node_t *root = yaml_document_get_root_node(&reader->file.document);

    if (root && !yaml_is_null(root) &&
        !yaml_read_mapping(&reader->file, root, &entries, reader->err))
        return false;
    if (entries.count == 0)
        return error_set(reader->err, ERROR_USAGE, "'%s' is empty: it describes no experiment",
                         reader->file.path);
    for (enum pass pass = PASS_COMMON; pass < PASS_COUNT; pass++) {
        for (size_t i = 0; i < entries.count; i++) {
            if (!add_top_entry(reader, &entries.items[i], pass))
                return false;
        }
    }
    return true;
}

bool request_read_yaml(const struct option_group *const *groups, const char *path,
                       struct request *out, struct error *err)
{
    struct reader reader = {.groups = groups, .request = out, .err = err};
    const bool read = yaml_file_open(path, &reader.file, err) && read_document(&reader);

    yaml_file_close(&reader.file);
    return read;
}
