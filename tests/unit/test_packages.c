#include "base/packages.h"
#include "support/test.h"

#define RHEL(version)            \
    "NAME=\"Red Hat Enterprise " \
    "Linux\"\nID=\"rhel\"\nID_LIKE=\"fedora\"\nPLATFORM_ID=\"platform:el" version "\"\n"

static void each_system_gets_its_own_names(void **state)
{
    static const char *const cases[][3] = {
        {"ID=debian\nVERSION_CODENAME=trixie\n", "mariadb-server-core xz-utils",
         "apt-get install mariadb-server-core xz-utils"},
        {"VERSION_CODENAME=bullseye\nID=debian", "mariadb-client-core",
         "apt-get install mariadb-client-core-10.5"},
        {"ID=ubuntu\nID_LIKE=debian\nVERSION_CODENAME=jammy\n", "mariadb-server-core",
         "apt-get install mariadb-server-core-10.6"},
        {RHEL("9"), "mariadb-server-core libelf-dev bc",
         "dnf install mariadb-server elfutils-libelf-devel bc"},
        {RHEL("8"), "mariadb-server-core", "dnf install @mariadb:10.5"},
        {"ID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"\n", "sysbench bc",
         "dnf install sysbench bc (with EPEL enabled)"},
        {RHEL("9"), "redis-server rt-tests redis-tools", "dnf install redis realtime-tests"},
        {RHEL("8"), "rt-tests", "dnf install rt-tests"},
        {"ID=fedora\n", "sysbench", "dnf install sysbench"},
        {"ID=arch\nNAME=\"not fedora\"\n", "xz-utils", "apt-get install xz-utils (on Debian)"},
        {"", "bc", "apt-get install bc (on Debian)"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(mem_free) char *command = packages_command(cases[i][0], cases[i][1]);

        assert_string_equal(command, cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_system_gets_its_own_names)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
