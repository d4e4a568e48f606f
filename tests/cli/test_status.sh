#!/usr/bin/env bash
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

FILES=/sys/devices/system/cpu/vulnerabilities

status_json() {
    expect 0 "$KTOLL" status --format json "$@"
}

# states_are ID=STATE...: in the last JSON.
states_are() {
    local pair filter=true
    for pair; do
        filter+=" and .mitigations.${pair%=*}.state == \"${pair#*=}\""
    done
    json_is "$filter"
}

make_tree() {
    mkdir -p "$1$FILES" "$1/proc"
    echo "$2" >"$1$FILES/meltdown"
    echo "Mitigation: Retpolines; IBPB: conditional; STIBP: disabled" >"$1$FILES/spectre_v2"
    echo "$3" >"$1/proc/cmdline"
}

test_the_live_machine_in_the_kernels_words() {
    [ -d $FILES ] || cannot_run "this kernel has no vulnerability files"
    status_json
    jq -r --arg dir $FILES '.vulnerabilities | to_entries[] | "\($dir)/\(.key):\(.value.raw)"' out |
        sort >ours
    grep -H . $FILES/* | sort | diff - ours
    json_is ".schema == 1 and (.machine.kernel | startswith(\"$(uname -r)\"))"
}

test_every_way_of_pasting_gives_the_live_state() {
    [ -d $FILES ] || cannot_run "this kernel has no vulnerability files"
    need_program lscpu
    local filter='.vulnerabilities | map_values(.status)' paste
    status_json --save saved
    jq -S "$filter" out >live
    grep . $FILES/* >grepped
    (cd $FILES && grep -rn .) >relative
    tail -n +1 $FILES/* >tailed
    lscpu -J >json
    { echo "me@box:~$ lscpu" && lscpu; } | sed 's/^/> /; s/$/\r/' | iconv -t UTF-16 >mailed
    gzip <saved >packed
    for paste in saved grepped relative tailed json mailed packed; do
        status_json --from - <$paste
        jq -S "$filter" out | diff live - || fail "$paste reads differently"
    done
    expect 0 "$KTOLL" status --diff saved
    has out "No difference"
}

test_lscpu_as_a_terminal_folds_it() {
    cat >folded <<'END'
Architecture:            x86_64
Vendor ID:               AuthenticAMD
  Model name:            Some CPU
    Flags:               fpu vme de pse tsc p
                         ti ssbd
Vulnerabilities:         
  Meltdown:              Not affected
  Spectre v2:            Mitigation; Retpolin
                         es; IBPB always-on;
                         STIBP conditional
  Future bug:            Mitigation; Magic
END
    status_json --from folded
    states_are pti=on retpoline=on ibpb=on stibp=opt-in
    json_is '.vulnerabilities.spectre_v2.raw == "Mitigation; Retpolines; IBPB always-on; STIBP conditional"'
    json_is '.vulnerabilities.future_bug == {status: "mitigated", raw: "Mitigation; Magic", recognised: false}'
}

test_a_diff_shows_only_what_differs() {
    make_tree old "Mitigation: PTI" "ro"
    make_tree new "Vulnerable" "ro nopti noibpb"
    expect 0 "$KTOLL" status --root old --diff new
    has out "pti on (PTI) -> off"
    lacks out "retpoline"
    status_json --root new --diff old
    json_is '[.differences[].subject] == ["pti", "meltdown", "nopti", "noibpb"]'
    json_is '.warnings[0] | .code == "parameter-ignored" and (.message | contains("noibpb"))'
}

test_a_diff_names_the_cpu_flags_that_change_a_cost() {
    make_tree old "Mitigation: PTI" ro
    make_tree new "Mitigation: PTI" ro
    printf 'processor\t: 0\nflags\t: pti avx\n' >old/proc/cpuinfo
    printf 'processor\t: 0\nflags\t: pti pcid\n' >new/proc/cpuinfo
    status_json --root old --diff new
    json_is '[.differences[] | [.subject, .this, .other]] == [["CPU flag pcid", "no", "yes"]]'
}

test_a_diff_leads_from_the_file_to_the_running_machine() {
    echo "BOOT_IMAGE=/vmlinuz long.gone=1" >before
    expect 0 "$KTOLL" status --diff before
    has out "--- before +++ this machine"
    has out "long.gone=1 -> (none)"
}

test_the_security_notes_of_phoronix() {
    local v2='Mitigation of Enhanced IBRS + Retpolines IBPB: always-on RSB filling BHI: SW loop KVM: SW loop'
    local file
    echo "Security Notes - SELinux + mds: Not affected + meltdown: Mitigation of PTI + spectre_v2: $v2" \
        "+ spec_rstack_overflow: Mitigation of safe RET no microcode" >line
    sed 's/Security Notes - SELinux +/Security:/; s/ + \([a-z]\)/  \n     + \1/g' line >listed
    for file in line listed; do
        status_json --from $file
        states_are pti=on retpoline=on ibrs=on ibpb=on bhi=on
        json_is '.vulnerabilities | length == 4 and .spec_rstack_overflow.status == "vulnerable"'
        json_is '.mitigations.retpoline.mode == "Enhanced IBRS + Retpolines"'
    done
}

test_a_machines_text_cannot_drive_the_terminal() {
    make_tree tree $'Mitigation: \e]0;title\a\xff' $'\e[2J'
    echo "Vulnerable" >"tree$FILES/"$'\e[31m\xfe'
    mkfifo tree/proc/version
    expect 0 "$KTOLL" status --root tree --evidence
    lacks out $'\e'
    has out '\x1b]0;title'
    status_json --root tree
    json_is '.vulnerabilities | length == 3'
}

refused() {
    local reason=$1
    shift
    expect 2 "$KTOLL" status "$@"
    has err "$reason"
}

test_bad_input_names_the_cause() {
    make_tree tree "Mitigation: PTI" ro
    mkdir hollow
    : >empty
    echo "hello" >prose
    echo "CONFIG_RETPOLINE=y" >fragment
    printf 'Not affected\nMitigation: PTI\n' >nameless
    printf '%s\n' "meltdown:Vulnerable" "meltdown:Mitigation: PTI" >twice
    echo '{"lscpu": [{"field": "Architecture:", ' >cut.json
    expect 0 "$KTOLL" status --root tree --save saved
    head -n 3 saved >short
    sed '1s/1/99/' saved >newer
    refused "No such file" --from absent
    refused "--root" --from tree
    refused "--from" --root prose
    refused "nothing about a machine" --root hollow
    refused "empty" --from empty
    refused "lscpu" --from prose
    refused "whole file" --from fragment
    refused "which file" --from nameless
    refused "--diff" --from twice
    refused "cut short" --from cut.json
    refused "cut short" --from short
    refused "the version that saved it" --from newer
    refused "not text" --from /bin/sh
    refused "not both" --root tree --from saved
    refused "exists" --save prose
    has prose hello
    expect 1 "$KTOLL" status --save /dev/full
}

test_a_diff_names_what_changes_a_cost() {
    local tree flags pages clock
    while read -r tree pages clock flags; do
        mkdir -p "$tree"/{proc,sys/kernel/mm/transparent_hugepage,sys/devices/system/clocksource/clocksource0}
        printf 'vendor_id\t: GenuineIntel\nflags\t\t: %s\n' "$flags" >"$tree/proc/cpuinfo"
        echo "always [$pages]" >"$tree/sys/kernel/mm/transparent_hugepage/enabled"
        echo "$clock" >"$tree/sys/devices/system/clocksource/clocksource0/current_clocksource"
    done <<<$'a madvise tsc pti pcid invpcid\nb never hpet pti invpcid'
    expect 0 "$KTOLL" status --root a --diff b --format json
    json_is '[.differences[].subject] == ["Huge pages", "Clock source", "CPU flag pcid"]'
}

test_the_manual_has_every_mitigation() {
    local id
    expect 0 "$KTOLL" list mitigations --format json
    for id in $(some jq -r '.mitigations[].id' out); do
        grep -q "^| \`$id\` " "$SOURCE_DIR/docs/mitigations.md" || fail "$id has no row"
    done
}

read_public() {
    status_json "$([ -d "$DATA_DIR/$1" ] && echo --root || echo --from)" "$DATA_DIR/$1"
}

test_every_public_machine_keeps_all_its_vulnerabilities() {
    need_data
    local path count
    for path in "$DATA_DIR"/machines/*; do
        if [ -d "$path" ]; then
            count=$(find "$path" -path '*/vulnerabilities/*' | wc -l)
        else
            count=$(grep -c -e 'Vulnerability ' -e /vulnerabilities/ "$path" || true)
        fi
        read_public "machines/${path##*/}"
        json_is ".vulnerabilities | length == $count"
        [ "$count" = 0 ] || json_is 'all(.vulnerabilities[];
            .recognised and (.status == "unknown") == (.raw | startswith("Unknown")))'
    done
}

