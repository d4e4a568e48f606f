#!/usr/bin/env bash
# A server that takes connections and never answers them, or that is slow to stop.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/databases.sh
. "$(dirname "$0")/../support/databases.sh"

# is_given_up_on URL COMPLAINT
is_given_up_on() {
    local status=0
    # A machine that has just booted gives its servers time to start.
    # shellcheck disable=SC2016
    eventually 180 awk '{ exit $1 < 180 }' /proc/uptime
    kill -STOP "$OWN_SERVER"
    KTOLL_DB_PASSWORD=secret timeout 45 "$KTOLL" run --workload oltp --param "server=$1" >out 2>err || status=$?
    kill -CONT "$OWN_SERVER"
    [ "$status" = 1 ] || fail "exit status $status: $(cat err)"
    has err "cannot log in to $1"
    has err "$2"
}

test_mariadb() {
    need_mariadb
    start_own_mariadb secret
    is_given_up_on "mariadb://bench@?socket=$PWD/own/socket" 'ERROR 2013'
}

test_postgres() {
    need_postgres
    start_own_postgres secret
    is_given_up_on "postgres://bench@?socket=$PWD/own" 'timeout expired'
}

test_a_slow_shutdown_is_shown() {
    need_mariadb
    mkdir tools
    cat >tools/mariadbd <<END
#!/usr/bin/env bash
trap 'sleep 7; kill \$server; wait \$server' TERM
$(command -v mariadbd) "\$@" &
server=\$!
wait \$server
END
    chmod 755 tools tools/mariadbd
    PATH=$PWD/tools:$PATH measure 0 oltp --param tables=1 --param rows=100 --param time=10ms
    has err "Waiting for the mariadb server"
    has err "s so far: it is shutting down"
}

run_tests
