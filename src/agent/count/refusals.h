/* `ktoll-agent refusals`: see protocol/filter.h. */
#pragma once

int refusals_main(int argc, char **argv);
