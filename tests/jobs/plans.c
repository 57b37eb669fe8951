/* A plan from frame to frame: the same bytes, nothing new made, and no harm from cancellation. */
#include "host/context.h"
#include "tests/jobs/support.h"

#include <bandwise/faces.h>
#include <bandwise/terrain_maps.h>

enum { ROWS = 101, COLUMNS = 97, BANDS = 40 };

/* Calls by the library, to the C library and to the back end, that make something. */
static int64_t creations;
static const bw_backend *real;

/* The linker sends the library's calls of NAME to __wrap_NAME. */
#define COUNT_CALLS(type, name, parameters, arguments)                                             \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters                                                                  \
    {                                                                                              \
        creations++;                                                                               \
        return __real_##name arguments;                                                            \
    }

COUNT_CALLS(void *, malloc, (size_t size), (size))
COUNT_CALLS(void *, calloc, (size_t count, size_t size), (count, size))
COUNT_CALLS(void *, realloc, (void *block, size_t size), (block, size))
COUNT_CALLS(int, posix_memalign, (void **block, size_t unit, size_t size), (block, unit, size))

static bw_status count_buffer(bw_device *device, size_t size, bw_buffer **buffer, bw_error *error)
{
    creations++;
    return real->buffer_create(device, size, buffer, error);
}

static bw_status count_event(bw_device *device, bw_event **event, bw_error *error)
{
    creations++;
    return real->event_create(device, event, error);
}

static void count_device_creations(void)
{
    static bw_backend counting;
    real = job.context->backend;
    counting = *real;
    counting.buffer_create = count_buffer;
    counting.event_create = count_event;
    job.context->backend = &counting;
}

/* Includes the programs that were compiled or loaded. */
static int64_t things_made(void)
{
    bw_report report;
    bw_context_report(job.context, &report);
    return creations + report.programs_compiled + report.programs_from_cache;
}

typedef struct rig {
    scene plain, glinting; /* the second takes the guide's longer way */
    bw_model *model;
    bw_classify_options options;
    bw_classifier *classifier;
    bw_classification result;
} rig;

static rig open_rig(bw_classify_options options)
{
    rig open = {.plain = make_scene(ROWS, COLUMNS, BANDS, 0),
                .glinting = make_scene(ROWS, COLUMNS, BANDS, HOLES),
                .options = options};
    add_glint(&open.glinting, 500, 1000);
    open.model = make_model(&open.plain, 4);
    succeeds(bw_classifier_create(job.context, open.model, &open.plain.raster, &open.options,
                                  &open.classifier, &fault));
    succeeds(bw_classification_create(open.classifier, &open.plain.raster, &open.result, &fault));
    return open;
}

static void close_rig(rig *open)
{
    bw_classification_release(&open->result);
    bw_classifier_destroy(open->classifier);
}

static bw_status run_frame(const rig *open, const scene *frame)
{
    return bw_classifier_run(open->classifier, &frame->raster, &open->result, &fault);
}

static void assert_same_bytes(const bw_classification *actual, const bw_classification *expected)
{
    const bw_raster *pairs[][2] = {{&actual->map, &expected->map},
                                   {&actual->probabilities, &expected->probabilities},
                                   {&actual->guide, &expected->guide},
                                   {&actual->density, &expected->density}};
    for (int32_t i = 0; i < BW_COUNT(pairs); i++) {
        if (!pairs[i][1]->data) {
            continue;
        }
        const size_t samples = (size_t)(pairs[i][1]->bands * ROWS * COLUMNS);
        assert_int_equal(memcmp(pairs[i][0]->data, pairs[i][1]->data,
                                samples * bw_sample_size(pairs[i][1]->type)),
                         0);
    }
}

static void check_frames_with(bw_classify_options options)
{
    rig open = open_rig(options);
    const scene *frames[] = {&open.plain, &open.glinting, &open.plain};
    for (int32_t i = 0; i < BW_COUNT(frames); i++) {
        const int64_t before = things_made();
        succeeds(run_frame(&open, frames[i]));
        assert_int_equal(things_made(), before);
        const bw_classification fresh = classify(open.model, &frames[i]->raster, &open.options);
        assert_true(things_made() > before);
        assert_same_bytes(&open.result, &fresh);
    }
    close_rig(&open);
}

static void check_frames(bw_filter filter, bw_pca_method method)
{
    bw_classify_options options = options_for(filter);
    options.pca = method;
    check_frames_with(options);
}

TEST_CASE(a_frame_makes_nothing_and_gives_the_bytes_of_a_new_plan)
{
    count_device_creations();
    for (bw_pca_method method = BW_PCA_AUTO; method <= BW_PCA_NIPALS; method++) {
        check_frames(BW_FILTER_KNN, method);
    }
    check_frames(BW_FILTER_GAUSSIAN, BW_PCA_AUTO);
    check_frames(BW_FILTER_NONE, BW_PCA_AUTO);
}

