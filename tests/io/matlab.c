/* The cube or label map of a MATLAB file is found in either version, or the user is asked. */
#include "tests/io/round_trip.h"

#include <hdf5.h>
#include <matio.h>
#include <unistd.h>

static double counting[24];

static matvar_t *array(const char *name, size_t rows, size_t columns, size_t bands,
                       const double *values)
{
    return Mat_VarCreate(name, MAT_C_DOUBLE, MAT_T_DOUBLE, bands > 1 ? 3 : 2,
                         (size_t[]){rows, columns, bands}, (void *)(values ? values : counting), 0);
}

/* The versions are 5 plain, 5 compressed and 7.3. */
enum { VERSIONS = 3 };

static void save(int version, matvar_t **variables)
{
    mat_t *file = Mat_CreateVer("x.mat", NULL, version < 2 ? MAT_FT_MAT5 : MAT_FT_MAT73);
    assert_non_null(file);
    for (; *variables; variables++) {
        assert_int_equal(
            Mat_VarWrite(file, *variables, version ? MAT_COMPRESSION_ZLIB : MAT_COMPRESSION_NONE),
            0);
        Mat_VarFree(*variables);
    }
    Mat_Close(file);
}
#define SAVE(version, ...) save(version, (matvar_t *[]){__VA_ARGS__, NULL})

static void assert_reads(bw_read_options options, int64_t rows, int64_t columns, int64_t bands,
                         bw_interleave order)
{
    bw_raster raster;
    succeeds(bw_raster_read("x.mat", &options, &raster, &fault));
    const bw_raster expected = bw_raster_view(counting, BW_FLOAT64, rows, columns, bands, order);
    assert_same_samples(&raster, &expected);
    bw_raster_release(&raster);
}

static void assert_asks(bw_read_options options, const char *words)
{
    bw_raster raster;
    fails_with(bw_raster_read("x.mat", &options, &raster, &fault), BW_ERROR_DATA, words);
}

TEST_CASE(a_file_holds_any_raster_and_its_metadata)
{
    assert_keeps_samples("x.mat");
    assert_keeps_metadata("x.mat");
}

TEST_CASE(the_one_cube_and_the_one_label_map_are_found)
{
    for (int version = 0; version < VERSIONS; version++) {
        SAVE(version, array("truth", 2, 3, 1, NULL), array("count", 1, 1, 1, NULL),
             array("scene", 2, 3, 4, NULL),
             Mat_VarCreate("note", MAT_C_CHAR, MAT_T_UINT8, 2, (size_t[]){2, 2}, "text", 0),
             array("wavelengths", 4, 1, 1, (double[]){0.5, 0.75, 1, 1.25}));
        assert_reads((bw_read_options){.role = BW_READ_CUBE}, 2, 3, 4, BW_COLUMN_MAJOR);
        assert_reads((bw_read_options){.role = BW_READ_LABELS}, 2, 3, 1, BW_COLUMN_MAJOR);
        bw_raster cube = read_raster("x.mat");
        assert_true(cube.metadata.wavelengths && cube.metadata.wavelengths[3] == 1250);
        bw_raster_release(&cube);
    }
}

TEST_CASE(of_several_the_user_names_one)
{
    for (int version = 0; version < VERSIONS; version++) {
        matvar_t *record = Mat_VarCreate("s", MAT_C_STRUCT, MAT_T_STRUCT, 2, (size_t[]){1, 1},
                                         (matvar_t *[]){array("dark", 1, 3, 4, NULL), NULL}, 0);
        SAVE(version, array("raw", 2, 3, 4, NULL), record, array("test", 2, 3, 1, NULL),
             array("train", 3, 2, 1, NULL));
        assert_asks(bw_read_defaults(), "--variable: raw (2 x 3 x 4), s.dark (1 x 3 x 4)");
        assert_asks((bw_read_options){.role = BW_READ_LABELS},
                    "--labels-variable: test (2 x 3), train");
        assert_asks((bw_read_options){.variable = "white"}, "no array named white");
        assert_reads((bw_read_options){.variable = "s.dark"}, 1, 3, 4, BW_COLUMN_MAJOR);
        assert_reads((bw_read_options){.role = BW_READ_LABELS, .labels_variable = "train"}, 3, 2, 1,
                     BW_COLUMN_MAJOR);
    }
}

TEST_CASE(a_matrix_of_bands_by_pixels_needs_its_shape)
{
    SAVE(0, array("V", 4, 6, 1, NULL), array("nRow", 1, 1, 1, &counting[2]),
         array("nCol", 1, 1, 1, &counting[3]));
    assert_asks(bw_read_defaults(), "--shape 2x3");
    assert_reads((bw_read_options){.variable = "V"}, 4, 6, 1, BW_COLUMN_MAJOR);
    assert_reads((bw_read_options){.shape = {2, 3}, .pixel_order = BW_PIXELS_BY_ROWS}, 2, 3, 4,
                 BW_BIP);
    SAVE(0, array("V", 6, 4, 1, NULL));
    assert_asks((bw_read_options){.role = BW_READ_CUBE}, "--shape ROWSxCOLUMNS");
    assert_reads((bw_read_options){.shape = {2, 3}}, 2, 3, 4, BW_COLUMN_MAJOR);
}

