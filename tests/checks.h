/* cmocka, and the assertions that it lacks. Each fails on NaN, and names the line that called it.
 */
#ifndef BW_TESTS_CHECKS_H
#define BW_TESTS_CHECKS_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define TEST_CASE(function) static void function(void **state __attribute__((unused)))

#define assert_near(actual, expected, tolerance)                                                   \
    check_near(actual, expected, tolerance, 0, #actual, __FILE__, __LINE__)
/* To a share of the expected value. */
#define assert_within(actual, expected, share)                                                     \
    check_near(actual, expected, 0, share, #actual, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

static inline void check_near(double actual, double expected, double tolerance, double share,
                              const char *what, const char *file, int line)
{
    tolerance += share * fabs(expected);
    if (!(fabs(actual - expected) <= tolerance)) {
        fail_msg("%s:%d: %s is %.17g, not %.17g within %g", file, line, what, actual, expected,
                 tolerance);
    }
}

static inline void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (!text || !strstr(text, part)) {
        fail_msg("%s:%d: \"%.3000s\" lacks \"%s\"", file, line, text ? text : "(null)", part);
    }
}

#endif
