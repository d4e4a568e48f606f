/* JSON objects amid other text, as when a tool's messages come first or runs were appended. */
#pragma once

#include <jansson.h>

#include "reader/format.h"

struct document_reader {
    /* Borrows `document`, which began at `line`. */
    bool (*document)(void *context, json_t *document, size_t line, struct error *err);
    /* Optional: each line outside a document. */
    void (*other)(void *context, const char *line);
    void *context;
};

/* A document that the file ends in is rejected; one that is malformed is an error. */
bool documents_read(struct lines *lines, const struct document_reader *reader, struct sink *sink,
                    struct error *err);
/* NAN if it is missing, or not a number. */
double document_number(const json_t *object, const char *key);
/* Whether any line holds `words`, as scan_find takes them. Rewinds `lines`. */
bool documents_have(struct lines *lines, const char *words);
