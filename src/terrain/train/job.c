/* The host draws a round of patterns and enqueues all of its steps; it waits once for each round.
 */
#include "host/job.h"
#include "host/context.h"
#include "host/rasters/raster.h"
#include "src/models/terrain.h"
#include "src/ops/optimizer.h"
#include "src/ops/terrain_gradient.h"
#include "src/terrain/train/start.h"
#include "src/terrain/train/threshold.h"

#include <math.h>
#include <string.h>

enum { ROUND_PATTERNS = 8192, PATTERNS_PER_PIXEL = 200, MOST_PATTERNS = 1000000 };
enum { LEAST_REHEARSAL = 50000, DEFAULT_KEEP = 64 };
#define DEFAULT_RATE 0.002
#define MOST_ODDS 3.0 /* of fresh patterns against kept ones, or the other way */
#define WARM_UP_SHARE 0.05

struct bw_terrain_trainer {
    bw_plan plan;
    bw_terrain_train_options options;
    bw_atlas atlas;
    bw_terrain_model *model;
    bw_terrain_fit fit;
    uint64_t random;

    bw_terrain_gradient network;
    bw_optimizer optimizer;
    bw_terrain_batch call;
    float *first_parameters, *parameters, *zeros;
    int64_t capacity; /* of picks: whole batches */
    bw_pick *picks;
    bw_buffer *output_buffer;
    float *outputs;
    bw_response *responses;
};

bw_terrain_train_options bw_terrain_train_defaults(void)
{
    const bw_terrain_sizes sizes = bw_terrain_default_sizes();
    return (bw_terrain_train_options){.first_maps = sizes.first_maps,
                                      .second_maps = sizes.second_maps,
                                      .hidden = sizes.hidden,
                                      .keep = DEFAULT_KEEP,
                                      .batch = 64,
                                      .balance = 0.5,
                                      .augment = true};
}

static bw_status check_options(const bw_terrain_train_options *options, bw_error *error)
{
    if (options->batch < 1 || options->batch > BW_TERRAIN_MAX_BATCH) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "a batch has 1 to %d patterns",
                       BW_TERRAIN_MAX_BATCH);
    }
    if (!(options->rate >= 0 && options->rate <= 1 && options->balance >= 0 &&
          options->balance <= 1)) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "the rate and the balance must be from 0 to 1");
    }
    if (options->keep < 0 || options->keep > BW_TERRAIN_MAX_KEPT) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "a model keeps 0 to %d tiles",
                       BW_TERRAIN_MAX_KEPT);
    }
    if (options->patterns < 0 || !bw_terrain_targets_name(options->targets)) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "the patterns or the targets are out of range");
    }
    return options->resume ? bw_terrain_model_check(options->resume, error) : BW_OK;
}

static bw_status prepare_network(bw_terrain_trainer *self, bw_error *error)
{
    bw_plan *plan = &self->plan;
    const bw_terrain_train_options *options = &self->options;
    BW_TRY(bw_terrain_gradient_create(&self->network, plan, &self->model->sizes, options->batch,
                                      error));
    const int64_t parameters = self->network.parameter_count;
    BW_TRY(bw_optimizer_create(&self->optimizer, plan, BW_RULE_ADAM, parameters, error));
    BW_TRY(BW_PLAN_ARRAY(plan, self->first_parameters, parameters, error));
    BW_TRY(BW_PLAN_ARRAY(plan, self->parameters, parameters, error));
    BW_TRY(BW_PLAN_ARRAY(plan, self->zeros, self->optimizer.state_count, error));
    bw_terrain_flatten(&self->network, self->model, self->first_parameters);

    self->capacity = bw_round_up(ROUND_PATTERNS, options->batch);
    const int64_t outputs = self->capacity * self->model->sizes.classes;
    BW_TRY(BW_PLAN_ARRAY(plan, self->picks, self->capacity, error));
    BW_TRY(BW_PLAN_ARRAY(plan, self->responses, self->capacity, error));
    BW_TRY(BW_PLAN_ARRAY(plan, self->outputs, outputs, error));
    BW_TRY(bw_plan_buffer(plan, outputs, sizeof(float), &self->output_buffer, error));
    self->call = (bw_terrain_batch){.parameters = self->optimizer.parameters,
                                    .output_pitch = self->capacity};
    BW_TRY(bw_plan_buffer(plan, self->capacity, sizeof(bw_pick), &self->call.picks, error));
    return bw_plan_bulk_buffer(plan, bw_atlas_floats(&self->atlas), sizeof(float),
                               &self->call.atlas, error);
}

