/* `ktoll-agent count ...`: see protocol/count.h. */
#pragma once

/* argv[0] is "count". Returns the exit status. */
int count_main(int argc, char **argv);
