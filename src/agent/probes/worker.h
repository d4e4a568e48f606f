/* `ktoll-agent probe ...`: a process that runs one probe, paced (protocol/pace.h) or by hand. */
#pragma once

/* argv[0] is "probe". Returns the exit status. */
int probe_main(int argc, char **argv);
