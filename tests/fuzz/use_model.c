#include "host/text.h"
#include "tests/fuzz/uses.h"

/* A sparse file may stand for more, which would only slow the search. */
enum { MOST_COPIED_VALUES = 1 << 14 };

static void check_copy(const bw_model *model)
{
    bw_model *copy = NULL;
    succeeds(bw_model_write("copy", model, &fault));
    succeeds(bw_model_read("copy", &copy, &fault));
    assert_true(copy->kernel == model->kernel && copy->band_count == model->band_count &&
                copy->class_count == model->class_count && copy->gamma == model->gamma &&
                copy->vector_count == model->vector_count && copy->level == model->level);
    assert_memory_equal(copy->rho, model->rho, bw_model_pair_count(model) * sizeof(double));
    for (int32_t i = 0; i < model->class_count; i++) {
        assert_int_equal(copy->classes[i].label, model->classes[i].label);
        assert_true(bw_same_text(copy->classes[i].name, model->classes[i].name));
    }
    succeeds(bw_model_write("again", copy, &fault));
    assert_same_files("copy", "again");
    bw_model_destroy(copy);
}

bool use_model(const char *path)
{
    bw_model *model = NULL;
    if (!accepted(bw_model_read(path, &model, &fault))) {
        assert_null(model);
        return false;
    }
    succeeds(bw_model_check(model, &fault));
    check_metadata(&(bw_metadata){.preprocessing = model->preprocessing}, model->cube_bands);
    const int64_t rows = bw_max(bw_model_pair_count(model), model->vector_count);
    if (rows * model->band_count <= MOST_COPIED_VALUES) {
        check_copy(model);
    }
    bw_model_destroy(model);
    return true;
}
