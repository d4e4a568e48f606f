#include <string.h>

#include "base/text.h"
#include "mitigation/snapshot/kconfig.h"
#include "mitigation/state/knob.h"
#include "mitigation/state/parameters.h"
#include "mitigation/state/task.h"
#include "mitigation/switch/switches.h"
#include "mitigation/verify/verify.h"

void prove_finding(const struct verification *v, const struct finding *finding, const char *wanted,
                   const char *via, const char *action)
{
    SCOPED(mem_free)
    char *evidence = text_format("%s%s", finding->evidence,
                                 finding->inferred ? "; the kernel does not confirm it" : "");

    proofs_add(v->proofs, finding->row->id, wanted, via, action, evidence,
               finding->state != STATE_UNKNOWN && !finding->inferred);
}

bool refute_finding(const struct verification *v, const struct finding *finding, enum state wanted,
                    const char *cause, struct error *err)
{
    SCOPED(mem_free) char *actual = finding_describe(finding);
    SCOPED(buf_release) struct buf why = {0};

    parameters_explain(v->seen, &v->state, finding, wanted, &why);
    if (finding->state == STATE_OPT_IN)
        buf_printf(&why, "\nIt is on only for processes that ask for it, or inherit it.");
    return error_set(err, ERROR_STATE, "%s is %s despite %s (%s)%s", finding->row->id, actual,
                     cause, finding->evidence, buf_str(&why));
}

/* As the variant's processes will have it; recipe_verify_task sees to it that they do. */
static enum state state_for_processes(const struct verification *v, const struct finding *finding)
{
    const enum process_switch which = finding->row->process_switch;
    const enum switch_position position = v->recipe->switches[which];

    if (finding->state != STATE_OPT_IN)
        return finding->state;
    if (!finding->row->has_process_switch)
        return STATE_OFF;
    if (position != SWITCH_INHERIT)
        return position == SWITCH_ON ? STATE_ON : STATE_OFF;
    return task_effective_state(finding, task_inherited(v->seen, which));
}

static bool verify_state(const struct verification *v, const char *id, const char *wanted,
                         const char *via, const char *action, struct error *err)
{
    const struct finding *finding = state_find(&v->state, id);
    const enum state asked = text_equal(wanted, "on")    ? STATE_ON
                             : text_equal(wanted, "off") ? STATE_OFF
                                                         : STATE_OPT_IN;
    SCOPED(mem_free)
    char *cause =
        text_format("--%s %s=%s", text_equal(via, "expect") ? "expect" : "set", id, wanted);

    if (!finding)
        return error_set(err, ERROR_STATE, "%s cannot hold: this architecture has no %s", cause,
                         id);

    const enum state state =
        asked == STATE_OPT_IN ? finding->state : state_for_processes(v, finding);
    const bool is_set = !text_equal(via, "expect");
    if (finding->row->kind == KIND_VECTOR && finding->fixed)
        return error_set(err, ERROR_STATE, "%s cannot hold: %s", cause, finding->evidence);
    if (state == STATE_UNKNOWN)
        proofs_add(v->proofs, finding->row->id, wanted, via, action, finding->evidence, false);
    /* Whether that leaves the variants any difference is for their contrast to say. */
    else if (state == asked || (is_set && asked == STATE_ON && finding->covered_by))
        prove_finding(v, finding, wanted, via, action);
    else if (v->recipe->goal->as_observed && is_set)
        prove_finding(v, finding, state_name(state), via, action);
    else
        return refute_finding(v, finding, asked, cause, err);
    return true;
}

static bool verify_settings(const struct verification *v, struct error *err)
{
    const struct recipe *recipe = v->recipe;

    for (size_t i = 0; i < recipe->via.count; i++) {
        const char *id = recipe->via.items[i].key, *via = recipe->via.items[i].value;

        if (!text_equal(via, process_switches.name) &&
            !verify_state(v, id, strmap_get(&recipe->settings, id), via,
                          strmap_get(&recipe->actions, id), err))
            return false;
    }
    for (size_t i = 0; i < recipe->watched.count; i++) {
        const struct strpair *pair = &recipe->watched.items[i];
        const struct finding *finding = state_find(&v->state, pair->key);

        if (finding && !text_equal(pair->value, process_switches.name))
            prove_finding(v, finding, state_name(finding->state), pair->value, "");
    }
    return true;
}

/* The knob of a catalogue id is proved under that id. */
static bool belongs_to_an_id(const struct recipe *recipe, const char *path)
{
    const struct strmap *const lists[] = {&recipe->via, &recipe->watched};

    for (size_t l = 0; l < COUNT_OF(lists); l++) {
        for (size_t i = 0; i < lists[l]->count; i++) {
            const struct knob_switch *knob = &catalogue_find(lists[l]->items[i].key)->knob;

            for (size_t p = 0; p < COUNT_OF(knob->paths); p++) {
                if (text_equal(knob->paths[p], path) &&
                    text_equal(lists[l]->items[i].value, knob_switches.name))
                    return true;
            }
        }
    }
    return false;
}

