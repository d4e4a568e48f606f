/* What a built report holds. Renderers read it, and compute no statistic. */
#pragma once

#include "analysis/analysis.h"
#include "analysis/profile.h"
#include "mitigation/state/diff.h"
#include "mitigation/state/state.h"
#include "report/headline.h"
#include "report/options.h"
#include "report/shares.h"
#include "report/slo.h"

/* Codes of notes that have a place of their own, and are not listed with the other warnings. */
#define NOTE_EMULATED "emulated"
#define NOTE_INSTRUCTIONS "instructions"
#define NOTE_UNSEEN "unseen"
#define NOTE_UNFINISHED "unfinished"
#define NOTE_UNVERIFIED "unverified"
#define NOTE_ORDER_UNKNOWN "order-unknown"
#define NOTE_ONE_LAYOUT "one-layout"
#define NOTE_NO_COUNTERS "no-counters"
#define NOTE_PRECISION_MISSED "precision-missed"
#define NOTE_PRIMARY_AFTERWARDS "primary-afterwards"
#define NOTE_PRIMARY_LACKING "primary-lacking"

/* One variant on one host. */
struct variant_view {
    bool ran;
    const struct data_state *state; /* borrowed; NULL if it was not captured */
    bool unverified;                /* a setting of it could not be proven */
    struct differences differences; /* from the baseline */
    bool *asked;                    /* for each of those: whether a setting accounts for it */
    struct strlist unseen;          /* ids that differ, and that a count of instructions misses */
    /* The attack vectors in which it differs from the variant `reference`, and the mitigations that
     * they switched: id -> its state here. */
    struct strlist vectors;
    uint32_t reference;
    struct strmap switched;
};

struct host_view {
    bool unfinished;
    bool described;                  /* there is a snapshot behind the next three */
    struct strmap machine;           /* label -> value */
    struct machine_state state;      /* the baseline's, if it has one */
    struct strlist unmeasured;       /* ids that are on in every variant */
    struct differences unlike_first; /* what changes a cost, and differs from the first host */
    struct variant_view *variants;
};

struct report {
    const struct dataset *data;
    struct report_options options; /* with the defaults filled in */
    uint32_t baseline;
    enum basis basis; /* the weakest of its hosts' */
    struct host_view *hosts;
    bool *unseen; /* lent to the analysis */
    struct analysis analysis;
    struct shares shares;
    struct headline headline;
    struct profiles profiles;
    struct slos slos;
    struct notes notes; /* the dataset's, and the report's own */
    enum gate gate;
    bool gate_undecided; /* even if that is allowed */
    char *gate_reason;   /* NULL where there is no limit */
};

/* The steps of report_build. */
void report_view_hosts(struct report *report);
void report_release_hosts(struct report *report);
void report_view_vectors(const struct report *report, struct host_view *host);
void report_add_notes(struct report *report);
void report_share_out(struct report *report); /* adds notes on what got no share */
void report_sum_up(struct report *report);
/* The limits are those of its options or, without any, of its dataset. */
bool report_check_slos(struct report *report, struct error *err);
void report_decide_gate(struct report *report);

/* Whether the two variants ask different things of that id. */
bool report_set_apart(const struct variant_view *a, const struct variant_view *b, const char *id);
/* Whether it is one of the mitigations that are listed under the attack vectors. */
bool report_vector_explains(const struct variant_view *view, const struct difference *difference);
/* Leaves `out` empty where `state` (or NULL) has no snapshot that can be read. */
void report_interpret(const struct data_state *state, struct machine_state *out);

/* Whether a variant is there only to measure a share, and so needs no answer of its own. */
bool shares_speak_for(const struct report *report, uint32_t variant);
/* Borrowed, or NULL. */
const struct case_shares *shares_of_case(const struct shares *shares, uint32_t case_index);
void shares_release(struct shares *shares);

/* Adds the codes of the warnings that keep a gate from passing, for an export to carry. */
void report_gate_doubts(const struct report *report, struct strlist *codes);
/* Whether its figures can neither pass nor fail a gate. */
bool report_misleads_on(const struct report *report, const struct data_series *series);
/* Whether no gate can pass with it. */
bool note_bars_gate(const struct note *note);
/* As recorded, or as far as an older file tells. */
enum turn_taking report_turns(const struct report *report, uint32_t series);
/* Captured, with every setting proven, wherever it ran. */
bool report_variant_verified(const struct report *report, uint32_t variant);

static inline const struct data_series *report_series(const struct report *report,
                                                      const struct trial_set *trial_set)
{
    return &report->data->series.items[trial_set->series];
}

static inline const struct data_case *report_case(const struct report *report,
                                                  const struct trial_set *trial_set)
{
    return &report->data->cases.items[report_series(report, trial_set)->case_index];
}

static inline const char *report_variant(const struct report *report, uint32_t variant)
{
    return report->data->variants.items[variant];
}

/* Borrowed: the deciding metric, if it was chosen after the run; else NULL. */
static inline const char *report_primary_afterwards(const struct report *report)
{
    return strmap_get(&report->data->facts, FACT_PRIMARY_AFTERWARDS);
}

static inline enum basis report_host_basis(const struct report *report, uint32_t host)
{
    return report->data->hosts.items[host].basis;
}
