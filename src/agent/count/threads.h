#pragma once

#include <sys/types.h>

#include "base/memory.h"

/* Thread ids. All zeros is empty. */
struct threads {
    VEC_FIELDS(pid_t);
};

/* Adds none if it has ended. */
void threads_of(pid_t process, struct threads *out);
/* Adds every thread of every descendant of `root`. */
void threads_beneath(pid_t root, struct threads *out);
void threads_release(struct threads *threads);
