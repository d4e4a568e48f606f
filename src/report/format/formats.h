/* One renderer for each format; see csv.h for the last. */
#pragma once

#include "report/page.h"

void text_render(struct page *page);
void json_render(struct page *page);
void lkml_render(struct page *page);
void markdown_render(struct page *page);
void html_render(struct page *page);

extern const struct page_ops markdown_ops;
/* The summary alone, on a page whose `ops` are set. */
void brief_render(struct page *page);
