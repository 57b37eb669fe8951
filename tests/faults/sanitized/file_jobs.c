/* Writing and reading each kind of file. */
#include "tests/faults/sanitized/jobs.h"

#include <stdio.h>

enum { NPY, ENVI, CSV, PNG, JPEG };
enum { PATH_SIZE = 64 };

static const char *const raster_names[] = {"a.npy", "a.hdr", "a.csv", "a.png", "a.jpg"};

static const char *locate(const workspace *w, const char *name, char path[PATH_SIZE])
{
    snprintf(path, PATH_SIZE, "%s/%s", w->folder, name);
    return path;
}

/* The path lasts until the end of the block. */
#define OUT(name) locate(w, name, (char[PATH_SIZE]){""})

static bw_status round_trip(workspace *w, const bw_raster *raster, bw_error *error)
{
    const char *path = OUT(raster_names[w->job->form]);
    BW_TRY(bw_raster_write(path, raster, error));
    BW_TRY(bw_raster_read(path, &(bw_read_options){.map = true}, w->made.rasters, error));
    note_raster(w, w->made.rasters);
    return BW_OK;
}

static bw_status store_cube(workspace *w, bw_error *error)
{
    return round_trip(w, &w->in->cube, error);
}

static bw_status store_map(workspace *w, bw_error *error)
{
    return round_trip(w, &w->in->labels, error);
}

static bw_status store_photo(workspace *w, bw_error *error)
{
    return round_trip(w, &w->in->photo, error);
}

static bw_status convert(workspace *w, bw_error *error)
{
    bw_convert_options options = bw_convert_defaults();
    options.read.memory = 1 << 16;
    options.has_type = options.has_interleave = true;
    options.type = BW_FLOAT64;
    options.interleave = w->in == inputs.frames ? BW_BIL : BW_BSQ;
    return bw_file_convert("large.hdr", OUT("a.hdr"), &options, NULL, error);
}

/* Its header must be found. */
static bw_status read_data_file(workspace *w, bw_error *error)
{
    BW_TRY(bw_raster_read("labels.img", NULL, w->made.rasters, error));
    note_raster(w, w->made.rasters);
    return BW_OK;
}

static bw_status read_label_maps(workspace *w, bw_error *error)
{
    const char *const paths[] = {"labels.hdr", "mask.png"};
    bw_read_options options = bw_read_defaults();
    options.palette_name = "palette.csv";
    BW_TRY(bw_label_maps_read(paths, 2, &options, w->made.rasters, error));
    note_raster(w, &w->made.rasters[0]);
    note_raster(w, &w->made.rasters[1]);
    return BW_OK;
}

static bw_status read_model(workspace *w, const char *path, bw_error *error)
{
    bw_file_kind kind = BW_FILE_RASTER;
    const char *format = NULL;
    BW_TRY(bw_file_identify(path, &kind, &format, error));
    NOTE(w, kind), note_text(w, format);
    if (kind == BW_FILE_AUTOENCODER) {
        BW_TRY(bw_autoencoder_read(path, &w->made.autoencoder, error));
        note_autoencoder(w, w->made.autoencoder);
    } else if (kind == BW_FILE_TERRAIN_MODEL) {
        BW_TRY(bw_terrain_model_read(path, &w->made.terrain, error));
        note_terrain(w, w->made.terrain);
    } else {
        BW_TRY(bw_model_read(path, &w->made.model, error));
        note_model(w, w->made.model);
        BW_TRY(bw_model_apply_palette(w->made.model, "palette.csv", error));
        note_model(w, w->made.model);
    }
    return BW_OK;
}

static bw_status store_model(workspace *w, bw_error *error)
{
    const char *path = OUT("a.safetensors");
    const bw_model *svm = w->in == inputs.frames ? inputs.rbf : inputs.linear;
    BW_TRY(w->job->form == BW_FILE_MODEL ? bw_model_write(path, svm, error)
           : w->job->form == BW_FILE_AUTOENCODER
               ? bw_autoencoder_write(path, inputs.autoencoder, error)
               : bw_terrain_model_write(path, inputs.terrain, error));
    return read_model(w, path, error);
}

