/* Checks every variant of every operation against its oracle. See docs/testing.md. */
#include "src/ops/list.h"
#include "tests/ops/pose.h"
#include "tests/ops/strict.h"
#include "tests/ops/trial.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { WRONG_USAGE = 2, ALL_SKIPPED = 77 };

static const check *const checks[] = {
    &calibrate_check, &means_check,      &covariance_check, &jacobi_check,
    &nipals_check,    &projection_check, &svm_check,        &kernel_svm_check,
    &pack_check,      &assign_check,     &scatter_check,    &terrain_check,
    &guide_check,     &knn_filter_check, &gaussian_check,   &dense_check,
    &optimizer_check, &codec_check,      &nearest_check,    &terrain_gradient_check,
    &pyramid_check,   &cascade_check};

static struct {
    const char *operation, *variant, *case_name, *device;
    uint64_t seed;
    bool tiny, verbose;
} options = {.seed = 1};

/* One row of an operation's table, on the device as it is or as it poses. */
typedef struct subject {
    bw_context *context;
    const check *checked;
    const bw_operation *operation;
    bw_setting setting;
    char title[128];
    bool unsuited; /* to the latest case */
    int32_t passed, failed;
} subject;

static subject current;
static struct {
    int32_t passed, failed, skipped;
} rows;

static bw_status force_setting(void *user, bw_step *step, bw_error *error)
{
    (void)user, (void)error;
    current.unsuited =
        step->operation == current.operation && !bw_step_adopt(step, &current.setting);
    return current.unsuited ? BW_ERROR_DEVICE : BW_OK;
}

static bool is_wanted(const char *filter, const char *name)
{
    return !filter || strcmp(filter, name) == 0;
}

static void run_case(const test_case *which, const char *setting)
{
    bw_error error = {0};
    trial test = {.plan = {.context = current.context},
                  .random = options.seed,
                  .once = options.tiny,
                  .error = &error};
    if (options.verbose) {
        printf("  %s%s: %s\n", current.title, setting, which->name);
    }
    current.unsuited = false;
    bw_run_begin(current.context);
    const bw_status status =
        bw_run_end(current.context, current.checked->run(&test, which), &error);
    bw_source_detach(&test.cube.source);
    bw_plan_release(&test.plan);
    if (status == BW_OK) {
        current.passed++;
    } else if (!current.unsuited) {
        current.failed++;
        printf("FAILED: %s%s, case \"%s\": %s\n", current.title, setting, which->name,
               error.message);
    }
}

static void run_cases(unsigned uses, const char *setting)
{
    for (int32_t i = 0; i < BW_COUNT(current.checked->lists) && current.checked->lists[i]; i++) {
        const case_list *list = current.checked->lists[i];
        for (int32_t j = 0; j < list->count; j++) {
            const test_case *which = (const void *)((const char *)list->first + j * list->size);
            if ((which->uses & uses) && is_wanted(options.case_name, which->name)) {
                run_case(which, setting);
            }
        }
    }
}

/* Each candidate in turn, with the other tunables at their defaults. */
static void run_candidates(void)
{
    for (int32_t i = 0; i < BW_MAX_TUNABLES; i++) {
        const bw_tunable *tunable = &current.setting.variant->tunables[i];
        for (int32_t j = 1; j < BW_MAX_CANDIDATES && tunable->candidates[j]; j++) {
            char setting[64];
            snprintf(setting, sizeof setting, " with %s=%d", tunable->name, tunable->candidates[j]);
            current.setting.tunables[i] = tunable->candidates[j];
            const int32_t before = current.passed + current.failed;
            run_cases(TUNED, setting);
            if (current.passed + current.failed == before && !options.case_name) {
                printf("Skipped: %s%s, which suits no case\n", current.title, setting);
            }
        }
        current.setting.tunables[i] = tunable->candidates[0];
    }
}

