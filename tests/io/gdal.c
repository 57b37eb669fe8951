/* GDAL makes the inputs and judges the outputs. */
#include "tests/io/round_trip.h"

#include <bandwise/convert.h>

#include <cpl_string.h>
#include <gdal.h>
#include <math.h>
#include <ogr_srs_api.h>
#include <unistd.h>

static GDALDatasetH create(const char *driver, const char *path, int bands, GDALDataType type,
                           const char *option)
{
    GDALDatasetH dataset = GDALCreate(GDALGetDriverByName(driver), path, 3, 2, bands, type,
                                      (char *[]){(char *)option, NULL});
    assert_non_null(dataset);
    for (int band = 1; band <= bands; band++) {
        assert_int_equal(GDALFillRaster(GDALGetRasterBand(dataset, band), band, 0), CE_None);
    }
    return dataset;
}

TEST_CASE(geotiff_holds_any_raster_and_its_metadata)
{
    assert_keeps_samples("x.tif");
    assert_keeps_metadata("x.tif");
}

TEST_CASE(other_formats_read_as_stored)
{
    static const char *const files[][2] = {{"HFA", "a.img"}, {"EHdr", "b.bil"}, {"NITF", "c.ntf"}};
    for (int32_t i = 0; i < BW_COUNT(files); i++) {
        GDALClose(create(files[i][0], files[i][1], 2, GDT_Int16, NULL));
        bw_raster raster = read_raster(files[i][1]);
        assert_true(raster.type == BW_INT16 && raster.rows == 2 &&
                    bw_raster_sample(&raster, 1, 2, 1) == 2);
        bw_raster_release(&raster);
    }
    assert_int_equal(rename("b.bil", "b.flt"), 0);
    fails_with(bw_file_convert("b.flt", "b.hdr", NULL, NULL, &fault), BW_ERROR_ARGUMENT,
               "replace the input");
    /* The second time, the header beside it is that of the first output. */
    for (int i = 0; i < 2; i++) {
        succeeds(bw_file_convert("c.ntf", "c.hdr", NULL, NULL, &fault));
    }
}

TEST_CASE(a_mask_or_an_alpha_band_becomes_no_data_if_asked)
{
    for (int bands = 3; bands <= 4; bands++) {
        GDALDatasetH dataset = create("GTiff", "x.tif", bands, GDT_UInt16, NULL);
        GDALRasterBandH last = GDALGetRasterBand(dataset, bands);
        assert_int_equal(bands == 4 ? GDALSetRasterColorInterpretation(last, GCI_AlphaBand)
                                    : GDALCreateDatasetMaskBand(dataset, GMF_PER_DATASET),
                         CE_None);
        uint8_t opacities[] = {255, 0, 255, 255, 255, 255};
        assert_int_equal(GDALRasterIO(bands == 4 ? last : GDALGetMaskBand(last), GF_Write, 0, 0, 3,
                                      2, opacities, 3, 2, GDT_Byte, 0, 0),
                         CE_None);
        GDALClose(dataset);
        bw_raster raster;
        succeeds(bw_raster_read("x.tif", &(bw_read_options){.apply_alpha = true}, &raster, &fault));
        assert_true(raster.bands == 3 && bw_raster_sample(&raster, 1, 1, 2) == 3);
        assert_true(isnan(bw_raster_sample(&raster, 0, 1, 0)));
        bw_raster_release(&raster);
    }
}

static void assert_wavelengths(GDALDatasetH dataset, double second)
{
    GDALClose(dataset);
    bw_raster raster = read_raster("x.tif");
    const double *found = raster.metadata.wavelengths;
    assert_true(second > 0 ? found && found[1] == second : !found);
    bw_raster_release(&raster);
}

