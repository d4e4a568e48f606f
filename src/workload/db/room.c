#include "workload/db/room.h"

#include <linux/magic.h>
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "base/units.h"
#include "link/files.h"
#include "workload/db/kind.h"

#define MEBIBYTE 0x1p20
#define LOADING_CACHE_BYTES (128 << 20) /* for data of an unknown size */
#define CACHE_OVERHEAD 1.1              /* its descriptors and hash tables */
#define LOAD_OVERHEAD 0.2 /* of the data: files for sorting, and extents not yet filled */

struct room {
    double memory, disk;
    bool disk_is_memory;
};

bool db_cache_parse(const char *text, struct db_cache *out, struct error *err)
{
    double percent = 0;
    uint64_t bytes = 0;

    if (text_equal(text, "auto"))
        *out = (struct db_cache){text, 32 * MEBIBYTE, 1.25};
    else if (text_ends(text, "%") && parse_percent(text, &percent, err) && percent > 0 &&
             percent <= 1000)
        *out = (struct db_cache){text, .share = percent / 100};
    else if (parse_size(text, &bytes, err) && bytes > 0)
        *out = (struct db_cache){text, (double)bytes};
    else
        return error_set(
            err, ERROR_USAGE,
            "'%s' is not auto, a size such as 512M, or a share of the data such as 25%%", text);
    return true;
}

uint64_t db_cache_bytes(const struct db_cache *cache, double data_bytes)
{
    return (uint64_t)fmin(ceil(cache->bytes + cache->share * data_bytes), 0x1p63);
}

uint64_t db_loading_cache_bytes(const struct db *db)
{
    return (uint64_t)fmax((double)db->cache_bytes, 32 * MEBIBYTE);
}

static char *size_text(double bytes)
{
    struct buf text = {0};

    format_size(&text, (uint64_t)fmin(bytes, 0x1p63));
    return buf_take(&text);
}

/* A container's limit, which /proc/meminfo does not show. */
static double cgroup_limit(struct link *link)
{
    static const char *const paths[] = {"/sys/fs/cgroup/memory.max",
                                        "/sys/fs/cgroup/memory/memory.limit_in_bytes"};

    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        SCOPED(buf_release) struct buf text = {0};
        struct error ignored;

        if (link_read(link, paths[i], 64, &text, &ignored) && strtod(buf_str(&text), NULL) > 0)
            return strtod(buf_str(&text), NULL);
    }
    return INFINITY;
}

static bool measure_room(const struct workload_fixture *fixture, struct room *out,
                         struct error *err)
{
    SCOPED(buf_release) struct buf meminfo = {0};
    struct remote_info scratch;

    if (!link_read(fixture->link, "/proc/meminfo", 1 << 16, &meminfo, err) ||
        !link_stat(fixture->link, fixture->scratch, &scratch, err))
        return false;
    SCOPED(mem_free) char *available = text_field(buf_str(&meminfo), "MemAvailable");
    SCOPED(mem_free) char *total = text_field(buf_str(&meminfo), "MemTotal");
    const char *kibibytes = available ? available : total; /* the first came with Linux 3.14 */

    out->memory =
        fmin(kibibytes ? strtod(kibibytes, NULL) * 1024 : INFINITY, cgroup_limit(fixture->link));
    out->disk = (double)scratch.free_bytes;
    out->disk_is_memory = scratch.filesystem == TMPFS_MAGIC || scratch.filesystem == RAMFS_MAGIC;
    return true;
}

static double server_memory(const struct db *db, uint64_t cache_bytes)
{
    return CACHE_OVERHEAD * (double)cache_bytes + (double)db->kind->base_memory_bytes +
           (double)db->kind->connection_memory_bytes * db->needs.connections;
}

/* For `wanted` copies of the data, of which some are there already. */
static double more_disk(const struct db *db, double data_bytes, size_t wanted, size_t copies)
{
    const double copy =
        (1 + LOAD_OVERHEAD) * data_bytes + (double)(db->kind->base_disk_bytes + db_log_bytes(db));

    return wanted > copies ? (double)(wanted - copies) * copy : 0;
}

