#include "reader/yaml_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"

enum { MOST_NODES = 50000, MOST_KEYS = 1000 };

/* The usual causes are hard to see, and libyaml often stumbles only on a later line. */
static const char *remedy_for(const char *text)
{
    if (text_starts(text, "```") || strstr(text, "\n```"))
        return "Remove the lines of ``` that came along from Markdown.";
    if (strstr(text, "\xc2\xa0"))
        return "The file has no-break spaces (U+00A0), as from a web page; use plain blanks.";
    if (strstr(text, "\n\t"))
        return "The file is indented with tabs; YAML needs blanks.";
    return "Check the indentation, and quote a value that holds ': ' or starts with '{'.";
}

static bool refuse_syntax(const char *path, const struct buf *text, const yaml_parser_t *parser,
                          struct error *err)
{
    size_t line = parser->problem_mark.line;

    for (size_t i = 0; parser->error == YAML_READER_ERROR && i < parser->problem_offset; i++)
        line += i < text->size && text->data[i] == '\n';
    error_record(err, ERROR_USAGE, "%s:%zu: not valid YAML: %s", path, line + 1,
                 parser->problem ? parser->problem : "out of memory");
    if (parser->error == YAML_READER_ERROR)
        return error_hint(err, "It must be a text file in UTF-8.");
    if (parser->context && parser->context_mark.line != line)
        error_add_line(err, "That is %s, which starts on line %zu.", parser->context,
                       parser->context_mark.line + 1);
    return error_hint(err, "%s", remedy_for(buf_str(text)));
}

static void start_parser(yaml_parser_t *parser, const struct buf *text)
{
    if (!yaml_parser_initialize(parser))
        abort();
    yaml_parser_set_input_string(parser, (const unsigned char *)buf_str(text), text->size);
}

/* Before any tree is built: libyaml's time grows with the square of the depth. */
static bool check_shape(const char *path, const struct buf *text, struct error *err)
{
    SCOPED(yaml_parser_delete) yaml_parser_t parser;
    unsigned depth = 0, documents = 0;

    start_parser(&parser, text);
    for (;;) {
        SCOPED(yaml_event_delete) yaml_event_t event = {0};

        if (!yaml_parser_parse(&parser, &event))
            return refuse_syntax(path, text, &parser, err);
        if (event.type == YAML_STREAM_END_EVENT)
            return true;

        const size_t line = event.start_mark.line + 1;
        const bool is_blank = event.type == YAML_SCALAR_EVENT && event.data.scalar.length == 0;
        documents += event.type == YAML_DOCUMENT_END_EVENT;
        if (documents > 0 && !is_blank && event.type > YAML_DOCUMENT_END_EVENT)
            return error_set(err, ERROR_USAGE,
                             "%s:%zu: a second document follows '---'; a file holds one", path,
                             line);
        depth += event.type == YAML_SEQUENCE_START_EVENT || event.type == YAML_MAPPING_START_EVENT;
        depth -= event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT;
        if (depth > YAML_MOST_DEPTH)
            return error_set(err, ERROR_USAGE, "%s:%zu: nested more than %d deep", path, line,
                             YAML_MOST_DEPTH);
    }
}

static bool parse(const struct buf *text, struct yaml_file *file, struct error *err)
{
    SCOPED(yaml_parser_delete) yaml_parser_t parser;

    start_parser(&parser, text);
    file->loaded = yaml_parser_load(&parser, &file->document);
    return file->loaded || refuse_syntax(file->path, text, &parser, err);
}

bool yaml_file_read(const char *path, struct buf *text, struct error *err)
{
    if (!file_read(path, YAML_MOST_BYTES + 1, text, err)) {
        err->kind = ERROR_USAGE;
        return false;
    }
    return text->size <= YAML_MOST_BYTES ||
           error_set(err, ERROR_USAGE, "'%s' is larger than a YAML file's limit of %d MiB", path,
                     YAML_MOST_BYTES >> 20);
}

bool yaml_file_parse(const char *path, const struct buf *text, struct yaml_file *out,
                     struct error *err)
{
    out->path = path;
    return check_shape(path, text, err) && parse(text, out, err);
}

bool yaml_file_open(const char *path, struct yaml_file *out, struct error *err)
{
    SCOPED(buf_release) struct buf text = {0};

    return yaml_file_read(path, &text, err) && yaml_file_parse(path, &text, out, err);
}

void yaml_file_close(struct yaml_file *file)
{
    if (file->loaded)
        yaml_document_delete(&file->document);
    file->loaded = false;
}

char *yaml_origin(const struct yaml_file *file, const yaml_node_t *node)
{
    return text_format("%s:%zu", file->path, node->start_mark.line + 1);
}

bool yaml_blame(const struct yaml_file *file, const yaml_node_t *node, struct error *err)
{
    SCOPED(mem_free) char *origin = yaml_origin(file, node);

    return error_wrap(err, "%s", origin);
}

