#!/usr/bin/env bash
# The database tests on each release of a server that Debian or conda-forge has. `make test` covers
# this system's own.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/roots.sh
. "$(dirname "$0")/../support/roots.sh"

DATABASE_TESTS=(server/test_oltp.sh server/test_oltp_existing.sh server/test_server_config.sh)
MARIADB_CASES=(mariadb_runs_under mariadb_reads_beyond mariadb_keeps mariadb_takes mariadb_is_not
    mariadb_has_no_undo)
POSTGRES_CASES=(postgres_ignores postgres_reads_beyond postgres_keeps postgres_takes postgres_is_not
    cached_reads counted_blocks a_small_cache)

# debian_has SUITE MARIADB POSTGRESQL [ENDING OF MARIADB'S PACKAGES]
debian_has() {
    bring_tree
    bring_programs
    in_debian "$1" "mariadb-server-core${4:-},mariadb-client-core${4:-},postgresql,sysbench,jq,sqlite3,procps" <<END
mariadbd --version | grep -F ' $2.'
test -x /usr/lib/postgresql/$3/bin/postgres
for file in ${DATABASE_TESTS[*]} server/test_lio.sh; do bash ktoll/tests/\$file || failed=yes; done
test -z "\$failed"
END
    passed log "${MARIADB_CASES[@]}" "${POSTGRES_CASES[@]}"
}

test_debian_11_has_mariadb_10_5_and_postgresql_13() {
    debian_has bullseye 10.5 13 -10.5
}

test_debian_12_has_mariadb_10_11_and_postgresql_15() {
    debian_has bookworm 10.11 15
}

test_debian_13_has_mariadb_11_8_and_postgresql_17() {
    debian_has trixie 11.8 17
}

# from_conda_forge PACKAGE...: first on PATH, where the server's user can reach it.
from_conda_forge() {
    need_program micromamba
    chmod 755 .
    expect 0 micromamba create --yes --quiet --prefix "$PWD/conda" --channel conda-forge "$@"
    PATH=$PWD/conda/bin:$PATH
}

# cases PATTERN FILE...
cases() {
    local file
    for file in "${@:2}"; do
        TEST_ONLY=$1 bash "$SOURCE_DIR/tests/$file" >>log 2>&1 || fail "$(tail -n 120 log)"
    done
}

mysql_works() {
    from_conda_forge "mysql-server=$1" "mysql-client=$1"
    [[ $(mysqld --version) == *" Ver $1."* ]]
    cases mysql full/test_oltp_mysql.sh server/test_oltp_existing.sh server/test_server_config.sh
    passed log mysql_runs_over mysql_keeps mysql_takes
}

postgresql_works() {
    from_conda_forge "postgresql=$1"
    [[ $(postgres --version) == *") $1."* ]]
    cases postgres "${DATABASE_TESTS[@]}"
    cases '' server/test_lio.sh
    passed log "${POSTGRES_CASES[@]}"
}

test_conda_mysql_8_0() { mysql_works 8.0; }
test_conda_mysql_8_4() { mysql_works 8.4; }
test_conda_mysql_9() { mysql_works 9; }
test_conda_postgresql_14() { postgresql_works 14; }
test_conda_postgresql_16() { postgresql_works 16; }
test_conda_postgresql_18() { postgresql_works 18; }

run_tests
