/* test_dialect_capture FOLDER: plans realistic jobs for a Jetson TX1 with every variant, and writes
 * each program that the launchers ask for as FOLDER/CLASSES-NUMBER.cu. Fails if a portable kernel
 * or a variant for GPUs was never reached. */
#include "host/kernel_text.h"
#include "host/step.h"
#include "src/bench/roofs.h"
#include "src/ops/common/far_search.h"
#include "src/ops/list.h"
#include "tests/dialect/recorder.h"
#include "tests/ops/pose.h"

#include <bandwise/bandwise.h>

#include <glob.h>
#include <limits.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { ROWS = 479, COLUMNS = 552 };

typedef struct job {
    int32_t classes, bands;
    bw_sample_type type;
    bw_interleave interleave;
    bool swapped_with_no_data, votes;
    bw_svm_kernel other_kernel; /* than the linear one */
    int32_t components, clusters, neighbours, mask_size;
    bool every_candidate; /* of every tunable */
} job;

/* By class count, so that a program which two jobs share is held to the stricter rule. */
static const job jobs[] = {
    {2, 25, BW_FLOAT64, BW_COLUMN_MAJOR, true, true, BW_SVM_SIGMOID, 1, 2, 200, 31, false},
    {4, 128, BW_FLOAT32, BW_BIP, false, false, BW_SVM_RBF, 1, 24, 40, 7, true},
    {8, 826, BW_UINT16, BW_BIL, false, false, BW_SVM_RBF, 8, 8, 40, 7, false},
    {16, 200, BW_INT16, BW_BSQ, true, false, BW_SVM_POLYNOMIAL, 3, 100, 40, 7, false},
    {64, 4096, BW_UINT8, BW_BIP, false, false, BW_SVM_RBF, 64, 1024, 1024, 63, false},
};

static bw_device device;
static bw_context context = {
    .backend = &recorder, .device = &device, .threads = 1, .memory = INT64_MAX};

static struct {
    const bw_operation *operation;
    bw_setting setting;
    bool adopted;
} forced;

static bw_status force_setting(void *user, bw_step *step, bw_error *error)
{
    (void)user, (void)error;
    forced.adopted |= step->operation == forced.operation && bw_step_adopt(step, &forced.setting);
    return BW_OK;
}

static bw_status plan_classifier(const job *wanted, const bw_raster *cube, bw_svm_kernel kernel,
                                 bw_filter filter, bw_error *error)
{
    bw_model *model = NULL;
    BW_TRY(bw_model_create(wanted->classes, wanted->bands, &model, error));
    model->has_probabilities = !wanted->votes;
    model->gamma = model->degree = 1;
    int32_t vectors[BW_MAX_CLASSES];
    for (int32_t i = 0; i < wanted->classes; i++) {
        vectors[i] = 256 / wanted->classes;
    }
    bw_classify_options options = bw_classify_defaults();
    options.filter = filter;
    options.neighbours = wanted->neighbours;
    options.mask_size = wanted->mask_size;
    bw_classifier *classifier = NULL;
    bw_status status =
        kernel == BW_SVM_LINEAR ? BW_OK : bw_model_set_kernel(model, kernel, vectors, error);
    if (status == BW_OK) {
        status = bw_classifier_create(&context, model, cube, &options, &classifier, error);
    }
    bw_classifier_destroy(classifier);
    bw_model_destroy(model);
    return status;
}

static bw_status plan_pca(const job *wanted, const bw_raster *cube, bw_error *error)
{
    for (bw_pca_method method = BW_PCA_AUTO; method <= BW_PCA_NIPALS; method++) {
        bw_pca_options options = bw_pca_defaults();
        options.components = wanted->components;
        options.method = method;
        bw_pca *pca = NULL;
        BW_TRY(bw_pca_create(&context, cube, &options, &pca, error));
        bw_pca_destroy(pca);
    }
    return BW_OK;
}

static bw_status plan_clusterer(const job *wanted, const bw_raster *cube, bw_cluster_method method,
                                bw_error *error)
{
    bw_cluster_options options = bw_cluster_defaults();
    options.clusters = wanted->clusters;
    options.method = method;
    bw_clusterer *clusterer = NULL;
    BW_TRY(bw_clusterer_create(&context, cube, &options, &clusterer, error));
    bw_clusterer_destroy(clusterer);
    return BW_OK;
}

