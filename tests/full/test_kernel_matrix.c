/* Every boot switch, on every kernel series that Debian serves, as three emulated CPUs. Each must
 * be refused with a reason, or be seen to change what the kernel runs. Switches that cannot move
 * each other share a boot. TEST_ONLY picks the cells whose names, such as "6.12 EPYC-Milan", hold
 * it. */
#include "support/test.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/child.h"
#include "base/file.h"
#include "base/text.h"
#include "kernel/cmdline.h"
#include "mitigation/snapshot/evidence.h"
#include "mitigation/state/diff.h"
#include "mitigation/state/state.h"
#include "rounds/machine/connection.h"

enum { OFF, ON, SIDES, MOST_BOOTS = 24, MOST_SWITCHES = 128 };

/* One id, toggled alone. */
struct toggle {
    const struct mitigation *row;
    struct variant_goal goals[SIDES];
    struct recipe recipes[SIDES];
    size_t boots[SIDES];
};

struct cell {
    char *name, *series;
    struct target_options options;
    struct spec spec;
    struct boot_request request;
    struct checkpoint checkpoint;
    struct connection connection;
    struct toggle toggles[MOST_SWITCHES];
    size_t toggle_count;
    struct strlist lines[MOST_BOOTS]; /* the first is empty: the machine as it is found */
    struct snapshot seen[MOST_BOOTS];
    size_t boot_count;
    struct strlist verified, refused;
};

static struct error err;

static char *fetch_kernels(const char *script, const char *argument)
{
    SCOPED(mem_free) char *path = test_source_path("scripts/fetch-kernels");
    SCOPED(strlist_release) struct strlist argv = {0};
    SCOPED(buf_release) struct buf output = {0};
    int status = 0;

    strlist_add_all(&argv, "sh", "-c", script, path, argument, NULL);
    if (!child_capture(&argv, 900, &output, &status, &err) || status != 0 || !output.size)
        return NULL;
    return text_copy(text_trim(output.data));
}

static void open_target(struct cell *cell)
{
    static const struct observer nobody;
    struct target *target = &cell->connection.target;
    SCOPED(mem_free) char *qemu = program_find("qemu-system-x86_64", getenv("PATH"));

    cell->request.variant = cell->name;
    cell->request.kernel =
        fetch_kernels("ls \"$(\"$0\" \"$1\" 2>/dev/null)\"/boot/vmlinuz-\"$1\".*", cell->series);
    if (!qemu || !cell->request.kernel)
        test_cannot_run("QEMU or the kernel is missing");
    *target = (struct target){.address = "qemu",
                              .options = &cell->options,
                              .observer = &nobody,
                              .checkpoint = &cell->checkpoint};
    assert_ok(target_find("qemu", &target->ops, &err) &&
              target->ops->open(target, &cell->request, 1, &err));
}

/* Some states are read only for an experiment that names them. */
static void name_every_id(struct cell *cell)
{
    struct variant_spec *variant = VEC_ADD(&cell->spec.variants);

    for (size_t i = 0; i < catalogue_count(); i++)
        strmap_set(&variant->goal.set, catalogue_at(i)->id, "on");
    cell->connection.spec = &cell->spec;
}

static void boot(struct cell *cell, size_t index)
{
    struct connection *connection = &cell->connection;
    struct boot_request request = cell->request;
    SCOPED(buf_release) struct buf line = {0};

    strlist_join(&line, &cell->lines[index], " ");
    request.append = line.data;
    assert_ok(connection_enter(connection, &request, &err) &&
              connection_capture(connection, &request, NULL, &err));
    connection_leave(connection, NULL);
    cell->seen[index] = connection->seen;
    connection->seen = (struct snapshot){0};
}

static void refuse(struct cell *cell, const struct mitigation *row, const char *when)
{
    SCOPED(mem_free) char *reason = text_one_line(err.message);

    assert_int_equal(err.kind, ERROR_STATE);
    assert_contains(reason, row->id);
    /* The first line only says what failed. */
    assert_true(strchr(err.message, '\n') || strstr(reason, ": "));
    print_message("  %s, refused %s: %s\n", row->id, when, reason);
    strlist_add(&cell->refused, row->id);
}

