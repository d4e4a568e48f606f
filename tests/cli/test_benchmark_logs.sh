#!/usr/bin/env bash
# Other benchmarks' output, saved and live. tests/full/test_benchmark_tools.sh runs the tools.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

FIXTURES=$SOURCE_DIR/tests/fixtures/readers

# FILE|A PARAMETER, or -|METRIC, with * if primary|RUNS|MEAN|BETTER. Each mean is worked out from the
# figures in the file.
FIGURES='
hackbench.txt|mode=threaded|*wall|1|0.035|lower
perf-bench.txt|test=sched/pipe|*time_per_op|1|18.6044e-6|lower
perf-bench.txt|test=sched/messaging|*wall|1|0.166|lower
perf-bench.txt|function=x86-64-movsq|*bandwidth|1|25.040064*1024|higher
perf-bench.txt|test=futex/hash|*ops|1|1746944|higher
perf-bench.txt|test=futex/wake|*latency|1|0.0503e-3|lower
perf.json|-|*task-clock|1|0.815125e-3|lower
perf-comma.json|-|*task-clock|1|1.023736e-3|lower
perf-comma.csv|-|*task-clock|1|1.44e-3|lower
perf-comma.csv|-|page-faults|1|80|lower
stress-ng.txt|stressor=pipe|*ops|1|186800.15|higher
stress-ng.yaml|stressor=switch|*ops|1|90630.772833|higher
will-it-scale.txt|test=getppid|*ops|1|4800400|higher
will-it-scale.csv|tasks=2,mode=threads|*ops|1|4410750|higher
lmbench.txt|test=Simple syscall|*latency|1|0.2173e-6|lower
lmbench.txt|processes=4|*latency|1|9.58e-6|lower
lmbench.txt|test=Pipe|*bandwidth|1|1737.35|higher
lmbench-summary.txt|test=fork|*latency|1|704e-6|lower
lmbench-summary.txt|test=signal handle|*latency|1|5.69e-6|lower
iperf3.txt|streams=1|*throughput|1|11100|higher
iperf3-parallel.txt|streams=2,direction=reverse|*throughput|1|12000|higher
iperf3-bidir.txt|direction=bidir-reverse|*throughput|1|987*1048576*8/1e6|higher
iperf3-bidir.json|direction=bidir|*throughput|1|9392.61006894|higher
netperf.txt|test=TCP STREAM|*throughput|1|9248.81|higher
netperf.txt|test=UDP STREAM|*throughput|1|21420.48|higher
netperf.txt|test=TCP REQUEST/RESPONSE|*tps|1|46692.34|higher
netperf-cpu.txt|test=TCP STREAM|*throughput|1|1248.35*1048576*8/1e6|higher
netperf-cpu.txt|test=UDP STREAM|*throughput|1|8363.4|higher
netperf-omni.txt|-|*tps|2|(26452.85+29806.07)/2|higher
sockperf.txt|latency=one-way|*latency_mean|1|30.688e-6|lower
sockperf-tp.txt|protocol=UDP|*messages|1|54375|higher
wrk.txt|connections=2|*rps|1|624.41|higher
wrk.txt|-|latency_p99|1|0.01|lower
redis-benchmark.txt|test=GET,clients=50|*rps|1|19480.52|higher
redis-benchmark.txt|test=SET|latency_p99|1|6.727e-3|lower
redis-benchmark-q.txt|test=GET|*rps|2|(19354.84+23715.42)/2|higher
redis-benchmark.csv|test=SET|*rps|1|12295.08|higher
memtier.txt|threads=2|*ops|1|82500|higher
google-benchmark.txt|test=BM_getppid/8|*real_time|2|0.228e-6|lower
google-benchmark.csv|test=BM_getppid|*real_time|2|(231.842+304.013)/2e9|lower
google-benchmark.json|test=BM_getppid|*real_time|2|446.598732e-9|lower
go.txt|test=Getppid-2|*time_per_op|2|(1333+317.6)/2e9|lower
go.txt|test=Talks/size=8-2|*time_per_op|2|(505+460.7)/2e9|lower
phoronix.csv|setting=hardened,test=Unpack - Archive: Small (sec)|*result|1|12.3|lower
phoronix.xml|setting=hardened,test=Queue - Readers & writers (Messages/sec)|*result|3|6000|higher
lkp.txt|setting=v6.12,test=anon-w-seq|*vm-scalability.median|1|600120|higher
lkp.txt|setting=0123456789ab,test=mmap|*stress-ng.mmap.ops_per_sec|1|69200|higher
sysbench-checkpoints.txt|threads=1|*events|1|(1187.59*1.0001+1066.44*1.0025+777.59*1.0136)/3.0162|higher'

