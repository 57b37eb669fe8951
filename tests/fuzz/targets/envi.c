/* An ENVI header and its data, with the map info and the record of pre-processing in it. */
#include "src/io/envi/envi.h"
#include "tests/fuzz/uses.h"

#include <zlib.h>

enum { MOST_FITTED_BYTES = 1 << 12 };

const size_t expansion = BW_MAX_INFLATION;

/* Of the data that the header describes, or 0. Few changes to it would get past the check of
 * sizes if the data didn't follow. */
static size_t fitting_size(void)
{
    static const char *const keys[] = {"samples", "lines", "bands", "header offset", "data type"};
    int64_t values[BW_COUNT(keys)] = {0};
    bw_arena *scratch = NULL;
    bw_envi_header header;
    bool known = bw_envi_header_read("sample.hdr", &scratch, &header, NULL) == BW_OK;
    for (int32_t i = 0; known && i < BW_COUNT(keys); i++) {
        known = bw_envi_integer(&header, keys[i], &values[i], NULL) == BW_OK &&
                values[i] <= MOST_FITTED_BYTES;
    }
    bw_arena_release(&scratch);
    for (bw_sample_type type = BW_UINT8; known && type <= BW_FLOAT64; type++) {
        const size_t size = values[0] * values[1] * values[2] * bw_sample_size(type) + values[3];
        if (bw_envi_type_code(type) == values[4] && size <= MOST_FITTED_BYTES) {
            return size;
        }
    }
    return 0;
}

static void put_compressed(const char *path, part contents)
{
    gzFile stream = gzopen(path, "wb1");
    assert_non_null(stream);
    gzwrite(stream, contents.bytes, (unsigned)contents.size);
    assert_int_equal(gzclose(stream), Z_OK);
}

bool try_parts(const part parts[MOST_PARTS])
{
    static const char *const names[] = {"sample.img",    "sample.RAW", "sample.dat.gz",
                                        "sample.hdr.gz", "sample.log", "sample.img.HDR"};
    const char *data = names[option_number("data", BW_COUNT(names) - 1)];
    put_file("sample.hdr", parts[0]);
    put_headed_file(data, (part){"", 0}, parts[1], option("fit") ? fitting_size() : 0);
    if (option("gzip")) {
        put_compressed(data, parts[1]);
    }
    if (parts[2].bytes) {
        put_file(names[option_number("other", BW_COUNT(names) - 1)], parts[2]);
    }
    return use_raster(option("by-data") ? data : "sample.hdr");
}
