/* How each catalogue row finds its state. A reader starts from an unknown finding. */
#pragma once

#include "mitigation/snapshot/evidence.h"
#include "mitigation/state/finding.h"

struct reading_context {
    const struct snapshot *snapshot;
    enum arch arch;
};

typedef void state_reader(const struct reading_context *context, struct finding *out);

/* read_cpu.c */
state_reader read_file_state, read_pti, read_v1, read_ssbd, read_l1tf, read_multihit, read_srso,
    read_retbleed, read_its, read_tsa, read_vmscape, read_l1d_flush, read_nosmt, read_notsx;
/* read_spectre_v2.c */
state_reader read_v2, read_retpoline, read_ibrs, read_rsb, read_ibpb, read_stibp, read_bhi,
    read_bhb, read_bpf_ibpb;
/* read_vector.c */
state_reader read_vector;
/* read_hardening.c */
state_reader read_seccomp, read_knob_state, read_kfence, read_init_on_alloc, read_init_on_free,
    read_slab_nomerge, read_slab_debug, read_kstack_offset, read_usercopy, read_page_shuffle,
    read_iommu_strict, read_cfi, read_ibt, read_kaslr, read_stack_erasing, read_built,
    read_random_kmalloc, read_requested, read_page_poison, read_cpu_flag;
/* read_sandbox.c */
state_reader read_seccomp_args, read_landlock, read_core_sched, read_shstk;

PRINTF_LIKE(3, 4) void finding_set(struct finding *out, enum state state, const char *fmt, ...);
/* Nothing of it runs. `covered_by` is the id that does its work, or NULL. */
void finding_set_idle(struct finding *out, const char *covered_by);
/* For a mitigation, or a mode, that runs only around guests. */
void finding_needs_kvm(const struct reading_context *context, struct finding *out);
/* The text of the row's vulnerability file, which also becomes the evidence and gives the exposure.
 * NULL where that settles it: the file is missing, or the CPU is not affected. */
const char *finding_open_file(const struct reading_context *context, struct finding *out);
/* On if the boot log has such a line, and off if the whole log lacks it. */
void finding_from_log(const struct reading_context *context, const char *part, struct finding *out);
/* False if this kernel has no knob for the row. */
bool finding_from_knob(const struct reading_context *context, struct finding *out);
/* Whether the configuration builds the row; YES for one that is always built. */
enum answer row_is_built(const struct snapshot *snapshot, const struct mitigation *row);
