/* The options that describe an experiment; each is also a key of a YAML file.
 *
 * A row's `apply` hook, or else its `field`, puts a setting into the structure that its group
 * names. A field has the type bool, char *, uint32_t (count, choice), uint64_t (size) or double. */
#pragma once

#include "spec/option.h"

extern const struct option_group variant_options;  /* struct variant_spec */
extern const struct option_group workload_options; /* struct workload_spec */
extern const struct option_group suite_options;    /* spec/suite.h */
/* The others fill in a struct spec. */
extern const struct option_group switch_options;
extern const struct option_group source_options;
extern const struct option_group target_options;
extern const struct option_group guest_options;
extern const struct option_group effort_options;

/* For a command's list of groups. */
#define EXPERIMENT_OPTIONS                                                                 \
    &switch_options, &source_options, &variant_options, &workload_options, &suite_options, \
        &target_options, &guest_options, &effort_options

/* Of any group above. */
const struct option_def *experiment_option(const char *name);
bool setting_apply(void *owner, const struct setting *setting, struct error *err);
