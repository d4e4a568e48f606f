/* cmocka, and what the C tests share. Returned strings are new; the caller frees them. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"

/* `call` fills in a `struct error err` that is in scope. */
#define assert_ok(call)                                 \
    do {                                                \
        if (!(call))                                    \
            test_stop(__FILE__, __LINE__, err.message); \
    } while (0)

#define assert_contains(text, part) test_contains(text, part, __FILE__, __LINE__)
#define assert_near(value, wanted, tolerance) \
    test_near(value, wanted, tolerance, __FILE__, __LINE__)

_Noreturn void test_stop(const char *file, int line, const char *message);
void test_contains(const char *text, const char *part, const char *file, int line);
void test_near(double value, double wanted, double tolerance, const char *file, int line);

char *test_source_path(const char *relative);
char *test_build_path(const char *relative);
/* A file of the public data set (KTOLL_TEST_DATA, or ../shared/data). If that is absent, the test
 * fails where it was named and skips otherwise. */
char *test_data_path(const char *relative);
/* An empty private folder, removed when the program exits. */
char *test_scratch_dir(void);
/* Skips with the reason; in CI, where everything must run, fails. */
void test_cannot_run(const char *reason);
