#!/usr/bin/env bash
# Whatever goes wrong, nothing finished is lost or counted twice, and nothing is left behind.
# shellcheck disable=SC2016 # the measured shell expands these
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/switches.sh
. "$(dirname "$0")/../support/switches.sh"

TWINS=(--variant a --variant b)
# Every trial reports a number of its own, and leaves a daemon.
NUMBERED=(--trials 1 --warmup 0 --metric 'n:lower=trial (\d+)' --
    sh -c 'echo >>trials; setsid sleep 1000 & echo trial $(wc -l <trials)')

# Becomes ktoll, with a mark that all of its descendants inherit.
exec_marked() {
    exec env "FAULT_TEST=$PWD" "$KTOLL" "$@"
}

marked_processes() {
    grep -lzxF "FAULT_TEST=$PWD" /proc/[0-9]*/environ 2>/dev/null | cut -d / -f 3
}

nothing_runs() {
    [ -z "$(marked_processes)" ]
}

nothing_is_left() {
    eventually 30 nothing_runs
    [ -z "$(ls -A scratch)" ] || fail "scratch files are left: $(ls -R scratch)"
    ! grep -qsF "$PWD" /{run,tmp,dev/shm}/.ktoll-journal-* || fail "a journal is left"
}

# A report's samples, one a line.
numbers() {
    "$KTOLL" report "$1" --format csv | tr -d '\r' | awk -F , '
        NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i }
        $column["metric"] == "n" { print $column["round"], $column["variant"], $column["value"] }' | sort
}

has_more_trials_than() {
    [ "$(wc -l <trials)" -gt "$1" ]
}

# Ends one of ktoll's processes after a random time.
kill_at_random() {
    local names=(ktoll ktoll ktoll-agent ktoll-agent toll-guardian toll-keeper) signals=(KILL KILL TERM)
    local name=${names[RANDOM % 6]} signal=${signals[RANDOM % 3]} victim=$1 pid
    # Half of the kills come during start-up, and the others after some trials.
    if ((RANDOM % 2)); then eventually 60 has_more_trials_than "$2"; fi
    sleep "0.0$((RANDOM % 4))$((RANDOM % 10))"
    for pid in $(marked_processes); do
        if [ "$(cat "/proc/$pid/comm")" = "$name" ]; then victim=$pid; fi
    done
    kill "-$signal" "$victim" || kill -KILL "$1"
}

# resume_and_kill TIMES AFTER_EACH
resume_and_kill() {
    local controller trials status
    for _ in $(seq "$1"); do
        trials=$(wc -l <trials)
        exec_marked resume r.ktoll >out 2>err &
        controller=$!
        kill_at_random $controller "$trials" 2>/dev/null
        status=0
        # The pid that was picked may have been a job about to exec.
        if ! timeout 5 tail --pid $controller -s 0.01 -f /dev/null; then kill -KILL $controller; fi
        wait $controller 2>/dev/null || status=$?
        case $status in 1 | 130 | 137 | 143) ;; *) fail "exit status $status: $(cat err)" ;; esac
        lacks err Sanitizer
        nothing_is_left
        "$2"
    done
}

start_and_stop() {
    mkdir scratch
    : >trials
    exec_marked run -o r.ktoll --scratch scratch --rounds 100000 "${TWINS[@]}" "$@" >out 2>err &
    eventually 120 has_more_trials_than 12
    kill -TERM $!
    wait $! || [ $? = 130 ]
    nothing_is_left
}

earlier_samples_are_kept() {
    numbers r.ktoll >now
    [ -z "$(comm -23 before now)" ] || fail "samples were lost: $(comm -23 before now)"
    mv now before
}

test_a_hundred_kills() {
    RANDOM=1
    start_and_stop "${NUMBERED[@]}"
    numbers r.ktoll >before
    resume_and_kill 100 earlier_samples_are_kept 2> >(grep -v -e Killed -e Terminated >&2)
    [ "$(wc -l <before)" -gt 40 ]
    [ -z "$(cut -d ' ' -f 3 before | sort | uniq -d)" ] || fail "a trial was counted twice"
    [ "$(cut -d ' ' -f 1,2 before | uniq -c | awk '{ print $1 }' | sort -u)" = 2 ]
}

no_cgroup_is_left() {
    local name
    while read -r name; do
        [ -z "$(find /sys/fs/cgroup -name "$name" 2>/dev/null)" ] || fail "the cgroup $name is left"
    done < <(grep -o 'ktoll-[0-9]*-[0-9]*$' trials | sort -u | tail -n 2)
}

test_kills_amid_slices() {
    RANDOM=2
    start_and_stop --slice 5ms --count off -- \
        sh -c 'tail -n 1 /proc/self/cgroup >>trials; exec "$SUBJECT" compute 0.03'
    resume_and_kill 15 no_cgroup_is_left 2> >(grep -v -e Killed -e Terminated >&2)
}