static bw_status plan_knn(const bw_raster *cube, bw_error *error)
{
    const bw_knn_options options = {.k = 1, .batch = 1};
    bw_raster references = *cube;
    references.rows = 1;
    bw_knn *knn = NULL;
    BW_TRY(bw_knn_create(&context, &references, NULL, &options, &knn, error));
    bw_knn_destroy(knn);
    return BW_OK;
}

static bw_status plan_calibrator(const bw_raster *cube, bw_error *error)
{
    const bw_steps steps = {.noise_filter = BW_NOISE_HYSIME, .average = 8, .scale = true};
    bw_calibrator *calibrator = NULL;
    BW_TRY(bw_calibrator_create(&context, cube, NULL, &steps, &calibrator, error));
    bw_calibrator_destroy(calibrator);
    return BW_OK;
}

static bw_status plan_decoder(const bw_raster *codes, bw_error *error)
{
    bw_autoencoder *model = NULL;
    bw_coder *decoder = NULL;
    BW_TRY(bw_autoencoder_create(&(bw_autoencoder_sizes){3, 3, 2, 2}, &model, error));
    const bw_status status = bw_coder_create(&context, model, BW_DECODE, codes, &decoder, error);
    bw_coder_destroy(decoder);
    bw_autoencoder_destroy(model);
    return status;
}

/* On a few bands, since every plan allocates its weights. Their number reaches no kernel's text. */
static bw_status plan_autoencoder(const job *wanted, bw_raster cube, bw_error *error)
{
    cube.bands = 8;
    bw_autoencoder_options training = bw_autoencoder_defaults();
    training.optimizer = wanted->votes ? BW_OPTIMIZER_DELTA : BW_OPTIMIZER_ADAM;
    training.sample = 0.01;
    bw_cluster_options options = bw_cluster_defaults();
    options.method = BW_CLUSTER_AUTOENCODER;
    options.training = &training;
    options.assign = BW_ASSIGN_ARGMAX;
    options.clusters = 2;
    bw_clusterer *clusterer = NULL;
    BW_TRY(bw_clusterer_create(&context, &cube, &options, &clusterer, error));
    bw_clusterer_destroy(clusterer);
    const bw_raster codes = bw_raster_view(cube.data, BW_UINT16, 1, COLUMNS, 2, BW_BSQ);
    return forced.operation == &bw_codec_operation ? plan_decoder(&codes, error) : BW_OK;
}

static bw_status plan_roofs(bw_error *error)
{
    bw_plan plan = {.context = &context};
    const bw_status status = bw_roofs_create(&(bw_roofs){0}, &plan, error);
    bw_plan_release(&plan);
    return status;
}

/* The cube's first bands are the image. */
static bw_status plan_terrain_maps(const job *wanted, const bw_raster *cube, bw_error *error)
{
    bw_terrain_sizes sizes = bw_terrain_default_sizes();
    sizes.channels += wanted->swapped_with_no_data;
    sizes.classes = wanted->classes;
    bw_raster image = *cube;
    image.bands = sizes.channels;
    bw_terrain_model *model = NULL;
    bw_terrain_mapper *mapper = NULL;
    BW_TRY(bw_terrain_model_create(&sizes, 1, &model, error));
    const bw_status status =
        bw_terrain_mapper_create(&context, model, &image, NULL, &mapper, error);
    bw_terrain_mapper_destroy(mapper);
    bw_terrain_model_destroy(model);
    return status;
}

/* Both scans, and a cascade of trees whose tiles are too large for local memory. */
static bw_status plan_face_detectors(bw_error *error)
{
    static const int32_t commands[2] = {0};
    const bw_cascade small = {
        .width = 24, .height = 24, .commands = commands, .bytes = sizeof commands};
    bw_cascade large = small;
    large.width = large.height = BW_MAX_CASCADE_WINDOW;
    large.largest_block = large.width * large.height / 9;
    large.has_trees = true;
    for (int i = 0; i < 3; i++) {
        bw_face_options options = bw_face_defaults();
        options.scan = i == 1 ? BW_SCAN_EPIPHANY : BW_SCAN_OPENCV;
        bw_face_detector *detector = NULL;
        BW_TRY(bw_face_detector_create(&context, i == 2 ? &large : &small, &options, &detector,
                                       error));
        bw_face_detector_destroy(detector);
    }
    return BW_OK;
}

