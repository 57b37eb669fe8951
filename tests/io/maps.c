/* Label maps keep their labels, legend and no-data label in PNG and ENVI. */
#include "tests/io/support.h"

#include <png.h>

static const char *const paths[] = {"map.png", "map.hdr"};

/* One row: a pixel of each class, then one of no-data. */
static bw_raster make_map(int32_t *pixels, const bw_class *classes, int32_t count, int32_t no_data)
{
    for (int32_t i = 0; i < count; i++) {
        pixels[i] = classes[i].label;
    }
    pixels[count] = no_data;
    bw_raster map = bw_raster_view(pixels, BW_INT32, 1, count + 1, 1, BW_BSQ);
    map.metadata = (bw_metadata){
        .has_no_data = true, .no_data = no_data, .classes = classes, .class_count = count};
    return map;
}

static void assert_same_class(const bw_class *actual, const bw_class *expected)
{
    assert_int_equal(actual->label, expected->label);
    assert_string_equal(actual->name ? actual->name : "none",
                        expected->name ? expected->name : "none");
    if (expected->has_colour) {
        assert_true(actual->has_colour);
        assert_memory_equal(actual->colour, expected->colour, 3);
    }
}

static void assert_survives(const bw_class *classes, int32_t count, int32_t no_data)
{
    int32_t pixels[8];
    const bw_raster map = make_map(pixels, classes, count, no_data);
    for (int32_t path = 0; path < BW_COUNT(paths); path++) {
        succeeds(bw_raster_write(paths[path], &map, &fault));
        bw_raster copy = read_raster(paths[path]);
        assert_same_samples(&copy, &map);
        assert_true(copy.metadata.has_no_data && copy.metadata.no_data == no_data);
        assert_int_equal(copy.metadata.class_count, count);
        for (int32_t i = 0; i < count; i++) {
            assert_same_class(&copy.metadata.classes[i], &classes[i]);
        }
        bw_raster_release(&copy);
    }
}

TEST_CASE(any_labels_survive_with_their_legend)
{
    const bw_class small[] = {{2, "tumeur s\303\250che", true, {9, 8, 7}}, {.label = 255}};
    assert_survives(small, BW_COUNT(small), 0);
    const bw_class with_zero[] = {{0, "zero", true, {1, 2, 3}}, {.label = 1}};
    assert_survives(with_zero, BW_COUNT(with_zero), 255);
    assert_survives(with_zero, BW_COUNT(with_zero), 65535);
    const bw_class wide[] = {{.label = INT32_MIN},
                             {-1, "minus", true, {4, 5, 6}},
                             {.label = 255},
                             {1000, "thousand", true, {0, 0, 0}},
                             {.label = INT32_MAX}};
    assert_survives(wide, BW_COUNT(wide), 0);
}

/* The colours that a viewer shows. */
static void render(const bw_raster *map, uint8_t colours[][3])
{
    succeeds(bw_raster_write("map.png", map, &fault));
    png_image image = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_file(&image, "map.png"));
    assert_true(image.format & PNG_FORMAT_FLAG_COLORMAP);
    image.format = PNG_FORMAT_RGB;
    assert_true(png_image_finish_read(&image, NULL, colours, 0, NULL));
}

TEST_CASE(default_colours_are_distinct_and_stable_and_no_data_is_black)
{
    enum { COUNT = 26 };
    bw_class classes[COUNT];
    for (int32_t i = 0; i < COUNT; i++) {
        classes[i] = (bw_class){.label = i - 1};
    }
    int32_t pixels[COUNT + 1];
    uint8_t all[COUNT + 1][3], alone[2][3];
    bw_raster map = make_map(pixels, classes, COUNT, 255);
    render(&map, all);
    assert_memory_equal(all[COUNT], "\0\0\0", 3);
    for (int32_t i = 0; i <= COUNT; i++) {
        for (int32_t j = 0; j < i; j++) {
            const int distance = abs(all[i][0] - all[j][0]) + abs(all[i][1] - all[j][1]) +
                                 abs(all[i][2] - all[j][2]);
            assert_in_range(distance, 64, 3 * 255);
        }
    }
    map = make_map(pixels, &classes[7], 1, 0);
    render(&map, alone);
    assert_memory_equal(alone[0], all[7], 3);
}

TEST_CASE(the_envi_class_table_has_a_row_for_each_value)
{
    const bw_class classes[] = {{2, "corn, wet", true, {90, 80, 70}}};
    int32_t pixels[2];
    const bw_raster map = make_map(pixels, classes, 1, 0);
    succeeds(bw_raster_write("map.hdr", &map, &fault));
    const file_bytes header = read_bytes("map.hdr");
    assert_contains(header.bytes, "file type = ENVI Classification\n");
    assert_contains(header.bytes, "classes = 3\nclass names = {Unclassified, Unused, corn; "
                                  "wet}\nclass lookup = {0, 0, 0,");
    assert_contains(header.bytes, " 90, 80, 70}");
}

TEST_CASE(another_programs_class_table_becomes_a_legend)
{
    write_text("x.hdr", "ENVI\nsamples = 1\nlines = 1\nbands = 1\ndata type = 1\nclasses = 3\n"
                        "class names = {Unclassified, water,\n land}\n"
                        "class lookup = {0,0,0, 0,0,255}\n");
    write_text("x.img", "\2");
    bw_raster map = read_raster("x.hdr");
    assert_int_equal(map.metadata.class_count, 2);
    assert_same_class(&map.metadata.classes[0], &(bw_class){1, "water", true, {0, 0, 255}});
    assert_same_class(&map.metadata.classes[1], &(bw_class){.label = 2, .name = "land"});
    assert_false(map.metadata.classes[1].has_colour);
    bw_raster_release(&map);
}

TEST_CASE(what_a_png_cannot_hold_is_refused)
{
    float values[257];
    for (int32_t i = 0; i < BW_COUNT(values); i++) {
        values[i] = (float)i;
    }
    bw_raster map = bw_raster_view(values, BW_FLOAT32, 1, BW_COUNT(values), 1, BW_BSQ);
    const bw_class one = {.label = 1};
    map.metadata = (bw_metadata){.classes = &one, .class_count = 1};
    fails_with(bw_raster_write("map.png", &map, &fault), BW_ERROR_DATA, "at most 256 labels");
    values[3] = 0.5F;
    fails_with(bw_raster_write("map.png", &map, &fault), BW_ERROR_DATA, "0.5 is not a label");
    assert_int_equal(count_files(), 0);
}

TEST_CASE(a_damaged_png_never_gives_other_labels)
{
    const bw_class classes[] = {{.label = -1}, {.label = 1}};
    int32_t pixels[3];
    const bw_raster map = make_map(pixels, classes, 2, 0);
    succeeds(bw_raster_write("map.png", &map, &fault));
    const file_bytes file = read_bytes("map.png");
    for (size_t count = 8; count < file.count; count += 5) {
        write_bytes("cut.png", file.bytes, count);
        raster_is_refused("cut.png", BW_ERROR_FORMAT, "truncated");
    }
    patch_file("map.png", "254,-1", "254,-2");
    raster_is_refused("map.png", BW_ERROR_FORMAT, "damaged PNG");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(any_labels_survive_with_their_legend),
        TEST(default_colours_are_distinct_and_stable_and_no_data_is_black),
        TEST(the_envi_class_table_has_a_row_for_each_value),
        TEST(another_programs_class_table_becomes_a_legend),
        TEST(what_a_png_cannot_hold_is_refused),
        TEST(a_damaged_png_never_gives_other_labels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
