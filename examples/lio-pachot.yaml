# What PTI, IBRS and IBPB cost cached reads, with the variants and session counts of Franck Pachot's
# 2018 study. He ran SLOB on Oracle; this runs the same method on PostgreSQL, with tables of 80M
# and trials of a minute, which are our choice. Five rounds take about three hours.
#
# `noibrs` and `noibpb` belong to the vendor kernels of 2018. A mainline kernel ignores them, and the
# report says so; there `nospectre_v2` does their work, and turns retpolines off too. The machine needs
# 8 CPUs, PTI on by default, and PostgreSQL. Change the host, then:
#
#   ktoll run examples/lio-pachot.yaml --allow-reboot
target: ssh://root@db1
boot: kexec
rounds: 5
trials: 1
variants:
  - {name: default, expect: {pti: on}}
  - {name: nopti, append: nopti, expect: {pti: off}}
  - {name: nopti-noibrs-noibpb, append: nopti noibrs noibpb nospectre_v2, expect: {pti: off}}
workloads:
  - workload: lio
    params: {sessions: [1, 2, 4, 6, 8], scale: 80M, work-unit: 64, time: 60s}
