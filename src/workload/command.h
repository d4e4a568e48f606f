/* The hooks of workload `command`, for the one that makes the command a server's client. */
#pragma once

#include "link/files.h"
#include "workload/workload.h"

/* visit->state starts with this. */
struct command_visit {
    struct remote_info results_file; /* as the trial began */
};

bool command_parse(const struct workload_spec *spec, const struct workload_case *a_case,
                   struct error *err);
bool command_describe(struct workload_visit *visit, const struct workload_case *a_case,
                      struct trial *out, struct error *err);
/* Adds what --read and --metric ask for to the readings that are there. */
bool command_read_output(struct workload_visit *visit, const struct workload_case *a_case,
                         const struct trial *trial, const struct job_result *result,
                         struct trial_outcome *out, struct error *err);
/* Of one trial. */
double command_units(const struct workload_spec *spec);
