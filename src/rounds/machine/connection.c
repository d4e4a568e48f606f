#include "rounds/machine/connection.h"

#include <errno.h>
#include <stdlib.h>

#include "base/interrupt.h"
#include "kernel/cmdline.h"
#include "link/files.h"
#include "mitigation/snapshot/evidence.h"
#include "mitigation/state/parameters.h"

bool connection_open(struct connection *connection, const struct spec *spec, size_t target_index,
                     const char *run_id, struct checkpoint *checkpoint,
                     const struct observer *observer, struct error *err)
{
    struct target *target = &connection->target;

    *connection = (struct connection){spec, target_index};
    *target = (struct target){.address = spec->targets.items[target_index],
                              .options = &spec->target,
                              .observer = observer,
                              .run_id = run_id,
                              .index = target_index,
                              .checkpoint = checkpoint};
    const size_t variants = spec->variants.count,
                 count = variants * (spec->layouts ? spec->layouts : 1);
    connection->boots = mem_new(count, sizeof *connection->boots);
    for (size_t i = 0; i < count; i++) {
        const struct variant_spec *variant = &spec->variants.items[i % variants];

        connection->boots[i] =
            (struct boot_request){.variant = variant->goal.name,
                                  .kernel = variant_kernel(variant, (uint32_t)(1 + i / variants)),
                                  .initrd = variant->initrd,
                                  .modules = variant->modules,
                                  .config = variant->config,
                                  .append = variant->goal.append};
    }
    if (target_find(target->address, &target->ops, err) &&
        target->ops->open(target, connection->boots, count, err))
        return true;
    target_destroy(target);
    free(connection->boots);
    *connection = (struct connection){0};
    return false;
}

bool connection_open_sibling(struct connection *parent, size_t index, struct connection *sibling,
                             struct error *err)
{
    /* No two entries share a number. */
    *sibling = (struct connection){parent->spec, parent->index, .boots = parent->boots,
                                   .entries = parent->entries++, .is_sibling = true};
    return parent->target.ops->siblings->open(&parent->target, index, &sibling->target, err);
}

bool connection_set_paused(struct connection *sibling, bool paused, struct error *err)
{
    return sibling->target.ops->siblings->set_paused(&sibling->target, paused, err);
}

bool connection_enter(struct connection *connection, const struct boot_request *boot,
                      struct error *err)
{
    struct link *link;

    if (!interrupt_check(err) ||
        !connection->target.ops->enter(&connection->target, boot, &link, err))
        return false;
    if (link_facts(link)->is_emulated && connection->target.basis == BASIS_HARDWARE)
        connection->target.basis = BASIS_EMULATED;
    connection->link = link;
    connection->entries++;
    return true;
}

void connection_leave(struct connection *connection, struct error *failure)
{
    if (connection->link)
        connection->target.ops->leave(&connection->target, failure);
    connection->link = NULL;
}

bool connection_close(struct connection *connection, bool paused, struct error *err)
{
    if (!connection->target.ops)
        return true;
    const bool was_shielded = interrupt_shield(true);
    connection_leave(connection, NULL);
    bool closed = connection->target.ops->close(&connection->target, paused, err);
    if (connection->target.not_put_back.kind != ERROR_NONE)
        closed = error_follow(err, closed, &connection->target.not_put_back);
    interrupt_shield(was_shielded);
    target_destroy(&connection->target);
    snapshot_release(&connection->seen);
    if (!connection->is_sibling)
        free(connection->boots);
    symbols_release(&connection->symbols);
    free(connection->symbols_stamp);
    *connection = (struct connection){0};
    return closed;
}

struct switches_offered connection_offers(const struct connection *connection)
{
    const struct target *target = &connection->target;
    const unsigned knob = target->options->allow_knobs ? VIA_KNOB : VIA_ANY;
    const unsigned boot = target->can_boot ? VIA_BOOT : VIA_ANY;

    return (struct switches_offered){VIA_PROCESS | knob | boot, target->always_boots};
}

static int as_errno(bool ok)
{
    return ok ? 0 : errno ? errno : EIO;
}

static int read_file(void *link, const char *path, size_t limit, struct buf *out)
{
    struct error ignored;

    return as_errno(link_read(link, path, limit, out, &ignored));
}

static int list_folder(void *link, const char *path, struct strlist *out)
{
    struct error ignored;

    return as_errno(link_list(link, path, out, &ignored));
}

static int read_kernel_log(void *link, struct buf *out)
{
    struct error ignored;

    return as_errno(link_kernel_log(link, out, &ignored));
}

static struct sysroot sysroot_of(struct link *link)
{
    const struct agent_facts *facts = link_facts(link);

    return (struct sysroot){.read = read_file,
                            .list = list_folder,
                            .kernel_log = read_kernel_log,
                            .context = link,
                            .arch = facts->arch,
                            .release = facts->release,
                            .task_state = facts->task_state};
}

/* Files that a lost agent could not read say nothing about the machine. */
static bool check_complete(const struct link *link, struct error *err)
{
    return interrupt_check(err) &&
           (!link_is_broken(link) ||
            error_set(err, ERROR_FAILED, "lost the agent while reading the machine's state"));
}

static bool is_named(const struct spec *spec, const struct mitigation *row)
{
    for (size_t i = 0; i < spec->variants.count; i++) {
        const struct variant_goal *goal = &spec->variants.items[i].goal;
        SCOPED(strlist_release) struct strlist words = {0};

        cmdline_split(goal->append, &words);
        if (strmap_get(&goal->set, row->id) || strmap_get(&goal->expect, row->id) ||
            parameters_ask(&words, row, ARCH_X86, NULL) != STATE_UNKNOWN)
            return true;
    }
    return false;
}

/* Only for an experiment that asks: it is slow, and a host may log who reads kernel memory. */
static void capture_static_keys(struct connection *connection)
{
    SCOPED(strlist_release) struct strlist names = {0};
    SCOPED(buf_release) struct buf lines = {0};
    struct error why;

    for (size_t i = 0; i < catalogue_count(); i++) {
        const struct mitigation *row = catalogue_at(i);

        if (row->key_on && is_named(connection->spec, row))
            strlist_add_all(&names, row->key_on, row->key_off, NULL);
    }
    if (names.count == 0)
        return;
    if (link_static_keys(connection->link, &names, &lines, &why))
        strmap_set(&connection->seen.files, KEY_STATIC_KEYS, buf_str(&lines));
    else
        strmap_set(&connection->seen.unreadable, KEY_STATIC_KEYS, why.message);
}

bool connection_capture(struct connection *connection, const struct boot_request *boot,
                        const struct strlist *extra, struct error *err)
{
    const struct sysroot root = sysroot_of(connection->link);
    const char *config = boot && boot->config ? boot->config : connection->target.kernel_config;

    snapshot_release(&connection->seen);
    snapshot_capture(&root, extra, &connection->seen);
    capture_static_keys(connection);
    return check_complete(connection->link, err) &&
           (!config || snapshot_add_config(&connection->seen, config, err));
}

bool connection_refresh(struct connection *connection, const struct strlist *extra,
                        struct error *err)
{
    const struct sysroot root = sysroot_of(connection->link);

    snapshot_refresh(&root, extra, &connection->seen);
    return check_complete(connection->link, err);
}
