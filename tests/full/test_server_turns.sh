#!/usr/bin/env bash
# Servers that take turns, together with their clients.
# shellcheck source=../support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/databases.sh
source "$SOURCE_DIR/tests/support/databases.sh"

SMALL=(--param db=mariadb --param tables=1 --param rows=1000 --param time=300ms --count off)
LIO=(--param scale=16M --param time=200ms --count off --variant plain --env PLANT=none --variant planted)

# The planted server's sleeps are longer than a turn.
plant() {
    need_postgres
    open_folder planted
    cc -O2 -D_GNU_SOURCE -shared -fPIC -pthread -o plant.so "$SOURCE_DIR/bench/plant/server.c"
    chmod 755 plant.so
    PLANTED=(--env "LD_PRELOAD=$PWD/loaded.so" --env "PLANT_FILE=$PWD/planted/file" "${LIO[@]}"
        --env PLANT=stall)
}

test_rates_come_from_turns_and_latencies_from_whole_trials() {
    need_mariadb
    measure 0 oltp "${SMALL[@]}" --variant a --variant b
    json_is '[.comparisons[] | select(.primary) | .turns] == [true]'
    json_is 'all(.comparisons[] | select(.metric | startswith("latency")); .turns == false)'
    jq '[.comparisons[].metric] | sort' out >in-turns
    measure 0 oltp "${SMALL[@]}" --variant a --variant b --slice off
    json_is 'all(.comparisons[]; .turns == false)'
    json_is "[.comparisons[].metric] | sort == $(cat in-turns)"
}

test_the_whole_trials_of_a_round_are_mirrored_too() {
    need_mariadb
    measure 0 oltp "${SMALL[@]}" --variant a --variant b --prepare "echo {variant} >>$PWD/order"
    [[ $(xargs <order) == @(a b a b b a b a|b a b a a b a b) ]] || fail "$(xargs <order)"
}

test_a_latency_that_decides_comes_from_whole_runs() {
    need_mariadb
    measure 0 oltp "${SMALL[@]}" --variant a --variant b --primary latency_p95
    fell_back_since "is a latency"
}

test_a_sleep_in_the_server_rules_turns_out() {
    plant
    ln -s plant.so loaded.so
    measure 0 lio "${PLANTED[@]}"
    fell_back_since "'planted' waits"
}

has_visits() {
    [ "$(sqlite3 -readonly run.ktoll 'SELECT count(*) FROM visits' 2>/dev/null)" -gt 0 ] 2>/dev/null
}

test_whole_trials_replace_the_turns_that_were_stored() {
    plant
    cc -shared -o nothing.so -x c /dev/null
    ln -s nothing.so loaded.so
    { eventually 120 has_visits && ln -sf plant.so loaded.so; } &
    measure 5 lio --rounds 3 --fail-above 1000000% "${PLANTED[@]}"
    wait
    fell_back_since "'planted' waits"
    has err "the method changed"
    json_is '.comparisons[] | select(.primary) | .rounds == 3'
    [ "$(sqlite3 run.ktoll "SELECT count(*) FROM series WHERE metric LIKE 'aside:%'")" -gt 0 ]
}

# Ends a run in its second visit, by a client that fails in turns and then in a whole trial.
break_a_run() {
    need_mariadb
    open_folder bin
    cat >bin/sysbench <<EOT
#!/bin/sh
case "\$*" in *--time=0*--events=[0-9][0-9]*) [ ! -e "$PWD/broken" ] || exit 1 ;; esac
exec $(command -v sysbench) "\$@"
EOT
    chmod 755 bin/sysbench
    PATH=$PWD/bin:$PATH
    measure 1 oltp "${SMALL[@]}" --variant a --variant b \
        --prepare "echo >>$PWD/trials; [ \$(wc -l <$PWD/trials) != 5 ] || $1"
    rm -f broken
}

test_a_resume_does_not_take_turns_that_were_ruled_out() {
    break_a_run "touch $PWD/broken"
    expect 0 "$KTOLL" resume run.ktoll --format json
    fell_back_since "it failed"
}

test_a_resume_remembers_what_whole_trials_have_shown() {
    break_a_run false
    # As if many of them had cost 'b' a fifth more than its turns did.
    sqlite3 run.ktoll "UPDATE memo SET value = 1000 WHERE name LIKE '%check-1/cost-gap/count';
                       UPDATE memo SET value = 0.2 WHERE name LIKE '%check-1/cost-gap/mean'"
    expect 0 "$KTOLL" resume run.ktoll --format json
    fell_back_since "on the cost of 'b'"
}

test_a_resume_keeps_to_whole_runs() {
    break_a_run false
    # As if memory had been short.
    sqlite3 run.ktoll "DELETE FROM facts WHERE name = 'turns/0'"
    expect 0 "$KTOLL" resume run.ktoll --format json
    json_is 'all(.comparisons[]; .turns == false)'
}

run_tests
