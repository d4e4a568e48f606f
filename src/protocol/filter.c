#include "protocol/filter.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/buf.h"

enum { DIGITS = 16 };

char *filter_encode(const struct filter *filter)
{
    struct buf text = {0};

    for (size_t i = 0; i < filter->count; i++) {
        const struct sock_filter *step = &filter->items[i];

        buf_printf(&text, "%04x%02x%02x%08x", step->code, step->jt, step->jf, step->k);
    }
    return buf_take(&text);
}

bool filter_decode(const char *text, struct filter *out, struct error *err)
{
    const size_t size = strspn(text, "0123456789abcdef");

    if (text[size] || size == 0 || size % DIGITS || size / DIGITS > BPF_MAXINSNS)
        return error_set(err, ERROR_FAILED, "the seccomp program is malformed");
    for (; *text; text += DIGITS) {
        char digits[DIGITS + 1] = "";

        memcpy(digits, text, DIGITS);
        const uint64_t bits = strtoull(digits, NULL, 16);
        *VEC_ADD(out) = (struct sock_filter){(uint16_t)(bits >> 48), (uint8_t)(bits >> 40),
                                             (uint8_t)(bits >> 32), (uint32_t)bits};
    }
    return true;
}

long filter_install(const struct filter *filter, unsigned long flags)
{
    const struct sock_fprog program = {(unsigned short)filter->count, filter->items};
    /* Without SPEC_ALLOW, kernels before 5.16 would force both speculation controls on too.
     * Those that do not know the flag have no such controls. */
    const long result = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                                flags | SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program);

    if (result >= 0 || errno != EINVAL || flags)
        return result;
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

void filter_release(struct filter *filter)
{
    free(filter->items);
    *filter = (struct filter){0};
}