TEST_CASE(so_does_a_frame_on_a_posed_tx1)
{
    use_variants(NULL, true);
    count_device_creations();
    check_frames(BW_FILTER_KNN, BW_PCA_AUTO);
    check_frames(BW_FILTER_GAUSSIAN, BW_PCA_AUTO);
}

TEST_CASE(a_frame_of_faces_makes_nothing_and_another_size_compiles_nothing)
{
    count_device_creations();
    bw_raster image = patterned_raster(BW_UINT8, 61, 83, 3, BW_BIP);
    bw_face_detector *detector = NULL;
    bw_face_list found;
    succeeds(bw_face_detector_create(job.context, NULL, NULL, &detector, &fault));
    const int64_t programs = things_made() - creations;
    for (int size = 0; size < 2; size++, image.rows /= 2, image.bands = 1) {
        succeeds(bw_face_detector_run(detector, &image, &found, &fault));
        const int64_t before = creations;
        succeeds(bw_face_detector_run(detector, &image, &found, &fault));
        assert_int_equal(things_made(), before + programs);
    }
    bw_face_detector_destroy(detector);
    bw_raster_release(&image);
}

TEST_CASE(a_frame_that_trains_an_autoencoder_makes_nothing)
{
    count_device_creations();
    const scene frame = make_scene(ROWS, COLUMNS, BANDS, HOLES);
    bw_autoencoder_options training = bw_autoencoder_defaults();
    training.iterations = 20;
    bw_cluster_options options = bw_cluster_defaults();
    options.method = BW_CLUSTER_AUTOENCODER;
    options.training = &training;
    bw_clusterer *plan = NULL;
    succeeds(bw_clusterer_create(job.context, &frame.raster, &options, &plan, &fault));
    const int64_t before = things_made();
    succeeds(bw_clusterer_run(plan, &frame.raster, NULL, &fault));
    assert_int_equal(things_made(), before);
    bw_clusterer_destroy(plan);
}

TEST_CASE(a_frame_of_pca_makes_nothing_and_repeats)
{
    count_device_creations();
    const scene first = make_scene(ROWS, COLUMNS, BANDS, 0);
    const scene other = make_scene(ROWS, COLUMNS, BANDS, HOLES);
    for (bw_pca_method method = BW_PCA_AUTO; method <= BW_PCA_NIPALS; method++) {
        bw_pca *pca = NULL;
        bw_raster scores[2];
        succeeds(
            bw_pca_create(job.context, &first.raster, &(bw_pca_options){2, method}, &pca, &fault));
        succeeds(bw_pca_scores(pca, &first.raster, NULL, &scores[0], &fault));
        succeeds(bw_pca_scores(pca, &first.raster, NULL, &scores[1], &fault));
        const int64_t before = things_made();
        succeeds(bw_pca_run(pca, &first.raster, &scores[0], &fault));
        succeeds(bw_pca_run(pca, &other.raster, NULL, &fault));
        succeeds(bw_pca_run(pca, &first.raster, &scores[1], &fault));
        assert_int_equal(things_made(), before);
        assert_same_samples(&scores[1], &scores[0]);
        bw_raster_release(&scores[0]);
        bw_raster_release(&scores[1]);
        bw_pca_destroy(pca);
    }
}

TEST_CASE(a_frame_that_votes_makes_nothing_and_gives_the_bytes_of_a_new_plan)
{
    count_device_creations();
    for (bw_cluster_method method = 0; method <= BW_CLUSTER_KMEANS; method++) {
        bw_classify_options options = options_for(BW_FILTER_GAUSSIAN);
        options.vote = options.density = true;
        options.clustering.method = method;
        check_frames_with(options);
    }
}

TEST_CASE(the_number_of_threads_changes_no_byte)
{
    const scene made = make_scene(ROWS, COLUMNS, BANDS, HOLES);
    const bw_model *model = make_model(&made, 4);
    const bw_classify_options options = options_for(BW_FILTER_KNN);
    const bw_classification all = classify(model, &made.raster, &options);
    bw_context_options one_thread = bw_context_defaults();
    one_thread.threads = 1;
    reopen_context(&one_thread);
    const bw_classification one = classify(model, &made.raster, &options);
    assert_same_bytes(&one, &all);
}

/* Cancels when the count runs out, and never if it starts negative. */
static bool count_down(void *user, const bw_progress *progress)
{
    int *calls_left = user;
    assert_non_null(progress->activity);
    assert_true(progress->fraction <= 1);
    return (*calls_left)-- != 0;
}