TEST_CASE(wavelengths_are_found_where_each_program_keeps_them)
{
    static const struct {
        const char *domain, *key, *values[2], *unit;
        double second;
    } cases[] = {
        {NULL, "wavelength", {"0.5", "1.25"}, "Micrometers", 1250},
        {NULL, "wavelength", {"400", "500"}, NULL, 500},
        {NULL, "wavelength", {"1", "2"}, "Index", 0},
        {"IMAGERY", "CENTRAL_WAVELENGTH_UM", {"0.5", "0.75"}, NULL, 750},
        {NULL, NULL, {"band 1 (418.5 Nanometers)", "band 2 (423.5 Nanometers)"}, NULL, 423.5},
        {NULL, NULL, {"560.25", "585"}, NULL, 585},
        {NULL, NULL, {"2001", "2002"}, NULL, 0},
        {NULL, NULL, {"B2 (10 m)", "B5 (20 m)"}, NULL, 0},
    };
    for (int32_t i = 0; i < BW_COUNT(cases); i++) {
        GDALDatasetH dataset = create("GTiff", "x.tif", 2, GDT_Byte, NULL);
        for (int j = 0; j < 2; j++) {
            GDALRasterBandH band = GDALGetRasterBand(dataset, j + 1);
            if (cases[i].key) {
                GDALSetMetadataItem(band, cases[i].key, cases[i].values[j], cases[i].domain);
                GDALSetMetadataItem(band, "wavelength_units", cases[i].unit, NULL);
            } else {
                GDALSetDescription(band, cases[i].values[j]);
            }
        }
        assert_wavelengths(dataset, cases[i].second);
    }
    GDALDatasetH dataset = create("GTiff", "x.tif", 2, GDT_Byte, NULL);
    GDALSetMetadataItem(dataset, "wavelength", "{1, 2}", "ENVI");
    GDALSetMetadataItem(dataset, "wavelength_units", "Micrometers", "ENVI");
    assert_wavelengths(dataset, 2000);

    write_text("x.hdr", "ENVI\nfile type = TIFF\nwavelength = {700, 800}\n");
    assert_wavelengths(create("GTiff", "x.tif", 2, GDT_Byte, NULL), 800);
    fails_with(bw_file_convert("x.tif", "x.hdr", NULL, NULL, &fault), BW_ERROR_ARGUMENT,
               "replace the input");
}

static void assert_opens_as_the_map(const char *path, const double transform[6])
{
    GDALDatasetH dataset = GDALOpen(path, GA_ReadOnly);
    assert_non_null(dataset);
    bw_georeference place = {0};
    place.has_transform = GDALGetGeoTransform(dataset, place.transform) == CE_None;
    assert_same_transform(&place, transform);
    OGRSpatialReferenceH system = OSRNewSpatialReference(GDALGetProjectionRef(dataset));
    int north = 1, has_no_data = 0;
    assert_true(OSRGetUTMZone(system, &north) == 33 && !north);
    assert_string_equal(OSRGetAttrValue(system, "DATUM", 0), "WGS_1984");
    OSRRelease(system);
    GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
    assert_true(GDALGetRasterNoDataValue(band, &has_no_data) == 0 && has_no_data);
    assert_string_equal(CSLGetField(GDALGetRasterCategoryNames(band), 3), "R&D <roof>");
    assert_int_equal(GDALGetColorEntry(GDALGetRasterColorTable(band), 3)->c2, 20);
    GDALClose(dataset);
}

TEST_CASE(a_map_opens_in_its_place_with_its_classes)
{
    bw_raster map = bw_raster_view((uint8_t[]){0, 3, 3, 0}, BW_UINT8, 2, 2, 1, BW_BSQ);
    map.metadata =
        (bw_metadata){.has_no_data = true,
                      .classes = &(bw_class){3, "R&D <roof>", true, {10, 20, 30}},
                      .class_count = 1,
                      .georeference = {.map_info = "UTM, 1, 1, 0, 0, 1, 1, 33, South, WGS-84",
                                       .has_transform = true,
                                       .transform = {364095, 3, 4, 5809965, 4, -3}}};
    succeeds(bw_raster_write("a.tif", &map, &fault));
    succeeds(bw_file_convert("a.tif", "b.hdr", NULL, NULL, &fault));
    succeeds(bw_file_convert("b.hdr", "c.tif", NULL, NULL, &fault));
    succeeds(bw_file_convert("c.tif", "d.png", NULL, NULL, &fault));
    assert_contains(read_bytes("b.hdr").bytes, "5, 5, 33, South, WGS-84, rotation=53.13");
    static const char *const paths[] = {"a.tif", "b.img", "c.tif", "d.png"};
    for (int32_t i = 0; i < BW_COUNT(paths); i++) {
        assert_opens_as_the_map(paths[i], map.metadata.georeference.transform);
    }
    map.metadata = (bw_metadata){0};
    succeeds(bw_raster_write("a.tif", &map, &fault));
    assert_int_not_equal(access("a.tif.aux.xml", F_OK), 0);
}

TEST_CASE(categories_and_a_palette_become_a_legend)
{
    GDALDatasetH dataset = create("GTiff", "x.tif", 1, GDT_Byte, NULL);
    GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
    GDALColorTableH palette = GDALCreateColorTable(GPI_RGB);
    GDALSetColorEntry(palette, 1, &(GDALColorEntry){10, 20, 30, 255});
    GDALSetRasterColorTable(band, palette);
    GDALDestroyColorTable(palette);
    GDALSetRasterCategoryNames(band, (char *[]){"Unclassified", "", "", "lake", NULL});
    GDALClose(dataset);
    bw_raster map = read_raster("x.tif");
    assert_int_equal(map.metadata.class_count, 2);
    assert_memory_equal(map.metadata.classes[0].colour, "\12\24\36", 3);
    assert_true(map.metadata.classes[1].label == 3 &&
                !strcmp(map.metadata.classes[1].name, "lake"));
    bw_raster_release(&map);
}

