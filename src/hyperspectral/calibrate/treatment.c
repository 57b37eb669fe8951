#include "src/hyperspectral/calibrate/treatment.h"

#include "host/rasters/level.h"
#include "host/rasters/raster.h"
#include "src/ops/common/probe.h"

#include <math.h>
#include <string.h>

/* The usual tolerance takes this from 0.02 to 8, which is below any sensor's counts. */
#define REFLECTANCE_LEVEL 0.4
/* That of a spectrum that is scaled to 0..1. */
#define SCALED_LEVEL 0.5
/* No sensor gives so little of its dark reference's level, and no scene so little of the white's.
 */
#define LEAST_OF_DARK 0.05
#define LEAST_OF_WHITE 0.001

static const char *name_of(const bw_raster *cube)
{
    return bw_raster_name(cube, "the cube");
}

static bool has_references(const bw_request *request)
{
    return request->references.white || request->references.dark;
}

static double level_of(const bw_raster *cube, const bw_recipe *recipe)
{
    int32_t usable[BW_MAX_BANDS], count = 0;
    const int32_t usable_count = bw_raster_usable_bands(cube, usable);
    const bw_band_span reach = bw_recipe_reach(recipe);
    for (int32_t i = 0; i < usable_count; i++) {
        if (usable[i] >= reach.first && usable[i] < reach.end && !recipe->left_out[usable[i]]) {
            usable[count++] = usable[i];
        }
    }
    double typical[BW_MAX_BANDS];
    bw_probe probe = {.typical = typical};
    if (count > 0) {
        bw_probe_bands(&probe, cube, usable, count);
    }
    return probe.level;
}

static double starting_level(const bw_recipe *recipe)
{
    return recipe->reflectance ? REFLECTANCE_LEVEL : recipe->level;
}

/* Reflectance that has no record of it would be calibrated twice, and scaling would hide that.
 * Plain whole numbers are counts, and are spared the look at each frame. */
static double least_level(const bw_treatment *treatment, const bw_raster *cube,
                          const bw_request *request)
{
    const bool plain = cube->type != BW_FLOAT16 && cube->type != BW_FLOAT32 &&
                       cube->type != BW_FLOAT64 && !cube->metadata.gains;
    if (!treatment->lighting.given || request->ignore_level || plain) {
        return 0;
    }
    return fmax(LEAST_OF_DARK * level_of(request->references.dark, &treatment->recipe),
                LEAST_OF_WHITE * level_of(request->references.white, &treatment->recipe));
}

static bw_status check_counts(const bw_treatment *treatment, const bw_raster *cube, bw_error *error)
{
    const double level = treatment->least_level > 0 ? level_of(cube, &treatment->recipe) : 0;
    if (level > 0 && level < treatment->least_level) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s has values of about %.3g, far below its references': if it is "
                       "reflectance already, leave out --white and --dark",
                       name_of(cube), level);
    }
    return BW_OK;
}

bw_status bw_treatment_refuse_repeat(const bw_raster *cube, bw_error *error)
{
    return BW_FAIL(error, BW_ERROR_DATA,
                   "%s has been pre-processed already (%.300s): leave out the options for that, or "
                   "start from the raw capture",
                   name_of(cube), cube->metadata.preprocessing);
}

bw_status bw_treatment_check_raw(const bw_raster *cube, bw_error *error)
{
    bw_recipe done;
    BW_TRY(bw_recipe_parse(cube->metadata.preprocessing, name_of(cube), cube->bands, &done, error));
    return done.reflectance || bw_recipe_has_steps(&done) ? bw_treatment_refuse_repeat(cube, error)
                                                          : BW_OK;
}

/* Leaves the cube's own history in the treatment. */
static bw_status begin(bw_treatment *treatment, const bw_raster *cube, const bw_request *request,
                       bw_error *error)
{
    *treatment = (bw_treatment){.may_insist = request->may_insist};
    const bw_recipe *done = &treatment->recipe;
    BW_TRY(bw_steps_check(&request->steps, error));
    if (request->processed && has_references(request)) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT,
                       "a cube that is processed already takes no references");
    }
    BW_TRY(bw_raster_check(cube, "the cube", error));
    BW_TRY(bw_recipe_parse(cube->metadata.preprocessing, name_of(cube), cube->bands,
                           &treatment->recipe, error));
    if (bw_recipe_has_steps(done) && bw_steps_any(&request->steps) &&
        !bw_recipe_follows(done, &request->steps)) {
        return bw_treatment_refuse_repeat(cube, error);
    }
    return has_references(request) ? bw_treatment_check_raw(cube, error) : BW_OK;
}

