/* Guests that are up together and take turns, on Debian's 6.1 under emulation. */
#include "support/test.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/child.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "link/files.h"
#include "link/jobs.h"
#include "protocol/guest_layout.h"
#include "target/paused_clocks.h"

#define MARK GUEST_SCRATCH "/mark"

enum { COUNT = 2 };

static struct target_options options = {.accel = ACCEL_TCG, .memory_bytes = 256 << 20};
static struct boot_request boots[COUNT] = {{.variant = "a", .append = "side=a"},
                                           {.variant = "b", .append = "side=b"}};
static struct target parent, siblings[COUNT];
static struct link *links[COUNT];
static const struct sibling_ops *ops;
static struct error err;

static void find_kernel(void)
{
    static char *image;
    SCOPED(mem_free) char *script = test_source_path("scripts/fetch-kernels");
    SCOPED(mem_free) char *qemu = program_find("qemu-system-x86_64", getenv("PATH"));
    SCOPED(strlist_release) struct strlist argv = {0};
    SCOPED(buf_release) struct buf output = {0};
    int status = 0;

    strlist_add_all(&argv, "sh", "-c", "ls \"$(\"$0\" 6.1 2>/dev/null)\"/boot/vmlinuz-6.1.*",
                    script, NULL);
    if (!qemu || !child_capture(&argv, 600, &output, &status, &err) || status != 0)
        test_cannot_run("QEMU or a 6.1 kernel is missing");
    text_assign(&image, text_trim(output.data));
    boots[0].kernel = boots[1].kernel = image;
}

static void open_parent(void)
{
    static const struct observer nobody;
    static struct checkpoint checkpoint;

    find_kernel();
    parent = (struct target){
        .address = "qemu", .options = &options, .observer = &nobody, .checkpoint = &checkpoint};
    assert_ok(target_find("qemu", &parent.ops, &err) &&
              parent.ops->open(&parent, boots, COUNT, &err));
    ops = parent.ops->siblings;
}

static void boot_siblings(void)
{
    for (size_t i = 0; i < COUNT; i++)
        assert_ok(ops->open(&parent, i, &siblings[i], &err) &&
                  ops->launch(&siblings[i], &boots[i], &err));
    for (size_t i = 0; i < COUNT; i++)
        assert_ok(siblings[i].ops->enter(&siblings[i], &boots[i], &links[i], &err));
}

static void close_target(struct target *target)
{
    if (target->ops)
        assert_ok(target->ops->close(target, false, &err));
    target_destroy(target);
}

static int close_all(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT; i++)
        close_target(&siblings[i]);
    close_target(&parent);
    return 0;
}

static void assert_file(struct link *link, const char *path, const char *wanted)
{
    SCOPED(buf_release) struct buf text = {0};

    assert_ok(link_read(link, path, 4096, &text, &err));
    assert_contains(buf_str(&text), wanted);
}

static void put_mark(struct link *link, const char *text)
{
    assert_ok(link_write(link, MARK, text, strlen(text), 0644, 0, &err));
}

static void list_children(pid_t pid, struct strlist *out)
{
    SCOPED(strlist_release) struct strlist argv = {0};
    SCOPED(buf_release) struct buf output = {0};
    int status;

    strlist_add_all(&argv, "pgrep", "qemu|virtiofsd", "-P", NULL);
    strlist_addf(&argv, "%d", pid);
    assert_ok(child_capture(&argv, 60, &output, &status, &err));
    strlist_split(out, buf_str(&output), "\n");
}

/* The threads of our guests that may run on one CPU only, and that the last. */
static size_t count_pinned_threads(void)
{
    SCOPED(strlist_release) struct strlist children = {0};
    cpu_set_t ours, theirs;
    size_t count = 0;

    sched_getaffinity(0, sizeof ours, &ours);
    for (size_t cpu = 0; CPU_COUNT(&ours) > 1; cpu++)
        CPU_CLR(cpu, &ours);
    list_children(getpid(), &children);
    for (size_t i = 0; i < children.count; i++) {
        SCOPED(mem_free) char *folder = text_format("/proc/%s/task", children.items[i]);
        SCOPED(strlist_release) struct strlist threads = {0};

        assert_ok(dir_list(folder, &threads, &err));
        for (size_t j = 0; j < threads.count; j++)
            count += sched_getaffinity((pid_t)strtol(threads.items[j], NULL, 10), sizeof theirs,
                                       &theirs) == 0 &&
                     CPU_EQUAL(&ours, &theirs);
    }
    return count;
}

