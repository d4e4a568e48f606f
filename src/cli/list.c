#include "base/text.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/console.h"
#include "mitigation/catalogue.h"
#include "protocol/probe_table.h"
#include "workload/workloads.h"

enum { TEXT_COLUMN = 20 };

/* A name, and text that hangs beside it. */
PRINTF_LIKE(3, 4) static void add_line(struct buf *out, const char *name, const char *fmt, ...)
{
    SCOPED(buf_release) struct buf text = {0};
    va_list args;

    va_start(args, fmt);
    buf_vprintf(&text, fmt, args);
    va_end(args);
    buf_printf(out, "%s ", name);
    console_wrap(out, TEXT_COLUMN, buf_str(&text));
}

static void write_mitigations(struct buf *out)
{
    for (size_t i = 0; i < catalogue_count(); i++) {
        const struct mitigation *row = catalogue_at(i);
        SCOPED(buf_release) struct buf switches = {0};

        mitigation_describe_switches(row, ARCH_ANY, &switches);
        buf_puts(out, i ? "\n" : "");
        add_line(out, row->id, "%s", row->title);
        add_line(out, "  against", "%s", row->protects);
        add_line(out, "  paid at", "%s", row->paid_at);
        add_line(out, "  switches", "%s", buf_str(&switches));
        if (row->coupling)
            add_line(out, "  coupling", "%s", row->coupling);
    }
}

static json_t *json_mitigations(void)
{
    json_t *rows = json_array();

    for (size_t i = 0; i < catalogue_count(); i++) {
        const struct mitigation *row = catalogue_at(i);
        SCOPED(buf_release) struct buf switches = {0};
        json_t *aliases = json_array();

        for (size_t a = 0; a < COUNT_OF(row->aliases) && row->aliases[a]; a++)
            json_array_append_new(aliases, json_string(row->aliases[a]));
        mitigation_describe_switches(row, ARCH_ANY, &switches);
        json_array_append_new(rows,
                              json_pack("{ss so ss ss ss ss ss? ss?}", "id", row->id, "aliases",
                                        aliases, "title", row->title, "protects", row->protects,
                                        "paid_at", row->paid_at, "switches", buf_str(&switches),
                                        "evidence", row->evidence, "coupling", row->coupling));
    }
    return rows;
}

static void write_workloads(struct buf *out)
{
    size_t count;
    const struct workload_ops *const *all = workload_all(&count);

    for (size_t i = 0; i < count; i++) {
        SCOPED(buf_release) struct buf budget = {0};

        format_duration(&budget, all[i]->budget_s);
        buf_puts(out, i ? "\n" : "");
        add_line(out, all[i]->name, "%s (default budget: %s)", all[i]->summary, buf_str(&budget));
        if (!all[i]->params)
            add_line(out, "  NAME", "any parameter, which {NAME} stands for in the command");
        for (size_t p = 0; all[i]->params && p < all[i]->param_count; p++) {
            const struct param_def *param = &all[i]->params[p];
            SCOPED(mem_free) char *name = text_format("  %s", param->name);
            SCOPED(strlist_release) struct strlist values = {0};
            SCOPED(buf_release) struct buf fallback = {0};

            strlist_split(&values, param->fallback ? param->fallback : "", ",");
            strlist_join(&fallback, &values, ", ");
            if (values.count)
                add_line(out, name, "%s (default: %s)", param->help, buf_str(&fallback));
            else
                add_line(out, name, "%s", param->help);
        }
    }
}

static json_t *json_workloads(void)
{
    size_t count;
    const struct workload_ops *const *all = workload_all(&count);
    json_t *rows = json_array();

    for (size_t i = 0; i < count; i++) {
        json_t *params = json_array();

        for (size_t p = 0; p < all[i]->param_count; p++) {
            const struct param_def *param = &all[i]->params[p];

            json_array_append_new(params, json_pack("{ss ss? ss?}", "name", param->name, "default",
                                                    param->fallback, "help", param->help));
        }
        json_array_append_new(rows, json_pack("{ss ss sf so}", "name", all[i]->name, "summary",
                                              all[i]->summary, "budget_s", all[i]->budget_s,
                                              "params", params));
    }
    return rows;
}

static void write_probes(struct buf *out)
{
    size_t count;
    const struct probe_info *all = probe_all(&count);

    for (size_t i = 0; i < count; i++) {
        buf_puts(out, i ? "\n" : "");
        add_line(out, all[i].name, "%s", all[i].summary);
        add_line(out, "  exposes", "%s", all[i].exposes);
    }
}

static json_t *json_probes(void)
{
    size_t count;
    const struct probe_info *all = probe_all(&count);
    json_t *rows = json_array();

    for (size_t i = 0; i < count; i++) {
        SCOPED(strlist_release) struct strlist ids = {0};

        strlist_split(&ids, all[i].exposes, " ");
        json_array_append_new(rows, json_pack("{ss ss so}", "name", all[i].name, "summary",
                                              all[i].summary, "exposes", json_of_list(&ids)));
    }
    return rows;
}

static const struct topic {
    const char *name;
    void (*write)(struct buf *out);
    json_t *(*json)(void);
} topics[] = {
    {"mitigations", write_mitigations, json_mitigations},
    {"workloads", write_workloads, json_workloads},
    {"probes", write_probes, json_probes},
};

static int run(const struct args *args)
{
    SCOPED(strlist_release) struct strlist names = {0};
    SCOPED(buf_release) struct buf text = {0};
    struct error err;
    size_t index;

    for (size_t i = 0; i < COUNT_OF(topics); i++)
        strlist_add(&names, topics[i].name);
    if (!strlist_find(&names, args->operands.items[0], &index)) {
        error_record_unknown(&err, "list", "", args->operands.items[0], &names);
        return console_fail(&err);
    }
    if (console_wants_json(args))
        return console_print_json(
            json_pack("{si so}", "schema", 1, topics[index].name, topics[index].json()));
    topics[index].write(&text);
    return console_print(&text);
}

const struct command command_list = {
    .name = "list",
    .usage = "[OPTION...] mitigations|workloads|probes",
    .summary = "list the mitigations, workloads or probes that ktoll knows",
    .about = "List the mitigations with their switches, the workloads with their parameters, or "
             "the probes with the mitigations that each one exposes.",
    .examples = "ktoll list mitigations\n"
                "ktoll list probes --format json\n",
    .groups = (const struct option_group *const[]){&format_options, NULL},
    .least_operands = 1,
    .most_operands = 1,
    .operand_words = "mitigations|workloads|probes",
    .run = run,
};
