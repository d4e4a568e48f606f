#include "report/slo.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "reader/text/unit.h"

#define EXAMPLE "latency_p99=20ms"

static bool parse_limit(const char *text, struct slo *out, struct error *err)
{
    char *end;

    out->limit = strtod(text, &end);
    const char *name = end + strspn(end, " ");
    const struct unit *unit = *name ? unit_find(name) : &(const struct unit){"", 1};

    if (end == text || !unit || !isfinite(out->limit) || out->limit < 0)
        return error_set(err, ERROR_USAGE,
                         "--slo: '%s' is not a number with a known unit, as in " EXAMPLE, text);
    out->limit *= unit->factor;
    out->unit = unit->base;
    /* 20 may be meant as milliseconds, and as seconds would let everything pass. */
    return !text_starts(out->metric, "latency") || text_equal(out->unit, "s") ||
           error_set(err, ERROR_USAGE,
                     "--slo: the limit of %s needs a unit of time, as in " EXAMPLE, out->metric);
}

bool slos_add(struct slos *slos, const char *text, struct error *err)
{
    const char *sign = strchr(text, '=');

    if (!sign || sign == text || strpbrk(text, "<>"))
        return error_set(err, ERROR_USAGE, "--slo '%s' is not METRIC=LIMIT, as in " EXAMPLE, text);
    SCOPED(mem_free) char *name = text_copy_n(text, (size_t)(sign - text));
    SCOPED(mem_free) char *limit = text_copy(sign + 1);
    struct slo *slo = VEC_ADD(&slos->limits);

    slo->metric = text_copy(text_trim(name));
    slo->as_typed = text_copy(text_trim(limit));
    return parse_limit(slo->as_typed, slo, err);
}

const struct slo *slos_find_unmeasured(const struct slos *slos)
{
    for (const struct slo *slo = slos->limits.items; slo < slos->limits.items + slos->limits.count;
         slo++) {
        size_t i = 0;

        while (i < slos->checks.count && slos->checks.items[i].slo != slo)
            i++;
        if (i == slos->checks.count)
            return slo;
    }
    return NULL;
}

const char *slo_result_name(enum slo_result result)
{
    static const char *const names[] = {"kept", "broken", "undecided"};

    return names[result];
}

void slos_release(struct slos *slos)
{
    for (size_t i = 0; i < slos->limits.count; i++) {
        free(slos->limits.items[i].metric);
        free(slos->limits.items[i].as_typed);
    }
    free(slos->limits.items);
    free(slos->checks.items);
    *slos = (struct slos){0};
}
