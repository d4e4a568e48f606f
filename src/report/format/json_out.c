#include "report/format/json_out.h"

#include <math.h>

void json_out_estimate(json_t *object, const char *name, const char *ci_name,
                       const struct estimate *estimate)
{
    json_object_set_new(object, name, json_of_number(estimate->defined ? estimate->value : NAN));
    json_object_set_new(object, ci_name,
                        estimate->has_interval ? json_pack("[oo]", json_of_number(estimate->low),
                                                           json_of_number(estimate->high))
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
