#include "report/names.h"

#include <string.h>

#include "analysis/why.h"
#include "base/text.h"

char *name_list(const struct strlist *names, size_t total, const char *separator)
{
    struct buf out = {0};

    strlist_join(&out, names, separator);
    if (total > names->count)
        buf_printf(&out, "%sand %zu more", separator, total - names->count);
    return buf_take(&out);
}

const char *name_metric(const char *metric)
{
    static const char *const names[][2] = {
        {"wall", "wall time"},
        {"user", "user time"},
        {"sys", "system time"},
        {"max_rss", "peak memory"},
        {"context_switches", "context switches"},
        {"page_faults", "page faults"},
    };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (text_equal(metric, names[i][0]))
            return names[i][1];
    }
    return metric;
}

static void add_param(struct buf *out, size_t start, const struct strpair *param)
{
    if (out->size > start)
        buf_puts(out, ", ");
    if (!text_equal(param->key, "probe"))
        buf_printf(out, "%s=", param->key);
    buf_puts(out, param->value);
}

void name_params(struct buf *out, const struct strmap *params, const char *except)
{
    const size_t start = out->size;

    for (size_t i = 0; i < params->count; i++) {
        if (!text_equal(params->items[i].key, except))
            add_param(out, start, &params->items[i]);
    }
}

void name_case(struct buf *out, const struct report *report, const struct case_set *set,
               uint32_t case_index)
{
    const struct strmap *params = &report->data->cases.items[case_index].params;
    const size_t start = out->size;

    for (size_t i = 0; i < params->count; i++) {
        if (!strmap_get(&set->fixed, params->items[i].key))
            add_param(out, start, &params->items[i]);
    }
}

const char *name_work(const struct data_case *a_case)
{
    if (a_case->title && *a_case->title)
        return a_case->title;
    return text_equal(a_case->workload, basis_name(BASIS_IMPORTED)) ? "" : a_case->workload;
}

void name_case_fully(struct buf *out, const struct report *report, uint32_t case_index)
{
    const struct dataset *data = report->data;
    const struct data_case *a_case = &data->cases.items[case_index];
    const size_t start = out->size;

    buf_puts(out, name_work(a_case));
    if (out->size > start && a_case->params.count)
        buf_putc(out, ' ');
    name_params(out, &a_case->params, NULL);
    if (out->size == start)
        buf_puts(out, "the case without parameters");
    if (data->hosts.count > 1)
        buf_printf(out, " (%s)", data->hosts.items[a_case->host].name);
}

void name_case_in_list(struct strlist *names, const struct report *report, uint32_t case_index)
{
    SCOPED(buf_release) struct buf name = {0};

    if (names->count >= MOST_NAMED)
        return;
    name_case_fully(&name, report, case_index);
    strlist_add(names, buf_str(&name));
}

/* As where a workload's cases differ in their primary metric. */
static bool shares_its_work(const struct report *report, const struct case_set *set,
                            const char *work)
{
    for (size_t i = 0; i < report->analysis.case_sets.count; i++) {
        const struct case_set *other = &report->analysis.case_sets.items[i];

        if (other != set && other->host == set->host &&
            text_equal(work, name_work(&report->data->cases.items[other->cases.items[0]])))
            return true;
    }
    return false;
}

void name_case_set(struct buf *out, const struct report *report, const struct case_set *set)
{
    const struct dataset *data = report->data;
    const char *work = name_work(&data->cases.items[set->cases.items[0]]);

    if (data->hosts.count > 1)
        buf_printf(out, "%s: ", data->hosts.items[set->host].name);
    buf_puts(out, *work ? work : name_metric(set->metric->name));
    if (*work && set->fixed.count && shares_its_work(report, set, work)) {
        buf_putc(out, ' ');
        name_params(out, &set->fixed, NULL);
    }
}

const char *name_basis_mark(const struct report *report, uint32_t host)
{
    const enum basis basis = report_host_basis(report, host);

    return basis == BASIS_EMULATED       ? " (emulated)"
           : basis == BASIS_INSTRUCTIONS ? " (instructions)"
                                         : "";
}

const char *name_unit_of_work(const struct report *report, const struct case_set *set)
{
    const char *declared = report->data->cases.items[set->cases.items[0]].unit_of_work;

    if (declared)
        return declared;
    return text_equal(set->metric->name, "wall") ? "run" : "unit of work";
}

/* Words for one kind of metric: for a cost above zero, then for one below. */
struct wording {
    const char *plain[2], *slight[2];
};

static const struct wording *wording_for(const struct metric *metric)
{
    static const struct wording speed = {{"slower", "faster"},
                                         {"negligible (slower)", "negligible (faster)"}};
    static const struct wording amount = {{"more", "less"},
                                          {"negligible (more)", "negligible (less)"}};
    static const struct wording count = {{"more", "fewer"},
                                         {"negligible (more)", "negligible (fewer)"}};

    for (size_t i = 0; i < EVENT_KIND_COUNT; i++) {
        if (text_equal(metric->name, event_kinds[i]))
            return &count;
    }
    if (text_starts(metric->name, "instructions"))
        return &count;
    return text_equal(metric->unit, "B") ? &amount : &speed;
}

const char *name_direction(const struct metric *metric, int direction)
{
    return wording_for(metric)->plain[direction < 0];
}

const char *name_verdict(const struct metric *metric, const struct judgement *judgement)
{
    if (judgement->verdict == VERDICT_SLOWER || judgement->verdict == VERDICT_FASTER)
        return name_direction(metric, judgement->direction);
    if (judgement->verdict == VERDICT_NEGLIGIBLE && judgement->direction)
        return wording_for(metric)->slight[judgement->direction < 0];
    return verdict_name(judgement->verdict);
}

enum tone tone_of(const struct judgement *judgement)
{
    static const enum tone tones[VERDICT_COUNT] = {
        [VERDICT_UNREPLICATED] = TONE_DOUBT, [VERDICT_NEGLIGIBLE] = TONE_PLAIN,
        [VERDICT_SLOWER] = TONE_BAD,         [VERDICT_FASTER] = TONE_GOOD,
        [VERDICT_INCONCLUSIVE] = TONE_DOUBT,
    };

    return tones[judgement->verdict];
}
