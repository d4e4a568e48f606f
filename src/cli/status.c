#include <sys/stat.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/status_process.h"
#include "cli/status_view.h"
#include "mitigation/snapshot/description.h"
#include "mitigation/snapshot/local.h"
#include "mitigation/state/parameters.h"
#include "reader/machine/paste.h"
#include "rounds/run.h"

static const struct option_def options[] = {
    {"root", OPTION_DIR, "DIR", "Read a captured tree, with proc/ and sys/ in it."},
    {"from", OPTION_FILE, "FILE",
     "Read a saved snapshot, a kernel configuration, or the pasted output of grep over the "
     "vulnerability files, lscpu or lscpu -J. The name - is standard input."},
    {"encoding", OPTION_TEXT, "NAME", "Of a file without a byte-order mark. The default is UTF-8."},
    {"target", OPTION_TEXT, "ssh://HOST", "Read another machine."},
    {"ssh-config", OPTION_FILE, "FILE", "A configuration file for ssh, in place of your own."},
    {"save", OPTION_FILE, "FILE", "Also write a snapshot, for --from and --diff."},
    {"diff", OPTION_FILE, "OTHER",
     "Show what has changed from OTHER, which is anything that --from or --root reads, to the "
     "running machine. With --from or --root, show the change from that file to OTHER."},
    {"pid", OPTION_COUNT, "PID",
     "Show what one process on this machine pays for, and its rates over a second.", .least = 1,
     .most = INT32_MAX},
    {"evidence", OPTION_FLAG, NULL, "Show every mitigation, with how its state was read."},
};

static const struct option_group status_options = {"Options", options, COUNT_OF(options)};

static bool load_host(const char *address, const char *ssh_config, struct snapshot *out,
                      struct error *err)
{
    SCOPED(spec_release) struct spec spec = {.target.ssh_config = text_copy(ssh_config)};
    SCOPED(survey_release) struct survey survey = {0};

    if (!text_starts(address, "ssh://"))
        return error_set(err, ERROR_USAGE, "--target takes ssh://HOST here, not '%s'", address);
    strlist_add(&spec.targets, address);
    VEC_ADD(&spec.variants)->goal.name = text_copy("found");
    interrupt_install();
    if (!experiment_survey(&spec, 0, &(struct observer){0}, &survey, err))
        return false;
    *out = survey.found;
    survey.found = (struct snapshot){0};
    return true;
}

static bool load(const struct args *args, struct snapshot *out, struct error *err)
{
    const char *root = args_text(args, "root"), *from = args_text(args, "from");
    const char *target = args_text(args, "target");

    if (target && (root || from))
        return error_set(err, ERROR_USAGE, "--target goes with neither --root nor --from");
    if (target)
        return load_host(target, args_text(args, "ssh-config"), out, err);
    if (root && from)
        return error_set(err, ERROR_USAGE,
                         "give --root or --from, not both; to compare two machines, use --diff");
    if (root)
        return snapshot_of_tree(root, out, err);
    if (from)
        return paste_read_file(from, args_text(args, "encoding"), out, err);
    snapshot_of_this_machine(out);
    return true;
}

static bool load_other(const char *path, const char *encoding, struct snapshot *out,
                       struct error *err)
{
    struct stat info;

    if (stat(path, &info) == 0 && S_ISDIR(info.st_mode))
        return snapshot_of_tree(path, out, err);
    return paste_read_file(path, encoding, out, err);
}

/* The state from before an update cannot be captured again, so nothing is overwritten. */
static bool save(const struct snapshot *snapshot, const char *path, struct error *err)
{
    SCOPED(buf_release) struct buf text = {0};
    struct stat info;

    if (stat(path, &info) == 0 && S_ISREG(info.st_mode) && info.st_size > 0)
        return error_set(err, ERROR_USAGE, "'%s' exists; remove it, or save under another name",
                         path);
    snapshot_encode(snapshot, &text);
    return file_write(path, text.data, text.size, 0644, err);
}

