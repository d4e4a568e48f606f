/* Several results files as one dataset. Hosts stand side by side, and are never pooled. */
#include <stdlib.h>

#include "base/text.h"
#include "store/store.h"

static bool same_host_in(const struct dataset *parts, size_t count, size_t own, const char *name)
{
    for (size_t p = 0; p < count; p++) {
        for (size_t h = 0; p != own && h < parts[p].hosts.count; h++) {
            if (text_equal(parts[p].hosts.items[h].name, name))
                return true;
        }
    }
    return false;
}

static void add_hosts(struct dataset *out, const struct dataset *parts, size_t count, size_t own)
{
    const struct dataset *part = &parts[own];

    for (size_t i = 0; i < part->hosts.count; i++) {
        const struct data_host *host = &part->hosts.items[i];
        SCOPED(mem_free)
        char *name = same_host_in(parts, count, own, host->name)
                         ? text_format("%s (%s)", host->name, strmap_get(&part->facts, FACT_FILE))
                         : text_copy(host->name);
        const uint32_t index = dataset_new_host(out, name, host->basis);

        strmap_merge(&out->hosts.items[index].facts, &host->facts);
    }
}

static void add_profiles(struct dataset *out, const struct dataset *part, uint32_t first_case,
                         const uint32_t *variants)
{
    const uint32_t first_function = (uint32_t)out->functions.count;

    for (size_t i = 0; i < part->functions.count; i++)
        *VEC_ADD(&out->functions) =
            (struct data_function){first_case + part->functions.items[i].case_index,
                                   text_copy(part->functions.items[i].name)};
    for (size_t i = 0; i < part->function_samples.count; i++) {
        struct function_sample sample = part->function_samples.items[i];

        sample.function += first_function;
        sample.variant = variants[sample.variant];
        *VEC_ADD(&out->function_samples) = sample;
    }
}

static void add_measurements(struct dataset *out, const struct dataset *part, uint32_t first_host)
{
    const uint32_t first_case = (uint32_t)out->cases.count;
    const uint32_t first_series = (uint32_t)out->series.count;
    SCOPED(mem_free) uint32_t *variants = mem_new(part->variants.count, sizeof *variants);

    for (size_t i = 0; i < part->variants.count; i++)
        variants[i] = dataset_variant(out, part->variants.items[i]);
    for (size_t i = 0; i < part->cases.count; i++) {
        const struct data_case *from = &part->cases.items[i];
        struct data_case *to = VEC_ADD(&out->cases);

        *to = (struct data_case){first_host + from->host, text_copy(from->workload),
                                 text_copy(from->title), .own_unit = text_copy(from->own_unit)};
        strmap_merge(&to->params, &from->params);
    }
    for (size_t i = 0; i < part->series.count; i++) {
        const struct data_series *from = &part->series.items[i];

        *VEC_ADD(&out->series) = (struct data_series){first_case + from->case_index,
                                                      metric_copy(&from->metric), from->turns};
    }
    for (size_t i = 0; i < part->samples.count; i++) {
        struct sample sample = part->samples.items[i];

        sample.series += first_series;
        sample.variant = variants[sample.variant];
        *VEC_ADD(&out->samples) = sample;
    }
    for (size_t i = 0; i < part->bucket_samples.count; i++) {
        struct bucket_sample sample = part->bucket_samples.items[i];

        sample.case_index += first_case;
        sample.variant = variants[sample.variant];
        *VEC_ADD(&out->bucket_samples) = sample;
    }
    add_profiles(out, part, first_case, variants);
    for (size_t i = 0; i < part->states.count; i++) {
        const struct data_state *from = &part->states.items[i];
        struct data_state *to =
            dataset_state(out, first_host + from->host, variants[from->variant]);

        to->snapshot = text_copy(from->snapshot);
        to->visits = from->visits;
        proofs_merge(&to->proofs, &from->proofs);
    }
}

static bool is_limit(const char *key)
{
    return text_equal(key, FACT_FAIL_ABOVE) || text_equal(key, FACT_THRESHOLD);
}

/* Keeps what holds for every file; of differing limits, the strictest. */
static void add_facts(struct dataset *out, const struct dataset *parts, size_t count, size_t own)
{
    for (size_t i = 0; i < parts[own].facts.count; i++) {
        const struct strpair *fact = &parts[own].facts.items[i];
        const char *kept = strmap_get(&out->facts, fact->key);
        bool shared = true;

        for (size_t p = 0; p < count; p++)
            shared = shared && text_equal(strmap_get(&parts[p].facts, fact->key), fact->value);
        if (shared || text_starts(fact->key, FACT_SLO) ||
            (is_limit(fact->key) && (!kept || strtod(fact->value, NULL) < strtod(kept, NULL))))
            strmap_set(&out->facts, fact->key, fact->value);
    }
}

static bool check_part(const struct strlist *paths, const struct dataset *parts, size_t own,
                       struct error *err)
{
    const char *baseline = parts[0].variants.items[0];

    for (size_t p = 0; p < own; p++) {
        if (text_equal(strmap_get(&parts[p].facts, FACT_RUN_ID),
                       strmap_get(&parts[own].facts, FACT_RUN_ID)))
            return error_set(err, ERROR_USAGE, "'%s' and '%s' hold the same run; name it once",
                             paths->items[p], paths->items[own]);
    }
    if (strlist_find(&parts[own].variants, baseline, NULL))
        return true;
    error_record(err, ERROR_USAGE, "'%s' has no variant '%s', the baseline of '%s'",
                 paths->items[own], baseline, paths->items[0]);
    return error_hint(err, "'ktoll report' joins runs of one experiment; 'ktoll compare' sets one "
                           "run against another.");
}

bool store_load_joined(const struct strlist *paths, struct dataset *out, struct error *err)
{
    const size_t count = paths->count;

    if (count == 1)
        return store_load(paths->items[0], out, err);

    SCOPED(mem_free) struct dataset *parts = mem_new(count, sizeof *parts);
    bool loaded = true;
    for (size_t i = 0; loaded && i < count; i++)
        loaded = store_load(paths->items[i], &parts[i], err) && check_part(paths, parts, i, err);
    for (size_t i = 0; loaded && i < count; i++) {
        const uint32_t first_host = (uint32_t)out->hosts.count;
        const struct note_scope cases = {(uint32_t)out->cases.count,
                                         (uint32_t)parts[i].cases.count};

        out->paired = true;
        add_hosts(out, parts, count, i);
        add_measurements(out, &parts[i], first_host);
        add_facts(out, parts, count, i);
        notes_merge_part(
            &out->notes, &parts[i].notes,
            parts[i].hosts.count == 1 ? out->hosts.items[first_host].name : paths->items[i], cases);
    }
    for (size_t i = 0; i < count; i++)
        dataset_release(&parts[i]);
    return loaded;
}
