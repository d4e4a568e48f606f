#include "base/unknown.h"

#include "base/text.h"

void error_record_slip(struct error *err, const char *what, const char *prefix, const char *word,
                       const char *meant)
{
    error_record(err, ERROR_USAGE, "unknown %s '%s%s'", what, prefix, word);
    if (meant)
        error_add_line(err, "Did you mean '%s%s'?", prefix, meant);
}

void error_record_unknown(struct error *err, const char *what, const char *prefix, const char *word,
                          const struct strlist *known)
{
    enum { FEW = 32 };
    const char *nearest = text_nearest(word, (const char *const *)known->items, known->count);
    SCOPED(buf_release) struct buf list = {0};

    error_record_slip(err, what, prefix, word, nearest);
    for (size_t i = 0; i < known->count; i++)
        buf_printf(&list, "%s%s%s", i ? ", " : "", prefix, known->items[i]);
    if (!nearest && known->count && known->count <= FEW)
        error_add_line(err, "Choose from: %s.", buf_str(&list));
}
