#!/usr/bin/env bash
# The manual stays true: its links lead somewhere, its options exist, and the examples that are
# fenced as "sh test" run.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/switches.sh
. "$(dirname "$0")/../support/switches.sh"

mapfile -t PAGES < <(find "$SOURCE_DIR/README.md" "$SOURCE_DIR/docs" -name '*.md')

# blocks PATTERN PAGE...: the code blocks whose opening fence matches.
blocks() {
    awk -v wanted="$1" '/^```/ { inside = $0 ~ wanted; next } inside' "${@:2}"
}

test_marked_examples_run() {
    local page ran=0
    need_seccomp
    for page in "${PAGES[@]}"; do
        blocks '^...sh test$' "$page" >example.sh
        [ -s example.sh ] || continue
        PATH=$BUILD_DIR:$PATH expect 0 bash -e example.sh
        ran=$((ran + 1))
    done
    [ $ran -ge 3 ]
}

test_every_option_in_an_example_exists() {
    local command option
    blocks '^...sh' "${PAGES[@]}" | sed -e ':a' -e '/\\$/{N;s/\\\n//;ba}' |
        sed -n -e "s/'[^']*'//g" -e 's/ \(--\|#\||\) .*//' -e 's/^ *ktoll \([a-z]\)/\1/p' |
        awk '{ for (i = 2; i <= NF; i++) if ($i ~ /^--/) print $1, $i }' | sed 's/=.*//' | sort -u >used
    [ "$(wc -l <used)" -gt 20 ]
    while read -r command option; do
        [ -e "$command.help" ] || "$KTOLL" "$command" --help >"$command.help"
        grep -qE -- "$option( |,|$)" "$command.help" || fail "ktoll $command has no $option"
    done <used
}

test_links_lead_somewhere() {
    local page link links=0
    for page in "${PAGES[@]}"; do
        while read -r link; do
            [ -e "$(dirname "$page")/$link" ] || fail "$page links to $link"
            links=$((links + 1))
        done < <(grep -oP '\]\(\K(?!https?:)[^)#]+' "$page")
    done
    [ $links -gt 20 ]
}

run_tests
