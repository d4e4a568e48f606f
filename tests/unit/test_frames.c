/* What the controller makes of a stream that is noisy, cut short or garbled. */
#include "support/test.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/random.h"
#include "link/jobs.h"
#include "protocol/frame.h"
#include "protocol/job_wire.h"

static void add_frame(struct buf *out, const struct message *message)
{
    SCOPED(fd_close) int fd = memfd_create("frame", 0);
    struct stream stream = {.out = fd};
    struct error err;

    assert_ok(frame_send(&stream, message, &err));
    assert_int_equal(lseek(fd, 0, SEEK_SET), 0);
    assert_true(fd_read_some(fd, 1 << 20, out));
}

/* All that an agent says to one link_run. */
static void script_agent(struct buf *out, int64_t protocol)
{
    SCOPED(message_release) struct message hello = {0};
    SCOPED(message_release) struct message reply = {0};
    const struct job_result result = {.end = JOB_EXITED, .status = 7, .wall_s = 0.1};

    buf_puts(out, FRAME_GREETING);
    message_add_int(&hello, "protocol", protocol);
    message_add(&hello, "arch", "riscv64");
    add_frame(out, &hello);
    wire_add_result(&reply, "result", &result);
    add_frame(out, &reply);
}

static bool run_against(const char *bytes, size_t size, struct error *err)
{
    SCOPED(fd_close) int in = memfd_create("in", 0);
    SCOPED(fd_close) int out = memfd_create("out", 0);
    SCOPED(job_result_release) struct job_result result = {0};
    const struct job job = {0};
    struct link *link = NULL;

    assert_true(fd_write_all(in, bytes, size));
    assert_int_equal(lseek(in, 0, SEEK_SET), 0);
    const bool ok =
        link_open(in, out, 60, 0, &link, err) && link_run(link, &job, 1, NULL, &result, NULL, err);
    if (ok) {
        assert_string_equal(link_facts(link)->arch, "riscv64");
        assert_int_equal(result.status, 7);
        assert_true(result.wall_s == 0.1);
    }
    link_close(link, &(struct error){0});
    return ok;
}

static void the_greeting_is_found_amid_other_output(void **state)
{
    SCOPED(buf_release) struct buf said = {0};
    struct error err;

    (void)state;
    for (int i = 0; i < 20000; i++)
        buf_add(&said, "motd\0\nktoll-agent", 17);
    script_agent(&said, PROTOCOL_VERSION);
    assert_ok(run_against(said.data, said.size, &err));
}

static void what_came_instead_is_shown(void **state)
{
    static const char said[] = "sh: ktoll-agent: Exec format error\n";
    struct error err;

    (void)state;
    assert_false(run_against(said, strlen(said), &err));
    assert_contains(err.message, "Exec format error");
}

static void another_protocol_is_refused(void **state)
{
    SCOPED(buf_release) struct buf said = {0};
    struct error err;

    (void)state;
    script_agent(&said, PROTOCOL_VERSION + 1);
    assert_false(run_against(said.data, said.size, &err));
    assert_contains(err.message, "protocol");
}

static void every_cut_and_every_changed_bit_is_an_error(void **state)
{
    SCOPED(buf_release) struct buf said = {0};
    struct error err;

    (void)state;
    script_agent(&said, PROTOCOL_VERSION);
    for (size_t at = 0; at < said.size; at++) {
        const char intact = said.data[at];

        assert_false(run_against(said.data, at, &err));
        assert_int_equal(err.kind, ERROR_FAILED);
        for (int bit = 0; bit < 8; bit++) {
            said.data[at] = (char)(intact ^ 1 << bit);
            assert_false(run_against(said.data, said.size, &err));
            assert_int_equal(err.kind, ERROR_FAILED);
        }
        said.data[at] = intact;
    }
}

/* A frame may be intact and its payload still nonsense. */
static void any_payload_that_decodes_encodes_back(void **state)
{
    struct random random = random_stream(1, 0);
    size_t decoded = 0;

    (void)state;
    for (int i = 0; i < 50000; i++) {
        const size_t size = (size_t)(1 + random_next(&random) % 24);
        SCOPED(mem_free) char *bytes = mem_new(size, 1);
        SCOPED(message_release) struct message message = {0};
        SCOPED(buf_release) struct buf again = {0};

        for (size_t j = 0; j < size; j++)
            bytes[j] = (char)(random_next(&random) % 4 ? 0 : random_next(&random) % 5 - 1);
        if (!message_decode(bytes, size, &message))
            continue;
        decoded++;
        message_encode(&message, &again);
        assert_int_equal(again.size, size);
        assert_memory_equal(again.data, bytes, size);
    }
    assert_true(decoded > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_greeting_is_found_amid_other_output),
        cmocka_unit_test(what_came_instead_is_shown),
        cmocka_unit_test(another_protocol_is_refused),
        cmocka_unit_test(every_cut_and_every_changed_bit_is_an_error),
        cmocka_unit_test(any_payload_that_decodes_encodes_back),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
