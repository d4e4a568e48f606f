/* The agent's operations. Their fields are as src/link writes and reads them. */
#pragma once

#include "agent/job/census.h"
#include "agent/job/job_handle.h"
#include "agent/root_agent.h"

struct agent {
    struct job_handles handles;
    struct journal *journal;
    VEC(int) knob_locks;
    struct root_agent root_agent;
    struct census census;
    double lease_s;
    bool leaving;
};

typedef bool operation(struct agent *agent, const struct message *request, struct message *reply,
                       struct error *err);

operation op_read, op_write, op_list, op_stat, op_make_dir, op_remove, op_remove_at_exit,
    op_find_program, op_kernel_log, op_static_keys;
operation op_set_knobs, op_restore_knobs;
operation op_clocks;
operation op_run, op_spawn, op_wait, op_freeze, op_usage, op_thread_states, op_root, op_kill;
