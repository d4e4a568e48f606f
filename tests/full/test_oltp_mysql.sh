#!/usr/bin/env bash
# Workload oltp on MySQL, which Debian does not package: put its bin folder first on PATH.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/databases.sh
. "$(dirname "$0")/../support/databases.sh"

test_mysql_runs_over_both_transports_and_from_the_disk() {
    if [[ $(mysqld --version 2>/dev/null) == *MariaDB* ]]; then
        measure 1 oltp --param db=mysql
        has err "is MariaDB, not MySQL"
    fi
    need_mysql
    measure 0 oltp --toggle seccomp --param db=mysql --param tables=2 --param rows=60000 \
        --param buffer-pool=10M --param transport=socket,tcp --param test=oltp_read_write \
        --param time=100ms
    json_is 'all(.variants[]; .verification == "verified")'
    json_is '[.comparisons[] | select(.primary)] | length == 2'
    mean_is disk_read '. > 0'
    does_not_warn reads-not-from-disk
}

run_tests
