/* An autoencoder's codes, clusters and files. */
#include "host/rasters/raster.h"
#include "tests/jobs/autoencoder.h"
#include "tests/source_file.h"

/* The result lasts until the end of the test. */
static bw_status code(const bw_autoencoder *model, bw_coding coding, const bw_raster *input,
                      bw_raster *result, bw_coding_facts *facts)
{
    bw_coder *coder = NULL;
    *result = (bw_raster){0};
    *facts = (bw_coding_facts){0};
    BW_TRY(bw_coder_create(job.context, model, coding, input, &coder, &fault));
    succeeds(bw_coder_result(coder, input, NULL, result, &fault));
    bw_arena_merge(&job.arena, &result->owned);
    const bw_status status = bw_coder_run(coder, input, result, &fault);
    *facts = *bw_coder_latest_facts(coder);
    bw_coder_destroy(coder);
    return status;
}

static void assert_coded(const bw_autoencoder *model, const scene *made, const bw_raster *codes,
                         const bw_raster *restored)
{
    reference wide = reference_of(model, made);
    const int64_t bands = model->sizes.bands, columns = made->raster.columns;
    double *outputs = new_doubles(wide.count * bands),
           *inner = new_doubles(wide.count * codes->bands);
    oracle_stack_outputs(&wide.stack, wide.parameters, wide.spectra, wide.count, outputs);
    wide.stack.layers = 2;
    oracle_stack_outputs(&wide.stack, wide.parameters, wide.spectra, wide.count, inner);
    for (int64_t pixel = 0; pixel < made->pixels.count; pixel++) {
        const bool valid = oracle_is_valid(&made->pixels, pixel);
        for (int64_t neuron = 0; neuron < codes->bands; neuron++) {
            const double stored = bw_raster_sample(codes, pixel / columns, pixel % columns, neuron);
            assert_true(valid ? fabs(stored - 65535 * *inner++) < 1.1 : stored == 0);
        }
        for (int64_t band = 0; band < restored->bands; band++) {
            const double value = bw_raster_sample(restored, pixel / columns, pixel % columns, band);
            const double scaled = (value - model->low) / (model->high - model->low);
            const bool bad = made->raster.metadata.bad_bands[band];
            assert_true(valid && !bad ? fabs(scaled - *outputs++) < 1e-4 : isnan(value));
            assert_int_equal(restored->metadata.bad_bands[band], bad);
        }
    }
}

static void check_round_trip(scene_shape shape)
{
    scene made = scene_create(&shape, &job.random, &job.arena);
    made.raster.metadata.wavelengths = new_doubles(shape.bands);
    made.raster.metadata.georeference.map_info = "UTM";
    bw_autoencoder_options options = options_of(BW_OPTIMIZER_ADAM, 20);
    options.hidden = 9;
    const bw_autoencoder *model = train(&made.raster, options)->model;
    bw_raster plain, codes, restored;
    bw_coding_facts facts;
    succeeds(code(model, BW_ENCODE, &made.raster, &plain, &facts));
    assert_true(isnan(facts.error));
    succeeds(code(model, BW_ENCODE_WITH_ERROR, &made.raster, &codes, &facts));
    assert_memory_equal(plain.data, codes.data, (size_t)(made.pixels.count * codes.bands * 2));
    const reference wide = reference_of(model, &made);
    assert_int_equal(facts.valid_pixels, wide.count);
    assert_close("the error", facts.error, error_of(&wide, NULL), 1e-4);
    assert_close("the ratio", facts.ratio, shape.bands * 4 / 20.0, 1e-12);
    succeeds(code(model, BW_DECODE, &codes, &restored, &facts));
    assert_coded(model, &made, &codes, &restored);
    assert_non_null(restored.metadata.wavelengths);
    assert_string_equal(restored.metadata.georeference.map_info, "UTM");
}

TEST_CASE(codes_and_restored_cubes_match_float64)
{
    const unsigned traits = HOLES | SUBSET | GAINS;
    check_round_trip((scene_shape){61, 59, 300, BW_FLOAT32, BW_COLUMN_MAJOR, traits});
    use_variants(NULL, true);
    check_round_trip((scene_shape){ROWS, COLUMNS, BANDS, BW_FLOAT32, BW_BIP, traits});
}

