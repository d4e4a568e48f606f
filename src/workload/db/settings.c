#include "workload/db/settings.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "link/files.h"

enum { MOST_BYTES = 1 << 20 };

bool db_settings_read(const char *path, struct buf *out, struct error *err)
{
    if (!file_read(path, MOST_BYTES + 1, out, err)) {
        err->kind = ERROR_USAGE;
        return error_wrap(err, "server-config");
    }
    if (out->size > MOST_BYTES || strlen(buf_str(out)) != out->size)
        return error_set(err, ERROR_USAGE, "server-config: '%s' is not a configuration file", path);
    return true;
}

static char *plain_name(const char *line, size_t size)
{
    char *name = text_copy_n(line, size);

    for (char *at = name; *at; at++)
        *at = (char)(*at == '-' ? '_' : tolower((unsigned char)*at));
    return name;
}

void db_settings_filter(const struct db_kind *kind, const char *text, struct buf *kept,
                        struct strlist *dropped)
{
    SCOPED(strlist_release) struct strlist lines = {0};
    SCOPED(strlist_release) struct strlist owned = {0};

    strlist_split(&lines, text, "\n");
    strlist_split(&owned, kind->owned_settings, " ");
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = text_trim(lines.items[i]);
        const size_t name_size = strcspn(line, "= \t");
        const char *value = line + name_size + strspn(line + name_size, "= \t'\"");
        SCOPED(mem_free) char *name = plain_name(line, name_size);
        const char *bare = text_starts(name, "loose_") ? name + strlen("loose_") : name;

        if (!*line || *line == '#' || *line == ';')
            continue;
        if (strlist_find(&owned, bare, NULL) || *value == '/')
            strlist_intern(dropped, bare);
        else
            buf_printf(kept, "%s\n", line);
    }
}

static bool add_users_settings(const struct db *db, struct buf *out, struct error *err)
{
    SCOPED(buf_release) struct buf text = {0};
    SCOPED(buf_release) struct buf names = {0};
    SCOPED(strlist_release) struct strlist dropped = {0};

    if (!db_settings_read(db->params->config_file, &text, err))
        return false;
    db_settings_filter(db->kind, buf_str(&text), out, &dropped);
    strlist_join(&names, &dropped, ", ");
    if (dropped.count)
        notes_add(db->fixture->notes, "server-config-ignored",
                  "These settings of %s were left out, since ktoll chooses the server's paths, "
                  "addresses and cache size: %s.",
                  db->params->config_file, buf_str(&names));
    return true;
}

bool db_settings_write(const struct db_server *server, struct error *err)
{
    const struct db *db = server->db;
    SCOPED(mem_free) char *path = text_format("%s.conf", server->dir);
    SCOPED(buf_release) struct buf text = {0};

    db->kind->default_settings(server, &text);
    if (db->needs.settings)
        buf_puts(&text, db->needs.settings);
    if (db->params->config_file && !server->is_loading && !add_users_settings(db, &text, err))
        return false;
    return link_write(db->fixture->link, path, buf_str(&text), text.size, 0600, db->uid, err);
}
