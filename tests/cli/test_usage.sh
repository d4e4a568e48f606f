#!/usr/bin/env bash
# Help, lists, plans and mistakes: all that measures nothing.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

commands() {
    "$KTOLL" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]\+\) .*/\1/p'
}

fits() {
    ! grep -nE '.{81}| $' "$1" || fail "those lines are too long, or end in a blank"
}

test_every_command_has_help_with_an_example() {
    local command
    [ "$(commands | wc -l)" -ge 5 ] || fail "the help lists too few commands"
    for command in '' $(commands); do
        expect 0 "$KTOLL" ${command:+"$command"} --help
        has out "Examples: ktoll $command"
        fits out
    done
    expect 0 "$KTOLL" --version
    grep -qE '^ktoll [0-9]+\.[0-9]+\.[0-9]+$' out
}

test_the_manual_names_every_option_of_run() {
    local option
    for option in $("$KTOLL" run --help | some sed -nE 's/^  (-., )?(--[a-z-]+) .*/\2/p'); do
        grep -qE -- "\`(-., )?${option}[ \`]" "$SOURCE_DIR/docs/experiments.md" ||
            fail "docs/experiments.md lacks $option"
    done
}

test_the_manual_s_experiment_is_valid() {
    # shellcheck disable=SC2016
    sed -n '/^```yaml/,/^```$/{/^```/d;p}' "$SOURCE_DIR/docs/experiments.md" >x.yaml
    expect 0 "$KTOLL" run x.yaml --dry-run --format json
    json_is '(.variants | length) == 2 and (.cases | length) == 3'
}

test_a_slip_gets_the_nearest_match() {
    expect 2 "$KTOLL" rnu
    has err "Did you mean 'run'?"
    expect 2 "$KTOLL" run --togle ssbd
    has err "Did you mean '--toggle'?"
    expect 2 "$KTOLL" report x --format jsno
    has err "Did you mean 'json'?"
    expect 2 "$KTOLL" list probe
    has err "Did you mean 'probes'?"
    expect 2 "$KTOLL" run --variant one --variant two --baseline twoo -- true
    has err "Did you mean 'two'?"
    expect 2 "$KTOLL" run gzip big
    has err "goes after '--'"
    expect 2 "$KTOLL" run gzip
    has err "goes after '--'"
    expect 2 "$KTOLL" resume
    has err 'Usage: ktoll resume'
    expect 2 "$KTOLL" run --fail-above 2% -- true
    has err 'one variant has no cost'
    [ "$(echo ./*)" = './err ./out' ] || fail "a mistake left a file: $(ls)"
}

test_a_mistake_cannot_drive_the_terminal() {
    expect 2 "$KTOLL" run $'--\e[2J'
    has err '\x1b[2J'
}

test_output_that_cannot_be_written_is_a_failure() {
    local status=0
    "$KTOLL" list probes >/dev/full 2>err || status=$?
    [ "$status" = 1 ]
    has err 'No space left'
}

test_lists() {
    local topic
    for topic in mitigations workloads probes; do
        expect 0 "$KTOLL" list $topic
        fits out
    done
    expect 0 "$KTOLL" list mitigations --format json
    json_is '["pti", "ibrs", "ibpb", "stibp", "retpoline", "ssbd", "seccomp", "init_on_alloc",
              "init_on_free"] - [.mitigations[].id] == []'
    expect 0 "$KTOLL" list workloads --format json
    json_is '[.workloads[].name] == ["command", "probes", "oltp", "lio", "kbuild", "fio", "hackbench", "http", "net", "redis"]'
    json_is '.workloads[2].params | any(.name == "threads")'
    expect 0 "$KTOLL" list probes --format json
    json_is '.probes | any(.name == "switch" and (.exposes | index("ibpb")))'
}

test_a_dry_run_prints_the_plan_and_runs_nothing() {
    local plan=(run --dry-run --toggle seccomp --rounds 5 --param 'n=1,2' -o x.ktoll -- touch '{n}')
    expect 0 "$KTOLL" "${plan[@]}"
    has out 'seccomp=on by process switch'
    has out '20 visits'
    fits out
    expect 0 "$KTOLL" run --format json "${plan[@]:1}"
    json_is '[.variants[].name] == ["baseline", "seccomp"] and [.cases[].params.n] == ["1", "2"]'
    json_is '.visits == 20 and .hosts[0].boots == 0 and .hosts[0].switches[1].via == "process"'
    [ "$(echo ./*)" = './err ./out' ] || fail "a dry run left a file: $(ls)"
}

test_a_dry_run_says_what_cannot_be_reached() {
    expect 3 "$KTOLL" run --dry-run --toggle init_on_free -- true
    has out 'init_on_free=on'
    has err 'init_on_free'
    expect 3 "$KTOLL" run --dry-run --rounds 3 --variant a --variant b --append nopti -- true
    has out 'Boots: 12'
    has err '--target qemu'
}

test_a_bare_run_is_a_first_look() {
    expect 0 "$KTOLL" run --dry-run --format json
    json_is '.budget_s == 20 and ([.cases[].workload] | unique) == ["probes"]'
    json_is '.variants[0].name == "baseline" and (.variants | any(.name == "seccomp"))'
    expect 0 "$KTOLL" run --rounds 1 --param probe=syscall,signal -o look.ktoll
    has out 'worst case'
    has out 'ktoll run --toggle'
    if grep -q 'Store_Bypass:.*thread vulnerable' /proc/self/status; then
        grep -qE '^ +probe .* ssbd' out
    else
        [[ $(tr -d '\n' <out) =~ No\ process\ switch\ here:[^.]*ssbd ]] || fail "ssbd goes unmentioned"
    fi
    mv out first
    expect 0 "$KTOLL" report look.ktoll
    cmp first out
}

run_tests