TEST_CASE(codes_decode_alike_as_floats_without_their_gain_and_no_data)
{
    const scene made = make_scene(ROWS, COLUMNS, BANDS, HOLES | SUBSET);
    const bw_autoencoder *model = train(&made.raster, options_of(BW_OPTIMIZER_ADAM, 20))->model;
    bw_raster codes, restored;
    bw_coding_facts facts;
    succeeds(code(model, BW_ENCODE, &made.raster, &codes, &facts));
    float *values = fixture_array(&job.arena, PIXELS * codes.bands, sizeof *values);
    bw_raster floats = bw_raster_view(values, BW_FLOAT32, ROWS, COLUMNS, codes.bands, BW_BSQ);
    static const float factors[] = {1, 1.0F / 65535, -1, 1000};
    for (int32_t i = 0; i < BW_COUNT(factors); i++) {
        for (int64_t at = 0; at < PIXELS * codes.bands; at++) {
            values[at] = factors[i] * (float)((const uint16_t *)codes.data)[at];
        }
        if (i < 2) {
            succeeds(code(model, BW_DECODE, &floats, &restored, &facts));
            assert_coded(model, &made, &codes, &restored);
        } else {
            fails_with(code(model, BW_DECODE, &floats, &restored, &facts), BW_ERROR_DATA,
                       "no code");
        }
    }
    floats.type = BW_UINT8;
    fails_with(code(model, BW_DECODE, &floats, &restored, &facts), BW_ERROR_DATA, "too narrow");
}

TEST_CASE(pixels_that_share_their_samples_get_the_codes_of_a_copy)
{
    const scene made = make_scene(ROWS, COLUMNS, BANDS, 0);
    const bw_autoencoder *model = train(&made.raster, options_of(BW_OPTIMIZER_ADAM, 1))->model;
    for (int64_t stride = 0; stride < 6; stride++) {
        bw_raster shared = made.raster, copy = made.raster, codes, expected;
        shared.column_stride = stride;
        float *value = copy.data = new_doubles(made.pixels.count * BANDS);
        for (int64_t pixel = 0; pixel < made.pixels.count; pixel++) {
            for (int32_t band = 0; band < BANDS; band++) {
                *value++ = (float)bw_raster_sample(&shared, pixel / COLUMNS, pixel % COLUMNS, band);
            }
        }
        bw_coding_facts facts;
        succeeds(code(model, BW_ENCODE, &shared, &codes, &facts));
        succeeds(code(model, BW_ENCODE, &copy, &expected, &facts));
        assert_memory_equal(codes.data, expected.data, (size_t)bw_raster_bytes(&codes));
    }
}

TEST_CASE(a_plan_follows_a_model_that_changes_between_runs)
{
    const scene made = make_scene(ROWS, COLUMNS, BANDS, SUBSET);
    const bw_autoencoder *model = train(&made.raster, options_of(BW_OPTIMIZER_ADAM, 1))->model;
    bw_coder *encoder = NULL, *decoder = NULL;
    bw_raster codes, restored;
    succeeds(bw_coder_create(job.context, model, BW_ENCODE, &made.raster, &encoder, &fault));
    succeeds(bw_coder_result(encoder, &made.raster, NULL, &codes, &fault));
    succeeds(bw_coder_create(job.context, model, BW_DECODE, &codes, &decoder, &fault));
    succeeds(bw_coder_result(decoder, &codes, NULL, &restored, &fault));
    for (int32_t layer = 0; layer < BW_AUTOENCODER_LAYERS; layer++) {
        (layer % 2 ? model->layers[layer].biases : model->layers[layer].weights)[1] += 0.5F;
        succeeds(bw_coder_run(encoder, &made.raster, &codes, &fault));
        fails_with(bw_coder_run(decoder, &codes, &restored, &fault), BW_ERROR_DATA, "another");
        bw_raster nameless = codes;
        nameless.metadata.band_names = NULL;
        succeeds(bw_coder_run(decoder, &nameless, &restored, &fault));
        assert_coded(model, &made, &codes, &restored);
    }
    bw_raster_release(&restored);
    bw_raster_release(&codes);
    bw_coder_destroy(decoder);
    bw_coder_destroy(encoder);
}

