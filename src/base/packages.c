#include "base/packages.h"

#include <stdbool.h>
#include <string.h>

#include "base/strlist.h"
#include "base/text.h"

/* The first row counts whose `system` is a word of the file's ID, ID_LIKE, VERSION_CODENAME or
 * PLATFORM_ID. RHEL and its rebuilds are like "fedora". */
static const struct row {
    const char *debian, *system, *name;
    bool is_in_epel;
} rows[] = {
    {"mariadb-server-core", "bullseye", "mariadb-server-core-10.5"},
    {"mariadb-server-core", "jammy", "mariadb-server-core-10.6"},
    {"mariadb-server-core", "platform:el8", "@mariadb:10.5"}, /* its default stream is too old */
    {"mariadb-server-core", "fedora", "mariadb-server"},
    {"mariadb-client-core", "bullseye", "mariadb-client-core-10.5"},
    {"mariadb-client-core", "jammy", "mariadb-client-core-10.6"},
    {"mariadb-client-core", "fedora", "mariadb"},
    {"mysql-client", "fedora", "mysql"},
    {"mysql-client", "ubuntu", "mysql-client"},
    {"mysql-client", "debian", "default-mysql-client-core"},
    {"postgresql", "platform:el8", "@postgresql:13 postgresql-contrib"}, /* likewise */
    {"postgresql", "fedora", "postgresql-server postgresql-contrib"},
    {"postgresql-client", "fedora", "postgresql"},
    {"sysbench", "rhel", "sysbench", true},
    {"sockperf", "rhel", "sockperf", true},
    {"rt-tests", "platform:el8", "rt-tests"},
    {"rt-tests", "fedora", "realtime-tests"},
    {"nginx-light", "fedora", "nginx"},
    {"apache2-utils", "fedora", "httpd-tools"},
    {"redis-server", "fedora", "redis"},
    {"redis-tools", "fedora", "redis"},
    {"libelf-dev", "fedora", "elfutils-libelf-devel"},
    {"libssl-dev", "fedora", "openssl-devel"},
    {"pahole", "bullseye", "dwarves"},
    {"pahole", "fedora", "dwarves"},
    {"xz-utils", "fedora", "xz"},
};

static void read_names(const char *os_release, struct strlist *out)
{
    static const char *const keys[] = {
        "ID=", "ID_LIKE=", "VERSION_CODENAME=", "UBUNTU_CODENAME=", "PLATFORM_ID="};
    SCOPED(strlist_release) struct strlist lines = {0};

    strlist_split(&lines, os_release, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        for (size_t k = 0; k < COUNT_OF(keys); k++) {
            if (text_starts(lines.items[i], keys[k]))
                strlist_split(out, lines.items[i] + strlen(keys[k]), " \"'");
        }
    }
}

static const struct row *row_of(const char *debian, const struct strlist *system)
{
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
        if (text_equal(row->debian, debian) && strlist_find(system, row->system, NULL))
            return row;
    }
    return NULL;
}

static char *advise(const char *os_release, const char *debian, bool as_command)
{
    SCOPED(strlist_release) struct strlist system = {0};
    SCOPED(strlist_release) struct strlist packages = {0};
    SCOPED(strlist_release) struct strlist names = {0};
    struct buf text = {0};
    bool needs_epel = false;

    read_names(os_release, &system);
    const bool has_dnf = strlist_find(&system, "fedora", NULL);

    strlist_split(&packages, debian, " ");
    for (size_t i = 0; i < packages.count; i++) {
        const struct row *row = row_of(packages.items[i], &system);

        strlist_intern(&names, row ? row->name : packages.items[i]);
        needs_epel = needs_epel || (row && row->is_in_epel);
    }
    if (as_command)
        buf_puts(&text, has_dnf ? "dnf install " : "apt-get install ");
    strlist_join(&text, &names, " ");
    if (needs_epel)
        buf_puts(&text, " (with EPEL enabled)");
    if (!has_dnf && !strlist_find(&system, "debian", NULL))
        buf_puts(&text, " (on Debian)");
    return buf_take(&text);
}

char *packages_named(const char *os_release, const char *debian)
{
    return advise(os_release, debian, false);
}

char *packages_command(const char *os_release, const char *debian)
{
    return advise(os_release, debian, true);
}