static bw_status read_libsvm(workspace *w, bw_error *error)
{
    return read_model(w, "libsvm.model", error);
}

static bw_status read_scene_list(workspace *w, bw_error *error)
{
    BW_TRY(bw_scene_list_read("scenes.csv", &w->made.scenes, error));
    for (int32_t i = 0; i < w->made.scenes.count; i++) {
        const bw_listed_scene *scene = &w->made.scenes.scenes[i];
        note_text(w, scene->cube), note_text(w, scene->labels), note_text(w, scene->group);
    }
    return BW_OK;
}

static bw_status reserve(workspace *w, const char *path, bw_output_kind kind, bw_error *error)
{
    BW_TRY(w->made.outputs ? BW_OK : bw_outputs_create(&w->made.outputs, error));
    BW_TRY(bw_outputs_protect(w->made.outputs, "large.hdr", error));
    return bw_outputs_reserve(w->made.outputs, path, kind, error);
}

/* From tables, or from folders of pictures, to tables. */
static bw_status classify_dataset(workspace *w, bw_error *error)
{
    bw_dataset *references = &w->made.references, *queries = &w->made.queries;
    const bool pictures = w->job->form;
    const bw_dataset_options reading = {.picture_size = {pictures, 2 * pictures}};
    bw_knn_options options = bw_knn_defaults();
    options.k = w->in == inputs.frames ? 1 : 2;
    options.neighbours = true;
    bw_knn_destroy(w->knn);
    w->knn = NULL;
    bw_knn_result_release(&w->neighbours);
    BW_TRY(bw_dataset_read(pictures ? "pictures" : "references.csv", NULL, NULL, &reading,
                           references, error));
    BW_TRY(bw_dataset_read(pictures ? "pictures/a" : "queries.csv", NULL, references, NULL, queries,
                           error));
    note_text(w, references->remarks), note_text(w, queries->remarks);
    BW_TRY(bw_knn_create(w->context, &references->points, &references->labels, &options, &w->knn,
                         error));
    BW_TRY(bw_knn_result_create(w->knn, &queries->points, &w->neighbours, error));
    BW_TRY(bw_knn_run(w->knn, &references->points, &queries->points, &w->neighbours, error));
    BW_TRY(reserve(w, OUT("a.csv"), BW_OUTPUT_MAP, error));
    BW_TRY(reserve(w, OUT("b.csv"), BW_OUTPUT_VALUES, error));
    BW_TRY(bw_outputs_write_predictions(w->made.outputs, OUT("a.csv"), queries, &w->neighbours,
                                        error));
    BW_TRY(bw_outputs_write_neighbours(w->made.outputs, OUT("b.csv"), references, queries,
                                       &w->neighbours, error));
    return bw_outputs_commit(w->made.outputs, error);
}

static bw_status write_documents(workspace *w, bw_error *error)
{
    const char *const routes[] = {OUT("route.csv"), OUT("route.geojson")};
    bw_raster costs = w->in->costs;
    costs.metadata.georeference = (bw_georeference){0}; /* longitudes would need GDAL */
    BW_TRY(
        bw_route_find(w->context, &costs, (bw_cell){0, 0}, (bw_cell){2, 3}, &w->made.route, error));
    for (int i = 0; i < BW_COUNT(routes); i++) {
        BW_TRY(reserve(w, routes[i], bw_route_output_kind(routes[i]), error));
        BW_TRY(bw_outputs_write_route(w->made.outputs, routes[i], &w->made.route, &costs, error));
    }
    BW_TRY(reserve(w, OUT("log.csv"), BW_OUTPUT_VALUES, error));
    BW_TRY(bw_outputs_write_autoencoder_log(w->made.outputs, OUT("log.csv"),
                                            &(bw_autoencoder_step){1, 0.5, 0.1}, 1, error));
    return bw_outputs_commit(w->made.outputs, error);
}

