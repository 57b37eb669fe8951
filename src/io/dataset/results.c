/* The k-NN classifier's results, as a row for each query. */
#include "host/rasters/raster.h"
#include "src/io/dataset/reader.h"
#include "src/io/outputs/outputs.h"

#include <math.h>

typedef enum field { PREDICTION, NEIGHBOUR, DISTANCE, NEIGHBOUR_ID } field;

typedef struct listing {
    const bw_dataset *references, *queries;
    const bw_knn_result *result;
    field first, last;
} listing;

static const bw_raster *raster_of(const listing *list, field which)
{
    return which == PREDICTION ? &list->result->map
           : which == DISTANCE ? &list->result->distances
                               : &list->result->neighbours;
}

static void put_heading(FILE *stream, field which, int64_t rank, bool ends_row)
{
    fputs(which == PREDICTION  ? "prediction"
          : which == NEIGHBOUR ? "neighbour"
          : which == DISTANCE  ? "distance"
                               : "id",
          stream);
    if (which != PREDICTION) {
        fprintf(stream, " %" PRId64, rank + 1);
    }
    bw_table_put(stream, "", ends_row);
}

static void put_value(FILE *stream, const listing *list, field which, double value, bool ends_row)
{
    const bw_raster *raster = raster_of(list, which);
    const bw_class *entry =
        which == PREDICTION ? bw_legend_find(&raster->metadata, (int32_t)value) : NULL;
    if (isnan(value) || value == raster->metadata.no_data) {
        /* A row of nothing but this must not be a blank line. */
        fputs("\"\"", stream);
        bw_table_put(stream, "", ends_row);
    } else if (which == NEIGHBOUR_ID) {
        bw_table_put_text(stream, list->references->ids[(int64_t)value], ends_row);
    } else if (entry && entry->name) {
        bw_table_put_text(stream, entry->name, ends_row);
    } else {
        bw_table_put(stream, bw_text_from_number(value).text, ends_row);
    }
}

/* Row -1 is the header. */
static bw_status serialise(const bw_sink *sink, const void *subject, bw_error *error)
{
    (void)error;
    const listing *list = subject;
    const bw_dataset *queries = list->queries;
    for (int64_t row = -1; row < queries->points.rows && !ferror(sink->stream); row++) {
        if (queries->ids) {
            bw_table_put_text(sink->stream, row < 0 ? queries->id_heading : queries->ids[row],
                              false);
        }
        for (field which = list->first; which <= list->last; which++) {
            const bw_raster *raster = raster_of(list, which);
            for (int64_t rank = 0; rank < raster->bands; rank++) {
                const bool ends_row = which == list->last && rank == raster->bands - 1;
                if (row < 0) {
                    put_heading(sink->stream, which, rank, ends_row);
                } else {
                    put_value(sink->stream, list, which, bw_raster_sample(raster, row, 0, rank),
                              ends_row);
                }
            }
        }
    }
    return BW_OK;
}

static bw_status write_listing(bw_outputs *outputs, const char *path, listing list, bw_error *error)
{
    bw_raster raster = *raster_of(&list, list.first);
    BW_TRY(bw_raster_check(&raster, "that part of the result", error));
    if (raster.rows != list.queries->points.rows) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "%s: the result is not of these queries", path);
    }
    if (list.queries->kind == BW_DATASET_CUBE) {
        return bw_outputs_write_raster(outputs, path, &raster, error);
    }
    const bw_format *format = bw_outputs_format(outputs, path);
    if (!format || format == &bw_csv_format) {
        return bw_outputs_write_document(outputs, path, serialise, &list, error);
    }
    if (list.first != PREDICTION) {
        raster = bw_raster_view(raster.data, raster.type, raster.rows, raster.bands, 1, BW_BSQ);
    }
    return bw_outputs_write_raster(outputs, path, &raster, error);
}

bw_status bw_outputs_write_predictions(bw_outputs *outputs, const char *path,
                                       const bw_dataset *queries, const bw_knn_result *result,
                                       bw_error *error)
{
    return write_listing(outputs, path, (listing){NULL, queries, result, PREDICTION, PREDICTION},
                         error);
}

bw_status bw_outputs_write_neighbours(bw_outputs *outputs, const char *path,
                                      const bw_dataset *references, const bw_dataset *queries,
                                      const bw_knn_result *result, bw_error *error)
{
    const field last = references->ids ? NEIGHBOUR_ID : DISTANCE;
    return write_listing(outputs, path, (listing){references, queries, result, NEIGHBOUR, last},
                         error);
}

bw_status bw_outputs_write_distances(bw_outputs *outputs, const char *path,
                                     const bw_dataset *queries, const bw_knn_result *result,
                                     bw_error *error)
{
    return write_listing(outputs, path, (listing){NULL, queries, result, DISTANCE, DISTANCE},
                         error);
}
