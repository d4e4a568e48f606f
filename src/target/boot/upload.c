#include "target/boot/upload.h"

#include <archive.h>
#include <archive_entry.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "link/files.h"

enum { PIECE_BYTES = 4 << 20 };

bool upload_file(const struct boot_host *machine, const char *path, char **out, struct error *err)
{
    SCOPED(buf_release) struct buf bytes = {0};
    struct remote_info there;

    if (!file_read(path, SIZE_MAX, &bytes, err))
        return false;
    SCOPED(mem_free)
    char *copy =
        text_format("%s/file-%016" PRIx64, machine->folder, hash_bytes(bytes.data, bytes.size));
    if (!link_stat(machine->link, copy, &there, err))
        return false;
    if ((there.kind != REMOTE_FILE || there.size != bytes.size) &&
        !link_write(machine->link, copy, bytes.data, bytes.size, 0600, 0, err))
        return error_wrap(err, "cannot copy '%s'", path);
    text_assign(out, copy);
    return true;
}

struct sender {
    const struct boot_host *machine;
    const char *prefix;
    struct archive *tar;
    unsigned pieces;
    bool failed; /* with *err filled in */
    struct error *err;
};

static la_ssize_t send_piece(struct archive *tar, void *context, const void *bytes, size_t size)
{
    struct sender *sender = context;
    SCOPED(mem_free)
    char *path =
        text_format("%s/%s-%06u", sender->machine->folder, sender->prefix, sender->pieces++);

    (void)tar;
    sender->failed = sender->failed ||
                     !link_write(sender->machine->link, path, bytes, size, 0600, 0, sender->err);
    return sender->failed ? -1 : (la_ssize_t)size;
}

static bool packing_failed(const struct sender *sender)
{
    const char *cause = archive_error_string(sender->tar);

    return !sender->failed &&
           error_set(sender->err, ERROR_FAILED, "%s", cause ? cause : "cannot pack it");
}

static bool add_file(struct sender *sender, const char *path, const char *name)
{
    SCOPED(buf_release) struct buf bytes = {0};

    if (!file_read(path, SIZE_MAX, &bytes, sender->err))
        return false;
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)bytes.size);
    const bool added = archive_write_header(sender->tar, entry) == ARCHIVE_OK &&
                       archive_write_data(sender->tar, buf_str(&bytes), bytes.size) >= 0;
    archive_entry_free(entry);
    return added || packing_failed(sender);
}

/* Links are left out: "build" and "source" lead to the whole build tree. */
static bool add_folder(struct sender *sender, const char *folder, size_t root_size)
{
    SCOPED(strlist_release) struct strlist names = {0};
    bool ok = dir_list(folder, &names, sender->err);

    for (size_t i = 0; ok && i < names.count; i++) {
        SCOPED(mem_free) char *path = text_format("%s/%s", folder, names.items[i]);
        struct stat info;

        if (lstat(path, &info) < 0)
            ok = error_errno(sender->err, ERROR_FAILED, "cannot read '%s'", path);
        else if (S_ISDIR(info.st_mode))
            ok = add_folder(sender, path, root_size);
        else if (S_ISREG(info.st_mode))
            ok = add_file(sender, path, path + root_size + 1);
    }
    return ok;
}

bool upload_tree(const struct boot_host *machine, const char *folder, const char *prefix,
                 struct error *err)
{
    SCOPED(mem_free) char *done = text_format("%s/%s.complete", machine->folder, prefix);
    struct remote_info there;

    if (!link_stat(machine->link, done, &there, err))
        return false;
    if (there.kind == REMOTE_FILE)
        return true;
    struct sender sender = {
        .machine = machine, .prefix = prefix, .tar = archive_write_new(), .err = err};
    archive_write_set_format_gnutar(sender.tar);
    archive_write_add_filter_gzip(sender.tar);
    archive_write_set_options(sender.tar, "gzip:compression-level=1");
    archive_write_set_bytes_per_block(sender.tar, PIECE_BYTES);
    archive_write_set_bytes_in_last_block(sender.tar, 1);
    const bool sent =
        (archive_write_open(sender.tar, &sender, NULL, send_piece, NULL) == ARCHIVE_OK ||
         packing_failed(&sender)) &&
        add_folder(&sender, folder, strlen(folder)) &&
        (archive_write_close(sender.tar) == ARCHIVE_OK || packing_failed(&sender));
    sender.failed = true;
    archive_write_free(sender.tar);
    if (!sent || !link_write(machine->link, done, "", 0, 0600, 0, err))
        return error_wrap(err, "cannot copy '%s'", folder);
    return true;
}