typedef struct order {
    const bw_scene *scenes;
    int32_t count;
    const bw_terrain_train_options *options;
} order;

static void release_model(void *job)
{
    bw_terrain_model_destroy(((bw_terrain_trainer *)job)->model);
}

static bw_status prepare(void *job, const void *arguments, bw_error *error)
{
    bw_terrain_trainer *self = job;
    const order *given = arguments;
    const int32_t count = given->count;
    bw_plan *plan = &self->plan;
    bw_terrain_train_options *options = &self->options;
    plan->on_release = release_model;
    *options = given->options ? *given->options : bw_terrain_train_defaults();
    if (!given->scenes || count < 1) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "training needs an image with labels");
    }
    BW_TRY(check_options(options, error));
    BW_TRY(bw_context_require_device(plan->context, error));
    const bw_scene *scenes = bw_arena_copy(&plan->arena, given->scenes, count, sizeof *scenes);
    BW_TRY(scenes ? BW_OK : BW_FAIL_MEMORY(error));
    const int32_t kept = options->resume ? options->resume->kept_count : 0;
    BW_TRY(bw_atlas_create(&self->atlas, plan, scenes, count, kept, options->seed, error));
    BW_TRY(bw_terrain_start(&self->atlas, options, &self->model, &self->fit, error));
    const int64_t wanted = options->keep ? bw_max(options->keep, self->model->sizes.classes) : 0;
    options->keep = (int32_t)bw_min(wanted, self->atlas.tile_count + kept);
    BW_TRY(bw_terrain_allocate_kept(self->model, options->keep, error));
    return prepare_network(self, error);
}

bw_status bw_terrain_trainer_create(bw_context *context, const bw_scene *scenes, int32_t count,
                                    const bw_terrain_train_options *options,
                                    bw_terrain_trainer **trainer, bw_error *error)
{
    return bw_job_create(context, sizeof **trainer, false, prepare,
                         &(order){scenes, count, options}, (void *)trainer, error);
}

/* A network learns to avoid a class that it is never shown. */
static bw_status count_examples(bw_terrain_trainer *self, bw_error *error)
{
    const bw_atlas *atlas = &self->atlas;
    const bw_terrain_model *resumed = self->options.resume;
    const char *name = bw_raster_name(atlas->scenes->cube, "the image");
    int32_t present = 0;
    self->fit.pixels = 0;
    for (int32_t i = 0; i < self->model->sizes.classes; i++) {
        bw_terrain_class_fit *own = &self->fit.classes[i];
        const int64_t examples = bw_atlas_examples(atlas, i);
        self->fit.pixels += own->pixels = atlas->fresh[i];
        own->kept_pixels = examples - own->pixels;
        present += examples > 0;
        if (resumed && !resumed->kept_count && !own->is_new && !examples) {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "%s: it has kept no tiles, so it would forget its class %d, which the "
                           "labels lack; give the earlier labels too",
                           bw_terrain_model_name(resumed), self->model->classes[i].label);
        }
    }
    self->fit.omitted_pixels = atlas->labelled_pixels - self->fit.pixels;
    if (present < 2 || !self->fit.pixels) {
        return BW_FAIL(error, BW_ERROR_DATA, "%s: %s labelled where it has data; give more labels",
                       name, self->fit.pixels ? "fewer than two classes are" : "no pixel is");
    }
    return BW_OK;
}

