#include "spec/option.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "base/units.h"

const struct option_def *option_find(const struct option_group *const *groups, const char *name)
{
    for (; *groups; groups++) {
        for (size_t i = 0; i < (*groups)->count; i++) {
            const struct option_def *option = &(*groups)->options[i];

            if (text_equal(option->name, name) ||
                (option->letter && name[0] == option->letter && !name[1]))
                return option;
        }
    }
    return NULL;
}

bool option_in_group(const struct option_def *option, const struct option_group *group)
{
    for (size_t i = 0; i < group->count; i++) {
        if (option == &group->options[i])
            return true;
    }
    return false;
}

bool option_is_keyed(const struct option_def *option)
{
    return option->repeats && strchr(option->value, '=');
}

void option_names(const struct option_group *const *groups, struct strlist *out)
{
    for (; *groups; groups++) {
        for (size_t i = 0; i < (*groups)->count; i++)
            strlist_add(out, (*groups)->options[i].name);
    }
}

static bool parse_flag(const char *text, uint64_t *out, struct error *err)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};

    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *out = i % 2;
            return true;
        }
    }
    return error_set(err, ERROR_USAGE, "'%s' is neither true nor false", text);
}

static bool parse_choice(const char *text, const char *choices, uint64_t *out, struct error *err)
{
    SCOPED(strlist_release) struct strlist words = {0};
    size_t index;

    strlist_split(&words, choices, "|");
    if (!strlist_find(&words, text, &index))
        return error_unknown(err, "value", "", text, &words);
    *out = index;
    return true;
}

static bool parse_value(struct setting *setting, struct error *err)
{
    const struct option_def *option = setting->option;
    cpu_set_t cpus;

    switch (option->type) {
    case OPTION_FLAG:
        return parse_flag(setting->text, &setting->whole, err);
    case OPTION_CHOICE:
        return parse_choice(setting->text, option->value, &setting->whole, err);
    case OPTION_COUNT:
        return parse_count(setting->text, option->least, option->most, &setting->whole, err);
    case OPTION_SIZE:
        return parse_size(setting->text, &setting->whole, err);
    case OPTION_DURATION:
        return parse_duration(setting->text, &setting->real, err);
    case OPTION_PERCENT:
        return parse_percent(setting->text, &setting->real, err);
    case OPTION_CPUS:
        return parse_cpus(setting->text, &cpus, err);
    case OPTION_TEXT:
    case OPTION_FILE:
    case OPTION_DIR:
        break;
    }
    return *setting->text || option->may_be_empty ||
           error_set(err, ERROR_USAGE, "the value is empty; it needs %s", option->value);
}

bool args_add(struct args *args, const struct option_def *option, const char *text,
              const char *origin, struct error *err)
{
    struct setting *setting = VEC_ADD(&args->settings);

    setting->option = option;
    setting->text = text_copy(text ? text : "true");
    setting->origin = text_copy(origin);
    return parse_value(setting, err) || setting_blame(setting, err);
}

void args_add_copy(struct args *args, const struct setting *setting)
{
    struct setting copy = *setting;

    copy.text = text_copy(setting->text);
    copy.origin = text_copy(setting->origin);
    *VEC_ADD(&args->settings) = copy;
}

static bool refuse_option(const struct option_group *const *groups, const char *word,
                          const char *name, struct error *err)
{
    SCOPED(strlist_release) struct strlist names = {0};

    option_names(groups, &names);
    if (word[1] == '-')
        return error_unknown(err, "option", "--", name, &names);
    error_record(err, ERROR_USAGE, "unknown option '%s'", word);
    if (option_find(groups, word + 1))
        return error_hint(err, "Did you mean '-%s'?", word);
    return false;
}

/* Takes the option at *at, and its value; leaves *at on the last word used. */
static bool parse_option(const struct option_group *const *groups, const struct strlist *words,
                         size_t *at, struct args *out, struct error *err)
{
    const char *word = words->items[*at];
    const bool is_long = word[1] == '-';
    const char *start = word + (is_long ? 2 : 1);
    const char *end = strchrnul(start, '=');
    SCOPED(mem_free) char *name = text_copy_n(start, (size_t)(end - start));
    const struct option_def *option = option_find(groups, name);

    if (!option || is_long != (strlen(name) > 1))
        return refuse_option(groups, word, name, err);
    if (*end == '=')
        return args_add(out, option, end + 1, NULL, err);
    if (option->type == OPTION_FLAG)
        return args_add(out, option, NULL, NULL, err);
    /* Another option here means that the value was forgotten. */
    if (*at + 1 == words->count || text_starts(words->items[*at + 1], "--"))
        return error_set(err, ERROR_USAGE, "%s needs a value: %s %s", word, word, option->value);
    return args_add(out, option, words->items[++*at], NULL, err);
}

bool args_parse(const struct option_group *const *groups, const struct strlist *words,
                struct args *out, struct error *err)
{
    for (size_t at = 0; at < words->count; at++) {
        const char *word = words->items[at];

        if (text_equal(word, "--")) {
            if (at + 1 == words->count)
                return error_set(err, ERROR_USAGE, "nothing follows '--'");
            while (++at < words->count)
                strlist_add(&out->command, words->items[at]);
        } else if (word[0] != '-' || !word[1]) {
            strlist_add(&out->operands, word);
        } else if (!parse_option(groups, words, &at, out, err)) {
            return false;
        }
    }
    return true;
}

const struct setting *args_find(const struct args *args, const char *name)
{
    for (size_t i = args->settings.count; i-- > 0;) {
        if (text_equal(args->settings.items[i].option->name, name))
            return &args->settings.items[i];
    }
    return NULL;
}

const char *args_text(const struct args *args, const char *name)
{
    const struct setting *setting = args_find(args, name);

    return setting ? setting->text : NULL;
}

bool args_flag(const struct args *args, const char *name)
{
    const struct setting *setting = args_find(args, name);

    return setting && setting->whole;
}

void args_all(const struct args *args, const char *name, struct strlist *out)
{
    for (size_t i = 0; i < args->settings.count; i++) {
        if (text_equal(args->settings.items[i].option->name, name))
            strlist_add(out, args->settings.items[i].text);
    }
}

void args_release(struct args *args)
{
    for (size_t i = 0; i < args->settings.count; i++) {
        free(args->settings.items[i].text);
        free(args->settings.items[i].origin);
    }
    free(args->settings.items);
    strlist_release(&args->operands);
    strlist_release(&args->command);
    *args = (struct args){0};
}

bool setting_blame(const struct setting *setting, struct error *err)
{
    if (setting->origin)
        return error_wrap(err, "%s: %s", setting->origin, setting->option->name);
    return error_wrap(err, "--%s", setting->option->name);
}

void setting_words(const struct setting *setting, struct strlist *out)
{
    const bool is_flag = setting->option->type == OPTION_FLAG;

    if (is_flag ? !setting->whole : setting->text[0] == '-') {
        strlist_addf(out, "--%s=%s", setting->option->name, setting->text);
        return;
    }
    strlist_addf(out, "--%s", setting->option->name);
    if (!is_flag)
        strlist_add(out, setting->text);
}
