/* Pieces of the JSON report. */
#pragma once

#include "analysis/estimate.h"
#include "report/format/json_values.h"
#include "report/page.h"

/* Sets NAME to the value and CI_NAME to [low, high]; each is null where there is none. */
void json_out_estimate(json_t *object, const char *name, const char *ci_name,
                       const struct estimate *estimate);

/* The top-level object goes out a member, and an array an element, at a time, so that a large
 * report is never in memory. Values are taken over. */
void json_out_member(struct page *page, const char *key, json_t *value);
void json_out_open_array(struct page *page, const char *key);
void json_out_element(struct page *page, json_t *value);
void json_out_close_array(struct page *page);
void json_out_finish(struct page *page);
