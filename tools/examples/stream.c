/* Classifies frames as a camera delivers them: one plan, and nothing allocated for each frame.
 *
 *     stream MODEL CUBE FRAMES
 *
 * The camera here is a stand-in, which fills a ring of buffers with copies of a cube from a file.
 */
#include <bandwise/bandwise.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RING = 2 };

typedef struct stream {
    bw_model *model;
    bw_raster scene;
    bw_context *context;
    bw_host_memory ring[RING];
    bw_classifier *classifier;
    bw_classification result;
} stream;

static size_t frame_bytes(const bw_raster *frame)
{
    return (size_t)(frame->rows * frame->columns * frame->bands) * bw_sample_size(frame->type);
}

/* Everything that is slow happens here, once. */
static bw_status open_stream(stream *self, const char *model_path, const char *cube_path,
                             bw_error *error)
{
    bw_status status = bw_model_read(model_path, &self->model, error);
    if (status == BW_OK) {
        status = bw_raster_read(cube_path, NULL, &self->scene, error);
    }
    if (status == BW_OK) {
        status = bw_context_create(NULL, &self->context, error);
    }
    /* Any memory would do, but a GPU copies from this the fastest. */
    for (int i = 0; status == BW_OK && i < RING; i++) {
        status =
            bw_host_memory_create(self->context, frame_bytes(&self->scene), &self->ring[i], error);
    }
    if (status == BW_OK) {
        status = bw_classifier_create(self->context, self->model, &self->scene, NULL,
                                      &self->classifier, error);
    }
    if (status == BW_OK) {
        status = bw_classification_create(self->classifier, &self->scene, &self->result, error);
    }
    return status;
}

/* A real camera's driver would fill the buffer, and bw_raster_view() describe it. */
static bw_raster next_frame(const stream *self, long number)
{
    bw_raster frame = self->scene;
    frame.data = memcpy(self->ring[number % RING].data, self->scene.data, frame_bytes(&frame));
    return frame;
}

static bw_status classify_frames(stream *self, long count, bw_error *error)
{
    const bw_raster *map = &self->result.map;
    for (long number = 0; number < count; number++) {
        const bw_raster frame = next_frame(self, number);
        const bw_status status = bw_classifier_run(self->classifier, &frame, &self->result, error);
        if (status != BW_OK) {
            return status;
        }
        printf("frame %ld: the middle pixel has class %g\n", number,
               bw_raster_sample(map, map->rows / 2, map->columns / 2, 0));
    }
    bw_report report;
    bw_context_report(self->context, &report);
    printf("%.2f ms a frame on %s\n", 1000 * report.seconds, report.device.name);
    return BW_OK;
}

static void close_stream(stream *self)
{
    bw_classification_release(&self->result);
    bw_classifier_destroy(self->classifier);
    for (int i = 0; i < RING; i++) {
        bw_host_memory_release(self->context, &self->ring[i]);
    }
    bw_context_destroy(self->context);
    bw_raster_release(&self->scene);
    bw_model_destroy(self->model);
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: stream MODEL CUBE FRAMES\n", stderr);
        return 2;
    }
    stream self = {0};
    bw_error error;
    bw_status status = open_stream(&self, argv[1], argv[2], &error);
    if (status == BW_OK) {
        status = classify_frames(&self, strtol(argv[3], NULL, 10), &error);
    }
    if (status != BW_OK) {
        fprintf(stderr, "stream: %s\n", error.message);
    }
    close_stream(&self);
    return status == BW_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
