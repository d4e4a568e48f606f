/* A chart of estimates and their intervals, one a row, on one axis. */
#pragma once

#include "analysis/estimate.h"
#include "report/numbers.h"
#include "report/page.h"

enum range_mark { MARK_HEADING, MARK_DOT, MARK_RING, MARK_DIAMOND, MARK_BAR, MARK_OPEN_BAR };

struct range {
    enum range_mark mark;
    enum tone tone;
    struct estimate at;
    struct snippet figure, interval; /* in words */
    const char *remark;              /* static, or NULL */
    char *label;                     /* set by ranges_add */
};

/* Owns the labels. All zeros is an empty chart of plain numbers. */
struct ranges {
    VEC_FIELDS(struct range);
    bool costs;       /* in percent; the axis turns logarithmic if they lie far apart */
    double band;      /* shaded to each side of zero */
    const char *unit; /* after a tick's number, unless they are costs; or NULL */
};

void ranges_add(struct ranges *ranges, const char *label, struct range range);
/* Prints nothing if there are no rows. Empties `ranges`. */
void ranges_draw(struct page *page, struct ranges *ranges, const char *caption);
