#include "src/hyperspectral/train/captures.h"

#include "host/rasters/walk.h"
#include "src/hyperspectral/calibrate/job.h"

#include <string.h>

typedef struct captures {
    bw_context *context;
    const bw_train_options *options;
    bw_scene *scenes;
    int32_t count;
    bw_pixel_list *list;
    bw_arena **arena;

    bw_recipe recipe;
    const char *leader;     /* the cube that the recipe is from; NULL: there is none */
    bw_treatment treatment; /* of the scene in hand */
    bw_arena *scratch;      /* likewise */
} captures;

static bw_request request_for(const captures *job, int32_t scene)
{
    const bw_train_options *options = job->options;
    return (bw_request){.references =
                            options->references ? options->references[scene] : (bw_references){0},
                        .steps = options->steps};
}

/* The first recipe with steps, else the first at all, without the bands that any scene lacks. */
static bw_status agree_on_recipe(captures *job, bw_error *error)
{
    for (int32_t scene = 0; scene < job->count; scene++) {
        const bw_raster *cube = job->scenes[scene].cube;
        const bw_request request = request_for(job, scene);
        const bw_recipe *own = &job->treatment.recipe;
        bw_arena_release(&job->scratch);
        BW_TRY(bw_treatment_plan(&job->treatment, cube, &request, &job->scratch, error));
        if (job->leader ? bw_recipe_has_steps(own) && !bw_recipe_has_steps(&job->recipe)
                        : !bw_recipe_is_empty(own)) {
            job->recipe = *own;
            job->leader = bw_raster_name(cube, "an earlier cube");
        }
        for (int32_t band = 0; job->treatment.pending && band < job->recipe.bands; band++) {
            job->recipe.left_out[band] |= own->left_out[band];
        }
    }
    return BW_OK;
}

static void gather_block(const bw_walk *walk, const bw_labelled_pixel *pixels, int32_t count,
                         const bw_raster *kept)
{
    for (int32_t i = 0; i < count; i++) {
        const bw_rectangle own = {pixels[i].row - walk->place.top,
                                  pixels[i].column - walk->place.left, 1, 1};
        if (own.top >= 0 && own.top < walk->place.rows && own.left >= 0 &&
            own.left < walk->place.columns) {
            const bw_raster from = bw_raster_part(&walk->block, own, 0, kept->bands);
            const bw_raster to = bw_raster_part(kept, (bw_rectangle){0, i, 1, 1}, 0, kept->bands);
            bw_raster_copy(&from, &to);
        }
    }
}

/* In one pass, whichever way the cube lies. */
static bw_status gather(const bw_raster *cube, const bw_labelled_pixel *pixels, int32_t count,
                        const bw_raster *kept, bw_error *error)
{
    const bool by_columns = bw_raster_lies_by_columns(cube);
    bw_arena *scratch = NULL;
    bw_walk walk;
    BW_TRY(bw_walk_open(&walk, cube, bw_walk_strips(cube, by_columns), &scratch, error));
    for (int32_t first = 0, end = 0; bw_walk_read(&walk); first = by_columns ? 0 : end) {
        while (end < count && pixels[end].row < walk.place.top + walk.place.rows) {
            end++;
        }
        const bw_raster rest =
            bw_raster_part(kept, (bw_rectangle){0, first, 1, end - first}, 0, kept->bands);
        gather_block(&walk, pixels + first, end - first, &rest);
    }
    bw_arena_release(&scratch);
    return BW_OK;
}

/* Replaces a scene's cube by a row of its labelled pixels. A valid pixel comes last, so that only
 * the bands which the whole cube lacks seem unusable. */
