/* The results file, which is also the state of a run. Threads may share a store. */
#pragma once

#include "base/error.h"
#include "model/checkpoint.h"
#include "store/header.h"

struct store;

/* Both lock the file against a second writer. An existing file is never overwritten; a damaged or
 * newer one is ERROR_USAGE. */
bool store_create(const char *path, const struct store_header *header,
                  const struct store_case *cases, size_t case_count, struct store **out,
                  struct error *err);
bool store_open_to_resume(const char *path, struct store **out, struct error *err);
const struct store_header *store_header(const struct store *store);
/* NULL is fine. */
void store_close(struct store *store);
/* Closes it and removes the file. */
void store_discard(struct store *store);
/* ERROR_USAGE unless the file was made for exactly these cases. */
bool store_check_cases(struct store *store, const struct store_case *cases, size_t count,
                       struct error *err);

struct store_totals {
    uint32_t visits;
    uint32_t rounds; /* complete ones, over all hosts */
};

/* What has been committed so far. */
bool store_totals(struct store *store, struct store_totals *out, struct error *err);

struct trial_record {
    uint32_t case_index;
    uint32_t trial; /* as in struct sample */
    struct readings readings;
};

/* The store only borrows it. */
struct visit_record {
    uint32_t round;    /* from 1 */
    uint32_t position; /* from 0, below twice the number of variants */
    uint32_t variant;
    double seconds;       /* its share of the time spent */
    const char *snapshot; /* encoded; equal ones are stored once */
    const char *boot_id;
    struct proofs proofs;
    VEC(struct trial_record) trials;
};

/* What a run keeps about one host, beside its visits. Owns what it holds. */
struct host_record {
    char *name;
    enum basis basis;
    struct strmap facts; /* HOST_FACT_* */
    struct checkpoint checkpoint;
    struct notes notes;
};

/* One transaction: the host's record as it now stands, and `count` new visits, which may be 0.
 * `host` is the target's index. A visit that is there already is an error. */
bool store_commit(struct store *store, uint32_t host, const struct host_record *record,
                  const struct visit_record *visits, size_t count, struct error *err);

/* One transaction: the host's record, and for one case each series METRIC_ASIDE NAME changes
 * places with NAME. Whichever is then called NAME is primary if NAME was. No sample is dropped. */
bool store_swap_aside(struct store *store, uint32_t host, const struct host_record *record,
                      uint32_t case_index, struct error *err);

/* One value of a primary metric, as a burden. */
struct stored_burden {
    uint32_t round, case_index, variant;
    double burden;
};

/* How far a host has come; all zeros for one that has not begun. The caller frees burdens.items. */
struct host_history {
    uint32_t visits;
    double seconds;
    VEC(struct stored_burden) burdens;
};

/* Fills both from the file; a host that has not begun leaves them as they are. */
bool store_recall(struct store *store, uint32_t host, struct host_record *record,
                  struct host_history *history, struct error *err);
void host_record_release(struct host_record *record);

/* Reads a results file, even while a run writes it. Samples of a round that is not complete are
 * left out, with a note. */
bool store_load(const char *path, struct dataset *out, struct error *err);
/* Reads several as one dataset, in which each file's hosts stay apart. */
bool store_load_joined(const struct strlist *paths, struct dataset *out, struct error *err);
/* By its first bytes. */
bool store_is_results_file(const char *path);
