/* The hooks that the rows of options.c name. */
#pragma once

#include "spec/option.h"

typedef bool option_apply(void *owner, const struct setting *setting, struct error *err);
typedef void option_suggest(struct strlist *out);

option_apply apply_set, apply_knob, apply_env, apply_append, apply_expect, apply_check;
option_apply apply_kconfig, apply_patch;
option_apply apply_workload, apply_command, apply_arg, apply_param, apply_metric;
option_apply apply_nothing, apply_via, apply_target, apply_boot, apply_precision, apply_slice,
    apply_seed;

option_suggest suggest_mitigations, suggest_settings, suggest_workloads, suggest_params,
    suggest_targets;