static bw_status keep_labelled(captures *job, int32_t scene, const bw_raster *cube, bw_error *error)
{
    const int64_t bands = cube->bands, bytes = bands * (int64_t)bw_sample_size(cube->type);
    bw_labelled_pixel *pixels = job->list->pixels;
    int32_t count = 0, usable[BW_MAX_BANDS];
    while (pixels->scene != scene) {
        pixels++;
    }
    for (; pixels + count < job->list->pixels + job->list->count && pixels[count].scene == scene;
         count++) {
        pixels[count].gathered = count + 1;
    }
    bw_raster *kept = bw_arena_zeroed(job->arena, 1, sizeof *kept);
    char *values = bw_arena_zeroed(job->arena, count + INT64_C(1), (size_t)bytes);
    bool *bad = bw_arena_zeroed(job->arena, bands, sizeof *bad);
    const bw_metadata *given = &cube->metadata;
    bw_metadata own = {given->has_no_data, given->no_data, given->gains, given->offsets,
                       .bad_bands = bad};
    if (!kept || !values || !bad ||
        !BW_ARENA_KEEP(job->arena, given->wavelengths, bands, own.wavelengths)) {
        return BW_FAIL_MEMORY(error);
    }
    memset(values + count * bytes, bw_raster_no_data(cube) == 0, (size_t)bytes);
    memset(bad, true, (size_t)bands);
    for (int32_t i = bw_raster_usable_bands(cube, usable); i > 0; i--) {
        bad[usable[i - 1]] = false;
    }
    *kept = bw_raster_view(values, cube->type, 1, count + INT64_C(1), bands, BW_BIP);
    kept->byte_swapped = cube->byte_swapped;
    kept->metadata = own;
    kept->name = job->scenes[scene].cube->name;
    job->scenes[scene].cube = kept;
    return gather(cube, pixels, count, kept, error);
}

static bw_status process_scene(captures *job, int32_t scene, bw_error *error)
{
    const bw_raster *capture = job->scenes[scene].cube;
    bw_calibration_summary *summaries = job->options->calibrations;
    /* A single scene's treatment is still in hand. */
    if (job->count > 1) {
        const bw_request request = request_for(job, scene);
        bw_arena_release(&job->scratch);
        BW_TRY(bw_treatment_follow(&job->treatment, capture, &request, &job->recipe, job->leader,
                                   &job->scratch, error));
    }
    if (!job->treatment.pending) {
        return BW_OK;
    }
    bw_raster cube = {0};
    bw_status status = bw_calibrate_once(job->context, capture, &job->treatment, &cube,
                                         summaries ? &summaries[scene] : NULL, error);
    if (status == BW_OK) {
        status = keep_labelled(job, scene, &cube, error);
    }
    bw_raster_release(&cube);
    return status;
}

static bw_status process(captures *job, const char **preprocessing, bw_error *error)
{
    BW_TRY(agree_on_recipe(job, error));
    for (int32_t scene = 0; scene < job->count; scene++) {
        BW_TRY(job->leader ? process_scene(job, scene, error) : BW_OK);
        /* Training reads each labelled pixel many times. */
        const bw_raster *cube = job->scenes[scene].cube;
        BW_TRY(bw_raster_is_paged(cube) ? keep_labelled(job, scene, cube, error) : BW_OK);
    }
    if (!job->leader) {
        return BW_OK;
    }
    *preprocessing = bw_recipe_text(&job->recipe, job->arena);
    return *preprocessing ? BW_OK : BW_FAIL_MEMORY(error);
}

bw_status bw_captures_process(bw_context *context, const bw_scene **scenes, int32_t scene_count,
                              const bw_train_options *options, bw_pixel_list *list,
                              bw_arena **arena, const char **preprocessing, bw_error *error)
{
    *preprocessing = NULL;
    captures job = {
        context,     options, bw_arena_copy(arena, *scenes, scene_count, sizeof **scenes),
        scene_count, list,    .arena = arena};
    if (!job.scenes) {
        return BW_FAIL_MEMORY(error);
    }
    *scenes = job.scenes;
    if (options->calibrations) {
        memset(options->calibrations, 0, (size_t)scene_count * sizeof *options->calibrations);
    }
    const bw_status status = process(&job, preprocessing, error);
    bw_arena_release(&job.scratch);
    return status;
}
