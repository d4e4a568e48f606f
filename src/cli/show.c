#include "cli/show.h"

#include "base/text.h"
#include "cli/console.h"
#include "report/report.h"
#include "workload/workloads.h"

static const struct option_def rows[] = {
    {"format", OPTION_CHOICE, "text|json|lkml|markdown|csv|html",
     "How to print the report. The default is text.", .is_transient = true},
    {"brief", OPTION_FLAG, NULL,
     "Print only the summary. With --format lkml it fits a commit message.", .is_transient = true},
    {"baseline", OPTION_TEXT, "NAME", "Compare with this variant, and not with the first."},
    {"threshold", OPTION_PERCENT, "PERCENT",
     "A cost is negligible if its whole interval is smaller than this. The default is 1%."},
    {"fail-above", OPTION_PERCENT, "PERCENT",
     "A gate for CI. Exit with status 4 if a primary interval lies wholly above this cost, and "
     "with 5 if the result is undecided, or anything behind it failed, is missing or was guessed."},
    {"slo", OPTION_TEXT, "METRIC=LIMIT",
     "A gate on each variant's own level, such as latency_p99=20ms, with the exit statuses of "
     "--fail-above. Of a rate, the limit is the least.",
     .repeats = true},
    {"allow-undecided", OPTION_FLAG, NULL, "With a gate, exit with status 0 and not 5."},
};
const struct option_group show_options = {"Report", rows, COUNT_OF(rows)};

static struct report_options options_from(const struct args *args)
{
    const struct setting *threshold = args_find(args, "threshold");
    const struct setting *limit = args_find(args, "fail-above");

    return (struct report_options){
        .baseline = args_text(args, "baseline"),
        .has_threshold = threshold != NULL,
        .threshold_pct = threshold ? threshold->real : 0,
        .has_fail_above = limit != NULL,
        .fail_above_pct = limit ? limit->real : 0,
        .allow_undecided = args_flag(args, "allow-undecided"),
        .is_brief = args_flag(args, "brief"),
        .colour = console_has_colour(),
    };
}

static bool find_format(const struct args *args, const struct report_format **out,
                        struct error *err)
{
    return report_format_find(args_text(args, "format"), out, err) &&
           (!args_flag(args, "brief") || report_format_can_be_brief(*out, err));
}

bool show_read_slos(const struct args *args, struct slos *out, struct error *err)
{
    SCOPED(strlist_release) struct strlist texts = {0};
    bool ok = true;

    args_all(args, "slo", &texts);
    for (size_t i = 0; ok && i < texts.count; i++)
        ok = slos_add(out, texts.items[i], err);
    return ok;
}

bool show_check_options(const struct args *args, struct error *err)
{
    SCOPED(slos_release) struct slos slos = {0};
    const struct report_format *format;

    return find_format(args, &format, err) && show_read_slos(args, &slos, err);
}

static int show(const struct dataset *data, const struct report_options *options,
                const struct args *args)
{
    SCOPED(report_release) struct report *report = NULL;
    SCOPED(buf_release) struct buf why = {0};
    const struct report_format *format;
    SCOPED(strlist_release) struct strlist slos = {0};
    struct report_options with_slos = *options;
    struct error err;

    args_all(args, "slo", &slos);
    with_slos.slos = &slos;
    if (!find_format(args, &format, &err) || !report_build(data, &with_slos, &report, &err) ||
        !report_write(report, format, stdout, &err))
        return console_fail(&err);

    if (options->bisection)
        return options->bisection->is_confirmed ? GATE_PASSED : GATE_UNDECIDED;
    const enum gate gate = report_gate(report, &why);
    if (gate != GATE_PASSED)
        console_say("ktoll: %s", buf_str(&why));
    return (int)gate;
}

int show_report(const struct dataset *data, const struct args *args)
{
    const struct report_options options = options_from(args);

    return show(data, &options, args);
}

void show_note_options(const struct args *args, struct strmap *facts)
{
    const struct report_options options = options_from(args);
    SCOPED(strlist_release) struct strlist slos = {0};

    args_all(args, "slo", &slos);
    for (size_t i = 0; i < slos.count; i++) {
        SCOPED(mem_free) char *key = text_format(FACT_SLO "%s", slos.items[i]);

        strmap_set(facts, key, "yes");
    }
    if (options.baseline)
        strmap_set(facts, FACT_BASELINE, options.baseline);
    if (options.has_threshold)
        strmap_setf(facts, FACT_THRESHOLD, "%.15g", options.threshold_pct);
    if (options.has_fail_above)
        strmap_setf(facts, FACT_FAIL_ABOVE, "%.15g", options.fail_above_pct);
    if (options.allow_undecided)
        strmap_set(facts, FACT_ALLOW_UNDECIDED, "yes");
}

int show_bisection(struct dataset *data, const struct bisection *bisection, const struct args *args)
{
    struct report_options options = options_from(args);

    options.bisection = bisection;
    workloads_annotate(data);
    if (!options.baseline)
        options.baseline = strmap_get(&data->facts, FACT_BASELINE);
    if (!args_find(args, "allow-undecided"))
        options.allow_undecided = strmap_get(&data->facts, FACT_ALLOW_UNDECIDED) != NULL;
    return show(data, &options, args);
}

int show_results(struct dataset *data, const struct args *args)
{
    return show_bisection(data, NULL, args);
}
