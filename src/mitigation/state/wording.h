/* The grammar of the vulnerability files, as the kernel writes them and as lscpu rewrites them. */
#pragma once

#include "mitigation/state/finding.h"

enum exposure wording_exposure(const char *raw);
/* What follows the status, up to the first semicolon: "Safe RET, no microcode". New; may be empty.
 */
char *wording_detail(const char *raw);
/* The value of a spectre_v2 field such as "IBPB": new; empty for a bare name; NULL if absent. */
char *wording_field(const char *raw, const char *name);
/* The same but for punctuation and case, which lscpu and kernel versions change. */
bool wording_equal(const char *a, const char *b);
