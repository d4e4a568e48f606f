/* The Phoronix Test Suite: a result's composite.xml, and what result-file-to-csv makes of it. Each
 * system is a variant. Only the XML has the single runs. */
#include <expat.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "reader/bounds.h"
#include "reader/index.h"
#include "reader/patterns/fields.h"
#include "reader/patterns/result.h"
#include "reader/prefix.h"

struct file {
    struct sink *sink;
    struct error *err;
    bool ok;
    size_t line;
    struct index titles;
    char *test; /* the one being read; NULL if it is no benchmark */
    enum better better;
    /* Of XML: */
    struct strmap result, entry; /* the texts of the elements in these two */
    struct buf text;
    bool in_entry, is_named;
};

/* Two versions of a test may have one title, and are not repeats. */
static void begin_test(struct file *file, const char *title, const char *proportion)
{
    text_assign(&file->test, NULL);
    file->better = strcasecmp(proportion, "HIB") == 0 ? BETTER_HIGHER : BETTER_LOWER;
    if (file->better == BETTER_LOWER && strcasecmp(proportion, "LIB") != 0) {
        SCOPED(mem_free)
        char *message = text_format("'%s' is left out: it has no direction", title);

        file->sink->warn(file->sink, "skipped-row", message);
        return;
    }
    file->test = text_copy(title);
    for (uint32_t before = file->titles.count, copy = 2;
         index_intern_text(&file->titles, file->test) != before && copy < MOST_VARIANTS; copy++) {
        text_assign(&file->test, NULL);
        file->test = text_format("%s #%u", title, copy);
    }
}

static void add_value(struct file *file, const char *system, const char *value)
{
    SCOPED(result_release) struct result result = result_start("phoronix", file->line, file->sink);
    const struct metric metric = {"result", "", file->better, .primary = true};

    if (!file->ok || !file->test)
        return;
    result.run.label = *system ? system : NULL;
    result.run.label_kind = "variant";
    strmap_set(&result.run.params, "test", file->test);
    result_add(&result, &metric, value, "");
    file->ok = result_finish(&result, file->err);
}

static const char *text_in(const struct strmap *elements, const char *name)
{
    const char *text = strmap_get(elements, name);

    return text ? text : "";
}

/* Sensors' readings and the suite's own means are results too, but have no test's identifier. */
static void name_result(struct file *file)
{
    const struct strmap *result = &file->result;
    const char *description = text_in(result, "Description"),
               *shown = text_in(result, "DisplayFormat");
    SCOPED(mem_free)
    char *title = text_format("%s%s%s (%s)", text_in(result, "Title"), *description ? " - " : "",
                              description, text_in(result, "Scale"));

    text_assign(&file->test, NULL);
    if (!text_equal(strmap_get(result, "Identifier"), "") &&
        (!*shown || text_equal(shown, "BAR_GRAPH")))
        begin_test(file, title, text_in(result, "Proportion"));
    file->is_named = true;
}

static void read_entry(struct file *file)
{
    SCOPED(strlist_release) struct strlist values = {0};

    if (!file->is_named)
        name_result(file);
    strlist_split(&values, text_in(&file->entry, "RawString"), ":");
    if (values.count == 0)
        strlist_split(&values, text_in(&file->entry, "Value"), ":");
    if (values.count == 0 && file->test) {
        SCOPED(mem_free)
        char *why = text_format("%s failed on %s", file->test, text_in(&file->entry, "Identifier"));

        file->sink->reject(file->sink, file->line, why);
    }
    for (size_t i = 0; i < values.count; i++)
        add_value(file, text_in(&file->entry, "Identifier"), values.items[i]);
}

static void open_element(void *context, const char *name, const char **attributes)
{
    struct file *file = context;

    (void)attributes;
    buf_truncate(&file->text, 0);
    if (text_equal(name, "Result")) {
        strmap_release(&file->result);
        file->is_named = false;
    } else if (text_equal(name, "Entry")) {
        strmap_release(&file->entry);
        file->in_entry = true;
    }
}

