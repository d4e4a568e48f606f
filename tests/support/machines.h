/* Made-up machines for the tests of src/mitigation. The caller releases each snapshot. */
#pragma once

#include "mitigation/snapshot/evidence.h"

/* Intel with SMT, affected by nearly everything, booted with the defaults. */
struct snapshot machine_skylake(void);
/* An AMD guest without SMT: no Meltdown, no MDS. */
struct snapshot machine_milan(void);
struct snapshot machine_graviton(void);
/* Red Hat's 3.10, with its knobs in debugfs. */
struct snapshot machine_rhel7(void);

void machine_set(struct snapshot *machine, const char *path, const char *text);
void machine_report(struct snapshot *machine, const char *vulnerability, const char *text);
/* A task state with those two status words, and that many seccomp filters; new. */
char *task_text(const char *store_bypass, const char *indirect_branch, int filters);
void machine_inherit(struct snapshot *machine, const char *store_bypass,
                     const char *indirect_branch, int filters);
