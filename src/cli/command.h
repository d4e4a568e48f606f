/* A command is one file that defines one of these, and a row in command.c. */
#pragma once

#include "spec/option.h"

struct command {
    const char *name;
    const char *usage;    /* what follows the name: "[OPTION...] RESULTS" */
    const char *summary;  /* one short line, without a full stop */
    const char *about;    /* sentences, wrapped when shown; a line feed starts a paragraph */
    const char *examples; /* shell lines of at most 78 columns, each ending in a line feed */
    const struct option_group *const *groups; /* ends with NULL */
    size_t least_operands, most_operands;
    const char *operand_words; /* "a|b", for a shell to complete; NULL completes files */
    bool takes_command;        /* after "--"; otherwise those words are operands */
    /* Gives the exit status. The options have been checked against their types. */
    int (*run)(const struct args *args);
};

extern const struct command command_attribute;
extern const struct command command_bisect;
extern const struct command command_compare;
extern const struct command command_list;
extern const struct command command_report;
extern const struct command command_resume;
extern const struct command command_run;
extern const struct command command_status;

/* In the order of the help; ends with NULL. */
extern const struct command *const commands[];
