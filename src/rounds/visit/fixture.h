/* A workload's fixture, with what the round loop has learnt about it. */
#pragma once

#include "rounds/machine/connection.h"
#include "rounds/visit/equal_work.h"
#include "rounds/visit/foreign_work.h"
#include "spec/plan.h"
#include "store/store.h"

/* How a job behaves when it has the machine to itself. */
struct whole_run {
    double wall_s; /* 0 until it is known */
    struct job_usage usage;
    bool serial;
};

/* What a variant's turns have shown. The gaps are to the whole trials beside a server's turns. */
struct turn_check {
    struct running_mean waiting;
    struct running_mean level_gap; /* the logarithm of whole over turns */
    struct running_mean cost_gap;  /* less that of the first variant */
};

/* Adds a trial's share of waiting. True if the variant waits for more than `most`. */
bool turn_check_waits(struct turn_check *check, double share, double most);

/* Owns its strings and arrays. */
struct case_state {
    /* These outlast a resume. Each is 0 or NULL until it is settled. */
    uint32_t trials;           /* that fill a visit */
    uint32_t events_round;     /* in which system calls are counted */
    char *untraceable;         /* why they cannot be */
    char *unfit_for_turns;     /* what running it has shown */
    struct turn_check *checks; /* by variant; never NULL */

    struct work_done *work;  /* by variant */
    bool is_work_unequal;    /* and the user has been told */
    bool is_watched;         /* it has had a run in which the agent looked at its peers */
    uint32_t *warm_entry;    /* by variant: the entry to the target in which it was warmed up */
    struct whole_run *whole; /* by variant */
    bool slices_agree;       /* with those whole runs */
    uint32_t disagreements;  /* sliced trials in a row that did not */
    char *in_turns;          /* the metrics that turns gave, as HOST_FACT_TURNS lists them */
    uint32_t profile_stride; /* it is sampled in every so many rounds; 0 until that is known */
    bool owes_swap;          /* its stored whole trials are yet to replace its stored turns */
};

/* Owns its strings and arrays; borrows the specification and the switching. */
struct fixture {
    struct workload_fixture workload;
    const struct spec *spec;
    const struct switching *switching;
    char *dir, *key;
    struct case_state *cases;
    const char *guests_obstacle; /* NULL where the variants' guests can be up together; static */
    bool has_samples;            /* in the results file */
    /* Over its timed trials: in the jobs' trees, and elsewhere on the machine. */
    double wall_s, inside_cpu_s, outside_cpu_s;
    struct foreign_work foreign;
};

/* Those whose set-up has begun. Owns them. All zeros is empty. */
struct fixtures {
    struct fixture *items;
    size_t count;
    char *scratch;
};

/* Makes the scratch folder and sets every workload up, on the machine that is entered. */
bool fixtures_set_up(struct fixtures *fixtures, const struct plan *plan,
                     const struct switching *switching, const struct connection *connection,
                     struct host_record *record, struct error *err);
/* Puts what is to outlast a resume into the host's checkpoint and notes. */
void fixtures_save(const struct fixtures *fixtures);
/* Warns of work that trials left to other processes, and tears the workloads down. */
void fixtures_release(struct fixtures *fixtures, struct connection *connection);
/* Removes a scratch folder that was kept across boots. */
void fixtures_remove_scratch(struct connection *connection);

/* Of a case in one visit. */
uint32_t fixture_trials(const struct fixture *fixture, size_t case_index);
/* For messages: "command threads=8". */
void fixture_name_case(const struct fixture *fixture, size_t case_index, struct buf *out);
