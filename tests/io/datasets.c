/* Tables as people save them give the clean table's points, or a message that says what to do. */
#include "host/rasters/raster.h"
#include "src/io/text.h"
#include "tests/io/support.h"

#include <bandwise/dataset.h>

#include <iconv.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

#define HEADER "length,width,kind\n"
#define BODY "1.5,2000,oak\n-0.25,40,ash\n3,5,oak\n"

/* Such as "1.5 2000 oak|". The text lasts until the next call. */
static const char *spell_out(const bw_dataset *dataset)
{
    static char text[512];
    FILE *stream = fmemopen(text, sizeof text, "w");
    for (int64_t row = 0; row < dataset->points.rows; row++) {
        for (int64_t band = 0; band < dataset->points.bands; band++) {
            fprintf(stream, "%g ", bw_raster_sample(&dataset->points, row, 0, band));
        }
        const bw_raster *labels = &dataset->labels;
        const bw_class *entry =
            labels->data ? bw_legend_find(&labels->metadata, ((int32_t *)labels->data)[row]) : NULL;
        fprintf(stream, "%s|",
                !entry        ? "-"
                : entry->name ? entry->name
                              : bw_text_from_number(entry->label).text);
    }
    fclose(stream);
    return text;
}

static void assert_reads_as(const char *path, const char *labels, const bw_dataset *references,
                            const bw_dataset_options *options, const char *expected)
{
    bw_dataset dataset;
    succeeds(bw_dataset_read(path, labels, references, options, &dataset, &fault));
    assert_string_equal(spell_out(&dataset), expected);
    bw_dataset_release(&dataset);
}

static void assert_refused(const char *path, const char *labels, const bw_dataset *references,
                           const char *words)
{
    bw_dataset dataset;
    fails_with(bw_dataset_read(path, labels, references, NULL, &dataset, &fault), BW_ERROR_DATA,
               words);
}

static const char clean[] = "1.5 2000 oak|-0.25 40 ash|3 5 oak|";

TEST_CASE(every_way_of_saving_a_table_gives_the_same_points)
{
    static const char *const texts[] = {
        HEADER BODY,
        BODY,
        "\xef\xbb\xbf" BODY,
        "Trees of the north wood, 2024\n\n" HEADER BODY,
        "Trees,,\nMeasured by hand,,\n,,\n" HEADER BODY ",,\n\n",
        "Trees\n" BODY,
        "# made by a script\n# " HEADER BODY "# the end\n",
        HEADER "cm,mm,text\n" BODY,
        HEADER "1.5,2000,oak\n" HEADER "-0.25,40,ash\n,,\n3,5,oak",
        "length;width;kind\r\n1,5;2.000;oak\r\n-0,25;40;ash\r\n3;5;oak\r\n",
        "1,5;2 000;oak\r-0,25;40;ash\r3;5;oak\r",
        "Trees, ash and oak\nlength;width;kind;\n1.5;2000;oak;\n-.25;4e1;ash;\n+3;5.;oak;\n",
        "sep=;\nlength, cm;width, mm;kind\n1,5;2000;oak\n\xe2\x88\x92"
        "0,25;40;ash\n3;5;oak\n",
        "\"length\",\"width\",\"kind\"\n\"1,5\",\"2000\",\"oak\"\n\"-0,25\",40,ash\n3,5,oak\n",
        HEADER " 1.5 ,\t\"2,000\" , oak\xc2\xa0\n-0.25,40,ash \n3,5,oak\n",
        "1.5\t2000\toak\n-0.25\t40\tash\n3\t5\toak\n",
        "  1.5  2000 oak\n-0.25    40 ash \n    3     5 oak\n",
        "kind,length,width\noak,1.5,2000\nash,-0.25,40\noak,3,5\n",
        "400,410,Class\n" BODY,
        "0,1,2\n" BODY,
        "length,width,kind,Notes\n1.5,2000,oak,\n-0.25,40,ash,bent\n3,5,oak\n",
        "Sample ID,length,width,kind\n7,1.5,2000,oak\n9,-0.25,40,ash\n8,3,5,oak\n",
        ",length,width,kind\n0,1.5,2000,oak\n1,-0.25,40,ash\n2,3,5,oak\n",
        HEADER "a,1.5,2000,oak\nb,-0.25,40,ash\nc,3,5,oak\n",
    };
    for (int32_t i = 0; i < BW_COUNT(texts); i++) {
        write_text("trees.csv", "%s", texts[i]);
        assert_reads_as("trees.csv", NULL, NULL, NULL, clean);
    }
}

