/* bandwise info. The facts are gathered once, as JSON, and the text is a view of that. */
#include "failure.h"
#include "json.h"
#include "reading.h"

#include <string.h>

enum { KEY_WIDTH = 19, LONGEST_LIST_SHOWN = 12 };

typedef struct info_settings {
    bw_read_options read;
} info_settings;

static const cli_option info_options[] = {READING_OPTIONS(info_settings, read), {0}};

static json_t *numbers_to_json(const double *numbers, int64_t count)
{
    json_t *array = numbers ? json_array() : json_null();
    for (int64_t i = 0; numbers && i < count; i++) {
        array = append_json(array, number_to_json(numbers[i]));
    }
    return array;
}

static json_t *classes_to_json(const bw_class *classes, int32_t count)
{
    json_t *array = count ? json_array() : json_null();
    for (int32_t i = 0; i < count; i++) {
        array = append_json(array, class_to_json(&classes[i]));
    }
    return array;
}

static json_t *describe_raster(const bw_raster *raster, const char *format)
{
    const bw_metadata *metadata = &raster->metadata;
    const bw_georeference *place = &metadata->georeference;
    json_t *bad_bands = json_array();
    json_t *band_names = metadata->band_names ? json_array() : json_null();
    for (int64_t band = 0; band < raster->bands; band++) {
        if (metadata->bad_bands && metadata->bad_bands[band]) {
            bad_bands = append_json(bad_bands, json_integer(band));
        }
        if (metadata->band_names) {
            band_names = append_json(band_names, text_to_json(metadata->band_names[band]));
        }
    }
    // clang-format off
    return json_pack("{ss ss sI sI sI ss ss so so so so so so so so so so so}",
                     "kind", "raster",
                     "format", format,
                     "rows", (json_int_t)raster->rows,
                     "columns", (json_int_t)raster->columns,
                     "bands", (json_int_t)raster->bands,
                     "type", bw_sample_type_name(raster->type),
                     "interleave", bw_raster_interleave_name(raster),
                     "no_data", metadata->has_no_data ? number_to_json(metadata->no_data)
                                                      : json_null(),
                     "gains", numbers_to_json(metadata->gains, raster->bands),
                     "offsets", numbers_to_json(metadata->offsets, raster->bands),
                     "wavelengths", numbers_to_json(metadata->wavelengths, raster->bands),
                     "bad_bands", bad_bands,
                     "band_names", band_names,
                     "transform", numbers_to_json(place->has_transform ? place->transform : NULL, 6),
                     "coordinate_system", text_to_json(place->coordinate_system),
                     "map_info", text_to_json(place->map_info),
                     "preprocessing", text_to_json(metadata->preprocessing),
                     "classes", classes_to_json(metadata->classes, metadata->class_count));
    // clang-format on
}

static json_t *indices_to_json(const int32_t *indices, int32_t count)
{
    json_t *list = json_array();
    for (int32_t i = 0; i < count; i++) {
        list = append_json(list, json_integer(indices[i]));
    }
    return list;
}

static json_t *describe_model(const bw_model *model, const char *format)
{
    // clang-format off
    return json_pack("{ss ss ss si so so sb so so so ss so}",
                     "kind", "model",
                     "format", format,
                     "kernel", bw_svm_kernel_name(model->kernel),
                     "bands", model->cube_bands,
                     "bands_in_use", indices_to_json(model->band_indices, model->band_count),
                     "wavelengths", numbers_to_json(model->wavelengths, model->band_count),
                     "probabilities", model->has_probabilities,
                     "cost", model->cost > 0 ? json_real(model->cost) : json_null(),
                     "level", model->level > 0 ? json_real(model->level) : json_null(),
                     "preprocessing", text_to_json(model->preprocessing),
                     "filter", bw_filter_name(model->filter),
                     "classes", classes_to_json(model->classes, model->class_count));
    // clang-format on
}

static json_t *describe_terrain_model(const bw_terrain_model *model, const char *format)
{
    const bw_terrain_sizes *sizes = &model->sizes;
    json_t *thresholds = json_array();
    for (int32_t i = 0; i < sizes->classes; i++) {
        thresholds = append_json(thresholds, json_real(model->thresholds[i]));
    }
    // clang-format off
    return json_pack("{ss ss si s[iii] ss si so so}",
                     "kind", "terrain_model",
                     "format", format,
                     "bands", sizes->channels,
                     "layers", sizes->first_maps, sizes->second_maps, sizes->hidden,
                     "targets", bw_terrain_targets_name(model->targets),
                     "kept_tiles", model->kept_count,
                     "thresholds", thresholds,
                     "classes", classes_to_json(model->classes, sizes->classes));
    // clang-format on
}

