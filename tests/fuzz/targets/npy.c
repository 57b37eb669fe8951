/* A .npy header and its data, as a raster, a matrix of points or their labels. Also what pictures
 * add to their pixels: metadata as JSON in a third part, or with "exif" a camera's block. */
#include "src/io/metadata_json.h"
#include "src/io/pictures/exif.h"
#include "tests/fuzz/uses.h"

const size_t expansion = 64;

static void put_array(part header, part data)
{
    const int version = option("version") ? option_number("version", 4) : 1;
    const uint32_t length =
        option("length") ? (uint32_t)option_number("length", INT32_MAX) : (uint32_t)header.size;
    char *head = malloc(header.size + 12), *end = head;
    assert_non_null(head);
    if (head) {
        end = stpcpy(end, "\x93NUMPY");
        end = mempcpy(end, (char[]){(char)version, 0}, 2);
        end = mempcpy(end, &length, version < 2 ? 2 : 4);
        end = mempcpy(end, header.bytes, header.size);
        put_headed_file("sample.npy", (part){head, (size_t)(end - head)}, data,
                        (size_t)option_number("size", 1 << 12));
    }
    free(head);
}

static bool use_described(const char *json)
{
    bw_raster raster;
    const bool sound = accepted(bw_raster_read("sample.npy", NULL, &raster, &fault)) &&
                       accepted(bw_metadata_from_text("sample.json", json, &raster, &fault));
    if (sound) {
        check_raster(&raster);
    }
    if (sound && bw_raster_write("sample.png", &raster, NULL) == BW_OK) {
        allowance += expansion * (size_t)bw_raster_bytes(&raster);
        use_raster("sample.png");
    }
    bw_raster_release(&raster);
    return sound;
}

bool try_parts(const part parts[MOST_PARTS])
{
    if (option("exif")) {
        assert_in_range(
            bw_exif_orientation((const uint8_t *)parts[0].bytes, (int64_t)parts[0].size), 1, 8);
        return true;
    }
    put_array(parts[0], parts[1]);
    if (read_as("points")) {
        return use_dataset("sample.npy", option("queries") ? "sample.npy" : NULL, NULL);
    }
    if (read_as("names")) {
        write_text("sample.csv", "1,2\n5,3\n2,2\n");
        return use_dataset("sample.csv", NULL, "sample.npy");
    }
    return parts[2].bytes ? use_described(parts[2].bytes) : use_raster("sample.npy");
}
