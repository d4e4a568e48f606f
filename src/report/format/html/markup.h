/* What the parts of the HTML report share. */
#pragma once

#include "report/page.h"

/* Safe in an element and in a quoted attribute. */
void html_text(struct buf *out, const char *text);
/* `<tag class="class">text</tag>`; `css_class` may be NULL. */
void html_element(struct buf *out, const char *tag, const char *css_class, const char *text);
/* NULL for TONE_PLAIN. */
const char *html_tone_class(enum tone tone);

extern const char html_style[];
/* An unseen SVG with the markers #m0 to #m5, one for each variant. */
extern const char html_markers[];

enum { HTML_MARKER_COUNT = 6 };
