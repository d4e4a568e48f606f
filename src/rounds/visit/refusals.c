#include "rounds/visit/refusals.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "link/files.h"
#include "link/jobs.h"
#include "mitigation/sandbox/program.h"

enum { MOST_REPORT = 1 << 16, JOB_S = 30, SERVER_S = 3, EMULATION_SLOWDOWN = 10 };

bool refusals_list(const struct fixture *fixture, const struct job *job, const struct turns *turns,
                   struct buf *out, struct error *err)
{
    struct link *link = fixture->workload.link;
    SCOPED(filter_release) struct filter filter = {0};
    SCOPED(strlist_release) struct strlist argv = {0}, names = {0};
    SCOPED(buf_release) struct buf report = {0};
    SCOPED(job_result_release) struct job_result result = {0};
    SCOPED(mem_free) char *output = text_format("%s/refusals", fixture->dir);

    if (!filter_decode(job->filter, &filter, err))
        return false;
    /* Runtimes answer clone3 with ENOSYS on purpose, and the C library then calls clone. */
    const bool hides_clone3 =
        program_verdict(&filter, link_facts(link)->arch, "clone3") == VERDICT_ABSENT;
    program_report_refusals(&filter);

    SCOPED(mem_free) char *program = filter_encode(&filter);
    struct job watched = *job;
    strlist_add_all(&argv, link_facts(link)->program, REFUSALS_COMMAND, program, NULL);
    strlist_extend(&argv, &job->argv);
    watched.argv = argv;
    watched.filter = watched.service = watched.starts_at = NULL;
    watched.output = output;
    watched.output_is_read = 0;
    watched.timeout_s = turns ? JOB_S : SERVER_S;
    watched.timeout_s *= fixture->workload.basis == BASIS_HARDWARE ? 1 : EMULATION_SLOWDOWN;
    if (job->timeout_s > 0 && job->timeout_s < watched.timeout_s)
        watched.timeout_s = job->timeout_s;
    if (!link_run(link, &watched, 1, turns && turns->style == TURNS_PACED ? turns : NULL, &result,
                  NULL, err) ||
        !link_read(link, output, MOST_REPORT, &report, err))
        return false;
    program_read_refusals(buf_str(&report), &names);
    for (size_t i = 0; i < names.count; i++) {
        if (!hides_clone3 || !text_equal(names.items[i], "clone3"))
            buf_printf(out, "%s%s", out->size ? ", " : "", names.items[i]);
    }
    return true;
}

void refusals_explain(const struct fixture *fixture, const struct job *job,
                      const struct turns *turns, struct error *err)
{
    SCOPED(buf_release) struct buf calls = {0};
    struct error ignored;

    if (err->kind == ERROR_FAILED && job->filter && !interrupt_has_come() &&
        refusals_list(fixture, job, turns, &calls, &ignored) && calls.size)
        error_add_line(err, "The seccomp profile denies calls that the workload makes: %s.",
                       buf_str(&calls));
}
