#include "protocol/job.h"

#include <stdlib.h>

bool job_succeeded(const struct job_result *result)
{
    return result->end == JOB_EXITED && result->status == 0;
}

void job_release(struct job *job)
{
    strlist_release(&job->argv);
    strlist_release(&job->env);
    free(job->dir);
    free(job->input);
    free(job->output);
    free(job->cpus);
    free(job->filter);
    free(job->service);
    free(job->starts_at);
    *job = (struct job){0};
}

void job_result_release(struct job_result *result)
{
    free(result->task_state);
    *result = (struct job_result){0};
}
