#include "cli/console.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "report/format/fold.h"

static const struct option_def format_rows[] = {
    {"format", OPTION_CHOICE, "text|json", "How to print the answer. The default is text."},
};
const struct option_group format_options = {"Output", format_rows, COUNT_OF(format_rows)};

bool console_wants_json(const struct args *args)
{
    return text_equal(args_text(args, "format"), "json");
}

int console_print(const struct buf *text)
{
    struct error err;

    if (fd_write_all(STDOUT_FILENO, buf_str(text), text->size))
        return 0;
    /* The reader has seen enough, as with `| head`. */
    if (errno == EPIPE)
        return ERROR_FAILED;
    error_record_errno(&err, ERROR_FAILED, "cannot write to standard output");
    return console_fail(&err);
}

int console_print_json(json_t *value)
{
    SCOPED(buf_release) struct buf text = {0};
    SCOPED(mem_free) char *dumped = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    struct error err;

    json_decref(value);
    if (!dumped) {
        error_record(&err, ERROR_FAILED, "cannot write the answer as JSON");
        return console_fail(&err);
    }
    buf_printf(&text, "%s\n", dumped);
    return console_print(&text);
}

void console_say(const char *fmt, ...)
{
    SCOPED(buf_release) struct buf line = {0}, safe = {0};
    va_list args;

    va_start(args, fmt);
    buf_vprintf(&line, fmt, args);
    va_end(args);
    text_printable(&safe, buf_str(&line), true);
    buf_putc(&safe, '\n');
    fd_write_all(STDERR_FILENO, safe.data, safe.size);
}

int console_fail(const struct error *err)
{
    console_say("ktoll: %s", err->message);
    return err->kind == ERROR_NONE ? ERROR_FAILED : (int)err->kind;
}

bool console_is_terminal(int fd)
{
    return isatty(fd) && !text_equal(getenv("TERM"), "dumb");
}

bool console_has_colour(void)
{
    const char *refusal = getenv("NO_COLOR");

    return console_is_terminal(STDOUT_FILENO) && !(refusal && *refusal);
}

void console_wrap(struct buf *out, size_t indent, const char *text)
{
    SCOPED(strlist_release) struct strlist words = {0}, lines = {0};
    SCOPED(buf_release) struct buf safe = {0}, spaced = {0};
    const char *last_break = strrchr(buf_str(out), '\n');
    size_t column = fold_width(last_break ? last_break + 1 : buf_str(out));

    text_printable(&safe, text, true);
    strlist_split(&words, buf_str(&safe), " \t\n");
    strlist_join(&spaced, &words, " ");
    fold_at_blanks(buf_str(&spaced), CONSOLE_COLUMNS - indent, &lines);
    if (column > indent) {
        while (out->data[out->size - 1] == ' ')
            buf_truncate(out, out->size - 1);
        buf_putc(out, '\n');
        column = 0;
    }
    for (size_t i = 0; i < lines.count; i++, column = 0)
        buf_printf(out, "%*s%s\n", words.count ? (int)(indent - column) : 0, "", lines.items[i]);
}
