/* The CSV report: a header, then one sample a row, the baseline's first. `compare` reads it back.
 *
 *   variant, host, workload
 *   title           the command line; only if a case has one
 *   ...             one column for each parameter; empty where a case lacks it. One whose name is
 *                   in this list (in any letter case), or starts with "param:", gets "param:" in
 *                   front.
 *   metric, unit
 *   better          "lower" or "higher"
 *   primary, can_be_zero   "true" or "false"
 *   resolution_pct  only if a metric has one
 *   basis           the host's, as basis_name gives it
 *   verification    "verified" or "unverified"; only if the variants' states were captured
 *   unseen          only if there are any: the catalogue ids, with spaces between, that differ from
 *                   the baseline and that a count of instructions cannot see
 *   gate_doubts     only if there are any: the codes of the warnings that keep a gate from passing
 *   paired          "false": rounds group one variant's trials, but do not pair the variants
 *   round, trial    empty for 0
 *   value           with every digit that it takes to read the same double back
 *
 * Fields are quoted as in RFC 4180; lines end in a line feed. Text that starts with one of
 * = + - @ ' (after any blanks), a tab or a line feed gets one ' in front, so that a spreadsheet
 * does not run it; a reader takes that one off. Plain numbers, such as -1, are left as they are. */
#pragma once

#include "report/page.h"

void csv_render(struct page *page);
