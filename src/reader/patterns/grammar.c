#include "reader/patterns/grammar.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "reader/patterns/fields.h"
#include "reader/prefix.h"

enum { MOST_HELD_RUNS = 1000 };

struct log {
    const struct grammar *grammar;
    const struct lines *lines;
    struct sink *sink;
    VEC(struct result) held; /* a failure may be told after the results that it spoils */
    char fault[FAULT_BYTES];
    const struct rule *last_rule;
    bool is_muted;
    struct strlist headings;
    const struct column *key;
    size_t key_column;
    char separator;
};

double grammar_number(const struct result *result, const char *name)
{
    const char *text = strmap_get(&result->run.params, name);

    return text ? strtod(text, NULL) : 0;
}

static bool finish(const struct log *log, struct result *result, struct error *err)
{
    struct strmap *params = &result->run.params;

    fault_keep(result->fault, log->fault);
    for (const struct metric *metric = log->grammar->metrics; metric->name; metric++) {
        if (metric->primary && readings_set_primary(&result->run.readings, metric->name))
            break;
    }
    if (log->grammar->settle)
        log->grammar->settle(result);
    if (log->grammar->remedy && !readings_primary(&result->run.readings)) {
        SCOPED(mem_free) char *why = text_format("it has no result; %s", log->grammar->remedy);

        fault_keep(result->fault, why);
    }
    for (size_t i = params->count; i-- > 0;) {
        if (params->items[i].key[0] == '_')
            strmap_remove(params, params->items[i].key);
    }
    return result_finish(result, err);
}

/* Hands over the held runs but for the last `kept`; after a failure, only releases them. */
static bool flush(struct log *log, size_t kept, bool ok, struct error *err)
{
    const size_t count = log->held.count - kept;

    for (size_t i = 0; i < count; i++) {
        ok = ok && finish(log, &log->held.items[i], err);
        result_release(&log->held.items[i]);
    }
    if (kept > 0)
        memmove(log->held.items, log->held.items + count, kept * sizeof *log->held.items);
    log->held.count = kept;
    return ok;
}

static bool starts_another(const struct result *result, const struct captures *captures)
{
    for (size_t i = 0; result->run.readings.count > 0 && i < captures->count; i++) {
        const struct capture *capture = &captures->items[i];

        if (capture->is_number ? readings_find(&result->run.readings, capture->name) != NULL
                               : capture->name[0] != '_')
            return true;
    }
    return false;
}

static struct result *result_for(struct log *log, const struct captures *captures)
{
    const size_t count = log->held.count;

    if (count == 0 || starts_another(&log->held.items[count - 1], captures)) {
        struct result fresh = result_start(log->grammar->name, log->lines->number, log->sink);

        if (count > 0)
            strmap_merge(&fresh.run.params, &log->held.items[count - 1].run.params);
        *VEC_ADD(&log->held) = fresh;
    }
    return &log->held.items[log->held.count - 1];
}

/* `ends_file` says that the text which was matched has no line end after it. */
static void keep(struct log *log, const struct captures *captures, bool ends_file)
{
    struct result *result = result_for(log, captures);

    for (size_t i = 0; i < captures->count; i++) {
        const struct capture *capture = &captures->items[i];
        SCOPED(mem_free) char *text = capture_text(capture);

        if (!capture->is_number && *text)
            strmap_set(&result->run.params, capture->name, text);
        for (const struct metric *metric = log->grammar->metrics; metric->name; metric++) {
            if (capture->is_number && text_equal(metric->name, capture->name))
                result_add(result, metric, text, capture->unit);
        }
        /* Decimals that were cut off only coarsen a number, which its resolution shows. */
        if (capture->is_number && ends_file && !strpbrk(text, ".,") &&
            text_equal(text, capture->text))
            fault_keep(result->fault,
                       "the file has no line end after its figure, which may be cut");
    }
}