/* For each band, why it can't be used, or NULL. A frame with no data at all lacks no band. */
static void find_faults(const bw_treatment *treatment, const bw_raster *cube, const char **faults)
{
    int32_t usable[BW_MAX_BANDS];
    const int32_t count = bw_raster_usable_bands(cube, usable);
    const bw_band_span reach = bw_recipe_reach(&treatment->recipe);
    for (int32_t band = 0, next = 0; band < cube->bands; band++) {
        const bool has_data = next < count && usable[next] == band;
        next += has_data;
        faults[band] = NULL;
        if (band < reach.first || band >= reach.end) {
            continue;
        }
        if (bw_raster_band_is_bad(cube, band)) {
            faults[band] = "marked bad";
        } else if (count > 0 && !has_data) {
            faults[band] = "no-data in every pixel";
        } else if (!bw_lighting_reaches(&treatment->lighting, band)) {
            faults[band] = "bad, or nowhere brighter than dark, in its white reference";
        }
    }
}

static bw_status check_any_band(const bw_treatment *treatment, const bw_raster *cube,
                                const char **faults, bw_error *error)
{
    const bw_steps *steps = &treatment->recipe.steps;
    for (int32_t band = steps->first_band - 1; band < steps->last_band; band++) {
        if (!faults[band]) {
            return BW_OK;
        }
    }
    return BW_FAIL(error, BW_ERROR_DATA, "%s has no band to use: band %d, for one, is %s%s",
                   name_of(cube), steps->first_band, faults[steps->first_band - 1],
                   treatment->lighting.given ? "; are the references the wrong way round?" : "");
}

bw_status bw_treatment_plan(bw_treatment *treatment, const bw_raster *cube,
                            const bw_request *request, bw_arena **arena, bw_error *error)
{
    BW_TRY(begin(treatment, cube, request, error));
    bw_recipe *recipe = &treatment->recipe;
    const bw_steps *steps = &request->steps;
    treatment->pending = !bw_recipe_has_steps(recipe) && !request->processed &&
                         (has_references(request) || bw_steps_any(steps) || steps->saturation > 0);
    if (!treatment->pending) {
        return BW_OK;
    }
    BW_TRY(bw_lighting_open(&treatment->lighting, &request->references, cube, steps->saturation,
                            arena, error));
    BW_TRY(bw_recipe_set_steps(recipe, steps, cube, error));
    const char *faults[BW_MAX_BANDS];
    find_faults(treatment, cube, faults);
    BW_TRY(check_any_band(treatment, cube, faults, error));
    for (int32_t band = 0; band < cube->bands; band++) {
        recipe->left_out[band] = faults[band] != NULL;
    }
    recipe->reflectance |= treatment->lighting.given;
    recipe->level = recipe->reflectance ? 0 : level_of(cube, recipe);
    treatment->least_level = least_level(treatment, cube, request);
    return check_counts(treatment, cube, error);
}

static bw_status refuse_difference(const char *subject, const bw_recipe *wanted, const char *owner,
                                   bw_arena **arena, bw_error *error)
{
    const char *text = bw_recipe_text(wanted, arena);
    return subject && text
               ? BW_FAIL(error, BW_ERROR_DATA, "%s, but %s is for '%.300s'", subject, owner, text)
               : BW_FAIL_MEMORY(error);
}

static bool is_same_recipe(const bw_recipe *done, const bw_recipe *wanted)
{
    return done->bands == wanted->bands && bw_recipe_follows(wanted, &done->steps) &&
           memcmp(done->left_out, wanted->left_out, sizeof done->left_out) == 0 &&
           bw_levels_agree(starting_level(done), starting_level(wanted));
}

/* For a cube with no steps on record, which may have lost that record on its way. */
static bw_status is_processed(const bw_raster *cube, const bw_request *request,
                              const bw_recipe *wanted, const char *owner, bool *processed,
                              bw_error *error)
{
    const int32_t result_bands = bw_recipe_result_bands(wanted);
    const bool maybe =
        !cube->metadata.preprocessing && !has_references(request) && cube->bands == result_bands;
    *processed = request->processed || (maybe && result_bands != wanted->bands);
    if (!*processed && cube->bands != wanted->bands && result_bands != wanted->bands) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s has %d bands, but %s is for captures of %d, or for cubes of %d that "
                       "were made from those",
                       name_of(cube), (int)cube->bands, owner, wanted->bands, result_bands);
    }
    if (!*processed && cube->bands != wanted->bands) {
        return BW_FAIL(error, BW_ERROR_DATA, "%s has %d bands, but %s is for cubes of %d",
                       name_of(cube), (int)cube->bands, owner, wanted->bands);
    }
    /* Of the steps that keep the number of bands, only a noise filter can't be repeated. */
    if (!*processed && maybe && wanted->steps.noise_filter != BW_NOISE_NONE &&
        cube->type == BW_FLOAT32 && !bw_steps_any(&request->steps)) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s doesn't say whether it has been through the noise filter of %s: add "
                       "--processed if it has, or else the options that the model was trained with",
                       name_of(cube), owner);
    }
    return BW_OK;
}