static bool verify_knob(const struct verification *v, const char *path, const char *value,
                        struct error *err)
{
    const char *text = evidence_file(v->seen, path);
    SCOPED(mem_free) char *action = value ? text_format("%s=%s", path, value) : text_copy("");
    SCOPED(mem_free)
    char *evidence =
        text ? text_format("it reads %s", text)
             : text_format("it cannot be read back: %s", evidence_why_not(v->seen, path));
    /* "auto" leaves the choice to the kernel, and reads back as what it chose. */
    const bool open = value && text && text_equal(value, "auto") && !knob_holds(text, value);

    if (value && text && !open && !knob_holds(text, value)) {
        error_record(err, ERROR_STATE, "%s reads '%s' after '%s' was written", path, text, value);
        return error_hint(err, "The kernel may round or refuse that value, or another knob or "
                               "program moved it; give the value as it reads back.");
    }
    if (!belongs_to_an_id(v->recipe, path))
        proofs_add(v->proofs, path,
                   value  ? value
                   : text ? text
                          : "unknown",
                   knob_switches.name, action, evidence, text && !open);
    return true;
}

static bool verify_knobs(const struct verification *v, struct error *err)
{
    const struct strlist *paths = &v->recipe->knob_paths, *values = &v->recipe->knob_values;

    for (size_t i = 0; i < paths->count; i++) {
        if (!verify_knob(v, paths->items[i], i < values->count ? values->items[i] : NULL, err))
            return false;
    }
    return true;
}

static bool same_config_value(const char *actual, const char *wanted)
{
    SCOPED(mem_free) char *quoted = text_format("\"%s\"", wanted);

    return text_equal(actual, wanted) || text_equal(actual, quoted);
}

static bool verify_symbol(const struct verification *v, const char *symbol, const char *wanted,
                          struct error *err)
{
    const char *source = kconfig_source(v->seen);

    if (!source) {
        proofs_add(v->proofs, symbol, wanted, "expect", "",
                   "the kernel's configuration is not known: build it with CONFIG_IKCONFIG_PROC, "
                   "or give --config",
                   false);
        return true;
    }

    SCOPED(mem_free) char *value = kconfig_value(v->seen, symbol + strlen("CONFIG_"));
    SCOPED(mem_free)
    char *evidence = value ? text_format("%s=%s in %s", symbol, value, source)
                           : text_format("%s is not set in %s", symbol, source);
    if (!same_config_value(value ? value : "n", wanted)) {
        error_record(err, ERROR_STATE, "%s despite --expect %s=%s", evidence, symbol, wanted);
        return error_hint(err, "Check the variant's kernel. An option whose dependencies are not "
                               "met is dropped from a .config without a word.");
    }
    proofs_add(v->proofs, symbol, wanted, "expect", "", evidence, true);
    return true;
}

static bool verify_expectations(const struct verification *v, struct error *err)
{
    const struct strmap *expect = &v->recipe->goal->expect;

    for (size_t i = 0; i < expect->count; i++) {
        const char *subject = expect->items[i].key, *wanted = expect->items[i].value;

        if (!(text_starts(subject, "CONFIG_")
                  ? verify_symbol(v, subject, wanted, err)
                  : verify_state(v, subject, wanted, "expect", "", err)))
            return false;
    }
    return true;
}

static bool has_machine_claims(const struct recipe *recipe)
{
    bool claims = recipe->append || recipe->dropped.count || recipe->goal->kernel ||
                  recipe->goal->expect.count || recipe->knob_paths.count;

    for (size_t i = 0; i < recipe->via.count; i++)
        claims |= !text_equal(recipe->via.items[i].value, process_switches.name);
    for (size_t i = 0; i < recipe->watched.count; i++)
        claims |= !text_equal(recipe->watched.items[i].value, process_switches.name);
    return claims;
}

bool recipe_verify_machine(const struct recipe *recipe, const struct snapshot *seen,
                           struct proofs *proofs, struct error *err)
{
    struct verification v = {.recipe = recipe, .seen = seen, .proofs = proofs};

    if (!verify_config(&v, err))
        return false;
    verify_boot_files(&v);
    if (!has_machine_claims(recipe))
        return true;
    state_interpret(seen, &v.state);

    const bool ok = verify_kernel(&v, err) && verify_parameters(&v, err) && verify_knobs(&v, err) &&
                    verify_settings(&v, err) && verify_expectations(&v, err);
    state_release(&v.state);
    return ok;
}

void recipe_note_modes(const struct recipe *recipe, const struct snapshot *seen,
                       struct notes *notes)
{
    for (size_t i = 0; i < recipe->via.count; i++) {
        const char *id = recipe->via.items[i].key, *usual = strmap_get(&recipe->usual_modes, id);
        SCOPED(finding_release) struct finding finding = {0};

        if (!text_equal(recipe->via.items[i].value, boot_switches.name) ||
            wanted_state(&recipe->settings, id) != STATE_ON)
            continue;
        finding_read(seen, catalogue_find(id), &finding);

        SCOPED(mem_free) char *mode = finding_describe(&finding);
        if (finding.idle)
            notes_add(notes, "idle", "%s adds nothing to the cost where it is set on (%s).", id,
                      finding.evidence);
        else if (usual && finding.state == STATE_ON && !text_equal(mode, usual))
            notes_add(notes, "other-mode",
                      "%s is measured as %s. Left alone, this machine has it %s.", id, mode, usual);
    }
}