static void run_row(const char *pose)
{
    const bw_context *context = current.context;
    const bw_variant *variant = current.setting.variant;
    const unsigned device_class = 1U << context->info.device_class;
    if (!(variant->runs_on & device_class)) {
        return;
    }
    snprintf(current.title, sizeof current.title, "%s=%s on %s", current.operation->name,
             variant->name, pose);
    bw_error absence = {.message = "the device has no images"};
    if ((strstr(variant->name, "-texture") && !context->backend->has_images(context->device)) ||
        (variant->strategy == BW_BLAS &&
         context->backend->gemm_open(context->device, &absence) != BW_OK)) {
        printf("Skipped: %s: %s\n", current.title, absence.message);
        rows.skipped++;
        return;
    }
    current.passed = current.failed = 0;
    if (options.tiny) {
        run_cases(TINY, "");
    } else {
        run_cases(variant->default_on & device_class ? FULL | DEFAULT : FULL, "");
        run_candidates();
    }
    if (current.passed == 0 && current.failed == 0 && options.case_name) {
        return;
    }
    const bool good = current.passed > 0 && current.failed == 0;
    printf("%s: %s, %d of %d cases\n", good ? "passed" : "FAILED", current.title, current.passed,
           current.passed + current.failed);
    rows.passed += good;
    rows.failed += !good;
}

static void run_operation(bw_context *context, const bw_operation *operation)
{
    current = (subject){.context = context, .operation = operation};
    for (int32_t i = 0; i < BW_COUNT(checks); i++) {
        if (strcmp(checks[i]->operation, operation->name) == 0) {
            current.checked = checks[i];
        }
    }
    if (!current.checked) {
        printf("FAILED: %s has no check\n", operation->name);
        rows.failed++;
        return;
    }
    const bw_device_info device = context->info;
    const bool is_gpu = device.device_class == BW_DEVICE_GPU;
    for (int32_t row = 0; row < operation->variant_count; row++) {
        current.setting = bw_setting_default(&operation->variants[row]);
        if (!is_wanted(options.variant, current.setting.variant->name)) {
            continue;
        }
        /* A simulated GPU is slow, so it runs only under the tighter limits. */
        if (!(is_gpu && options.tiny)) {
            run_row(is_gpu ? "the GPU" : "the CPU");
        }
        context->info = pose_as_tx1(device);
        run_row("a posed TX1");
        context->info = device;
    }
}

static bool parse_options(int count, char **arguments)
{
    static const struct option known[] = {
        {"operation", required_argument, NULL, 'o'}, {"variant", required_argument, NULL, 'v'},
        {"case", required_argument, NULL, 'c'},      {"device", required_argument, NULL, 'd'},
        {"seed", required_argument, NULL, 's'},      {"tiny", no_argument, NULL, 't'},
        {"verbose", no_argument, NULL, 'V'},         {NULL, 0, NULL, 0}};
    for (int letter = 0; (letter = getopt_long(count, arguments, "", known, NULL)) != -1;) {
        char *end = "";
        switch (letter) {
        case 'o': options.operation = optarg; break;
        case 'v': options.variant = optarg; break;
        case 'c': options.case_name = optarg; break;
        case 'd': options.device = optarg; break;
        case 's': options.seed = strtoull(optarg, &end, 10); break;
        case 't': options.tiny = true; break;
        case 'V': options.verbose = true; break;
        default: return false;
        }
        if (*end) {
            return false;
        }
    }
    return optind == count;
}

int main(int count, char **arguments)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (!parse_options(count, arguments)) {
        fputs("usage: test_ops [--operation NAME] [--variant NAME] [--case NAME] [--device D]\n"
              "                [--seed N] [--tiny] [--verbose]\n",
              stderr);
        return WRONG_USAGE;
    }
    bw_context_options wanted = bw_context_defaults();
    wanted.device = options.device;
    /* Exporting a binary more than doubles PoCL's time to compile, and it has a cache of its own.
     */
    wanted.cache_directory = getenv("BANDWISE_CACHE_DIR") ? NULL : "";
    bw_context *context = NULL;
    bw_error error;
    if (bw_context_create(&wanted, &context, &error) != BW_OK) {
        printf("FAILED: %s\n", error.message);
        return EXIT_FAILURE;
    }
    printf("seed %" PRIu64 " on %s (%s)\n", options.seed, context->info.name,
           context->info.backend);
    context->chooser = force_setting;
    make_strict(context);

    for (const bw_operation *const *operation = bw_operations; *operation; operation++) {
        if (is_wanted(options.operation, (*operation)->name)) {
            run_operation(context, *operation);
        }
    }
    printf("%d passed, %d failed, %d skipped; %d programs compiled\n", rows.passed, rows.failed,
           rows.skipped, context->clock.programs_compiled);
    bw_context_destroy(context);
    if (rows.passed + rows.failed + rows.skipped == 0) {
        puts("FAILED: nothing that this device runs matches the options");
        return EXIT_FAILURE;
    }
    return rows.failed ? EXIT_FAILURE : rows.passed ? EXIT_SUCCESS : ALL_SKIPPED;
}
