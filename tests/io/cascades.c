/* OpenCV's cascades: those that load, and the cause of each that doesn't. */
#include "tests/io/support.h"
#include "tests/source_file.h"

#include <bandwise/faces.h>

#include <glob.h>

#define INSTALLED "/usr/share/opencv4/"

static const char smallest[] =
    "<?xml version=\"1.0\"?>\n<opencv_storage><cascade>\n"
    "<stageType>BOOST</stageType><featureType>LBP</featureType>\n"
    "<height>9</height><width>12</width>\n"
    "<featureParams><maxCatCount>256</maxCatCount></featureParams><stageNum>1</stageNum>\n"
    "<stages><_><maxWeakCount>1</maxWeakCount><stageThreshold>-0.5</stageThreshold>\n"
    "<weakClassifiers><_><internalNodes>0 -1 0 1 2 3 4 5 6 7 -8</internalNodes>\n"
    "<leafValues>-0.75 0.25</leafValues></_></weakClassifiers></_></stages>\n"
    "<features><_><rect>3 0 3 2</rect></_></features></cascade></opencv_storage>\n";

static bw_status read_changed(const char *old, const char *replacement, bw_cascade *cascade)
{
    const char *at = strstr(smallest, old);
    assert_non_null(at);
    write_text("c.xml", "%.*s%s%s", (int)(at - smallest), smallest, replacement, at + strlen(old));
    return bw_cascade_read("c.xml", cascade, &fault);
}

static void assert_same_commands(const bw_cascade *actual, const bw_cascade *expected)
{
    assert_int_equal(actual->bytes, expected->bytes);
    assert_memory_equal(actual->commands, expected->commands, expected->bytes);
}

TEST_CASE(the_built_in_cascade_is_the_shipped_file_and_fits_8_kb)
{
    bw_cascade built_in, file;
    succeeds(bw_cascade_read(NULL, &built_in, &fault));
    succeeds(
        bw_cascade_read(SOURCE_FILE("models/faces/lbpcascade_frontalface.xml"), &file, &fault));
    assert_same_commands(&built_in, &file);
    assert_true(file.width == 24 && file.height == 24 && file.stages == 20 && file.features == 139);
    assert_true(file.bytes <= 8000 && !file.has_trees);
    bw_cascade_release(&built_in);
    bw_cascade_release(&file);
}

TEST_CASE(opencvs_lbp_cascades_load_and_its_haar_cascades_are_named)
{
    glob_t found = {0};
    if (glob(INSTALLED "*cascades/*.xml", 0, NULL, &found) != 0) {
        skip();
    }
    for (size_t i = 0; i < found.gl_pathc; i++) {
        bw_cascade cascade;
        const bw_status status = bw_cascade_read(found.gl_pathv[i], &cascade, &fault);
        if (strstr(found.gl_pathv[i], "/lbpcascade_")) {
            succeeds(status);
            assert_in_range(cascade.stages, 16, 20);
        } else {
            fails_with(status, BW_ERROR_FORMAT, "it is a Haar cascade");
        }
        bw_cascade_release(&cascade);
    }
    globfree(&found);
}

TEST_CASE(edited_files_give_the_same_commands)
{
    static const char *const edits[][2] = {
        {"<?xml", "\xef\xbb\xbf\r\n <?xml"},
        {"<?xml", "<!-- Licence -->\n<?xml"},
        {"<cascade>", "<!-- Jos\xe9 -------- 2017 --><cascade type_id=\"x\">"},
        {"LBP", "\r\n\tLBP "},
        {"<stageNum>1</stageNum>", ""},
        {"7 -8", "7 <!-- last -->\r\n4294967288"},
        {"-0.75 0.25", "-7.5000000000000000e-001\n+.25"},
    };
    bw_cascade plain, edited;
    succeeds(bw_cascade_parse(NULL, smallest, &plain, &fault));
    for (int32_t i = 0; i < BW_COUNT(edits); i++) {
        succeeds(read_changed(edits[i][0], edits[i][1], &edited));
        assert_same_commands(&edited, &plain);
        bw_cascade_release(&edited);
    }
    bw_cascade_release(&plain);
}

