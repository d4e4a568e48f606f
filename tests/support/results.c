#include "support/results.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "mitigation/snapshot/snapshot.h"
#include "support/test.h"
#include "workload/workloads.h"

void results_add(struct dataset *data, struct where where, const char *variant,
                 const double *values, size_t count)
{
    static const struct metric wall = {.name = "wall", .unit = "s", .primary = true};
    SCOPED(strlist_release) struct strlist pairs = {0};
    SCOPED(strmap_release) struct strmap params = {0};

    strlist_split(&pairs, where.params ? where.params : "", " ");
    for (size_t i = 0; i < pairs.count; i++) {
        char *value = pairs.items[i] + strcspn(pairs.items[i], "=");

        *value++ = '\0';
        strmap_set(&params, pairs.items[i], value);
    }
    const uint32_t host = dataset_host(data, where.host ? where.host : "here", where.basis);
    const uint32_t case_index =
        dataset_case(data, host, where.workload ? where.workload : "command",
                     where.title ? where.title : "", &params);
    workloads_annotate(data);
    struct sample sample = {
        .series = dataset_series(data, case_index, where.metric.name ? &where.metric : &wall),
        .variant = dataset_variant(data, variant)};

    for (uint32_t i = 0; i < count; i++) {
        sample.value = values[i];
        sample.round = where.alone ? 0 : where.rounds ? where.rounds[i] : i + 1;
        *VEC_ADD(&data->samples) = sample;
    }
}

void results_plant(struct dataset *data, struct where where, const char *variant, double mean,
                   double noise_pct)
{
    const double phase = dataset_variant(data, variant);
    double values[12];

    /* Whole periods, so that the mean is exact. */
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = mean * (1 + noise_pct / 100 * sin(phase + (double)i * M_PI / 3));
    results_add(data, where, variant, values, COUNT_OF(values));
}

void results_add_histogram(struct dataset *data, const char *metric, uint32_t variant,
                           uint32_t round, const struct histogram *histogram)
{
    const struct where where = {
        .metric = {(char *)metric, "s", .primary = true, .resolution_pct = HISTOGRAM_STEP_PCT},
        .rounds = &round};

    RESULTS_ADD(data, where, data->variants.items[variant],
                histogram_quantile(histogram, percentile_find(metric)->share));
    for (size_t i = 0; i < histogram->count; i++)
        *VEC_ADD(&data->bucket_samples) = (struct bucket_sample){
            histogram->items[i], 0, variant, round, (uint32_t)data->samples.count};
}

void results_snapshot(struct dataset *data, const char *variant, const char *const *files)
{
    SCOPED(snapshot_release) struct snapshot snapshot = {0};
    SCOPED(buf_release) struct buf text = {0};

    for (; *files; files += 2)
        strmap_set(&snapshot.files, files[0], files[1]);
    snapshot_encode(&snapshot, &text);
    text_assign(&dataset_state(data, 0, dataset_variant(data, variant))->snapshot, buf_str(&text));
}

void results_prove(struct dataset *data, const char *variant, const char *subject,
                   const char *wanted, bool verified)
{
    proofs_add(&dataset_state(data, 0, dataset_variant(data, variant))->proofs, subject, wanted,
               "process", "the-switch", verified ? "the kernel's words" : "no read-back", verified);
}

const char *results_render(const struct dataset *data, const struct report_options *options,
                           const char *format)
{
    static const struct report_options defaults = {0};
    static struct buf text;
    SCOPED(report_release) struct report *report = NULL;
    const struct report_format *found;
    struct error err;

    assert_ok(report_format_find(format, &found, &err));
    assert_ok(report_build(data, options ? options : &defaults, &report, &err));
    buf_truncate(&text, 0);
    report_render(report, found, &text);
    return buf_str(&text);
}

const char *results_words(const struct dataset *data, const struct report_options *options,
                          const char *format)
{
    static struct buf words;

    buf_truncate(&words, 0);
    for (const char *at = results_render(data, options, format); *at; at++) {
        if (!isspace((unsigned char)*at))
            buf_putc(&words, *at);
        else if (!isspace((unsigned char)at[1]))
            buf_putc(&words, ' ');
    }
    return buf_str(&words);
}

json_t *results_json(const struct dataset *data, const struct report_options *options)
{
    static json_t *root;
    json_error_t error;

    json_decref(root);
    root = json_loads(results_render(data, options, "json"), JSON_REJECT_DUPLICATES, &error);
    if (!root)
        test_stop(__FILE__, __LINE__, error.text);
    return root;
}

json_t *json_at(json_t *root, const char *path)
{
    SCOPED(strlist_release) struct strlist steps = {0};

    strlist_split(&steps, path, "/");
    for (size_t i = 0; i < steps.count; i++)
        root = json_is_array(root) ? json_array_get(root, strtoul(steps.items[i], NULL, 10))
                                   : json_object_get(root, steps.items[i]);
    if (!root)
        test_stop(__FILE__, __LINE__, text_format("the JSON has no %s", path));
    return root;
}

double json_number_at(json_t *root, const char *path)
{
    return json_is_number(json_at(root, path)) ? json_number_value(json_at(root, path)) : NAN;
}

const char *json_text_at(json_t *root, const char *path)
{
    return json_is_string(json_at(root, path)) ? json_string_value(json_at(root, path))
                                               : "(no text)";
}

const char *json_warning(json_t *root, const char *code)
{
    json_t *warnings = json_at(root, "warnings");

    for (size_t i = 0; i < json_array_size(warnings); i++) {
        if (text_equal(json_text_at(json_array_get(warnings, i), "code"), code))
            return json_text_at(json_array_get(warnings, i), "message");
    }
    return NULL;
}
