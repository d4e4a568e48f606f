/* Tables of what was measured beside the primary metric. */
#pragma once

#include "report/model.h"
#include "report/numbers.h"
#include "report/page.h"

enum details { DETAILS_RATES, DETAILS_COUNTERS, DETAILS_OTHERS };

/* For all of a case set's cases. On a brief page a long sweep has them only where a cost is clear
 * and highest, or else for its first case. */
void details_add(struct page *page, const struct case_set *set, enum details kind);
/* "+52 ms +/- 11"; empty for NULL. */
void change_cell(struct page *page, struct sheet *sheet, const struct estimate *change,
                 struct scale scale);
