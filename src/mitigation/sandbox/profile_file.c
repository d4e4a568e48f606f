#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "mitigation/sandbox/profile.h"

enum { MOST_BYTES = 4 << 20 };

static size_t string_size(const char *at)
{
    size_t size = 1;

    while (at[size] && at[size] != '"')
        size += at[size] == '\\' && at[size + 1] ? 2 : 1;
    return size + (at[size] == '"');
}

/* An argument has 64 bits without a sign, and jansson's integers have one. */
static void wrap_large_numbers(const char *at, struct buf *out)
{
    while (*at) {
        const size_t digits = strspn(at, "0123456789");
        const size_t size = *at == '"' ? string_size(at) : digits ? digits : 1;

        errno = 0;
        const uint64_t number = digits ? strtoull(at, NULL, 10) : 0;
        if (number > INT64_MAX && !errno)
            buf_printf(out, "%" PRId64, (int64_t)number);
        else
            buf_add(out, at, size);
        at += size;
    }
}

static bool parse(const struct buf *bytes, json_t **out, struct error *err)
{
    SCOPED(buf_release) struct buf text = {0};
    const char *start = buf_str(bytes);
    json_error_t why;

    if (bytes->size > MOST_BYTES)
        return error_set(err, ERROR_USAGE, "it is larger than any profile");
    if (strlen(start) != bytes->size)
        return error_set(err, ERROR_USAGE, "it is not JSON in UTF-8");
    wrap_large_numbers(text_past_mark(start), &text);
    *out = json_loads(buf_str(&text), JSON_REJECT_DUPLICATES, &why);
    return *out || error_set(err, ERROR_USAGE, "it is not JSON: line %d: %s", why.line, why.text);
}

static bool read_checked(const char *path, char **text, struct error *err)
{
    const struct profile_target any = {"x86_64", "999.0"};
    SCOPED(buf_release) struct buf bytes = {0};
    SCOPED(compiled_profile_release) struct compiled_profile compiled = {0};
    json_auto_t *root = NULL;

    if (!file_read(path, MOST_BYTES + 1, &bytes, err) || !parse(&bytes, &root, err))
        return false;

    const json_t *profile = root;
    if (json_object_get(root, "ociVersion"))
        profile = json_object_get(json_object_get(root, "linux"), "seccomp");
    if (!json_is_object(profile))
        return error_set(err, ERROR_USAGE, "%s",
                         json_is_object(root) ? "this container has no linux.seccomp"
                                              : "it is a list, and a profile is an object");
    *text = json_dumps(profile, JSON_COMPACT);
    return profile_compile(*text, any, &compiled, err);
}

bool profile_read(const char *path, char **text, struct error *err)
{
    if (read_checked(path, text, err))
        return true;
    err->kind = ERROR_USAGE;
    return error_wrap(err, "cannot use the seccomp profile '%s'", path);
}