static bw_status load(bw_terrain_trainer *self, bw_error *error)
{
    bw_atlas *atlas = &self->atlas;
    BW_TRY(bw_atlas_fill(atlas, self->plan.context, error));
    if (!self->options.resume && atlas->starts[BW_MAX_CLASSES]) {
        bw_atlas_measure(atlas, self->model);
    }
    bw_atlas_scale(atlas, self->model);
    BW_TRY(atlas->kept_count ? bw_atlas_recall(atlas, self->options.resume, error) : BW_OK);
    BW_TRY(count_examples(self, error));
    const bw_terrain_model *resumed = self->options.resume;
    for (int32_t i = 0; (resumed || atlas->scene_count > 1) && i < atlas->scene_count; i++) {
        BW_TRY(
            bw_terrain_check_units(resumed ? resumed : self->model, atlas->scenes[i].cube, error));
    }
    bw_atlas_keep(atlas, self->options.keep, self->options.seed, self->model);
    BW_TRY(bw_plan_write(&self->plan, self->call.atlas, atlas->values, bw_atlas_floats(atlas),
                         sizeof(float), error));
    BW_TRY(bw_plan_write(&self->plan, self->call.parameters, self->first_parameters,
                         self->network.parameter_count, sizeof(float), error));
    return bw_optimizer_start(&self->optimizer, 0, self->zeros, bw_optimizer_first_record(0),
                              error);
}

/* `index` is among the output's examples. */
static bw_pick pick_of(const bw_terrain_trainer *self, int32_t output, double index, int32_t pose)
{
    const bw_atlas *atlas = &self->atlas;
    const int32_t corner = atlas->corners[atlas->starts[output] + (int64_t)index];
    const uint64_t positives = self->model->targets == BW_TERRAIN_CENTRE
                                   ? UINT64_C(1) << output
                                   : bw_atlas_present(atlas, corner);
    return (bw_pick){corner, pose, {(uint32_t)positives, (uint32_t)(positives >> 32)}};
}

/* Running sums of the odds of each class's fresh pixels, and then of each one's kept pixels.
 * Neither kind may drown the other, however few it is. Returns the total. */
static double sum_odds(const bw_terrain_trainer *self, double *odds)
{
    const int32_t classes = self->model->sizes.classes;
    double totals[2] = {0, 0}, total = 0;
    for (int32_t i = 0; i < 2 * classes; i++) {
        const bw_terrain_class_fit *own = &self->fit.classes[i % classes];
        const double pixels = (double)(i < classes ? own->pixels : own->kept_pixels);
        totals[i / classes] += odds[i] = pixels > 0 ? pow(pixels, 1 - self->options.balance) : 0;
    }
    const double ratio = totals[1] / totals[0];
    const double boost = ratio > 0 ? fmax(1 / MOST_ODDS, fmin(ratio, MOST_ODDS)) / ratio : 0;
    for (int32_t i = 0; i < 2 * classes; i++) {
        odds[i] = total += odds[i] * (i < classes ? 1 : boost);
    }
    return total;
}

static void draw_picks(bw_terrain_trainer *self, int64_t count)
{
    const int32_t classes = self->model->sizes.classes;
    double odds[2 * BW_MAX_CLASSES] = {0};
    const double total = sum_odds(self, odds);
    int32_t pose = 0;
    for (int64_t i = 0; i < count; i++) {
        if (self->options.augment && i % self->options.batch % BW_POSE_RUN == 0) {
            pose = (int32_t)(bw_random_next(&self->random) % BW_POSES);
        }
        const double drawn = bw_random_unit(&self->random) * total;
        int32_t group = 0;
        while (odds[group] <= drawn && odds[group] < total) {
            group++;
        }
        const bw_terrain_class_fit *own = &self->fit.classes[group % classes];
        const double share = bw_random_unit(&self->random), fresh = (double)own->pixels;
        const double index =
            group < classes ? share * fresh : fresh + floor(share * (double)own->kept_pixels);
        self->picks[i] = pick_of(self, group % classes, index, pose);
    }
}

