/* What a summary says in sentences, where a whole report has tables. */
#include "base/text.h"
#include "mitigation/snapshot/description.h"
#include "report/names.h"
#include "report/numbers.h"
#include "report/sections/sections.h"

/* A variant that is named after its setting need not repeat the name. */
static void list_settings(const struct report *report, uint32_t variant, struct strlist *out)
{
    for (size_t host = 0; host < report->data->hosts.count; host++) {
        const struct data_state *state = report->hosts[host].variants[variant].state;

        for (size_t i = 0; state && i < state->proofs.count; i++) {
            const struct proof *proof = &state->proofs.items[i];
            const bool is_named = text_equal(proof->subject, report_variant(report, variant));
            SCOPED(mem_free)
            char *setting = text_format("%s %s", is_named ? "" : proof->subject, proof->wanted);

            strlist_intern(out, text_trim(setting));
        }
    }
}

static void list_shared_settings(const struct report *report, struct strlist *out)
{
    list_settings(report, 0, out);
    for (uint32_t v = 1; v < report->data->variants.count; v++) {
        SCOPED(strlist_release) struct strlist own = {0};
        struct strlist both = {0};

        list_settings(report, v, &own);
        for (size_t i = 0; i < own.count; i++) {
            if (strlist_find(out, own.items[i], NULL))
                strlist_add(&both, own.items[i]);
        }
        strlist_release(out);
        *out = both;
    }
}

/* "fast (pti off, verified)" */
static void describe_variant(struct strlist *out, const struct report *report, uint32_t variant,
                             const struct strlist *shared)
{
    SCOPED(strlist_release) struct strlist all = {0}, settings = {0};
    const bool is_verified = report_variant_verified(report, variant);

    list_settings(report, variant, &all);
    for (size_t i = 0; i < all.count; i++) {
        if (!strlist_find(shared, all.items[i], NULL))
            strlist_add(&settings, all.items[i]);
    }
    if (all.count || !is_verified)
        strlist_add(&settings, is_verified ? "verified" : "state unverified");
    SCOPED(mem_free) char *list = name_list(&settings, 0, ", ");
    strlist_addf(out, *list ? "%s (%s)" : "%s%s", report_variant(report, variant), list);
}

void section_context(struct page *page)
{
    const struct report *report = page->report;
    const struct dataset *data = report->data;
    SCOPED(strlist_release) struct strlist variants = {0};
    SCOPED(strlist_release) struct strlist works = {0}, shared = {0};

    list_shared_settings(report, &shared);
    for (uint32_t v = 0; v < data->variants.count && v < MOST_NAMED; v++)
        describe_variant(&variants, report, v, &shared);
    for (size_t i = 0; i < data->cases.count && works.count < MOST_NAMED; i++) {
        if (*name_work(&data->cases.items[i]))
            strlist_intern(&works, name_work(&data->cases.items[i]));
    }
    SCOPED(mem_free) char *who = name_list(&variants, data->variants.count, ", ");
    SCOPED(mem_free) char *what = name_list(&works, 0, "; ");
    SCOPED(mem_free) char *with = name_list(&shared, 0, ", ");
    page_prose(page, PROSE_PLAIN, "Compared: %s%s%s%s%s.", who, *what ? ", on " : "", what,
               *with ? ", with " : "", with);
    for (uint32_t h = 0; h < data->hosts.count; h++) {
        SCOPED(buf_release) struct buf machine = {0};

        if (!report->hosts[h].described)
            continue;
        const char *kernel = strmap_get(&report->hosts[h].machine, MACHINE_KERNEL);
        if (kernel && report_host_basis(report, h) == BASIS_INSTRUCTIONS)
            buf_printf(&machine, "QEMU, counting instructions; Linux %s", kernel);
        else
            describe_machine(&machine, &report->hosts[h].machine);
        page_prose(page, PROSE_PLAIN, "%s: %s.",
                   data->hosts.count > 1 ? data->hosts.items[h].name : "Machine",
                   buf_str(&machine));
    }
}

void section_each_case(struct page *page)
{
    const struct report *report = page->report;
    const struct analysis *analysis = &report->analysis;

    /* The answer has given the cost of a lone case. */
    for (size_t i = 0;
         report->data->cases.count > analysis->case_sets.count && i < analysis->comparisons.count;
         i++) {
        const struct comparison *one = &analysis->comparisons.items[i];
        const struct data_series *series = report_series(report, one->variant);
        SCOPED(buf_release) struct buf name = {0};

        if (!one->primary)
            continue;
        if (analysis->case_sets.count == 1)
            name_case(&name, report, analysis->case_sets.items, series->case_index);
        else
            name_case_fully(&name, report, series->case_index);
        if (report->data->variants.count > 2)
            buf_printf(&name, ", %s", report_variant(report, one->variant->variant));
        page_prose(page, PROSE_ITEM, "%s: %s, %s", buf_str(&name),
                   say_result(&series->metric, one).text,
                   name_verdict(&series->metric, &one->judgement));
    }
}
