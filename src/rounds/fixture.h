/* A workload's fixture, with what the round loop has learnt about it. */
#pragma once

#include "workload/workload.h"

/* How a job behaves when it has the machine to itself. */
struct whole_run {
    double wall_s; /* 0 until it is known */
    double cpu_s;
    bool serial;
};

struct case_state {
    uint32_t *warm_entry;    /* by variant: the entry to the target in which it was warmed up */
    struct whole_run *whole; /* by variant */
    bool slices_agree;       /* with those whole runs */
    uint32_t disagreements;  /* sliced trials in a row that did not */
};

/* Owns its strings and arrays. */
struct fixture {
    struct workload_fixture workload;
    size_t first_case; /* in the plan */
    char *dir, *key;
    struct case_state *cases;
    /* Over its timed trials: in the jobs' trees, and elsewhere on the machine. */
    double wall_s, inside_cpu_s, outside_cpu_s;
};

struct host;

/* Makes the scratch folder and sets every workload up, on the machine that is entered. */
bool fixtures_set_up(struct host *host, struct error *err);
/* Removes a scratch folder that was kept across boots, if the machine is entered. */
void fixtures_remove_scratch(struct host *host);
/* Warns of work that a fixture's trials left to other processes. */
void fixtures_add_notes(struct host *host);
void fixtures_release(struct host *host);

/* What is kept about a case in the host's checkpoint; the value is borrowed, or NULL. */
const char *fixture_recall(const struct fixture *fixture, size_t case_index, const char *what);
void fixture_remember(const struct fixture *fixture, size_t case_index, const char *what,
                      const char *value);
/* For messages: "command threads=8". */
void fixture_name_case(const struct fixture *fixture, size_t case_index, struct buf *out);
