# Pachot's 2018 study on Oracle itself: SLOB's cached reads under three kernel command lines, with
# logical reads per second taken from the AWR report that SLOB leaves behind.
#
# This file was NOT run against Oracle. Its options and the AWR reader are tested; the commands that
# start the database and SLOB are a sketch to adapt.
#
# It expects SLOB in /home/oracle/SLOB, with eight schemas loaded, UPDATE_PCT=0, a SCALE that fits
# the buffer cache, and DATABASE_STATISTICS_TYPE=awr (or statspack). `noibrs` and `noibpb` belong to
# the vendor kernels of 2018; on a mainline kernel `nospectre_v2` does their work, and turns
# retpolines off too. Change the host and the paths, then:
#
#   ktoll run examples/slob-oracle.yaml --allow-reboot
target: ssh://root@db1
boot: kexec
rounds: 5
trials: 1
variants:
  - {name: nopti-noibrs-noibpb, append: nopti noibrs noibpb nospectre_v2, expect: {pti: off}}
  - {name: nopti, append: nopti, expect: {pti: off}}
  - {name: default, expect: {pti: on}}
workloads:
  - command: [su, -, oracle, -c, "cd SLOB && ./runit.sh {sessions}"]
    params: {sessions: [1, 2, 4, 6, 8]}
    # After each boot: start the instance, and fill its cache with one untimed run.
    setup: su - oracle -c 'dbstart "$ORACLE_HOME" && cd SLOB && ./runit.sh 8'
    teardown: su - oracle -c 'dbshut "$ORACLE_HOME"'
    read: awr:/home/oracle/SLOB/awr.txt
    timeout: 30m
    warmup: 0
