/* The Phoronix Test Suite lists the vulnerability files with " + " between them, on one line or on
 * several. It writes "Mitigation of" for "Mitigation:", and drops the kernel's commas. */
#include <string.h>

#include "base/text.h"
#include "mitigation/snapshot/evidence.h"
#include "reader/machine/parts.h"

#define JOINT "+ "
#define MITIGATION_OF "Mitigation of "

/* The size of NAME in "NAME: STATUS", or 0. */
static size_t name_size(const char *text)
{
    const size_t size = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_");

    return size && text_starts(text + size, ": ") && paste_is_status(text + size + 2) ? size : 0;
}

/* The kernel's own words may hold a joint too: "Enhanced IBRS + Retpolines". */
static const char *next_joint(const char *text)
{
    while ((text = strstr(text, JOINT)) && !name_size(text + strlen(JOINT)))
        text++;
    return text;
}

static bool follows_comma(const char *name, const char *text)
{
    static const char *const fields[] = {" IBPB",  " IBRS_FW", " STIBP", " RSB filling",
                                         " PBRSB", " BHI:",    " KVM:"};
    bool follows = text_starts(text, " no microcode") || text_starts(text, " but not BHB") ||
                   (text_starts(text, " BHB") && text[-1] == '2'); /* "CSV2, BHB" */

    for (size_t i = 0; text_starts(name, "spectre_v2:") && i < COUNT_OF(fields); i++)
        follows |= text_starts(text, fields[i]);
    return follows && !strchr(",;:", text[-1]);
}

static void add_as_grepped(const char *entry, const char *end, struct strlist *out)
{
    SCOPED(buf_release) struct buf line = {0};
    const size_t size = name_size(entry);

    buf_printf(&line, VULNERABILITY_DIR "/%.*s:", (int)size, entry);
    for (const char *at = entry + size + 2; at < end; at++) {
        if (text_starts(at, MITIGATION_OF)) {
            buf_puts(&line, "Mitigation: ");
            at += strlen(MITIGATION_OF) - 1;
        } else {
            buf_printf(&line, "%s%c", follows_comma(entry, at) ? "," : "", *at);
        }
    }
    strlist_add(out, buf_str(&line));
}

/* The first entry has a label before it, and no joint. */
static const char *first_entry(const char *line)
{
    for (const char *at = line; *at; at++) {
        if ((at == line || at[-1] == ' ') && name_size(at))
            return at;
    }
    return NULL;
}

bool paste_rewrite_phoronix(const char *line, struct strlist *out)
{
    if (!next_joint(line) && !strstr(line, MITIGATION_OF) && !strstr(line, "Security: "))
        return false;

    const size_t before = out->count;
    for (const char *entry = first_entry(line); entry;) {
        const char *joint = next_joint(entry);

        add_as_grepped(entry, joint ? joint : entry + strlen(entry), out);
        entry = joint ? joint + strlen(JOINT) : NULL;
    }
    return out->count > before;
}