/* With steps, the same bands must be left out. Without, a model checks for its bands itself. */
static bw_status check_bands(bw_treatment *treatment, const bw_raster *cube, const char *owner,
                             bw_error *error)
{
    bw_recipe *recipe = &treatment->recipe;
    const char *faults[BW_MAX_BANDS];
    find_faults(treatment, cube, faults);
    BW_TRY(check_any_band(treatment, cube, faults, error));
    for (int32_t band = 0; band < cube->bands; band++) {
        if (!bw_recipe_has_steps(recipe)) {
            recipe->left_out[band] = faults[band] != NULL;
        } else if (faults[band] && !recipe->left_out[band]) {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "%s: band %d is %s, but %s needs it: train without it", name_of(cube),
                           band + 1, faults[band], owner);
        }
    }
    return BW_OK;
}

static bw_status follow_steps(bw_treatment *treatment, const bw_raster *cube,
                              const bw_request *request, const bw_recipe *wanted, const char *owner,
                              bw_arena **arena, bw_error *error)
{
    const bool reflectance = treatment->recipe.reflectance || has_references(request);
    if (reflectance && !request->ignore_level &&
        !bw_levels_agree(REFLECTANCE_LEVEL, starting_level(wanted))) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s is calibrated to reflectance, but %s is for values of about %.3g: use "
                       "references for both or for neither",
                       name_of(cube), owner, wanted->level);
    }
    /* The wanted saturation is of stored counts, which a cube of reflectance no longer has. */
    const bool has_counts = has_references(request) || !(reflectance || wanted->reflectance);
    bw_steps *steps = &treatment->recipe.steps;
    treatment->recipe = *wanted;
    if (request->steps.saturation > 0 || !has_counts) {
        steps->saturation = request->steps.saturation;
    }
    treatment->level_owner = reflectance || request->ignore_level ? NULL : owner;
    treatment->pending =
        has_references(request) || bw_recipe_has_steps(wanted) || steps->saturation > 0;
    BW_TRY(bw_lighting_open(&treatment->lighting, &request->references, cube, steps->saturation,
                            arena, error));
    treatment->least_level = least_level(treatment, cube, request);
    BW_TRY(bw_treatment_check_level(treatment, cube, error));
    return treatment->pending ? check_bands(treatment, cube, owner, error) : BW_OK;
}

bw_status bw_treatment_follow(bw_treatment *treatment, const bw_raster *cube,
                              const bw_request *request, const bw_recipe *wanted, const char *owner,
                              bw_arena **arena, bw_error *error)
{
    BW_TRY(begin(treatment, cube, request, error));
    if (bw_steps_any(&request->steps) && !bw_recipe_follows(wanted, &request->steps)) {
        return refuse_difference("the options ask for other pre-processing", wanted, owner, arena,
                                 error);
    }
    if (bw_recipe_has_steps(&treatment->recipe)) {
        return is_same_recipe(&treatment->recipe, wanted)
                   ? BW_OK
                   : refuse_difference(bw_arena_format(arena, "%s was pre-processed as '%.300s'",
                                                       name_of(cube), cube->metadata.preprocessing),
                                       wanted, owner, arena, error);
    }
    bool processed = false;
    BW_TRY(is_processed(cube, request, wanted, owner, &processed, error));
    return processed ? BW_OK : follow_steps(treatment, cube, request, wanted, owner, arena, error);
}

bw_status bw_treatment_check_level(const bw_treatment *treatment, const bw_raster *cube,
                                   bw_error *error)
{
    BW_TRY(check_counts(treatment, cube, error));
    const bw_recipe *recipe = &treatment->recipe;
    const double level = treatment->level_owner ? level_of(cube, recipe) : 0;
    const bool only_scales = recipe->steps.scale && recipe->steps.noise_filter == BW_NOISE_NONE &&
                             bw_recipe_result_bands(recipe) == recipe->bands;
    if (bw_levels_agree(level, starting_level(recipe)) ||
        (only_scales && level <= 1 && bw_levels_agree(level, SCALED_LEVEL))) {
        return BW_OK;
    }
    const char *otherwise = treatment->may_insist ? ", or insist with --ignore-level" : "";
    if (recipe->reflectance) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s has values of about %.3g, but %s is for reflectance: give the "
                       "references with --white and --dark%s",
                       name_of(cube), level, treatment->level_owner, otherwise);
    }
    return BW_FAIL(error, BW_ERROR_DATA,
                   "%s has values of about %.3g, but %s is for values of about %.3g: convert the "
                   "cube to the same units%s",
                   name_of(cube), level, treatment->level_owner, recipe->level, otherwise);
}
