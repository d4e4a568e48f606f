#include "rounds/machine/verify.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "link/files.h"
#include "link/jobs.h"
#include "mitigation/snapshot/description.h"
#include "mitigation/state/diff.h"

/* Kept in the checkpoint too where visits are boots: with manual ones, each is a run of its own. */
#define KEY_SEEN "variant-%" PRIu32 "/seen"

static bool run_check(const struct verifier *verifier, const struct connection *connection,
                      struct visit_record *record, const char *line, struct error *err)
{
    enum { KEPT_BYTES = 400 };
    struct link *link = connection->link;
    SCOPED(job_release) struct job job = {.timeout_s = LINK_QUICK_S};
    SCOPED(job_result_release) struct job_result result = {0};
    SCOPED(buf_release) struct buf output = {0};

    strlist_add_all(&job.argv, "/bin/sh", "-c", line, NULL);
    strlist_extend(&job.env, &connection->spec->variants.items[record->variant].env);
    memcpy(job.switches, verifier->switching->recipes[record->variant].switches,
           sizeof job.switches);
    job.filter = text_copy(verifier->switching->recipes[record->variant].filter);
    job.dir = text_copy(connection->target.work_dir);
    job.output = text_format("%s/check.log", verifier->scratch);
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

static const struct snapshot *first_seen(struct verifier *verifier, uint32_t variant)
{
    struct snapshot *first = &verifier->first_seen[variant];
    struct error ignored;

    if (first->files.count == 0) {
        const char *kept = checkpoint_text(&verifier->host->checkpoint, KEY_SEEN, variant);

        if (kept)
            snapshot_decode(kept, first, &ignored);
    }
    return first->files.count ? first : NULL;
}

static bool check_contrasts(struct verifier *verifier, const struct snapshot *seen,
                            uint32_t variant, struct error *err)
{
    for (uint32_t other = 0; other < verifier->switching->count; other++) {
        const struct snapshot *theirs = other == variant ? NULL : first_seen(verifier, other);
        const struct recipe *ours = &verifier->switching->recipes[variant],
                            *others = &verifier->switching->recipes[other];

        if (theirs && (!recipe_verify_contrast(ours, seen, others, theirs, err) ||
                       !recipe_verify_contrast(others, theirs, ours, seen, err)))
            return false;
    }
    return true;
}

static bool remember_first_visit(struct verifier *verifier, const struct snapshot *seen,
                                 uint32_t variant, struct error *err)
{
    SCOPED(buf_release) struct buf encoded = {0};

    snapshot_encode(seen, &encoded);
    if (verifier->switching->boots)
        checkpoint_save_text(&verifier->host->checkpoint, buf_str(&encoded), KEY_SEEN, variant);
    return snapshot_decode(buf_str(&encoded), &verifier->first_seen[variant], err);
}

/* Reports show a variant's first visit, so a later one that differs must be told of. */
static void note_drift(const char *variant, const struct snapshot *first,
                       const struct snapshot *seen, bool has_layouts, struct notes *notes)
{
    SCOPED(differences_release) struct differences differences = {0};

    if (strmap_equal(&first->files, &seen->files))
        return;
    snapshot_diff(first, seen, &differences);
    for (size_t i = 0; i < differences.count; i++) {
        const struct difference *changed = &differences.items[i];

        if ((changed->kind == DIFFERENCE_MITIGATION || changed->kind == DIFFERENCE_MACHINE) &&
            !changed->uncertain && !(has_layouts && text_equal(changed->subject, MACHINE_BUILD_ID)))
            notes_add(notes, "state-changed",
                      "Variant '%s' was not the same on every visit: %s went from %s to %s.",
                      variant, changed->subject, changed->before, changed->after);
    }
}

/* With the kernel of this round's layout. */
static bool verify_recipe(const struct recipe *recipe, const struct variant_spec *variant,
                          const struct snapshot *seen, struct visit_record *record,
                          struct error *err)
{
    SCOPED(mem_free) char *kernel = text_copy(variant_kernel(variant, record->round));
    struct variant_goal goal = *recipe->goal;
    struct recipe of_round = *recipe;

    goal.kernel = kernel;
    of_round.goal = &goal;
    return recipe_verify_machine(variant->images.count > 1 ? &of_round : recipe, seen,
                                 &record->proofs, err);
}

/* One boot speaks for every variant that boots alike, so none is measured in vain. */
static bool check_sandboxes(const struct switching *switching, const struct recipe *booted,
                            const struct snapshot *seen, struct error *err)
{
    for (const struct recipe *r = switching->recipes; r < switching->recipes + switching->count;
         r++) {
        if (text_equal(r->goal->kernel, booted->goal->kernel) &&
            text_equal(r->append, booted->append) &&
            (r == booted || !switching->knob_paths.count) &&
            !recipe_verify_sandboxes_exist(r, seen, err))
            return false;
    }
    return true;
}

bool verify_machine(struct verifier *verifier, const struct connection *connection,
                    struct visit_record *record, struct error *err)
{
    const struct variant_spec *variant = &connection->spec->variants.items[record->variant];
    const struct snapshot *seen = &connection->seen;
    const bool has_layouts = connection->spec->layouts > 0;
    bool ok =
        verify_recipe(&verifier->switching->recipes[record->variant], variant, seen, record, err);

    if (connection->target.unrest)
        notes_add(&verifier->host->notes, "not-at-rest", "%s", connection->target.unrest);
    if (connection->target.small_pages)
        notes_add(&verifier->host->notes, "small-pages", "%s", connection->target.small_pages);
    for (size_t i = 0; ok && i < variant->checks.count; i++)
        ok = run_check(verifier, connection, record, variant->checks.items[i], err);
    if (!ok)
        return error_blame(err, "variant '%s' did not take effect", variant->goal.name);
    if (!check_sandboxes(verifier->switching, &verifier->switching->recipes[record->variant], seen,
                         err))
        return false;
    if (!verifier->first_seen)
        verifier->first_seen = mem_new(verifier->switching->count, sizeof *verifier->first_seen);
    const struct snapshot *first = first_seen(verifier, record->variant);
    recipe_note_modes(&verifier->switching->recipes[record->variant], seen, &verifier->host->notes);
    if (!first)
        return check_contrasts(verifier, seen, record->variant, err) &&
               remember_first_visit(verifier, seen, record->variant, err);
    if (!has_layouts && !recipe_verify_same_kernel(first, seen, err))
        return error_blame(err, "variant '%s'", variant->goal.name);
    note_drift(variant->goal.name, first, seen, has_layouts, &verifier->host->notes);
    return true;
}

void verifier_release(struct verifier *verifier)
{
    for (size_t i = 0; verifier->first_seen && i < verifier->switching->count; i++)
        snapshot_release(&verifier->first_seen[i]);
    free(verifier->first_seen);
}
