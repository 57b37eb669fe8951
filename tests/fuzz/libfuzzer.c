/* libFuzzer's entries to a target. */
#include "tests/fuzz/harness.h"
#include "tests/fuzz/mutate.h"

#include <fcntl.h>
#include <sanitizer/allocator_interface.h>
#include <unistd.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

static char folder[4096];
static int home;

static void on_malloc(const volatile void *block, size_t size)
{
    (void)block;
    if (size > allowance) {
        allowance = SIZE_MAX;
        fail_msg("%zu bytes are too many for this input", size);
    }
}

static void on_free(const volatile void *block)
{
    (void)block;
}

static void remove_folder(void)
{
    rmdir(folder);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    const char *temporary = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/fuzz-XXXXXX", temporary ? temporary : "/tmp");
    home = open(".", O_RDONLY | O_DIRECTORY);
    assert_true(home >= 0 && mkdtemp(folder) && atexit(remove_folder) == 0);
    assert_true(__sanitizer_install_malloc_and_free_hooks(on_malloc, on_free));
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    assert_int_equal(chdir(folder), 0);
    try_input(bytes, size);
    assert_int_equal(fchdir(home), 0);
    return 0;
}

/* Changes of single bytes seldom leave text well formed, so half are of whole words and lines. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    uint64_t random = seed;
    const size_t changed =
        bw_random_next(&random) % 2 ? mutate_text((char *)bytes, size, room, &random) : 0;
    return changed ? changed : LLVMFuzzerMutate(bytes, size, room);
}
