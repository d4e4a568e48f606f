#include "agent/journal.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/facts.h"
#include "agent/job/cgroup.h"
#include "agent/knob.h"
#include "base/file.h"
#include "base/text.h"
#include "protocol/message.h"

#define PREFIX ".ktoll-journal-"

/* Fixed, because the next agent must find them whatever its environment. */
static const char *const folders[] = {"/run", "/tmp", "/dev/shm"};

/* The file is a sequence of message fields: "boot", "tree", "cgroup", "knob" (its path, a line
 * feed and its old value), and "restored", which voids the knobs before it. */
static bool append(struct journal *journal, const char *name, const char *value, struct error *err)
{
    SCOPED(message_release) struct message entry = {0};
    SCOPED(buf_release) struct buf bytes = {0};

    message_add(&entry, name, value);
    message_encode(&entry, &bytes);
    if (!fd_write_all(journal->fd, bytes.data, bytes.size))
        return error_errno(err, ERROR_FAILED, "cannot write the journal '%s'",
                           journal->path ? journal->path : "in memory");
    return true;
}

static void read_entries(const struct journal *journal, struct message *entries)
{
    SCOPED(buf_release) struct buf bytes = {0};

    /* An entry that was cut short was never acted on. */
    if (lseek(journal->fd, 0, SEEK_SET) == 0 && fd_read_some(journal->fd, 64 << 20, &bytes))
        message_decode(buf_str(&bytes), bytes.size, entries);
}

void journal_open(struct journal *journal)
{
    SCOPED(mem_free) char *boot_id = facts_boot_id();
    struct error ignored;

    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        journal->path = text_format("%s/" PREFIX "XXXXXX", folders[i]);
        journal->fd = mkostemp(journal->path, O_CLOEXEC | O_APPEND);
        if (journal->fd >= 0) {
            if (flock(journal->fd, LOCK_EX) == 0 && append(journal, "boot", boot_id, &ignored))
                return;
            unlink(journal->path);
            close(journal->fd);
        }
        free(journal->path);
    }
    *journal = (struct journal){.fd = memfd_create("journal", MFD_CLOEXEC)};
    append(journal, "boot", boot_id, &ignored);
}

bool journal_tree(struct journal *journal, const char *path, struct error *err)
{
    return append(journal, "tree", path, err);
}

bool journal_cgroup(struct journal *journal, const char *path, struct error *err)
{
    return append(journal, "cgroup", path, err);
}

bool journal_knob(struct journal *journal, const char *path, const char *old, struct error *err)
{
    SCOPED(mem_free) char *entry = text_format("%s\n%s", path, old);

    if (!journal->path)
        return error_set(
            err, ERROR_FAILED,
            "no knob is changed without a journal, and /run and /tmp are not writable");
    return append(journal, "knob", entry, err);
}

static bool is_this_boot(const struct message *entries)
{
    SCOPED(mem_free) char *boot_id = facts_boot_id();

    return text_equal(message_text(entries, "boot"), boot_id);
}

bool journal_restore_knobs(struct journal *journal, struct error *err)
{
    SCOPED(message_release) struct message entries = {0};
    SCOPED(strmap_release) struct strmap old = {0};

    read_entries(journal, &entries);
    for (size_t i = 0; i < entries.count; i++) {
        struct field *entry = &entries.items[i];

        if (text_equal(entry->name, "restored")) {
            strmap_release(&old);
        } else if (text_equal(entry->name, "knob")) {
            char *value = entry->value;
            const char *path = strsep(&value, "\n");

            if (value && !strmap_get(&old, path))
                strmap_set(&old, path, value);
        }
    }
    if (old.count == 0 || !is_this_boot(&entries))
        return true;
    return knobs_restore(&old, err) && append(journal, "restored", "", err);
}

static bool remove_leftovers(const struct journal *journal, struct error *err)
{
    SCOPED(message_release) struct message entries = {0};
    bool ok = true;

    read_entries(journal, &entries);
    /* Processes first: they may be writing to the trees. */
    for (size_t i = 0; i < entries.count; i++) {
        if (text_equal(entries.items[i].name, "cgroup") && is_this_boot(&entries))
            cgroup_destroy(entries.items[i].value);
    }
    for (size_t i = 0; i < entries.count; i++) {
        if (text_equal(entries.items[i].name, "tree"))
            ok = tree_remove(entries.items[i].value, err) && ok;
    }
    return ok;
}

bool journal_undo(struct journal *journal, struct error *err)
{
    struct error removal;
    const bool restored = journal_restore_knobs(journal, err);

    if (!remove_leftovers(journal, &removal) && restored)
        return error_set(err, ERROR_FAILED, "%s", removal.message);
    return restored;
}

bool journal_close(struct journal *journal, struct error *err)
{
    const bool undone = journal_undo(journal, err);
    struct error again;

    if (journal->path && (undone || journal_restore_knobs(journal, &again)))
        unlink(journal->path);
    fd_close(&journal->fd);
    free(journal->path);
    journal->path = NULL;
    return undone;
}

/* The folder may be world-writable: trust only a private file of our own. An empty one is being
 * made right now. */
static bool is_abandoned(int fd)
{
    struct stat info;

    return fstat(fd, &info) == 0 && S_ISREG(info.st_mode) && info.st_uid == geteuid() &&
           info.st_nlink == 1 && (info.st_mode & 077) == 0 && info.st_size > 0 &&
           flock(fd, LOCK_EX | LOCK_NB) == 0;
}

static void sweep_folder(const char *folder)
{
    SCOPED(strlist_release) struct strlist names = {0};
    struct error ignored;

    dir_list(folder, &names, &ignored);
    for (size_t i = 0; i < names.count; i++) {
        if (!text_starts(names.items[i], PREFIX))
            continue;
        struct journal found = {.path = text_format("%s/%s", folder, names.items[i])};
        found.fd = open(found.path, O_RDWR | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (found.fd >= 0 && is_abandoned(found.fd))
            journal_close(&found, &ignored);
        fd_close(&found.fd);
        free(found.path);
    }
}

void journal_sweep(void)
{
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        sweep_folder(folders[i]);
}