TEST_CASE(a_plan_survives_cancellation_at_every_point)
{
    int calls_left = -1, cancellations = 0;
    bw_context_options options = bw_context_defaults();
    options.progress = count_down;
    options.progress_user = &calls_left;
    reopen_context(&options);
    rig open = open_rig(options_for(BW_FILTER_KNN));
    const bw_classification expected = classify(open.model, &open.plain.raster, &open.options);
    for (bw_status status = BW_CANCELLED; status == BW_CANCELLED;) {
        calls_left = cancellations;
        status = run_frame(&open, &open.glinting);
        /* Once it is asked to stop, it stops and reports no more. */
        assert_int_equal(status, calls_left < 0 ? BW_CANCELLED : BW_OK);
        assert_true(calls_left >= -1);
        cancellations += status == BW_CANCELLED;
        calls_left = -1;
        succeeds(run_frame(&open, &open.plain));
        assert_same_bytes(&open.result, &expected);
    }
    assert_true(cancellations >= 5);
    close_rig(&open);
}

static bool stop_within_the_filter(void *user, const bw_progress *progress)
{
    (void)user;
    return strcmp(progress->activity, "knn_filter") != 0 || progress->fraction <= 0;
}

/* Only between launches can a job stop, or a watchdog be satisfied. */
TEST_CASE(a_far_reaching_filter_takes_several_launches)
{
    bw_context_options settings = bw_context_defaults();
    settings.progress = stop_within_the_filter;
    reopen_context(&settings);
    const scene made = make_scene(331, 337, 3, 0);
    const bw_model *model = make_model(&made, 4);
    bw_classify_options options = options_for(BW_FILTER_KNN);
    classify(model, &made.raster, &options);
    options.neighbours = BW_MAX_NEIGHBOURS;
    bw_classification result;
    assert_int_equal(bw_classify(job.context, model, &made.raster, &options, &result, &fault),
                     BW_CANCELLED);

    /* A small lambda costs more only in the variants for GPUs. */
    settings.variants = "knn_filter=data";
    reopen_context(&settings);
    options = options_for(BW_FILTER_KNN);
    options.lambda = 1e-4;
    assert_int_equal(bw_classify(job.context, model, &made.raster, &options, &result, &fault),
                     BW_CANCELLED);
}

TEST_CASE(a_frame_of_terrain_makes_nothing)
{
    count_device_creations();
    const scene made = make_scene(9, 11, 4, 0);
    bw_terrain_model *model = NULL;
    bw_terrain_mapper *mapper = NULL;
    bw_terrain_maps maps;
    succeeds(bw_terrain_model_create(&(bw_terrain_sizes){4, 7, 11, 23, 3}, 1, &model, &fault));
    succeeds(bw_terrain_mapper_create(job.context, model, &made.raster, NULL, &mapper, &fault));
    bw_terrain_model_destroy(model);
    succeeds(bw_terrain_maps_create(mapper, &made.raster, &maps, &fault));
    const int64_t before = things_made();
    succeeds(bw_terrain_mapper_run(mapper, &made.raster, &maps, &fault));
    assert_int_equal(things_made(), before);
    bw_terrain_maps_release(&maps);
    bw_terrain_mapper_destroy(mapper);
}

TEST_CASE(compiling_can_be_cancelled)
{
    int calls_left = 0;
    bw_context_options options = bw_context_defaults();
    options.cache_directory = "";
    options.progress = count_down;
    options.progress_user = &calls_left;
    reopen_context(&options);
    const scene made = make_scene(5, 7, BANDS, 0);
    bw_classifier *classifier = NULL;
    assert_int_equal(bw_classifier_create(job.context, make_model(&made, 4), &made.raster, NULL,
                                          &classifier, &fault),
                     BW_CANCELLED);
    assert_null(classifier);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        JOB_TEST(a_frame_makes_nothing_and_gives_the_bytes_of_a_new_plan),
        JOB_TEST(so_does_a_frame_on_a_posed_tx1),
        JOB_TEST(a_frame_of_faces_makes_nothing_and_another_size_compiles_nothing),
        JOB_TEST(a_frame_that_trains_an_autoencoder_makes_nothing),
        JOB_TEST(a_frame_of_pca_makes_nothing_and_repeats),
        JOB_TEST(a_frame_that_votes_makes_nothing_and_gives_the_bytes_of_a_new_plan),
        JOB_TEST(the_number_of_threads_changes_no_byte),
        JOB_TEST(a_plan_survives_cancellation_at_every_point),
        JOB_TEST(a_far_reaching_filter_takes_several_launches),
        JOB_TEST(a_frame_of_terrain_makes_nothing),
        JOB_TEST(compiling_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
