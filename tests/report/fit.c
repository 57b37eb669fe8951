/* The fit of a cost against size, and its error on sizes left out. */
#include "src/report/fit.h"
#include "tests/io/support.h"

#include <math.h>

#define ROUNDING 1e-9

TEST_CASE(a_line_is_found_exactly)
{
    const bw_cost points[] = {{1e4, 0.003}, {2e5, 0.041}, {5e4, 0.011}, {1e5, 0.021}};
    const bw_fit fit = bw_fit_costs(points, 4, -1);
    assert_within(fit.fixed, 0.001, ROUNDING);
    assert_within(fit.rate, 2e-7, ROUNDING);
    assert_within(bw_fit_at(fit, 1e6), 0.201, ROUNDING);
    assert_true(fabs(bw_fit_held_out_error(points, 4, 1)) < 1e-9);
}

TEST_CASE(a_size_that_is_left_out_has_no_say_in_its_fit)
{
    const bw_cost points[] = {{1, 3}, {2, 5}, {3, 14}, {4, 9}};
    assert_within(bw_fit_held_out_error(points, 4, 2), -0.5, ROUNDING);
}

TEST_CASE(errors_are_relative_so_small_sizes_count)
{
    const bw_cost points[] = {{1, 2}, {10, 11}, {1000, 1100}, {2000, 1900}};
    assert_true(fabs(bw_fit_at(bw_fit_costs(points, 4, -1), 1) / 2 - 1) < 0.01);
}

TEST_CASE(noise_pulls_the_fit_neither_up_nor_down)
{
    const bw_cost points[] = {{1, 1.5}, {1, 6}, {10, 10.5}, {10, 42}};
    const bw_fit fit = bw_fit_costs(points, 4, -1);
    assert_within(fit.fixed, 1, ROUNDING);
    assert_within(fit.rate, 2, ROUNDING);
}

TEST_CASE(no_size_gets_a_negative_cost)
{
    const bw_cost steep[] = {{100, 1}, {120, 2}, {140, 3}}, falling[] = {{1, 3}, {2, 2}, {3, 1}};
    assert_true(bw_fit_at(bw_fit_costs(steep, 3, -1), 1) > 0);
    assert_true(bw_fit_at(bw_fit_costs(falling, 3, -1), 1e9) > 0);
}

TEST_CASE(a_curve_is_believed_only_over_a_wide_range)
{
    const bw_cost wide[] = {{1, 3}, {2, 12}, {4, 48}, {8, 192}};
    const bw_cost narrow[] = {{4, 48}, {5, 75}, {6, 108}, {8, 192}};
    assert_within(bw_fit_at(bw_fit_costs(wide, 4, -1), 100), 30000, ROUNDING);
    assert_within(bw_fit_costs(narrow, 4, -1).exponent, 1, ROUNDING);
}

TEST_CASE(one_size_that_remains_gives_a_proportion)
{
    const bw_cost points[] = {{10, 2}, {10, 2}, {20, 5}};
    assert_within(bw_fit_held_out_error(points, 3, 2), -0.2, ROUNDING);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_is_found_exactly),
        cmocka_unit_test(a_size_that_is_left_out_has_no_say_in_its_fit),
        cmocka_unit_test(errors_are_relative_so_small_sizes_count),
        cmocka_unit_test(noise_pulls_the_fit_neither_up_nor_down),
        cmocka_unit_test(no_size_gets_a_negative_cost),
        cmocka_unit_test(a_curve_is_believed_only_over_a_wide_range),
        cmocka_unit_test(one_size_that_remains_gives_a_proportion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
