# shellcheck shell=bash
# For the tests and benchmarks that start database servers. All of them live under the working
# folder, which is how they are told from any other server on the machine.

PATH=$PATH:/usr/sbin
POSTGRES_BIN=$(command -v postgres || find /usr/lib/postgresql/*/bin/postgres 2>/dev/null | sort -V | tail -n 1)
POSTGRES_BIN=$(dirname "$(realpath -m "${POSTGRES_BIN:-/usr/bin/postgres}")")

need_mariadb() {
    need_program sysbench mariadbd mariadb-install-db mariadb
}

# Debian has none; full/test_matrix_servers.sh puts conda-forge's on PATH.
need_mysql() {
    need_program sysbench
    if ! command -v mysqld >/dev/null || [[ $(mysqld --version) == *MariaDB* ]]; then
        not_for_this_machine "MySQL is not installed"
    fi
}

need_postgres() {
    need_program sysbench "$POSTGRES_BIN/postgres" "$POSTGRES_BIN/pgbench"
}

# Servers refuse to run as root.
UNPRIVILEGED=()
[ "$(id -u)" != 0 ] || UNPRIVILEGED=(setpriv --reuid 65534 --regid 65534 --clear-groups)

# open_folder NAME: a folder that the unprivileged user owns and can reach.
open_folder() {
    chmod 755 .
    mkdir -p "$1"
    [ "$(id -u)" != 0 ] || chown 65534 "$1"
}

# measure STATUS WORKLOAD OPTION...: one round, with its JSON report in `out`.
measure() {
    local status=$1 workload=$2
    shift 2
    chmod 755 .
    mkdir -p scratch
    rm -f run.ktoll*
    expect "$status" "$KTOLL" run --scratch "$PWD/scratch" -o run.ktoll --format json --rounds 1 \
        --trials 1 --workload "$workload" "$@"
    nothing_is_left
}

# The processes that work under this folder's scratch space.
scratch_processes() {
    { find /proc/[0-9]*/cwd -maxdepth 0 -lname "$PWD/scratch/*" 2>/dev/null || true; } | cut -d / -f 3
}

no_server_runs() {
    [ -z "$(scratch_processes)" ]
}

nothing_is_left() {
    no_server_runs || fail "a server outlived ktoll: $(scratch_processes)"
}

# mean_is METRIC CONDITION [SELECTOR]: the jq condition holds for the metric's mean in each chosen case.
mean_is() {
    json_is "[.comparisons[] | select(.metric == \"$1\") | select(.params | ${3:-true})
              | .baseline_stats.mean, .variant_stats.mean] | length > 0 and all($2)"
}

warns() {
    json_is "any(.warnings[]; .code == \"$1\")"
}

does_not_warn() {
    json_is "none(.warnings[]; .code == \"$1\")"
}

# A server that ktoll did not start, on a socket in ./own; OWN_SERVER is its process. The user
# `bench` has the password in $1. Further arguments go to the server.
start_own_mariadb() {
    local password=${1//\\/\\\\}
    shift
    open_folder own
    "${UNPRIVILEGED[@]}" mariadb-install-db --no-defaults --datadir="$PWD/own" --tmpdir="$PWD/own" \
        --skip-test-db --force --loose-debug-no-sync >own.log 2>&1
    printf '%s\n' "CREATE USER bench IDENTIFIED BY '$password';" "GRANT ALL ON *.* TO bench;" >own.sql
    chmod 644 own.sql
    "${UNPRIVILEGED[@]}" mariadbd --no-defaults --datadir="$PWD/own" --tmpdir="$PWD/own" \
        --skip-networking --socket="$PWD/own/socket" --init-file="$PWD/own.sql" "$@" >own.log 2>&1 &
    OWN_SERVER=$!
    trap 'kill "$OWN_SERVER"; wait "$OWN_SERVER" || true' EXIT
    eventually 60 grep -q 'ready for connections' own.log
}

start_own_mysql() {
    local password=${1//\\/\\\\}
    shift
    open_folder own
    "${UNPRIVILEGED[@]}" mysqld --no-defaults --initialize-insecure --datadir="$PWD/own" >own.log 2>&1
    printf '%s\n' "CREATE USER bench IDENTIFIED BY '$password';" "GRANT ALL ON *.* TO bench;" >own.sql
    chmod 644 own.sql
    "${UNPRIVILEGED[@]}" mysqld --no-defaults --datadir="$PWD/own" --tmpdir="$PWD/own" --mysqlx=OFF \
        --skip-networking --socket="$PWD/own/socket" --init-file="$PWD/own.sql" "$@" >own.log 2>&1 &
    OWN_SERVER=$!
    trap 'kill "$OWN_SERVER"; wait "$OWN_SERVER" || true' EXIT
    eventually 120 grep -q 'ready for connections' own.log
}

start_own_postgres() {
    printf '%s\n' "$1" >own.password
    chmod 644 own.password
    shift
    open_folder own
    "${UNPRIVILEGED[@]}" "$POSTGRES_BIN/initdb" --pgdata "$PWD/own" --username bench --no-sync \
        --auth scram-sha-256 --locale C --pwfile "$PWD/own.password" >own.log 2>&1
    "${UNPRIVILEGED[@]}" "$POSTGRES_BIN/postgres" -D "$PWD/own" -k "$PWD/own" -h '' "$@" >own.log 2>&1 &
    OWN_SERVER=$!
    trap 'kill -INT "$OWN_SERVER"; wait "$OWN_SERVER" || true' EXIT
    eventually 60 grep -q 'ready to accept' own.log
}