/* h5py pads the name of the class with zeros, where MATLAB ends it with one. */
TEST_CASE(a_file_from_python_reads)
{
    SAVE(2, array("count", 1, 1, 1, NULL));
    const hid_t file = H5Fopen("x.mat", H5F_ACC_RDWR, H5P_DEFAULT);
    const hid_t space = H5Screate_simple(3, (hsize_t[]){4, 3, 2}, NULL),
                scalar = H5Screate(H5S_SCALAR);
    const hid_t dataset =
        H5Dcreate2(file, "scene", H5T_STD_U16BE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    const hid_t text = H5Tcopy(H5T_C_S1);
    H5Tset_size(text, strlen("uint16"));
    H5Tset_strpad(text, H5T_STR_NULLPAD);
    const hid_t attribute =
        H5Acreate2(dataset, "MATLAB_class", text, scalar, H5P_DEFAULT, H5P_DEFAULT);
    assert_true(H5Awrite(attribute, text, "uint16") >= 0);
    assert_true(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, counting) >= 0);
    const hid_t handles[] = {attribute, text, dataset, scalar, space, file};
    for (int32_t i = 0; i < BW_COUNT(handles); i++) {
        H5Idec_ref(handles[i]);
    }
    assert_reads(bw_read_defaults(), 2, 3, 4, BW_COLUMN_MAJOR);
}

TEST_CASE(complex_and_damaged_arrays_are_refused)
{
    for (int version = 0; version < VERSIONS; version++) {
        SAVE(version, Mat_VarCreate("z", MAT_C_DOUBLE, MAT_T_DOUBLE, 3, (size_t[]){2, 3, 4},
                                    &(mat_complex_split_t){counting, counting}, MAT_F_COMPLEX));
        raster_is_refused("x.mat", BW_ERROR_FORMAT, "z holds complex data");
        SAVE(version, array("scene", 2, 3, 4, NULL));
        assert_int_equal(truncate("x.mat", (off_t)read_bytes("x.mat").count - 9), 0);
        raster_is_refused("x.mat", BW_ERROR_FORMAT, "truncated");
    }
    SAVE(1, array("scene", 2, 3, 4, NULL));
    file_bytes file = read_bytes("x.mat");
    file.bytes[file.count - 1] ^= 1;
    write_bytes("x.mat", file.bytes, file.count);
    raster_is_refused("x.mat", BW_ERROR_FORMAT, "checksum");

    enum { ROWS_OFFSET = 160 };
    const struct {
        int32_t lengths[2];
        const char *words;
    } cases[] = {{{3, 3}, "192 bytes but its lengths need 288"},
                 {{1, 3}, "need 96"},
                 {{INT32_MAX, INT32_MAX}, "its lengths need"}};
    for (int32_t i = 0; i < BW_COUNT(cases); i++) {
        SAVE(0, array("scene", 2, 3, 4, NULL));
        file = read_bytes("x.mat");
        memcpy(file.bytes + ROWS_OFFSET, cases[i].lengths, sizeof cases[i].lengths);
        write_bytes("x.mat", file.bytes, file.count);
        raster_is_refused("x.mat", BW_ERROR_FORMAT, cases[i].words);
    }
}

TEST_CASE(overlong_metadata_is_refused)
{
    size_t size[] = {1, (64 << 20) + 1};
    char *text = calloc(size[1], 1);
    SAVE(1, array("cube", 2, 3, 4, NULL),
         Mat_VarCreate("bandwise", MAT_C_CHAR, MAT_T_UTF8, 2, size, text, MAT_F_DONT_COPY_DATA));
    free(text);
    bw_raster raster;
    fails_with(bw_raster_read("x.mat", &(bw_read_options){.metadata_only = true}, &raster, &fault),
               BW_ERROR_FORMAT, "past the limit");
}

TEST_CASE(only_version_7_3_is_read_past_the_memory_limit)
{
    size_t size[] = {37, 29, 5};
    bw_raster cube = patterned_raster(BW_FLOAT32, 37, 29, 5, BW_COLUMN_MAJOR);
    for (int compressed = 0; compressed < 2; compressed++) {
        mat_t *file = Mat_CreateVer("x.mat", NULL, MAT_FT_MAT73);
        matvar_t *variable = Mat_VarCreate("x", MAT_C_SINGLE, MAT_T_SINGLE, 3, size, cube.data, 0);
        assert_int_equal(
            Mat_VarWrite(file, variable, compressed ? MAT_COMPRESSION_ZLIB : MAT_COMPRESSION_NONE),
            0);
        Mat_VarFree(variable);
        Mat_Close(file);
        assert_reads_paged("x.mat", &cube);
    }
    bw_raster paged = paged_copy(&cube, 9000), read;
    succeeds(bw_raster_write("y.mat", &paged, &fault));
    fails_with(bw_raster_read("y.mat", &(bw_read_options){.memory = 9000}, &read, &fault),
               BW_ERROR_MEMORY, "raise --memory, or save it with -v7.3");
    read = read_raster("y.mat");
    assert_same_samples(&read, &cube);
    bw_raster_release(&read);
    bw_raster_release(&paged);
    bw_raster_release(&cube);
}

int main(void)
{
    for (int32_t i = 0; i < BW_COUNT(counting); i++) {
        counting[i] = i;
    }
    const struct CMUnitTest tests[] = {
        TEST(only_version_7_3_is_read_past_the_memory_limit),
        TEST(a_file_holds_any_raster_and_its_metadata),
        TEST(the_one_cube_and_the_one_label_map_are_found),
        TEST(of_several_the_user_names_one),
        TEST(a_matrix_of_bands_by_pixels_needs_its_shape),
        TEST(a_file_from_python_reads),
        TEST(complex_and_damaged_arrays_are_refused),
        TEST(overlong_metadata_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
