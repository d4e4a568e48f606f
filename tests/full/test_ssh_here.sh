#!/usr/bin/env bash
# A real sshd on this machine. ssh starts it on a pipe, so it listens nowhere.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

# It is unpacked and not installed, since installing it would start a service. It runs as a user
# who exists only in its own namespace.
use_private_sshd() {
    local package
    need_program ssh ssh-keygen apt-get dpkg-deb unshare
    unshare --map-root-user --mount true || not_for_this_machine "there are no user namespaces"
    apt-get -qq -o "APT::Sandbox::User=$(id -un)" download openssh-server libwrap0 ||
        cannot_run "openssh-server cannot be downloaded"
    for package in *.deb; do dpkg-deb -x "$package" root; done
    ssh-keygen -q -t ed25519 -N '' -f host_key
    ssh-keygen -q -t ed25519 -N '' -f key
    echo "localhost $(cat host_key.pub)" >known_hosts
    echo "tester:*:1000:1000::$PWD:/bin/sh" >passwd
    printf '%s\n' "HostKey $PWD/host_key" "AuthorizedKeysFile $PWD/key.pub" 'StrictModes no' >sshd_config
    [ ! -e root/usr/lib/openssh/sshd-session ] || printf '%s\n' \
        "SshdSessionPath $PWD/root/usr/lib/openssh/sshd-session" \
        "SshdAuthPath $PWD/root/usr/lib/openssh/sshd-auth" >>sshd_config
    cat >serve <<END
cd "$PWD" && mount --bind passwd /etc/passwd &&
    LD_LIBRARY_PATH=$(dirname "$PWD"/root/usr/lib/*/libwrap.so.0) \\
    exec unshare --map-user=1000 --map-group=1000 "$PWD/root/usr/sbin/sshd" -i -f sshd_config -E log
END
    cat >ssh_config <<END
ProxyCommand unshare --map-root-user --mount sh $PWD/serve
User tester
IdentityFile $PWD/key
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile $PWD/known_hosts
END
}

test_local_and_localhost_are_one_machine() {
    local run=("$KTOLL" run --ssh-config ssh_config --rounds 1 --trials 1 --target ssh://localhost)
    use_private_sshd
    expect 2 "${run[@]}" --target local -- touch "$PWD/ran"
    has err "'ssh://localhost' and 'local' are one machine"
    has log 'Accepted publickey for tester'
    [ ! -e ran ] || fail 'it began to measure'
    expect 0 "${run[@]}" -- touch "$PWD/ran"
    [ -e ran ] || fail 'alone, it did not run'
}

run_tests