static bw_status plan_terrain_trainer(const job *wanted, bw_error *error)
{
    uint8_t pixels[2 * 4] = {0}, classes[] = {1, 2};
    const bw_raster image = bw_raster_view(pixels, BW_UINT8, 1, 2, 3 + wanted->classes % 2, BW_BIP);
    const bw_raster labels = bw_raster_view(classes, BW_UINT8, 1, 2, 1, BW_BIP);
    bw_terrain_trainer *trainer = NULL;
    const bw_status status = bw_terrain_trainer_create(&context, &(bw_scene){&image, &labels, NULL},
                                                       1, NULL, &trainer, error);
    bw_terrain_trainer_destroy(trainer);
    return status;
}

/* Only a divided image has it. */
static bw_status plan_far_search(bw_error *error)
{
    bw_plan plan = {.context = &context};
    const bw_division division = bw_division_of(&plan, 64, 64, false);
    bw_far_search search;
    const bw_status status =
        bw_far_search_create(&search, &(bw_knn_filter){.neighbours = 40}, &division, error);
    bw_plan_release(&plan);
    return status;
}

/* A job with operations of its own is added here. */
static bw_status plan_everything(const job *wanted, const bw_raster *cube, bw_error *error)
{
    BW_TRY(plan_classifier(wanted, cube, BW_SVM_LINEAR, BW_FILTER_KNN, error));
    BW_TRY(plan_far_search(error));
    BW_TRY(plan_classifier(wanted, cube, wanted->other_kernel, BW_FILTER_GAUSSIAN, error));
    BW_TRY(plan_clusterer(wanted, cube, BW_CLUSTER_HIERARCHICAL, error));
    BW_TRY(plan_clusterer(wanted, cube, BW_CLUSTER_KMEANS, error));
    BW_TRY(plan_knn(cube, error));
    BW_TRY(plan_calibrator(cube, error));
    BW_TRY(plan_autoencoder(wanted, *cube, error));
    BW_TRY(forced.operation == &bw_terrain_operation && wanted->classes <= 4
               ? plan_terrain_maps(wanted, cube, error)
               : BW_OK);
    BW_TRY(plan_face_detectors(error));
    BW_TRY(forced.operation == &bw_terrain_gradient_operation ? plan_terrain_trainer(wanted, error)
                                                              : BW_OK);
    return plan_pca(wanted, cube, error);
}

static bw_status plan_variant(const job *wanted, const bw_raster *cube, const bw_variant *variant,
                              bw_error *error)
{
    forced.setting = bw_setting_default(variant);
    BW_TRY(plan_everything(wanted, cube, error));
    for (int32_t i = 0; i < BW_MAX_TUNABLES && wanted->every_candidate; i++) {
        const int32_t *candidates = variant->tunables[i].candidates;
        for (int32_t j = 1; j < BW_MAX_CANDIDATES && candidates[j]; j++) {
            forced.setting = bw_setting_default(variant);
            forced.setting.tunables[i] = candidates[j];
            BW_TRY(plan_everything(wanted, cube, error));
        }
    }
    return BW_OK;
}

/* The zeros are a real frame's size, but planning touches few of their pages. */
static bw_status plan_job(const job *wanted, bool *reached, bw_error *error)
{
    void *zeros = calloc((size_t)ROWS * COLUMNS * wanted->bands, bw_sample_size(wanted->type));
    bw_raster cube =
        bw_raster_view(zeros, wanted->type, ROWS, COLUMNS, wanted->bands, wanted->interleave);
    cube.byte_swapped = cube.metadata.has_no_data = wanted->swapped_with_no_data;
    cube.metadata.no_data = -9999;
    device.classes = wanted->classes;
    bw_status status = zeros ? BW_OK : BW_FAIL_MEMORY(error);
    for (const bw_operation *const *operation = bw_operations; *operation; operation++) {
        forced.operation = *operation;
        for (int32_t row = 0; row < (*operation)->variant_count; row++, reached++) {
            const bw_variant *variant = &(*operation)->variants[row];
            forced.adopted = !(variant->runs_on & BW_GPU);
            if (status == BW_OK && !forced.adopted) {
                status = plan_variant(wanted, &cube, variant, error);
            }
            *reached |= forced.adopted;
        }
    }
    free(zeros);
    return status;
}