test_a_full_disk() {
    unshare --map-root-user --mount true 2>/dev/null || cannot_run "no mount namespace can be made here"
    mkdir disk scratch
    : >trials
    FAULT_TEST=$PWD expect 1 unshare --map-root-user --mount sh -c '
        mount -t tmpfs -o size=1M none disk && "$@"; status=$?; cp disk/* .; exit $status' sh \
        "$KTOLL" run -o disk/r.ktoll --scratch scratch --rounds 40 "${TWINS[@]}" "${NUMBERED[@]}"
    has err 'disk is full'
    nothing_is_left
    numbers r.ktoll >before
    [ -s before ]
    local ran
    ran=$(wc -l <trials)
    expect 0 "$KTOLL" resume r.ktoll
    earlier_samples_are_kept
    [ "$ran" -lt 160 ]
    # Only the visit that could not be written was made again.
    [ "$(wc -l <trials)" = 161 ]
    [ "$(wc -l <before)" = 160 ]
}

# SQLite changes to and from its write-ahead log under a rollback journal.
test_a_kill_as_the_file_is_opened_or_closed() {
    need_program sqlite3
    : >trials
    expect 0 "$KTOLL" run -o r.ktoll --rounds 2 "${TWINS[@]}" "${NUMBERED[@]}"
    numbers r.ktoll >before
    sqlite3 r.ktoll 'PRAGMA synchronous = OFF; BEGIN; PRAGMA user_version = 1' \
        '.shell cp r.ktoll-journal hot'
    mv hot r.ktoll-journal
    expect 0 "$KTOLL" report r.ktoll
    earlier_samples_are_kept
    expect 0 "$KTOLL" resume r.ktoll
    earlier_samples_are_kept
    [ "$(wc -l <before)" = 8 ]
    [ ! -e r.ktoll-journal ]
}

# As a run across boots is left by a kill between its last visit and its clean-up.
test_a_finished_run_is_still_cleaned_up() {
    need_program sqlite3
    mkdir scratch
    expect 0 "$KTOLL" run -o r.ktoll --scratch scratch --rounds 1 --trials 1 -- true
    sqlite3 r.ktoll "UPDATE memo SET value = 'yes' WHERE name = 'in-use'"
    mkdir -p "scratch/ktoll-$(sqlite3 r.ktoll 'SELECT id FROM run')-0/data"
    expect 0 "$KTOLL" resume r.ktoll
    nothing_is_left
}

test_gigabytes_of_output() {
    mkdir scratch
    FAULT_TEST=$PWD expect 1 "$KTOLL" run --scratch scratch --warmup 0 --timeout 120s -- sh -c '
        yes | head -c 2G; until [ $(du -sm scratch | cut -f 1) -lt 200 ]; do sleep 0.1; done
        echo the last line; exit 3'
    has err 'exited with status 3'
    has err 'the last line'
    nothing_is_left
}

test_daemons_are_killed_and_warned_of() {
    mkdir scratch
    FAULT_TEST=$PWD expect 0 "$KTOLL" run --scratch scratch --rounds 1 --trials 1 --format json -- \
        sh -c '(setsid sh -c "trap \"\" TERM HUP; while :; do sleep 1000 & sleep 0.01; done" &)'
    json_is 'any(.warnings[]; .code == "leftover-processes")'
    nothing_runs
    nothing_is_left
}

test_scratch_files_are_private() {
    mkdir scratch
    (umask 000 && expect 0 "$KTOLL" run --scratch scratch --rounds 1 --trials 1 -- \
        sh -c 'find scratch -mindepth 1 -printf "%m\n" >modes')
    [ "$(sort -u modes | tr '\n' ' ')" = '600 700 ' ]
}

# interrupt_at FILE ARG...: sends SIGINT to `ktoll run ARG...` once FILE is there.
interrupt_at() {
    local sign=$1 pid status=0
    shift
    set -m
    "$KTOLL" run --rounds 3 --trials 1 --warmup 0 --count off "$@" >out 2>err &
    pid=$!
    set +m
    eventually 60 test -e "$sign"
    kill -INT $pid
    wait $pid || status=$?
    [ $status = 130 ] || fail "status $status: $(cat err)"
}

test_ctrl_c_undoes_what_the_steps_did() {
    local hang=': >hanging; exec sleep 600'
    local undo=(--teardown 'echo teardown >>undone' --cleanup 'echo cleanup >>undone')

    interrupt_at hanging "${undo[@]}" --setup true --command "$hang"
    [ "$(xargs <undone)" = 'cleanup teardown' ]
    rm hanging undone
    interrupt_at hanging "${undo[@]}" --prepare "$hang" --command true
    [ "$(xargs <undone)" = 'cleanup teardown' ]
    rm hanging undone
    interrupt_at hanging "${undo[@]}" --setup "$hang" --command true
    [ "$(xargs <undone)" = teardown ]
}

test_an_undo_that_fails_after_ctrl_c_is_told() {
    interrupt_at hanging --cleanup 'exit 7' --teardown 'exit 8' --command ': >hanging; exec sleep 600'
    has err "--cleanup failed: '/bin/sh' exited with status 7"
    has err "--teardown failed: '/bin/sh' exited with status 8"
}

test_a_scratch_folder_that_cannot_be_removed_is_told() {
    unshare -Urm true 2>/dev/null || cannot_run "there are no mount namespaces for this user"
    mkdir scratch
    expect 1 unshare -Urm "$KTOLL" run --rounds 1 --trials 1 --scratch scratch \
        --teardown 'mkdir -p {dir}/../../busy; mount -t tmpfs none {dir}/../../busy' -- true
    has err "cannot remove"
}

run_tests
