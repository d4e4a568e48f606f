#include "link/files.h"

#include <sys/stat.h>

#include "base/packages.h"
#include "base/text.h"

enum { CHUNK = 4 << 20 };

static struct message path_request(const char *op, const char *path)
{
    struct message request = link_request(op);

    message_add(&request, "path", path);
    return request;
}

static bool fetch(struct link *link, const struct message *request, struct buf *out,
                  struct error *err)
{
    SCOPED(message_release) struct message reply = {0};

    if (!link_call(link, request, LINK_QUICK_S, &reply, err))
        return false;
    const struct field *data = message_field(&reply, "data");
    if (data)
        buf_add(out, data->value, data->size);
    return true;
}

static bool read_range(struct link *link, const char *path, int64_t offset, size_t size,
                       struct buf *out, struct error *err)
{
    SCOPED(message_release) struct message request = path_request("read", path);

    message_add_int(&request, "offset", offset);
    message_add_int(&request, "limit", (int64_t)size);
    return fetch(link, &request, out, err);
}

static bool read_from(struct link *link, const char *path, uint64_t offset, size_t limit,
                      struct buf *out, struct error *err)
{
    for (size_t done = 0; done < limit; done += CHUNK) {
        const size_t before = out->size, wanted = limit - done < CHUNK ? limit - done : CHUNK;

        if (!read_range(link, path, (int64_t)(offset + done), wanted, out, err))
            return false;
        if (out->size - before < wanted)
            break;
    }
    return true;
}

bool link_read(struct link *link, const char *path, size_t limit, struct buf *out,
               struct error *err)
{
    return read_from(link, path, 0, limit, out, err);
}

bool link_read_tail(struct link *link, const char *path, size_t limit, struct buf *out,
                    struct error *err)
{
    struct remote_info info;

    if (limit <= CHUNK)
        return read_range(link, path, -(int64_t)limit, limit, out, err);
    return link_stat(link, path, &info, err) &&
           read_from(link, path, info.size > limit ? info.size - limit : 0, limit, out, err);
}

bool link_write(struct link *link, const char *path, const void *bytes, size_t size, mode_t mode,
                uint32_t uid, struct error *err)
{
    size_t done = 0;

    do {
        SCOPED(message_release) struct message request = path_request("write", path);
        const size_t part = size - done < CHUNK ? size - done : CHUNK;

        message_add_int(&request, "append", done > 0);
        message_add_bytes(&request, "data", part ? (const char *)bytes + done : "", part);
        done += part;
        /* With the last part, since the mode may forbid writing. */
        if (done == size) {
            message_add_int(&request, "mode", mode);
            message_add_int(&request, "uid", uid);
        }
        if (!link_call(link, &request, LINK_QUICK_S, NULL, err))
            return false;
    } while (done < size);
    return true;
}

bool link_list(struct link *link, const char *path, struct strlist *out, struct error *err)
{
    SCOPED(message_release) struct message request = path_request("list", path);
    SCOPED(message_release) struct message reply = {0};

    if (!link_call(link, &request, LINK_QUICK_S, &reply, err))
        return false;
    message_list(&reply, "name", out);
    return true;
}

bool link_stat(struct link *link, const char *path, struct remote_info *out, struct error *err)
{
    SCOPED(message_release) struct message request = path_request("stat", path);
    SCOPED(message_release) struct message reply = {0};

    if (!link_call(link, &request, LINK_QUICK_S, &reply, err))
        return false;
    const mode_t mode = (mode_t)message_int(&reply, "mode");
    *out = (struct remote_info){
        .kind = !mode           ? REMOTE_MISSING
                : S_ISREG(mode) ? REMOTE_FILE
                : S_ISDIR(mode) ? REMOTE_FOLDER
                                : REMOTE_OTHER,
        .size = (uint64_t)message_int(&reply, "size"),
        .changed_ns = message_int(&reply, "changed"),
        .free_bytes = (uint64_t)message_int(&reply, "free"),
        .filesystem = (uint64_t)message_int(&reply, "filesystem"),
    };
    return true;
}

bool link_make_dir(struct link *link, const char *path, mode_t mode, uint32_t uid,
                   struct error *err)
{
    SCOPED(message_release) struct message request = path_request("make-dir", path);

    message_add_int(&request, "mode", mode);
    message_add_int(&request, "uid", uid);
    return link_call(link, &request, LINK_QUICK_S, NULL, err);
}

bool link_remove(struct link *link, const char *path, struct error *err)
{
    SCOPED(message_release) struct message request = path_request("remove", path);

    return link_call(link, &request, LINK_SLOW_S, NULL, err);
}

bool link_remove_at_exit(struct link *link, const char *path, struct error *err)
{
    SCOPED(message_release) struct message request = path_request("remove-at-exit", path);

    return link_call(link, &request, LINK_QUICK_S, NULL, err);
}

bool link_find_program(struct link *link, const char *name, const char *more, char **out,
                       struct error *err)
{
    SCOPED(message_release) struct message request = path_request("find-program", name);
    SCOPED(message_release) struct message reply = {0};

    message_add(&request, "more", more);
    if (!link_call(link, &request, LINK_QUICK_S, &reply, err))
        return false;
    *out = text_copy(message_text(&reply, "path"));
    return true;
}

char *link_os_release(struct link *link)
{
    struct buf text = {0};
    struct error absent;

    (void)link_read(link, OS_RELEASE_PATH, 1 << 16, &text, &absent);
    return buf_take(&text);
}

bool link_kernel_log(struct link *link, struct buf *out, struct error *err)
{
    SCOPED(message_release) struct message request = link_request("kernel-log");

    return fetch(link, &request, out, err);
}

bool link_static_keys(struct link *link, const struct strlist *names, struct buf *out,
                      struct error *err)
{
    SCOPED(message_release) struct message request = link_request("static-keys");

    message_add_list(&request, "name", names);
    return fetch(link, &request, out, err);
}

bool link_set_knobs(struct link *link, const struct strlist *paths, const struct strlist *values,
                    struct error *err)
{
    SCOPED(message_release) struct message request = link_request("set-knobs");

    message_add_list(&request, "path", paths);
    message_add_list(&request, "value", values);
    return link_call(link, &request, LINK_QUICK_S, NULL, err);
}

bool link_restore_knobs(struct link *link, struct error *err)
{
    SCOPED(message_release) struct message request = link_request("restore-knobs");

    return link_call(link, &request, LINK_QUICK_S, NULL, err);
}
