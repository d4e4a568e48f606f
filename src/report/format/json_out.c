#include "report/format/json_out.h"

#include <math.h>

#include "base/text.h"

json_t *json_out_text(const char *text)
{
    SCOPED(buf_release) struct buf printable = {0};
    json_t *value = text ? json_string(text) : json_null();

    if (value)
        return value;
    text_printable(&printable, text, true);
    return json_string(buf_str(&printable));
}

json_t *json_out_number(double value)
{
    /* Rounded to 15 digits, the very largest doubles would overflow when read. */
    return fabs(value) < 1e308 ? json_real(value + 0.0) : json_null();
}

json_t *json_out_map(const struct strmap *map)
{
    json_t *object = json_object();

    for (size_t i = 0; i < map->count; i++) {
        json_t *key = json_out_text(map->items[i].key);

        json_object_set_new(object, json_string_value(key), json_out_text(map->items[i].value));
        json_decref(key);
    }
    return object;
}

void json_out_estimate(json_t *object, const char *name, const char *ci_name,
                       const struct estimate *estimate)
{
    json_object_set_new(object, name, json_out_number(estimate->defined ? estimate->value : NAN));
    json_object_set_new(object, ci_name,
                        estimate->has_interval ? json_pack("[oo]", json_out_number(estimate->low),
                                                           json_out_number(estimate->high))
                                               : json_null());
}

static int append(const char *bytes, size_t size, void *out)
{
    buf_add(out, bytes, size);
    return 0;
}

static void dump(struct page *page, json_t *value)
{
    json_dump_callback(value, append, page->out,
                       JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    json_decref(value);
    page->last = BLOCK_PROSE;
    page_drain(page);
}

static void add_key(struct page *page, const char *key)
{
    buf_printf(page->out, "%s\n  \"%s\": ", page->last == BLOCK_NONE ? "{" : ",", key);
}

void json_out_member(struct page *page, const char *key, json_t *value)
{
    add_key(page, key);
    dump(page, value);
}

void json_out_open_array(struct page *page, const char *key)
{
    add_key(page, key);
    buf_putc(page->out, '[');
    page->last = BLOCK_HEADING;
}

void json_out_element(struct page *page, json_t *value)
{
    buf_puts(page->out, page->last == BLOCK_HEADING ? "\n    " : ",\n    ");
    dump(page, value);
}

void json_out_close_array(struct page *page)
{
    buf_puts(page->out, page->last == BLOCK_HEADING ? "]" : "\n  ]");
    page->last = BLOCK_PROSE;
}

void json_out_finish(struct page *page)
{
    buf_puts(page->out, "\n}\n");
}
