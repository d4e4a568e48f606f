#include "workload/db/apparmor.h"

#include <string.h>

#include "base/text.h"
#include "link/files.h"

#define PROFILES "/etc/apparmor.d/"

/* A profile is named after its program's path, or as the program; so is its file, with dots. */
static bool is_enforced(struct link *link, const char *profile, const char *file)
{
    SCOPED(buf_release) struct buf text = {0};
    SCOPED(mem_free) char *line = text_format("\n%s (enforce)", profile);
    SCOPED(mem_free) char *path = text_format(PROFILES "%s", file);
    SCOPED(mem_free) char *disabled = text_format(PROFILES "disable/%s", file);
    struct remote_info info;
    struct error absent;

    buf_putc(&text, '\n');
    if (link_read(link, "/sys/kernel/security/apparmor/profiles", 1 << 20, &text, &absent))
        return strstr(buf_str(&text), line) != NULL;
    /* Only root can read that list. MariaDB's packages ship a profile of comments alone. */
    return link_read(link, "/sys/module/apparmor/parameters/enabled", 1, &text, &absent) &&
           text_ends(buf_str(&text), "Y") && link_read(link, path, 1 << 16, &text, &absent) &&
           strstr(buf_str(&text), "{\n") && link_stat(link, disabled, &info, &absent) &&
           info.kind == REMOTE_MISSING;
}

void db_explain_apparmor(const struct db *db, struct error *err)
{
    const char *program = db->server_program, *scratch = db->fixture->scratch;

    if (!program || *program != '/' || err->kind != ERROR_FAILED)
        return;
    SCOPED(mem_free) char *dotted = text_copy(program + 1);
    const char *name = strrchr(program, '/') + 1;

    for (char *at = dotted; (at = strchr(at, '/'));)
        *at = '.';
    const char *file = is_enforced(db->fixture->link, program, dotted) ? dotted
                       : is_enforced(db->fixture->link, name, name)    ? name
                                                                       : NULL;
    if (!file)
        return;
    error_add_line(err,
                   "An AppArmor profile confines %s, and may keep it out of a scratch folder that "
                   "is not under /var/tmp.",
                   program);
    error_add_line(err, "To let it in, root can add this line to " PROFILES "local/%s:", file);
    error_add_line(err, "  \"%.*s/ktoll-*/**\" rwk,", (int)(strrchr(scratch, '/') - scratch),
                   scratch);
    error_add_line(err, "and then run: apparmor_parser --replace " PROFILES "%s", file);
}
