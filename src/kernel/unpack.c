#include "kernel/unpack.h"

#include <archive.h>

#include "base/file.h"

static bool read_all(struct archive *archive, size_t limit, struct buf *out)
{
    enum { CHUNK = 64 << 10 };

    while (out->size <= limit) {
        const la_ssize_t size = archive_read_data(archive, buf_reserve(out, CHUNK), CHUNK);

        buf_truncate(out, out->size + (size > 0 ? (size_t)size : 0));
        if (size <= 0)
            return size == 0;
    }
    return false;
}

bool unpack_bytes(const struct buf *packed, size_t limit, struct buf *out)
{
    struct archive *archive = archive_read_new();
    struct archive_entry *entry;

    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_lz4(archive);
    archive_read_support_filter_lzma(archive);
    archive_read_support_filter_lzop(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_format_raw(archive);
    const bool ok =
        archive_read_open_memory(archive, buf_str(packed), packed->size) == ARCHIVE_OK &&
        archive_read_next_header(archive, &entry) == ARCHIVE_OK && read_all(archive, limit, out);
    archive_read_free(archive);
    return ok;
}

bool unpack_file(const char *path, size_t limit, struct buf *out, struct error *err)
{
    SCOPED(buf_release) struct buf packed = {0};

    if (!file_read(path, limit + 1, &packed, err)) {
        err->kind = ERROR_USAGE;
        return false;
    }
    return !packed.size || unpack_bytes(&packed, limit, out) ||
           error_set(err, ERROR_USAGE, "'%s' is damaged, or larger than %zu MiB", path,
                     limit >> 20);
}
