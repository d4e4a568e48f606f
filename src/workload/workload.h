/* A workload describes jobs and reads their results; the round loop runs them. It reaches the
 * machine only through the link, and never knows its target. */
#pragma once

#include "base/strmap.h"
#include "link/link.h"
#include "model/checkpoint.h"
#include "model/dataset.h"
#include "model/observer.h"
#include "protocol/job.h"
#include "protocol/turns.h"

enum param_scope {
    SCOPE_TRIAL,  /* may differ between the trials of one visit */
    SCOPE_SERVER, /* needs another start of the server */
    SCOPE_DATA,   /* needs other data */
};

struct param_def {
    const char *name;
    const char *fallback; /* default values, with commas between; NULL leaves it unset */
    enum param_scope scope;
    bool is_path; /* a relative value is from the folder in which ktoll was started */
    const char *help;
    bool may_be_path; /* like is_path, for a value that names a file that exists */
};

struct sweep {
    char *name;
    struct strlist values;
};

/* As the user gave it. Owns its strings; unset ones are NULL. */
struct workload_spec {
    const struct workload_ops *ops;
    VEC(struct sweep) sweeps;
    struct strlist command;
    char *prepare, *cleanup; /* shell lines around each trial */
    char *setup, *teardown;  /* and around each visit */
    char *server, *ready;    /* shell lines; the command is then the client */
    uint32_t units;          /* of work in a trial of the command; 0 if not given */
    int32_t warmup;          /* untimed trials before the first round; -1 for the default */
    double timeout_s;
    char *cpus;
    char *read;             /* FORMAT[:FILE] */
    struct strlist metrics; /* NAME:higher|lower=REGEX */
    char *primary;
    bool times_itself;               /* its figures come from its own clock */
    struct workload_recipe *recipe;  /* if it is one: it owns `ops`, and has filled in the above */
    struct workload_ops *former_ops; /* on a resume, `ops` is this copy: see spec/defaults.h */
};

/* Owns its maps and `parsed`. */
struct workload_case {
    struct strmap params; /* every parameter, defaults filled in */
    struct strmap shown;  /* those that name it in reports: given by the user, or swept */
    void *parsed;         /* the workload's own structure of typed values; see `parse` */
};

/* The cases of one workload that share their data and server parameters, on one host. It lasts
 * for the whole run, across boots. The round loop owns it; hooks set only `slots` and below. */
struct workload_fixture {
    const struct workload_spec *spec;
    const struct workload_case *cases;
    size_t case_count;
    size_t first_case; /* in the plan */
    size_t variant_count;
    enum basis basis;
    double slice_s;       /* from --slice; 0 if not given, negative for off */
    const char *scratch;  /* private, shared by every fixture of the run, kept across boots */
    const char *dir;      /* this fixture's own, beneath it */
    const char *work_dir; /* where users' commands run; may be NULL */
    struct link *link;    /* differs from boot to boot */
    struct checkpoint
        *checkpoint; /* the host's, kept in the results file: prefix keys with `key` */
    const char *key;
    struct notes *notes;
    const struct observer *observer;
    bool changes_processes; /* some variant has a process switch or an environment of its own */
    /* How many visits may be open at once: variant_count or 1. `set_up` may lower it to 1. */
    size_t slots;
    const char *why_one_slot; /* static; NULL if it is for want of room */
    bool takes_short_trials;  /* asks for visits to be open together, with trials in turn */
    uint32_t trials;          /* if above 0, replaces the default of its workload_ops */
    void *state;
};

enum trial_purpose {
    PURPOSE_TIMED,
    PURPOSE_COUNTED,  /* all that its job does is counted, so it should do nothing but the work */
    PURPOSE_OVERHEAD, /* a client that connects, does one unit of work at most, and is not read */
    /* Those of SLICING_WITH_SERVICE. One of each makes a visit. */
    PURPOSE_IN_TURNS,     /* the same work for all variants; gives only rates and CPU for a unit */
    PURPOSE_BESIDE_TURNS, /* a whole trial a fifth as long, with every metric */
};

/* One fresh entry into a variant, for one fixture. The round loop owns it; hooks set only `port`
 * and `state`.
 */
struct workload_visit {
    struct workload_fixture *fixture;
    const char *variant;
    size_t slot;     /* below fixture->slots, drawn at random: which copy of the data to use */
    uint64_t seed;   /* of the work; the same for all variants of a round */
    const char *dir; /* empty when the visit opens */
    enum switch_position switches[PROCESS_SWITCH_COUNT];
    const char *filter; /* a job's; or NULL */
    const struct strlist *env;
    struct strlist services;    /* see workload_start_service */
    struct job last_service;    /* a copy, if it has a filter */
    enum trial_purpose purpose; /* of the trial that is being described */
    uint16_t port;              /* for {port}, or 0 */
    void *state;
};

