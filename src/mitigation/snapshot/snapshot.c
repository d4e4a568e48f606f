/* A snapshot as text: a heading for each entry, its lines behind "|", and a last line that shows
 * that nothing was cut off. */
#include "mitigation/snapshot/snapshot.h"

#include <string.h>

#include "base/text.h"

enum { FORMAT_VERSION = 1 };

static void encode_entries(const char *kind, const struct strmap *map, struct buf *out)
{
    for (size_t i = 0; i < map->count; i++) {
        buf_printf(out, "%s %s\n", kind, map->items[i].key);
        for (const char *line = map->items[i].value; line;) {
            const char *end = strchrnul(line, '\n');

            buf_putc(out, '|');
            buf_add(out, line, (size_t)(end - line));
            buf_putc(out, '\n');
            line = *end ? end + 1 : NULL;
        }
    }
}

void snapshot_encode(const struct snapshot *snapshot, struct buf *out)
{
    buf_printf(out, SNAPSHOT_HEADING "%d\n", FORMAT_VERSION);
    encode_entries("file", &snapshot->files, out);
    encode_entries("unreadable", &snapshot->unreadable, out);
    buf_puts(out, "end\n");
}

static char *take_line(const char **text)
{
    const size_t size = strcspn(*text, "\n");
    char *line = text_copy_n(*text, size);

    *text += size + ((*text)[size] == '\n');
    return line;
}

static void decode_entry(const char **text, struct strmap *map, const char *key)
{
    SCOPED(buf_release) struct buf value = {0};

    for (bool first = true; **text == '|'; first = false) {
        const size_t size = strcspn(*text, "\n");

        if (!first)
            buf_putc(&value, '\n');
        buf_add(&value, *text + 1, size - 1);
        *text += size + ((*text)[size] == '\n');
    }
    strmap_set(map, key, buf_str(&value));
}

static bool decode_entries(const char *text, struct snapshot *out, struct error *err)
{
    while (*text) {
        SCOPED(mem_free) char *line = take_line(&text);

        if (text_equal(line, "end"))
            return true;
        if (text_starts(line, "file "))
            decode_entry(&text, &out->files, line + strlen("file "));
        else if (text_starts(line, "unreadable "))
            decode_entry(&text, &out->unreadable, line + strlen("unreadable "));
        else if (*line)
            return error_set(err, ERROR_USAGE, "the snapshot is damaged at '%.60s'; save it again",
                             line);
    }
    return error_set(err, ERROR_USAGE, "the snapshot is cut short; copy or save it again");
}

bool snapshot_decode(const char *text, struct snapshot *out, struct error *err)
{
    SCOPED(mem_free) char *heading = take_line(&text);
    SCOPED(mem_free) char *ours = text_format(SNAPSHOT_HEADING "%d", FORMAT_VERSION);
    struct snapshot snapshot = {0};

    if (!text_starts(heading, SNAPSHOT_HEADING))
        return error_set(err, ERROR_USAGE, "this is not a ktoll snapshot");
    if (!text_equal(heading, ours))
        return error_set(err, ERROR_USAGE,
                         "this ktoll reads '%s', not '%.40s'; use the version that saved it", ours,
                         heading);
    if (!decode_entries(text, &snapshot, err)) {
        snapshot_release(&snapshot);
        return false;
    }
    *out = snapshot;
    return true;
}

void snapshot_release(struct snapshot *snapshot)
{
    strmap_release(&snapshot->files);
    strmap_release(&snapshot->unreadable);
}
