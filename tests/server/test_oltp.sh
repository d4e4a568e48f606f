#!/usr/bin/env bash
# Workload oltp, with the real sysbench against real servers.
# shellcheck disable=SC2016 # jq expands these
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/databases.sh
. "$(dirname "$0")/../support/databases.sh"
# shellcheck source=../support/switches.sh
. "$(dirname "$0")/../support/switches.sh"

SMALL=(--param tables=2 --param rows=2000 --param time=50ms)
TWINS=(--variant a --variant b)

# Before each trial, ./observe notes what anyone on the machine could see.
write_observer() {
    cat >observe <<EOT
#!/usr/bin/env bash
cd "$PWD" || exit 1
$(declare -f scratch_processes)
cat scratch/*/*/password >password
for pid in \$(scratch_processes); do
    cat /proc/\$pid/cmdline /proc/\$pid/environ >>seen
    grep -h -E '^(Uid|Seccomp|Speculation_Store_Bypass):' /proc/\$pid/task/*/status >>states
    for inode in \$(readlink /proc/\$pid/fd/* | sed -n 's/^socket:.\(.*\).\$/\1/p'); do
        awk -v inode="\$inode" '\$4 == "0A" && \$10 == inode {print \$2}' /proc/net/tcp* >>listening
    done
done 2>/dev/null
true
EOT
    chmod +x observe
}

check_observations() {
    [ "$(wc -c <password)" -ge 32 ] || fail "no generated password"
    grep -q -a -F "$PWD/scratch" seen || fail "no server was seen"
    ! grep -q -a -F -f password seen out err run.ktoll || fail "the password can be seen"
    ! grep -q -P '^Uid:\t0\t' states || fail "a server ran as root"
    [ "$(cut -d : -f 1 listening | sort -u)" = 0100007F ] || fail "listens on $(sort -u listening)"
    [ -z "$(ls scratch)" ] || fail "data was left behind"
}

check_metrics() {
    json_is 'all(.comparisons[]; .primary == (.metric == "tps"))'
    json_is '[.comparisons[].metric] | contains(["qps", "latency_mean", "latency_p95", "latency_p99",
        "errors", "cpu", "server_user", "server_sys", "client_user", "client_sys"])'
    mean_is server_cpu '. > 0'
    mean_is client_cpu '. > 0'
    # A read-only transaction has 16 statements, and one that also writes 20.
    # shellcheck disable=SC2016 # jq's variable
    json_is '[.comparisons | group_by(.params)[] | INDEX(.metric)
        | {oltp_point_select: 1, oltp_read_only: 16, oltp_read_write: 20}[.tps.params.test] as $wanted
        | .qps.variant_stats.mean / .tps.variant_stats.mean / $wanted] | length > 0 and all(. > 0.99 and . < 1.5)'
}

# MariaDB 10.5 would purge it 10 s after its next start, in some variant's trial.
test_mariadb_has_no_undo_log_left_from_the_load() {
    need_mariadb
    cat >ask <<END
mariadb --defaults-file="\$(echo "$PWD"/scratch/*/*/client.login)" --user=ktoll --batch \\
    --socket="\$(find "$PWD/scratch" -type s)" -e "SHOW GLOBAL STATUS" >>"$PWD/status"
END
    measure 0 oltp "${SMALL[@]}" "${TWINS[@]}" --slice off --count off --setup "sh $PWD/ask"
    [ "$(awk '$1 == "Innodb_history_list_length" { printf $2 " " }' status)" = '0 0 0 0 ' ] ||
        fail "$(grep history status)"
}

