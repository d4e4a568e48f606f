#include "mitigation/sandbox/fields.h"

#include <errno.h>

#include "base/text.h"
#include "base/unknown.h"

enum { MOST_ERRNO = 4095, LAST_ARGUMENT = 5 };

struct word {
    const char *name;
    uint32_t value;
};

#define WORD(name)  \
    {               \
#name, name \
    }

/* clang-format off */
static const struct word actions[] = {
    WORD(SCMP_ACT_ALLOW), WORD(SCMP_ACT_LOG), WORD(SCMP_ACT_TRAP), WORD(SCMP_ACT_NOTIFY),
    WORD(SCMP_ACT_KILL), WORD(SCMP_ACT_KILL_THREAD), WORD(SCMP_ACT_KILL_PROCESS),
    {"SCMP_ACT_ERRNO", SCMP_ACT_ERRNO(0)}, {"SCMP_ACT_TRACE", SCMP_ACT_TRACE(0)}, {0}};
static const struct word operators[] = {
    WORD(SCMP_CMP_EQ), WORD(SCMP_CMP_NE), WORD(SCMP_CMP_LT), WORD(SCMP_CMP_LE), WORD(SCMP_CMP_GT),
    WORD(SCMP_CMP_GE), WORD(SCMP_CMP_MASKED_EQ), {0}};
static const struct word errors[] = {
    WORD(EPERM), WORD(ENOSYS), WORD(EINVAL), WORD(EACCES), WORD(ENOENT), WORD(EAFNOSUPPORT),
    WORD(EOPNOTSUPP), WORD(ENOTSUP), WORD(EPROTONOSUPPORT), WORD(ENOTTY), {0}};
/* clang-format on */

static const json_t *field(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);

    return json_is_null(value) ? NULL : value;
}

static bool refuse_word(const char *what, const char *word, const struct strlist *known,
                        struct error *err)
{
    SCOPED(buf_release) struct buf printable = {0};

    text_printable(&printable, word, false);
    return error_unknown(err, what, "", buf_str(&printable), known);
}

bool fields_known(const json_t *object, const char *keys, struct error *err)
{
    SCOPED(strlist_release) struct strlist known = {0};
    const char *key;
    json_t *value;

    if (!json_is_object(object))
        return error_set(err, ERROR_USAGE, "it must be an object");
    strlist_split(&known, keys, " ");
    json_object_foreach((json_t *)object, key, value)
    {
        if (!strlist_find(&known, key, NULL) && !text_ends(key, "comment") &&
            !text_equal(key, "$schema"))
            return refuse_word("key", key, &known, err);
    }
    return true;
}

bool fields_list(const json_t *object, const char *key, const json_t **out, struct error *err)
{
    *out = field(object, key);
    return !*out || json_is_array(*out) || error_set(err, ERROR_USAGE, "%s must be a list", key);
}

bool fields_words(const json_t *object, const char *key, struct strlist *out, struct error *err)
{
    const json_t *list;

    if (!fields_list(object, key, &list, err))
        return false;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *word = json_string_value(json_array_get(list, i));

        if (!word || !*word)
            return error_set(err, ERROR_USAGE, "%s must be a list of names", key);
        strlist_add(out, word);
    }
    return true;
}

static bool read_word(const json_t *object, const char *key, const struct word *words,
                      uint32_t *out, struct error *err)
{
    SCOPED(strlist_release) struct strlist known = {0};
    const char *text = json_string_value(field(object, key));

    if (!text)
        return error_set(err, ERROR_USAGE, "it needs %s, such as \"%s\"", key, words->name);
    for (; words->name; words++) {
        *out = words->value;
        if (text_equal(words->name, text))
            return true;
        strlist_add(&known, words->name);
    }
    return refuse_word(key, text, &known, err);
}

/* Leaves *out as it is if there is none. */
static bool read_number(const json_t *object, const char *key, uint64_t most, uint64_t *out,
                        struct error *err)
{
    const json_t *value = field(object, key);

    if (!value)
        return true;
    *out = (uint64_t)json_integer_value(value);
    return (json_is_integer(value) && *out <= most) ||
           error_set(err, ERROR_USAGE, "%s must be a whole number from 0 to %ju", key,
                     (uintmax_t)most);
}

bool fields_action(const json_t *object, bool is_default, uint32_t *out, struct error *err)
{
    const char *number_key = is_default ? "defaultErrnoRet" : "errnoRet";
    const char *name_key = is_default ? "defaultErrno" : "errno";
    uint32_t named = EPERM;

    if (!read_word(object, is_default ? "defaultAction" : "action", actions, out, err) ||
        (field(object, name_key) && !field(object, number_key) &&
         !read_word(object, name_key, errors, &named, err)))
        return false;
    if (*out == SCMP_ACT_NOTIFY)
        return error_set(err, ERROR_USAGE,
                         "SCMP_ACT_NOTIFY needs a supervisor, and ktoll runs none; make it "
                         "SCMP_ACT_ALLOW or SCMP_ACT_ERRNO");

    uint64_t number = named;
    if (!read_number(object, number_key, MOST_ERRNO - 1, &number, err))
        return false;
    if (*out == SCMP_ACT_ERRNO(0) || *out == SCMP_ACT_TRACE(0))
        *out |= (uint32_t)number;
    return true;
}

bool fields_comparison(const json_t *object, struct scmp_arg_cmp *out, struct error *err)
{
    uint64_t index = 0, value = 0, second = 0;
    uint32_t op;

    if (!fields_known(object, "index value valueTwo op", err) ||
        !read_number(object, "index", LAST_ARGUMENT, &index, err) ||
        !read_number(object, "value", UINT64_MAX, &value, err) ||
        !read_number(object, "valueTwo", UINT64_MAX, &second, err) ||
        !read_word(object, "op", operators, &op, err))
        return error_wrap(err, "args");
    *out = (struct scmp_arg_cmp){(unsigned)index, (enum scmp_compare)op, value, second};
    return true;
}