static bw_status write_report(workspace *w, bw_error *error)
{
    const bw_energy_usage usage = {.total = {BW_ENERGY_MEASURED, .joules = 2},
                                   .rails = {{BW_ENERGY_TOO_SHORT, .reason = "brief"}}};
    const bw_report report = {
        .device = w->in->bench.devices->info,
        .runs = 1 + (w->in - inputs.frames),
        .stage_count = 1,
        .stages = {{"svm", "task", 1, .choice = "tuned", .energy = usage,
                    .parameters = {1, {{"GROUP", 4}}, "tiled"}}},
        .rails = {1, {{"package-0", "rapl", true, 1, 2, NULL}}, .covers = "package-0"},
        .energy = usage};
    return bw_report_write(OUT("a.json"), &report, error);
}

static bw_status store_bench(workspace *w, bw_error *error)
{
    bw_bench_results few = w->in->bench;
    few.case_count = few.omission_count = 1;
    if (w->job->form == CSV) {
        return bw_bench_results_write(OUT("a.csv"), &few, error);
    }
    BW_TRY(bw_bench_results_write(OUT("a.json"), &few, error));
    BW_TRY(bw_bench_results_read(OUT("a.json"), &w->made.bench, error));
    const bw_bench_case *first = w->made.bench.cases;
    note_text(w, first->input), note_text(w, first->check), note_text(w, first->series);
    NOTE_ARRAY(w, first->samples, first->sample_count);
    NOTE(w, first->energy.joules), NOTE(w, first->stage_count);
    return BW_OK;
}

static bw_status write_page(workspace *w, bw_error *error)
{
    bw_bench_report_options options = bw_bench_report_defaults();
    options.sizes = (const int64_t[]){1000000};
    options.size_count = 1;
    BW_TRY(bw_bench_report_create(&w->in->bench, (const char *[]){"a.json"}, 1, &options,
                                  &w->made.page, error));
    for (int32_t i = 0; i < w->made.page.export_count; i++) {
        note_text(w, w->made.page.exports[i].text);
    }
    BW_TRY(bw_outputs_create(&w->made.outputs, error));
    BW_TRY(
        bw_outputs_write_bench_report(w->made.outputs, OUT("a.html"), NULL, &w->made.page, error));
    return bw_outputs_commit(w->made.outputs, error);
}

enum { READS = HOST_ONLY, WRITES = HOST_ONLY | FILES };

const job file_jobs[] = {
    {"file npy cube", NULL, store_cube, WRITES, NPY},
    {"file npy map", NULL, store_map, WRITES, NPY},
    {"file envi cube", NULL, store_cube, WRITES, ENVI},
    {"file envi map", NULL, store_map, WRITES, ENVI},
    {"file envi data", NULL, read_data_file, READS, 0},
    {"file csv map", NULL, store_map, WRITES, CSV},
    {"file png map", NULL, store_map, WRITES, PNG},
    {"file png photo", NULL, store_photo, WRITES, PNG},
    {"file jpeg photo", NULL, store_photo, WRITES, JPEG},
    {"file conversion", NULL, convert, WRITES, 0},
    {"file label maps", NULL, read_label_maps, READS, 0},
    {"file svm", NULL, store_model, WRITES, BW_FILE_MODEL},
    {"file autoencoder", NULL, store_model, WRITES, BW_FILE_AUTOENCODER},
    {"file terrain", NULL, store_model, WRITES, BW_FILE_TERRAIN_MODEL},
    {"file libsvm", NULL, read_libsvm, READS, 0},
    {"file scene list", NULL, read_scene_list, READS, 0},
    {"file tables", NULL, classify_dataset, FILES, false},
    {"file folders", NULL, classify_dataset, FILES, true},
    {"file documents", NULL, write_documents, WRITES, 0},
    {"file report", NULL, write_report, WRITES, 0},
    {"file bench csv", NULL, store_bench, WRITES | REPETITIVE, CSV},
    {"file bench json", NULL, store_bench, WRITES | REPETITIVE, 0},
    {"file page", NULL, write_page, DRAWS | WRITES | REPETITIVE, 0},
    {0},
};
