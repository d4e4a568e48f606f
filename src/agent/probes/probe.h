/* One kind of operation, repeated. protocol/probe_table.h names and describes them all. */
#pragma once

#include <pthread.h>
#include <stdint.h>
#include <sys/types.h>

#include "protocol/probe_table.h"

/* Makes the worker exit at once: the program that fork-exec runs. */
#define PROBE_EXIT_OPTION "--exit"

enum { PROBE_MOST_FDS = 20 };

/* What a probe holds between turns. It starts as all zeros, and the worker releases it. */
struct rig {
    int fds[PROBE_MOST_FDS];
    size_t fd_count;
    int send, receive; /* among `fds` */
    char *pages;
    size_t page_count, page_size, next_page;
    pid_t partner; /* a process that ends when `fds` are closed */
    pthread_t thread;
};

struct probe {
    bool (*set_up)(struct rig *rig, struct error *err); /* may be NULL */
    /* Exactly `count` operations, every one of them checked. */
    bool (*run)(struct rig *rig, uint64_t count, struct error *err);
    /* Follows a successful `set_up`; may be NULL. */
    void (*tear_down)(struct rig *rig);
    /* It neither waits nor leaves work to others, so time off the CPU is none of its cost. */
    bool is_self_contained;
};

#define PROBE_DECLARE(symbol, ...) extern const struct probe probe_##symbol;
PROBE_TABLE(PROBE_DECLARE)

/* Takes over what `call` returned, and fails if that is no descriptor. */
bool rig_keep(struct rig *rig, int fd, const char *call, struct error *err);
/* Untouched anonymous memory, in pages of the smallest size. */
bool rig_map(struct rig *rig, size_t page_count, struct error *err);
void rig_release(struct rig *rig);

/* Fails with the name of a system call and errno. */
#define probe_failed(err, call) error_errno(err, ERROR_FAILED, "%s failed", call)
/* For a call that returned `got`, which was not the count expected. Always false. */
bool probe_fell_short(struct error *err, const char *call, ssize_t got);
