#include "cli/bisect/hunt.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "cli/bisect/duel.h"
#include "cli/console.h"
#include "cli/launch.h"
#include "cli/show.h"
#include "kernel/build/cache.h"
#include "kernel/build/configure.h"
#include "kernel/build/search.h"
#include "kernel/build/toolchain.h"
#include "report/numbers.h"

/* The working folder, both commits, a digest of the inputs and then the words, each ended by a NUL.
 */
#define ORDERS "bisection"

struct hunt {
    struct buf orders;
    const char *good, *bad; /* in `orders` */
    struct strlist words;
    struct args args; /* those words */
    char *folder, *git;
    int lock;
    struct search search;
    struct bisection found;
    struct dataset shown; /* the experiment that the report is of */
};

static void hunt_release(struct hunt *hunt)
{
    buf_release(&hunt->orders);
    strlist_release(&hunt->words);
    args_release(&hunt->args);
    free(hunt->folder);
    free(hunt->git);
    fd_close(&hunt->lock);
    search_release(&hunt->search);
    bisection_release(&hunt->found);
    dataset_release(&hunt->shown);
}

bool hunt_is_folder(const char *path)
{
    SCOPED(mem_free) char *orders = text_format("%s/" ORDERS, path);

    return access(orders, F_OK) == 0;
}

/* Steps that were built from other files, or by another compiler, must not be mixed. New. */
static bool digest_inputs(const struct args *args, char **out, struct error *err)
{
    SCOPED(buf_release) struct buf all = {0};
    SCOPED(strlist_release) struct strlist patches = {0};
    bool ok = toolchain_check(NULL, err) && toolchain_describe(&all, err) &&
              configure_read_base(
                  &(struct build_site){.base_config = args_text(args, "base-config")}, &all, err);

    args_all(args, "patch", &patches);
    for (size_t i = 0; ok && i < patches.count; i++)
        ok = file_read(patches.items[i], SIZE_MAX, &all, err);
    *out = cache_key(buf_str(&all));
    return ok;
}

bool hunt_create(char **folder, const char *good, const char *bad, const struct strlist *words,
                 struct error *err)
{
    SCOPED(mem_free) char *here = path_absolute(".");
    SCOPED(mem_free) char *inputs = NULL;
    SCOPED(args_release) struct args args = {0};
    SCOPED(buf_release) struct buf orders = {0}, earlier = {0};
    SCOPED(strlist_release) struct strlist names = {0};

    if (!args_parse(launch_groups, words, &args, err) || !digest_inputs(&args, &inputs, err))
        return false;
    buf_printf(&orders, "%s%c%s%c%s%c%s%c", here, 0, good, 0, bad, 0, inputs, 0);
    for (size_t i = 0; i < words->count; i++)
        buf_add(&orders, words->items[i], strlen(words->items[i]) + 1);
    if (!*folder)
        *folder = text_format("bisect-%08" PRIx32 ".ktoll",
                              (uint32_t)hash_bytes(orders.data, orders.size));
    if (!dir_make(*folder, 0755, err) || !dir_list(*folder, &names, err)) {
        err->kind = ERROR_USAGE;
        return error_hint(err, "A bisection keeps its results in a folder.");
    }
    SCOPED(mem_free) char *path = text_format("%s/" ORDERS, *folder);
    if (names.count == 0)
        return file_write(path, orders.data, orders.size, 0644, err);
    return (file_read(path, orders.size + 1, &earlier, err) && earlier.size == orders.size &&
            memcmp(earlier.data, orders.data, orders.size) == 0) ||
           error_set(err, ERROR_USAGE,
                     "'%s' holds something other than this bisection; name a new folder with -o",
                     *folder);
}