/* In the plan, as notes take it. */
static inline size_t workload_case_index(const struct workload_visit *visit,
                                         const struct workload_case *a_case)
{
    return visit->fixture->first_case + (size_t)(a_case - visit->fixture->cases);
}

/* One timed job. `describe` fills it in; the round loop releases it. */
struct trial {
    struct job job; /* `output` is set already, to a file in the fixture's folder */
    /* The variant's switches and environment go to the job, unless it is a server's client. */
    bool is_client;
    uint32_t paced_turns; /* above 0 for a worker that follows protocol/pace.h */
    /* Where instructions are counted: the job's words for less work, or none. That runs too, and
     * its counts come off, so that starting the program dilutes no cost. */
    struct strlist smaller_argv;
};

struct trial_outcome {
    struct readings readings;
    double units; /* of work done: operations, transactions; left at 1 for a whole command */
};

enum slicing {
    SLICING_NEVER,
    SLICING_ON_REQUEST,   /* with --slice */
    SLICING_BY_DEFAULT,   /* unless --slice off */
    SLICING_PACED,        /* likewise, and its workers take turns of their own accord */
    SLICING_WITH_SERVICE, /* likewise, a client together with its server; see `why_not_turns` */
};

/* What a dry run knows of how a case would be timed. */
struct pace_ground {
    enum basis basis;
    double slice_s; /* as in struct workload_fixture */
    bool may_take_turns;
};

/* About how long a case takes on an idle machine. */
struct workload_pace {
    double trial_s;  /* 0 if only a run can tell */
    uint32_t trials; /* in a visit; or 0, and then `count_trials` or the round loop decides */
    uint32_t (*count_trials)(double longest_trial_s);
    double open_s;       /* of a visit, for the whole fixture */
    const char *omitted; /* static, or NULL: "loading the database" */
};

/* Only `parse`, `describe` and `read` are required. */
struct workload_ops {
    const char *name;
    const char *summary;
    const char *unit_of_work; /* what a cost is per: "transaction" */
    bool is_probe_set;        /* its cases are unrelated worst cases, with no meaningful mean */
    /* The metrics that --primary may name, with spaces between. NULL where they come from the
     * user's --read and --metric. */
    const char *costs;
    const struct param_def *params; /* NULL accepts any name, for placeholders */
    size_t param_count;
    size_t parsed_size;
    enum slicing slicing;
    double budget_s; /* default, for a whole experiment */
    uint32_t trials; /* default for each case and visit; 0 repeats short ones to fill a visit */
    uint32_t warmup; /* default */
    const struct workload_recipe *recipe; /* that it was made from, or NULL */

    /* Before anything runs: checks a case and fills in a_case->parsed, which is `parsed_size` bytes
     * of zeros and may borrow from the case. ERROR_USAGE. */
    bool (*parse)(const struct workload_spec *spec, const struct workload_case *a_case,
                  struct error *err);
    /* For a dry run, after `parse`. `out` has the default trials, and else zeros. */
    void (*pace)(const struct workload_case *a_case, const struct pace_ground *ground,
                 struct workload_pace *out);
    /* Once on each host, and again after a resume, when its files may or may not be there: finds
     * programs, checks room, loads data. */
    bool (*set_up)(struct workload_fixture *fixture, struct error *err);
    /* After `set_up`: NULL, or why this case needs whole runs; static. With `own_clock` the variant
     * is a paused guest, in which a sleep counts in full; a pause still finishes its disk's work.
     */
    const char *(*why_not_turns)(const struct workload_fixture *fixture,
                                 const struct workload_case *a_case, bool own_clock);
    /* May be called before `open`, so that several visits' servers start side by side. */
    bool (*start)(struct workload_visit *visit, struct error *err);
    bool (*open)(struct workload_visit *visit, struct error *err);
    /* Called just before the trial, with the visit's services thawed. May run untimed steps. */
    bool (*describe)(struct workload_visit *visit, const struct workload_case *a_case,
                     struct trial *out, struct error *err);
    /* Called just after it, and only if the job succeeded. */
    bool (*read)(struct workload_visit *visit, const struct workload_case *a_case,
                 const struct trial *trial, const struct job_result *result,
                 struct trial_outcome *out, struct error *err);
    /* After a trial that failed: may add to the error, such as the end of a server's log. */
    void (*explain)(struct workload_visit *visit, struct error *err);
    /* Follows every `start` or `open`, even a failed one, and frees visit->state. The link may be
     * broken. Services that it leaves running are killed. */
    bool (*close)(struct workload_visit *visit, struct error *err);
    /* Follows every `set_up`, even a failed one, and frees fixture->state. fixture->link may be
     * NULL. */
    void (*tear_down)(struct workload_fixture *fixture);
};