static bool check_cache(const struct db *db, const struct db_cache *cache, double data_bytes,
                        const struct room *room, struct error *err)
{
    const char *name = db->params->cache_param, *text = cache->text;
    const uint64_t bytes = db_cache_bytes(cache, data_bytes);
    SCOPED(mem_free) char *needed = size_text(server_memory(db, bytes));
    SCOPED(mem_free) char *available = size_text(room->memory);
    SCOPED(mem_free) char *least = size_text((double)db->kind->least_cache_bytes);
    SCOPED(mem_free) char *data = size_text(data_bytes);

    if (bytes < db->kind->least_cache_bytes) {
        error_record(err, ERROR_USAGE, "%s=%s, for %s of data, is below the %s that %s needs", name,
                     text, data, least, db->kind->name);
        return error_hint(err, "Raise %s; a share also grows with %s.", name,
                          db->needs.size_params);
    }
    if (server_memory(db, bytes) > room->memory) {
        error_record(err, ERROR_FAILED,
                     "too little memory: %s=%s needs about %s, and %s is available", name, text,
                     needed, available);
        return error_hint(err, "Lower %s, or %s.", name, db->needs.size_params);
    }
    if ((double)bytes < data_bytes && room->disk_is_memory) {
        error_record(err, ERROR_FAILED, "%s=%s is meant to read from a disk, but '%s' is in memory",
                     name, text, db->fixture->scratch);
        return error_hint(err, "Name a folder on a disk with --scratch.");
    }
    return true;
}

/* The other fixtures' sizes too, so that a refusal comes before the first load. */
static bool check_sweep(const struct db *db, double data_bytes, const struct room *room,
                        struct error *err)
{
    const struct workload_spec *spec = db->fixture->spec;

    for (size_t i = 0; i < spec->sweeps.count; i++) {
        const struct sweep *sweep = &spec->sweeps.items[i];

        for (size_t v = 0;
             text_equal(sweep->name, db->params->cache_param) && v < sweep->values.count; v++) {
            struct db_cache cache;

            if (!db_cache_parse(sweep->values.items[v], &cache, err) ||
                !check_cache(db, &cache, data_bytes, room, err))
                return false;
        }
    }
    return true;
}

static bool check_disk(const struct db *db, double needed, const struct room *room,
                       struct error *err)
{
    SCOPED(mem_free) char *needed_text = size_text(needed);
    SCOPED(mem_free) char *free_text = size_text(room->disk);

    if (needed <= room->disk)
        return true;
    error_record(err, ERROR_FAILED,
                 "too little disk: the data needs about %s, and '%s' has %s free", needed_text,
                 db->fixture->scratch, free_text);
    return error_hint(err, "Lower %s, or name another folder with --scratch.",
                      db->needs.size_params);
}

static void limit_slots(const struct db *db, double data_bytes, size_t copies,
                        const struct room *room)
{
    struct workload_fixture *fixture = db->fixture;
    const double disk = more_disk(db, data_bytes, fixture->slots, copies);
    const double memory = (double)fixture->slots * server_memory(db, db->cache_bytes) +
                          (room->disk_is_memory ? disk : 0);

    if (fixture->slots == 1 || (disk <= 0.9 * room->disk && memory <= 0.9 * room->memory))
        return;
    notes_add(fixture->notes, "servers-one-at-a-time",
              "There was too little %s for %zu %s servers at once, so each variant had the machine "
              "for a whole visit, which cancels less noise.",
              disk > 0.9 * room->disk ? "disk" : "memory", fixture->slots, db->kind->name);
    fixture->slots = 1;
}

bool db_fit(struct db *db, double data_bytes, size_t copies, struct error *err)
{
    const double disk = more_disk(db, data_bytes, 1, copies);
    struct room room;

    if (!measure_room(db->fixture, &room, err) || !check_disk(db, disk, &room, err))
        return false;
    struct room left = room;
    if (room.disk_is_memory)
        left.memory = fmax(room.memory - disk, 0);
    if (db->needs.size_is_unknown && !db->data_bytes) {
        db->cache_bytes = LOADING_CACHE_BYTES;
        return true;
    }
    if (!check_cache(db, &db->params->cache, data_bytes, &left, err) ||
        !check_sweep(db, data_bytes, &left, err))
        return false;
    db->cache_bytes = db_cache_bytes(&db->params->cache, data_bytes);
    limit_slots(db, data_bytes, copies, &room);
    return true;
}

void db_check_disk_reads(const struct db *db, double misses, double disk_bytes)
{
    const double too_few_to_tell = 200;

    if (db_exceeds_cache(db) && misses > too_few_to_tell &&
        disk_bytes < 0.75 * misses * db->kind->page_bytes)
        notes_add(db->fixture->notes, "reads-not-from-disk",
                  "The kernel counted under 75%% of %s's physical reads as reads from storage: a "
                  "cache served the rest, or the file system keeps no such count. Compare "
                  "physical_reads with disk_read.",
                  db->kind->name);
}