static void plan(struct cell *cell, const struct mitigation *row)
{
    struct toggle *toggle = &cell->toggles[cell->toggle_count];
    const struct variant_goal *const goals[] = {&toggle->goals[OFF], &toggle->goals[ON]};
    SCOPED(notes_release) struct notes notes = {0};

    toggle->row = row;
    for (size_t side = 0; side < SIDES; side++) {
        struct variant_goal *goal = &toggle->goals[side];

        text_assign(&goal->name, side == ON ? "on" : "off");
        text_assign(&goal->kernel, cell->request.kernel);
        strmap_release(&goal->set);
        strmap_set(&goal->set, row->id, goal->name);
    }
    if (recipes_resolve(&cell->seen[0], goals, SIDES, VIA_BOOT, VIA_BOOT, toggle->recipes, &notes,
                        &err))
        cell->toggle_count++;
    else
        refuse(cell, row, "before a boot");
}

/* Whether one boot can show both, each as it would be alone. */
static bool get_along(const struct toggle *a, size_t a_side, const struct toggle *b, size_t b_side)
{
    const char *a_words = a->recipes[a_side].append, *b_words = b->recipes[b_side].append;
    const bool a_is_vector = a->row->kind == KIND_VECTOR, b_is_vector = b->row->kind == KIND_VECTOR;

    if (!a_words || !b_words || text_equal(a_words, b_words))
        return true;
    if (cmdline_same_name(a_words, b_words))
        return false;
    /* Whatever moves beside a vector is taken for its doing. */
    if (a_is_vector || b_is_vector)
        return (a_is_vector ? b : a)->row->kind == KIND_HARDENING;
    if (a->row->kind == KIND_HARDENING && b->row->kind == KIND_HARDENING)
        return !(a_side == ON && b_side == OFF && text_equal(a->row->forces, b->row->id)) &&
               !(b_side == ON && a_side == OFF && text_equal(b->row->forces, a->row->id)) &&
               !(a_side == ON && b_side == ON &&
                 (text_equal(a->row->forces, b->row->id) ||
                  text_equal(b->row->forces, a->row->id) ||
                  (text_starts(a->row->id, "init_on_") && text_equal(b->row->id, "page_poison")) ||
                  (text_starts(b->row->id, "init_on_") && text_equal(a->row->id, "page_poison"))));
    return !mitigations_coupled(a->row, b->row) || (a_side == ON && b_side == ON);
}

static bool fits(const struct cell *cell, const struct toggle *toggle, size_t side, size_t index)
{
    for (const struct toggle *other = cell->toggles; other <= toggle; other++) {
        for (size_t its = 0; its < (other == toggle ? side : SIDES); its++) {
            if (other->boots[its] == index &&
                (other == toggle || !get_along(toggle, side, other, its)))
                return false;
        }
    }
    return true;
}

static void place(struct cell *cell, struct toggle *toggle, size_t side)
{
    const char *append = toggle->recipes[side].append;
    SCOPED(strlist_release) struct strlist words = {0};
    size_t index = append ? 1 : 0;

    while (append && !fits(cell, toggle, side, index))
        index++;
    assert_true(index < MOST_BOOTS);
    toggle->boots[side] = index;
    cell->boot_count = index < cell->boot_count ? cell->boot_count : index + 1;
    cmdline_split(append, &words);
    for (size_t i = 0; i < words.count; i++)
        strlist_intern(&cell->lines[index], words.items[i]);
}

/* Its own state, or for a vector that of a CPU mitigation; never what only shares its boots. */
static bool has_moved(const struct cell *cell, const struct toggle *toggle)
{
    SCOPED(differences_release) struct differences all = {0};

    snapshot_diff(&cell->seen[toggle->boots[OFF]], &cell->seen[toggle->boots[ON]], &all);
    for (size_t i = 0; i < all.count; i++) {
        const struct mitigation *row = all.items[i].kind == DIFFERENCE_MITIGATION
                                           ? catalogue_find(all.items[i].subject)
                                           : NULL;

        if (row && !all.items[i].uncertain &&
            (toggle->row->kind == KIND_VECTOR ? row->kind == KIND_CPU : row == toggle->row))
            return true;
    }
    return false;
}

/* What ktoll says of a pair of boots that differ in nothing but the vector. */
static bool is_refused_afterwards(const struct cell *cell, const struct toggle *toggle)
{
    const struct snapshot *seen = &cell->seen[toggle->boots[ON]];

    return toggle->row->kind == KIND_VECTOR &&
           !recipe_verify_contrast(&toggle->recipes[ON], seen, &toggle->recipes[OFF], seen, &err);
}

