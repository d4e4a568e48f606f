#include "spec/request.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "spec/options.h"
#include "workload/command.h"

enum { MOST_SECTIONS = 1000, MOST_IN_A_SECTION = 10000 };

static bool is(const struct setting *setting, const char *name)
{
    return text_equal(setting->option->name, name);
}

const char *section_name(const struct args *section)
{
    return section->settings.items[0].text;
}

static bool same_subject(const struct setting *a, const struct setting *b)
{
    const size_t size = strcspn(a->text, "=");

    if (a->option != b->option)
        return false;
    if (!option_is_keyed(a->option))
        return !a->option->repeats;
    return size == strcspn(b->text, "=") && strncmp(a->text, b->text, size) == 0;
}

static void remove_setting(struct args *args, size_t index)
{
    struct setting *setting = &args->settings.items[index];

    free(setting->text);
    free(setting->origin);
    memmove(setting, setting + 1, (--args->settings.count - index) * sizeof *setting);
}

static void yield_to(struct args *args, const struct setting *setting)
{
    for (size_t i = args->settings.count; i-- > 0;) {
        if (same_subject(&args->settings.items[i], setting))
            remove_setting(args, i);
    }
}

static void put(struct args *args, const struct setting *setting)
{
    yield_to(args, setting);
    args_add_copy(args, setting);
}

void args_yield(struct args *args, const struct args *above)
{
    for (size_t i = 0; i < above->settings.count; i++)
        yield_to(args, &above->settings.items[i]);
}

void args_override(struct args *args, const struct args *above)
{
    for (size_t i = 0; i < above->settings.count; i++)
        put(args, &above->settings.items[i]);
}

void args_drop(struct args *args, const char *name)
{
    for (size_t i = args->settings.count; i-- > 0;) {
        if (is(&args->settings.items[i], name))
            remove_setting(args, i);
    }
}

static bool put_checked(struct args *args, const struct setting *setting, struct error *err)
{
    if (args->settings.count == MOST_IN_A_SECTION) {
        error_record(err, ERROR_USAGE, "more than %d settings in one place", MOST_IN_A_SECTION);
        return setting_blame(setting, err);
    }
    for (size_t i = 0; option_is_keyed(setting->option) && i < args->settings.count; i++) {
        const struct setting *earlier = &args->settings.items[i];

        if (!same_subject(earlier, setting) || text_equal(earlier->text, setting->text))
            continue;
        error_record(err, ERROR_USAGE, "'%s' contradicts '%s'", setting->text, earlier->text);
        if (is(setting, "param"))
            error_add_line(err, "To sweep, give the values together: NAME=V1,V2.");
        else if (option_in_group(setting->option, &variant_options))
            error_add_line(err, "To compare the two, start a variant for each.");
        return setting_blame(setting, err);
    }
    put(args, setting);
    return true;
}

static bool start_section(struct sections *sections, const struct setting *head, struct error *err)
{
    if (sections->count == MOST_SECTIONS) {
        error_record(err, ERROR_USAGE, "there are more than %d", MOST_SECTIONS);
        return setting_blame(head, err);
    }
    args_add_copy(VEC_ADD(sections), head);
    return true;
}

static struct args *current(struct sections *sections)
{
    return sections->count ? &sections->items[sections->count - 1] : &sections->common;
}

/* A command starts a workload of its own, unless the last one is waiting for it. */
static bool make_room_for_command(struct sections *workloads, const struct setting *setting,
                                  struct error *err)
{
    const struct args *last = current(workloads);
    SCOPED(mem_free) char *name = text_copy(workload_command.name);
    const struct setting head = {experiment_option("workload"), name, .origin = setting->origin};

    if (workloads->count && text_equal(section_name(last), name) && !args_find(last, "command") &&
        (is(setting, "arg") || !args_find(last, "arg")))
        return true;
    return start_section(workloads, &head, err);
}

bool request_add_setting(struct request *request, const struct setting *setting, struct error *err)
{
    if (is(setting, "variant"))
        return start_section(&request->variants, setting, err);
    if (is(setting, "workload"))
        return start_section(&request->workloads, setting, err);
    if ((is(setting, "command") || is(setting, "arg")) &&
        !make_room_for_command(&request->workloads, setting, err))
        return false;
    if (option_in_group(setting->option, &variant_options))
        return put_checked(current(&request->variants), setting, err);
    if (option_in_group(setting->option, &workload_options))
        return put_checked(current(&request->workloads), setting, err);
    return put_checked(&request->general, setting, err);
}

bool request_add(struct request *request, const char *name, const char *text, struct error *err)
{
    SCOPED(args_release) struct args one = {0};

    return args_add(&one, experiment_option(name), text, NULL, err) &&
           request_add_setting(request, one.settings.items, err);
}

void request_toggles(const struct request *request, struct strlist *out)
{
    SCOPED(strlist_release) struct strlist lists = {0};

    args_all(&request->general, "toggle", &lists);
    for (size_t i = 0; i < lists.count; i++)
        strlist_split(out, lists.items[i], ", ");
}

static void add_words(const struct args *args, const char *folder, struct strlist *out)
{
    for (size_t i = 0; i < args->settings.count; i++) {
        struct setting setting = args->settings.items[i];

        if (folder && (setting.option->type == OPTION_FILE || setting.option->type == OPTION_DIR ||
                       setting.option->may_be_path))
            setting.text += path_beneath(setting.text, folder) - setting.text;
        if (!setting.option->is_transient)
            setting_words(&setting, out);
    }
}

/* The last workload's words go after "--", as a user would type them. */
static void add_final_command(const struct sections *workloads, struct strlist *out)
{
    SCOPED(args_release) struct args rest = {0};
    const struct args *last = &workloads->items[workloads->count - 1];

    args_override(&rest, last);
    args_drop(&rest, "arg");
    if (workloads->count > 1 || rest.settings.count > 1)
        add_words(&rest, NULL, out);
    strlist_add(out, "--");
    args_all(last, "arg", out);
}

void request_words(const struct request *request, const char *folder, struct strlist *out)
{
    const struct sections *variants = &request->variants, *workloads = &request->workloads;

    add_words(&request->general, folder, out);
    add_words(&variants->common, folder, out);
    for (size_t i = 0; i < variants->count; i++)
        add_words(&variants->items[i], folder, out);
    add_words(&workloads->common, folder, out);
    for (size_t i = 0; i < workloads->count; i++) {
        if (i + 1 == workloads->count && args_find(&workloads->items[i], "arg"))
            add_final_command(workloads, out);
        else
            add_words(&workloads->items[i], folder, out);
    }
}

void sections_clear(struct sections *sections)
{
    for (size_t i = 0; i < sections->count; i++)
        args_release(&sections->items[i]);
    free(sections->items);
    *sections = (struct sections){.common = sections->common};
}

void request_release(struct request *request)
{
    args_release(&request->general);
    args_release(&request->variants.common);
    args_release(&request->workloads.common);
    sections_clear(&request->variants);
    sections_clear(&request->workloads);
}
