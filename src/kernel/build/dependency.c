#include "kernel/build/dependency.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "kernel/dotconfig.h"

#define PREFIX "CONFIG_"

/* Reads the files that mention one symbol. */
struct scan {
    const char *name; /* without the prefix */
    const struct strmap *config;
    struct strlist blocks; /* the condition of each open if, menu and choice; it may be empty */
    char *entry;           /* the symbol being defined; NULL in a block's own head */
    size_t choice_depth;   /* of the open choice in `blocks`, plus one; or 0 */
    bool is_defined, has_prompt, is_in_choice;
    struct strlist conditions, selectors;
};

static void scan_release(struct scan *scan)
{
    strlist_release(&scan->blocks);
    strlist_release(&scan->conditions);
    strlist_release(&scan->selectors);
    free(scan->entry);
}

static const char *value_of(const struct scan *scan, const char *name)
{
    SCOPED(mem_free) char *symbol = text_format(PREFIX "%s", name);

    return dotconfig_value(scan->config, symbol);
}

static void begin_entry(struct scan *scan, const char *name)
{
    text_assign(&scan->entry, name);
    if (!text_equal(name, scan->name))
        return;
    scan->is_defined = true;
    scan->is_in_choice |= scan->choice_depth > 0;
    for (size_t i = 0; i < scan->blocks.count; i++) {
        if (*scan->blocks.items[i])
            strlist_intern(&scan->conditions, scan->blocks.items[i]);
    }
}

static bool is_one_of(const char *word, const char *list)
{
    SCOPED(mem_free) char *padded = text_format(" %s ", word);

    return strstr(list, padded) != NULL;
}

static void read_statement(struct scan *scan, const char *word, char *rest)
{
    struct strlist *blocks = &scan->blocks;
    const bool is_ours = text_equal(scan->entry, scan->name);

    if (is_one_of(word, " config menuconfig comment ")) {
        begin_entry(scan, rest);
    } else if (is_one_of(word, " if menu choice ")) {
        strlist_add(blocks, text_equal(word, "if") ? rest : "");
        text_assign(&scan->entry, NULL);
        scan->choice_depth = text_equal(word, "choice") ? blocks->count : scan->choice_depth;
    } else if (is_one_of(word, " endif endmenu endchoice ") && blocks->count) {
        scan->choice_depth = scan->choice_depth == blocks->count ? 0 : scan->choice_depth;
        mem_free(&blocks->items[--blocks->count]);
    } else if (text_equal(word, "depends") && text_starts(rest, "on")) {
        if (is_ours) {
            strlist_intern(&scan->conditions, text_trim(rest + 2));
        } else if (!scan->entry && blocks->count) {
            char **block = &blocks->items[blocks->count - 1];
            SCOPED(mem_free)
            char *both = text_format(**block ? "%s && (%s)" : "%s%s", *block, text_trim(rest + 2));

            text_assign(block, both);
        }
    } else if (text_equal(word, "select")) {
        if (scan->entry && text_equal(strsep(&rest, " \t"), scan->name) &&
            !text_equal(value_of(scan, scan->entry), "n"))
            strlist_addf(&scan->selectors, PREFIX "%s", scan->entry);
    } else if (is_ours && is_one_of(word, " bool tristate int hex string prompt ")) {
        const char *visible = strstr(rest, "\" if ");

        scan->has_prompt |= *rest != '\0';
        if (visible)
            strlist_intern(&scan->conditions, visible + strlen("\" if "));
    }
}

static size_t indent_of(const char *line)
{
    size_t column = 0;

    for (; *line == ' ' || *line == '\t'; line++)
        column = *line == '\t' ? column / 8 * 8 + 8 : column + 1;
    return column;
}