twice() { cp "$1" copy && expect 0 "$KTOLL" compare --format json a="$1" b=copy "${@:2}"; }
warns() { json_is "any(.warnings[]; .code == \"$1\" and (.message | contains(\"${2:-}\")))"; }
never_warns() { json_is "none(.warnings[]; .code == \"$1\")"; }
cases_are() { json_is "[.comparisons[] | select(.primary)] | length == $1"; }

# shellcheck disable=SC2016
figure_is() {
    local params=$1 metric=$2 runs=$3 mean=$4 better=${5:-lower}
    json_is '[.comparisons[] | select((if .primary then "*" else "" end) + .metric == $metric)
        | select(($params | split(",")) - ["-"] - (.params | to_entries | map("\(.key)=\(.value)")) == [])]
        | length == 1 and (.[0] | .better == $better and .baseline_stats.n == '"$runs"'
        and (.baseline_stats.mean / ('"$mean"') - 1 | fabs) < 1e-6)' out \
        --arg params "$params" --arg metric "$metric" --arg better "$better"
}

# The awk expression PREFIX goes before each line.
check_figures() {
    local file params metric runs mean better last=
    while IFS='|' read -r file params metric runs mean better; do
        if [ "$file" != "$last" ]; then
            awk "{ print $1 \$0 }" "$FIXTURES/$file" >"$file"
            twice "$file"
        fi
        last=$file
        figure_is "$params" "$metric" "$runs" "$mean" "$better"
    done < <(some echo "$FIGURES")
}

test_each_format_gives_its_figures() { check_figures '""'; }
test_behind_a_time_stamp() { check_figures '"2025-03-01T10:00:07.123Z "'; }
test_behind_a_console_prefix() { check_figures 'sprintf("[%5d.%06d] run.sh[%d]: ", 95 + NR, NR, 310)'; }
test_behind_a_journal_prefix() { check_figures 'sprintf("%s %2d 23:59:58 box job[%d]: ", NR < 9 ? "Jan" : "Feb", NR < 9 ? 31 : 1, NR)'; }
test_behind_a_container_prefix() { check_figures '"bench-1  | "'; }

test_older_formats_behind_a_prefix() {
    local file
    for file in sysbench-oltp.txt pgbench.txt perf.txt perf.csv time-bash.txt fio.json hyperfine.json; do
        twice "$FIXTURES/$file"
        jq '[.comparisons[].baseline_stats]' out >wanted
        sed 's/^/bench-1  | /' "$FIXTURES/$file" >prefixed
        twice prefixed
        json_is "[.comparisons[].baseline_stats] == $(<wanted)"
    done
}

test_blanks_at_the_ends_of_lines_make_no_other_case() {
    local file
    for file in go.txt stress-ng.txt will-it-scale.txt; do
        sed 's/$/  /' "$FIXTURES/$file" >padded
        expect 0 "$KTOLL" compare --format json a=padded b="$FIXTURES/$file"
        never_warns one-sided
    done
}

test_a_count_that_cannot_be_read_is_named() {
    twice "$FIXTURES/perf-comma.csv"
    never_warns skipped-row
    sed '1s/^1,44/1,n.a./' "$FIXTURES/perf-comma.csv" >log
    twice log
    warns skipped-row 'line 1'
}

