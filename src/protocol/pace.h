/* How the agent paces a worker that takes turns of its own accord, over a socket at PACE_FD.
 *
 * The worker sets itself up and writes one record of zeros. Then, for each byte that it reads, it
 * does one turn and writes that turn's record. At end-of-file it exits with status 0. Between
 * turns all of its threads and processes sleep. */
#pragma once

#include <stdint.h>

enum { PACE_FD = 3 };

struct pace_record {
    uint64_t nanoseconds; /* of the timed part of the turn */
    uint64_t units;       /* of work in that part */
};
