#include "tests/report/machines.h"
#include "host/arena.h"
#include "host/numbers.h"
#include "host/text.h"

#include <math.h>

enum { MOST_CASES = 64, SAMPLES = 9, MOST_STAGES = 4, CORES = 4 };

typedef struct stage_law {
    const char *name;
    double nanoseconds, flops, bytes; /* for each pixel */
} stage_law;

typedef struct form_law {
    const char *job, *form;
    stage_law stages[MOST_STAGES];
} form_law;

static const form_law forms[] = {
    {"classify",
     "knn",
     {{"svm", 20, 1000, 50}, {"guide", 30, 250, 150}, {"knn_filter", 150, 7500, 40}}},
    {"classify", "gaussian", {{"svm", 20, 1000, 50}, {"gaussian", 5, 100, 25}}},
    {"pca",
     "auto",
     {{"means", 60, 128, 512}, {"covariance", 250, 16500, 512}, {"projection", 70, 768, 524}}},
};
static const int sizes[][2] = {{479, 552}, {459, 548}, {444, 497},
                               {442, 496}, {375, 493}, {377, 329}};
static const char *const strategies[] = {"task", "data", "blas"};

typedef struct maker {
    made_up recipe;
    bw_bench_results results;
    bw_bench_case *cases;
    bw_bench_omission *omissions;
    uint64_t random;
} maker;

static void *allocate(maker *self, int64_t count, size_t size)
{
    void *block = bw_arena_zeroed(&self->results.owned, count, size);
    if (!block) {
        abort();
    }
    return block;
}

static double jitter(maker *self)
{
    return 1 + self->recipe.noise * (2 * bw_random_unit(&self->random) - 1);
}

static bw_bench_energy energy_of(const maker *self, double seconds)
{
    const double watts = self->recipe.watts;
    return watts > 0 ? (bw_bench_energy){watts * seconds, 0.6 * watts * seconds, 40, NULL, watts}
                     : (bw_bench_energy){NAN, NAN, 0, "no power sensor was found", NAN};
}

static void add_stages(maker *self, bw_bench_case *made, const form_law *form, int strategy,
                       double factor)
{
    bw_bench_stage *stages = allocate(self, MOST_STAGES, sizeof *stages);
    const double items = (double)made->items;
    for (const stage_law *law = form->stages; law->name; law++) {
        const double seconds = factor * self->recipe.slowness * jitter(self) *
                               (FIXED_SECONDS + 1e-9 * law->nanoseconds * items);
        stages[made->stage_count++] = (bw_bench_stage){law->name,
                                                       strategies[strategy],
                                                       strategies[strategy],
                                                       "",
                                                       1,
                                                       seconds,
                                                       seconds,
                                                       law->flops * items,
                                                       law->bytes * items,
                                                       .energy = energy_of(self, seconds)};
        made->seconds += seconds;
    }
    made->stages = stages;
}

static bw_bench_case *add_case(maker *self, const form_law *form, const int size[2],
                               bw_bench_kind kind, int strategy)
{
    const bool forced = kind != BW_CASE_DEFAULT, alternative = form == &forms[1];
    bw_bench_case *made = &self->cases[self->results.case_count++];
    *made = (bw_bench_case){
        .job = form->job,
        .form = form->form,
        .series = "128 bands",
        .compute_units = CORES,
        .input = bw_arena_format(&self->results.owned, "%d x %d x 128", size[0], size[1]),
        .kind = kind,
        .variant = forced ? strategies[strategy] : NULL,
        .check = "made up",
        .items = (int64_t)size[0] * size[1],
        .unit = "pixel",
        .prepare_seconds = 0.25,
        .peak_host_bytes = 2e7,
        .device_bytes = 1e7,
        .celsius = NAN,
        .clock_mhz = NAN,
        .speed_up = self->recipe.cpu && !forced ? 3.2 * jitter(self) : NAN,
        .alternative_to = alternative ? "knn" : NULL,
        .differing_share = alternative ? 0.0125 : NAN};
    made->efficiency = made->speed_up / CORES;
    add_stages(self, made, form, strategy, forced ? self->recipe.strategy[strategy] : 1);
    double *samples = allocate(self, SAMPLES, sizeof *samples);
    for (int i = 0; i < SAMPLES; i++) {
        samples[i] = made->seconds * (i ? pow(jitter(self), 2) : 1);
    }
    made->samples = samples;
    made->sample_count = SAMPLES;
    made->energy = energy_of(self, made->seconds);
    bw_bench_rail *rails = allocate(self, 2, sizeof *rails);
    rails[0] = (bw_bench_rail){self->recipe.rail, true, made->energy};
    rails[1] = (bw_bench_rail){"inner rail", false, energy_of(self, made->seconds / 2)};
    made->rails = rails;
    made->rail_count = self->recipe.watts > 0 ? 2 : 0;
    return made;
}

static void add_cases(maker *self)
{
    const int usual = self->recipe.cpu ? 0 : 1;
    for (const form_law *form = forms; form < forms + 2; form++) {
        for (int size = 0; size < BW_COUNT(sizes); size++) {
            add_case(self, form, sizes[size], BW_CASE_DEFAULT, usual);
        }
        for (int strategy = 0; strategy < 3; strategy++) {
            if (self->recipe.strategy[strategy] > 0) {
                add_case(self, form, sizes[0], BW_CASE_STRATEGY, strategy);
                add_case(self, form, sizes[0], BW_CASE_VARIANT, strategy)->operation =
                    form == forms ? "knn_filter" : "svm";
            } else {
                self->omissions[self->results.omission_count++] =
                    (bw_bench_omission){strategies[strategy],
                                        "its library is missing",
                                        NULL,
                                        strategies[strategy],
                                        form->job,
                                        form->form,
                                        self->cases[0].input,
                                        0};
            }
        }
    }
    add_case(self, &forms[2], sizes[0], BW_CASE_DEFAULT, usual);
}

bw_bench_results make_up(made_up recipe)
{
    maker self = {.recipe = recipe, .random = (uint64_t)(1000 * recipe.slowness)};
    self.results = (bw_bench_results){
        "0.1.0", "2025-03-01T09:30:00Z", 90,
        .machine = {recipe.machine, "Linux", "x86_64", .cores = CORES, .memory = 1 << 30}};
    bw_bench_device *device = allocate(&self, 1, sizeof *device);
    *device = (bw_bench_device){{.backend = "opencl",
                                 .driver = "1.0",
                                 .compute_units = CORES,
                                 .device_class = recipe.cpu ? BW_DEVICE_CPU : BW_DEVICE_GPU},
                                1e10 / recipe.slowness,
                                1e11 / recipe.slowness};
    snprintf(device->info.name, sizeof device->info.name, "%s", recipe.device);
    self.results.devices = device;
    self.results.device_count = 1;
    self.results.cases = self.cases = allocate(&self, MOST_CASES, sizeof *self.cases);
    self.results.omissions = self.omissions = allocate(&self, MOST_CASES, sizeof *self.omissions);
    add_cases(&self);
    return self.results;
}

bw_bench_case *case_of(const bw_bench_results *results, const char *form, bw_bench_kind kind,
                       const char *variant)
{
    bw_bench_case *found = (bw_bench_case *)results->cases;
    while (!bw_same_text(found->form, form) || found->kind != kind ||
           !bw_same_text(found->variant, variant)) {
        found++;
    }
    return found;
}
