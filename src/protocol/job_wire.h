/* Jobs and their results as message fields. Each `add` nests one under `name`; each `take` reads
 * such a field, which may be NULL, and is false if it is missing or malformed. */
#pragma once

#include "protocol/job.h"
#include "protocol/message.h"
#include "protocol/turns.h"

void wire_add_job(struct message *message, const char *name, const struct job *job);
bool wire_take_job(const struct field *field, struct job *out);

void wire_copy_job(const struct job *job, struct job *out);
void wire_add_result(struct message *message, const char *name, const struct job_result *result);
bool wire_take_result(const struct field *field, struct job_result *out);

/* These are not nested. */
void wire_add_turns(struct message *message, const struct turns *turns);
struct turns wire_take_turns(const struct message *message);
