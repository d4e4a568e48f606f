/* Files of /sys and /proc as grep, tail, cat and sysctl show them. */
#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "mitigation/snapshot/digest.h"
#include "mitigation/snapshot/evidence.h"
#include "reader/machine/parts.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

static const char *base_name(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static const char *known_path(const char *shown)
{
    static const char *const others[] = {PATH_CMDLINE,    PATH_VERSION,        PATH_CPUINFO,
                                         PATH_SMT_ACTIVE, PATH_SHUFFLE,        PATH_PREEMPT,
                                         PATH_HUGE_PAGES, PATH_RESERVED_PAGES, PATH_CLOCK_SOURCE};

    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (text_ends(shown, others[i]))
            return others[i];
    }
    for (size_t i = 0; i < catalogue_count(); i++) {
        const struct knob_switch *knob = &catalogue_at(i)->knob;

        for (size_t p = 0; p < COUNT_OF(knob->paths) && knob->paths[p]; p++) {
            if (text_ends(shown, knob->paths[p]))
                return knob->paths[p];
        }
    }
    return NULL;
}

/* The real path of a file shown from any folder; new, or NULL if it is of no interest. */
static char *real_path(const char *shown, const char *text)
{
    const char *name = base_name(shown);
    const size_t folder_size = (size_t)(name - shown);
    const bool bare = folder_size == 0 || (folder_size == 2 && text_starts(shown, "./"));
    SCOPED(mem_free) char *folder = text_copy_n(shown, folder_size);

    if (known_path(shown))
        return text_copy(known_path(shown));
    if (!*name || name[strspn(name, NAME_LETTERS)])
        return NULL;
    if (text_ends(folder, "vulnerabilities/") || (bare && paste_is_status(text)))
        return text_format(VULNERABILITY_DIR "/%s", name);
    return NULL;
}

static bool add_file(const char *shown, const char *text, struct snapshot *out, struct error *err)
{
    SCOPED(mem_free) char *path = real_path(shown, text);

    if (!path || !*text)
        return true;
    if (!text_equal(path, PATH_CPUINFO))
        return paste_set(out, path, text, err);
    digest_cpuinfo(out, text);
    return true;
}

/* "cat: PATH: No such file or directory". The reason is kept, to be shown as the evidence. */
static bool add_complaint(const char *line, struct snapshot *out)
{
    if (!text_starts(line, "cat: ") && !text_starts(line, "grep: "))
        return false;

    const char *start = strchr(line, ' ') + 1, *end = strstr(start, ": ");
    SCOPED(mem_free) char *shown = text_copy_n(start, end ? (size_t)(end - start) : 0);
    SCOPED(mem_free) char *path = real_path(shown, "");

    if (path && end && !(text_starts(path, VULNERABILITY_DIR) && strstr(end, "No such file")))
        strmap_set(&out->unreadable, path, end + strlen(": "));
    return true;
}

/* What was typed after a shell's prompt, or NULL. */
static const char *typed_command(const char *line)
{
    for (const char *at = line; *(at += strcspn(at, "#$%")); at++) {
        const bool plain_prompt =
            at == line || memchr(line, '@', (size_t)(at - line)) || strchr("~]", at[-1]);

        if (plain_prompt && (at[1] == ' ' || !at[1]))
            return at + 1 + strspn(at + 1, " ");
    }
    return NULL;
}

/* The one file whose text follows this line: "==> PATH <==", "$ cat PATH". New, or NULL. */
static char *announced_file(const char *line)
{
    SCOPED(strlist_release) struct strlist words = {0};
    const char *command = typed_command(line);

    strlist_split(&words, command ? command : line, " \t");
    if (words.count == 3 && text_equal(words.items[0], "==>") && text_equal(words.items[2], "<=="))
        return text_copy(words.items[1]);

    const size_t at = words.count && text_equal(words.items[0], "sudo");
    return words.count == at + 2 && text_equal(words.items[at], "cat")
               ? text_copy(words.items[at + 1])
               : NULL;
}

/* Only cpuinfo has more than one line. Moves *at to the last line that was used. */
static bool add_announced(const struct strlist *lines, size_t *at, const char *shown,
                          struct snapshot *out, struct error *err)
{
    SCOPED(buf_release) struct buf text = {0};

    while (*at + 1 < lines->count) {
        SCOPED(mem_free) char *copy = text_copy(lines->items[*at + 1]);
        const char *line = text_trim(copy);

        if (typed_command(line) || text_starts(line, "==>") || text_starts(line, "cat: ") ||
            text_starts(line, "```") || (text.size && !text_ends(shown, PATH_CPUINFO)))
            break;
        ++*at;
        if (*line && !text_starts(line, "[sudo]"))
            buf_printf(&text, "%s%s", text.size ? "\n" : "", line);
    }
    return add_file(shown, buf_str(&text), out, err);
}

/* "Linux HOST RELEASE #BUILD ... MACHINE GNU/Linux" */
static bool add_uname(const char *line, struct snapshot *out, struct error *err)
{
    SCOPED(strlist_release) struct strlist words = {0};

    strlist_split(&words, line, " ");
    if (words.count < 4 || !isdigit((unsigned char)words.items[2][0]) || words.items[3][0] != '#')
        return true;
    if (words_contain(line, "x86_64") || words_contain(line, "aarch64"))
        strmap_set(&out->files, KEY_ARCH, words_contain(line, "x86_64") ? "x86_64" : "aarch64");
    return paste_set(out, KEY_RELEASE, words.items[2], err);
}

static bool add_sysctl(char *line, char *equals, struct snapshot *out, struct error *err)
{
    *equals = '\0';
    for (char *dot = line; (dot = strchr(dot, '.'));)
        *dot = '/';

    SCOPED(mem_free) char *path = text_format("/proc/sys/%s", line);
    return add_file(path, equals + strlen(" = "), out, err);
}

static bool add_line(char *line, struct snapshot *out, struct error *err)
{
    char *colon = strchr(line, ':'), *equals = strstr(line, " = ");

    if (add_complaint(line, out))
        return true;
    if (text_starts(line, "BOOT_IMAGE="))
        return paste_set(out, PATH_CMDLINE, line, err);
    if (text_starts(line, "Linux version "))
        return paste_set(out, PATH_VERSION, line, err);
    if (text_starts(line, "Linux "))
        return add_uname(line, out, err);
    if (!colon)
        return !equals || add_sysctl(line, equals, out, err);

    char *text = colon + 1;
    *colon = '\0';
    /* grep -n */
    if (text_starts(text, "1:"))
        text += strlen("1:");
    /* A few grepped lines of cpuinfo would pass for the whole. */
    return text_ends(line, PATH_CPUINFO) || add_file(text_trim(line), text_trim(text), out, err);
}

bool paste_add_files(const struct strlist *lines, struct snapshot *out, struct error *err)
{
    for (size_t i = 0; i < lines->count; i++) {
        SCOPED(mem_free) char *copy = text_copy(lines->items[i]);
        char *line = text_trim(copy);
        SCOPED(mem_free) char *shown = announced_file(line);

        if (!(shown ? add_announced(lines, &i, shown, out, err) : add_line(line, out, err)))
            return false;
    }
    return true;
}
