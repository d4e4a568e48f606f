/* hyperfine's --export-json. Each command is a label, and each of its times a run. */
#include <math.h>

#include "base/text.h"
#include "reader/bounds.h"
#include "reader/index.h"
#include "reader/text/scan.h"
#include "reader/tools/documents.h"
#include "reader/tools/tool.h"

static void read_params(json_t *result, struct strmap *params)
{
    const char *key, *only = json_string_value(json_object_get(result, "parameter"));
    json_t *value;

    json_object_foreach(json_object_get(result, "parameters"), key, value)
    {
        if (json_is_string(value) && params->count < MOST_COLUMNS)
            strmap_set(params, key, json_string_value(value));
    }
    if (only)
        strmap_set(params, "parameter", only);
}

/* One command given twice, each with its own --prepare, is two things to compare. */
static char *label_for(const char *command, const struct strmap *params, struct index *seen)
{
    SCOPED(buf_release) struct buf key = {0};

    for (unsigned copy = 1;; copy++) {
        char *label = copy > 1 ? text_format("%s (%u)", command, copy) : text_copy(command);
        const uint32_t before = seen->count;

        buf_truncate(&key, 0);
        key_add(&key, label);
        key_add_map(&key, params);
        if (index_intern(seen, &key) == before || copy == MOST_VARIANTS)
            return label;
        mem_free(&label);
    }
}

static bool take_time(struct run *run, double seconds, struct sink *sink, struct error *err)
{
    run_add_time(run, "wall", seconds);
    readings_set_primary(&run->readings, "wall");
    return sink->take(sink, run, err);
}

static bool read_times(struct run *run, json_t *result, struct sink *sink, struct error *err)
{
    const json_t *times = json_object_get(result, "times");
    const json_t *statuses = json_object_get(result, "exit_codes");
    bool all_passed = true;

    for (size_t i = 0; i < json_array_size(times); i++) {
        const json_t *status = json_array_get(statuses, i), *time = json_array_get(times, i);

        if (!json_is_number(time))
            return error_set(err, ERROR_USAGE, "time %zu of '%s' is not a number", i + 1,
                             run->label);
        if (status && (!json_is_number(status) || json_number_value(status) != 0)) {
            SCOPED(mem_free) char *why = text_format("run %zu of '%s' failed", i + 1, run->label);

            sink->reject(sink, run->line, why);
            all_passed = false;
        } else if (!take_time(run, json_number_value(time), sink, err)) {
            return false;
        }
    }
    if (json_array_size(times) == 0) {
        if (isnan(document_number(result, "mean")))
            return error_set(err, ERROR_USAGE, "the result of '%s' has no times", run->label);
        sink->warn(sink, "summary-only",
                   "a result has a mean and no times, so it counts as one run");
        if (!take_time(run, document_number(result, "mean"), sink, err))
            return false;
    }
    /* These are means over all its runs, the failed ones too. */
    readings_release(&run->readings);
    run_add_amount(run, "user", "s", document_number(result, "user"));
    run_add_amount(run, "sys", "s", document_number(result, "system"));
    return !all_passed || sink->take(sink, run, err);
}

static bool read_document(void *context, json_t *document, size_t line, struct error *err)
{
    SCOPED(index_release) struct index seen = {0};
    const json_t *results = json_object_get(document, "results");

    for (size_t i = 0; i < json_array_size(results); i++) {
        SCOPED(run_release) struct run run = run_start("hyperfine", line);
        json_t *result = json_array_get(results, i);
        const char *command = json_string_value(json_object_get(result, "command"));

        if (!command)
            return error_set(err, ERROR_USAGE, "result %zu names no command, as hyperfine's do",
                             i + 1);
        read_params(result, &run.params);

        SCOPED(mem_free) char *label = label_for(command, &run.params, &seen);
        run.label = label;
        run.label_kind = "command";
        if (!read_times(&run, result, context, err))
            return false;
    }
    return true;
}

static bool read_hyperfine(struct lines *lines, struct sink *sink, struct error *err)
{
    const struct document_reader reader = {.document = read_document, .context = sink};

    return documents_read(lines, &reader, sink, err);
}

static bool recognises(const char *content)
{
    return scan_after(content, "\"results\" : [") ||
           (*content == '{' && scan_find(content, "\"results\" : ["));
}

const struct format format_hyperfine = {"hyperfine", recognises, read_hyperfine,
                                        .holds_variants = true};
