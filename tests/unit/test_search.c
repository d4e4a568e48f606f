/* git bisect, on a history of empty commits. */
#include "support/test.h"

#include <stdlib.h>

#include "base/child.h"
#include "base/text.h"
#include "kernel/build/search.h"

enum { LAST = 8 };

static char *source, *folder;
static struct strlist commits; /* the oldest first */

static int make_history(void **state)
{
    SCOPED(mem_free) char *scratch = test_scratch_dir();
    SCOPED(strlist_release) struct strlist argv = {0};
    SCOPED(buf_release) struct buf said = {0};
    struct error err;
    int status;

    (void)state;
    source = text_format("%s/source", scratch);
    folder = text_format("%s/own", scratch);
    strlist_add_all(&argv, "env", "GIT_CONFIG_GLOBAL=/dev/null", "sh", "-ec",
                    "git init -q \"$0\"; cd \"$0\"; for i in $(seq 0 8); do git -c user.name=ktoll "
                    "-c user.email=ktoll@localhost commit -q --allow-empty -m $i; done; git "
                    "rev-list --reverse HEAD",
                    source, NULL);
    assert_ok(child_capture(&argv, 60, &said, &status, &err));
    strlist_split(&commits, buf_str(&said), "\n");
    return status != 0 || commits.count != LAST + 1;
}

/* A bit for each commit that is left. `broken` has one for each that must be skipped. */
static unsigned bisect(size_t culprit, unsigned broken)
{
    SCOPED(search_release) struct search search = {{source, folder}};
    struct error err;
    size_t number;

    assert_ok(search_start(&search, commits.items[0], commits.items[LAST], &err));
    for (int steps = 0; steps <= LAST; steps++) {
        SCOPED(strlist_release) struct strlist candidates = {0};
        SCOPED(mem_free) char *next = NULL;
        unsigned left = 0;

        assert_ok(search_look(&search, &candidates, &next, &err));
        for (size_t i = 0; !next && i <= LAST; i++)
            left |= (unsigned)strlist_find(&candidates, commits.items[i], NULL) << i;
        if (!next)
            return left;
        assert_true(strlist_find(&commits, next, &number));
        assert_ok(search_mark(&search, next,
                              broken >> number & 1 ? "skip"
                              : number < culprit   ? "good"
                                                   : "bad",
                              &err));
    }
    return 0;
}

static void every_culprit_is_found(void **state)
{
    (void)state;
    for (size_t culprit = 1; culprit <= LAST; culprit++)
        assert_int_equal(bisect(culprit, 0), 1U << culprit);
}

static void skips_leave_all_that_could_be_it(void **state)
{
    (void)state;
    assert_int_equal(bisect(7, 1 << 4), 1 << 7);
    assert_int_equal(bisect(5, 1 << 4), 3 << 4);
    assert_int_equal(bisect(3, 0xfe), 0x1fe);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_culprit_is_found),
        cmocka_unit_test(skips_leave_all_that_could_be_it),
    };

    return cmocka_run_group_tests(tests, make_history, NULL);
}
