/* A safetensors header and its data, as an SVM, an autoencoder or a terrain model. */
#include "tests/fuzz/uses.h"

#include <bandwise/autoencoder.h>
#include <bandwise/terrain.h>

#define PATH "sample.safetensors"

/* A kernel SVM has room for a weight for each pair of classes and band, which its file lacks. */
const size_t expansion = 512;

static bool use_autoencoder(void)
{
    bw_autoencoder *model = NULL, *copy = NULL;
    if (!accepted(bw_autoencoder_read(PATH, &model, &fault))) {
        assert_null(model);
        return false;
    }
    check_metadata(&model->metadata, model->sizes.cube_bands);
    succeeds(bw_autoencoder_write("copy", model, &fault));
    succeeds(bw_autoencoder_read("copy", &copy, &fault));
    assert_memory_equal(&copy->sizes, &model->sizes, sizeof model->sizes);
    assert_true(copy->low == model->low && copy->iterations == model->iterations);
    succeeds(bw_autoencoder_write("again", copy, &fault));
    assert_same_files("copy", "again");
    bw_autoencoder_destroy(copy);
    bw_autoencoder_destroy(model);
    return true;
}

static bool use_terrain_model(void)
{
    bw_terrain_model *model = NULL, *copy = NULL;
    if (!accepted(bw_terrain_model_read(PATH, &model, &fault))) {
        assert_null(model);
        return false;
    }
    check_metadata(&(bw_metadata){.classes = model->classes, .class_count = model->sizes.classes},
                   1);
    succeeds(bw_terrain_model_write("copy", model, &fault));
    succeeds(bw_terrain_model_read("copy", &copy, &fault));
    assert_memory_equal(&copy->sizes, &model->sizes, sizeof model->sizes);
    assert_true(copy->targets == model->targets && copy->kept_count == model->kept_count);
    succeeds(bw_terrain_model_write("again", copy, &fault));
    assert_same_files("copy", "again");
    bw_terrain_model_destroy(copy);
    bw_terrain_model_destroy(model);
    return true;
}

static void put_model(part header, part data)
{
    const int64_t length =
        option("length") ? option_number("length", INT32_MAX) : (int64_t)header.size;
    char *head = malloc(sizeof length + header.size);
    assert_non_null(head);
    if (head) {
        memcpy(mempcpy(head, &length, sizeof length), header.bytes, header.size);
        put_headed_file(PATH, (part){head, sizeof length + header.size}, data,
                        (size_t)option_number("size", 1 << 17));
    }
    free(head);
}

bool try_parts(const part parts[MOST_PARTS])
{
    put_model(parts[0], parts[1]);
    bw_file_kind kind = BW_FILE_MODEL;
    const char *format = NULL;
    if (option("identify") && !accepted(bw_file_identify(PATH, &kind, &format, &fault))) {
        return false;
    }
    return read_as("autoencoder") || kind == BW_FILE_AUTOENCODER ? use_autoencoder()
           : read_as("terrain") || kind == BW_FILE_TERRAIN_MODEL ? use_terrain_model()
                                                                 : use_model(PATH);
}
