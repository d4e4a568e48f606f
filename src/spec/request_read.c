/* A command line on top of a YAML file. */
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "spec/options.h"
#include "spec/request.h"
#include "spec/request_yaml.h"
#include "spec/sweep.h"
#include "workload/recipe/adopt.h"
#include "workload/workloads.h"

/* `folder` is absolute, or NULL for the working folder. */
static void anchor_path(char **path, const char *folder)
{
    const char *home = getenv("HOME");
    char *anchored;

    if ((*path)[0] == '/' || text_starts(*path, "installed:"))
        return;
    if (text_starts(*path, "~/") && home)
        anchored = text_format("%s%s", home, *path + 1);
    else
        anchored = folder ? text_format("%s/%s", folder, *path) : path_absolute(*path);
    free(*path);
    *path = anchored;
}

static const struct param_def *find_path_param(const char *name)
{
    size_t count;
    const struct workload_ops *const *all = workload_all(&count);

    for (size_t i = 0; i < count; i++) {
        const struct param_def *param = param_find(all[i], name);

        if (param && (param->is_path || param->may_be_path))
            return param;
    }
    return NULL;
}

/* A malformed sweep is left for spec_build to refuse. */
static void anchor_sweep(char **text, const char *folder)
{
    SCOPED(sweep_release) struct sweep sweep = {0};
    SCOPED(buf_release) struct buf anchored = {0};
    struct error ignored;

    if (!sweep_parse(*text, &sweep, &ignored))
        return;

    const struct param_def *param = find_path_param(sweep.name);
    if (!param)
        return;
    for (size_t i = 0; i < sweep.values.count; i++) {
        SCOPED(mem_free) char *path = text_copy(sweep.values.items[i]);

        anchor_path(&path, folder);
        if (param->is_path || access(path, F_OK) == 0)
            text_assign(&sweep.values.items[i], path);
    }
    sweep_write(&anchored, &sweep);
    text_assign(text, buf_str(&anchored));
}

static void anchor_if_path(char **text, const char *folder)
{
    SCOPED(mem_free) char *path = text_copy(*text);

    anchor_path(&path, folder);
    if (strchr(*text, '/') || access(path, F_OK) == 0)
        text_assign(text, path);
}

static void anchor_settings(struct args *args, bool sweeps_too, const char *folder)
{
    for (size_t i = 0; i < args->settings.count; i++) {
        struct setting *setting = &args->settings.items[i];

        if (setting->option->type == OPTION_FILE || setting->option->type == OPTION_DIR ||
            (text_equal(setting->option->name, "workload") && recipe_is_path(setting->text)))
            anchor_path(&setting->text, folder);
        else if (setting->option->may_be_path)
            anchor_if_path(&setting->text, folder);
        else if (sweeps_too && text_equal(setting->option->name, "param"))
            anchor_sweep(&setting->text, folder);
    }
}

/* The parameters of a command or of a user's recipe are the user's own words, whatever they are
 * called. */
static void anchor_request(struct request *request, const char *folder)
{
    bool only_commands = request->workloads.count > 0;

    anchor_settings(&request->general, false, folder);
    anchor_settings(&request->variants.common, false, folder);
    for (size_t i = 0; i < request->variants.count; i++)
        anchor_settings(&request->variants.items[i], false, folder);
    for (size_t i = 0; i < request->workloads.count; i++) {
        const char *name = section_name(&request->workloads.items[i]);
        const bool is_command = text_equal(name, "command") || recipe_is_path(name);

        anchor_settings(&request->workloads.items[i], !is_command, folder);
        only_commands = only_commands && is_command;
    }
    anchor_settings(&request->workloads.common, !only_commands, folder);
}

bool request_read_flags(const struct args *args, struct request *out, struct error *err)
{
    if (args->command.count && args_find(args, "command") && !args_find(args, "workload"))
        return error_set(err, ERROR_USAGE,
                         "there is a --command, and another after '--'; give only one, or "
                         "each as a --command");
    for (size_t i = 0; i < args->settings.count; i++) {
        if (!request_add_setting(out, &args->settings.items[i], err))
            return false;
    }
    if (args->command.count && out->workloads.count &&
        args_find(&out->workloads.items[out->workloads.count - 1], "arg") &&
        !request_add(out, "workload", "command", err))
        return false;
    for (size_t i = 0; i < args->command.count; i++) {
        if (!request_add(out, "arg", args->command.items[i], err))
            return false;
    }
    return true;
}

static void override_general(struct args *file, const struct args *flags)
{
    SCOPED(strlist_release) struct strlist targets = {0};

    args_all(flags, "target", &targets);
    if (targets.count && !strlist_find(&targets, "qemu", NULL)) {
        for (size_t i = 0; i < guest_options.count; i++)
            args_drop(file, guest_options.options[i].name);
    }
    if (args_find(flags, "rounds")) {
        args_drop(file, "precision");
        args_drop(file, "budget");
    }
    if (args_find(flags, "precision"))
        args_drop(file, "rounds");
    for (size_t i = 0; i < flags->settings.count; i++)
        args_drop(file, flags->settings.items[i].option->name);
    args_override(file, flags);
}

/* Flags that are common to all sections also beat what the file gives to one of them. */
static void override_common(struct sections *file, const struct args *flags)
{
    args_override(&file->common, flags);
    for (size_t i = 0; i < file->count; i++)
        args_yield(&file->items[i], flags);
}

static void override_variants(struct sections *file, const struct sections *flags)
{
    const size_t in_file = file->count;

    override_common(file, &flags->common);
    for (size_t i = 0; i < flags->count; i++) {
        const struct args *section = &flags->items[i];
        size_t at = 0;

        while (at < in_file && !text_equal(section_name(&file->items[at]), section_name(section)))
            at++;
        if (at == in_file) {
            args_override(VEC_ADD(file), section);
            continue;
        }

        struct args amendments = *section;
        amendments.settings.items++;
        amendments.settings.count--;
        args_override(&file->items[at], &amendments);
    }
}

static void override_request(struct request *file, const struct request *flags)
{
    override_general(&file->general, &flags->general);
    if (args_find(&flags->general, "toggle"))
        sections_clear(&file->variants);
    override_variants(&file->variants, &flags->variants);
    if (flags->workloads.count && !args_find(&flags->general, "suite"))
        args_drop(&file->general, "suite");
    if (flags->workloads.count || args_find(&flags->general, "suite"))
        sections_clear(&file->workloads);
    override_common(&file->workloads, &flags->workloads.common);
    for (size_t i = 0; i < flags->workloads.count; i++)
        args_override(VEC_ADD(&file->workloads), &flags->workloads.items[i]);
}

bool request_read(const struct option_group *const *groups, const struct args *args,
                  struct request *out, struct error *err)
{
    SCOPED(request_release) struct request flags = {0};

    if (!request_read_flags(args, &flags, err))
        return false;
    anchor_request(&flags, NULL);
    if (args->operands.count) {
        SCOPED(mem_free) char *path = path_absolute(args->operands.items[0]);

        if (!request_read_yaml(groups, args->operands.items[0], out, err)) {
            if (!text_ends(path, ".yaml") && !text_ends(path, ".yml"))
                error_add_line(err, "An argument names a YAML file; a command goes after '--'.");
            return false;
        }
        anchor_request(out, dirname(path));
    }
    override_request(out, &flags);
    return true;
}
