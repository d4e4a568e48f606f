#include "model/dataset.h"

#include <stdlib.h>

#include "base/text.h"

static const char *const basis_names[] = {
    [BASIS_HARDWARE] = "hardware",
    [BASIS_EMULATED] = "emulated",
    [BASIS_INSTRUCTIONS] = "instructions",
    [BASIS_IMPORTED] = "imported",
};

const char *basis_name(enum basis basis)
{
    return basis_names[basis];
}

bool basis_parse(const char *name, enum basis *out)
{
    for (size_t i = 0; i < COUNT_OF(basis_names); i++) {
        if (text_equal(name, basis_names[i])) {
            *out = (enum basis)i;
            return true;
        }
    }
    return false;
}

uint32_t dataset_variant(struct dataset *data, const char *name)
{
    return (uint32_t)strlist_intern(&data->variants, name);
}

uint32_t dataset_host(struct dataset *data, const char *name, enum basis basis)
{
    for (uint32_t i = 0; i < data->hosts.count; i++) {
        if (text_equal(data->hosts.items[i].name, name))
            return i;
    }
    *VEC_ADD(&data->hosts) = (struct data_host){.name = text_copy(name), .basis = basis};
    return (uint32_t)data->hosts.count - 1;
}

uint32_t dataset_new_host(struct dataset *data, const char *name, enum basis basis)
{
    const size_t known = data->hosts.count;
    uint32_t index = dataset_host(data, name, basis);

    for (unsigned number = 2; index < known; number++) {
        SCOPED(mem_free) char *numbered = text_format("%s #%u", name, number);

        index = dataset_host(data, numbered, basis);
    }
    return index;
}

/* The searches below run backwards: what was added last is the likeliest to be asked for. */

uint32_t dataset_case(struct dataset *data, uint32_t host, const char *workload, const char *title,
                      const struct strmap *params)
{
    for (size_t i = data->cases.count; i-- > 0;) {
        const struct data_case *known = &data->cases.items[i];

        if (known->host == host && text_equal(known->workload, workload) &&
            text_equal(known->title, title) && strmap_equal(&known->params, params))
            return (uint32_t)i;
    }
    struct data_case *added = VEC_ADD(&data->cases);
    added->host = host;
    added->workload = text_copy(workload);
    added->title = text_copy(title);
    strmap_merge(&added->params, params);
    return (uint32_t)data->cases.count - 1;
}

uint32_t dataset_series(struct dataset *data, uint32_t case_index, const struct metric *metric)
{
    for (size_t i = data->series.count; i-- > 0;) {
        const struct data_series *known = &data->series.items[i];

        if (known->case_index == case_index && text_equal(known->metric.name, metric->name))
            return (uint32_t)i;
    }
    const struct data_series added = {case_index, metric_copy(metric)};
    *VEC_ADD(&data->series) = added;
    return (uint32_t)data->series.count - 1;
}

struct data_state *dataset_state(struct dataset *data, uint32_t host, uint32_t variant)
{
    for (size_t i = 0; i < data->states.count; i++) {
        if (data->states.items[i].host == host && data->states.items[i].variant == variant)
            return &data->states.items[i];
    }
    struct data_state *added = VEC_ADD(&data->states);
    added->host = host;
    added->variant = variant;
    return added;
}

void dataset_release(struct dataset *data)
{
    for (size_t i = 0; i < data->hosts.count; i++) {
        free(data->hosts.items[i].name);
        strmap_release(&data->hosts.items[i].facts);
    }
    for (size_t i = 0; i < data->cases.count; i++) {
        free(data->cases.items[i].workload);
        free(data->cases.items[i].title);
        free(data->cases.items[i].own_unit);
        strmap_release(&data->cases.items[i].params);
    }
    for (size_t i = 0; i < data->series.count; i++)
        metric_release(&data->series.items[i].metric);
    for (size_t i = 0; i < data->states.count; i++) {
        free(data->states.items[i].snapshot);
        proofs_release(&data->states.items[i].proofs);
    }
    for (size_t i = 0; i < data->functions.count; i++)
        free(data->functions.items[i].name);
    free(data->hosts.items);
    free(data->cases.items);
    free(data->series.items);
    free(data->samples.items);
    free(data->functions.items);
    free(data->function_samples.items);
    free(data->bucket_samples.items);
    free(data->states.items);
    strlist_release(&data->variants);
    notes_release(&data->notes);
    strmap_release(&data->facts);
    *data = (struct dataset){0};
}
