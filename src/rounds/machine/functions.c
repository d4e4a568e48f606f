#include "rounds/machine/functions.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "link/files.h"

enum { MOST_BYTES = 256 << 20 };

struct named_hit {
    const char *name;
    double amount;
};

/* Symbols move with each boot, and come and go with modules. */
static bool read_symbols(struct connection *connection, struct error *err)
{
    SCOPED(buf_release) struct buf modules = {0}, kallsyms = {0}, stamp = {0};
    SCOPED(strlist_release) struct strlist lines = {0};
    struct error has_none;

    link_read(connection->link, "/proc/modules", MOST_BYTES, &modules, &has_none);
    strlist_split(&lines, buf_str(&modules), "\n");
    buf_puts(&stamp, link_facts(connection->link)->boot_id);
    for (size_t i = 0; i < lines.count; i++)
        buf_printf(&stamp, " %.*s", (int)strcspn(lines.items[i], " "), lines.items[i]);
    if (text_equal(buf_str(&stamp), connection->symbols_stamp))
        return true;
    if (!link_read(connection->link, "/proc/kallsyms", MOST_BYTES, &kallsyms, err))
        return error_wrap(err, "--profile needs a kernel with CONFIG_KALLSYMS");
    symbols_release(&connection->symbols);
    symbols_parse(buf_take(&kallsyms), buf_str(&modules), &connection->symbols);
    if (connection->symbols.count == 0)
        return error_set(err, ERROR_FAILED,
                         "--profile needs the addresses in /proc/kallsyms, which the kernel hides; "
                         "run as root, with kernel.kptr_restrict below 2");
    text_assign(&connection->symbols_stamp, buf_str(&stamp));
    return true;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct named_hit *)a)->name, ((const struct named_hit *)b)->name);
}

bool functions_record(struct connection *connection, const struct hits *hits, double units,
                      const char *unit, struct readings *out, struct error *err)
{
    const size_t count = hits->count + 1;
    SCOPED(mem_free) struct named_hit *named = mem_new(count, sizeof *named);
    double sum = 0;

    if (!read_symbols(connection, err))
        return false;
    for (size_t i = 0; i < hits->count; i++)
        named[i] =
            (struct named_hit){symbols_function_at(&connection->symbols, hits->items[i].address),
                               hits->items[i].amount};
    named[hits->count].name = FUNCTION_USER;
    qsort(named, count, sizeof *named, by_name);
    for (size_t i = 0; i < count; i++) {
        sum += named[i].amount;
        if (i + 1 < count && by_name(&named[i], &named[i + 1]) == 0)
            continue;
        SCOPED(mem_free) char *name = text_format(METRIC_FUNCTION "%s", named[i].name);
        readings_add(out, &(struct metric){.name = name, .unit = unit, .can_be_zero = true},
                     sum / units);
        sum = 0;
    }
    return true;
}
