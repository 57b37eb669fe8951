/* Palettes: by name, from spreadsheets and from label maps, over models, maps and masks. */
#include "host/rasters/raster.h"
#include "src/io/labels/colour_mask.h"
#include "tests/io/support.h"

#include <bandwise/palette.h>

static void assert_class(const bw_class *actual, int32_t label, const char *name, uint32_t colour)
{
    assert_int_equal(actual->label, label);
    assert_non_null(actual->name);
    assert_string_equal(actual->name, name);
    assert_true(actual->has_colour);
    assert_int_equal(bw_colour_pack(actual->colour), colour);
}

static bw_model *make_model(void)
{
    bw_model *model = NULL;
    succeeds(bw_model_create(2, 1, &model, &fault));
    return model;
}

static bw_raster read_labels(const char *path, const char *palette)
{
    bw_read_options options = bw_read_defaults();
    options.palette_name = palette;
    bw_raster map;
    succeeds(bw_label_maps_read(&path, 1, &options, &map, &fault));
    return map;
}

/* White, black, red, green and a colour that HELICoiD lacks. */
static void write_mask(void)
{
    uint8_t pixels[] = {255, 255, 255, 0, 0, 0, 255, 0, 0, 0, 255, 0, 9, 99, 199};
    const bw_raster mask = bw_raster_view(pixels, BW_UINT8, 1, 5, 3, BW_BIP);
    succeeds(bw_raster_write("mask.png", &mask, &fault));
}

TEST_CASE(every_way_of_saving_a_table_gives_the_same_classes)
{
    static const char *const tables[] = {
        "label,name,colour\n1,Forêt,#228B22\n2,\"a, b\",#ff0000\n",
        "2,\"a, b\",Red\n \n1,Forêt,228b22",
        "\xef\xbb\xbfN°;Nom;Couleur\r\n1;Forêt;#228B22\r\n2;\"a, b\";#FF0000\r\n;;\r\n",
        "1\tForêt\t34\t139\t34\n2.0\ta, b\t255\t0\t0\n",
        ("My classes,,,,,\n,,,,,\nB,G,R,Notes,Class name,Value\n"
         "34,139,34,old,Forêt,1\n0,0,255,,\"a, b\",2\n"),
        "ID,Label,Color\n0,none,white\n1,Forêt,#228B22\n2,\"a, b\",red\n7,other,\n",
        ",1,Forêt,#228B22\n,2,\"a, b\",#FF0000\n",
    };
    for (int i = 0; i < BW_COUNT(tables); i++) {
        bw_model *model = make_model();
        write_text("p.CSV", "%s", tables[i]);
        succeeds(bw_model_apply_palette(model, "p.CSV", &fault));
        assert_class(&model->classes[0], 1, "Forêt", 0x228b22);
        assert_class(&model->classes[1], 2, "a, b", 0xff0000);
        bw_model_destroy(model);
    }
}

TEST_CASE(a_faulty_table_is_refused_by_row)
{
    static const char *const cases[][2] = {
        {"label,name\nn/a,x\n2,y\n", "row 2: 'n/a' is not a label"},
        {"one,x,#000000\n2,y,#ffffff\n", "row 1: 'one' is not a label"},
        {"1.5,x\n", "row 1: '1.5' is not a label"},
        {"1,x\n1,y\n", "row 2: label 1 is listed twice"},
        {"1,x,8000\n", "row 1: '8000' is not a colour"},
        {"1,x,0.5,0,1\n", "row 1: its red is '0.5'"},
        {"1,x,0,0,256\n", "row 1: its blue is '256'"},
        {"1,For\xeat\n", "save the file as CSV UTF-8"},
        {"label,name\n", "no class names or colours"},
        {"8,x\n9,y\n", "none of the labels of the model, such as 1"},
    };
    bw_model *model = make_model();
    for (int i = 0; i < BW_COUNT(cases); i++) {
        write_text("p.csv", "%s", cases[i][0]);
        fails_with(bw_model_apply_palette(model, "p.csv", &fault),
                   i < BW_COUNT(cases) - 2 ? BW_ERROR_FORMAT : BW_ERROR_DATA, cases[i][1]);
    }
    fails_with(bw_model_apply_palette(model, "helicod", &fault), BW_ERROR_ARGUMENT,
               "no palette 'helicod'; give helicoid");
    bw_model_destroy(model);
}

TEST_CASE(what_a_palette_lacks_is_kept)
{
    bw_model *model = make_model();
    succeeds(bw_model_apply_palette(model, "HELICoiD", &fault));
    write_text("p.csv", "1,gesund,\n2,,#102030\n");
    succeeds(bw_model_apply_palette(model, "p.csv", &fault));
    assert_class(&model->classes[0], 1, "gesund", 0x00ff00);
    assert_class(&model->classes[1], 2, "tumour", 0x102030);
    bw_model_destroy(model);
}

TEST_CASE(a_mask_takes_its_labels_from_the_palette_by_colour)
{
    write_mask();
    bw_raster map = read_labels("mask.png", "helicoid");
    assert_memory_equal(map.data, ((uint8_t[]){0, 4, 2, 1, 5}), 5);
    assert_int_equal(map.metadata.class_count, 4);
    assert_class(&map.metadata.classes[1], 2, "tumour", 0xff0000);
    assert_class(&map.metadata.classes[2], 4, "background", 0);
    assert_class(&map.metadata.classes[3], 5, "#0963C7", 0x0963c7);

    /* Which then serves as a palette itself. */
    bw_model *model = make_model();
    succeeds(bw_raster_write("map.hdr", &map, &fault));
    succeeds(bw_model_apply_palette(model, "map.hdr", &fault));
    assert_class(&model->classes[0], 1, "healthy", 0x00ff00);
    bw_model_destroy(model);
    bw_raster_release(&map);
}

TEST_CASE(a_model_from_a_mask_is_named_by_colour_and_never_by_label)
{
    bw_model *model = make_model();
    model->classes[0] = (bw_class){1, "#000000", true, {0, 0, 0}};
    model->classes[1] = (bw_class){2, "#00FF00", true, {0, 255, 0}};
    write_text("p.csv", "1,x,red\n2,y,blue\n");
    fails_with(bw_model_apply_palette(model, "p.csv", &fault), BW_ERROR_DATA,
               "none of the mask colours");
    succeeds(bw_model_apply_palette(model, "helicoid", &fault));
    assert_class(&model->classes[0], 1, "background", 0);
    assert_class(&model->classes[1], 2, "healthy", 0x00ff00);
    bw_model_destroy(model);
}

TEST_CASE(no_data_never_has_the_colour_of_a_class)
{
    const bw_class classes[] = {{1, NULL, true, {200, 0, 0}},
                                {2, NULL, true, {10, 10, 10}},
                                {3, NULL, true, {255, 255, 255}}};
    for (int count = 1; count <= BW_COUNT(classes); count++) {
        uint8_t colour[3];
        bw_legend_colour(&(bw_metadata){.classes = classes, .class_count = count}, 0, colour);
        assert_int_equal(bw_colour_pack(colour), ((uint32_t[]){0, 0xffffff, 0x989898})[count - 1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_way_of_saving_a_table_gives_the_same_classes),
        TEST(a_faulty_table_is_refused_by_row),
        TEST(what_a_palette_lacks_is_kept),
        TEST(a_mask_takes_its_labels_from_the_palette_by_colour),
        TEST(a_model_from_a_mask_is_named_by_colour_and_never_by_label),
        TEST(no_data_never_has_the_colour_of_a_class),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
