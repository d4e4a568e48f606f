#include "report/format/json_values.h"

#include <math.h>

#include "base/text.h"

json_t *json_of_text(const char *text)
{
    SCOPED(buf_release) struct buf printable = {0};
    json_t *value = text ? json_string(text) : json_null();

    if (value)
        return value;
    text_printable(&printable, text, true);
    return json_string(buf_str(&printable));
}

json_t *json_of_number(double value)
{
    /* Rounded to 15 digits, the very largest doubles would overflow when read. */
    return fabs(value) < 1e308 ? json_real(value + 0.0) : json_null();
}

json_t *json_of_map(const struct strmap *map)
{
    json_t *object = json_object();

    for (size_t i = 0; i < map->count; i++) {
        json_t *key = json_of_text(map->items[i].key);

        json_object_set_new(object, json_string_value(key), json_of_text(map->items[i].value));
        json_decref(key);
    }
    return object;
}

json_t *json_of_list(const struct strlist *list)
{
    json_t *array = json_array();

    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(array, json_of_text(list->items[i]));
    return array;
}

json_t *json_of_notes(const struct notes *notes)
{
    json_t *array = json_array();

    for (size_t i = 0; i < notes->count; i++)
        json_array_append_new(array, json_pack("{soso}", "code", json_of_text(notes->items[i].code),
                                               "message", json_of_text(notes->items[i].message)));
    return array;
}