TEST_CASE(utf16_is_read)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) {
        skip(); /* a cross compiler's C library comes without its converters */
    }
    iconv_close(converter);
    char wide[2 * sizeof(HEADER BODY)] = "\xff\xfe";
    for (size_t i = 0; i < strlen(HEADER BODY); i++) {
        wide[2 + 2 * i] = (HEADER BODY)[i];
    }
    write_bytes("trees.txt", wide, sizeof wide);
    assert_reads_as("trees.txt", NULL, NULL, NULL, clean);
}

TEST_CASE(bad_cells_and_ambiguities_are_named)
{
    static const char *const cases[][2] = {
        {"Trees\n\n" HEADER BODY "4,12 mm,ash\n", "row 7, column 2 (width) holds '12 mm'"},
        {HEADER BODY "4,,ash\n", "row 5, column 2 (width) is empty"},
        {HEADER BODY "4,NaN,ash\n", "row 5, column 2 (width) holds 'NaN'"},
        {HEADER BODY "4,1e39,ash\n", "beyond 3.4e38"},
        {HEADER BODY "4,5\n", "row 5, column 3 (kind) is missing"},
        {HEADER BODY "4,5,6,ash\n", "row 5 has 4 cells"},
        {HEADER BODY "4,\"5,5\",ash\n", "decimal comma where others have a point"},
        {"1.5,2OOO,oak\n" BODY, "row 1, column 2 holds '2OOO' among numbers"},
        {"1.500;2;oak\n2.250;3;ash\n", "'1.500' could be a fraction or thousands"},
        {HEADER BODY "4,5,Oak\n", "'Oak' and 'oak' are ambiguous"},
        {"1,red,oak\n2,red,oak\n3,tan,ash\n", "could be column 2 or column 3"},
        {"1,2.5\n2,3.5\n", "column 2 is the last, but has fractions"},
        {"1,5,a\n2,3,a\n3,8,b\n4,1,a\n5,5,b\n6,2,a\n7,9,b\n8,4,a\n", "column 1 is ambiguous"},
        {"0,1,2,3,4,5,6,7\n5,3,8,1,9,2,7,1\n4,4,2,6,1,8,3,2\n", "row 1 is ambiguous"},
        {"1.5,0\n2,1\n3,NA\n", "row 3, column 2 holds 'NA'"},
        {"a,1\nb,5\na,2\nb,6\na,1\nb,7\na,3\nb,5\nMean,3.75\n", "row 9 is ambiguous: 'Mean'"},
        {HEADER, "a header but no row"},
        {",,\n", "every row is empty"},
    };
    for (int32_t i = 0; i < BW_COUNT(cases); i++) {
        write_text("trees.csv", "%s", cases[i][0]);
        assert_refused("trees.csv", NULL, NULL, cases[i][1]);
    }
}

TEST_CASE(options_settle_what_is_ambiguous)
{
    write_text("trees.csv", "1;2;3;4;5\n9;1.500;x;Oak;7\n8;2;y;oak;6\n");
    const bw_dataset_options options = {.label_column = "4",
                                        .id_column = "1",
                                        .ignored_columns = "3, 5",
                                        .header = BW_HEADER_YES,
                                        .decimal = BW_DECIMAL_COMMA,
                                        .match_case = true};
    assert_reads_as("trees.csv", NULL, NULL, &options, "1500 Oak|2 oak|");
}

