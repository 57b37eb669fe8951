/* Moves samples between a dataset and a raster. */
#include "host/rasters/walk.h"
#include "src/io/modules/gdal/gdal_module.h"

typedef struct transfer {
    GDALDatasetH dataset;
    GDALRWFlag direction;
    GDALDataType type;
    GDALRasterBandH band; /* NULL: all */
} transfer;

static CPLErr move_block(const transfer *job, const bw_raster *block, bw_rectangle place)
{
    const int64_t size = (int64_t)bw_sample_size(block->type);
    const int columns = (int)place.columns, rows = (int)place.rows;
    if (job->band) {
        return GDALRasterIOEx(job->band, job->direction, (int)place.left, (int)place.top, columns,
                              rows, block->data, columns, rows, job->type,
                              block->column_stride * size, block->row_stride * size, NULL);
    }
    return GDALDatasetRasterIOEx(job->dataset, job->direction, (int)place.left, (int)place.top,
                                 columns, rows, block->data, columns, rows, job->type,
                                 (int)block->bands, NULL, block->column_stride * size,
                                 block->row_stride * size, block->band_stride * size, NULL);
}

static CPLErr empty_cache(const transfer *job)
{
    GDALDatasetH dataset = job->dataset;
    CPLErr outcome = job->band ? GDALFlushRasterCache(job->band) : CE_None;
    for (int band = 1; band <= GDALGetRasterCount(dataset) && outcome == CE_None; band++) {
        outcome = GDALFlushRasterCache(GDALGetRasterBand(dataset, band));
    }
    return outcome;
}

/* A whole number of the file's own blocks, so that none is decoded or written twice. */
static bw_block_size block_size(GDALDatasetH dataset, const bw_raster *raster)
{
    int width = 1, height = 1;
    GDALGetBlockSize(GDALGetRasterBand(dataset, 1), &width, &height);
    const bw_block_size strip = bw_walk_strips(raster, false);
    if (strip.rows >= height) {
        return (bw_block_size){strip.rows / height * height, strip.columns};
    }
    return (bw_block_size){height, bw_max(strip.rows * strip.columns / height / width, 1) * width};
}

static CPLErr move_blocks(const transfer *job, const bw_raster *raster)
{
    if (!bw_raster_is_paged(raster)) {
        return move_block(job, raster, (bw_rectangle){0, 0, raster->rows, raster->columns});
    }
    bw_arena *scratch = NULL;
    bw_walk walk;
    if (bw_walk_open(&walk, raster, block_size(job->dataset, raster), &scratch, NULL) != BW_OK) {
        CPLError(CE_Failure, CPLE_OutOfMemory, "out of memory");
        return CE_Failure;
    }
    const bool reads = job->direction == GF_Read;
    CPLErr outcome = CE_None;
    while (outcome == CE_None && (reads ? bw_walk_advance(&walk) : bw_walk_read(&walk))) {
        outcome = move_block(job, &walk.block, walk.place);
        if (outcome == CE_None && reads) {
            bw_walk_write(&walk);
        }
        outcome = outcome == CE_None ? empty_cache(job) : outcome;
    }
    bw_arena_release(&scratch);
    return outcome;
}

CPLErr bw_gdal_read_band(GDALDatasetH dataset, GDALRasterBandH band, GDALDataType type,
                         const bw_raster *raster, int64_t index)
{
    const bw_raster plane =
        bw_raster_part(raster, (bw_rectangle){0, 0, raster->rows, raster->columns}, index, 1);
    return move_blocks(&(transfer){dataset, GF_Read, type, band}, &plane);
}

CPLErr bw_gdal_transfer(GDALDatasetH dataset, GDALRWFlag direction, GDALDataType type,
                        const bw_raster *raster)
{
    if (direction == GF_Write || !bw_raster_is_paged(raster) ||
        bw_raster_interleave(raster) != BW_BSQ) {
        return move_blocks(&(transfer){dataset, direction, type, NULL}, raster);
    }
    /* A file's tiles in all of its planes may be too many. */
    CPLErr outcome = CE_None;
    for (int band = 0; band < raster->bands && outcome == CE_None; band++) {
        outcome =
            bw_gdal_read_band(dataset, GDALGetRasterBand(dataset, band + 1), type, raster, band);
    }
    return outcome;
}
