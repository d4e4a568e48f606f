#!/usr/bin/env bash
# Workload oltp on a server that ktoll did not start.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/databases.sh
. "$(dirname "$0")/../support/databases.sh"

PASSWORD='s3cret, #1 \ "a:b"'
SMALL=(--param tables=1 --param rows=1000 --param time=50ms --param threads=2)

# The real sysbench, with its arguments and environment kept in ./seen.
watch_sysbench() {
    mkdir tools
    printf '#!/bin/sh\n{ echo "$*"; env; } >>%s\nexec %s "$@"\n' "$PWD/seen" "$(command -v sysbench)" \
        >tools/sysbench
    chmod 755 tools/sysbench
    PATH=$PWD/tools:$PATH
}

check_run() {
    mean_is tps '. > 0'
    json_is 'all(.comparisons[]; .metric != "server_user")'
    has seen oltp_read_write
    ! grep -q -a s3cret seen out err run.ktoll || fail "the password can be seen"
}

# innodb_says CLIENT SQL
innodb_says() {
    MYSQL_PWD=$PASSWORD "$1" --no-defaults --socket="$PWD/own/socket" --user=bench -N -e "$2"
}

innodb_keeps_its_own_tables() {
    "start_own_$1" "$PASSWORD"
    watch_sysbench
    innodb_says "$1" 'CREATE DATABASE sbtest; CREATE TABLE sbtest.sbtest1 SELECT 42 AS id'
    innodb_says "$1" 'SHOW DATABASES; SELECT * FROM sbtest.sbtest1' >before
    local server=(--param "server=$1://bench@?socket=$PWD/own/socket" "${SMALL[@]}")

    KTOLL_DB_PASSWORD=$PASSWORD measure 0 oltp "${server[@]}" --variant a --variant b \
        --param test=oltp_read_write
    check_run

    KTOLL_DB_PASSWORD=wrong measure 1 oltp "${server[@]}"
    has err "Access denied"

    KTOLL_DB_PASSWORD=$PASSWORD measure 3 oltp "${server[@]}" --toggle seccomp
    has err "cannot reach a server that is already running"
    lacks err Loading

    innodb_says "$1" 'SHOW DATABASES; SELECT * FROM sbtest.sbtest1' | diff before - || fail "it changed"
}

test_mariadb_keeps_its_own_tables() {
    need_mariadb
    innodb_keeps_its_own_tables mariadb
}

test_mysql_keeps_its_own_tables() {
    need_mysql
    innodb_keeps_its_own_tables mysql
}

postgres_says() {
    PGPASSWORD=$PASSWORD "$POSTGRES_BIN/psql" -XqAt -h "$PWD/own" -p 5432 -U bench -d postgres -c "$1"
}

test_postgres_keeps_its_own_tables() {
    need_postgres
    start_own_postgres "$PASSWORD"
    watch_sysbench
    postgres_says 'CREATE TABLE sbtest1 AS SELECT 42 AS id'
    local state='SELECT (SELECT count(*) FROM pg_namespace), id, vacuum_count FROM sbtest1, pg_stat_user_tables'
    postgres_says "$state" >before
    local server=(--param "server=postgres://bench@?socket=$PWD/own" "${SMALL[@]}"
        --param password-file=own.password --param test=oltp_read_write)

    measure 0 oltp "${server[@]}" --variant a --variant b --primary latency_p99
    check_run
    json_is '[.comparisons[] | select(.primary) | .metric] == ["latency_p99"]'
    postgres_says "$state" | diff before - || fail "it changed"

    measure 1 oltp "${server[@]}" --prepare false
    postgres_says "$state" | diff before - || fail "a failed run left its schema"

    # Like a connection pooler that ignores start-up options.
    printf '#!/bin/sh\nunset PGOPTIONS\nexec %s "$@"\n' "$POSTGRES_BIN/psql" >tools/psql
    chmod 755 tools/psql
    measure 1 oltp "${server[@]}"
    has err "do not start in ktoll's own schema"
    postgres_says "$state" | diff before - || fail "it worked outside its schema"
    rm tools/psql

    "$KTOLL" run --workload oltp "${server[@]}" -o stopped.ktoll --rounds 99 \
        --prepare "touch $PWD/started; sleep 60" >out 2>err &
    local ktoll=$!
    eventually 60 test -e started
    [ "$(postgres_says "$state")" != "$(cat before)" ] || fail "no schema was made"
    kill -TERM "$ktoll"
    wait "$ktoll" || true
    postgres_says "$state" | diff before - || fail "an interrupted run left its schema: $(cat err)"
}

run_tests