static double rate_at(const bw_terrain_train_options *options, int64_t step, int64_t steps)
{
    const double usual = options->resume ? DEFAULT_RATE / 4 : DEFAULT_RATE;
    const double done = ((double)step + 0.5) / (double)steps;
    return (options->rate > 0 ? options->rate : usual) *
           fmin(done / WARM_UP_SHARE, (1 - done) / (1 - WARM_UP_SHARE));
}

/* Takes `count` of the steps, and notes their mean cost. */
static bw_status learn_round(bw_terrain_trainer *self, int64_t count, int64_t steps,
                             bw_error *error)
{
    bw_optimizer *optimizer = &self->optimizer;
    const int64_t batch = self->options.batch, first = optimizer->updates;
    draw_picks(self, count * batch);
    BW_TRY(bw_plan_write(&self->plan, self->call.picks, self->picks, count * batch, sizeof(bw_pick),
                         error));
    for (int64_t i = 0; i < count; i++) {
        self->call.first = i * batch;
        optimizer->rate = rate_at(&self->options, first + i, steps);
        BW_TRY(bw_terrain_gradient_enqueue(&self->network, &self->call, error));
        BW_TRY(bw_optimizer_enqueue(optimizer, &self->network.gradient, batch, error));
    }
    BW_TRY(bw_optimizer_read_records(optimizer, error));
    self->fit.first_cost = first ? self->fit.first_cost : bw_optimizer_record(optimizer, 1).cost;
    self->fit.last_cost = 0;
    for (int64_t i = 1; i <= count; i++) {
        self->fit.last_cost += bw_optimizer_record(optimizer, first + i).cost / (double)count;
    }
    return isfinite(self->fit.last_cost) ? BW_OK
                                         : BW_FAIL(error, BW_ERROR_DATA,
                                                   "training overflowed; check the images for huge "
                                                   "values, and declare them with --no-data");
}

static bw_status learn(bw_terrain_trainer *self, bw_error *error)
{
    const bw_terrain_train_options *options = &self->options;
    const int64_t usual = bw_clamp(PATTERNS_PER_PIXEL * self->fit.pixels,
                                   self->atlas.kept_count ? LEAST_REHEARSAL : 0, MOST_PATTERNS);
    const int64_t steps =
        bw_divide_up(options->patterns ? options->patterns : usual, options->batch);
    const int64_t round = bw_min(self->capacity / options->batch, BW_UPDATE_RECORDS);
    self->fit.patterns = steps * options->batch;
    self->random = ~options->seed;
    /* The short round comes first, so that the last cost is a whole round's. */
    for (int64_t done = 0; done < steps; done = self->optimizer.updates) {
        BW_TRY(bw_progress_report(self->plan.context, "training", (double)done / (double)steps,
                                  error));
        BW_TRY(learn_round(self, (steps - done - 1) % round + 1, steps, error));
    }
    BW_TRY(bw_plan_read(&self->plan, self->call.parameters, self->parameters,
                        self->network.parameter_count, sizeof(float), error));
    bw_terrain_unflatten(&self->network, self->parameters, self->model);
    return BW_OK;
}

/* How many of an output's examples are in the sample. A short run gets a small one. */
static int64_t sample_size(const bw_terrain_trainer *self, int32_t output)
{
    const int64_t room = bw_min(ROUND_PATTERNS, self->fit.patterns) / self->model->sizes.classes;
    return bw_min(bw_atlas_examples(&self->atlas, output), bw_max(room, 1));
}