static json_t *describe_autoencoder(const bw_autoencoder *model, const char *format)
{
    const bw_autoencoder_sizes *sizes = &model->sizes;
    // clang-format off
    return json_pack("{ss ss si so so si si sf sf sf sI so}",
                     "kind", "autoencoder",
                     "format", format,
                     "bands", sizes->cube_bands,
                     "bands_in_use", indices_to_json(model->band_indices, sizes->bands),
                     "wavelengths", numbers_to_json(model->metadata.wavelengths, sizes->cube_bands),
                     "hidden", sizes->hidden,
                     "code", sizes->code,
                     "low", model->low,
                     "high", model->high,
                     "error", model->error,
                     "iterations", (json_int_t)model->iterations,
                     "preprocessing", text_to_json(model->metadata.preprocessing));
    // clang-format on
}

static bw_status describe_file(const char *path, const bw_read_options *options, json_t **facts,
                               bw_error *error)
{
    bw_file_kind kind = BW_FILE_RASTER;
    const char *format = NULL;
    TRY(bw_file_identify(path, &kind, &format, error));
    if (kind == BW_FILE_MODEL) {
        bw_model *model = NULL;
        TRY(bw_model_read(path, &model, error));
        *facts = describe_model(model, format);
        bw_model_destroy(model);
    } else if (kind == BW_FILE_AUTOENCODER) {
        bw_autoencoder *model = NULL;
        TRY(bw_autoencoder_read(path, &model, error));
        *facts = describe_autoencoder(model, format);
        bw_autoencoder_destroy(model);
    } else if (kind == BW_FILE_TERRAIN_MODEL) {
        bw_terrain_model *model = NULL;
        TRY(bw_terrain_model_read(path, &model, error));
        *facts = describe_terrain_model(model, format);
        bw_terrain_model_destroy(model);
    } else {
        bw_raster raster;
        TRY(bw_raster_read(path, options, &raster, error));
        *facts = describe_raster(&raster, format);
        bw_raster_release(&raster);
    }
    return *facts ? BW_OK : FAIL_MEMORY(error);
}

static void print_scalar(const json_t *value)
{
    if (json_is_string(value)) {
        fputs(json_string_value(value), stdout);
    } else if (json_is_number(value)) {
        printf("%.10g", json_number_value(value));
    } else if (json_is_boolean(value)) {
        fputs(json_is_true(value) ? "yes" : "no", stdout);
    }
}

static void print_list(const json_t *list)
{
    const size_t count = json_array_size(list);
    const bool shortened = count > LONGEST_LIST_SHOWN;
    for (size_t i = 0; i < (shortened ? 2 : count); i++) {
        fputs(i ? ", " : "", stdout);
        print_scalar(json_array_get(list, i));
    }
    if (shortened) {
        fputs(", ... ", stdout);
        print_scalar(json_array_get(list, count - 1));
        printf(" (%zu in all)", count);
    }
}

/* One record to a line, as its known values. */
static void print_records(const json_t *records)
{
    for (size_t i = 0; i < json_array_size(records); i++) {
        if (i > 0) {
            printf("\n%*s", KEY_WIDTH, "");
        }
        const char *key = NULL, *separator = "";
        json_t *record = json_array_get(records, i), *value = NULL;
        json_object_foreach (record, key, value) {
            if (!json_is_null(value)) {
                fputs(separator, stdout);
                print_scalar(value);
                separator = "  ";
            }
        }
    }
}

/* Well-known text runs to many lines, and starts with a name in quotes. */
static void print_system_name(const char *text)
{
    const char *quote = strchr(text, '"'), *name = quote ? quote + 1 : text;
    printf("%.*s", (int)strcspn(name, "\""), name);
}

static void print_facts(json_t *facts)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (facts, key, value) {
        if (json_is_null(value) || (json_is_array(value) && json_array_size(value) == 0)) {
            continue;
        }
        printf("%-*s", KEY_WIDTH, key);
        if (strcmp(key, "coordinate_system") == 0) {
            print_system_name(json_string_value(value));
        } else if (!json_is_array(value)) {
            print_scalar(value);
        } else if (json_is_object(json_array_get(value, 0))) {
            print_records(value);
        } else {
            print_list(value);
        }
        putchar('\n');
    }
}

static bw_status run_info(int argc, char **argv, bw_error *error)
{
    bool json = false;
    info_settings settings = {bw_read_defaults()};
    settings.read.map = settings.read.metadata_only = true;
    option_group groups[] = {
        json_option(&json), {"Reading files", info_options, .settings = &settings}, {0}};
    const operand_list files = parse_arguments(&info_command, groups, argc, argv);

    json_t *facts = NULL;
    TRY(describe_file(files.values[0], &settings.read, &facts, error));
    if (json) {
        return print_json(facts, error);
    }
    print_facts(facts);
    json_decref(facts);
    return BW_OK;
}

const cli_command info_command = {
    .name = "info",
    .summary = "Describe a cube, a label map or a model",
    .usage = "FILE [--json]",
    .details = "Bands are counted from 0 and wavelengths are in nanometres. The text shortens long "
               "lists; the JSON has them whole.",
    .example = "cube.hdr",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_info,
};
