#include "spec/suite.h"

#include "base/text.h"

static const struct member {
    const char *workload;
    const char *params;  /* with spaces between */
    bool needs_hardware; /* emulated, one trial would take many minutes */
} review[] = {
    {"probes", ""}, {"hackbench", ""}, {"fio", "rw=randread"},         {"net", ""},
    {"redis", ""},  {"http", ""},      {"kbuild", "goal=init/", true},
};

static bool names(const struct sections *workloads, const char *name)
{
    for (size_t i = 0; i < workloads->count; i++) {
        if (text_equal(section_name(&workloads->items[i]), name))
            return true;
    }
    return false;
}

/* What the user gave to all workloads beats the suite's own parameters. */
static bool add_member(const struct member *member, struct request *out, struct error *err)
{
    SCOPED(strlist_release) struct strlist params = {0};
    struct sections *workloads = &out->workloads;
    bool ok = request_add(out, "workload", member->workload, err);

    strlist_split(&params, member->params, " ");
    for (size_t i = 0; ok && i < params.count; i++)
        ok = request_add(out, "param", params.items[i], err);
    if (ok)
        args_yield(&workloads->items[workloads->count - 1], &workloads->common);
    return ok;
}

bool suite_expand(const struct request *request, const struct spec *spec, struct request *out,
                  struct error *err)
{
    const bool is_emulated = spec->target.accel != ACCEL_KVM;
    bool ok = true;

    args_override(&out->workloads.common, &request->workloads.common);
    for (size_t i = 0; i < request->workloads.count; i++)
        args_override(VEC_ADD(&out->workloads), &request->workloads.items[i]);
    for (size_t i = 0; ok && args_find(&request->general, "suite") && i < COUNT_OF(review); i++) {
        if (!names(&request->workloads, review[i].workload) &&
            !(review[i].needs_hardware && is_emulated))
            ok = add_member(&review[i], out, err);
    }
    return ok;
}
