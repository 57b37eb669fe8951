/* Classifies one cube: classify CUBE MODEL MAP */
#include <bandwise/bandwise.h>

#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 4) {
        fprintf(stderr, "usage: %s CUBE MODEL MAP\n", argv[0]);
        return 2;
    }
    bw_error error;
    bw_raster cube = {0};
    bw_model *model = NULL;
    bw_context *context = NULL;
    bw_classification result = {0};

    const bool failed = bw_raster_read(argv[1], NULL, &cube, &error) ||
                        bw_model_read(argv[2], &model, &error) ||
                        bw_context_create(NULL, &context, &error) ||
                        bw_classify(context, model, &cube, NULL, &result, &error) ||
                        bw_raster_write(argv[3], &result.map, &error);
    if (failed) {
        fprintf(stderr, "%s\n", error.message);
    }

    bw_classification_release(&result);
    bw_context_destroy(context);
    bw_model_destroy(model);
    bw_raster_release(&cube);
    return failed;
}
