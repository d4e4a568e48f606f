#include "kernel/cmdline.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

void cmdline_tokens(const char *text, struct strlist *words)
{
    while (text && *text) {
        size_t size = 0;

        for (bool quoted = false; text[size] && (quoted || !isspace((unsigned char)text[size]));
             size++)
            quoted ^= text[size] == '"';
        if (size > 0)
            strlist_addf(words, "%.*s", (int)size, text);
        text += size + (text[size] != '\0');
    }
}

char *cmdline_unquoted(const char *word)
{
    struct buf plain = {0};

    for (; *word; word++) {
        if (*word != '"')
            buf_putc(&plain, *word);
    }
    return buf_take(&plain);
}

void cmdline_add(struct cmdline *line, const char *text)
{
    SCOPED(strlist_release) struct strlist words = {0};
    struct strlist *half = &line->kernel;

    cmdline_tokens(text, &words);
    for (size_t i = 0; i < words.count; i++) {
        if (half == &line->kernel && text_equal(words.items[i], "--"))
            half = &line->init;
        else
            strlist_add(half, words.items[i]);
    }
}

char *cmdline_join(const struct cmdline *line)
{
    struct buf text = {0};

    strlist_join(&text, &line->kernel, " ");
    buf_puts(&text, line->init.count ? " -- " : "");
    strlist_join(&text, &line->init, " ");
    return buf_take(&text);
}

void cmdline_release(struct cmdline *line)
{
    strlist_release(&line->kernel);
    strlist_release(&line->init);
}

void cmdline_split(const char *text, struct strlist *words)
{
    SCOPED(cmdline_release) struct cmdline line = {0};

    cmdline_add(&line, text);
    for (size_t i = 0; i < line.kernel.count; i++) {
        SCOPED(mem_free) char *word = cmdline_unquoted(line.kernel.items[i]);

        if (*word)
            strlist_add(words, word);
    }
}

char *cmdline_value(const char *text, const char *name)
{
    SCOPED(strlist_release) struct strlist words = {0};

    cmdline_split(text, &words);
    for (size_t i = words.count; i-- > 0;) {
        const char *equals = strchr(words.items[i], '=');

        if (cmdline_same_name(words.items[i], name))
            return text_copy(equals ? equals + 1 : "");
    }
    return NULL;
}

bool cmdline_same_name(const char *a, const char *b)
{
    const size_t size = strcspn(a, "=");

    if (size != strcspn(b, "="))
        return false;
    for (size_t i = 0; i < size; i++) {
        if (a[i] != b[i] && !(strchr("-_", a[i]) && strchr("-_", b[i])))
            return false;
    }
    return true;
}

bool cmdline_same_word(const char *a, const char *b)
{
    return cmdline_same_name(a, b) && text_equal(strchr(a, '='), strchr(b, '='));
}

bool cmdline_contains(const struct strlist *words, const char *word)
{
    for (size_t i = 0; i < words->count; i++) {
        if (cmdline_same_word(words->items[i], word))
            return true;
    }
    return false;
}
