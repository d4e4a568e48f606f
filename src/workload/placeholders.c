#include "workload/placeholders.h"

#include <string.h>

#include "base/text.h"

/* The pair whose placeholder starts at `at`, or NULL. */
static const struct strpair *placeholder_at(const char *start, const char *at,
                                            const struct strmap *values)
{
    if (*at != '{' || (at > start && at[-1] == '$'))
        return NULL;
    for (size_t i = 0; i < values->count; i++) {
        const char *name = values->items[i].key;

        if (text_starts(at + 1, name) && at[1 + strlen(name)] == '}')
            return &values->items[i];
    }
    return NULL;
}

char *placeholders_in_word(const char *word, const struct strmap *values)
{
    struct buf out = {0};

    for (const char *at = word; *at; at++) {
        const struct strpair *found = placeholder_at(word, at, values);

        if (found) {
            buf_puts(&out, found->value);
            at += strlen(found->key) + 1;
        } else {
            buf_putc(&out, *at);
        }
    }
    return buf_take(&out);
}

/* What can be open at a place in a shell line, besides ' " ` and ( . */
enum {
    IN_ARITHMETIC = 'm',
    IN_CASE = 'c',        /* where ')' ends a pattern */
    IN_ESCAPES = 'e',     /* bash's $'...' */
    IN_DOCUMENT = 'd',    /* a here-document */
    IN_RAW_DOCUMENT = 'r' /* one whose delimiter is quoted */
};

/* Copies a shell line, and follows its quoting. */
struct shell_scan {
    const char *at;
    bool in_word;
    struct buf open;           /* a stack */
    struct strlist delimiters; /* of here-documents, each after its kind and '-' or ' ' */
    size_t documents_ended;
    struct buf out;
};

static char innermost(const struct shell_scan *scan)
{
    return (char)(scan->open.size ? scan->open.data[scan->open.size - 1] : '\0');
}

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

static void copy(struct shell_scan *scan, size_t size)
{
    buf_add(&scan->out, scan->at, size);
    scan->at += size;
}

static void escape_expansions(struct buf *text)
{
    SCOPED(mem_free) char *plain = buf_take(text);

    for (const char *c = plain; *c; c++)
        buf_printf(text, "%s%c", strchr("\\`$", *c) ? "\\" : "", *c);
}

/* An open quote is closed around the value, unless that needs no quoting: inside $((...)) a number
 * must stand bare. Each pair of backquotes around it takes a layer of backslashes away. */
static void add_value(struct shell_scan *scan, const char *value)
{
    const char inner = innermost(scan);
    const char *quote = inner == '"' ? "\"" : inner == '\'' || inner == IN_ESCAPES ? "'" : "";
    SCOPED(buf_release) struct buf quoted = {0}, text = {0};

    text_shell_quote(&quoted, value);
    if (inner == IN_DOCUMENT || inner == IN_RAW_DOCUMENT || text_equal(buf_str(&quoted), value))
        buf_puts(&text, value);
    else
        buf_printf(&text, "%s%s%s%s", quote, buf_str(&quoted), inner == IN_ESCAPES ? "$" : "",
                   quote);
    if (inner == IN_DOCUMENT)
        escape_expansions(&text);
    for (const char *open = buf_str(&scan->open); (open = strchr(open, '`')); open++)
        escape_expansions(&text);
    buf_puts(&scan->out, buf_str(&text));
    scan->in_word = true;
}

/* At "<<". */
static void announce_document(struct shell_scan *scan)
{
    const bool strips_tabs = scan->at[2] == '-';
    SCOPED(buf_release) struct buf word = {0};
    bool is_raw = false;

    copy(scan, strips_tabs ? 3 : 2);
    copy(scan, strspn(scan->at, " \t"));
    for (bool quoted = false; *scan->at && (quoted || !strchr(" \t\n;&|<>()", *scan->at));
         copy(scan, 1)) {
        quoted ^= is_one_of(*scan->at, "'\"");
        if (strchr("'\"\\", *scan->at))
            is_raw = true;
        else
            buf_putc(&word, *scan->at);
    }
    strlist_addf(&scan->delimiters, "%c%c%s", is_raw ? IN_RAW_DOCUMENT : IN_DOCUMENT,
                 strips_tabs ? '-' : ' ', buf_str(&word));
}

/* At the start of a line: enters the next here-document, and leaves it at its delimiter. */
static void follow_documents(struct shell_scan *scan)
{
    if (scan->documents_ended == scan->delimiters.count)
        return;

    const char *entry = scan->delimiters.items[scan->documents_ended], *delimiter = entry + 2;
    const char *line = scan->at + (entry[1] == '-' ? strspn(scan->at, "\t") : 0);
    const size_t size = strcspn(line, "\n");

    if (!strchr(buf_str(&scan->open), entry[0]))
        buf_putc(&scan->open, entry[0]);
    if (size == strlen(delimiter) && text_starts(line, delimiter)) {
        copy(scan, (size_t)(line - scan->at) + size);
        buf_truncate(&scan->open, scan->open.size - 1);
        scan->documents_ended++;
    }
}

static bool at_keyword(const struct shell_scan *scan, const char *word)
{
    size_t before = scan->out.size;

    while (before && is_one_of(scan->out.data[before - 1], " \t"))
        before--;
    return (!before || strchr("\n;&|({`", scan->out.data[before - 1])) &&
           text_starts(scan->at, word) && strchr(" \t\n;&|)`", scan->at[strlen(word)]);
}

static void enter(struct shell_scan *scan, char construct, size_t size)
{
    buf_putc(&scan->open, construct);
    copy(scan, size);
}

