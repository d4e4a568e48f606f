#include <ctype.h>

#include "base/text.h"
#include "cli/console.h"
#include "cli/status_view.h"

/* "Command line" becomes "command_line". */
static json_t *json_labelled(const struct strmap *lines)
{
    json_t *object = json_object();

    for (size_t i = 0; i < lines->count; i++) {
        SCOPED(mem_free) char *key = text_copy(lines->items[i].key);

        for (char *c = key; *c; c++)
            *c = (char)(*c == ' ' ? '_' : tolower((unsigned char)*c));
        json_object_set_new(object, key, json_of_text(lines->items[i].value));
    }
    return object;
}

static json_t *json_vulnerabilities(const struct machine_state *state)
{
    json_t *object = json_object();

    for (size_t i = 0; i < state->vulnerabilities.count; i++) {
        const struct vulnerability *file = &state->vulnerabilities.items[i];
        SCOPED(buf_release) struct buf key = {0};

        text_printable(&key, file->name, false);
        json_object_set_new(object, buf_str(&key),
                            json_pack("{ss so sb}", "status", exposure_name(file->status), "raw",
                                      json_of_text(file->raw), "recognised", file->recognised));
    }
    return object;
}

static json_t *json_mitigations(const struct machine_state *state)
{
    json_t *object = json_object();

    for (size_t i = 0; i < state->findings.count; i++) {
        const struct finding *finding = &state->findings.items[i];

        json_object_set_new(
            object, finding->row->id,
            json_pack("{ss so so ss sb sb ss?}", "state", state_name(finding->state), "evidence",
                      json_of_text(finding->evidence), "mode", json_of_text(finding->mode),
                      "status", exposure_name(finding->exposure), "inferred", finding->inferred,
                      "idle", finding->idle, "covered_by", finding->covered_by));
    }
    return object;
}

json_t *status_json(const struct status_view *view)
{
    return json_pack("{si so so so so so}", "schema", 1, "machine", json_labelled(&view->machine),
                     "noise", json_labelled(&view->noise), "vulnerabilities",
                     json_vulnerabilities(&view->state), "mitigations",
                     json_mitigations(&view->state), "warnings", json_of_notes(&view->notes));
}

json_t *status_json_differences(const struct differences *differences)
{
    json_t *list = json_array();

    for (size_t i = 0; i < differences->count; i++) {
        const struct difference *difference = &differences->items[i];

        json_array_append_new(
            list, json_pack("{ss so so so sb}", "kind", difference_kind_name(difference->kind),
                            "subject", json_of_text(difference->subject), "this",
                            json_of_text(difference->before), "other",
                            json_of_text(difference->after), "uncertain", difference->uncertain));
    }
    return list;
}