static void judge(struct cell *cell, const struct toggle *toggle)
{
    const char *id = toggle->row->id;
    bool is_proved = true;

    for (size_t side = 0; side < SIDES; side++) {
        SCOPED(proofs_release) struct proofs proofs = {0};

        if (!recipe_verify_machine(&toggle->recipes[side], &cell->seen[toggle->boots[side]],
                                   &proofs, &err))
            fail_msg("%s was planned, and then did not hold: %s", id, err.message);
        for (size_t i = 0; i < proofs.count; i++)
            is_proved &= proofs.items[i].verified;
    }
    if (!is_proved) {
        fail_msg("%s is neither verified nor refused", id);
    } else if (has_moved(cell, toggle)) {
        strlist_add(&cell->verified, id);
    } else if (is_refused_afterwards(cell, toggle)) {
        refuse(cell, toggle->row, "after its boots");
    } else {
        fail_msg("%s is verified, but nothing moved", id);
    }
}

static void print_list(const char *label, const struct strlist *ids)
{
    SCOPED(buf_release) struct buf text = {0};

    strlist_join(&text, ids, " ");
    print_message("; %s %zu: %s", label, ids->count, buf_str(&text));
}

/* Refusing everything must not pass: every one of these kernels can switch these on any CPU. */
static void expect_the_usual(const struct cell *cell)
{
    static const char *const always[] = {
        "pti",          "v1",           "v2",         "retpoline", "init_on_alloc",
        "init_on_free", "slab_nomerge", "slab_debug", "kaslr",     "hardened_usercopy"};

    for (size_t i = 0; i < COUNT_OF(always); i++) {
        if (!strlist_find(&cell->verified, always[i], NULL))
            fail_msg("%s was not verified", always[i]);
    }
    assert_int_equal(strlist_find(&cell->verified, "user_kernel", NULL),
                     release_from(cell->series, 6, 17) == ANSWER_YES);
}

static void test_cell(void **state)
{
    struct cell *cell = *state;

    open_target(cell);
    name_every_id(cell);
    boot(cell, cell->boot_count++);
    for (size_t i = 0; i < catalogue_count(); i++) {
        const struct mitigation *row = catalogue_at(i);

        if ((row->archs & ARCH_X86) && (row->x86.on || row->x86.off))
            plan(cell, row);
    }
    for (size_t i = 0; i < cell->toggle_count; i++) {
        place(cell, &cell->toggles[i], OFF);
        place(cell, &cell->toggles[i], ON);
    }
    for (size_t i = 1; i < cell->boot_count; i++)
        boot(cell, i);
    for (size_t i = 0; i < cell->toggle_count; i++)
        judge(cell, &cell->toggles[i]);
    print_message("%s: %zu boots", cell->name, cell->boot_count);
    print_list("verified", &cell->verified);
    print_message("; refused %zu\n", cell->refused.count);
    expect_the_usual(cell);
}

static int close_cell(void **state)
{
    struct cell *cell = *state;

    return connection_close(&cell->connection, false, &err) ? 0 : -1;
}

static void test_the_archive_has_kernels(void **unused)
{
    (void)unused;
    test_cannot_run("Debian's archive cannot be reached");
}

int main(void)
{
    static const char *const cpus[] = {"Haswell", "Icelake-Server", "EPYC-Milan"};
    static VEC(struct CMUnitTest) tests;
    const char *chosen = getenv("TEST_ONLY"), *only = chosen ? chosen : "";
    SCOPED(mem_free)
    char *list = strchr(only, ' ') ? text_copy_n(only, strcspn(only, " "))
                                   : fetch_kernels("\"$0\" \"$1\" 2>/dev/null", "--list");
    SCOPED(strlist_release) struct strlist series = {0};

    strlist_split(&series, list ? list : "", "\n");
    for (size_t i = 0; i < series.count * COUNT_OF(cpus); i++) {
        const char *cpu = cpus[i % COUNT_OF(cpus)];
        SCOPED(mem_free) char *name = text_format("%s %s", series.items[i / COUNT_OF(cpus)], cpu);

        if (!strstr(name, only))
            continue;

        struct cell *cell = mem_new(1, sizeof *cell);
        cell->name = text_copy(name);
        cell->series = text_copy(series.items[i / COUNT_OF(cpus)]);
        cell->options = (struct target_options){
            .accel = ACCEL_TCG, .cpu_model = text_copy(cpu), .memory_bytes = 256 << 20};
        *VEC_ADD(&tests) = (struct CMUnitTest){cell->name, test_cell, NULL, close_cell, cell};
    }
    if (!tests.count)
        *VEC_ADD(&tests) = (struct CMUnitTest)cmocka_unit_test(test_the_archive_has_kernels);
    return _cmocka_run_group_tests("matrix", tests.items, tests.count, NULL, NULL);
}
