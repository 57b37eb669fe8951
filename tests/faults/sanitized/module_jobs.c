/* The formats of GDAL and matio. Only bandwise's own allocations fail, those in its modules too. */
#include "tests/faults/sanitized/jobs.h"
#include "tests/source_file.h"

#include <string.h>

enum { GEOTIFF, MATLAB, VERSION_5 = 0, VERSION_7_3 };

static const char *const paths[] = {"out/a.tif", "out/a.mat"};

/* A read under this limit pages the large cube. */
static const bw_read_options limited = {.memory = 1 << 16};

static bw_status note_file(workspace *w, const char *path, const bw_read_options *options,
                           bw_error *error)
{
    bw_raster_release(w->made.rasters);
    BW_TRY(bw_raster_read(path, options, w->made.rasters, error));
    note_raster(w, w->made.rasters);
    return BW_OK;
}

/* Bytes in the other order must be copied before they are written. */
static bw_status store_counts(workspace *w, bw_error *error)
{
    bw_raster counts = w->in->capture;
    counts.byte_swapped = true;
    counts.metadata.preprocessing = "none";
    BW_TRY(bw_raster_write(paths[w->job->form], &counts, error));
    return note_file(w, paths[w->job->form], NULL, error);
}

static bw_status store_map(workspace *w, bw_error *error)
{
    BW_TRY(bw_raster_write(paths[w->job->form], &w->in->labels, error));
    return note_file(w, paths[w->job->form], NULL, error);
}

static bw_status store_paged(workspace *w, bw_error *error)
{
    BW_TRY(bw_raster_read("large.hdr", &limited, &w->made.rasters[1], error));
    BW_TRY(bw_raster_write(paths[GEOTIFF], &w->made.rasters[1], error));
    return note_file(w, paths[GEOTIFF], &limited, error);
}

/* Only GDAL can tell what this file is. */
static bw_status read_grid(workspace *w, bw_error *error)
{
    return note_file(w, "grid.asc", NULL, error);
}

static bw_status draw_features(workspace *w, bw_error *error)
{
    bw_read_options options = bw_read_defaults();
    bw_vector_facts facts;
    options.label_field = "kind";
    BW_TRY(bw_label_maps_read_onto((const char *[]){"fields.geojson"}, 1, &w->in->cube, 1, &options,
                                   w->made.rasters, &facts, error));
    note_raster(w, w->made.rasters);
    NOTE(w, facts.contested_pixels);
    return BW_OK;
}

/* Each file has a matrix V, whose pixels nRow and nCol count, and a struct s of a scene and its
 * wavelengths. */
static bw_status read_variables(workspace *w, bw_error *error)
{
    const char *path =
        SOURCE_FILE(w->job->form == VERSION_5 ? "tests/faults/sanitized/version-5.mat"
                                              : "tests/faults/sanitized/version-7.3.mat");
    BW_TRY(note_file(w, path, NULL, error));
    const bw_read_options matrix = {.role = BW_READ_CUBE, .variable = "V"};
    const bw_status status = note_file(w, path, &matrix, error);
    return status != BW_OK && strstr(error->message, "--shape 2x3") ? BW_OK : status;
}

enum { READS = HOST_ONLY | FOREIGN, WRITES = READS | FILES };

const job module_jobs[] = {
    {"module geotiff cube", NULL, store_counts, WRITES, GEOTIFF},
    {"module geotiff map", NULL, store_map, WRITES, GEOTIFF},
    {"module geotiff paged", NULL, store_paged, WRITES, 0},
    {"module gdal grid", NULL, read_grid, READS, 0},
    {"module gdal features", NULL, draw_features, READS, 0},
    {"module matlab cube", NULL, store_counts, WRITES, MATLAB},
    {"module matlab map", NULL, store_map, WRITES, MATLAB},
    {"module matlab 5", NULL, read_variables, READS, VERSION_5},
    {"module matlab 7.3", NULL, read_variables, READS, VERSION_7_3},
    {0},
};
