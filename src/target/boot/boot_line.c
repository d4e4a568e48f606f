#include "target/boot/boot_line.h"

#include <string.h>

#include "base/text.h"
#include "kernel/cmdline.h"

static bool is_from_loader(const char *word)
{
    return text_starts(word, "BOOT_IMAGE=") || text_starts(word, "initrd=");
}

static bool is_our_mark(const char *word)
{
    return text_starts(word, "ktoll.boot=") || text_starts(word, "ktoll.variant=") ||
           text_starts(word, "ktoll.stuck=");
}

char *boot_line_extend(const char *usual, const char *more)
{
    return boot_line_change(usual, NULL, more);
}

char *boot_line_change(const char *usual, const struct strlist *dropped, const char *more)
{
    SCOPED(cmdline_release) struct cmdline found = {0}, line = {0};

    cmdline_add(&found, usual);
    for (size_t i = 0; i < found.kernel.count; i++) {
        SCOPED(mem_free) char *word = cmdline_unquoted(found.kernel.items[i]);

        if (!is_from_loader(word) && !is_our_mark(word) &&
            !(dropped && cmdline_contains(dropped, word)))
            strlist_add(&line.kernel, found.kernel.items[i]);
    }
    for (size_t i = 0; i < found.init.count; i++) {
        if (!is_from_loader(found.init.items[i]))
            strlist_add(&line.init, found.init.items[i]);
    }
    cmdline_add(&line, more);
    return cmdline_join(&line);
}

static bool has_word(const struct strlist *words, const char *word)
{
    SCOPED(mem_free) char *plain = cmdline_unquoted(word);

    for (size_t i = 0; i < words->count; i++) {
        SCOPED(mem_free) char *other = cmdline_unquoted(words->items[i]);

        if (text_equal(plain, other))
            return true;
    }
    return false;
}

/* Of a parameter given twice the later value holds, so there the order counts. */
static bool is_overridden(const char *word, const char *wanted, const char *seen)
{
    SCOPED(mem_free) char *name = cmdline_unquoted(word);
    char *equals = strchr(name, '=');

    if (!equals)
        return false;
    *equals = '\0';
    SCOPED(mem_free) char *wanted_value = cmdline_value(wanted, name);
    SCOPED(mem_free) char *seen_value = cmdline_value(seen, name);
    return text_equal(equals + 1, wanted_value) && !text_equal(wanted_value, seen_value);
}

static void add_absent(const struct strlist *words, const struct strlist *from, struct strlist *out)
{
    for (size_t i = 0; i < words->count; i++) {
        if (!is_from_loader(words->items[i]) && !has_word(from, words->items[i]))
            strlist_intern(out, words->items[i]);
    }
}

void boot_line_compare(const char *wanted, const char *seen, struct strlist *add,
                       struct strlist *remove)
{
    SCOPED(cmdline_release) struct cmdline goal = {0}, now = {0};

    cmdline_add(&goal, wanted);
    cmdline_add(&now, seen);
    add_absent(&goal.kernel, &now.kernel, add);
    add_absent(&now.kernel, &goal.kernel, remove);
    add_absent(&goal.init, &now.init, add);
    add_absent(&now.init, &goal.init, remove);
    if (add->count > 0 || remove->count > 0)
        return;
    for (size_t i = 0; i < goal.kernel.count; i++) {
        const char *word = goal.kernel.items[i];

        if (!is_from_loader(word) && is_overridden(word, wanted, seen))
            strlist_intern(add, word);
    }
}

bool boot_line_same(const char *a, const char *b)
{
    SCOPED(strlist_release) struct strlist add = {0};
    SCOPED(strlist_release) struct strlist remove = {0};

    boot_line_compare(a, b, &add, &remove);
    return add.count == 0 && remove.count == 0;
}
