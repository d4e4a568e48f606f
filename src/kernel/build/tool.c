#include "kernel/build/tool.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"

static const char *const unwanted[] = {"MAKEFLAGS",
                                       "MFLAGS",
                                       "MAKELEVEL",
                                       "KBUILD_OUTPUT",
                                       "KBUILD_EXTMOD",
                                       "KCONFIG_CONFIG",
                                       "KCONFIG_ALLCONFIG",
                                       "GIT_DIR",
                                       "GIT_WORK_TREE",
                                       "GIT_INDEX_FILE",
                                       "GIT_OBJECT_DIRECTORY",
                                       "GIT_COMMON_DIR"};

/* The tool shares the file's offset. */
static void read_on(int fd, struct buf *out)
{
    enum { CHUNK = 65536 };

    for (ssize_t got; (got = pread(fd, buf_reserve(out, CHUNK), CHUNK, (off_t)out->size)) > 0;)
        buf_truncate(out, out->size + (size_t)got);
    buf_truncate(out, out->size);
}

/* Warnings may come before the error, and make's own complaints come after it. */
static bool fail_with(const struct tool *tool, int errors, enum error_kind kind, struct error *err)
{
    enum { MOST_LINES = 14 };
    SCOPED(buf_release) struct buf text = {0};
    SCOPED(strlist_release) struct strlist lines = {0};
    size_t first = 0;

    read_on(errors, &text);
    strlist_split(&lines, text.size ? buf_str(&text) : buf_str(&tool->said), "\n");
    while (first < lines.count && !strcasestr(lines.items[first], "error:") &&
           !strstr(lines.items[first], "undefined reference"))
        first++;
    if (first == lines.count)
        first = lines.count > MOST_LINES ? lines.count - MOST_LINES : 0;
    else if (first > 0)
        first--;
    if (lines.count == 0)
        return error_set(err, kind, "it ended with status %d", tool->status);
    error_record(err, kind, "%.250s", lines.count == 1 ? lines.items[0] : "it said:");
    for (size_t i = first; lines.count > 1 && i < lines.count && i < first + MOST_LINES; i++)
        error_add_line(err, "%.250s", lines.items[i]);
    return false;
}

bool tool_run(struct tool *tool, enum error_kind kind, struct error *err)
{
    SCOPED(fd_close) int output = memfd_create("output", MFD_CLOEXEC);
    SCOPED(fd_close) int errors = memfd_create("errors", MFD_CLOEXEC);
    SCOPED(strlist_release) struct strlist argv = {0};
    const struct child_setup setup = {.argv = &argv,
                                      .input = -1,
                                      .output = output,
                                      .errors = errors,
                                      .keep = &tool->lock,
                                      .keep_count = tool->lock > 0,
                                      .own_session = true,
                                      .death_signal = SIGTERM};
    struct child child;

    if (output < 0 || errors < 0)
        return error_errno(err, ERROR_FAILED, "cannot make a file in memory");
    strlist_add(&argv, "env");
    for (size_t i = 0; i < COUNT_OF(unwanted); i++)
        strlist_add_all(&argv, "-u", unwanted[i], NULL);
    strlist_add_all(&argv, "LC_ALL=C", "env", NULL);
    strlist_extend(&argv, &tool->words);
    buf_truncate(&tool->said, 0);
    if (!child_start(&setup, &child, err))
        return false;
    while (!child_wait(&child, 0.25)) {
        if (!interrupt_check(err)) {
            kill(-child.pid, SIGTERM);
            child_stop(&child, 5);
            return false;
        }
        read_on(output, &tool->said);
        if (tool->watch)
            tool->watch(tool->context, &tool->said);
    }
    read_on(output, &tool->said);
    if (text_ends(buf_str(&tool->said), "\n"))
        buf_truncate(&tool->said, tool->said.size - 1);
    tool->status = child.status;
    return interrupt_check(err) && (child.status == 0 || fail_with(tool, errors, kind, err));
}

void tool_release(struct tool *tool)
{
    strlist_release(&tool->words);
    buf_release(&tool->said);
}
