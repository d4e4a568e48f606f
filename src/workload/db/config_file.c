#include "workload/db/config_file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "reader/text/lines.h"

enum { MOST_BYTES = 1 << 20, MOST_DEPTH = 10, MOST_FILES = 1000 };

static const struct directive {
    const char *name;
    const char *ending; /* of the files of a folder; NULL for one file */
} directives[] = {
    {"!include"},          {"!includedir", ".cnf"},  {"include"},
    {"include_if_exists"}, {"include_dir", ".conf"},
};

static bool read_file(const char *path, int depth, struct config_file *out, struct error *err);

static char *plain_name(const char *line, size_t size)
{
    SCOPED(mem_free) char *name = text_lower(text_copy_n(line, size));

    for (char *at = name; (at = strchr(at, '-'));)
        *at = '_';
    return text_copy(text_starts(name, "loose_") ? name + strlen("loose_") : name);
}

/* As PostgreSQL quotes it, or bare. A relative one is from the folder of the file `from`. */
static char *included_path(const char *argument, const char *from)
{
    SCOPED(buf_release) struct buf word = {0};
    const int quote = *argument == '\'' || *argument == '"' ? *argument : '\0';
    const char *slash = strrchr(from, '/');

    for (const char *at = argument + (quote != '\0'); *at; at++) {
        if (quote && at[1] && (*at == '\\' || (*at == quote && at[1] == quote)))
            at++;
        else if (quote ? *at == quote : *at == '#')
            break;
        buf_putc(&word, *at);
    }
    const char *name = word.size ? text_trim(word.data) : "";
    if (!*name || *name == '/' || !slash)
        return text_copy(name);
    return text_format("%.*s/%s", (int)(slash - from), from, name);
}

static int by_bytes(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* In the servers' order, in which 100.conf comes before 20.conf. */
static bool read_folder(const char *path, const char *ending, int depth, struct config_file *out,
                        struct error *err)
{
    SCOPED(strlist_release) struct strlist names = {0};

    if (!dir_list(path, &names, err))
        return false;
    if (names.count)
        qsort(names.items, names.count, sizeof *names.items, by_bytes);
    for (size_t i = 0; i < names.count; i++) {
        SCOPED(mem_free)
        char *file = text_format("%s%s%s", path, text_ends(path, "/") ? "" : "/", names.items[i]);

        if (names.items[i][0] != '.' && text_ends(file, ending) &&
            !read_file(file, depth, out, err))
            return false;
    }
    return true;
}

static bool read_line(const char *line, const char *group, const char *from, int depth,
                      struct config_file *out, struct error *err)
{
    const size_t name_size = strcspn(line, "= \t#'");
    const char *rest = line + name_size + strspn(line + name_size, "= \t");
    SCOPED(mem_free) char *name = plain_name(line, name_size);

    for (const struct directive *is = directives; is < directives + COUNT_OF(directives); is++) {
        if (!text_equal(name, is->name))
            continue;
        SCOPED(mem_free) char *path = included_path(rest, from);

        if (access(path, R_OK) != 0) {
            strlist_addf(&out->unread, "%s %s", name, path);
            return true;
        }
        return is->ending ? read_folder(path, is->ending, depth + 1, out, err)
                          : read_file(path, depth + 1, out, err);
    }
    *VEC_ADD(&out->lines) = (struct config_line){
        text_copy(group), text_copy(name), text_copy(rest + strspn(rest, "'\"")), text_copy(line)};
    return true;
}

static bool read_file(const char *path, int depth, struct config_file *out, struct error *err)
{
    SCOPED(buf_release) struct buf text = {0};
    SCOPED(lines_release) struct lines lines = {0};
    SCOPED(mem_free) char *group = NULL;

    if (depth > MOST_DEPTH || out->files.count == MOST_FILES)
        return error_set(err, ERROR_USAGE,
                         "the includes go too deep at '%s': does it include itself?", path);
    if (!file_read(path, MOST_BYTES + 1, &text, err))
        return false;
    lines_from_memory(&lines, buf_str(&text), text.size);
    if (text.size > MOST_BYTES || lines.is_binary)
        return error_set(err, ERROR_USAGE, "'%s' is not a configuration file", path);
    strlist_add(&out->files, path);
    for (char *line; (line = lines_next(&lines));) {
        line = text_trim(line);
        if (*line == '[') {
            free(group);
            line += 1 + strspn(line + 1, " \t");
            group = text_lower(text_copy_n(line, strcspn(line, "] \t")));
        } else if (*line && *line != '#' && *line != ';' &&
                   !read_line(line, group, path, depth, out, err)) {
            return false;
        }
    }
    return lines_check(&lines, err) || error_wrap(err, "'%s'", path);
}

bool config_file_read(const char *path, struct config_file *out, struct error *err)
{
    if (read_file(path, 0, out, err))
        return true;
    err->kind = ERROR_USAGE;
    return error_wrap(err, "server-config");
}

void config_file_release(struct config_file *file)
{
    for (size_t i = 0; i < file->lines.count; i++) {
        free(file->lines.items[i].group);
        free(file->lines.items[i].name);
        free(file->lines.items[i].value);
        free(file->lines.items[i].text);
    }
    free(file->lines.items);
    strlist_release(&file->files);
    strlist_release(&file->unread);
    *file = (struct config_file){0};
}