TEST_CASE(every_count_and_index_is_checked)
{
    static const char *const faults[][3] = {
        {"LBP", "HAAR", "c.xml: it is a Haar cascade"},
        {"<featureType>LBP</featureType>", "<size>20 20</size>", "it is a Haar cascade"},
        {"LBP", "HOG", "a cascade of other features"},
        {"<featureType>LBP</featureType>", "", "XML, but not a cascade"},
        {"<?xml", "P5 <?xml", "it is not XML"},
        {"<opencv_storage>", "<!DOCTYPE a [<!ENTITY b \"c\">]><opencv_storage>", "a DOCTYPE"},
        {"</stages>", "</stage>", "broken XML at line 8: mismatched tag"},
        {"BOOST", "TREE", "<stageType> is not BOOST"},
        {">256<", ">255<", "<maxCatCount> has a value of 255"},
        {">12<", ">256<", "line 4: <width> has a value of 256, not a whole number from 3 to 255"},
        {">9<", ">-9<", "<height> has a value of -9"},
        {">9<", ">9.5<", "<height> has a value of 9.5"},
        {"<height>9</height>", "", "<cascade> has no <height>"},
        {"<stageNum>1", "<stageNum>2", "<stages> has 1 entries, but <stageNum> says 2"},
        {"<maxWeakCount>1", "<maxWeakCount>0", "<maxWeakCount> says 0"},
        {"-0.5", "nan", "'nan', which is not a finite number"},
        {"-0.5", "-0,5", "'-0,5', which is not a finite number"},
        {"-0.75", "1e30", "<leafValues> holds 1e+30, which is beyond"},
        {"-0.75 ", "", "<leafValues> should hold 2 numbers, not 1"},
        {" -8<", "<", "<internalNodes> holds 10 numbers"},
        {"0 -1 0 ", "0 -1 1 ", "a feature index of 1, not a whole number from 0 to 0"},
        {"0 -1 0 ", "0 -1 -1 ", "a feature index of -1"},
        {"0 -1 0 ", "0 -2 0 ", "a child of -2"},
        {"0 -1 0 ", "1 -1 0 ", "a child of 1"},
        {"0 -1 0 ", "0 1 0 0 0 0 0 0 0 0 0 1 -1 0 ", "a child of 1"},
        {" -8<", " 4294967296<", "a subset word of 4294967296"},
        {"3 0 3 2", "4 0 3 2", "<rect> has a left of 4, not a whole number from 0 to 3"},
        {"3 0 3 2", "3 -1 3 2", "a top of -1"},
        {"3 0 3 2", "3 0 0 2", "a block width of 0"},
        {"3 0 3 2", "3 0 3 4", "a block height of 4"},
        {"3 0 3 2", "3 0 3", "should hold 4 numbers, not 3"},
        {"<_><rect>3 0 3 2</rect></_>", "", "<features> is empty"},
    };
    for (int32_t i = 0; i < BW_COUNT(faults); i++) {
        bw_cascade cascade;
        fails_with(read_changed(faults[i][0], faults[i][1], &cascade), BW_ERROR_FORMAT,
                   faults[i][2]);
        assert_null(cascade.owned);
    }
}

TEST_CASE(a_file_cut_short_anywhere_is_refused)
{
    char text[sizeof smallest] = "";
    for (size_t length = 0; length + 2 < sizeof smallest; length++) {
        bw_cascade cascade;
        memcpy(text, smallest, length);
        fails_with(bw_cascade_parse("c.xml", text, &cascade, &fault), BW_ERROR_FORMAT,
                   length ? "c.xml: broken XML" : "not XML");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_built_in_cascade_is_the_shipped_file_and_fits_8_kb),
        TEST(opencvs_lbp_cascades_load_and_its_haar_cascades_are_named),
        TEST(edited_files_give_the_same_commands),
        TEST(every_count_and_index_is_checked),
        TEST(a_file_cut_short_anywhere_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
