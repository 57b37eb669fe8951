/* Outputs appear together or not at all, and never harm an input. */
#include "tests/io/support.h"

#include <fcntl.h>
#include <jansson.h>
#include <math.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const bw_report report = {.device = {.name = "A \"device\"", .backend = "opencl"},
                                 .runs = 3,
                                 .seconds = 0.25,
                                 .stage_count = 2,
                                 .stages = {{"svm", "task", 2, 0.125, .kernel_seconds = 0.0625},
                                            {"eigen", "host", 1, 0.5, .kernel_seconds = NAN}}};

static bw_raster small_map(void)
{
    static uint8_t labels[] = {1, 0};
    static const bw_class one = {.label = 1};
    bw_raster map = bw_raster_view(labels, BW_UINT8, 1, 2, 1, BW_BSQ);
    map.metadata = (bw_metadata){.classes = &one, .class_count = 1};
    return map;
}

static void assert_text(const char *path, const char *text)
{
    const file_bytes file = read_bytes(path);
    assert_string_equal(file.bytes, text);
}

/* Writes map.hdr and report.json, over an earlier map.hdr. */
static bw_outputs *write_two(void)
{
    bw_outputs *outputs = NULL;
    const bw_raster map = small_map();
    write_text("map.hdr", "earlier");
    succeeds(bw_outputs_create(&outputs, &fault));
    succeeds(bw_outputs_reserve(outputs, "report.json", BW_OUTPUT_DOCUMENT, &fault));
    succeeds(bw_outputs_reserve(outputs, "map.hdr", BW_OUTPUT_MAP, &fault));
    succeeds(bw_outputs_write_raster(outputs, "map.hdr", &map, &fault));
    succeeds(bw_outputs_write_report(outputs, "report.json", &report, &fault));
    return outputs;
}

TEST_CASE(nothing_changes_until_the_commit)
{
    bw_outputs_destroy(write_two());
    assert_text("map.hdr", "earlier");
    assert_int_equal(count_files(), 1);

    bw_outputs *outputs = write_two();
    succeeds(bw_outputs_commit(outputs, &fault));
    bw_outputs_destroy(outputs);
    assert_int_equal(count_files(), 3);
    assert_text("map.img", "\1");
}

TEST_CASE(a_kill_before_the_commit_would_leave_no_file)
{
    const int probe = open(".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
    if (probe < 0) {
        skip();
    }
    close(probe);
    bw_outputs *outputs = write_two();
    assert_int_equal(count_files(), 1);
    bw_outputs_destroy(outputs);
}

TEST_CASE(a_commit_that_fails_midway_is_undone)
{
    bw_outputs *outputs = write_two();
    assert_int_equal(mkdir("report.json", 0700), 0);
    fails_with(bw_outputs_commit(outputs, &fault), BW_ERROR_FILE, "report.json: cannot write");
    bw_outputs_destroy(outputs);
    assert_text("map.hdr", "earlier");
    assert_int_equal(count_files(), 2);
}

TEST_CASE(a_full_disk_leaves_the_earlier_file_and_no_other)
{
    static const char *const paths[] = {"x.npy", "x.png", "x.hdr"};
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    for (int32_t i = 0; i < BW_COUNT(paths); i++) {
        for (int64_t side = 10; side <= 200; side *= 20) {
            bw_raster map = patterned_raster(BW_UINT8, side, side, 1, BW_BSQ);
            map.metadata = small_map().metadata;
            write_text(paths[i], "earlier");
            assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){64, usual.rlim_max}), 0);
            const bw_status status = bw_raster_write(paths[i], &map, &fault);
            assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
            fails_with(status, BW_ERROR_FILE, "cannot write: File too large");
            assert_text(paths[i], "earlier");
            assert_int_equal(count_files(), i + 1);
            bw_raster_release(&map);
        }
    }
}

