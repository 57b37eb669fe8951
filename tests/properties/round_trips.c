/* Random rasters, maps and models come back from every format as they were written. */
#include "host/rasters/raster.h"
#include "src/io/formats.h"
#include "tests/properties/draw.h"

enum { CASES = 150 };

static uint64_t seed;

static void *array_of(int64_t count, size_t size)
{
    return fixture_array(&job.arena, count, size);
}

static const char *draw_name(void)
{
    static const char *const pieces[] = {"oak",
                                         "7",
                                         "\xc3\xa9",
                                         "\xe6\xa3\xae",
                                         "\xf0\x9f\x8c\xb2",
                                         "\"",
                                         "'",
                                         "\\",
                                         "<b>",
                                         "&amp;",
                                         "=",
                                         ";",
                                         ",",
                                         "{",
                                         "}",
                                         "%s",
                                         "#",
                                         "a b",
                                         "a\tb",
                                         "a\nb"};
    const char *name = "";
    for (int32_t left = draw_size(8); left > 0; left--) {
        name = bw_arena_format(&job.arena, "%s%s", name,
                               pieces[draw_between(0, BW_COUNT(pieces) - 1)]);
    }
    return name;
}

/* ENVI can't quote. */
static void assert_same_name(const char *path, const char *actual, const char *given)
{
    static const char unsafe[] = "{},\t\n", safe[] = "();  ";
    char *expected = bw_arena_format(&job.arena, "%s", given);
    for (char *at = expected; strcmp(path, "x.hdr") == 0 && (at = strpbrk(at, unsafe)); at++) {
        *at = safe[strchr(unsafe, *at) - unsafe];
    }
    assert_string_equal(actual ? actual : "no name", expected);
}

/* Or NULL. */
static double *draw_numbers(int64_t count, double scale, int32_t decades)
{
    double *numbers = draw_flag() ? new_doubles(count) : NULL;
    for (int64_t i = 0; numbers && i < count; i++) {
        numbers[i] = scale * draw_magnitude(decades);
    }
    return numbers;
}

static void assert_same_numbers(const double *actual, const double *given, int64_t count,
                                double absent)
{
    for (int64_t i = 0; i < count; i++) {
        const double found = actual ? actual[i] : absent, wanted = given ? given[i] : absent;
        if (found != wanted) {
            fail_msg("number %" PRId64 " is %.17g, not %.17g", i, found, wanted);
        }
    }
}

/* Any bits, with NaN and infinity among them, in a window of a larger array. `narrow` keeps a
 * 64-bit integer to what a double holds. */
static bw_raster draw_samples(bw_sample_type type, int32_t bands, bool narrow)
{
    const int32_t rows = draw_size(40) + 1, columns = draw_size(40) + 1;
    bw_raster raster = bw_raster_view(NULL, type, rows, columns, bands,
                                      (bw_interleave)draw_between(BW_BIP, BW_COLUMN_MAJOR));
    const int64_t words = bw_divide_up(bw_raster_bytes(&raster), sizeof(uint64_t));
    uint64_t *bits = raster.data = array_of(words, sizeof *bits);
    narrow = narrow && (type == BW_UINT64 || type == BW_INT64);
    for (int64_t i = 0; i < words; i++) {
        bits[i] = bw_random_next(&job.random) & (narrow ? UINT64_C(0xffffffff0000) : UINT64_MAX);
    }
    raster.byte_swapped = draw_flag();
    raster.rows -= draw_flag();
    raster.columns -= draw_flag();
    return raster;
}

static void describe_bands(bw_raster *cube)
{
    const char **names = array_of(cube->bands, sizeof *names);
    bool *bad = array_of(cube->bands, sizeof *bad);
    for (int64_t band = 0; band < cube->bands; band++) {
        names[band] = draw_name();
        bad[band] = draw_flag();
    }
    bw_metadata *metadata = &cube->metadata;
    metadata->no_data = bw_raster_sample(cube, 0, 0, 0);
    metadata->has_no_data = draw_flag() && isfinite(metadata->no_data);
    metadata->gains = draw_numbers(cube->bands, 1, 30);
    metadata->offsets = draw_numbers(cube->bands, -1, 30);
    metadata->wavelengths = draw_numbers(cube->bands, 1500, 1);
    metadata->bad_bands = draw_flag() ? bad : NULL;
    metadata->band_names = draw_flag() ? names : NULL;
}

static void assert_same_bands(const char *path, const bw_raster *copy, const bw_raster *cube)
{
    const bw_metadata *kept = &copy->metadata, *given = &cube->metadata;
    assert_int_equal(kept->has_no_data, given->has_no_data);
    assert_true(!given->has_no_data || bw_raster_no_data(copy) == bw_raster_no_data(cube));
    assert_same_numbers(kept->gains, given->gains, cube->bands, 1);
    assert_same_numbers(kept->offsets, given->offsets, cube->bands, 0);
    assert_same_numbers(kept->wavelengths, given->wavelengths, cube->bands, 0);
    for (int64_t band = 0; band < cube->bands; band++) {
        assert_int_equal(bw_raster_band_is_bad(copy, band), bw_raster_band_is_bad(cube, band));
        if (given->band_names) {
            assert_same_name(path, kept->band_names ? kept->band_names[band] : NULL,
                             given->band_names[band]);
        }
    }
}

