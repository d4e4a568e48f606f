#include "reader/tools/documents.h"

#include <math.h>
#include <string.h>

#include "reader/bounds.h"
#include "reader/prefix.h"
#include "reader/text/scan.h"

struct pending {
    struct buf text;
    size_t line;
    int depth;
};

/* Appends `line` up to the end of the document, and returns what is left of it. */
static const char *extend(struct pending *pending, const char *line)
{
    const char *c = line;

    for (bool in_string = false; *c && pending->depth <= MOST_JSON_DEPTH;) {
        const char mark = *c++;

        if (in_string && mark == '\\' && *c)
            c++;
        else if (mark == '"')
            in_string = !in_string;
        else if (!in_string && (mark == '{' || mark == '['))
            pending->depth++;
        else if (!in_string && (mark == '}' || mark == ']') && --pending->depth == 0)
            break;
    }
    buf_add(&pending->text, line, (size_t)(c - line));
    buf_putc(&pending->text, '\n');
    return c;
}

static bool check_limits(const struct pending *pending, size_t line, struct error *err)
{
    if (pending->depth > MOST_JSON_DEPTH)
        return error_set(err, ERROR_USAGE, "line %zu: JSON is nested deeper than the limit of %d",
                         line, MOST_JSON_DEPTH);
    if (pending->text.size > MOST_JSON_BYTES)
        return error_set(err, ERROR_USAGE, "line %zu: a JSON document exceeds the limit of %d MiB",
                         pending->line, MOST_JSON_BYTES >> 20);
    return true;
}

static bool deliver(struct pending *pending, const struct document_reader *reader,
                    struct error *err)
{
    json_error_t why;
    json_t *document =
        json_loadb(pending->text.data, pending->text.size, JSON_DECODE_INT_AS_REAL, &why);

    if (!document)
        return error_set(err, ERROR_USAGE, "line %zu: malformed JSON: %s",
                         pending->line + (size_t)(why.line > 0 ? why.line - 1 : 0), why.text);

    const bool ok = reader->document(reader->context, document, pending->line, err);
    json_decref(document);
    buf_truncate(&pending->text, 0);
    return ok;
}

bool documents_read(struct lines *lines, const struct document_reader *reader, struct sink *sink,
                    struct error *err)
{
    struct pending pending = {0};
    bool ok = true;

    for (const char *line; ok && (line = prefix_next_content(lines));) {
        while (ok && (pending.depth > 0 || line[strspn(line, " \t,[")] == '{')) {
            if (pending.depth == 0) {
                pending.line = lines->number;
                line = strchr(line, '{');
            }
            line = extend(&pending, line);
            ok = check_limits(&pending, lines->number, err);
            if (pending.depth > 0)
                break;
            ok = ok && deliver(&pending, reader, err);
        }
        if (reader->other && pending.depth == 0)
            reader->other(reader->context, line);
    }
    if (ok && pending.depth > 0)
        sink->reject(sink, pending.line, "the file ends in the middle of its JSON");
    buf_release(&pending.text);
    return ok;
}

double document_number(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);

    return json_is_number(value) ? json_number_value(value) : NAN;
}

bool documents_have(struct lines *lines, const char *words)
{
    const char *line;

    while ((line = lines_next(lines)) && !scan_find(line, words))
        continue;
    lines_rewind(lines);
    return line != NULL;
}
