#include "mitigation/state/wording.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

static bool starts_with(const char *text, const char *word)
{
    return strncasecmp(text, word, strlen(word)) == 0;
}

static const char *past_scope(const char *raw)
{
    return starts_with(raw, "KVM: ") ? raw + strlen("KVM: ") : raw;
}

char *wording_detail(const char *raw)
{
    const char *status = past_scope(raw);
    const char *end = status + strcspn(status, ":;,");

    /* lscpu turns the colon after "Mitigation" into a semicolon. */
    if (*end != ':' && !(*end == ';' && starts_with(status, "Mitigation")))
        return text_copy("");
    end += 1 + strspn(end + 1, " ");
    return text_copy_n(end, strcspn(end, ";"));
}

enum exposure wording_exposure(const char *raw)
{
    const char *status = past_scope(raw);

    if (starts_with(status, "Not affected"))
        return EXPOSURE_NOT_AFFECTED;
    if (starts_with(status, "Vulnerable") || starts_with(status, "Processor vulnerable"))
        return EXPOSURE_VULNERABLE;
    if (!starts_with(status, "Mitigation"))
        return EXPOSURE_UNKNOWN;

    SCOPED(mem_free) char *detail = wording_detail(raw);
    if (starts_with(detail, "Vulnerable") || starts_with(detail, "None") ||
        starts_with(detail, "safe RET, no microcode"))
        return EXPOSURE_VULNERABLE;
    return EXPOSURE_MITIGATED;
}

char *wording_field(const char *raw, const char *name)
{
    for (const char *at = raw; *(at += strcspn(at, ",;"));) {
        at += 1 + strspn(at + 1, " ");
        if (!text_starts(at, name) || !strchr(":;, ", at[strlen(name)]))
            continue;

        const char *value = at + strlen(name) + strspn(at + strlen(name), ": ");
        const char *remark = strstr(value, "- vulnerable module");
        size_t size = strcspn(value, ",;");

        if (remark && (size_t)(remark - value) < size)
            size = (size_t)(remark - value);
        while (size && value[size - 1] == ' ')
            size--;
        return text_copy_n(value, size);
    }
    return NULL;
}

bool wording_equal(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, ":;, ");
        b += strspn(b, ":;, ");
        if (tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return false;
        if (!*a)
            return true;
    }
}