/* Runs the network on a sample that is spread evenly through each class, and gives its size. */
static bw_status respond(bw_terrain_trainer *self, int64_t *count, bw_error *error)
{
    for (int32_t output = 0; output < self->model->sizes.classes; output++) {
        for (int64_t i = 0, size = sample_size(self, output); i < size; i++) {
            const double share = ((double)i + 0.5) / (double)size;
            self->picks[(*count)++] =
                pick_of(self, output, share * (double)bw_atlas_examples(&self->atlas, output), 0);
        }
    }
    const int64_t padded = bw_round_up(*count, self->options.batch);
    memset(self->picks + *count, 0, (size_t)(padded - *count) * sizeof(bw_pick));
    BW_TRY(
        bw_plan_write(&self->plan, self->call.picks, self->picks, padded, sizeof(bw_pick), error));
    bw_terrain_batch call = self->call;
    call.outputs = self->output_buffer;
    call.output_pitch = padded;
    for (call.first = 0; call.first < padded; call.first += self->options.batch) {
        BW_TRY(bw_terrain_gradient_enqueue(&self->network, &call, error));
    }
    return bw_plan_read(&self->plan, self->output_buffer, self->outputs,
                        padded * self->model->sizes.classes, sizeof(float), error);
}

/* Sets one output's threshold, and returns how many of its pixels a map would get right. */
static double judge(bw_terrain_trainer *self, int32_t judged, int64_t count)
{
    const int32_t classes = self->model->sizes.classes;
    const int64_t pitch = bw_round_up(count, self->options.batch);
    double right = 0;
    for (int64_t output = 0, i = 0; output < classes; output++) {
        const int64_t size = sample_size(self, (int32_t)output);
        for (const int64_t end = i + size; i < end; i++) {
            const float own = self->outputs[judged * pitch + i];
            const float weight =
                (float)bw_atlas_examples(&self->atlas, (int32_t)output) / (float)size;
            self->responses[i] = (bw_response){
                own, weight, self->picks[i].positives[judged / 32] >> (judged % 32) & 1};
            bool wins = output == judged;
            for (int64_t other = 0; wins && other < classes; other++) {
                wins = self->outputs[other * pitch + i] <= own;
            }
            right += wins ? weight : 0;
        }
    }
    double *rate = &self->fit.classes[judged].equal_error;
    if (!bw_threshold_find(self->responses, count, &self->model->thresholds[judged], rate)) {
        *rate = NAN;
    }
    return right;
}

static bw_status train(void *job, const void *arguments, bw_error *error)
{
    (void)arguments;
    bw_terrain_trainer *self = job;
    bw_context *context = self->plan.context;
    const bw_step *step = &self->network.step;
    bw_stage_begin(context, "terrain_atlas", "host");
    BW_TRY(bw_stage_end(context, load(self, error), error));
    bw_step_begin(step);
    int64_t count = 0;
    bw_status status = learn(self, error);
    if (status == BW_OK) {
        status = respond(self, &count, error);
    }
    BW_TRY(bw_step_end(step, status, error));
    self->fit.accuracy = 0;
    for (int32_t i = 0; i < self->model->sizes.classes; i++) {
        self->fit.accuracy += judge(self, i, count) / (double)self->atlas.starts[BW_MAX_CLASSES];
    }
    return bw_terrain_model_check(self->model, error);
}

bw_status bw_terrain_trainer_run(bw_terrain_trainer *trainer, bw_error *error)
{
    return bw_job_run(trainer, train, NULL, NULL, error);
}

const bw_terrain_model *bw_terrain_trainer_model(const bw_terrain_trainer *trainer)
{
    return trainer->model;
}

const bw_terrain_fit *bw_terrain_trainer_fit(const bw_terrain_trainer *trainer)
{
    return &trainer->fit;
}

void bw_terrain_trainer_destroy(bw_terrain_trainer *trainer)
{
    bw_job_destroy(trainer);
}