test_mariadb_runs_under_the_variant() {
    need_mariadb
    local switch=ssbd on='thread mitigated' off='thread vulnerable'
    has_speculation_switches || switch=seccomp on='Seccomp: 2' off='Seccomp: 0'
    write_observer
    # In a shorter trial the client's CPU time is lost in the noise of its start, which comes off.
    measure 0 oltp --param tables=2 --param rows=2000 --param time=400ms --toggle $switch \
        --prepare "$PWD/observe" --count always \
        --param test=oltp_read_only,oltp_point_select --param transport=socket,tcp
    check_metrics
    check_observations
    json_is '[.comparisons[] | select(.primary)] | length == 4'
    json_is 'all(.variants[]; .verification == "verified")'
    has states "$on"
    has states "$off"
    mean_is physical_reads '. == 0'
    # A query takes the server a few system calls, and oltp_read_only has 16 in a transaction.
    does_not_warn no-syscall-count
    json_is '[.comparisons[] | select(.metric == "syscalls")
              | .variant_stats.mean / (if .params.test == "oltp_read_only" then 16 else 1 end)]
             | length == 4 and all(. >= 2 and . < 10)'
    [ "$(id -u)" != 0 ] || mean_is context_switches '. > 0'
    [ "$(grep -c Loading err)" = 1 ] || fail "not loaded once: $(cat err)"
    json_is ".warnings[] | select(.code == \"arrangement\") | .message | test(\"^mariadb 1[0-9.]+.*\"
        + \" sysbench ran on CPUs .*$(grep -o 'Store_Bypass:.*' /proc/self/status | tr '\t' ' ')\")"
}

test_postgres_ignores_the_callers_connection_settings() {
    need_postgres
    write_observer
    PGHOST=$PWD/elsewhere PGSERVICE=other PGUSER=other PGPASSWORD=wrong PGSSLMODE=require \
        measure 0 oltp "${SMALL[@]}" "${TWINS[@]}" --prepare "$PWD/observe" --param db=postgres \
        --param test=oltp_read_write --param transport=socket,tcp --param threads=2
    check_metrics
    check_observations
}

# reads_reach_the_disk BLOCKS_PER_MIB
reads_reach_the_disk() {
    json_is '.comparisons | INDEX(.metric).physical_reads | .baseline_stats.min, .variant_stats.min | . > 0'
    does_not_warn reads-not-from-disk
    json_is ".comparisons | INDEX(.metric)
        | .disk_read.variant_stats.mean * $1 > 0.75 * .physical_reads.variant_stats.mean"
}

need_disk() {
    case $(stat -f -c %T .) in
    tmpfs | ramfs | overlayfs | zfs) cannot_run "$PWD is not on a plain disk" ;;
    esac
}

test_mariadb_reads_beyond_its_pool_from_the_disk() {
    need_mariadb
    need_disk
    measure 0 oltp "${TWINS[@]}" --param tables=2 --param rows=60000 --param buffer-pool=8M \
        --param test=oltp_point_select --param time=100ms
    reads_reach_the_disk 64
}

test_postgres_reads_beyond_its_pool_from_the_disk() {
    need_postgres
    need_disk
    measure 0 oltp "${TWINS[@]}" --param db=postgres --param tables=2 --param rows=40000 \
        --param buffer-pool=20% --param test=oltp_point_select --param time=200ms
    reads_reach_the_disk 128
}

# More connections, open files and prepared statements than the defaults allow.
test_an_ordinary_user_reaches_256_threads_in_an_awkward_folder() {
    need_mariadb
    local deep
    deep="scratch/it's a $(printf 'deep%.0s' {1..30})"
    open_folder scratch
    open_folder results
    "${UNPRIVILEGED[@]}" mkdir "$deep"
    cp "$KTOLL" "$BUILD_DIR/ktoll-agent" .
    ulimit -S -n 256
    expect 0 "${UNPRIVILEGED[@]}" ./ktoll run --scratch "$deep" -o results/run.ktoll --format json \
        --rounds 1 --trials 1 --workload oltp --param tables=70 --param rows=10 --param time=10ms \
        --param threads=256 --param test=oltp_point_select
    nothing_is_left
    warns short-trials
}

