/* Pages of fixed-width text. */
#pragma once

#include "report/page.h"

/* At most 80 columns, in colour where the report's options say so. */
extern const struct page_ops terminal_ops;
/* ASCII, narrow enough to be quoted in a reply. */
extern const struct page_ops mail_ops;

/* New: `text` as that page can show it. */
char *plain_escape(const struct page *page, const char *text);
size_t plain_columns(const struct page *page);
/* Appends escaped text in a tone's colour, if the page has colour. */
void plain_toned(struct page *page, const char *text, enum tone tone);
/* An empty line, unless a heading or nothing came before. */
void plain_gap(struct page *page);
/* Folds, leaves out and cuts up columns until the table fits. */
void plain_sheet(struct page *page, const struct sheet *sheet);

enum { PLAIN_INDENT = 2 };
