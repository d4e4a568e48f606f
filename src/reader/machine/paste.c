#include "reader/machine/paste.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "kernel/unpack.h"
#include "mitigation/snapshot/digest.h"
#include "mitigation/snapshot/kconfig.h"
#include "mitigation/state/wording.h"
#include "reader/machine/parts.h"
#include "reader/text/lines.h"

enum { MOST_BYTES = 16 << 20 };

bool paste_is_status(const char *text)
{
    return wording_exposure(text) != EXPOSURE_UNKNOWN || text_starts(text, "Unknown");
}

bool paste_set(struct snapshot *out, const char *path, const char *text, struct error *err)
{
    const char *earlier = evidence_file(out, path);

    if (!earlier)
        strmap_set(&out->files, path, text);
    else if (!wording_equal(earlier, text))
        return error_set(
            err, ERROR_USAGE,
            "it gives %s twice, as '%.80s' and as '%.80s'; put each machine or boot in "
            "a file of its own, and compare them with --diff",
            path, earlier, text);
    return true;
}

/* Mail quotes a paste with '>', and web pages turn its blanks into no-break spaces. */
static void add_clean_line(struct strlist *out, const char *line)
{
    static const char no_break_space[] = "\xc2\xa0";
    SCOPED(buf_release) struct buf clean = {0};

    while (*line == '>')
        line += line[1] == ' ' ? 2 : 1;
    for (; *line; line++) {
        const bool odd_space = text_starts(line, no_break_space);

        buf_putc(&clean, (char)(odd_space ? ' ' : *line));
        line += odd_space;
    }
    if (!paste_rewrite_phoronix(buf_str(&clean), out))
        strlist_add(out, buf_str(&clean));
}

static bool split_lines(const struct buf *bytes, const char *encoding, struct strlist *out,
                        struct error *err)
{
    SCOPED(lines_release) struct lines lines = {0};

    lines_from_memory(&lines, buf_str(bytes), bytes->size);
    lines_use_encoding(&lines, encoding);
    if (lines.is_binary)
        return error_set(err, ERROR_USAGE,
                         "it is not text; unpack an archive and read the folder with --root, "
                         "or " ENCODING_REMEDY);
    for (const char *line; (line = lines_next(&lines));)
        add_clean_line(out, line);
    if (lines_check(&lines, err))
        return true;
    err->kind = ERROR_USAGE;
    return false;
}

static size_t count_starting(const struct strlist *lines, const char *start)
{
    size_t count = 0;

    for (size_t i = 0; i < lines->count; i++)
        count += text_starts(lines->items[i] + strspn(lines->items[i], " \t"), start);
    return count;
}

/* A symbol that a configuration lacks is off, so a few grepped lines must not pass for one. */
static void add_config(const struct strlist *lines, const char *text, const char *name,
                       struct snapshot *out)
{
    enum { FEWEST_IN_A_KERNEL = 200 };

    if (count_starting(lines, "CONFIG_") >= FEWEST_IN_A_KERNEL && kconfig_store(out, text, name) &&
        !evidence_file(out, KEY_RELEASE))
        kconfig_store_version(out, KEY_RELEASE, text);
}

static bool has_evidence(const struct snapshot *snapshot)
{
    return snapshot->files.count || snapshot->unreadable.count;
}

static bool refuse(const struct strlist *lines, const char *text, struct error *err)
{
    if (!text[strspn(text, " \t\n")])
        error_record(err, ERROR_USAGE, "it is empty");
    else if (count_starting(lines, "CONFIG_"))
        return error_set(err, ERROR_USAGE,
                         "it has only a part of a kernel configuration; give the whole file");
    else if (count_starting(lines, "Mitigation") || count_starting(lines, "Not affected") ||
             count_starting(lines, "Vulnerable"))
        error_record(err, ERROR_USAGE, "its lines do not say which file each came from");
    else
        error_record(err, ERROR_USAGE, "it says nothing about a machine's mitigations");
    return error_hint(err, "Give the output of 'grep . " VULNERABILITY_DIR "/*', 'lscpu' or "
                           "'lscpu -J', a kernel configuration, or a file from 'ktoll status "
                           "--save'.");
}

static const char *find_saved_snapshot(const char *text)
{
    const char *later = strstr(text, "\n" SNAPSHOT_HEADING);

    return text_starts(text, SNAPSHOT_HEADING) ? text : later ? later + 1 : NULL;
}

static bool paste_read(const struct buf *bytes, const char *name, const char *encoding,
                       struct snapshot *out, struct error *err)
{
    SCOPED(strlist_release) struct strlist lines = {0};
    SCOPED(buf_release) struct buf text = {0};
    SCOPED(snapshot_release) struct snapshot snapshot = {0};

    if (!split_lines(bytes, encoding, &lines, err))
        return false;
    strlist_join(&text, &lines, "\n");
    if (find_saved_snapshot(buf_str(&text)))
        return snapshot_decode(find_saved_snapshot(buf_str(&text)), out, err);
    if (!paste_add_files(&lines, &snapshot, err) || !paste_add_lscpu(&lines, &snapshot, err))
        return false;
    digest_release(&snapshot);
    add_config(&lines, buf_str(&text), name, &snapshot);
    if (!has_evidence(&snapshot))
        return refuse(&lines, buf_str(&text), err);
    *out = snapshot;
    snapshot = (struct snapshot){0};
    return true;
}

static bool read_input(const char *path, struct buf *out, struct error *err)
{
    const bool standard = text_equal(path, "-");
    SCOPED(fd_close) int fd = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);

    if (fd >= 0 && fd_read_some(fd, MOST_BYTES + 1, out))
        return true;
    if (errno == EISDIR)
        return error_set(err, ERROR_USAGE, "'%s' is a folder; read a captured tree with --root",
                         path);
    return error_errno(err, ERROR_USAGE, "cannot read '%s'", path);
}

bool paste_read_file(const char *path, const char *encoding, struct snapshot *out,
                     struct error *err)
{
    SCOPED(buf_release) struct buf packed = {0}, bytes = {0};

    if (!read_input(path, &packed, err))
        return false;
    if (packed.size && !unpack_bytes(&packed, MOST_BYTES, &bytes))
        return error_set(err, ERROR_USAGE,
                         "'%s' is damaged, or too large to be a machine's description", path);
    return paste_read(&bytes, path, encoding, out, err) || error_wrap(err, "cannot use '%s'", path);
}