static void view_make(const struct snapshot *snapshot, struct status_view *out)
{
    machine_describe(snapshot, &out->machine);
    state_interpret(snapshot, &out->state);
    parameters_review(snapshot, &out->state, &out->notes);
    machine_noise(snapshot, &out->noise, &out->notes);
}

static void view_release(struct status_view *view)
{
    strmap_release(&view->machine);
    strmap_release(&view->noise);
    state_release(&view->state);
    notes_release(&view->notes);
}

static const char *source_name(const struct args *args)
{
    const char *root = args_text(args, "root"), *from = args_text(args, "from");
    const char *target = args_text(args, "target");

    return root ? root : from ? from : target ? target : "this machine";
}

/* A running machine is newer than any file. Two files are taken in the order of the usage line. */
static void write_differences(const struct args *args, const struct snapshot *snapshot,
                              const struct snapshot *other, struct buf *out)
{
    const bool runs = !args_text(args, "root") && !args_text(args, "from");
    const char *name = source_name(args), *other_name = args_text(args, "diff");
    SCOPED(differences_release) struct differences differences = {0};

    snapshot_diff(runs ? other : snapshot, runs ? snapshot : other, &differences);
    status_write_differences(&differences, runs ? other_name : name, runs ? name : other_name, out);
}

/* `other` may be NULL. */
static int show(const struct args *args, const struct snapshot *snapshot,
                const struct snapshot *other)
{
    SCOPED(view_release) struct status_view view = {0};
    SCOPED(buf_release) struct buf text = {0};

    view_make(snapshot, &view);
    if (console_wants_json(args)) {
        json_t *json = status_json(&view);

        if (other) {
            SCOPED(differences_release) struct differences differences = {0};

            snapshot_diff(snapshot, other, &differences);
            json_object_set_new(json, "differences", status_json_differences(&differences));
        }
        return console_print_json(json);
    }
    if (other)
        write_differences(args, snapshot, other, &text);
    else
        status_write(&view, args_flag(args, "evidence"), &text);
    return console_print(&text);
}

static int show_process(const struct args *args, pid_t pid)
{
    SCOPED(snapshot_release) struct snapshot snapshot = {0};
    SCOPED(state_release) struct machine_state state = {0};
    struct error err;

    for (const struct setting *s = args->settings.items;
         s < args->settings.items + args->settings.count; s++) {
        if (option_in_group(s->option, &status_options) && !text_equal(s->option->name, "pid")) {
            error_record(&err, ERROR_USAGE,
                         "--pid reads a process on this machine, and does not go with --%s",
                         s->option->name);
            return console_fail(&err);
        }
    }
    snapshot_of_this_machine(&snapshot);
    state_interpret(&snapshot, &state);
    return status_show_process(pid, &state, console_wants_json(args));
}

static int run(const struct args *args)
{
    const char *other_path = args_text(args, "diff"), *save_path = args_text(args, "save");
    SCOPED(snapshot_release) struct snapshot snapshot = {0}, other = {0};
    const struct setting *pid = args_find(args, "pid");
    struct error err;

    if (pid)
        return show_process(args, (pid_t)pid->whole);
    if (!load(args, &snapshot, &err) ||
        (other_path && !load_other(other_path, args_text(args, "encoding"), &other, &err)) ||
        (save_path && !save(&snapshot, save_path, &err)))
        return console_fail(&err);
    return show(args, &snapshot, other_path ? &other : NULL);
}

const struct command command_status = {
    .name = "status",
    .usage = "[--root DIR | --from FILE | --target ssh://HOST] [--save FILE] [--diff OTHER]",
    .summary = "show a machine and which mitigations it pays for",
    .about = "Show the machine, what will add noise to a measurement, the kernel's vulnerability "
             "files, and the state of each mitigation: on, off, opt-in (for processes that ask) or "
             "unknown. It only reads; as root it can read more.",
    .examples = "ktoll status\n"
                "ktoll status --pid 4711\n"
                "ktoll status --save before.snapshot\n"
                "ktoll status --diff before.snapshot\n"
                "ssh db1 lscpu | ktoll status --from -\n",
    .groups = (const struct option_group *const[]){&status_options, &format_options, NULL},
    .run = run,
};