test_prefixes_that_name_variants_do_not_hide_runs() {
    sed -e '1,3s/^/off: /' -e '4,6s/^/on: /' "$FIXTURES/hackbench.txt" >both
    expect 2 "$KTOLL" compare a=both b=<(cat both) --read hackbench
}

test_nothing_but_results_becomes_a_case() {
    local pair
    for pair in perf-bench.txt:14 lmbench.txt:12 lmbench-summary.txt:7 will-it-scale.csv:4 netperf.txt:6 \
        redis-benchmark-q.txt:3 google-benchmark.txt:2 google-benchmark.csv:2 phoronix.xml:4 lkp.txt:4; do
        twice "$FIXTURES/${pair%:*}"
        cases_are "${pair#*:}"
    done
    sed '2a stress-ng: info:  [8524] vmstat: 2 0 0 81234 512 9000 0 0' "$FIXTURES/stress-ng.txt" >log
    twice log
    cases_are 2
}

test_one_file_holds_the_variants() {
    local file
    for file in phoronix.csv phoronix.xml lkp.txt; do
        expect 0 "$KTOLL" compare --format json "$FIXTURES/$file"
        json_is '(.variants | length == 2) and all(.comparisons[] | select(.primary); (.cost_pct - 20 | fabs) < 0.1)'
    done
    cat "$FIXTURES/lkp.txt" "$FIXTURES/lkp.txt" >excerpt-and-whole
    expect 0 "$KTOLL" compare --format json excerpt-and-whole
    json_is 'all(.comparisons[]; .baseline_stats.n == 1)'
}

# spoilt FILE SED MESSAGE
spoilt() {
    sed -e "$2" "$FIXTURES/$1" >log
    expect 2 "$KTOLL" compare a=log b="$FIXTURES/$1"
    has err "$3"
}

test_a_failed_run_is_left_out() {
    spoilt hackbench.txt "/^Time/i Signal 2 caught, longjmp'ing out!" 'Signal 2 caught'
    spoilt stress-ng.txt 's/ successful/ unsuccessful/' 'unsuccessful run'
    spoilt stress-ng.txt '/metrc/d' '--metrics-brief'
    spoilt wrk.txt '/requests in/a Non-2xx or 3xx responses: 600' 'HTTP errors'
    spoilt iperf3.txt '/receiver/d' 'no summary'
    spoilt iperf3-udp.json '1a "error": "the server has terminated",' 'the server has terminated'
    spoilt will-it-scale.txt '/average/d' 'only with -s'
    spoilt phoronix.xml '/<Title>Unpack/q' 'unfinished XML'
    spoilt hackbench.txt 's/Time: .*/Time: 1,234/' '--decimal'
    twice log --decimal comma
    figure_is mode=process '*wall' 1 1.234
    twice "$FIXTURES/go.txt"
    warns aborted-run BenchmarkFails
    twice "$FIXTURES/google-benchmark.csv"
    warns aborted-run 'no device'
}

test_a_capped_figure_is_noted() {
    twice "$FIXTURES/iperf3-udp.txt"
    warns capped
    twice "$FIXTURES/iperf3-udp.json"
    warns capped
    twice "$FIXTURES/iperf3-bidir.json"
    never_warns capped
    sed '/requests in/a Socket errors: connect 0, read 1, write 0, timeout 4' "$FIXTURES/wrk.txt" >log
    twice log
    never_warns capped
    figure_is - errors 1 5
    twice log --primary latency_p99
    warns capped
}

test_a_coarse_figure_is_noted() {
    twice "$FIXTURES/hackbench.txt"
    never_warns too-coarse
    sed 's/0.035/0.004/' "$FIXTURES/hackbench.txt" >log
    twice log
    warns too-coarse
    sed 's/multi-thread: no/multi-thread: yes/' "$FIXTURES/redis-benchmark.txt" >log
    twice log
    warns too-coarse
    printf 'real 0.03\nuser 0.02\nsys 0.00\n' >log
    twice log
    warns too-coarse
}

