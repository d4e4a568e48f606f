/* ktoll-agent: serves the protocol on its standard input and output, or is a probe's worker. */
#include <stdio.h>
#include <unistd.h>

#include "agent/count/count.h"
#include "agent/count/refusals.h"
#include "agent/evict.h"
#include "agent/guardian.h"
#include "agent/guest/init.h"
#include "agent/probes/worker.h"
#include "base/text.h"
#include "protocol/filter.h"

int main(int argc, char **argv)
{
    if (argc > 1 && text_equal(argv[1], "probe"))
        return probe_main(argc - 1, argv + 1);
    if (argc > 1 && text_equal(argv[1], "count"))
        return count_main(argc - 1, argv + 1);
    if (argc > 1 && text_equal(argv[1], REFUSALS_COMMAND))
        return refusals_main(argc - 1, argv + 1);
    if (argc > 1 && text_equal(argv[1], "evict"))
        return evict_main(argc - 1, argv + 1);
    if (guest_is_init()) {
        guest_init();
        /* The journals in view are the host's, and its locks on them do not show here. */
        guardian_run(false);
        guest_power_off();
    }
    if (argc > 1 || isatty(STDIN_FILENO)) {
        fputs("ktoll-agent " KTOLL_VERSION " is started by ktoll; see 'ktoll --help'\n", stderr);
        return ERROR_USAGE;
    }
    return guardian_run(true);
}
