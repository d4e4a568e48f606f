#include "mitigation/state/finding.h"

#include <stdlib.h>

#include "base/text.h"

char *finding_describe(const struct finding *finding)
{
    if (!*finding->mode)
        return text_copy(state_name(finding->state));
    return text_format("%s (%s)", state_name(finding->state), finding->mode);
}

void finding_release(struct finding *finding)
{
    free(finding->mode);
    free(finding->evidence);
    *finding = (struct finding){0};
}

const char *state_name(enum state state)
{
    static const char *const names[] = {"unknown", "off", "opt-in", "on"};

    return names[state];
}

const char *exposure_name(enum exposure exposure)
{
    static const char *const names[] = {"unknown", "not_affected", "mitigated", "vulnerable"};

    return names[exposure];
}
