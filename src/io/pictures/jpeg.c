/* JPEG pictures, grey or RGB, turned the way that their EXIF orientation says. */
#include "host/numbers.h"
#include "host/rasters/paging.h"
#include "host/rasters/raster.h"
#include "src/io/formats.h"
#include "src/io/labels/legend.h"
#include "src/io/pictures/exif.h"
#include "src/io/pictures/picture.h"

#include <inttypes.h>
#include <setjmp.h>
#include <string.h>

#include <jpeglib.h>

/* After it, because the numbers of the messages depend on its configuration. */
#include <jerror.h>

enum { QUALITY = 95, EXIF_MARKER = JPEG_APP0 + 1 };
/* Huffman coding spends at least one bit on each 8 × 8 block. */
enum { MOST_PIXELS_PER_BYTE = 512 };

typedef struct error_trap {
    struct jpeg_error_mgr manager; /* first, since libjpeg hands back a pointer to it */
    jmp_buf exit;
    char message[JMSG_LENGTH_MAX];
} error_trap;

static void on_error(j_common_ptr codec)
{
    error_trap *trap = (error_trap *)codec->err;
    trap->manager.format_message(codec, trap->message);
    longjmp(trap->exit, 1);
}

/* libjpeg only warns of missing data, and fills it in with grey. */
static void on_message(j_common_ptr codec, int level)
{
    const int code = codec->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR &&
        code != JWRN_NOT_SEQUENTIAL && code != JWRN_ADOBE_XFORM) {
        on_error(codec);
    }
}

static struct jpeg_error_mgr *set_trap(error_trap *trap)
{
    jpeg_std_error(&trap->manager);
    trap->manager.error_exit = on_error;
    trap->manager.emit_message = on_message;
    return &trap->manager;
}

static bool recognises(const bw_file *source)
{
    return memcmp(source->head, "\xff\xd8\xff", 3) == 0 && (uint8_t)source->head[3] >= 0xc0;
}

static int orientation_of(jpeg_saved_marker_ptr marker)
{
    enum { LEAD = sizeof "Exif\0" };
    int orientation = 1;
    for (; marker && orientation == 1; marker = marker->next) {
        if (marker->data_length >= LEAD && memcmp(marker->data, "Exif", 5) == 0) {
            orientation = bw_exif_orientation(marker->data + LEAD, marker->data_length - LEAD);
        }
    }
    return orientation;
}

static void read_lines(j_decompress_ptr codec, int orientation, const bw_raster *raster)
{
    JSAMPARRAY buffer = codec->mem->alloc_sarray(
        (j_common_ptr)codec, JPOOL_IMAGE, (JDIMENSION)(codec->output_width * raster->bands), 1);
    for (int64_t y = 0; y < codec->output_height; y++) {
        jpeg_read_scanlines(codec, buffer, 1);
        bw_exif_place_line(orientation, y, buffer[0], raster);
    }
}

/* libjpeg's failures jump out of this function, so it holds nothing. */
static bw_status decode(j_decompress_ptr codec, const bw_file *source, const uint8_t *bytes,
                        bw_raster *raster, bw_error *error)
{
    jpeg_create_decompress(codec);
    jpeg_mem_src(codec, bytes, (unsigned long)source->size);
    jpeg_save_markers(codec, EXIF_MARKER, UINT16_MAX);
    jpeg_read_header(codec, TRUE);
    if (codec->out_color_space != JCS_GRAYSCALE && codec->out_color_space != JCS_RGB) {
        return BW_FAIL(error, BW_ERROR_FORMAT, "%s: its colours are CMYK; save it as RGB or grey",
                       source->path);
    }
    const int64_t width = codec->image_width, height = codec->image_height;
    const int orientation = orientation_of(codec->marker_list);
    if (!codec->arith_code) {
        BW_TRY(bw_file_require(source, 0, width * height / MOST_PIXELS_PER_BYTE, error));
    }
    BW_TRY(bw_exif_create_raster(raster->memory, orientation, BW_UINT8, height, width,
                                 codec->num_components, raster, error));
    jpeg_start_decompress(codec);
    read_lines(codec, orientation, raster);
    return BW_OK;
}

