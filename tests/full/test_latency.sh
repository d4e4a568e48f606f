#!/usr/bin/env bash
# A user's own SQL, and latency at a fixed rate, on real servers.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/databases.sh
. "$(dirname "$0")/../support/databases.sh"

# In each script, 3% of the transactions stall for 30 ms.
write_sql() {
    printf '%s\n' 'CREATE TABLE t (id int PRIMARY KEY, v int);' 'INSERT INTO t VALUES (1, 1);' >schema.sql
    printf '%s\n' '\set r random(1, 100)' '\if :r <= 3' 'SELECT pg_sleep(0.03);' '\else' \
        'SELECT v FROM t WHERE id = 1;' '\endif' >stall.sql
    cat >stall.lua <<'END'
function thread_init() con = sysbench.sql.driver():connect() end
function event()
  con:query(sysbench.rand.uniform(1, 100) <= 3 and "SELECT SLEEP(0.03)" or "SELECT v FROM t WHERE id = 1")
end
END
}

# A busy machine can only add time. So p99 is sure, and p50 and the rate get a wide berth.
check_stall() {
    write_sql
    measure 4 oltp --param "script=$1" --param schema=schema.sql --param rate=400 --param time=1s --param threads=8 \
        --rounds 5 --count off --slo latency_p99=20ms
    json_is '.gate.slos | length == 1 and .[0].result == "broken" and .[0].level >= 0.0295'
    json_is 'any(.summaries[]; .metric == "tps" and (.stats.mean | . > 300 and . < 450))'
    warns few-requests
    expect 4 "$KTOLL" report run.ktoll
    expect 0 "$KTOLL" report run.ktoll --slo latency_p50=20ms
    expect 5 "$KTOLL" report run.ktoll --slo latency_p999=20ms
    has err "too few requests"
}

test_a_stall_breaks_p99_and_not_p50_under_pgbench() {
    need_postgres
    check_stall stall.sql
}

test_a_stall_breaks_p99_and_not_p50_under_sysbench() {
    need_mariadb
    check_stall stall.lua
}

# 5 of 7 a second is within chance, but the waits are not.
test_a_queue_shows_a_missed_rate_among_few_requests() {
    need_program sysbench
    echo 'ffi = require "ffi"; ffi.cdef "int usleep(int);"; function event() ffi.C.usleep(200000) end' >slow.lua
    expect 5 "$KTOLL" run --rounds 1 --trials 1 --warmup 0 --format json --slo latency_p50=10s --read sysbench \
        -- sysbench slow.lua --rate=7 --time=1 --rand-seed=1 --histogram run
    json_is 'any(.warnings[]; .code == "rate-missed" and (.message | test("a twentieth")))'
}

test_scripts_that_prove_nothing_pass_no_gate() {
    need_postgres
    write_sql
    printf '%s\n' 'BEGIN ISOLATION LEVEL REPEATABLE READ;' 'UPDATE t SET v = v + 1;' 'SELECT pg_sleep(0.002);' 'COMMIT;' >clash.sql
    measure 0 oltp --param script=clash.sql --param schema=schema.sql --param time=100ms --count off
    warns failed-transactions
    echo 'function event() for i = 1, 1000 do sysbench.rand.uniform(1, 9) end end' >idle.lua
    measure 0 oltp --param script=idle.lua --param db=postgres --param time=1s --param threads=1 --count off
    warns outside-server
}

test_own_tables_in_any_schema_are_cached_or_counted() {
    need_postgres
    echo "CREATE SCHEMA shop; CREATE TABLE shop.t AS SELECT id, repeat('x', 1000) AS v FROM generate_series(1, 40000) id;
        CREATE INDEX ON shop.t (id);" >schema.sql
    printf '%s\n' '\set id random(1, 40000)' 'SELECT v FROM shop.t WHERE id = :id;' >read.sql
    measure 0 oltp --param script=read.sql --param schema=schema.sql --param time=100ms --param buffer-pool=auto,10% --count off
    json_is '[.summaries[] | select(.metric == "physical_reads")] | INDEX(.params["buffer-pool"])
        | .auto.stats.max == 0 and .["10%"].stats.min > 0'
}

test_bad_sql_is_shown() {
    need_postgres
    write_sql
    measure 1 oltp --param script=stall.sql --param time=1s
    has err 'relation "t" does not exist'
    echo 'BEGIN;' >open.sql
    measure 1 oltp --param script=open.sql
    has err "without completing the last transaction"
    measure 2 oltp --param script=stall.sql --param db=mariadb
    has err "needs db=postgres"
    measure 2 oltp --param schema=schema.sql
    has err "script"
    measure 2 oltp --param script=missing.sql
    has err "missing.sql"
}

run_tests
