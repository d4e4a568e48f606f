#include "cli/help.h"

#include <string.h>

#include "cli/console.h"

enum { SUMMARY_COLUMN = 13, HELP_COLUMN = 26, LONGEST_VALUE = 60 };

static void add_examples(struct buf *out, const char *examples)
{
    SCOPED(strlist_release) struct strlist lines = {0};

    strlist_split(&lines, examples, "\n");
    buf_puts(out, "\nExamples:\n");
    for (size_t i = 0; i < lines.count; i++)
        buf_printf(out, "  %s\n", lines.items[i]);
}

void help_overview(struct buf *out)
{
    buf_puts(out, "ktoll: " HELP_SUMMARY "\n\nUsage: ktoll COMMAND [OPTION...]\n\nCommands:\n");
    for (const struct command *const *command = commands; *command; command++) {
        buf_printf(out, "  %s ", (*command)->name);
        console_wrap(out, SUMMARY_COLUMN, (*command)->summary);
    }
    add_examples(out, "ktoll run                                 # a first look at this machine\n"
                      "ktoll run --toggle ssbd -- gzip -k -f big # the cost on a command\n");
    buf_puts(out, "\n'ktoll COMMAND --help' describes a command; 'ktoll --version' gives the "
                  "version.\n");
}

static void add_long_choice(struct buf *out, const struct option_def *option)
{
    SCOPED(strlist_release) struct strlist choices = {0};
    SCOPED(buf_release) struct buf help = {0};

    strlist_split(&choices, option->value, "|");
    buf_printf(&help, "%s One of", option->help);
    for (size_t i = 0; i < choices.count; i++)
        buf_printf(&help, " %s%c", choices.items[i], i + 1 < choices.count ? ',' : '.');
    buf_printf(out, "--%s NAME  ", option->name);
    console_wrap(out, HELP_COLUMN, buf_str(&help));
}

static void add_group(struct buf *out, const struct option_group *group)
{
    buf_printf(out, "\n%s:\n", group->title);
    for (size_t i = 0; i < group->count; i++) {
        const struct option_def *option = &group->options[i];

        buf_puts(out, "  ");
        if (option->letter)
            buf_printf(out, "-%c, ", option->letter);
        if (!option->value || strlen(option->value) <= LONGEST_VALUE) {
            buf_printf(out, "--%s %s  ", option->name, option->value ? option->value : "");
            console_wrap(out, HELP_COLUMN, option->help);
        } else {
            add_long_choice(out, option);
        }
    }
}

void help_command(struct buf *out, const struct command *command)
{
    SCOPED(strlist_release) struct strlist paragraphs = {0};

    buf_printf(out, "Usage: ktoll %s ", command->name);
    console_wrap(out, sizeof "Usage: ktoll" + strlen(command->name) + 1, command->usage);
    strlist_split(&paragraphs, command->about, "\n");
    for (size_t i = 0; i < paragraphs.count; i++) {
        buf_putc(out, '\n');
        console_wrap(out, 0, paragraphs.items[i]);
    }
    for (const struct option_group *const *group = command->groups; *group; group++)
        add_group(out, *group);
    add_examples(out, command->examples);
}