static void add_text(void *context, const char *text, int size)
{
    struct file *file = context;

    if (file->text.size < MOST_LINE_BYTES)
        buf_add(&file->text, text, (size_t)size);
}

static void close_element(void *context, const char *name)
{
    struct file *file = context;
    struct strmap *elements = file->in_entry ? &file->entry : &file->result;

    if (text_equal(name, "Entry")) {
        read_entry(file);
        file->in_entry = false;
    } else if (elements->count < MOST_COLUMNS) {
        strmap_set(elements, name, file->text.size ? text_trim(file->text.data) : "");
    }
    buf_truncate(&file->text, 0);
}

static void read_xml(struct file *file, struct lines *lines, const char *content)
{
    XML_Parser parser = XML_ParserCreate("UTF-8");
    bool is_sound = parser != NULL;

    XML_SetUserData(parser, file);
    XML_SetElementHandler(parser, open_element, close_element);
    XML_SetCharacterDataHandler(parser, add_text);
    for (; file->ok && is_sound && content; content = prefix_next_content(lines)) {
        file->line = lines->number;
        is_sound = XML_Parse(parser, content, (int)strlen(content), false) &&
                   XML_Parse(parser, "\n", 1, false);
    }
    if (file->ok && !(is_sound && XML_Parse(parser, "", 0, true)))
        file->ok = error_set(file->err, ERROR_USAGE, "line %zu: malformed or unfinished XML: %s",
                             file->line, XML_ErrorString(XML_GetErrorCode(parser)));
    XML_ParserFree(parser);
}

/* The systems are named on the line before the first test. Above that is their hardware. */
static void read_csv(struct file *file, struct lines *lines)
{
    SCOPED(strlist_release) struct strlist systems = {0};

    for (const char *content; file->ok && (content = prefix_next_line(lines));) {
        SCOPED(strlist_release) struct strlist cells = {0};

        file->line = lines->number;
        fields_split(&cells, content, fields_separator(content));

        const char *proportion = fields_at(&cells, 1);
        if (file->titles.count == 0 && strcasecmp(proportion, "HIB") != 0 &&
            strcasecmp(proportion, "LIB") != 0) {
            if (cells.count > 2 &&
                (!*cells.items[0] || *fields_at(&systems, 0) || !systems.count)) {
                strlist_release(&systems);
                strlist_extend(&systems, &cells);
            }
        } else if (cells.count > 2 && *cells.items[0]) {
            if (cells.count > systems.count)
                file->ok = error_set(
                    file->err, ERROR_USAGE,
                    "line %zu has more values than there are systems named above it", file->line);
            begin_test(file, cells.items[0], proportion);
            for (size_t i = 2; i < cells.count; i++) {
                if (*cells.items[i])
                    add_value(file, fields_at(&systems, i), cells.items[i]);
            }
        }
    }
}

static bool read_phoronix(struct lines *lines, struct sink *sink, struct error *err)
{
    struct file file = {.sink = sink, .err = err, .ok = true};
    const char *content;

    while ((content = prefix_next_content(lines)) && !strstr(content, "<PhoronixTestSuite"))
        continue;
    if (content) {
        read_xml(&file, lines, strstr(content, "<PhoronixTestSuite"));
    } else {
        lines_rewind(lines);
        read_csv(&file, lines);
    }
    index_release(&file.titles);
    mem_free(&file.test);
    strmap_release(&file.result);
    strmap_release(&file.entry);
    buf_release(&file.text);
    return file.ok;
}

const struct format format_phoronix = {
    "phoronix",
    .read = read_phoronix,
    .marks = PATTERNS("{*}phoronixtestsuite>", "{*}),hib,", "{*}),lib,", "{*} - {*},hib,",
                      "{*} - {*},lib,"),
    .holds_variants = true,
};
