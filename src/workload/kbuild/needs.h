/* What a kernel build needs of a machine. Each failure names its remedy. */
#pragma once

#include "workload/workload.h"

bool kbuild_need_program(const struct workload_fixture *fixture, const char *program,
                         const char *package, struct error *err);
bool kbuild_need_toolchain(const struct workload_fixture *fixture, struct error *err);
/* In the scratch folder. `purpose` starts the message. */
bool kbuild_need_disk(const struct workload_fixture *fixture, uint64_t bytes, const char *purpose,
                      struct error *err);

/* Roughly what building a whole kernel with this .config writes. */
uint64_t kbuild_output_bytes(const char *config_text);
/* Fails unless one build fits on the disk and in memory. Where one for each variant does not,
 * lowers fixture->slots to 1, with a note. */
bool kbuild_fit(struct workload_fixture *fixture, uint64_t output_bytes, uint64_t jobs,
                struct error *err);

/* Adds the remedy for whatever a failed make's output shows to be missing. */
void kbuild_explain_log(struct link *link, const char *log_text, struct error *err);