/* A double would hide the last bits of a 64-bit integer. */
static uint64_t word_at(const bw_raster *raster, int64_t row, int64_t column, int64_t band)
{
    const uint64_t word =
        ((const uint64_t *)raster->data)[row * raster->row_stride + column * raster->column_stride +
                                         band * raster->band_stride];
    return raster->byte_swapped ? __builtin_bswap64(word) : word;
}

static bw_raster copy_of(const char *path, const bw_raster *raster)
{
    succeeds(bw_raster_write(path, raster, &fault));
    bw_raster copy;
    succeeds(bw_raster_read(path, &(bw_read_options){.map = draw_flag()}, &copy, &fault));
    assert_true(copy.rows == raster->rows && copy.columns == raster->columns);
    assert_int_equal(copy.bands, raster->bands);
    const bool words =
        copy.type == raster->type && (copy.type == BW_UINT64 || copy.type == BW_INT64);
    for (int64_t i = 0; i < copy.rows * copy.columns * copy.bands; i++) {
        const int64_t band = i % copy.bands, column = i / copy.bands % copy.columns;
        const int64_t row = i / copy.bands / copy.columns;
        double found = bw_raster_sample(&copy, row, column, band);
        const double wanted = bw_raster_sample(raster, row, column, band);
        /* Text has just the digits that tell one float32 from the next. */
        found = raster->type == BW_FLOAT32 || raster->type == BW_FLOAT16 ? (float)found : found;
        if (words ? word_at(&copy, row, column, band) != word_at(raster, row, column, band)
                  : found != wanted && !(isnan(found) && isnan(wanted))) {
            fail_msg("%s of %s: sample %" PRId64 " is %.17g, not %.17g", path,
                     bw_sample_type_name(raster->type), i, found, wanted);
        }
    }
    return copy;
}

static void check_cube(const char *path)
{
    const bool is_png = strcmp(path, "x.png") == 0;
    const bw_sample_type type = is_png ? (draw_flag() ? BW_UINT8 : BW_UINT16)
                                       : (bw_sample_type)draw_between(BW_UINT8, BW_FLOAT64);
    bw_raster cube = draw_samples(type, draw_size(is_png ? 4 : 30),
                                  strcmp(path, "x.csv") == 0 || strcmp(path, "x.tif") == 0);
    describe_bands(&cube);
    bw_raster copy = copy_of(path, &cube);
    if (bw_format_by_extension(path)->keeps_metadata) {
        assert_same_bands(path, &copy, &cube);
    }
    bw_raster_release(&copy);
}

static bw_class *draw_classes(int32_t count, int32_t least, int32_t most)
{
    bw_class *classes = array_of(count, sizeof *classes);
    const int64_t room = ((int64_t)most - least) / count;
    for (int32_t i = 0; i < count; i++) {
        classes[i].label = draw_between(least + i * room, least + (i + 1) * room - 1);
        classes[i].name = draw_name();
        classes[i].has_colour = true;
        for (int channel = 0; channel < 3; channel++) {
            classes[i].colour[channel] = (uint8_t)draw_between(0, UINT8_MAX);
        }
    }
    return classes;
}

static void assert_same_classes(const char *path, const bw_class *kept, const bw_class *given,
                                int32_t count)
{
    for (int32_t i = 0; i < count; i++) {
        assert_int_equal(kept[i].label, given[i].label);
        assert_memory_equal(kept[i].colour, given[i].colour, sizeof given->colour);
        assert_same_name(path, kept[i].name, given[i].name);
    }
}

static void check_map(const char *path)
{
    static const int32_t ranges[][2] = {{0, UINT8_MAX}, {0, 6000}, {INT32_MIN, INT32_MAX}};
    const int32_t *range = ranges[draw_between(0, 2)], count = draw_size(BW_MAX_CLASSES);
    const bw_class *classes = draw_classes(count, range[0], range[1]);
    bw_raster map = draw_samples(bw_label_type(range[0], range[1]), 1, false);
    map.byte_swapped = false;
    map.metadata = (bw_metadata){.has_no_data = true,
                                 .no_data = classes->label > 0 && draw_flag() ? 0 : range[1],
                                 .classes = classes,
                                 .class_count = count};
    const size_t size = bw_sample_size(map.type);
    for (int64_t at = 0; at < bw_raster_span(&map); at += (int64_t)size) {
        const int32_t pick = draw_between(0, count);
        const int32_t label = pick < count ? classes[pick].label : (int32_t)map.metadata.no_data;
        memcpy((char *)map.data + at, &label, size); /* every machine here is little-endian */
    }
    bw_raster copy = copy_of(path, &map);
    if (bw_format_by_extension(path)->keeps_metadata) {
        assert_true(copy.metadata.has_no_data && copy.metadata.no_data == map.metadata.no_data);
        assert_int_equal(copy.metadata.class_count, count);
        assert_same_classes(path, copy.metadata.classes, classes, count);
    }
    bw_raster_release(&copy);
}

