#include "model/checkpoint.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

#include "base/text.h"

/* Declares `name`, the key that a function's last arguments spell. */
#define SPELL_KEY(name)                        \
    SCOPED(buf_release) struct buf name = {0}; \
    va_list arguments;                         \
    va_start(arguments, key);                  \
    buf_vprintf(&(name), key, arguments);      \
    va_end(arguments)

bool checkpoint_flag(const struct checkpoint *from, const char *key, ...)
{
    SPELL_KEY(name);
    return text_equal(strmap_get(&from->stored, buf_str(&name)), "yes");
}

uint64_t checkpoint_count(const struct checkpoint *from, const char *key, ...)
{
    SPELL_KEY(name);
    const char *text = strmap_get(&from->stored, buf_str(&name));

    return text ? strtoull(text, NULL, 10) : 0;
}

double checkpoint_number(const struct checkpoint *from, const char *key, ...)
{
    SPELL_KEY(name);
    const char *text = strmap_get(&from->stored, buf_str(&name));

    return text ? strtod(text, NULL) : 0;
}

const char *checkpoint_text(const struct checkpoint *from, const char *key, ...)
{
    SPELL_KEY(name);
    return strmap_get(&from->stored, buf_str(&name));
}

void checkpoint_save_flag(struct checkpoint *to, bool value, const char *key, ...)
{
    SPELL_KEY(name);
    strmap_set(&to->stored, buf_str(&name), value ? "yes" : "no");
}

void checkpoint_save_count(struct checkpoint *to, uint64_t value, const char *key, ...)
{
    SPELL_KEY(name);
    strmap_setf(&to->stored, buf_str(&name), "%" PRIu64, value);
}

void checkpoint_save_number(struct checkpoint *to, double value, const char *key, ...)
{
    SPELL_KEY(name);
    strmap_setf(&to->stored, buf_str(&name), "%.17g", value);
}

void checkpoint_save_text(struct checkpoint *to, const char *value, const char *key, ...)
{
    SPELL_KEY(name);
    strmap_set(&to->stored, buf_str(&name), value);
}

void checkpoint_release(struct checkpoint *checkpoint)
{
    strmap_release(&checkpoint->stored);
}
