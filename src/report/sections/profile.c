/* --profile: the functions that a cost lies in. */
#include <math.h>

#include "base/text.h"
#include "report/names.h"
#include "report/sections/sections.h"

enum { IN_A_SUMMARY = 3, ON_A_BRIEF_PAGE = 6, MOST_ROWS = 15 };

static const struct data_case *case_of(const struct report *report, const struct profile *profile)
{
    return &report->data->cases.items[profile->case_index];
}

const char *profile_unit(const struct report *report, const struct profile *profile)
{
    return report_host_basis(report, case_of(report, profile)->host) == BASIS_INSTRUCTIONS
               ? "instructions"
               : "s";
}

/* One unit for all rows, with the digits that the largest function needs. A row may add some. */
static struct scale scale_of(const struct report *report, const struct profile *profile)
{
    const struct profile_row *lead =
        profile->functions.count ? profile->functions.items : &profile->kernel;
    const struct estimate *change = &lead->difference;
    const char *unit = profile_unit(report, profile);
    struct scale scale = scale_for_changes(unit_scales(unit) ? unit : "", &change, 1);
    const double size = fabs(change->value) * scale.factor;

    scale.decimals = size >= 1000 ? 0 : size >= 10 ? 1 : 2;
    return scale;
}

static char *name_measure(const struct report *report, const struct profile *profile)
{
    const char *work = case_of(report, profile)->unit_of_work;

    return text_format("%s per %s",
                       unit_scales(profile_unit(report, profile)) ? "CPU time" : "instructions",
                       work ? work : "run");
}

static void name_profile(struct buf *out, const struct report *report,
                         const struct profile *profile)
{
    if (report->data->cases.count > 1)
        name_case_fully(out, report, profile->case_index);
    if (report->data->variants.count > 2)
        buf_printf(out, "%s%s", out->size ? ", " : "", report_variant(report, profile->variant));
}

static void add_row(struct sheet *sheet, const struct profile_row *row, const char *indent,
                    struct scale scale)
{
    SCOPED(mem_free) char *name = text_format("%s%s", indent, row->name);

    scale.unit = "";
    sheet_cell(sheet, name);
    sheet_cell(sheet, say("%.*f", scale.decimals, row->baseline * scale.factor).text);
    scale = scale_showing_sign(scale, &row->difference);
    sheet_cell(sheet, say_change(&row->difference, scale).text);
    sheet_cell(sheet, say_change_interval(&row->difference, scale).text);
}

static void add_profile(struct page *page, const struct profile *profile)
{
    const struct report *report = page->report;
    const struct scale scale = scale_of(report, profile);
    const size_t most = page->ops->brief ? ON_A_BRIEF_PAGE : MOST_ROWS,
                 count = profile->functions.count;
    const size_t shown = count < most ? count : most;
    SCOPED(mem_free) char *measure = name_measure(report, profile);
    SCOPED(buf_release) struct buf name = {0};
    struct sheet sheet = {0};

    name_profile(&name, report, profile);
    page_heading(page, HEADING_CASE_SET, name.size ? buf_str(&name) : NULL);
    if (page->ops->profile_figure)
        page->ops->profile_figure(page, profile, shown, &scale, measure);
    sheet_column(&sheet, *scale.unit ? say("%s (%s)", measure, scale.unit).text : measure,
                 COLUMN_KEY | COLUMN_WRAPS);
    sheet_column(&sheet, report_variant(report, report->baseline), COLUMN_NUMBER | COLUMN_OPTIONAL);
    sheet_column(&sheet, "change", COLUMN_NUMBER);
    sheet_column(&sheet, "95% interval", COLUMN_NUMBER);
    add_row(&sheet, &profile->user, "all of ", scale);
    add_row(&sheet, &profile->kernel, "all of ", scale);
    for (size_t i = 0; i < shown; i++)
        add_row(&sheet, &profile->functions.items[i], "", scale);
    page_sheet(page, &sheet);
    if (count > shown)
        page_prose(page, PROSE_SMALL, "And %zu more function%s; --format json has them all.",
                   count - shown, plural(count - shown));
    if (count == 0)
        page_prose(page, PROSE_SMALL, "No kernel function differs by more than its noise.");
}

void section_profiles(struct page *page)
{
    page_heading(page, HEADING_SECTION, "Where the cost lies");
    for (size_t i = 0; i < page->report->profiles.count; i++)
        add_profile(page, &page->report->profiles.items[i]);
}

static double cost_of(const struct report *report, const struct profile *profile)
{
    const struct analysis *analysis = &report->analysis;
    const struct comparison *one = analysis_comparison(
        analysis, analysis->cases[profile->case_index].primary, profile->variant);

    return one && one->judgement.cost.defined ? one->judgement.cost.value : -INFINITY;
}

void section_top_functions(struct page *page)
{
    const struct report *report = page->report;
    const struct profile *top = report->profiles.items;
    SCOPED(buf_release) struct buf name = {0}, list = {0};

    if (report->profiles.count == 0)
        return;
    for (size_t i = 1; i < report->profiles.count; i++)
        top = cost_of(report, &report->profiles.items[i]) > cost_of(report, top)
                  ? &report->profiles.items[i]
                  : top;
    if (top->functions.count == 0) {
        page_prose(page, PROSE_SMALL, "No kernel function differs by more than its noise.");
        return;
    }
    SCOPED(mem_free) char *measure = name_measure(report, top);
    name_profile(&name, report, top);
    for (size_t i = 0; i < top->functions.count && i < IN_A_SUMMARY; i++) {
        const struct profile_row *row = &top->functions.items[i];
        const struct scale scale = scale_showing_sign(scale_of(report, top), &row->difference);

        buf_printf(&list, "%s%s %s", i ? ", " : "", row->name,
                   say_change_and_reach(&row->difference, scale, "+/-").text);
    }
    page_prose(page, PROSE_SMALL, "Top functions%s%s, in %s: %s.", name.size ? " of " : "",
               buf_str(&name), measure, buf_str(&list));
}
