#!/usr/bin/env bash
# The readers against the installed tools. awk or jq takes the wanted figure from the same output.
# shellcheck disable=SC2016
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

# reads METRIC VALUE: the file `log` is one run with that primary metric, behind a prefix too.
reads() {
    sed 's/^/[   12.500000] job[7]: /' log >prefixed
    expect 0 "$KTOLL" compare --format json log prefixed
    json_is "[.comparisons[] | select(.primary)] | length == 1 and (.[0] | .metric == \"$1\"
        and .cost_pct == 0 and .baseline_stats.n == 1 and (.baseline_stats.mean / ($2) - 1 | fabs) < 1e-3)"
}

# field PATTERN AWK-EXPRESSION
field() { tr '\r' '\n' <log | awk "/$1/ { value = $2 } END { print value }"; }

# serve PROTOCOL COMMAND...: starts it on the loopback port that stands for PORT, until the test ends.
serve() {
    PORT=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
    local protocol=$1
    shift
    "${@/PORT/$PORT}" >server.log 2>&1 &
    # shellcheck disable=SC2064
    trap "kill $!" EXIT
    eventually 20 grep -q "0100007F:$(printf %04X "$PORT") 00000000:0000" "/proc/net/$protocol"
}

test_hackbench() {
    need_program hackbench
    hackbench -g 1 -l 200 --threads --pipe >log
    reads wall "$(field ^Time \$2)"
}

test_perf_bench() {
    need_program perf
    perf bench sched pipe -l 2000 >log
    reads time_per_op "$(field usecs '$1 / 1e6')"
    perf bench futex hash -r 1 -t 1 >log
    reads ops "$(field ^Averaged \$2)"
}

test_perf_stat() {
    need_program perf
    perf stat -e page-faults true 2>log || not_for_this_machine "perf may not count events here"
    perf stat --json -e page-faults true 2>log
    reads "$(jq -r .event log)" "$(jq -r '."counter-value"' log)"
}

test_stress_ng() {
    need_program stress-ng
    stress-ng --switch 1 -t 1 --metrics --timestamp --yaml yaml >log 2>&1
    local rate
    rate=$(awk '/second-real-time/ { print $2 }' yaml)
    reads ops "$rate"
    mv yaml log
    reads ops "$rate"
}

test_iperf3() {
    need_program iperf3 python3
    serve tcp iperf3 -s -B 127.0.0.1 -p PORT
    iperf3 -c 127.0.0.1 -p "$PORT" -t 1 -P 2 -f m --get-server-output >log
    reads throughput "$(awk '/SUM.*receiver/ { print $6; exit }' log)"
    eventually 20 sh -c "iperf3 -c 127.0.0.1 -p $PORT -t 1 -J >log && ! grep -q '\"error\"' log"
    reads throughput "$(jq '.end.sum_received.bits_per_second / 1e6' log)"
}

test_sockperf() {
    need_program sockperf python3
    serve udp sockperf server -i 127.0.0.1 -p PORT
    sockperf ping-pong -i 127.0.0.1 -p "$PORT" -t 1 >log
    reads latency_mean "$(field 'Latency is' '$5 / 1e6')"
}

test_wrk() {
    need_program wrk python3
    serve tcp python3 -m http.server --bind 127.0.0.1 PORT
    wrk -t 1 -c 2 -d 1s --latency "http://127.0.0.1:$PORT/" >log
    reads rps "$(field ^Requests \$2)"
}

test_redis_benchmark() {
    need_program redis-server redis-benchmark python3
    serve tcp redis-server --bind 127.0.0.1 --port PORT --save ''
    local benchmark=(redis-benchmark -h 127.0.0.1 -p "$PORT" -n 3000)
    "${benchmark[@]}" -t lrange_100 >log
    reads rps "$(field 'throughput summary' \$3)"
    "${benchmark[@]}" -t get -q >log
    reads rps "$(field 'per second' \$2)"
    "${benchmark[@]}" -t set --csv >log
    reads rps "$(awk -F '"' 'END { print $4 }' log)"
}

test_google_benchmark() {
    need_program g++
    pkg-config --exists benchmark || cannot_run "Google Benchmark is not installed"
    cat >calls.cc <<'END'
#include <benchmark/benchmark.h>
#include <unistd.h>
static void calls(benchmark::State &state) { for (auto _ : state) getppid(); }
BENCHMARK(calls)->MinTime(0.05);
BENCHMARK_MAIN();
END
    g++ calls.cc -lbenchmark -pthread -o calls
    ./calls >log 2>&1
    reads real_time "$(field ^calls '$2 / 1e9')"
    ./calls --benchmark_format=csv >log 2>&1
    reads real_time "$(awk -F , 'END { print $3 / 1e9 }' log)"
    ./calls --benchmark_format=json >log
    reads real_time "$(jq '.benchmarks[0].real_time / 1e9' log)"
}

test_go() {
    need_program go
    echo 'module calls' >go.mod
    cat >calls_test.go <<'END'
package calls
import ("syscall"; "testing")
func BenchmarkCalls(b *testing.B) { for i := 0; i < b.N; i++ { syscall.Getppid() } }
END
    GOCACHE=$PWD/cache go test -v -vet=off -bench . -benchmem -benchtime 50ms >log
    reads time_per_op "$(field ns.op '$3 / 1e9')"
}

test_fio_with_both_kinds_of_total() {
    need_program fio
    fio --name j --ioengine null --size 8M --rw randrw --unified_rw_reporting both \
        --output-format json >log
    reads iops "$(jq '.jobs[0] | .read.iops + .write.iops' log)"
}

test_gnu_time_after_an_unfinished_line() {
    need_program /usr/bin/time
    /usr/bin/time -p sh -c 'sleep 0.3; printf 12' >log 2>&1
    reads wall "$(field real \$2)"
}

run_tests
