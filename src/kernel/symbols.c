#include "kernel/symbols.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/strlist.h"
#include "base/text.h"

enum { LONGEST_FUNCTION = 128 << 10 };

/* Lower for the better of an address's names. Those of sections are no functions. */
static size_t demerit(const char *name)
{
    const bool bounds_section =
        *name == '_' &&
        (text_ends(name, "text") || text_ends(name, "_start") || text_ends(name, "_end"));

    if (text_equal(name, FUNCTION_UNKNOWN))
        return 200;
    return bounds_section ? 100 : text_starts(name, "__ia32_") ? 50 : strspn(name, "_");
}

static int by_address(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;

    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    if (demerit(a->name) != demerit(b->name))
        return demerit(a->name) < demerit(b->name) ? 1 : -1;
    return strcmp(b->name, a->name);
}

/* "ffffffff81000000 T name\t[module]" */
static void add_symbol(char *line, struct symbols *out)
{
    char *rest;
    const uint64_t address = strtoull(line, &rest, 16);

    if (!(address >> 63) || strlen(rest) < 4)
        return;
    char *name = rest + 3, *module = strchr(name, '[');
    if (module)
        *strchrnul(++module, ']') = '\0';
    name[1 + strcspn(name + 1, ".\t ")] = '\0';
    const bool is_code =
        strchr("tTwW", rest[1]) && !text_equal(name, "_etext") && !text_equal(name, "_einittext");
    *VEC_ADD(out) = (struct symbol){address,
                                    text_equal(module, "bpf") ? FUNCTION_BPF
                                    : is_code                 ? name
                                                              : FUNCTION_UNKNOWN,
                                    module};
}

/* Of sorted symbols: the last at or before the address, or NULL. */
static const struct symbol *find(const struct symbols *symbols, uint64_t address)
{
    size_t low = 0, high = symbols->count;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;

        if (symbols->items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? &symbols->items[low - 1] : NULL;
}

/* "name 16384 0 - Live 0xffffffffc0000000". Since 6.4 a module is in pieces, and its size can reach
 * into another. */
static void add_module_end(const char *line, const struct symbols *sorted, struct symbols *ends)
{
    SCOPED(strlist_release) struct strlist fields = {0};

    strlist_split(&fields, line, " ");
    if (fields.count < 6)
        return;
    const uint64_t end = strtoull(fields.items[5], NULL, 16) + strtoull(fields.items[1], NULL, 10);
    const struct symbol *last = find(sorted, end);
    if (last && text_equal(last->module, fields.items[0]))
        *VEC_ADD(ends) = (struct symbol){end, FUNCTION_UNKNOWN};
}

/* Both are sorted. Works from the back, so that nothing moves twice. */
static void merge(struct symbols *into, const struct symbols *more)
{
    size_t own = into->count, other = more->count;

    for (size_t i = 0; i < more->count; i++)
        VEC_ADD(into);
    for (size_t at = into->count; other > 0;) {
        const bool is_own = own && by_address(&into->items[own - 1], &more->items[other - 1]) > 0;

        into->items[--at] = is_own ? into->items[--own] : more->items[--other];
    }
}

void symbols_parse(char *kallsyms, const char *modules, struct symbols *out)
{
    SCOPED(strlist_release) struct strlist lines = {0};
    SCOPED(symbols_release) struct symbols ends = {0};

    *out = (struct symbols){.text = kallsyms};
    while (kallsyms)
        add_symbol(strsep(&kallsyms, "\n"), out);
    if (out->count == 0)
        return;
    strlist_split(&lines, modules, "\n");
    qsort(out->items, out->count, sizeof *out->items, by_address);
    for (size_t i = 0; i < lines.count; i++)
        add_module_end(lines.items[i], out, &ends);
    if (ends.count)
        qsort(ends.items, ends.count, sizeof *ends.items, by_address);
    merge(out, &ends);
}

const char *symbols_function_at(const struct symbols *symbols, uint64_t address)
{
    const struct symbol *symbol = find(symbols, address);

    if (!(address >> 63))
        return FUNCTION_USER;
    return symbol && address - symbol->address < LONGEST_FUNCTION ? symbol->name : FUNCTION_UNKNOWN;
}

void symbols_release(struct symbols *symbols)
{
    free(symbols->items);
    free(symbols->text);
    *symbols = (struct symbols){0};
}
