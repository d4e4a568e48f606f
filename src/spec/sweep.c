#include "spec/sweep.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static bool add_value(struct sweep *sweep, struct buf *text, struct error *err)
{
    SCOPED(mem_free) char *taken = buf_take(text);
    const char *value = text_trim(taken);

    if (!*value)
        return error_set(err, ERROR_USAGE, "'%s' has an empty value", sweep->name);
    if (strlist_find(&sweep->values, value, NULL))
        return error_set(err, ERROR_USAGE, "'%s' has the value '%s' twice", sweep->name, value);
    if (sweep->values.count == SWEEP_MOST_VALUES)
        return error_set(err, ERROR_USAGE, "'%s' has more values than the limit of %d cases",
                         sweep->name, SWEEP_MOST_VALUES);
    strlist_add(&sweep->values, value);
    return true;
}

bool sweep_parse(const char *text, struct sweep *out, struct error *err)
{
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    const size_t size = strspn(text, letters);
    SCOPED(buf_release) struct buf value = {0};

    if (size == 0 || text[size] != '=')
        return error_set(err, ERROR_USAGE,
                         "'%s' is not of the form NAME=V1,V2, with a name of letters, digits, "
                         "'-' and '_'",
                         text);
    out->name = text_copy_n(text, size);
    for (const char *at = text + size + 1; *at; at++) {
        if (at[0] == '\\' && (at[1] == ',' || at[1] == '\\'))
            buf_putc(&value, *++at);
        else if (*at != ',')
            buf_putc(&value, *at);
        else if (!add_value(out, &value, err))
            return false;
    }
    return add_value(out, &value, err);
}

void sweep_write(struct buf *out, const struct sweep *sweep)
{
    buf_printf(out, "%s=", sweep->name);
    for (size_t i = 0; i < sweep->values.count; i++) {
        if (i > 0)
            buf_putc(out, ',');
        for (const char *at = sweep->values.items[i]; *at; at++) {
            if (*at == ',' || *at == '\\')
                buf_putc(out, '\\');
            buf_putc(out, *at);
        }
    }
}

void sweep_release(struct sweep *sweep)
{
    free(sweep->name);
    strlist_release(&sweep->values);
    *sweep = (struct sweep){0};
}

const struct param_def *param_find(const struct workload_ops *ops, const char *name)
{
    for (size_t i = 0; i < ops->param_count; i++) {
        if (text_equal(ops->params[i].name, name))
            return &ops->params[i];
    }
    return NULL;
}
