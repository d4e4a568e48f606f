#include "mitigation/snapshot/cmdline.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "mitigation/snapshot/evidence.h"

void cmdline_split(const char *text, struct strlist *words)
{
    while (*text) {
        SCOPED(buf_release) struct buf word = {0};

        for (bool quoted = false; *text && (quoted || !isspace((unsigned char)*text)); text++) {
            if (*text == '"')
                quoted = !quoted;
            else
                buf_putc(&word, *text);
        }
        if (text_equal(buf_str(&word), "--"))
            return;
        if (word.size)
            strlist_add(words, buf_str(&word));
        text += *text != '\0';
    }
}

bool cmdline_words(const struct snapshot *snapshot, struct strlist *words)
{
    const char *text = evidence_file(snapshot, PATH_CMDLINE);

    if (text)
        cmdline_split(text, words);
    return text != NULL;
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

char *cmdline_value(const struct snapshot *snapshot, const char *name)
{
    SCOPED(strlist_release) struct strlist words = {0};

    cmdline_words(snapshot, &words);
    for (size_t i = words.count; i-- > 0;) {
        const char *equals = strchr(words.items[i], '=');

        if (cmdline_same_name(words.items[i], name))
            return text_copy(equals ? equals + 1 : "");
    }
    return NULL;
}

bool cmdline_has(const struct snapshot *snapshot, const char *word)
{
    SCOPED(mem_free) char *value = cmdline_value(snapshot, word);
    const char *equals = strchr(word, '=');

    return value && (!equals || text_equal(value, equals + 1));
}

bool cmdline_called_unknown(const struct snapshot *snapshot, const char *word)
{
    static const char heading[] = "command line parameters";
    SCOPED(mem_free) char *line = evidence_log_line(snapshot, heading);
    SCOPED(strlist_release) struct strlist listed = {0};

    if (!line)
        return false;
    char *end = strstr(line, "\", will be passed");
    if (end)
        *end = '\0';
    strlist_split(&listed, strstr(line, heading) + strlen(heading), "\" ");
    for (size_t i = 0; i < listed.count; i++) {
        if (cmdline_same_name(listed.items[i], word))
            return true;
    }
    return false;
}
