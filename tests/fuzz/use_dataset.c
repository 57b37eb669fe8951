#include "host/rasters/raster.h"
#include "src/io/table.h"
#include "tests/fuzz/uses.h"

#include <bandwise/dataset.h>

#include <math.h>

/* Its own labels, written as predictions, give a row for each point and no formula. */
static void check_listing(const bw_dataset *dataset)
{
    bw_outputs *outputs = NULL;
    succeeds(bw_outputs_create(&outputs, &fault));
    succeeds(bw_outputs_reserve(outputs, "copy.csv", BW_OUTPUT_MAP, &fault));
    succeeds(bw_outputs_write_predictions(outputs, "copy.csv", dataset,
                                          &(bw_knn_result){.map = dataset->labels}, &fault));
    succeeds(bw_outputs_commit(outputs, &fault));
    bw_outputs_destroy(outputs);

    bw_file source;
    bw_arena *arena = NULL;
    bw_table table;
    succeeds(bw_file_open("copy.csv", &source, &fault));
    succeeds(bw_table_read(&source, &arena, &table, &fault));
    bw_file_close(&source);
    assert_int_equal(table.rows, dataset->points.rows + 1);
    assert_int_equal(table.columns, dataset->ids ? 2 : 1);
    const char *cell = table.cells;
    for (int64_t i = 0; i < table.rows * table.columns; i++, cell = bw_table_next(cell)) {
        assert_false(bw_table_is_formula(cell));
    }
    bw_arena_release(&arena);
}

static void check_dataset(const bw_dataset *dataset)
{
    const bw_raster *points = &dataset->points, *labels = &dataset->labels;
    succeeds(bw_raster_check(points, "the points", &fault));
    assert_non_null(dataset->remarks);
    for (int64_t i = 0; i < points->rows * points->bands; i++) {
        const double value = bw_raster_sample(points, i / points->bands, 0, i % points->bands);
        assert_true(isfinite(value) || !strstr(points->name, ".csv"));
    }
    if (labels->data) {
        succeeds(bw_raster_check(labels, "the labels", &fault));
        assert_true(labels->rows == points->rows && labels->columns == 1 && labels->bands == 1);
        check_metadata(&labels->metadata, 1);
        check_listing(dataset);
    }
}

bool use_dataset(const char *path, const char *queries_path, const char *labels_path)
{
    const bw_dataset_options options = {
        .read = read_options(),
        .label_column = option("label"),
        .id_column = option("id"),
        .ignored_columns = option("ignore"),
        .header = (bw_header_row)option_number("header", BW_HEADER_NO),
        .decimal = (bw_decimal_mark)option_number("decimal", BW_DECIMAL_COMMA),
        .match_case = option("case")};
    bw_dataset references, queries = {0};
    if (!accepted(bw_dataset_read(path, labels_path, NULL, &options, &references, &fault))) {
        return false;
    }
    check_dataset(&references);
    const bool sound = !queries_path || accepted(bw_dataset_read(queries_path, NULL, &references,
                                                                 &options, &queries, &fault));
    if (queries_path && sound) {
        check_dataset(&queries);
        assert_true(queries.kind != BW_DATASET_TABLE ||
                    queries.points.bands == references.points.bands);
    }
    bw_dataset_release(&queries);
    bw_dataset_release(&references);
    return sound;
}