TEST_CASE(a_header_that_would_not_change_stays_and_is_dated)
{
    const bw_raster map = small_map();
    struct stat before, after;
    succeeds(bw_raster_write("map.hdr", &map, &fault));
    write_text("map.img", "earlier");
    assert_int_equal(
        utimensat(AT_FDCWD, "map.hdr", (struct timespec[2]){{.tv_sec = 1}, {.tv_sec = 1}}, 0), 0);
    const int held = open("map.hdr", O_RDONLY); /* so that its number isn't used again */
    assert_int_equal(fstat(held, &before), 0);
    succeeds(bw_raster_write("map.hdr", &map, &fault));
    assert_int_equal(stat("map.hdr", &after) | close(held), 0);
    assert_true(after.st_ino == before.st_ino && after.st_mtime > before.st_mtime);
    assert_text("map.img", "\1");
    assert_int_equal(count_files(), 2);
}

static void assert_reserving(const char *input, const char *path, bw_output_kind kind,
                             bw_status expected, const char *words)
{
    bw_outputs *outputs = NULL;
    succeeds(bw_outputs_create(&outputs, &fault));
    succeeds(bw_outputs_protect(outputs, input, &fault));
    succeeds(bw_outputs_reserve(outputs, "first.hdr", BW_OUTPUT_MAP, &fault));
    fails_with(bw_outputs_reserve(outputs, path, kind, &fault), expected, words);
    bw_outputs_destroy(outputs);
}

TEST_CASE(an_input_is_neither_replaced_nor_shadowed)
{
    const bw_raster map = small_map();
    succeeds(bw_raster_write("in.npy", &map, &fault));
    succeeds(bw_raster_write("x.hdr", &map, &fault));
    succeeds(bw_raster_write("y.hdr", &map, &fault));
    assert_int_equal(rename("y.hdr", "y.dat.hdr") | rename("y.img", "y.dat"), 0);
    assert_int_equal(link("in.npy", "hard.npy") | symlink("in.npy", "soft.npy"), 0);
    assert_int_equal(link("x.img", "z.img") | symlink(".", "here"), 0);
    static const char *const cases[][3] = {
        {"in.npy", "./in.npy", "replace the input in.npy"},
        {"in.npy", "hard.npy", "replace"},
        {"in.npy", "soft.npy", "replace"},
        {"soft.npy", "here/in.npy", "replace"},
        {"x.img", "x.hdr", "replace the input x.hdr"},
        {"x.hdr", "z.hdr", "replace the input x.img"},
        {"x.hdr", "x.img.hdr", "mistaken"},
        {"x.hdr", "X.HDR", "mistaken"},
        {"y.dat.hdr", "here/y.hdr", "mistaken"},
    };
    for (int32_t i = 0; i < BW_COUNT(cases); i++) {
        assert_reserving(cases[i][0], cases[i][1], BW_OUTPUT_MAP, BW_ERROR_ARGUMENT, cases[i][2]);
    }
    assert_reserving("x.hdr", "x.img", BW_OUTPUT_DOCUMENT, BW_ERROR_ARGUMENT, "replace");
    assert_reserving("x.hdr", "x.dat", BW_OUTPUT_DOCUMENT, BW_ERROR_ARGUMENT, "mistaken");
    assert_reserving("x.hdr", "x.png", BW_OUTPUT_MAP, BW_OK, "");
    assert_reserving("in.npy", "in.hdr", BW_OUTPUT_MAP, BW_OK, "");
}

TEST_CASE(bad_names_fail_when_they_are_reserved)
{
    assert_reserving("none", "x.gif", BW_OUTPUT_MAP, BW_ERROR_ARGUMENT,
                     "use one of .npy, .png, .tif");
    assert_reserving("none", "x.png", BW_OUTPUT_VALUES, BW_ERROR_ARGUMENT, "only label maps");
    assert_reserving("none", "no/x.npy", BW_OUTPUT_MAP, BW_ERROR_FILE,
                     "no/x.npy: there is no folder");
    assert_reserving("none", ".", BW_OUTPUT_DOCUMENT, BW_ERROR_FILE, "is a folder");
    assert_reserving("none", "", BW_OUTPUT_DOCUMENT, BW_ERROR_ARGUMENT, "no file name");
    assert_reserving("none", "./first.hdr", BW_OUTPUT_MAP, BW_ERROR_ARGUMENT, "same file");
    assert_reserving("none", "first.img", BW_OUTPUT_DOCUMENT, BW_ERROR_ARGUMENT, "same file");
    assert_int_equal(count_files(), 0);
}

