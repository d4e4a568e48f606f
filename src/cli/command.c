#include "cli/command.h"

const struct command *const commands[] = {
    &command_status,  &command_run,    &command_attribute,
    &command_bisect,  &command_resume, &command_report,
    &command_compare, &command_list,   NULL,
};
