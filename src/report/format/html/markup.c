#include "report/format/html/markup.h"

#include "base/text.h"

void html_text(struct buf *out, const char *text)
{
    SCOPED(buf_release) struct buf printable = {0};

    text_printable(&printable, text, true);
    for (const char *at = buf_str(&printable); *at; at++) {
        if (*at == '<' || *at == '>')
            buf_puts(out, *at == '<' ? "&lt;" : "&gt;");
        else if (*at == '&')
            buf_puts(out, "&amp;");
        else if (*at == '"' || *at == '\'')
            buf_printf(out, "&#%d;", *at);
        else
            buf_putc(out, *at);
    }
}

void html_element(struct buf *out, const char *tag, const char *css_class, const char *text)
{
    if (css_class)
        buf_printf(out, "<%s class=\"%s\">", tag, css_class);
    else
        buf_printf(out, "<%s>", tag);
    html_text(out, text);
    buf_printf(out, "</%s>", tag);
}

const char *html_tone_class(enum tone tone)
{
    static const char *const classes[] = {
        [TONE_PLAIN] = NULL, [TONE_BAD] = "bad", [TONE_GOOD] = "good", [TONE_DOUBT] = "doubt"};

    return classes[tone];
}

const char html_markers[] =
    "<svg class=\"defs\" aria-hidden=\"true\"><defs>"
    "<circle id=\"m0\" r=\"3.2\" fill=\"none\" stroke-width=\"1.4\"/>"
    "<path id=\"m1\" d=\"M-3-3h6v6h-6z\" stroke=\"none\"/>"
    "<path id=\"m2\" d=\"M0-4.2L4 3H-4z\" stroke=\"none\"/>"
    "<path id=\"m3\" d=\"M-3-3L3 3M3-3L-3 3\" stroke-width=\"1.6\"/>"
    "<path id=\"m4\" d=\"M0-4.4L4.4 0 0 4.4-4.4 0z\" fill=\"none\" stroke-width=\"1.4\"/>"
    "<path id=\"m5\" d=\"M-4 0h8M0-4v8\" stroke-width=\"1.6\"/>"
    "<path id=\"diamond\" d=\"M0-7L7 0 0 7-7 0z\"/>"
    "</defs></svg>\n";
