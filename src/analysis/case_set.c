#include "analysis/case_set.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* A case while it is sorted. Those with one key end up together, where the first of them was. */
struct member {
    uint32_t case_index, leader;
    char *key;
    double position; /* on a numeric axis */
};

static int by_key(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    const int order = strcmp(a->key, b->key);

    return order ? order : (a->case_index > b->case_index) - (a->case_index < b->case_index);
}

static int by_leader(const void *left, const void *right)
{
    const struct member *a = left, *b = right;

    if (a->leader != b->leader)
        return a->leader < b->leader ? -1 : 1;
    if (a->position != b->position)
        return a->position < b->position ? -1 : 1;
    return (a->case_index > b->case_index) - (a->case_index < b->case_index);
}

/* Frees the keys. */
static void gather(struct member *members, size_t count)
{
    qsort(members, count, sizeof *members, by_key);
    for (size_t i = 0; i < count; i++) {
        const bool follows = i && text_equal(members[i].key, members[i - 1].key);

        members[i].leader = follows ? members[i - 1].leader : members[i].case_index;
    }
    for (size_t i = 0; i < count; i++)
        free(members[i].key);
    qsort(members, count, sizeof *members, by_leader);
}

static const struct strmap *params_of(const struct dataset *data, const struct case_set *set,
                                      size_t member)
{
    return &data->cases.items[set->cases.items[member]].params;
}

static bool read_position(const char *text, double *out)
{
    char *end;

    *out = strtod(text, &end);
    return end != text && *end == '\0' && *out >= 0 && *out < 1e15;
}

bool param_is_concurrency(const char *name)
{
    return text_equal(name, "threads") || text_equal(name, "sessions") ||
           text_equal(name, "clients") || text_equal(name, "jobs");
}

/* Of the parameters that vary and that every case has: concurrency, else the last numeric one,
 * else the last. Also notes those that do not vary. */
static void choose_axis(const struct dataset *data, struct case_set *set)
{
    const struct strmap *first = params_of(data, set, 0);
    int best = 1;

    for (size_t p = 0; p < first->count; p++) {
        const struct strpair *param = &first->items[p];
        bool varies = false, numeric = true, everywhere = true;
        double position;

        for (size_t i = 0; everywhere && i < set->cases.count; i++) {
            const char *value = strmap_get(params_of(data, set, i), param->key);

            everywhere = value != NULL;
            varies = varies || !text_equal(value, param->value);
            numeric = numeric && value && read_position(value, &position);
        }
        if (!varies)
            strmap_set(&set->fixed, param->key, param->value);
        int merit = !varies || !everywhere ? 0 : numeric ? 2 : 1;
        if (merit && param_is_concurrency(param->key))
            merit += 2;
        if (merit >= best) {
            best = merit;
            set->axis = param->key;
            set->numeric_axis = numeric;
        }
    }
}

static char *panel_key(const struct strmap *params, const char *axis)
{
    SCOPED(strlist_release) struct strlist pairs = {0};
    struct buf key = {0};

    for (size_t i = 0; i < params->count; i++) {
        const struct strpair *param = &params->items[i];

        if (!text_equal(param->key, axis))
            strlist_addf(&pairs, "%zu:%s%zu:%s", strlen(param->key), param->key,
                         strlen(param->value), param->value);
    }
    strlist_sort(&pairs);
    strlist_join(&key, &pairs, "");
    return buf_take(&key);
}

static void form_panels(const struct dataset *data, struct case_set *set)
{
    const size_t count = set->cases.count;
    SCOPED(mem_free) struct member *members = mem_new(count, sizeof *members);

    choose_axis(data, set);
    for (size_t i = 0; i < count; i++) {
        const struct strmap *params = params_of(data, set, i);

        members[i].case_index = set->cases.items[i];
        members[i].key = panel_key(params, set->axis);
        if (set->numeric_axis)
            read_position(strmap_get(params, set->axis), &members[i].position);
    }
    gather(members, count);
    for (size_t i = 0; i < count; i++) {
        set->cases.items[i] = members[i].case_index;
        if (i == 0 || members[i].leader != members[i - 1].leader)
            VEC_ADD(&set->panels)->cases = &set->cases.items[i];
        set->panels.items[set->panels.count - 1].count++;
    }
}

static const struct metric *primary_metric(const struct analysis *analysis, uint32_t case_index)
{
    return &analysis->data->series.items[analysis->cases[case_index].primary].metric;
}

static void form_host(struct analysis *analysis, uint32_t host, const uint32_t *cases, size_t total)
{
    SCOPED(mem_free) struct member *members = mem_new(total, sizeof *members);
    struct case_set *set = NULL;
    size_t count = 0;

    for (size_t i = 0; i < total; i++) {
        const struct data_case *a_case = &analysis->data->cases.items[cases[i]];

        if (analysis->cases[cases[i]].primary == NO_SERIES)
            continue;
        const struct metric *metric = primary_metric(analysis, cases[i]);
        members[count++] = (struct member){
            cases[i], .key = text_format("%s\n%s\n%s\n%d\n%s", a_case->workload, metric->name,
                                         metric->unit, metric->better, a_case->title)};
    }
    gather(members, count);
    for (size_t i = 0; i < count; i++) {
        if (!set || members[i].leader != members[i - 1].leader) {
            set = VEC_ADD(&analysis->case_sets);
            set->host = host;
            set->metric = primary_metric(analysis, members[i].case_index);
        }
        *VEC_ADD(&set->cases) = members[i].case_index;
    }
}

void case_sets_form(struct analysis *analysis)
{
    const struct dataset *data = analysis->data;
    SCOPED(buckets_release)
    struct buckets by_host = BUCKETS_OF(&data->cases, host, data->hosts.count, NULL);

    for (uint32_t host = 0; host < data->hosts.count; host++)
        form_host(analysis, host, by_host.order + by_host.starts[host],
                  by_host.starts[host + 1] - by_host.starts[host]);
    for (size_t i = 0; i < analysis->case_sets.count; i++)
        form_panels(data, &analysis->case_sets.items[i]);
}

bool group_is_probes(const struct analysis *analysis, const struct case_set *set)
{
    return analysis->data->cases.items[set->cases.items[0]].is_probe;
}