static void leave(struct shell_scan *scan, size_t size)
{
    buf_truncate(&scan->open, scan->open.size - 1);
    copy(scan, size);
}

/* Outside quotes and here-documents. */
static void scan_code(struct shell_scan *scan, bool starts_word)
{
    const char *at = scan->at;
    const bool computes = strchr(buf_str(&scan->open), IN_ARITHMETIC) != NULL;

    if (*at == '#' && starts_word && !computes)
        copy(scan, strcspn(at, innermost(scan) == '`' ? "`\n" : "\n"));
    else if (text_starts(at, "<<<"))
        copy(scan, 3);
    else if (text_starts(at, "<<") && !computes)
        announce_document(scan);
    else if (text_starts(at, "$'"))
        enter(scan, IN_ESCAPES, 2);
    else if (at_keyword(scan, "case"))
        enter(scan, IN_CASE, strlen("case"));
    else if (innermost(scan) == IN_CASE && at_keyword(scan, "esac"))
        leave(scan, strlen("esac"));
    else if (strchr("'\"`(", *at))
        enter(scan, *at, 1);
    else
        copy(scan, 1);
}

static void scan_next(struct shell_scan *scan)
{
    const char *at = scan->at, inner = innermost(scan);
    const bool is_literal = inner == '\'' || inner == IN_RAW_DOCUMENT;
    const bool expands = !is_literal && inner != IN_ESCAPES;
    const bool is_quoted = inner == '"' || inner == '\'' || inner == IN_ESCAPES;
    const bool starts_word = !scan->in_word;
    const int closer = inner == '(' ? ')' : inner == IN_ESCAPES ? '\'' : inner;

    scan->in_word = is_quoted || !strchr(" \t\n;&|(<>", *at);
    if (*at == '\\' && at[1] && !is_literal) {
        scan->in_word = at[1] != '\n' || !starts_word;
        copy(scan, 2);
    } else if (*at == '\n' && !is_quoted) {
        copy(scan, 1);
        follow_documents(scan);
    } else if (inner == IN_ARITHMETIC && text_starts(at, "))")) {
        leave(scan, 2);
    } else if (*at == closer && strchr("'\"`)", *at)) {
        leave(scan, 1);
    } else if (expands && text_starts(at, "$((")) {
        enter(scan, IN_ARITHMETIC, 3);
    } else if (expands && (*at == '`' || text_starts(at, "$("))) {
        enter(scan, *at == '`' ? '`' : '(', *at == '`' ? 1 : 2);
        scan->in_word = false;
    } else if (expands && inner != '"' && inner != IN_DOCUMENT) {
        scan_code(scan, starts_word);
    } else {
        copy(scan, 1);
    }
}

char *placeholders_in_shell_line(const char *line, const struct strmap *values)
{
    struct shell_scan scan = {.at = line};

    while (*scan.at) {
        const struct strpair *found = placeholder_at(line, scan.at, values);

        if (found) {
            add_value(&scan, found->value);
            scan.at += strlen(found->key) + 2;
        } else {
            scan_next(&scan);
        }
    }
    buf_release(&scan.open);
    strlist_release(&scan.delimiters);
    return buf_take(&scan.out);
}

static bool is_shell(const char *program)
{
    static const char *const shells[] = {"sh", "bash", "dash", "ash", "ksh", "zsh"};
    const char *slash = strrchr(program, '/');

    for (size_t i = 0; i < COUNT_OF(shells); i++) {
        if (text_equal(slash ? slash + 1 : program, shells[i]))
            return true;
    }
    return false;
}

/* The word after "sh -c", "bash -ec" or "bash -o pipefail -c", wherever in the command it is. */
static bool is_script(const struct strlist *command, size_t index)
{
    bool has_c = false;

    while (index > 0) {
        const char *word = command->items[index - 1];
        const char *before = index > 1 ? command->items[index - 2] : "";

        if (is_one_of(*word, "-+"))
            has_c |= word[1] != '-' && strchr(word, 'c');
        else if (!is_one_of(*before, "-+") || before[1] == '-' || !text_ends(before, "o"))
            break;
        index--;
    }
    return has_c && index > 0 && is_shell(command->items[index - 1]);
}

void placeholders_in_command(const struct strlist *command, const struct strmap *values,
                             struct strlist *out)
{
    for (size_t i = 0; i < command->count; i++) {
        SCOPED(mem_free)
        char *word = is_script(command, i) ? placeholders_in_shell_line(command->items[i], values)
                                           : placeholders_in_word(command->items[i], values);

        strlist_add(out, word);
    }
}

static bool is_expanded(char *(*expand)(const char *, const struct strmap *), const char *text,
                        const char *name)
{
    SCOPED(strmap_release) struct strmap values = {0};

    strmap_set(&values, name, "0");
    SCOPED(mem_free) char *expanded = text ? expand(text, &values) : NULL;
    return !text_equal(expanded, text);
}

bool placeholder_is_in_word(const char *word, const char *name)
{
    return is_expanded(placeholders_in_word, word, name);
}

bool placeholder_is_in_shell_line(const char *line, const char *name)
{
    return is_expanded(placeholders_in_shell_line, line, name);
}

bool placeholder_is_in_command(const struct strlist *command, const char *name)
{
    for (size_t i = 0; i < command->count; i++) {
        if (is_script(command, i) ? placeholder_is_in_shell_line(command->items[i], name)
                                  : placeholder_is_in_word(command->items[i], name))
            return true;
    }
    return false;
}