TEST_CASE(queries_follow_their_references)
{
    static const char *const cases[][2] = {
        {"Kind,note,WIDTH,length\nash,x,2,1\nelm,y,4,3\n,z,6,5\n", "1 2 ash|3 4 elm|5 6 -|"},
        {"width,length\n2,1\n", "1 2 -|"},
        {HEADER "1,2,\n3,4,?\n", "1 2 -|3 4 -|"},
        {"1,2\n3,4\n", "1 2 -|3 4 -|"},
        {"1,2,ash\n", "1 2 ash|"},
    };
    bw_dataset references;
    write_text("trees.csv", HEADER BODY);
    succeeds(bw_dataset_read("trees.csv", NULL, NULL, NULL, &references, &fault));
    for (int32_t i = 0; i < BW_COUNT(cases); i++) {
        write_text("new.csv", "%s", cases[i][0]);
        assert_reads_as("new.csv", NULL, &references, NULL, cases[i][1]);
    }
    write_text("new.csv", "length,height\n1,2\n");
    assert_refused("new.csv", NULL, &references, "no column is headed 'width'");
    write_text("new.csv", "1,2,3,4\n");
    assert_refused("new.csv", NULL, &references, "has 2 features");
    write_text("new.csv", "1,5,3\n2,3,1\n3,8,9\n4,1,2\n5,5,4\n6,2,7\n7,9,1\n8,4,2\n");
    assert_refused("new.csv", NULL, &references, "column 1 is ambiguous");
    bw_dataset_release(&references);
    write_text("trees.csv", "1.5,2,1\n2.5,1,2\n");
    succeeds(bw_dataset_read("trees.csv", NULL, NULL, NULL, &references, &fault));
    write_text("new.csv", "107,1.5,2.5\n");
    assert_refused("new.csv", NULL, &references, "column 3 is the last, but has fractions");
    bw_dataset_release(&references);
}

TEST_CASE(labels_come_from_a_column_or_a_file)
{
    double values[] = {1.5, 0, 7, 2.5, 3, 8};
    const bw_raster matrix = bw_raster_view(values, BW_FLOAT64, 2, 3, 1, BW_BSQ);
    const bw_raster vector = bw_raster_view(values + 1, BW_FLOAT64, 2, 1, 1, BW_BSQ);
    succeeds(bw_raster_write("points.npy", &matrix, &fault));
    succeeds(bw_raster_write("labels.npy", &vector, &fault));
    assert_reads_as("points.npy", NULL, NULL, NULL, "1.5 0 7|2.5 3 8|");
    assert_reads_as("points.npy", NULL, NULL, &(bw_dataset_options){.label_column = "2"},
                    "1.5 7 0|2.5 8 3|");
    assert_reads_as("points.npy", "labels.npy", NULL, NULL, "1.5 0 7 0|2.5 3 8 7|");
    write_text("labels.txt", "kind\nred oak\n007\n");
    assert_reads_as("points.npy", "labels.txt", NULL, NULL, "1.5 0 7 red oak|2.5 3 8 007|");
    static const char strings[] = "\x93NUMPY\1\0\x22\0{'descr': '<U2', 'shape': (2,), }\n"
                                  "\xe9\0\0\0s\0\0\0x\0\0\0\0\0\0";
    write_bytes("labels.npy", strings, sizeof strings);
    assert_reads_as("points.npy", "labels.npy", NULL, NULL, "1.5 0 7 \xc3\xa9s|2.5 3 8 x|");
    write_text("labels.txt", "oak\nash\noak\n");
    assert_refused("points.npy", "labels.txt", NULL, "it has 3 labels, but points.npy has 2");
    write_text("points.csv", "id,size\na,1\nb,2\n");
    write_text("labels.csv", "id,kind\nb,oak\na,ash\n");
    assert_refused("points.csv", "labels.csv", NULL, "row 2 is for 'b'");
}

static void write_picture(const char *path, int64_t columns, uint8_t *values)
{
    const bw_raster picture = bw_raster_view(values, BW_UINT8, 1, columns, 1, BW_BSQ);
    succeeds(bw_raster_write(path, &picture, &fault));
}

