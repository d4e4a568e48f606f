/* An experiment as the user asked for it. Owns all that it holds. */
#pragma once

#include "kernel/build/order.h"
#include "mitigation/switch/recipe.h"
#include "target/target.h"
#include "workload/workload.h"

struct variant_spec {
    struct variant_goal goal; /* has its name, kernel and appended text */
    char *initrd, *modules, *config;
    struct strlist env;        /* NAME=VALUE */
    struct strlist checks;     /* shell lines */
    struct kernel_order order; /* with --source */
    struct strlist images; /* once that is built: one for each layout. The first is its kernel. */
};

enum count_mode { COUNT_AUTO, COUNT_ALWAYS, COUNT_OFF };

struct spec {
    struct strlist targets; /* at least one */
    struct target_options target;
    VEC(struct variant_spec) variants; /* at least one; the first is the baseline */
    VEC(struct workload_spec) workloads;
    enum via via;
    char *source, *base_config;
    uint32_t layouts; /* or 0 */

    uint32_t rounds;      /* 0: stop on precision or budget */
    uint32_t most_rounds; /* while going by precision; 0 for no limit */
    double precision_pct; /* the default filled in */
    double budget_s;      /* the default filled in; 0 with `rounds` alone */
    uint32_t trials;      /* 0 for the workload's default */
    double slice_s;       /* 0 if not given, negative for off */
    enum freezer freezer;
    enum count_mode count;
    uint64_t seed; /* drawn if not given */

    struct strmap former_defaults; /* on a resume: see spec/defaults.h */
};

enum { SPEC_MOST_VARIANTS = 100, SPEC_MOST_TARGETS = 100, SPEC_MOST_LAYOUTS = 100 };

void spec_variant_names(const struct spec *spec, struct strlist *out);
/* The kernel that a variant boots in a round; borrowed, or NULL. */
const char *variant_kernel(const struct variant_spec *variant, uint32_t round);
void spec_release(struct spec *spec);
