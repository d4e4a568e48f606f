#include "support/test.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

_Noreturn void test_stop(const char *file, int line, const char *message)
{
    print_error("%s\n", message);
    _fail(file, line);
    abort();
}

void test_contains(const char *text, const char *part, const char *file, int line)
{
    if (!text || !strstr(text, part))
        test_stop(file, line, text_format("'%s' is not in: %s", part, text ? text : "(null)"));
}

void test_near(double value, double wanted, double tolerance, const char *file, int line)
{
    if (!(fabs(value - wanted) <= tolerance))
        test_stop(file, line,
                  text_format("%.15g is not within %g of %.15g", value, tolerance, wanted));
}

char *test_source_path(const char *relative)
{
    return text_format("%s/%s", SOURCE_DIR, relative);
}

char *test_build_path(const char *relative)
{
    return text_format("%s/%s", BUILD_DIR, relative);
}

char *test_data_path(const char *relative)
{
    const char *chosen = getenv("KTOLL_TEST_DATA");
    const bool is_chosen = chosen && *chosen;
    const char *folder = is_chosen ? chosen : SOURCE_DIR "/../shared/data";

    if (access(folder, R_OK) != 0) {
        if (is_chosen)
            test_stop(__FILE__, __LINE__,
                      text_format("KTOLL_TEST_DATA names %s, which is no folder", folder));
        print_message("skipped: the public data set is not at %s\n", folder);
        skip();
    }
    return text_format("%s/%s", folder, relative);
}

static char scratch_root[] = "/var/tmp/test-ktoll-XXXXXX";
static pid_t scratch_owner;

static void remove_scratch(void)
{
    struct error ignored;

    if (getpid() == scratch_owner)
        tree_remove(scratch_root, &ignored);
}

char *test_scratch_dir(void)
{
    if (!scratch_owner) {
        assert_non_null(mkdtemp(scratch_root));
        scratch_owner = getpid();
        atexit(remove_scratch);
    }
    char *path = text_format("%s/XXXXXX", scratch_root);
    assert_non_null(mkdtemp(path));
    return path;
}

void test_cannot_run(const char *reason)
{
    if (getenv("CI"))
        test_stop(__FILE__, __LINE__, reason);
    print_message("skipped: %s\n", reason);
    skip();
}