static mode_t mode_of(const char *path)
{
    struct stat facts;
    assert_int_equal(lstat(path, &facts), 0);
    return facts.st_mode;
}

TEST_CASE(permissions_follow_the_umask_or_the_earlier_file)
{
    const mode_t usual = umask(027);
    succeeds(bw_report_write("report", &report, &fault));
    umask(usual);
    assert_int_equal(mode_of("report") & 0777, 0640);
    assert_int_equal(chmod("report", 0660), 0);
    succeeds(bw_report_write("report", &report, &fault));
    assert_int_equal(mode_of("report") & 0777, 0660);
}

TEST_CASE(links_and_pipes_are_written_through)
{
    assert_int_equal(mkdir("folder", 0700) | symlink("../real", "folder/link"), 0);
    for (int pass = 0; pass < 2; pass++) {
        succeeds(bw_report_write("folder/link", &report, &fault));
        assert_true(S_ISLNK(mode_of("folder/link")) && S_ISREG(mode_of("real")));
    }
    assert_int_equal(mkfifo("pipe", 0600), 0);
    const int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    const bw_raster map = small_map();
    succeeds(bw_raster_write("pipe", &map, &fault));
    char bytes[256];
    assert_int_equal(read(reader, bytes, sizeof bytes), 130);
    assert_true(S_ISFIFO(mode_of("pipe")));
    close(reader);
}

TEST_CASE(an_open_descriptor_is_written_where_it_stands)
{
    const int descriptor = open("log", O_WRONLY | O_CREAT, 0600);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    assert_int_equal(write(descriptor, "before", 6), 6);
    succeeds(bw_report_write(path, &report, &fault));
    assert_int_equal(write(descriptor, "after", 5), 5);
    close(descriptor);
    const file_bytes file = read_bytes("log");
    assert_memory_equal(file.bytes, "before{", 7);
    assert_string_equal(file.bytes + file.count - 7, "}\nafter");
}

TEST_CASE(a_report_names_the_device_variants_and_stages)
{
    succeeds(bw_report_write("report.json", &report, &fault));
    json_t *root = json_load_file("report.json", 0, NULL);
    const char *device = NULL, *variant = NULL;
    int version = 0, runs = 0;
    double seconds = 0, stage_seconds = 0;
    assert_int_equal(json_unpack(root, "{si si sF s{ss} s{ss!} s[{sF}{sn}!]}", "format_version",
                                 &version, "runs", &runs, "seconds", &seconds, "device", "name",
                                 &device, "variants", "svm", &variant, "stages", "seconds",
                                 &stage_seconds, "kernel_seconds"),
                     0);
    assert_true(version == BW_REPORT_FORMAT_VERSION && runs == 3);
    assert_true(seconds == 0.25 && stage_seconds == 0.125);
    assert_string_equal(device, report.device.name);
    assert_string_equal(variant, "task");
    json_decref(root);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(nothing_changes_until_the_commit),
        TEST(a_kill_before_the_commit_would_leave_no_file),
        TEST(a_commit_that_fails_midway_is_undone),
        TEST(a_header_that_would_not_change_stays_and_is_dated),
        TEST(a_full_disk_leaves_the_earlier_file_and_no_other),
        TEST(an_input_is_neither_replaced_nor_shadowed),
        TEST(bad_names_fail_when_they_are_reserved),
        TEST(permissions_follow_the_umask_or_the_earlier_file),
        TEST(links_and_pipes_are_written_through),
        TEST(an_open_descriptor_is_written_where_it_stands),
        TEST(a_report_names_the_device_variants_and_stages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
