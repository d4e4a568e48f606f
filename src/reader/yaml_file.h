/* A YAML file as a tree, with errors that name the line. All fail with ERROR_USAGE. */
#pragma once

#include <yaml.h>

#include "base/buf.h"
#include "base/error.h"

enum { YAML_MOST_BYTES = 1 << 20, YAML_MOST_DEPTH = 16 };

/* All zeros is closed. Nodes and their text are borrowed from it. */
struct yaml_file {
    const char *path;
    bool loaded;
    yaml_document_t document;
    size_t nodes_seen; /* aliases can make a small file stand for a vast tree */
};

struct yaml_entry {
    const char *key;
    const yaml_node_t *key_node, *value;
};

/* The caller frees `items`. */
struct yaml_entries {
    VEC_FIELDS(struct yaml_entry);
};

struct yaml_items {
    VEC_FIELDS(const yaml_node_t *);
};

bool yaml_file_open(const char *path, struct yaml_file *out, struct error *err);
/* Its two steps. The file borrows `path`. */
bool yaml_file_read(const char *path, struct buf *text, struct error *err);
bool yaml_file_parse(const char *path, const struct buf *text, struct yaml_file *out,
                     struct error *err);
void yaml_file_close(struct yaml_file *file);

/* Refuses a key that is there twice, and follows merge keys (<<). */
bool yaml_read_mapping(struct yaml_file *file, const yaml_node_t *node, struct yaml_entries *out,
                       struct error *err);
/* A list's items; anything else counts as a list of one. */
bool yaml_read_list(struct yaml_file *file, const yaml_node_t *node, struct yaml_items *out,
                    struct error *err);
/* A single value that is not null; `key` is for the error. */
bool yaml_read_text(const struct yaml_file *file, const yaml_node_t *node, const char *key,
                    const char **out, struct error *err);
bool yaml_is_null(const yaml_node_t *node);
/* In lower case, with '-' for '_' and blanks; new. */
char *yaml_plain_key(const char *key);

/* "FILE:LINE"; new. */
char *yaml_origin(const struct yaml_file *file, const yaml_node_t *node);
/* Puts that before the error's message. Always false. */
bool yaml_blame(const struct yaml_file *file, const yaml_node_t *node, struct error *err);

void yaml_entries_release(struct yaml_entries *entries);
void yaml_items_release(struct yaml_items *items);