TEST_CASE(argmax_takes_the_largest_neuron_and_leaves_no_cluster_empty)
{
    const scene made = make_scene(ROWS, COLUMNS, BANDS, HOLES);
    bw_cluster_options options = bw_cluster_defaults();
    options.method = BW_CLUSTER_AUTOENCODER;
    options.assign = BW_ASSIGN_ARGMAX;
    options.model = train(&made.raster, options_of(BW_OPTIMIZER_ADAM, 20))->model;
    options.clusters = 10;
    const clustering found = cluster(&made.raster, &options);
    bw_raster codes;
    bw_coding_facts facts;
    succeeds(code(options.model, BW_ENCODE, &made.raster, &codes, &facts));
    const double *planes = planes_of(&codes);
    int32_t label_of[10] = {0}, sizes[11] = {0};
    for (int32_t pixel = 0; pixel < PIXELS; pixel++) {
        int32_t largest = 0;
        for (int32_t i = 0; i < 10; i++) {
            largest = planes[i * PIXELS + pixel] > planes[largest * PIXELS + pixel] ? i : largest;
        }
        const int32_t label = found.labels[pixel];
        assert_int_equal(label > 0, oracle_is_valid(&made.pixels, pixel));
        assert_true(label == 0 || label_of[largest] == 0 || label_of[largest] == label);
        label_of[largest] = label ? label : label_of[largest];
        sizes[label]++;
    }
    int32_t used = 0;
    for (int32_t i = 0; i < 10; i++) {
        assert_true(label_of[i] == 0 || label_of[i] == ++used);
        assert_true(i >= found.fit.clusters || found.fit.sizes[i] == sizes[i + 1]);
    }
    assert_true(used > 1 && used == found.fit.clusters);
}

static double entropy(const double *counts, int32_t size, double total)
{
    double sum = 0;
    for (int32_t i = 0; i < size; i++) {
        sum -= counts[i] > 0 ? counts[i] / total * log(counts[i] / total) : 0;
    }
    return sum;
}

TEST_CASE(the_sample_scene_reaches_its_error_and_its_mutual_information)
{
    enum { LABELS = 17 };
    bw_raster cube, truth;
    succeeds(bw_raster_read(SOURCE_FILE("models/indian-pines/cube.npy"), NULL, &cube, &fault));
    succeeds(bw_raster_read(SOURCE_FILE("models/indian-pines/labels.npy"), NULL, &truth, &fault));
    bw_cluster_options options = bw_cluster_defaults();
    options.method = BW_CLUSTER_AUTOENCODER;
    options.clusters = 16;
    options.with_coding_error = true;
    const clustering found = cluster(&cube, &options);
    const double *labels = planes_of(&truth);
    double joint[LABELS * LABELS] = {0}, ours[LABELS] = {0}, theirs[LABELS] = {0}, total = 0;
    for (int64_t pixel = 0; pixel < cube.rows * cube.columns; pixel++) {
        const int32_t label = (int32_t)labels[pixel], labelled = label > 0;
        joint[label * LABELS + found.labels[pixel]] += labelled;
        ours[found.labels[pixel]] += labelled;
        theirs[label] += labelled;
        total += labelled;
    }
    const double both = entropy(ours, LABELS, total) + entropy(theirs, LABELS, total);
    assert_at_most("the error", found.fit.coding_error, 2e-4);
    assert_at_most("0.43 against the NMI", 0.43,
                   2 - 2 * entropy(joint, LABELS * LABELS, total) / both);
    bw_raster_release(&truth);
    bw_raster_release(&cube);
}

