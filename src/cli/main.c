#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/console.h"
#include "cli/help.h"

static bool is_help(const char *word)
{
    return text_equal(word, "--help") || text_equal(word, "-h");
}

static bool asks_for_help(const struct strlist *words)
{
    for (size_t i = 0; i < words->count && !text_equal(words->items[i], "--"); i++) {
        if (is_help(words->items[i]))
            return true;
    }
    return false;
}

static bool find_command(const char *name, const struct command **out, struct error *err)
{
    SCOPED(strlist_release) struct strlist names = {0};

    for (const struct command *const *command = commands; *command; command++) {
        if (text_equal((*command)->name, name)) {
            *out = *command;
            return true;
        }
        strlist_add(&names, (*command)->name);
    }
    if (name[0] == '-') {
        error_record(err, ERROR_USAGE, "a command must come before '%s'", name);
        return error_hint(err, "See 'ktoll --help'.");
    }
    error_record_unknown(err, "command", "", name, &names);
    return false;
}

static bool parse_command(const struct command *command, const struct strlist *words,
                          struct args *args, struct error *err)
{
    if (!args_parse(command->groups, words, args, err))
        return error_hint(err, "See 'ktoll %s --help'.", command->name);
    if (!command->takes_command) {
        strlist_extend(&args->operands, &args->command);
        strlist_release(&args->command);
    }
    if (args->operands.count < command->least_operands)
        error_record(err, ERROR_USAGE, "'%s' needs an argument", command->name);
    else if (args->operands.count > command->most_operands)
        error_record(err, ERROR_USAGE, "unexpected argument '%s'%s",
                     args->operands.items[command->most_operands],
                     command->takes_command ? "; a command to measure goes after '--'" : "");
    else
        return true;
    return error_hint(err, "Usage: ktoll %s %s", command->name, command->usage);
}

/* A NULL command is the program's own help. */
static int show_help(const struct command *command)
{
    SCOPED(buf_release) struct buf text = {0};

    if (command)
        help_command(&text, command);
    else
        help_overview(&text);
    return console_print(&text);
}

static int show_version(void)
{
    SCOPED(buf_release) struct buf text = {0};

    buf_puts(&text, "ktoll " KTOLL_VERSION "\n");
    return console_print(&text);
}

static int dispatch(const struct strlist *words)
{
    SCOPED(strlist_release) struct strlist rest = {0};
    SCOPED(args_release) struct args args = {0};
    const struct command *command = NULL;
    struct error err;

    if (words->count == 0 || is_help(words->items[0]))
        return show_help(NULL);
    if (text_equal(words->items[0], "--version") || text_equal(words->items[0], "-V"))
        return show_version();
    if (text_equal(words->items[0], "help")) {
        if (words->count > 1 && !find_command(words->items[1], &command, &err))
            return console_fail(&err);
        return show_help(command);
    }
    if (!find_command(words->items[0], &command, &err))
        return console_fail(&err);
    for (size_t i = 1; i < words->count; i++)
        strlist_add(&rest, words->items[i]);
    if (asks_for_help(&rest))
        return show_help(command);
    if (!parse_command(command, &rest, &args, &err))
        return console_fail(&err);
    return command->run(&args);
}

/* A closed standard stream would hand its number to the next file opened, such as the results.
 * Opening it the wrong way round keeps writes to it failing. */
static void occupy_standard_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
    }
}

int main(int argc, char **argv)
{
    SCOPED(strlist_release) struct strlist words = {0};

    occupy_standard_streams();
    signal(SIGXFSZ, SIG_IGN);
    for (int i = 1; i < argc; i++)
        strlist_add(&words, argv[i]);
    return dispatch(&words);
}
