/* Workload `command`, alone and as a server's client, and the parts that they and recipes share. */
#pragma once

#include "link/files.h"
#include "workload/workload.h"

extern const struct workload_ops workload_command, workload_served_command;

/* visit->state starts with this. */
struct command_visit {
    struct remote_info results_file; /* as the trial began */
};

bool command_parse(const struct workload_spec *spec, const struct workload_case *a_case,
                   struct error *err);
bool command_describe(struct workload_visit *visit, const struct workload_case *a_case,
                      struct trial *out, struct error *err);
/* Adds `amounts`, which are of the whole trial, for one unit of work; and what --read and --metric
 * ask for. --units takes the place of out->units. */
bool command_read(struct workload_visit *visit, const struct workload_case *a_case,
                  const struct trial *trial, const struct job_result *result,
                  const struct readings *amounts, struct trial_outcome *out, struct error *err);
/* All of a job's output, or of a file that it wrote. */
bool command_fetch_text(struct link *link, const char *path, struct buf *out, struct error *err);
/* Sets visit->port, unless it is set. */
bool command_choose_port(struct workload_visit *visit, struct error *err);
