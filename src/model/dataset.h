/* Everything that a report is made from, whether a results file or a reader supplied it.
 * A dataset owns all that it holds. All zeros is empty. Indices never change. */
#pragma once

#include <stdint.h>

#include "base/strlist.h"
#include "base/strmap.h"
#include "model/histogram.h"
#include "model/metric.h"
#include "model/notes.h"
#include "model/proof.h"

enum basis { BASIS_HARDWARE, BASIS_EMULATED, BASIS_INSTRUCTIONS, BASIS_IMPORTED };

struct data_host {
    char *name;
    enum basis basis;
    struct strmap facts; /* HOST_FACT_* */
};

struct data_case {
    uint32_t host;
    char *workload;
    char *title; /* the command line, where there is one; else empty */
    struct strmap params;
    char *own_unit;           /* of work, where a recipe or --units names it; or NULL */
    const char *unit_of_work; /* borrowed, or NULL; this and the next are from workloads_annotate */
    bool is_probe;
};

enum turn_taking { TURNS_UNKNOWN, TURNS_NOT_TAKEN, TURNS_TAKEN };

struct data_series {
    uint32_t case_index;
    struct metric metric;
    enum turn_taking turns; /* as its results file recorded it */
};

/* One metric of one trial. Those of one series are in the order in which they ran, if known. */
struct sample {
    double value;
    uint32_t series;
    uint32_t round; /* from 1; trials that share one are one observation. 0: it stands alone */
    uint32_t trial; /* from 1, counted through the round for each variant */
    uint32_t variant;
};

/* Of a profile. Those of one case stand together. */
struct data_function {
    uint32_t case_index;
    char *name;
};

/* Per unit of work, in one trial. A function that did not run has none. */
struct function_sample {
    double value;
    uint32_t function, variant;
    uint32_t replicate; /* from 0: a half-round, or a layout */
};

/* One bucket of one trial's latency histogram. Those of a trial stand together. */
struct bucket_sample {
    struct histogram_bucket bucket;
    uint32_t case_index, variant, round, trial;
};

/* How one variant stood on one host. */
struct data_state {
    uint32_t host, variant;
    char *snapshot; /* of its first visit, encoded; or NULL */
    struct proofs proofs;
    uint32_t visits;
};

struct dataset {
    bool paired;             /* a round number means the same stretch of time for every variant */
    struct strlist variants; /* the first is the baseline */
    VEC(struct data_host) hosts;
    VEC(struct data_case) cases;
    VEC(struct data_series) series;
    VEC(struct sample) samples;
    VEC(struct data_function) functions;
    VEC(struct function_sample) function_samples;
    VEC(struct bucket_sample) bucket_samples;
    VEC(struct data_state) states;
    struct notes notes;
    struct strmap facts; /* FACT_* */
};

/* Keys of dataset.facts and of a host's facts. Any may be missing. */
#define FACT_COMMAND "command" /* the shell line that repeats the experiment */
#define FACT_SEED "seed"
#define FACT_DEFAULTS "defaults"               /* see spec/defaults.h */
#define FACT_VERSION "version"                 /* of the ktoll that ran it */
#define FACT_STARTED "started"                 /* ISO 8601, UTC */
#define FACT_PRECISION "precision"             /* percent; missing with --rounds */
#define FACT_THRESHOLD "threshold"             /* percent */
#define FACT_FAIL_ABOVE "fail-above"           /* percent */
#define FACT_ALLOW_UNDECIDED "allow-undecided" /* present if the gate lets that pass */
#define FACT_SLO "slo/"                        /* before each METRIC=LIMIT */
#define FACT_BASELINE "baseline"               /* the variant that the user chose */
#define FACT_TARGETS "targets"                 /* how many, if there are several */
#define FACT_BUILT "built/" /* before a variant's name: its key in the cache, and its origin */
#define FACT_PRIMARY_AFTERWARDS "primary-afterwards" /* the metric of `report --primary` */
#define FACT_RUN_ID "run-id"
#define FACT_FIRST_LOOK "first-look" /* present for a bare `ktoll run` */
#define FACT_ATTRIBUTE "attribute"   /* present for `ktoll attribute` */
#define FACT_FILE "file"             /* the results file that it was read from */
#define HOST_FACT_TARGET "target"    /* "local", "qemu", "ssh" or "unopened" */
#define HOST_FACT_STOP "stop"        /* "rounds", "precision" or "budget"; missing if unfinished */
#define HOST_FACT_BUDGET "budget"    /* seconds */
#define HOST_FACT_SECONDS "seconds"  /* spent in visits */
#define HOST_FACT_SLICE "slice"      /* seconds; present if the variants took turns */
#define HOST_FACT_SLICEABLE "sliceable" /* present if they did not, and --slice could help */
/* Before a case's index in the plan: "*", or the metrics that it took in turns, with commas. */
#define HOST_FACT_TURNS "turns/"
#define HOST_FACT_TURNS_RECORDED "turns-recorded" /* present if a case without that took none */
#define HOST_FACT_UNIT "unit/"      /* before a case's index in the plan: its own_unit */
#define HOST_FACT_LAYOUTS "layouts" /* how many; the rounds that share one are loaded as one */

/* From 0, for a round from 1. */
static inline uint32_t layout_of_round(uint32_t round, uint32_t layouts)
{
    return (round - 1) % layouts;
}

const char *basis_name(enum basis basis);
bool basis_parse(const char *name, enum basis *out);

/* Each finds an entry, or adds a copy. */
uint32_t dataset_variant(struct dataset *data, const char *name);
uint32_t dataset_host(struct dataset *data, const char *name, enum basis basis);
uint32_t dataset_case(struct dataset *data, uint32_t host, const char *workload, const char *title,
                      const struct strmap *params);
uint32_t dataset_series(struct dataset *data, uint32_t case_index, const struct metric *metric);
/* Always adds one; a name that is taken gets a number. */
uint32_t dataset_new_host(struct dataset *data, const char *name, enum basis basis);
/* Borrowed until the next one is added. */
struct data_state *dataset_state(struct dataset *data, uint32_t host, uint32_t variant);

void dataset_release(struct dataset *data);
