/* In a build without libFuzzer: a target accepts all its seeds, so fuzzing starts deep inside. */
#include "tests/fuzz/harness.h"

static char **seeds;

TEST_CASE(every_seed_is_accepted)
{
    assert_non_null(*seeds);
    for (char **path = seeds; *path; path++) {
        const file_bytes seed = read_bytes(*path);
        if (!try_input((const uint8_t *)seed.bytes, seed.count)) {
            fail_msg("%s: %s", *path, fault.message);
        }
    }
}

int main(int argc, char **argv)
{
    (void)argc;
    seeds = argv + 1;
    const struct CMUnitTest tests[] = {TEST(every_seed_is_accepted)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