bool yaml_is_null(const yaml_node_t *node)
{
    if (node->type != YAML_SCALAR_NODE || node->data.scalar.style != YAML_PLAIN_SCALAR_STYLE)
        return false;

    const char *text = (const char *)node->data.scalar.value;
    return !*text || text_equal(text, "~") || text_equal(text, "null");
}

char *yaml_plain_key(const char *key)
{
    char *plain = text_copy(key);

    for (char *c = plain; *c; c++)
        *c = (char)(*c == '_' || *c == ' ' ? '-' : tolower((unsigned char)*c));
    return plain;
}

bool yaml_read_text(const struct yaml_file *file, const yaml_node_t *node, const char *key,
                    const char **out, struct error *err)
{
    if (node->type == YAML_MAPPING_NODE) {
        error_record(err, ERROR_USAGE, "'%s' needs a value here, not a mapping", key);
        error_add_line(err, "Quote a value that holds ': ' or starts with '{'.");
    } else if (node->type == YAML_SEQUENCE_NODE) {
        error_record(err, ERROR_USAGE, "'%s' needs one value here, not a list", key);
    } else if (yaml_is_null(node)) {
        error_record(err, ERROR_USAGE, "'%s' needs a value", key);
    } else if (strlen((const char *)node->data.scalar.value) != node->data.scalar.length) {
        error_record(err, ERROR_USAGE, "'%s' holds a NUL character", key);
    } else {
        *out = (const char *)node->data.scalar.value;
        return true;
    }
    yaml_blame(file, node, err);
    return false;
}

static bool visit(struct yaml_file *file, int id, const yaml_node_t **out, struct error *err)
{
    *out = yaml_document_get_node(&file->document, id);
    return ++file->nodes_seen <= MOST_NODES ||
           error_set(err, ERROR_USAGE, "'%s' holds more than %d values", file->path, MOST_NODES);
}

bool yaml_read_list(struct yaml_file *file, const yaml_node_t *node, struct yaml_items *out,
                    struct error *err)
{
    if (node->type != YAML_SEQUENCE_NODE) {
        *VEC_ADD(out) = node;
        return true;
    }
    for (const yaml_node_item_t *item = node->data.sequence.items.start;
         item < node->data.sequence.items.top; item++) {
        if (!visit(file, *item, VEC_ADD(out), err))
            return false;
    }
    return true;
}

/* Keys from `first_own` on are this mapping's; earlier ones win over those that it repeats. */
static bool add_entry(const struct yaml_file *file, const struct yaml_entry *entry,
                      size_t first_own, struct yaml_entries *out, struct error *err)
{
    for (size_t i = 0; i < out->count; i++) {
        if (!text_equal(out->items[i].key, entry->key))
            continue;
        if (i < first_own)
            return true;
        error_record(err, ERROR_USAGE, "the key '%s' is there twice; the first is on line %zu",
                     entry->key, out->items[i].key_node->start_mark.line + 1);
        return yaml_blame(file, entry->key_node, err);
    }
    if (out->count == MOST_KEYS) {
        error_record(err, ERROR_USAGE, "a mapping has more than %d keys", MOST_KEYS);
        return yaml_blame(file, entry->key_node, err);
    }
    *VEC_ADD(out) = *entry;
    return true;
}

/* Adds the mappings that it merges to `pending`. */
static bool add_entries(struct yaml_file *file, const yaml_node_t *node, struct yaml_items *pending,
                        struct yaml_entries *out, struct error *err)
{
    const size_t first_own = out->count;

    if (node->type != YAML_MAPPING_NODE) {
        error_record(err, ERROR_USAGE, "expected lines of the form 'key: value'");
        return yaml_blame(file, node, err);
    }
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        struct yaml_entry entry;

        if (!visit(file, pair->key, &entry.key_node, err) ||
            !visit(file, pair->value, &entry.value, err) ||
            !yaml_read_text(file, entry.key_node, "a key", &entry.key, err))
            return false;
        if (text_equal(entry.key, "<<") ? !yaml_read_list(file, entry.value, pending, err)
                                        : !add_entry(file, &entry, first_own, out, err))
            return false;
    }
    return true;
}

bool yaml_read_mapping(struct yaml_file *file, const yaml_node_t *node, struct yaml_entries *out,
                       struct error *err)
{
    SCOPED(yaml_items_release) struct yaml_items pending = {0};

    *VEC_ADD(&pending) = node;
    for (size_t i = 0; i < pending.count; i++) {
        if (!add_entries(file, pending.items[i], &pending, out, err))
            return false;
    }
    return true;
}

void yaml_entries_release(struct yaml_entries *entries)
{
    free(entries->items);
    *entries = (struct yaml_entries){0};
}

void yaml_items_release(struct yaml_items *items)
{
    free(items->items);
    *items = (struct yaml_items){0};
}
