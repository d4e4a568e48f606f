#include "workload/db/settings.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "link/files.h"

static const char *const reasons[SETTING_FATE_COUNT] = {
    [SETTING_OURS] = "ktoll chooses the paths, addresses, messages and cache size",
    [SETTING_TLS] = "the server has no TLS",
    [SETTING_NEEDS_OTHERS] = "it has no peers, archive, keys, locales or data of yours",
    [SETTING_FIXED] = "its data folder is made with the defaults",
    [SETTING_NO_HUGE_PAGES] = "the target has no huge pages reserved",
    [SETTING_OTHER_GROUP] = "this server does not read the group",
    [SETTING_UNREAD] = "there is nothing to read there, on the machine where ktoll runs",
};

static bool matches(const char *patterns, const char *name)
{
    SCOPED(strlist_release) struct strlist list = {0};

    strlist_split(&list, patterns, " ");
    for (size_t i = 0; i < list.count; i++) {
        if (fnmatch(list.items[i], name, 0) == 0)
            return true;
    }
    return false;
}

/* [mysqld-8.0] is for that series alone. */
static bool server_reads(const struct db *db, const char *group)
{
    const char *dash = group ? strrchr(group, '-') : NULL;

    if (!group || !db->kind->groups || matches(db->kind->groups, group))
        return true;
    if (!dash || !strchr(dash, '.') || !text_starts(db->version, dash + 1) ||
        db->version[strlen(dash + 1)] != '.')
        return false;
    SCOPED(mem_free) char *program = text_copy_n(group, (size_t)(dash - group));
    return matches(db->kind->groups, program);
}

static struct setting_rule rule_for(const struct db_kind *kind, const struct config_line *line)
{
    const char *name = line->name;
    struct setting_rule found = {0};

    if (matches("skip_* disable_* enable_*", name))
        name = strchr(name, '_') + 1;
    for (const struct setting_rule *rule = kind->setting_rules; rule->names && !found.names;
         rule++) {
        if (matches(rule->names, name))
            found = *rule;
    }
    if (name != line->name)
        found.becomes = NULL;
    if (found.fate == SETTING_KEPT && !found.becomes && matches("/* ~/* ../* ./*/*", line->value))
        found.fate = SETTING_OURS;
    return found;
}

static bool demands(const char *value)
{
    SCOPED(mem_free) char *word = text_copy_n(value, strcspn(value, " \t#'"));

    return matches("[Oo][Nn] [Tt][Rr][Uu][Ee] [Yy][Ee][Ss] 1", word);
}

static void describe_left_out(const struct strlist *names, struct buf *out)
{
    for (size_t fate = 0; fate < SETTING_FATE_COUNT; fate++) {
        if (!names[fate].count)
            continue;
        buf_puts(out, out->size ? "; " : "");
        strlist_join(out, &names[fate], ", ");
        buf_printf(out, " (%s)", reasons[fate]);
    }
}

void db_settings_sort(struct db *db, const struct config_file *file, bool has_huge_pages,
                      struct buf *left_out)
{
    struct strlist names[SETTING_FATE_COUNT] = {0};

    for (size_t i = 0; i < file->lines.count; i++) {
        const struct config_line *line = &file->lines.items[i];
        struct setting_rule rule = rule_for(db->kind, line);

        if (rule.fate == SETTING_NO_HUGE_PAGES && (has_huge_pages || !demands(line->value)))
            rule.fate = SETTING_KEPT;
        if (!server_reads(db, line->group)) {
            SCOPED(mem_free) char *header = text_format("[%s]", line->group);

            strlist_intern(&names[SETTING_OTHER_GROUP], header);
        } else if (reasons[rule.fate]) {
            strlist_intern(&names[rule.fate], line->name);
        } else {
            buf_printf(&db->settings.lines, "%s\n", rule.becomes ? rule.becomes : line->text);
            if (rule.fate == SETTING_SHAPES_DATA)
                buf_printf(&db->settings.for_loading, "%s\n", line->text);
            if (rule.displaces)
                strlist_intern(&db->settings.displaced, rule.displaces);
        }
    }
    strlist_extend(&names[SETTING_UNREAD], &file->unread);
    describe_left_out(names, left_out);
    for (size_t fate = 0; fate < SETTING_FATE_COUNT; fate++)
        strlist_release(&names[fate]);
}

bool db_settings_adopt(struct db *db, struct error *err)
{
    SCOPED(config_file_release) struct config_file file = {0};
    SCOPED(buf_release) struct buf meminfo = {0};
    SCOPED(buf_release) struct buf left_out = {0};

    if (!db->params->config_file)
        return true;
    if (!config_file_read(db->params->config_file, &file, err) ||
        !link_read(db->fixture->link, "/proc/meminfo", 1 << 16, &meminfo, err))
        return false;
    SCOPED(mem_free) char *huge_pages = text_field(buf_str(&meminfo), "HugePages_Total");

    db_settings_sort(db, &file, huge_pages && !text_equal(huge_pages, "0"), &left_out);
    strlist_join(&db->settings.sources, &file.files, ", ");
    if (left_out.size)
        notes_add(db->fixture->notes, "server-config-ignored",
                  "These lines of %s were left out: %s.", db->params->config_file,
                  buf_str(&left_out));
    return true;
}

void db_settings_release(struct db_settings *settings)
{
    buf_release(&settings->lines);
    buf_release(&settings->for_loading);
    buf_release(&settings->sources);
    strlist_release(&settings->displaced);
}

void db_settings_compose(const struct db_server *server, struct buf *out)
{
    const struct db *db = server->db;
    SCOPED(buf_release) struct buf text = {0};
    SCOPED(strlist_release) struct strlist defaults = {0};

    db->kind->default_settings(server, &text);
    strlist_split(&defaults, buf_str(&text), "\n");
    for (size_t i = 0; i < defaults.count; i++) {
        SCOPED(mem_free)
        char *name = text_copy_n(defaults.items[i], strcspn(defaults.items[i], " "));

        if (server->is_loading || !strlist_find(&db->settings.displaced, name, NULL))
            buf_printf(out, "%s\n", defaults.items[i]);
    }
    if (db->needs.settings)
        buf_puts(out, db->needs.settings);
    buf_puts(out, buf_str(server->is_loading ? &db->settings.for_loading : &db->settings.lines));
}

bool db_settings_write(const struct db_server *server, struct error *err)
{
    const struct db *db = server->db;
    SCOPED(mem_free) char *path = text_format("%s.conf", server->dir);
    SCOPED(buf_release) struct buf text = {0};

    db_settings_compose(server, &text);
    return link_write(db->fixture->link, path, buf_str(&text), text.size, 0600, db->uid, err);
}