static void scan_file(struct scan *scan, const char *path)
{
    SCOPED(buf_release) struct buf text = {0};
    SCOPED(strlist_release) struct strlist lines = {0};
    struct error ignored;
    bool help_follows = false;
    size_t help_indent = 0;

    if (!file_read(path, 8 << 20, &text, &ignored) || !text.size)
        return;
    for (char *joint = text.data; (joint = strstr(joint, "\\\n"));)
        joint[0] = joint[1] = ' ';
    strlist_split(&lines, text.data, "\n");
    strlist_release(&scan->blocks);
    for (size_t i = 0; i < lines.count; i++) {
        const size_t indent = indent_of(lines.items[i]);
        char *rest = text_trim(lines.items[i]), nothing[] = "";

        if (!*rest)
            continue;
        help_indent = help_follows ? indent : indent < help_indent ? 0 : help_indent;
        help_follows = !help_indent && text_equal(rest, "help");
        if (help_indent)
            continue;
        rest[strcspn(rest, "#")] = '\0';
        const char *word = strsep(&rest, " \t");
        read_statement(scan, word, rest ? text_trim(rest) : nothing);
    }
}

static void scan_tree(const struct workspace *workspace, struct scan *scan)
{
    SCOPED(mem_free)
    char *pattern = text_format("^\\s*(config|menuconfig|select)\\s+%s\\b", scan->name);
    SCOPED(mem_free) char *found = NULL;
    SCOPED(strlist_release) struct strlist files = {0};
    struct error none;

    if (repository_git(&workspace->repository, (struct git_place){NULL, workspace->tree}, &found,
                       &none, "grep", "-lE", pattern, "--", ":(glob)**/Kconfig*", NULL))
        strlist_split(&files, found, "\n");
    for (size_t i = 0; i < files.count; i++) {
        SCOPED(mem_free) char *path = text_format("%s/%s", workspace->tree, files.items[i]);

        scan_file(scan, path);
    }
}

bool dependency_is_defined(const struct workspace *workspace, const char *symbol)
{
    SCOPED(scan_release) struct scan scan = {symbol + strlen(PREFIX), &(struct strmap){0}};

    scan_tree(workspace, &scan);
    return scan.is_defined;
}

/* "SLUB [=y] && !KASAN [=n]", as menuconfig writes it. */
static void annotate(struct buf *out, const struct scan *scan, const char *condition)
{
    while (*condition) {
        size_t size = 0;

        while (isalnum((unsigned char)condition[size]) || condition[size] == '_')
            size++;
        SCOPED(mem_free) char *word = text_copy_n(condition, size ? size : 1);
        if (*word != '\t' && (*word != ' ' || !text_ends(buf_str(out), " ")))
            buf_puts(out, word);
        if (isupper((unsigned char)*word))
            buf_printf(out, " [=%s]", value_of(scan, word));
        condition += strlen(word);
    }
}

bool dependency_explain(const struct workspace *workspace, const struct strmap *config,
                        const char *symbol, const char *wanted, struct error *err)
{
    SCOPED(scan_release) struct scan scan = {symbol + strlen(PREFIX), config};
    SCOPED(buf_release) struct buf list = {0};

    scan_tree(workspace, &scan);
    if (!scan.is_defined)
        return error_hint(err, "No Kconfig file of these sources defines it.");
    strlist_join(&list, &scan.selectors, ", ");
    if (list.size && !text_equal(wanted, "y"))
        return error_hint(err, "It is selected by %s.", buf_str(&list));
    if (!scan.has_prompt)
        return error_hint(err, "It has no prompt, so only other options can set it.");
    if (scan.is_in_choice && text_equal(wanted, "n"))
        return error_hint(err, "It is one of a choice: set another of those to y.");
    for (size_t i = 0; i < scan.conditions.count; i++) {
        buf_truncate(&list, 0);
        annotate(&list, &scan, scan.conditions.items[i]);
        error_add_line(err, "It depends on %s", buf_str(&list));
    }
    return error_hint(err, scan.conditions.count
                               ? "Set what it needs with --kconfig, before the first --variant."
                               : "The value may not suit its type or range, or a menu above it may "
                                 "be off.");
}
