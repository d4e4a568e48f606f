/* The probes: what the controller and the agent both know about them. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* Adds this many percent of operations to every turn of a worker, without counting them. */
#define PROBE_EXTRA_WORK_VARIABLE "KTOLL_PROBE_EXTRA_WORK"

#define PROBE_MOST_OPERATIONS UINT64_C(1000000000000)

/* A new probe is a row here, and a `const struct probe probe_SYMBOL` in agent/probes/.
 * The columns after the symbol are those of struct probe_info. */
#define PROBE_TABLE(ROW)                                                                           \
    ROW(syscall, "syscall", 200, "getppid, a system call that does next to nothing",               \
        "pti ibrs bhi mds tsa retbleed srso seccomp")                                              \
    ROW(personality, "personality", 200, "personality, whose argument a container's filter reads", \
        "seccomp_args")                                                                            \
    ROW(open, "open", 2500, "open /dev/null and close it", "landlock")                             \
    ROW(read_write, "read-write", 2000, "write 64 bytes to a file in memory, and read them back",  \
        "pti v1 retpoline retbleed srso seccomp hardened_usercopy")                                \
    ROW(process_switch, "switch", 6000, "a byte to another process and back, through pipes",       \
        "ibpb stibp rsb pti ssbd")                                                                 \
    ROW(futex, "futex", 5000, "a futex hand-off to another thread and back", "rsb pti ibrs mds")   \
    ROW(signal, "signal", 3000, "send a signal to oneself, handle it and return",                  \
        "pti ibrs mds tsa")                                                                        \
    ROW(page_fault, "page-fault", 3000, "the first write to a page of anonymous memory",           \
        "pti mds init_on_alloc init_on_free")                                                      \
    ROW(mmap, "mmap", 10000, "map a page, write to it and unmap it",                               \
        "pti init_on_alloc init_on_free")                                                          \
    ROW(fork_exec, "fork-exec", 700000, "fork, run a small program and wait for it",               \
        "ibpb pti init_on_alloc init_on_free")                                                     \
    ROW(pipe_create, "pipe-create", 8000, "create a pipe and close it",                            \
        "init_on_alloc init_on_free retbleed srso")                                                \
    ROW(file_create, "file-create", 6000, "create a file in memory and close it",                  \
        "init_on_alloc init_on_free retbleed srso")                                                \
    ROW(epoll, "epoll", 3000, "epoll_wait with 16 descriptors ready", "retpoline ibrs its v1")     \
    ROW(unix_socket, "unix", 12000, "a byte to another process and back, over a Unix socket",      \
        "ibpb retpoline retbleed srso init_on_alloc init_on_free")                                 \
    ROW(tcp, "tcp", 25000, "a byte to another process and back, over TCP on loopback",             \
        "ibpb retpoline ibrs retbleed srso")                                                       \
    ROW(store_forward, "store-forward", 12, "a store to a computed address, and a load from it",   \
        "ssbd")                                                                                    \
    ROW(indirect_call, "indirect-call", 10, "a call through a function pointer, in user space",    \
        "stibp")                                                                                   \
    ROW(tlb_refill, "tlb-refill", 4000, "getppid, then a read from each of 512 pages", "pti")

struct probe_info {
    const char *name;
    uint32_t instructions; /* in one operation, roughly: sizes the work where no clock may */
    const char *summary;   /* one operation */
    const char *exposes;   /* catalogue ids, with spaces between */
};

const struct probe_info *probe_all(size_t *count);
/* Its index in probe_all; ERROR_USAGE, with the nearest name. */
bool probe_find(const char *name, size_t *index, struct error *err);