static bool take_heading(struct log *log, const char *content)
{
    SCOPED(strlist_release) struct strlist cells = {0};
    const char separator =
        (char)(log->grammar->columns_are_aligned ? ' ' : fields_separator(content));

    fields_split(&cells, content, separator);
    for (const struct column *key = log->grammar->columns; key->heading; key++) {
        for (size_t i = 0; i < cells.count && (key == log->grammar->columns || key->can_lead);
             i++) {
            if (strcasecmp(cells.items[i], key->heading) != 0)
                continue;
            strlist_release(&log->headings);
            strlist_extend(&log->headings, &cells);
            log->key = key;
            log->key_column = i;
            log->separator = separator;
            return true;
        }
    }
    return false;
}

static void warn_of_row(const struct log *log, const char *code, const char *what)
{
    SCOPED(mem_free) char *message = text_format("line %zu %s", log->lines->number, what);

    log->sink->warn(log->sink, code, message);
}

static void read_cell(struct log *log, const char *heading, const char *cell, bool ends_file)
{
    struct captures captures;

    for (const struct column *column = log->grammar->columns; column->heading; column++) {
        if (strcasecmp(column->heading, heading) != 0)
            continue;
        if (pattern_match(column->pattern, cell, &captures))
            keep(log, &captures, ends_file);
        else if (!text_equal(cell, "---"))
            warn_of_row(log, "missing-value", "has a cell that is not a number");
    }
}

static void read_row(struct log *log, const char *content)
{
    SCOPED(strlist_release) struct strlist cells = {0};

    if (take_heading(log, content) || log->headings.count == 0)
        return;
    fields_split(&cells, content, log->separator);
    if (!pattern_match(log->key->pattern, fields_at(&cells, log->key_column), NULL))
        return;
    if (cells.count != log->headings.count) {
        if (cells.count > 1)
            warn_of_row(log, "skipped-row", "does not have a cell for each heading");
        return;
    }
    for (size_t i = 0; i < cells.count; i++)
        read_cell(log, log->headings.items[i], cells.items[i],
                  log->lines->unfinished && i + 1 == cells.count);
}

static const struct rule *find_rule(const struct log *log, const char *content,
                                    struct captures *captures)
{
    for (const struct rule *rule = log->grammar->rules; rule->pattern; rule++) {
        const bool in_place = !(rule->flags & RULE_FOLLOWS) || log->last_rule == rule - 1 ||
                              (log->last_rule == rule && rule->flags & RULE_REPEATS);

        if (in_place && pattern_match(rule->pattern, content, captures))
            return rule;
    }
    return NULL;
}

static bool read_line(struct log *log, const char *content, struct error *err)
{
    struct captures captures;
    const struct rule *rule = find_rule(log, content, &captures);
    const unsigned flags = rule ? rule->flags : 0;

    log->last_rule = rule;
    if (flags & RULE_BEGINS) {
        if (!flush(log, 0, true, err))
            return false;
        log->fault[0] = '\0';
        strlist_release(&log->headings);
    }
    if (flags & (RULE_BEGINS | RULE_MUTES | RULE_RESUMES))
        log->is_muted = flags & RULE_MUTES;
    if (log->is_muted)
        return true;
    if (flags & RULE_FAILS)
        fault_keep(log->fault, content);
    if (rule && (captures.count > 0 || flags & (RULE_BEGINS | RULE_FAILS)))
        keep(log, &captures, log->lines->unfinished);
    else if (!rule && log->grammar->columns)
        read_row(log, content);
    return log->held.count < MOST_HELD_RUNS || flush(log, 1, true, err);
}

bool grammar_read(const struct grammar *grammar, struct lines *lines, struct sink *sink,
                  struct error *err)
{
    struct log log = {.grammar = grammar, .lines = lines, .sink = sink};
    bool ok = true;

    for (const char *content; ok && (content = prefix_next_content(lines));)
        ok = !*content || read_line(&log, content, err);
    ok = flush(&log, 0, ok, err);
    mem_free(&log.held.items);
    strlist_release(&log.headings);
    return ok;
}
