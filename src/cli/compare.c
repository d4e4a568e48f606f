#include "base/text.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/show.h"
#include "import/import.h"
#include "reader/format.h"

static const struct option_def rows[] = {
    {"by", OPTION_TEXT, "COLUMN,...",
     "In a table without a variant column, these columns are parameters, and each other column "
     "of numbers is a variant. 'none' names no column.",
     .repeats = true},
    {"variant-column", OPTION_TEXT, "COLUMN",
     "The column, or parameter, whose values name the variants."},
    {"ignore", OPTION_TEXT, "NAME,...",
     "Columns and parameters to leave out, so that runs which differ only in them are repeats of "
     "one case. Also host, workload and title.",
     .repeats = true},
    {"primary", OPTION_TEXT, "METRIC", "The metric that verdicts and the gate go by."},
    {"higher-is-better", OPTION_FLAG, NULL,
     "Values whose direction the input does not give are rates or scores."},
    {"lower-is-better", OPTION_FLAG, NULL, "Such values are times or costs."},
    {"read", OPTION_CHOICE, FORMAT_NAMES,
     "The format of every file. The default is to tell by each file's content."},
    {"encoding", OPTION_TEXT, "NAME",
     "Of files without a byte-order mark, such as windows-1252. The default is UTF-8."},
    {"decimal", OPTION_CHOICE, "point|comma",
     "A table's decimal mark, where a value such as 1,234 leaves it open."},
    {"separator", OPTION_CHOICE, "comma|semicolon|tab|pipe|space|none",
     "What stands between a table's columns; 'none' for a single column."},
};
static const struct option_group input_options = {"Input", rows, COUNT_OF(rows)};
static const struct option_group *const groups[] = {&input_options, &show_options, NULL};

/* NULL if the option was not given. */
static const struct strlist *names_of(const struct args *args, const char *option,
                                      struct strlist *out)
{
    SCOPED(strlist_release) struct strlist uses = {0};
    SCOPED(strlist_release) struct strlist names = {0};

    args_all(args, option, &uses);
    for (size_t i = 0; i < uses.count; i++)
        strlist_split(&names, uses.items[i], ",");
    for (size_t i = 0; i < names.count; i++) {
        if (!text_equal(text_trim(names.items[i]), "none"))
            strlist_add(out, text_trim(names.items[i]));
    }
    return uses.count > 0 ? out : NULL;
}

/* 0 if it was not given, then 1 for its first word. */
static unsigned choice_of(const struct args *args, const char *option)
{
    const struct setting *setting = args_find(args, option);

    return setting ? (unsigned)setting->whole + 1 : 0;
}

static void record_command(const struct args *args, struct dataset *data)
{
    SCOPED(strlist_release) struct strlist words = {0};
    SCOPED(buf_release) struct buf line = {0};

    strlist_add_all(&words, "ktoll", "compare", NULL);
    strlist_extend(&words, &args->operands);
    for (size_t i = 0; i < args->settings.count; i++) {
        if (!args->settings.items[i].option->is_transient)
            setting_words(&args->settings.items[i], &words);
    }
    strlist_quote(&line, &words);
    if (!strmap_get(&data->facts, FACT_COMMAND))
        strmap_set(&data->facts, FACT_COMMAND, buf_str(&line));
}

static bool load(const struct args *args, struct dataset *out, struct error *err)
{
    SCOPED(strlist_release) struct strlist by = {0};
    SCOPED(strlist_release) struct strlist ignore = {0};
    const bool higher = args_flag(args, "higher-is-better");
    const bool lower = args_flag(args, "lower-is-better");
    const struct import_options options = {
        .format = args_text(args, "read"),
        .encoding = args_text(args, "encoding"),
        .by = names_of(args, "by", &by),
        .ignore = names_of(args, "ignore", &ignore),
        .variant_column = args_text(args, "variant-column"),
        .primary = args_text(args, "primary"),
        .has_direction = higher || lower,
        .direction = higher ? BETTER_HIGHER : BETTER_LOWER,
        .decimal = (enum decimal_mark)choice_of(args, "decimal"),
        .separator = (enum separator)choice_of(args, "separator"),
    };

    if (higher && lower)
        return error_set(err, ERROR_USAGE,
                         "give --higher-is-better or --lower-is-better, not both");
    if (!import_paths(&args->operands, &options, out, err))
        return false;
    if (args_find(args, "baseline"))
        notes_remove(&out->notes, NOTE_BASELINE_ASSUMED);
    record_command(args, out);
    return true;
}

static int run(const struct args *args)
{
    SCOPED(dataset_release) struct dataset data = {0};
    struct error err;

    if (!load(args, &data, &err))
        return console_fail(&err);
    /* CSV has no place for them, and nothing may be left out unmentioned. */
    for (size_t i = 0; text_equal(args_text(args, "format"), "csv") && i < data.notes.count; i++)
        console_say("ktoll: warning: %s", data.notes.items[i].message);
    return show_report(&data, args);
}

const struct command command_compare = {
    .name = "compare",
    .usage = "[OPTION...] [NAME=]PATH...",
    .summary = "compare saved results, of ktoll or of other tools",
    .about = "Each PATH is a file or a folder, and a variant; the first is the baseline. One PATH "
             "alone must hold the variants: as subfolders, columns or labels. Folders are matched "
             "by relative path, whose parts become parameters. '-' is standard input.\n"
             "The format is found by content: ktoll's results files, sysbench, pgbench, Oracle AWR "
             "and Statspack load profiles, hyperfine and fio JSON, time, perf stat, columns of "
             "numbers, CSV, TSV and Markdown tables.",
    .examples = "ktoll compare no-fix=logs/4.9.62 fix=logs/4.9.76\n"
                "ktoll compare old.ktoll new.ktoll\n"
                "ktoll compare results.md --by threads --higher-is-better\n",
    .groups = groups,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = run,
};
