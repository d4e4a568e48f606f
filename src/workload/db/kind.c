#include "workload/db/kind.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/packages.h"
#include "base/text.h"
#include "link/files.h"
#include "link/jobs.h"

static const struct db_kind *const kinds[] = {&db_mariadb, &db_mysql, &db_postgres};

bool db_kind_find(const char *name, const struct db_kind **out, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (text_equal(kinds[i]->name, name)) {
            *out = kinds[i];
            return true;
        }
    }
    return error_set(err, ERROR_USAGE, "db: '%s' is not mariadb, mysql or postgres", name);
}

/* A server's own tools match its version, and skip Debian's slow wrappers. */
static bool find_beside_server(const struct db *db, const char *name, char **out, struct error *err)
{
    const char *slash = db->server_program ? strrchr(db->server_program, '/') : NULL;
    struct remote_info info;

    if (!slash)
        return true;
    SCOPED(mem_free)
    char *path =
        text_format("%.*s/%s", (int)(slash - db->server_program), db->server_program, name);
    if (!link_stat(db->fixture->link, path, &info, err))
        return false;
    if (info.kind == REMOTE_FILE)
        *out = text_copy(path);
    return true;
}

bool db_find_program(const struct db *db, const char *names, const char *more, const char *package,
                     char **out, struct error *err)
{
    SCOPED(strlist_release) struct strlist list = {0};
    char *found = NULL;

    strlist_split(&list, names, " ");
    for (size_t i = 0; !found && i < list.count; i++) {
        if (!find_beside_server(db, list.items[i], &found, err) ||
            (!found && !link_find_program(db->fixture->link, list.items[i], more, &found, err)))
            return false;
    }
    if (!found) {
        error_record(err, ERROR_FAILED, "cannot find the program '%.*s' on the target",
                     (int)strcspn(names, " "), names);
        SCOPED(mem_free) char *system = link_os_release(db->fixture->link);
        SCOPED(mem_free) char *name = packages_named(system, package);

        return error_hint(err, "Install the package %s.", name);
    }
    *out = found;
    return true;
}

bool db_read_version(struct db *db, const char *program, struct error *err)
{
    SCOPED(job_release) struct job job = {.output = text_format("%s/version", db->fixture->dir)};
    SCOPED(buf_release) struct buf text = {0};

    strlist_add_all(&job.argv, program, "--version", NULL);
    job.timeout_s = service_patience(db->fixture, 60);
    if (!link_run_step(db->fixture->link, &job, err) ||
        !link_read(db->fixture->link, job.output, 4096, &text, err))
        return false;
    const char *line = buf_str(&text);
    const char *after_name = line + strcspn(line, " \n");
    const char *number = after_name + strcspn(after_name, "0123456789\n");

    free(db->version);
    db->version = text_copy_n(number, strcspn(number, " ,\n"));
    return true;
}

uint64_t db_log_bytes(const struct db *db)
{
    const double mebibytes = fmin(fmax(db->needs.data_bytes / 0x1p20, 48), 8192);

    return (uint64_t)mebibytes << 20;
}