static void check_a_sleep_counts_in_full_and_a_pause_not_at_all(void)
{
    SCOPED(job_release) struct job job = {0};
    SCOPED(job_result_release) struct job_result result = {0};
    const double pause_s = 3;

    strlist_add_all(&job.argv, "sleep", "0", NULL);
    assert_ok(link_run_step(links[0], &job, &err));
    text_assign(&job.argv.items[1], "1");
    const double began = clock_now();
    assert_ok(link_spawn(links[0], "sleep", &job, &err) &&
              ops->set_paused(&siblings[0], true, &err));
    assert_ok(clock_sleep(pause_s, &err) && ops->set_paused(&siblings[0], false, &err));
    assert_ok(link_wait(links[0], "sleep", 60, &result, &err));
    assert_true(job_succeeded(&result));
    assert_true(result.wall_s >= 1);
    assert_true(result.wall_s < clock_now() - began - pause_s + 0.05);
}

static void each_has_its_own_boot_disk_and_clock(void **state)
{
    const char *why_not = "unset";
    struct link *link;

    (void)state;
    open_parent();
    assert_ok(parent.ops->enter(&parent, NULL, &link, &err));
    put_mark(link, "the parent's");
    assert_false(ops->open(&parent, 0, &siblings[0], &err));
    parent.ops->leave(&parent, NULL);
    assert_null(ops->why_not(&parent, COUNT));
    assert_contains(ops->why_not(&parent, 1000000), "memory");

    boot_siblings();
    assert_true(count_pinned_threads() >= COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        assert_file(links[i], "/proc/cmdline", boots[i].append);
        assert_file(links[i], MARK, "the parent's");
        put_mark(links[i], boots[i].append);
    }
    assert_ok(ops->set_paused(&siblings[1], true, &err));
    assert_ok(paused_clocks_check(&siblings[0], links[0], true, &why_not, &err));
    assert_null(why_not);
    check_a_sleep_counts_in_full_and_a_pause_not_at_all();

    /* One that is left while paused still shuts down in order, and keeps its disk. */
    for (size_t i = 0; i < COUNT; i++)
        siblings[i].ops->leave(&siblings[i], NULL);
    assert_ok(ops->launch(&siblings[0], &boots[1], &err));
    assert_false(siblings[0].ops->enter(&siblings[0], &boots[0], &link, &err));
    assert_ok(siblings[1].ops->enter(&siblings[1], &boots[0], &link, &err));
    assert_file(link, "/proc/cmdline", "side=a");
    assert_file(link, MARK, "side=b");
    siblings[1].ops->leave(&siblings[1], NULL);

    SCOPED(strlist_release) struct strlist left = {0};
    close_all(NULL);
    list_children(getpid(), &left);
    assert_int_equal(left.count, 0);
}

static bool has_ended(const char *pid)
{
    SCOPED(mem_free) char *path = text_format("/proc/%s/stat", pid);
    SCOPED(buf_release) struct buf stat = {0};

    return !file_read(path, 4096, &stat, &err) || strstr(buf_str(&stat), ") Z ");
}

static _Noreturn void control_until_interrupted(int ready)
{
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    interrupt_install();
    boot_siblings();
    assert_ok(ops->set_paused(&siblings[0], true, &err) && fd_write_all(ready, "", 1));
    clock_sleep(600, &err);
    interrupt_shield(true);
    for (size_t i = 0; i < COUNT; i++)
        siblings[i].ops->leave(&siblings[i], &err);
    close_all(NULL);
    _exit(0);
}

static void none_outlives_its_controller(void **state)
{
    static const int signals[] = {SIGINT, SIGKILL};

    (void)state;
    open_parent();
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        SCOPED(strlist_release) struct strlist children = {0};
        int ready[2];
        char byte;

        assert_int_equal(pipe2(ready, O_CLOEXEC), 0);
        struct child controller = {.pid = fork()};
        if (controller.pid == 0)
            control_until_interrupted(ready[1]);
        close(ready[1]);
        assert_int_equal(read(ready[0], &byte, 1), 1);
        close(ready[0]);
        list_children(controller.pid, &children);
        assert_true(children.count >= COUNT);
        kill(controller.pid, signals[i]);
        assert_true(child_wait(&controller, 30));
        assert_int_equal(controller.status, signals[i] == SIGKILL ? 128 + SIGKILL : 0);
        const double deadline = clock_now() + 10;
        for (size_t j = 0; j < children.count; j++) {
            while (!has_ended(children.items[j]))
                assert_true(clock_sleep(0.02, &err) && clock_now() < deadline);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(each_has_its_own_boot_disk_and_clock, close_all),
        cmocka_unit_test_teardown(none_outlives_its_controller, close_all),
    };

    signal(SIGPIPE, SIG_IGN);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
