/* Opens each file, finds its format and reads it. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "import/gather.h"
#include "reader/bounds.h"
#include "store/store.h"

struct opened {
    int fd;
    struct buf piped;
    struct lines lines;
};

static void opened_release(struct opened *opened)
{
    fd_close(&opened->fd);
    buf_release(&opened->piped);
    lines_release(&opened->lines);
}

static bool open_lines(const char *path, struct opened *out, struct error *err)
{
    struct stat info;

    out->fd = text_equal(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                    : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (out->fd < 0 || fstat(out->fd, &info) < 0)
        return error_errno(err, ERROR_USAGE, "cannot open it");
    if (S_ISREG(info.st_mode)) {
        if ((uint64_t)info.st_size > MOST_FILE_BYTES)
            return error_set(err, ERROR_USAGE, "it is larger than the limit of %d GiB",
                             (int)(MOST_FILE_BYTES >> 30));
        lines_from_file(&out->lines, out->fd, (uint64_t)info.st_size);
        return true;
    }
    if (!fd_read_some(out->fd, (size_t)MOST_HELD_BYTES + 1, &out->piped))
        return error_errno(err, ERROR_USAGE, "cannot read it");
    if (out->piped.size > MOST_HELD_BYTES)
        return error_set(err, ERROR_USAGE, "it gives more than a pipe's limit of %d MiB",
                         MOST_HELD_BYTES >> 20);
    lines_from_memory(&out->lines, buf_str(&out->piped), out->piped.size);
    return true;
}

static bool is_results_file(const char *path)
{
    struct stat info;

    /* A look at a pipe would use up its first bytes. */
    return stat(path, &info) == 0 && S_ISREG(info.st_mode) && store_is_results_file(path);
}

static void note_unused(struct gatherer *gatherer, const struct lines *lines,
                        const struct format *format)
{
    SCOPED(mem_free) char *why = NULL;

    if (lines->size == 0)
        why = text_copy("it is empty");
    else if (lines->is_binary)
        why = text_copy(
            "it is not text; unpack an archive, save a spreadsheet as CSV, or " ENCODING_REMEDY);
    else if (format != &format_table || gatherer->table.is_table)
        why = text_format("it holds no result of %s", format->name);
    else
        why = text_copy(UNKNOWN_FORMAT);
    gatherer->sink.warn(&gatherer->sink, "skipped-file", why);
}

/* In a folder, a table waits until it is known whether there are logs beside it. */
static bool read_file(struct collection *collection, uint32_t index, bool may_put_off,
                      struct error *err)
{
    const char *path = collection->files.items[index].path;
    SCOPED(gatherer_release) struct gatherer gatherer = {0};
    SCOPED(opened_release) struct opened opened = {.fd = -1};
    const struct format *format = NULL;

    gatherer_start(&gatherer, collection, index);
    if (is_results_file(path))
        return gather_results(&gatherer, path, err);
    if (collection->options->format && !format_find(collection->options->format, &format, err))
        return false;
    if (!open_lines(path, &opened, err))
        return error_wrap(err, "%s", path);
    if (collection->options->encoding)
        lines_use_encoding(&opened.lines, collection->options->encoding);
    if (!format && !opened.lines.is_binary)
        format = format_detect(&opened.lines);
    if (!format && may_put_off)
        return collection->files.items[index].is_put_off = true;
    format = format ? format : &format_table;

    const bool ok =
        opened.lines.is_binary || format_read(format, &opened.lines, &gatherer.sink, err);
    if (opened.lines.has_strays && !opened.lines.is_binary && !opened.lines.failure)
        gatherer.sink.warn(&gatherer.sink, "stray-bytes",
                           "bytes that are not UTF-8 are shown as \\xNN; " ENCODING_REMEDY);
    if (!lines_check(&opened.lines, err) || !ok)
        return error_wrap(err, "%s", path);
    if (!collection->files.items[index].has_runs && !gatherer.rejected)
        note_unused(&gatherer, &opened.lines, format);
    return true;
}

/* Beside a benchmark's logs lie settings and the output of vmstat, which look like tables. */
static bool read_source(struct collection *collection, uint32_t first, uint32_t end,
                        struct error *err)
{
    const struct input_file *files = collection->files.items;
    bool has_logs = false;

    for (uint32_t i = first; i < end; i++) {
        if (!read_file(collection, i, collection->sources.items[files[i].source].is_folder, err))
            return false;
        has_logs |= !files[i].is_put_off;
    }
    for (uint32_t i = first; i < end; i++) {
        struct stat info;

        if (files[i].is_put_off && has_logs && stat(files[i].path, &info) == 0 && info.st_size > 0)
            warnings_add(&collection->warnings, "skipped-file",
                         "%s: it is not a benchmark's log, as others in its folder are",
                         files[i].path);
        else if (files[i].is_put_off && !read_file(collection, i, false, err))
            return false;
    }
    return true;
}

static bool refuse_empty(const struct collection *collection, const struct source *source,
                         struct error *err)
{
    const struct notes *notes = &collection->warnings.notes;

    error_record(err, ERROR_USAGE, "'%s' holds no complete result", source->path);
    for (size_t i = 0; i < notes->count; i++) {
        if (text_starts(notes->items[i].message, source->path) &&
            !text_equal(notes->items[i].code, "stray-bytes"))
            error_add_line(err, "%s", notes->items[i].message);
    }
    return notes_find(notes, "aborted-run")
               ? false
               : error_hint(err, "'ktoll compare --help' lists the formats that it reads.");
}

/* One file of many under one name may be a failed run; a whole variant may not. */
static bool check_variants(const struct collection *collection, struct error *err)
{
    SCOPED(strlist_release) struct strlist filled = {0};
    uint32_t last = UINT32_MAX;

    for (size_t i = 0; i < collection->files.count; i++) {
        const struct input_file *file = &collection->files.items[i];

        if (file->has_runs && file->source != last) {
            strlist_intern(&filled, collection->sources.items[file->source].name);
            last = file->source;
        }
    }
    for (size_t i = 0; i < collection->sources.count; i++) {
        if (!strlist_find(&filled, collection->sources.items[i].name, NULL))
            return refuse_empty(collection, &collection->sources.items[i], err);
    }
    return true;
}

bool collect_files(struct collection *collection, struct error *err)
{
    const struct input_file *files = collection->files.items;

    for (uint32_t first = 0, end = 0; first < collection->files.count; first = end) {
        while (end < collection->files.count && files[end].source == files[first].source)
            end++;
        if (!read_source(collection, first, end, err))
            return false;
    }
    return check_variants(collection, err);
}