test_a_guessed_direction_is_noted() {
    echo 'BenchmarkLookup-2 1000 50.5 ns/op 0.75 hits/op' >log
    twice log
    never_warns direction-assumed
    twice log --primary hits/op
    warns direction-assumed
    sed '1d; /scalability.throughput/d' "$FIXTURES/lkp.txt" >log
    twice log
    warns direction-assumed
}

test_a_timer_counts_only_around_fixed_work() {
    printf 'real 1.50\nuser 0.20\nsys 1.10\n' >timing
    head -n 3 "$FIXTURES/hackbench.txt" | cat - timing >log
    twice log
    figure_is - '*wall' 1 1.5
    twice log --read hackbench
    figure_is - '*wall' 1 0.143
    cat "$FIXTURES/wrk.txt" timing >log
    twice log
    figure_is - '*rps' 1 624.41 higher
}

test_time_after_an_unfinished_line() {
    local rest='0.50system 0:08.00elapsed 98%CPU (0avgtext+0avgdata 900maxresident)k'
    echo "done7.40user $rest" >log
    twice log
    figure_is - '*wall' 1 8
    figure_is - user 1 7.4
    echo "rows: 127.40user $rest" >log
    twice log
    figure_is - '*wall' 1 8
    json_is 'none(.comparisons[]; .metric == "user")'
    printf 'rows: 12real 8.00\nuser 7.40\nsys 0.50\n' >log
    twice log
    figure_is - '*wall' 1 8
    printf 'doneCommand exited with non-zero status 3\n7.40user %s\n' "$rest" >log
    expect 2 "$KTOLL" compare a=log b=copy
    has err 'non-zero status 3'
}

test_perf_stat_in_other_spellings() {
    printf '"1500","","page-faults","900100","100.00","",""\n' >log
    twice log
    figure_is - '*page-faults' 1 1500
    printf 'CPU%s,%s,,cpu/event=0x3c,umask=0/,900100,100.00,,\n' 0 100 1 200 0 300 1 400 >log
    twice log
    figure_is - '*cpu/event=0x3c,umask=0/' 2 500
    printf '     0.%s00154685,1,%s,msec,task-clock,1108874,100,00,0,CPUs utilized\n' 1 25 2 50 >log
    twice log
    figure_is - task-clock 1 2.75e-3
}

# job GROUP OPTIONS SIDES
job() { echo "{\"jobname\": \"j\", \"groupid\": $1, \"job options\": {$2}, $3}"; }
fio_log() { echo "{\"fio version\" : \"fio-3.33\", \"jobs\": [$(IFS=, && echo "$*")]}" >log; }

test_fio_adds_only_what_ran_together() {
    local read='"read": {"iops": 100, "bw": 400}'
    fio_log "$(job 0 '' "$read")" "$(job 0 '' "$read")" "$(job 1 '"stonewall": ""' "$read")"
    twice log
    figure_is - '*iops' 2 150 higher
    fio_log "$(job 0 '' "$read")" "$(job 1 '"new_group": ""' "$read")"
    twice log
    figure_is - '*iops' 1 200 higher
    fio_log "$(job 0 '' "$read, ${read/read/write}, \"mixed\": {\"iops\": 200, \"bw\": 800}")"
    twice log
    figure_is - '*iops' 1 200 higher
}

run_live() {
    "$KTOLL" run --variant a --variant b --rounds 3 --format json --read "$1" "${@:3}" \
        -- cat "$2"
}

test_a_live_run_reads_the_same() {
    expect 0 run_live wrk "$FIXTURES/wrk.txt"
    figure_is - '*rps' .variant_stats.n 624.41 higher
    expect 1 run_live stress-ng "$FIXTURES/stress-ng.txt"
    has err 'one test, once'
    expect 2 run_live lkp "$FIXTURES/lkp.txt"
}

run_tests