TEST_CASE(what_cannot_be_read_is_refused_with_the_cause)
{
    GDALClose(create("GTiff", "x.tif", 1, GDT_CFloat32, NULL));
    raster_is_refused("x.tif", BW_ERROR_FORMAT, "complex");
    GDALClose(create("GTiff", "x.tif", BW_MAX_BANDS + 1, GDT_Byte, "INTERLEAVE=BAND"));
    raster_is_refused("x.tif", BW_ERROR_DATA, "limit of 4096 bands");
    GDALClose(create("GTiff", "x.tif", 2, GDT_Float64, NULL));
    const file_bytes file = read_bytes("x.tif");
    write_bytes("x.tif", file.bytes, file.count - 40);
    raster_is_refused("x.tif", BW_ERROR_FORMAT, "damaged");
    write_bytes("x.tif", file.bytes, 12);
    raster_is_refused("x.tif", BW_ERROR_FORMAT, "damaged");
}

/* The only address in these files is that of the test's own socket, on the loopback interface. */
TEST_CASE(no_name_or_file_leads_to_the_network)
{
    int port = 0;
    const int listener = listen_on_loopback(&port);
    CPLSetConfigOption("GDAL_HTTP_TIMEOUT", "1");
    char url[64], path[96];
    snprintf(url, sizeof url, "http://127.0.0.1:%d/x.tif", port);
    snprintf(path, sizeof path, "/vsicurl/%s", url);
    raster_is_refused(url, BW_ERROR_FILE, "cannot open");
    raster_is_refused(path, BW_ERROR_FILE, "cannot open");

    write_text(
        "x.vrt",
        "<VRTDataset rasterXSize='1' rasterYSize='1'><VRTRasterBand dataType='Byte' band='1'>"
        "<SimpleSource><SourceFilename>%s</SourceFilename></SimpleSource></VRTRasterBand></"
        "VRTDataset>",
        path);
    raster_is_refused("x.vrt", BW_ERROR_FORMAT, "it is a VRT");

    GDALClose(create("GTiff", "x.tif", 1, GDT_Byte, NULL));
    write_text("x.tif.aux.xml",
               "<PAMDataset><SRS>%s</SRS><Metadata domain='OVERVIEWS'><MDI "
               "key='OVERVIEW_FILE'>%s</MDI></Metadata></PAMDataset>",
               url, path);
    succeeds(bw_file_convert("x.tif", "GTIFF_DIR:9:y.tif", NULL, NULL, &fault));
    bw_raster raster = read_raster("GTIFF_DIR:9:y.tif");
    bw_raster_release(&raster);
    assert_nobody_called(listener);
}

TEST_CASE(a_paged_raster_goes_in_and_out_by_blocks)
{
    for (bw_interleave order = BW_BIP; order <= BW_COLUMN_MAJOR; order++) {
        bw_raster cube = patterned_raster(BW_FLOAT32, 150, 61, 3, order);
        bw_raster paged = paged_copy(&cube, 9000);
        succeeds(bw_raster_write("x.tif", &paged, &fault));
        assert_reads_paged("x.tif", &cube);
        const char *options[] = {"TILED=YES",
                                 "BLOCKXSIZE=16",
                                 "BLOCKYSIZE=32",
                                 "COMPRESS=LZW",
                                 order == BW_BIP ? "INTERLEAVE=PIXEL" : "INTERLEAVE=BAND",
                                 NULL};
        GDALDatasetH strips = GDALOpen("x.tif", GA_ReadOnly);
        GDALClose(GDALCreateCopy(GDALGetDriverByName("GTiff"), "tiles.tif", strips, true,
                                 (char **)options, NULL, NULL));
        GDALClose(strips);
        assert_reads_paged("tiles.tif", &cube);
        bw_raster_release(&paged);
        bw_raster_release(&cube);
    }
}

int main(void)
{
    GDALAllRegister();
    const struct CMUnitTest tests[] = {
        TEST(a_paged_raster_goes_in_and_out_by_blocks),
        TEST(geotiff_holds_any_raster_and_its_metadata),
        TEST(other_formats_read_as_stored),
        TEST(a_mask_or_an_alpha_band_becomes_no_data_if_asked),
        TEST(wavelengths_are_found_where_each_program_keeps_them),
        TEST(a_map_opens_in_its_place_with_its_classes),
        TEST(categories_and_a_palette_become_a_legend),
        TEST(what_cannot_be_read_is_refused_with_the_cause),
        TEST(no_name_or_file_leads_to_the_network),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