static bw_status decode_guarded(j_decompress_ptr codec, const bw_file *source, const uint8_t *bytes,
                                bw_raster *raster, bw_error *error)
{
    error_trap *trap = (error_trap *)codec->err;
    if (setjmp(trap->exit)) {
        return trap->manager.msg_code == JERR_OUT_OF_MEMORY
                   ? BW_FAIL_MEMORY(error)
                   : BW_FAIL(error, BW_ERROR_FORMAT, "%s: damaged JPEG: %s; copy the file again",
                             source->path, trap->message);
    }
    return decode(codec, source, bytes, raster, error);
}

static bw_status read_raster(const bw_file *source, const bw_read_options *options,
                             bw_arena **scratch, bw_raster *raster, bw_error *error)
{
    if (options->role == BW_READ_LABELS) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: JPEG can't hold labels, since its compression changes values and "
                       "colours; save the original mask as PNG",
                       source->path);
    }
    BW_TRY(bw_file_check_whole(source, "a JPEG file", source->size, options->memory,
                               "save it as .tif", error));
    raster->memory = options->memory;
    uint8_t *bytes = bw_arena_bulk(scratch, source->size, 1);
    if (!bytes) {
        return BW_FAIL_MEMORY(error);
    }
    BW_TRY(bw_file_read(source, 0, source->size, bytes, error));
    error_trap trap;
    struct jpeg_decompress_struct codec = {.err = set_trap(&trap)};
    const bw_status status = decode_guarded(&codec, source, bytes, raster, error);
    jpeg_destroy_decompress(&codec);
    return status;
}

static void encode(j_compress_ptr codec, FILE *stream, const bw_raster *picture)
{
    jpeg_create_compress(codec);
    jpeg_stdio_dest(codec, stream);
    codec->image_width = (JDIMENSION)picture->columns;
    codec->image_height = (JDIMENSION)picture->rows;
    codec->input_components = (int)picture->bands;
    codec->in_color_space = picture->bands == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(codec);
    jpeg_set_quality(codec, QUALITY, TRUE);
    /* Colour keeps its full resolution, so that the edges in an overlay stay sharp. */
    codec->comp_info[0].h_samp_factor = codec->comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(codec, TRUE);
    for (int64_t row = 0; row < picture->rows; row++) {
        JSAMPROW line = (uint8_t *)picture->data + row * picture->row_stride;
        jpeg_write_scanlines(codec, &line, 1);
        bw_raster_note_row(picture);
    }
    jpeg_finish_compress(codec);
}

static bw_status encode_guarded(j_compress_ptr codec, const bw_sink *sink, const bw_raster *picture,
                                bw_error *error)
{
    error_trap *trap = (error_trap *)codec->err;
    if (setjmp(trap->exit)) {
        return bw_sink_fail(sink, trap->message, error);
    }
    encode(codec, sink->stream, picture);
    return BW_OK;
}

static bw_status write_raster(const bw_sink *sink, const bw_raster *raster, bw_error *error)
{
    if (bw_legend_is_map(raster)) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: JPEG's compression would change the labels; write .png", sink->path);
    }
    if (raster->bands != 1 && raster->bands != 3) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: a JPEG holds 1 or 3 bands, not %" PRId64 "; write .tif, .hdr or .npy",
                       sink->path, raster->bands);
    }
    bw_raster picture;
    BW_TRY(bw_picture_samples(sink->path, raster, false, &picture, error));
    error_trap trap;
    struct jpeg_compress_struct codec = {.err = set_trap(&trap)};
    const bw_status status = encode_guarded(&codec, sink, &picture, error);
    jpeg_destroy_compress(&codec);
    bw_raster_release(&picture);
    return status;
}

const bw_format bw_jpeg_format = {.name = "jpeg",
                                  .recognises = recognises,
                                  .read_raster = read_raster,
                                  .extensions = {".jpg", ".jpeg"},
                                  .holds = BW_HOLDS(BW_OUTPUT_PICTURE),
                                  .lacks_types = ~BW_HOLDS(BW_UINT8),
                                  .side_car = BW_SIDE_CAR_PLACE,
                                  .write_raster = write_raster};
