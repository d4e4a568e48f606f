#include "target/boot/booted.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "link/files.h"
#include "link/jobs.h"
#include "target/boot/boot_line.h"
#include "target/rest.h"

#define USUAL_KEY "boot.usual"

enum { START_UP_S = 300, QUIET_S = 3, MOST_UNREST_S = 180, UNREST_PER_SETTLE = 60 };

static bool read_line(struct link *link, const char *path, char **out, struct error *err)
{
    SCOPED(buf_release) struct buf text = {0};

    if (!link_read(link, path, 1 << 16, &text, err))
        return false;
    SCOPED(mem_free) char *line = buf_take(&text);
    text_assign(out, text_trim(line));
    return true;
}

bool booted_read(struct link *link, struct booted *out, struct error *err)
{
    text_assign(&out->release, link_facts(link)->release);
    return read_line(link, "/proc/sys/kernel/version", &out->build, err) &&
           read_line(link, "/proc/cmdline", &out->line, err);
}

char *booted_encode(const struct booted *booted)
{
    return text_format("%s\n%s\n%s\n", booted->release, booted->build, booted->line);
}

bool booted_decode(const char *text, struct booted *out)
{
    const char *build = text ? strchr(text, '\n') : NULL;
    const char *line = build ? strchr(build + 1, '\n') : NULL;

    if (!line || !text_ends(line + 1, "\n"))
        return false;
    booted_release(out);
    out->release = text_copy_n(text, (size_t)(build - text));
    out->build = text_copy_n(build + 1, (size_t)(line - build - 1));
    out->line = text_copy_n(line + 1, strlen(line + 1) - 1);
    return true;
}

void booted_copy(const struct booted *booted, struct booted *out)
{
    text_assign(&out->release, booted->release);
    text_assign(&out->build, booted->build);
    text_assign(&out->line, booted->line);
}

bool booted_same(const struct booted *a, const struct booted *b)
{
    return text_equal(a->release, b->release) && boot_line_same(a->line, b->line);
}

void booted_release(struct booted *booted)
{
    free(booted->release);
    free(booted->build);
    free(booted->line);
    *booted = (struct booted){0};
}

bool booted_usual_is_known(const struct target *target)
{
    return checkpoint_text(target->checkpoint, USUAL_KEY) != NULL;
}

void booted_usual(struct target *target, const struct booted *now, struct booted *out)
{
    if (booted_decode(checkpoint_text(target->checkpoint, USUAL_KEY), out))
        return;
    SCOPED(mem_free) char *text = booted_encode(now);
    checkpoint_save_text(target->checkpoint, text, USUAL_KEY);
    booted_copy(now, out);
}

/* sshd answers well before the last service has started. Only systemd can say when that is. */
static bool await_start_up(struct link *link, struct error *err)
{
    SCOPED(job_release) struct job job = {.timeout_s = START_UP_S};
    SCOPED(job_result_release) struct job_result result = {0};
    struct remote_info systemd;

    if (!link_stat(link, "/run/systemd/system", &systemd, err))
        return false;
    if (systemd.kind != REMOTE_FOLDER)
        return true;
    strlist_add_all(&job.argv, "systemctl", "is-system-running", "--wait", NULL);
    return link_run(link, &job, 1, NULL, &result, NULL, err);
}

bool booted_settle(struct target *target, struct link *link, struct error *err)
{
    const double settle_s = target->options->settle_s;
    /* Whoever asks for next to no idle time wants no long wait either, only the warning. */
    const struct rest_wait rest = {settle_s, QUIET_S,
                                   fmin(MOST_UNREST_S, UNREST_PER_SETTLE * settle_s)};

    return await_start_up(link, err) && rest_await(target, link, &rest, err);
}
