/* Terrain models in safetensors files. */
#include "src/models/terrain.h"
#include "tests/io/support.h"
#include "tests/source_file.h"

#include <math.h>

static bw_terrain_model *sample_model(void)
{
    bw_terrain_model *model = NULL;
    succeeds(bw_terrain_model_create(&(bw_terrain_sizes){4, 1, 2, 3, 2}, 7, &model, &fault));
    model->targets = BW_TERRAIN_PRESENT;
    model->classes[0] = (bw_class){-3, "caf\xc3\xa9", true, {1, 2, 255}};
    model->centre[3] = 100.5F;
    model->scale[2] = 0.25F;
    model->thresholds[1] = -0.75F;
    for (int32_t i = 0; i < BW_TERRAIN_LAYERS; i++) {
        model->layers[i].biases[0] = (float)i + 1;
    }
    return model;
}

static void assert_file_holds_the_sample(const char *path)
{
    bw_terrain_model *expected = sample_model(), *actual = NULL;
    succeeds(bw_terrain_model_read(path, &actual, &fault));
    assert_memory_equal(&actual->sizes, &expected->sizes, sizeof actual->sizes);
    assert_int_equal(actual->targets, BW_TERRAIN_PRESENT);
    assert_true(actual->classes[0].label == -3 && actual->classes[0].colour[2] == 255);
    assert_string_equal(actual->classes[0].name, expected->classes[0].name);
    assert_true(actual->centre[3] == 100.5F && actual->scale[2] == 0.25F);
    assert_true(actual->thresholds[1] == -0.75F);
    for (int32_t i = 0; i < BW_TERRAIN_LAYERS; i++) {
        const bw_terrain_layer *layer = &expected->layers[i];
        assert_memory_equal(actual->layers[i].weights, layer->weights,
                            layer->outputs * bw_terrain_fan_in(layer) * sizeof(float));
        assert_memory_equal(actual->layers[i].biases, layer->biases,
                            layer->outputs * sizeof(float));
    }
    bw_terrain_model_destroy(actual);
    bw_terrain_model_destroy(expected);
}

TEST_CASE(every_field_survives_and_a_stored_version_1_model_opens)
{
    bw_terrain_model *model = sample_model();
    succeeds(bw_terrain_model_write("model", model, &fault));
    bw_terrain_model_destroy(model);
    assert_file_holds_the_sample("model");
    assert_file_holds_the_sample(SOURCE_FILE("tests/io/terrain-version-1.safetensors"));
}

TEST_CASE(newer_foreign_and_damaged_models_are_refused)
{
    static const char *const faults[][3] = {
        {"version\":\"1", "version\":\"2", "format version 2"},
        {"\"terrain\"", "\"rbf-svm\"", "where a terrain model is needed"},
        {"present", "presage", "'targets'"},
        {"\\\"label\\\":-3", "\\\"label\\\":33", "ascending"},
        {"[1,100]", "[1,101]", "'first.weight' has the wrong"},
        {"\"centre\"", "\"center\"", "3 to 4 channels, not 0"},
    };
    bw_terrain_model *model = sample_model(), *read = NULL;
    for (int32_t i = 0; i < BW_COUNT(faults); i++) {
        succeeds(bw_terrain_model_write("model", model, &fault));
        patch_file("model", faults[i][0], faults[i][1]);
        assert_int_not_equal(bw_terrain_model_read("model", &read, &fault), BW_OK);
        assert_contains(fault.message, faults[i][2]);
        assert_null(read);
    }
    model->thresholds[0] = 1;
    fails_with(bw_terrain_model_write("model", model, &fault), BW_ERROR_DATA, "threshold");
    model->layers[2].weights[5] = NAN;
    fails_with(bw_terrain_model_write("model", model, &fault), BW_ERROR_DATA, "NaN");
    bw_terrain_model_destroy(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_field_survives_and_a_stored_version_1_model_opens),
        TEST(newer_foreign_and_damaged_models_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