static void check_format(void **state)
{
    const char *path = *state;
    const bw_format *format = bw_format_by_extension(path);
    if (format->check_writer && format->check_writer(path, &fault) != BW_OK) {
        skip();
    }
    job.random = seed;
    for (int32_t i = 0; i < CASES; i++) {
        check_cube(path);
        check_map(path);
        bw_arena_release(&job.arena);
    }
}

/* Fills each array of `model` if `copy` is NULL, and else compares the two. */
static void visit_arrays(bw_model *model, const bw_model *copy)
{
    const bw_model *other = copy ? copy : model;
    const int64_t bands = model->band_count, pairs = bw_model_pair_count(model);
    const int64_t vectors = model->vector_count;
    const struct {
        double *own, *other;
        int64_t count;
    } arrays[] = {
        {model->centre, other->centre, bands},
        {model->scale, other->scale, bands},
        {model->weights, other->weights, model->kernel == BW_SVM_LINEAR ? pairs * bands : 0},
        {model->vectors, other->vectors, vectors * bands},
        {model->coefficients, other->coefficients, vectors * (model->class_count - 1)},
        {model->rho, other->rho, pairs},
        {model->prob_a, other->prob_a, pairs},
        {model->prob_b, other->prob_b, pairs},
        {&model->level, (double *)&other->level, 1},
        {&model->cost, (double *)&other->cost, 1},
        {&model->gamma, (double *)&other->gamma, model->kernel != BW_SVM_LINEAR},
    };
    for (int32_t i = 0; i < BW_COUNT(arrays); i++) {
        for (int64_t j = 0; !copy && j < arrays[i].count; j++) {
            arrays[i].own[j] = draw_magnitude(30);
        }
        assert_same_numbers(arrays[i].other, arrays[i].own, arrays[i].count, 0);
    }
}

static bw_model *draw_model(void)
{
    bw_model *model = NULL;
    const int32_t classes = 1 + draw_size(BW_MAX_CLASSES - 1);
    succeeds(bw_model_create(classes, draw_size(30), &model, &fault));
    model->classes = draw_classes(model->class_count, INT32_MIN + 1, INT32_MAX);
    const bw_svm_kernel kernel = (bw_svm_kernel)draw_between(BW_SVM_LINEAR, BW_SVM_SIGMOID);
    if (kernel != BW_SVM_LINEAR) {
        int32_t counts[BW_MAX_CLASSES];
        for (int32_t i = 0; i < model->class_count; i++) {
            counts[i] = draw_size(5);
        }
        succeeds(bw_model_set_kernel(model, kernel, counts, &fault));
        model->degree = draw_size(BW_MAX_DEGREE);
    }
    model->cube_bands = 0;
    for (int32_t i = 0; i < model->band_count; i++) {
        model->cube_bands += draw_size(9);
        model->band_indices[i] = model->cube_bands - 1;
    }
    model->wavelengths = draw_numbers(model->band_count, 1500, 1);
    model->has_probabilities = draw_flag();
    model->filter = (bw_filter)draw_between(0, BW_FILTER_COUNT - 1);
    visit_arrays(model, NULL);
    return model;
}

TEST_CASE(models)
{
    job.random = seed;
    for (int32_t i = 0; i < CASES; i++) {
        bw_model *model = draw_model(), *copy = NULL;
        succeeds(bw_model_write("model", model, &fault));
        succeeds(bw_model_read("model", &copy, &fault));
        assert_true(copy->class_count == model->class_count && copy->kernel == model->kernel &&
                    copy->band_count == model->band_count && copy->filter == model->filter &&
                    copy->cube_bands == model->cube_bands && copy->degree == model->degree &&
                    copy->has_probabilities == model->has_probabilities);
        assert_memory_equal(copy->class_vectors, model->class_vectors, sizeof copy->class_vectors);
        assert_memory_equal(copy->band_indices, model->band_indices,
                            model->band_count * sizeof(int32_t));
        assert_same_classes("model", copy->classes, model->classes, model->class_count);
        assert_same_numbers(copy->wavelengths, model->wavelengths, model->band_count, 0);
        visit_arrays(model, copy);
        bw_model_destroy(model);
        bw_model_destroy(copy);
        bw_arena_release(&job.arena);
    }
}

#define FORMAT(path)                                                                               \
    {                                                                                              \
        path, check_format, enter_folder, leave_folder, path                                       \
    }

int main(int argc, char **argv)
{
    seed = take_seed(argc, argv);
    const struct CMUnitTest tests[] = {FORMAT("x.npy"), FORMAT("x.hdr"), FORMAT("x.png"),
                                       FORMAT("x.csv"), FORMAT("x.tif"), FORMAT("x.mat"),
                                       TEST(models)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
