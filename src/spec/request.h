/* An experiment's settings, sorted by what they belong to. Flags and YAML both lead here, and from
 * here to a specification, or back to flags. A request owns all that it holds; all zeros is empty.
 * Everything fails with ERROR_USAGE, and the caller releases `out` even then. */
#pragma once

#include "spec/option.h"
#include "spec/spec.h"

/* The variants, or the workloads. A section's first setting is its --variant or --workload. */
struct sections {
    struct args common;
    VEC_FIELDS(struct args);
};

struct request {
    struct args general;
    struct sections variants, workloads;
};

/* From a command line, on top of the YAML file that its operand names, if it has one.
 * `groups` are the command's options. Paths become absolute. */
bool request_read(const struct option_group *const *groups, const struct args *args,
                  struct request *out, struct error *err);

/* From options alone, with every word as it stands: for those that request_words recorded. */
bool request_read_flags(const struct args *args, struct request *out, struct error *err);

/* Fills in the defaults. */
bool spec_build(const struct request *request, struct spec *out, struct error *err);

/* Files a setting as if it came next on the command line. */
bool request_add_setting(struct request *request, const struct setting *setting, struct error *err);
/* Likewise, for one of the options of spec/options.h. */
bool request_add(struct request *request, const char *name, const char *text, struct error *err);
/* Adds the ids of every --toggle. */
void request_toggles(const struct request *request, struct strlist *out);

/* The options of `run` that make the same request, without the transient ones. With a `folder`,
 * files beneath it are named relative to it. */
void request_words(const struct request *request, const char *folder, struct strlist *out);
void request_release(struct request *request);

/* Drops the settings that those of `above` override. */
void args_yield(struct args *args, const struct args *above);
/* Does that, and adds copies of them. */
void args_override(struct args *args, const struct args *above);
/* Drops every use of an option. */
void args_drop(struct args *args, const char *name);
/* A section's name. */
const char *section_name(const struct args *section);
/* Drops all but the common settings. */
void sections_clear(struct sections *sections);
