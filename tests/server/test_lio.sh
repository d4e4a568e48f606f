#!/usr/bin/env bash
# Workload lio, on a real PostgreSQL server.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/databases.sh
. "$(dirname "$0")/../support/databases.sh"

TWINS=(--variant a --variant b)

# After each trial, ./ask puts its query to the server, and adds the answer to ./answers.
write_question() {
    cat >ask <<EOT
#!/usr/bin/env bash
cd "$PWD"/scratch/*/postgres-*/copy-0 || exit 1
PGPASSFILE=../client.login "$POSTGRES_BIN/psql" -XqAt -h /proc/self/cwd -p 5432 -U ktoll -d postgres >>"$PWD/answers" <<'SQL'
$1
SQL
EOT
    chmod +x ask
}

test_cached_reads_give_a_load_profile() {
    need_postgres
    measure 0 lio --toggle seccomp --param scale=500 --param sessions=1,3 --param time=50ms
    json_is 'all(.comparisons[]; .primary == (.metric == "logical_reads"))'
    json_is 'all(.variants[]; .verification == "verified")'
    mean_is physical_reads '. == 0'
    mean_is db_time '. > 0.999 and . < 1.001' '.sessions == "1"'
    mean_is db_time '. > 1 and . < 3.001' '.sessions == "3"'
    mean_is db_cpu '. > 0'
    does_not_warn not-cached
}

# From outside the loop that counts: where the rows lie, and how many were changed.
test_the_tables_and_the_updates_are_as_asked() {
    need_postgres
    write_question "SELECT count(*), count(DISTINCT (ctid::text::point)[0]), abs(corr(key, (ctid::text::point)[0])) < 0.2,
        sum(changes) > 0, sum(changes) % 7 FROM session_1.blocks"
    measure 0 lio --param scale=8M --param sessions=2 --param work-unit=7 --param update-pct=50 \
        --param time=50ms --cleanup "$PWD/ask"
    [ "$(sort -u answers)" = "1024|1024|t|t|0" ] || fail "$(cat answers)"
}

# Of a work unit of 100 blocks, 100 are the table's and 2 or 3 the index's.
test_counted_blocks_match_the_work() {
    need_postgres
    # A second account of each trial: the server's cumulative statistics, before and after it.
    # Before release 15 they may be half a second old.
    write_question "SELECT pg_sleep(CASE WHEN current_setting('server_version_num')::int < 150000 THEN 0.6 ELSE 0.1 END);
        SELECT idx_scan, heap_blks_hit + heap_blks_read, idx_blks_hit + idx_blks_read
        FROM pg_stat_user_tables JOIN pg_statio_user_tables USING (relid)"
    measure 0 lio --param scale=1000 --param work-unit=100 --param time=100ms --warmup 0 \
        --prepare "$PWD/ask" --cleanup "$PWD/ask"
    # One of the scans is the untimed one, of the whole table.
    awk -F '|' 'NF == 3 && n++ % 2 {
            units = $1 - scans - 1
            if (units < 1 || $2 - heap != 100 * units + 1000 || $3 - tree < 2 * units || $3 - tree > 3 * units + 9) exit 1
            checked++
        }
        NF == 3 {scans = $1; heap = $2; tree = $3}
        END {if (!checked) exit 1}' answers || fail "$(cat answers)"
}

test_a_small_cache_reads_from_the_disk_and_a_tight_one_warns() {
    need_postgres
    [ "$(stat -f -c %T .)" != tmpfs ] || cannot_run "$PWD is not on a disk"
    measure 0 lio "${TWINS[@]}" --param scale=2000 --param cache=10%,100% --param time=100ms
    json_is '[.comparisons[] | select(.params.cache == "10%")] | INDEX(.metric) | map_values(.variant_stats.mean)
        | .physical_reads > 0.7 * .logical_reads and .disk_read * 128 > 0.75 * .physical_reads'
    json_is '[.warnings[] | select(.code == "not-cached") | .message] | length == 1 and (.[0] | test("cache=100%"))'
}

test_only_the_server_gets_the_switch_and_is_counted() {
    need_postgres
    [ "$(stat -f -c %T .)" != tmpfs ] || cannot_run "$PWD is not on a disk"
    # After each trial: the seccomp filters of each process that evicts this test's files.
    cat >look <<EOT
#!/usr/bin/env bash
for pid in \$(pgrep -f " evict $PWD/"); do
    grep -h Seccomp_filters /proc/\$pid/status
done | paste -s >>"$PWD/evictors"
EOT
    chmod +x look
    measure 0 lio --toggle seccomp --param scale=2000 --param cache=10%,auto --param time=100ms \
        --cleanup "$PWD/look"
    [ "$(grep . evictors | sort -u)" = "$(grep Seccomp_filters /proc/self/status)" ] ||
        fail "not one evictor, without a switch: $(cat evictors)"
    mean_is context_switches '. > 0' '.cache == "10%"'
    # One read for each miss. The evictor's calls would add a third or more.
    mean_is syscalls '. > 0.5 and . < 1.15' '.cache == "10%"'
}

test_an_ordinary_user_is_told_when_the_counters_are_off() {
    need_postgres
    open_folder scratch
    cp "$KTOLL" "$BUILD_DIR/ktoll-agent" .
    echo 'track_counts = off' >blind.conf
    expect 1 "${UNPRIVILEGED[@]}" ./ktoll run --scratch scratch -o scratch/run.ktoll --rounds 1 \
        --workload lio --param scale=100 --param time=10ms --param server-config=blind.conf
    has err "the server counted 0 reads of table blocks"
    nothing_is_left
}

test_a_server_that_cannot_start_gives_its_log() {
    need_postgres
    echo 'no_such_setting = 1' >bad.conf
    measure 1 lio --param scale=100 --param server-config=bad.conf
    has err "the postgres server exited with status 1"
    has err 'unrecognized configuration parameter "no_such_setting"'
}

run_tests