TEST_CASE(other_cubes_and_other_models_codes_are_refused)
{
    const scene made = make_scene(ROWS, COLUMNS, BANDS, 0);
    const bw_autoencoder *model = train(&made.raster, options_of(BW_OPTIMIZER_ADAM, 1))->model;
    const bw_autoencoder *other = train(&made.raster, options_of(BW_OPTIMIZER_ADAM, 2))->model;
    bw_raster cube = made.raster, codes, result;
    bw_coding_facts facts;
    succeeds(code(model, BW_ENCODE, &cube, &codes, &facts));
    fails_with(code(other, BW_DECODE, &codes, &result, &facts), BW_ERROR_DATA, "another model");
    fails_with(code(model, BW_ENCODE_WITH_ERROR + 1, &codes, &result, &facts), BW_ERROR_ARGUMENT,
               "coding is unknown");
    const float weight = model->layers[3].weights[0];
    model->layers[3].weights[0] = 0;
    fails_with(code(model, BW_DECODE, &codes, &result, &facts), BW_ERROR_DATA, "damaged");
    model->layers[3].weights[0] = weight;
    const char **names = bw_arena_copy(&job.arena, codes.metadata.band_names, 10, sizeof *names);
    names[1] = names[2];
    codes.metadata.band_names = names;
    fails_with(code(model, BW_DECODE, &codes, &result, &facts), BW_ERROR_DATA, "band 2 is");
    fails_with(code(model, BW_DECODE, &cube, &result, &facts), BW_ERROR_DATA, "codes of 10");
    fails_with(code(model, BW_ENCODE, &codes, &result, &facts), BW_ERROR_DATA, "cubes of 21");
    double *gains = new_doubles(BANDS);
    for (int32_t band = 0; band < BANDS; band++) {
        gains[band] = 1e4;
    }
    cube.metadata.gains = gains;
    fails_with(code(model, BW_ENCODE, &cube, &result, &facts), BW_ERROR_DATA, "same units");
    cube.metadata = (bw_metadata){.bad_bands = (const bool[BANDS]){[3] = true}};
    fails_with(code(model, BW_ENCODE, &cube, &result, &facts), BW_ERROR_DATA, "band 4 is marked");
    ((float *)made.raster.data)[0] = 1e30F;
    fails_with(code(model, BW_ENCODE, &made.raster, &result, &facts), BW_ERROR_DATA, "too large");
    cube = make_scene(ROWS, COLUMNS, BANDS, EMPTY).raster;
    fails_with(code(model, BW_ENCODE, &cube, &result, &facts), BW_ERROR_DATA, "no pixel");
}

TEST_CASE(a_stored_model_opens_and_damaged_ones_are_refused)
{
    static const char *const faults[][3] = {
        {"version\":\"1", "version\":\"2", "format version 2"},
        {"\"autoencoder\"", "\"autoencoded\"", "where an autoencoder is needed"},
        {"\"cube_bands\":\"2", "\"cube_bands\":\"1", "2 of 1 bands"},
        {"\"high\":\"9", "\"high\":\"0", "range of values"},
        {"resume.record", "resume.reword", "'resume.record' is missing"},
    };
    bw_autoencoder *read = NULL;
    const bw_autoencoder *stored =
        read_model(SOURCE_FILE("tests/io/autoencoder-version-1.safetensors"));
    assert_true(stored->low == 1 && stored->high == 9 && stored->iterations == 5);
    assert_true(stored->sizes.code == 1 && stored->checkpoint);
    static const char *const names[] = {"code 1 of autoencoder 1fde71eacac2b4d6",
                                        "code 1 of autoencoder 1fde71ea"};
    for (int32_t i = 0; i < BW_COUNT(names); i++) {
        bw_raster codes = bw_raster_view(&(uint16_t){7}, BW_UINT16, 1, 1, 1, BW_BSQ), restored;
        codes.metadata.band_names = names + i;
        succeeds(code(stored, BW_DECODE, &codes, &restored, &(bw_coding_facts){0}));
    }
    for (int32_t i = 0; i < BW_COUNT(faults); i++) {
        succeeds(bw_autoencoder_write("model", stored, &fault));
        patch_file("model", faults[i][0], faults[i][1]);
        assert_int_not_equal(bw_autoencoder_read("model", &read, &fault), BW_OK);
        assert_non_null(strstr(fault.message, faults[i][2]));
    }
    stored->layers[1].biases[0] = NAN;
    fails_with(bw_autoencoder_write("model", stored, &fault), BW_ERROR_DATA, "not finite");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        JOB_TEST(codes_and_restored_cubes_match_float64),
        JOB_TEST(codes_decode_alike_as_floats_without_their_gain_and_no_data),
        JOB_TEST(pixels_that_share_their_samples_get_the_codes_of_a_copy),
        JOB_TEST(a_plan_follows_a_model_that_changes_between_runs),
        JOB_TEST(argmax_takes_the_largest_neuron_and_leaves_no_cluster_empty),
        JOB_TEST(the_sample_scene_reaches_its_error_and_its_mutual_information),
        JOB_TEST(other_cubes_and_other_models_codes_are_refused),
        JOB_TEST(a_stored_model_opens_and_damaged_ones_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
