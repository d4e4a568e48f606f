#include "rounds/verify.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "link/files.h"
#include "link/jobs.h"
#include "mitigation/state/diff.h"

static const char *name_of(const struct host *host, const struct visit_record *record)
{
    return host->spec->variants.items[record->variant].goal.name;
}

static bool run_check(const struct host *host, struct visit_record *record, const char *line,
                      struct error *err)
{
    enum { KEPT_BYTES = 400 };
    struct link *link = host->connection.link;
    SCOPED(job_release) struct job job = {.timeout_s = LINK_QUICK_S};
    SCOPED(job_result_release) struct job_result result = {0};
    SCOPED(buf_release) struct buf output = {0};

    strlist_add_all(&job.argv, "/bin/sh", "-c", line, NULL);
    strlist_extend(&job.env, &host->spec->variants.items[record->variant].env);
    memcpy(job.switches, host->recipes[record->variant].switches, sizeof job.switches);
    job.dir = text_copy(host->connection.target.work_dir);
    job.output = text_format("%s/check.log", host->scratch);
    if (!link_run(link, &job, 1, NULL, &result, NULL, err))
        return false;
    if (!link_require_success(link, &job, &result, err)) {
        err->kind = ERROR_STATE;
        return error_wrap(err, "the check '%s' failed", line);
    }
    if (!link_read_tail(link, job.output, KEPT_BYTES, &output, err))
        return false;
    const char *said = output.size ? text_trim(output.data) : "";
    proofs_add(&record->proofs, line, "success", "check", "", *said ? said : "exit status 0", true);
    return true;
}

/* Kept in the checkpoint too where visits are boots: with manual ones, each is a run of its own. */
static char *checkpoint_key(uint32_t variant)
{
    return text_format("variant-%" PRIu32 "/seen", variant);
}

static const struct snapshot *first_seen(struct host *host, uint32_t variant)
{
    struct snapshot *first = &host->first_seen[variant];
    struct error ignored;

    if (first->files.count == 0) {
        SCOPED(mem_free) char *key = checkpoint_key(variant);
        const char *kept = checkpoint_text(&host->record.checkpoint, "%s", key);

        if (kept)
            snapshot_decode(kept, first, &ignored);
    }
    return first->files.count ? first : NULL;
}

static bool check_contrasts(struct host *host, uint32_t variant, struct error *err)
{
    for (uint32_t other = 0; other < host->spec->variants.count; other++) {
        const struct snapshot *theirs = other == variant ? NULL : first_seen(host, other);
        const struct recipe *ours = &host->recipes[variant], *others = &host->recipes[other];

        if (theirs && (!recipe_verify_contrast(ours, &host->seen, others, theirs, err) ||
                       !recipe_verify_contrast(others, theirs, ours, &host->seen, err)))
            return false;
    }
    return true;
}

static bool remember_first_visit(struct host *host, uint32_t variant, struct error *err)
{
    SCOPED(buf_release) struct buf encoded = {0};
    SCOPED(mem_free) char *key = checkpoint_key(variant);

    snapshot_encode(&host->seen, &encoded);
    if (host->boots)
        checkpoint_save_text(&host->record.checkpoint, buf_str(&encoded), "%s", key);
    return snapshot_decode(buf_str(&encoded), &host->first_seen[variant], err);
}

/* Reports show a variant's first visit, so a later one that differs must be told of. */
static void note_drift(struct host *host, const struct visit_record *record,
                       const struct snapshot *first)
{
    SCOPED(differences_release) struct differences differences = {0};

    if (strmap_equal(&first->files, &host->seen.files))
        return;
    snapshot_diff(first, &host->seen, &differences);
    for (size_t i = 0; i < differences.count; i++) {
        const struct difference *changed = &differences.items[i];

        if ((changed->kind == DIFFERENCE_MITIGATION || changed->kind == DIFFERENCE_MACHINE) &&
            !changed->uncertain)
            notes_add(&host->record.notes, "state-changed",
                      "Variant '%s' was not the same on every visit: %s went from %s to %s.",
                      name_of(host, record), changed->subject, changed->before, changed->after);
    }
}

bool verify_machine(struct host *host, struct visit_record *record, struct error *err)
{
    const struct strlist *checks = &host->spec->variants.items[record->variant].checks;
    const struct snapshot *first = first_seen(host, record->variant);
    bool ok =
        recipe_verify_machine(&host->recipes[record->variant], &host->seen, &record->proofs, err);

    for (size_t i = 0; ok && i < checks->count; i++)
        ok = run_check(host, record, checks->items[i], err);
    if (!ok)
        return error_wrap(err, "variant '%s' did not take effect", name_of(host, record));
    if (first) {
        if (!recipe_verify_same_kernel(first, &host->seen, err))
            return error_wrap(err, "variant '%s'", name_of(host, record));
        note_drift(host, record, first);
        return true;
    }
    return check_contrasts(host, record->variant, err) &&
           remember_first_visit(host, record->variant, err);
}

bool verify_task(const struct host *host, struct visit_record *record, const char *task_state,
                 struct error *err)
{
    return recipe_verify_task(&host->recipes[record->variant], &host->seen,
                              task_state ? task_state : "", &record->proofs, err) ||
           error_wrap(err, "the state did not hold in the measured process");
}

bool verify_services(const struct host *host, struct visit_record *record,
                     const struct workload_visit *visit, struct error *err)
{
    for (size_t i = 0; i < visit->services.count; i++) {
        SCOPED(strlist_release) struct strlist states = {0};
        uint32_t threads;

        if (!link_thread_states(host->connection.link, visit->services.items[i], &states, &threads,
                                err))
            return false;
        for (size_t j = 0; j < states.count; j++) {
            if (!verify_task(host, record, states.items[j], err))
                return false;
        }
    }
    return true;
}