test_a_server_that_dies_gives_its_log_and_no_sample() {
    need_mariadb
    # The real sysbench, but the server is killed under its first timed run.
    open_folder tools
    cat >tools/sysbench <<EOT
#!/bin/sh
case "\$*" in *"--time=7 "*) (sleep 0.3; kill -9 "\$(cat server.pid)") & ;; esac
exec $(command -v sysbench) "\$@"
EOT
    chmod 755 tools/sysbench
    PATH=$PWD/tools:$PATH measure 1 oltp --param tables=1 --param rows=100 --param time=7
    has err "FATAL"
    has err "The mariadb server was killed by signal 9"
    has err "ready for connections"
    [ ! -e run.ktoll ] || [ "$(sqlite3 run.ktoll 'SELECT count(*) FROM samples')" = 0 ] ||
        fail "it became a sample"
}

test_a_fatal_from_sysbench_fails_the_run() {
    need_postgres
    printf '%s\n' "max_connections = 5" "data_directory = '$PWD/elsewhere'" >tight.conf
    measure 1 oltp "${SMALL[@]}" --param db=postgres --param threads=8 --param server-config=tight.conf
    has err "FATAL"
    has err "too many clients"
    has err "The postgres server is still running"
}

test_no_server_outlives_a_killed_or_interrupted_ktoll() {
    need_postgres
    chmod 755 .
    mkdir scratch
    "$KTOLL" run --scratch "$PWD/scratch" -o run.ktoll --rounds 9 "${TWINS[@]}" --workload oltp \
        "${SMALL[@]}" --param db=postgres --prepare "touch $PWD/started" >out 2>err &
    local ktoll=$! status=0
    eventually 60 test -e started
    ! no_server_runs || fail "no server ran"
    kill -9 "$ktoll"
    wait "$ktoll" 2>/dev/null || true
    eventually 20 no_server_runs

    rm started
    "$KTOLL" resume run.ktoll >out 2>err &
    ktoll=$!
    eventually 60 test -e started
    kill -TERM "$ktoll"
    wait "$ktoll" || status=$?
    [ "$status" = 130 ] || fail "exit status $status: $(cat err)"
    eventually 20 no_server_runs
}

test_what_cannot_fit_is_refused_before_loading() {
    need_mariadb
    measure 1 oltp --param buffer-pool=64M,500T
    has err "too little memory: buffer-pool=500T needs about"
    lacks err Loading
    measure 1 oltp --param tables=1000 --param rows=2000000000 --param buffer-pool=64M
    has err "too little disk"
    lacks err Loading
    measure 2 oltp --param rows=1000 --param buffer-pool=10%
    has err "is below the 8"
    if [ "$(stat -f -c %T /dev/shm)" = tmpfs ]; then
        expect 1 "$KTOLL" run --workload oltp --param buffer-pool=10M --param rows=12000 --scratch /dev/shm
        has err "is meant to read from a disk"
    fi
}

test_a_missing_program_names_its_package() {
    need_mariadb
    mkdir tools
    ln -s "$(command -v mariadb-install-db)" "$(command -v mariadb)" tools
    expect 1 env PATH="$PWD/tools" "$KTOLL" run --workload oltp
    has err "cannot find the program 'sysbench'"
    has err "Install the package sysbench."
    rm tools/mariadb
    expect 1 env PATH="$PWD/tools" "$KTOLL" run --workload oltp -o second.ktoll
    need_program dpkg-query
    has err "Install the package $(some dpkg-query --search "$(realpath "$(command -v mariadb)")" | cut -d : -f 1)."
}

test_a_folder_that_the_server_cannot_reach_is_explained() {
    need_mariadb
    [ "$(id -u)" = 0 ] || not_for_this_machine "only root runs the server as another user"
    expect 1 "$KTOLL" run --workload oltp --scratch "$PWD"
    has err "who cannot reach"
    [ "$(stat -c %a .)" = 700 ] || fail "the user's folder was opened up"
}

# One connection serves 50 a second. Timed from when they were sent, all would take 20 ms.
test_waiting_for_a_connection_counts_and_a_missed_rate_decides_nothing() {
    need_postgres
    echo 'SELECT pg_sleep(0.02);' >slow.sql
    measure 5 oltp --param script=slow.sql --param rate=200 --param time=1s --param threads=1 --count off --slo latency_p50=10s
    warns rate-missed
    json_is '.gate.slos[0].level > 0.2'
}

run_tests