test_public_machines_have_the_states_that_their_files_show() {
    need_data
    local name states
    while read -r name states; do
        read_public "$name"
        # shellcheck disable=SC2086
        states_are $states
    done <<'END'
machines/grep-i5-8250u-mitigations-on.txt pti=on retpoline=on ibrs=off stibp=opt-in l1tf=on mds=on
machines/grep-i5-8250u-mitigations-off.txt pti=off v1=off v2=off ssbd=off l1tf=off srbds=off
machines/debugfs-centos7.4-3.10.0-693.11.6.txt pti=on ibrs=off ibpb=off mds=unknown
machines/debugfs-ubuntu16.04-4.4.0-108-absent.txt pti=unknown ibrs=unknown ibpb=unknown
machines/cloud-alicloud-ecs.c5.8xlarge.lscpu.json ibrs=on retpoline=off bhi=on mds=on gds=unknown
machines/cloud-aws-m5a.12xlarge.lscpu.json pti=off ibpb=off retbleed=off srso=on
machines/cloud-vultr-vbm-24c-384gb-amd5.lscpu.json ibrs=on stibp=on vmscape=on
machines/lscpu-fx-8350-spectre-v2-off.txt v2=off ibpb=off ssbd=opt-in
machines/x86_64-i7-11th-2_8GHz ibrs=on stibp=off its=on gds=on
machines/x86_64-dell_e4310 pti=unknown v2=unknown
machines/aarch64_Apple_Icestorm-M1-Pro bhb=off pti=unknown
machines/arm-A510-A710-A715-X3 v2=on bhb=on
kconfig/config-3.10.0-1127.el7.x86_64 pti=unknown hardened_usercopy=on fortify_source=off
kconfig/config-5.15.0-103.114.4.el8uek.x86_64 init_on_alloc=off zero_call_used_regs=on kfence=off
kconfig/config-6.8.0-38-generic init_on_alloc=on init_on_free=off random_kmalloc_caches=on
END
}

run_tests