TEST_CASE(pictures_are_scaled_to_the_references_size)
{
    assert_int_equal(mkdir("oak", 0700) | mkdir("ash", 0700), 0);
    write_picture("oak/1.png", 2, (uint8_t[]){10, 20});
    write_picture("ash/1.PNG", 2, (uint8_t[]){30, 40});
    write_text("ash/Thumbs.db", "no picture");
    bw_dataset references;
    succeeds(bw_dataset_read(".", NULL, NULL, NULL, &references, &fault));
    assert_string_equal(spell_out(&references), "30 40 ash|10 20 oak|");
    write_picture("new.png", 3, (uint8_t[]){30, 60, 120});
    assert_reads_as("new.png", NULL, &references, NULL, "40 100 -|");
    const bw_raster strokes = bw_raster_view((uint8_t[]){0, 255, 0, 51}, BW_UINT8, 1, 2, 2, BW_BIP);
    succeeds(bw_raster_write("strokes.png", &strokes, &fault));
    assert_reads_as("strokes.png", NULL, &references, NULL, "0 204 -|");
    const bw_raster floats = bw_raster_view((float[]){0, 1}, BW_FLOAT32, 1, 2, 1, BW_BSQ);
    succeeds(bw_raster_write("floats.npy", &floats, &fault));
    assert_refused("floats.npy", NULL, &references, "its float32 values can't be compared");
    bw_raster map = bw_raster_view((uint8_t[]){0, 1}, BW_UINT8, 1, 2, 1, BW_BSQ);
    map.metadata = (bw_metadata){.classes = &(bw_class){.label = 1}, .class_count = 1};
    succeeds(bw_raster_write("map.png", &map, &fault));
    assert_refused("map.png", NULL, &references, "save it as RGB or 8-bit grey");
    assert_refused(".", NULL, NULL, "some pictures have no class");
    bw_dataset_release(&references);
}

TEST_CASE(numbers_are_rounded_as_strtod_does)
{
    uint64_t random = 1;
    for (int i = 0; i < 20000; i++) {
        char text[64];
        double value = 0;
        snprintf(text, sizeof text, "%.*f", i % 19,
                 (bw_random_unit(&random) - 0.5) * (1 << i % 23));
        assert_true(bw_text_measurement(text, '.', &value) && value == strtod(text, NULL));
    }
    static const char *const words[] = {"",      "-",    ".",   "1.2.3", "1,23",
                                        "0,123", "0x10", "inf", "1e",    "1-2"};
    for (int32_t i = 0; i < BW_COUNT(words); i++) {
        assert_false(bw_text_measurement(words[i], '.', &(double){0}));
    }
}

/* A few cells' worth of anything, as references and as queries. Sanitizers see the rest. */
TEST_CASE(no_text_gives_points_that_are_not_finite)
{
    static const char *const pieces[] = {
        "1", "2.5", "3,5", "7", "a",  "class", "id",     "#",  "\"",       " ",    "\t", ";",
        ",", ",",   ",",   ",", "\n", "\n",    "\n1,2,", "\r", "\xc2\xa0", "sep=", "-",  "NA"};
    uint64_t random = 1;
    bw_dataset known = {0};
    for (int round = 0; round < 4000; round++) {
        char text[512] = "";
        for (uint64_t count = bw_random_next(&random) % 24, i = 0; i <= count; i++) {
            bw_list_append(text, sizeof text, "",
                           pieces[bw_random_next(&random) % BW_COUNT(pieces)]);
        }
        write_text("any.csv", "%s", text);
        bw_dataset read;
        const bool as_queries = round % 2 && known.points.data;
        if (bw_dataset_read("any.csv", NULL, as_queries ? &known : NULL, NULL, &read, &fault) !=
            BW_OK) {
            assert_contains(fault.message, "any.csv: ");
            continue;
        }
        assert_true(!as_queries || read.points.bands == known.points.bands);
        for (int64_t i = 0; i < read.points.rows * read.points.bands; i++) {
            assert_true(isfinite(((const double *)read.points.data)[i]));
        }
        bw_dataset_release(as_queries ? &read : &known);
        known = as_queries ? known : read;
    }
    assert_non_null(known.points.data);
    bw_dataset_release(&known);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_way_of_saving_a_table_gives_the_same_points),
        TEST(utf16_is_read),
        TEST(bad_cells_and_ambiguities_are_named),
        TEST(options_settle_what_is_ambiguous),
        TEST(queries_follow_their_references),
        TEST(labels_come_from_a_column_or_a_file),
        TEST(pictures_are_scaled_to_the_references_size),
        TEST(no_text_gives_points_that_are_not_finite),
        TEST(numbers_are_rounded_as_strtod_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