static bw_status plan_jobs(bw_error *error)
{
    bool reached[16 * BW_MAX_OPERATIONS] = {false};
    BW_TRY(plan_roofs(error));
    for (int32_t i = 0; i < BW_COUNT(jobs); i++) {
        BW_TRY(plan_job(&jobs[i], reached, error));
    }
    const bool *next = reached;
    for (const bw_operation *const *operation = bw_operations; *operation; operation++) {
        for (int32_t row = 0; row < (*operation)->variant_count; row++) {
            if (!*next++) {
                return BW_FAIL(error, BW_ERROR_DATA, "no job in plan_everything() runs %s=%s",
                               (*operation)->name, (*operation)->variants[row].name);
            }
        }
    }
    return BW_OK;
}

static bool was_requested(const char *file, const char *kernel, int length)
{
    char marker[256], word[256];
    snprintf(marker, sizeof marker, "#line 1 \"%s\"", file);
    snprintf(word, sizeof word, " %.*s ", length, kernel);
    const bw_program *program = device.programs;
    while (program && !(strstr(program->source, marker) && strstr(program->kernels, word))) {
        program = program->next;
    }
    return program != NULL;
}

/* Only a file whose name ends in _cpu.cl may hold a kernel that GPUs never run. */
static bw_status check_every_kernel_was_reached(bw_error *error)
{
    regex_t definition;
    regmatch_t parts[2];
    regcomp(&definition, "\nKERNEL\\([^\n;]*\\)[ \n]([a-z_0-9]+)\\(", REG_EXTENDED);
    bw_status status = BW_FAIL(error, BW_ERROR_DATA, "no kernel was found");
    bool missed = false;
    for (const bw_kernel_file *file = bw_kernel_files; file->name; file++) {
        const char *text = strstr(file->name, "_cpu.cl") ? "" : file->text;
        for (; !missed && regexec(&definition, text, 2, parts, 0) == 0; text += parts[0].rm_eo) {
            const char *name = text + parts[1].rm_so;
            const int length = parts[1].rm_eo - parts[1].rm_so;
            missed = !was_requested(file->name, name, length);
            status = missed ? BW_FAIL(error, BW_ERROR_DATA,
                                      "no job in plan_everything() reaches %.*s in %s", length,
                                      name, file->name)
                            : BW_OK;
        }
    }
    regfree(&definition);
    return status;
}

static bw_status write_programs(const char *folder, bw_error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/*.cu", folder);
    glob_t old = {0};
    glob(path, 0, NULL, &old);
    for (size_t i = 0; i < old.gl_pathc; i++) {
        remove(old.gl_pathv[i]);
    }
    globfree(&old);
    mkdir(folder, 0777);
    int count = 0;
    for (const bw_program *program = device.programs; program; program = program->next) {
        snprintf(path, sizeof path, "%s/%02d-%03d.cu", folder, program->classes, count++);
        FILE *file = fopen(path, "w");
        if (!file || (fputs(program->source, file) < 0) + (fclose(file) != 0)) {
            return BW_FAIL_ERRNO(error, path, "can't write");
        }
    }
    printf("%d programs\n", count);
    return BW_OK;
}

int main(int count, char **arguments)
{
    if (count != 2) {
        return EXIT_FAILURE;
    }
    context.info = pose_as_tx1((bw_device_info){.name = "a recorder",
                                                .backend = "cuda",
                                                .compute_units = 2,
                                                .max_work_group = INT32_MAX,
                                                .memory = INT64_MAX,
                                                .max_allocation = INT64_MAX,
                                                .local_memory = INT64_MAX});
    context.chooser = force_setting;
    bw_error error;
    if (plan_jobs(&error) != BW_OK || write_programs(arguments[1], &error) != BW_OK ||
        check_every_kernel_was_reached(&error) != BW_OK) {
        printf("FAILED: %s\n", error.message);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