static bool open_hunt(struct hunt *hunt, const char *folder, bool is_fresh, struct error *err)
{
    SCOPED(mem_free) char *path = text_format("%s/" ORDERS, folder);
    SCOPED(mem_free) char *inputs = NULL;
    const char *heads[4] = {0};
    size_t count = 0;

    if (!file_read(path, 16 << 20, &hunt->orders, err))
        return false;
    hunt->lock = open(path, O_RDONLY | O_CLOEXEC);
    if (flock(hunt->lock, LOCK_EX | LOCK_NB) != 0)
        return error_set(err, ERROR_USAGE, "another ktoll is at work in '%s'", folder);
    for (size_t at = 0; at < hunt->orders.size; at += strlen(hunt->orders.data + at) + 1) {
        if (count < COUNT_OF(heads))
            heads[count++] = hunt->orders.data + at;
        else
            strlist_add(&hunt->words, hunt->orders.data + at);
    }
    if (!args_parse(launch_groups, &hunt->words, &hunt->args, err) || !heads[0] ||
        !args_text(&hunt->args, "source"))
        return error_set(err, ERROR_USAGE, "'%s' is damaged", path);
    if (!is_fresh && !digest_inputs(&hunt->args, &inputs, err))
        return false;
    if (!is_fresh && !text_equal(inputs, heads[3]))
        return error_set(err, ERROR_USAGE,
                         "the base configuration, a patch or the compiler has changed since this "
                         "bisection began; put it back, or start a new one");
    hunt->good = heads[1];
    hunt->bad = heads[2];
    hunt->folder = path_absolute(folder);
    hunt->git = text_format("%s/git", hunt->folder);
    hunt->search.repository = (struct repository){args_text(&hunt->args, "source"), hunt->git};
    if (chdir(heads[0]) != 0)
        return error_errno(err, ERROR_FAILED, "cannot enter '%s', where the bisection began",
                           heads[0]);
    return search_start(&hunt->search, hunt->good, hunt->bad, err);
}

/* Any other failure would repeat at every commit. Of a full disk, only a tool's own words tell. */
static bool is_fault_of(const char *commit, const struct error *err)
{
    return err->kind != ERROR_INTERRUPTED && err->kind != ERROR_PAUSED &&
           strncmp(err->variant, commit, DUEL_NAME_SIZE) == 0 &&
           !strstr(err->message, "No space left on device");
}

static bool take_step(struct hunt *hunt, const char *commit, size_t candidates, struct error *err)
{
    const bool is_first = hunt->found.steps.count == 0;
    const struct duel duel = {&hunt->words, hunt->folder, "good", hunt->good, commit};
    struct bisect_step *step = VEC_ADD(&hunt->found.steps);
    SCOPED(dataset_release) struct dataset data = {0};

    step->commit = text_copy(commit);
    if (!search_subject(&hunt->search, commit, &step->subject, err))
        return false;
    console_say("Step %zu, with %zu commit%s left: %.12s %s", hunt->found.steps.count, candidates,
                plural(candidates), commit, step->subject);
    if (!duel_decide(&duel, step, is_first ? &hunt->shown : &data, err)) {
        if (is_first || !is_fault_of(commit, err))
            return false;
        text_assign(&step->reason, err->message);
    }
    console_say("%.12s: %s, %s", commit, step_result_name(step->result),
                step->reason ? step->reason : say_cost_and_interval(&step->judgement).text);
    return is_first || search_mark(&hunt->search, commit, step_result_name(step->result), err);
}

static bool confirm(struct hunt *hunt, struct error *err)
{
    struct bisection *found = &hunt->found;
    SCOPED(bisect_step_release) struct bisect_step step = {0};
    SCOPED(mem_free) char *rev = text_format("%s^", found->commit);
    SCOPED(mem_free) char *parent = NULL;

    console_say("Measuring %.12s against its parent.", found->commit);
    if (!search_subject(&hunt->search, found->commit, &found->subject, err) ||
        !source_commit(hunt->search.repository.source, rev, &parent, err) ||
        !duel_decide(
            &(struct duel){&hunt->words, hunt->folder, "parent", parent, found->commit, true},
            &step, &hunt->shown, err))
        return false;
    found->is_confirmed = step.result == STEP_BAD;
    return true;
}

static bool narrow_down(struct hunt *hunt, struct error *err)
{
    struct bisection *found = &hunt->found;

    for (;;) {
        SCOPED(mem_free) char *next = NULL;

        strlist_release(&found->candidates);
        if (found->steps.count && found->steps.items[0].result != STEP_BAD)
            return true;
        if (!search_look(&hunt->search, &found->candidates, &next, err))
            return false;
        if (found->steps.count && !next)
            break;
        if (!take_step(hunt, found->steps.count ? next : hunt->bad, found->candidates.count, err))
            return false;
    }
    if (found->candidates.count != 1)
        return true;
    found->commit = text_copy(found->candidates.items[0]);
    return confirm(hunt, err);
}

int hunt_run(const char *folder, bool is_fresh, const struct args *args)
{
    SCOPED(hunt_release) struct hunt hunt = {.lock = -1};
    SCOPED(buf_release) struct buf word = {0};
    struct error err;

    if (!open_hunt(&hunt, folder, is_fresh, &err))
        return console_fail(&err);
    if (!narrow_down(&hunt, &err)) {
        const int status = console_fail(&err);

        text_shell_quote(&word, folder);
        console_say("To carry on: ktoll resume %s", buf_str(&word));
        return status;
    }
    const int status = show_bisection(&hunt.shown, &hunt.found, args);
    console_say("Results are in %s", folder);
    return status;
}
