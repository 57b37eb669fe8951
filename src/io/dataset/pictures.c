/* Pictures as points: each is scaled to one size, and its values from 0 to 255 are its features. */
#include "host/rasters/raster.h"
#include "src/io/dataset/reader.h"

#include <dirent.h>
#include <math.h>
#include <strings.h>

enum { USUAL_SIDE = 32, COLOURS = 3 };

typedef struct picture {
    struct picture *next;
    const char *path, *class_name;
} picture;

typedef struct album {
    bw_dataset_reader *reader;
    picture *first, **end;
    int64_t count, loose; /* those outside a subfolder */
} album;

/* Including some that can't be read, so that they are refused rather than passed over. */
static bool is_picture(const char *name)
{
    static const char *const extensions[] = {".png", ".jpg", ".jpeg", ".jfif", ".tif",  ".tiff",
                                             ".bmp", ".gif", ".pgm",  ".ppm",  ".webp", ".heic"};
    for (int32_t i = 0; i < BW_COUNT(extensions); i++) {
        if (strcasecmp(bw_path_extension(name), extensions[i]) == 0) {
            return true;
        }
    }
    return false;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && strcmp(entry->d_name, "__MACOSX") != 0;
}

/* The paths in a folder, in byte order and ending with NULL. */
static bw_status list_folder(bw_arena **arena, const char *folder, const char ***paths,
                             bw_error *error)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, is_visible, alphasort);
    if (count < 0) {
        return BW_FAIL_ERRNO(error, folder, "cannot list");
    }
    *paths = bw_arena_zeroed(arena, count + 1, sizeof **paths);
    bool listed = *paths != NULL;
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    for (int i = 0; i < count; i++) {
        listed = listed && ((*paths)[i] = bw_arena_format(arena, "%s%s%s", folder, slash,
                                                          entries[i]->d_name));
        free(entries[i]);
    }
    free((void *)entries);
    return listed ? BW_OK : BW_FAIL_MEMORY(error);
}

static bw_status add_picture(album *pictures, const char *path, const char *class_name,
                             bw_error *error)
{
    picture *added = bw_arena_zeroed(&pictures->reader->scratch, 1, sizeof *added);
    if (!added) {
        return BW_FAIL_MEMORY(error);
    }
    *added = (picture){NULL, path, class_name};
    *pictures->end = added;
    pictures->end = &added->next;
    pictures->count++;
    pictures->loose += !class_name;
    return BW_OK;
}

static bw_status add_class(album *pictures, const char *folder, bw_error *error)
{
    const char **paths = NULL;
    BW_TRY(list_folder(&pictures->reader->dataset->owned, folder, &paths, error));
    for (; *paths; paths++) {
        if (bw_path_is_folder(*paths)) {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "%s: a class's folder holds another; name the folder whose subfolders "
                           "are the classes",
                           *paths);
        }
        BW_TRY(is_picture(*paths) ? add_picture(pictures, *paths, bw_path_name(folder), error)
                                  : BW_OK);
    }
    return BW_OK;
}

static bw_status list_pictures(album *pictures, bw_error *error)
{
    bw_dataset_reader *reader = pictures->reader;
    bw_arena **owned = &reader->dataset->owned;
    if (!bw_path_is_folder(reader->path)) {
        const char *path = bw_arena_format(owned, "%s", reader->path);
        return path ? add_picture(pictures, path, NULL, error) : BW_FAIL_MEMORY(error);
    }
    const char **paths = NULL;
    BW_TRY(list_folder(owned, reader->path, &paths, error));
    for (; *paths; paths++) {
        BW_TRY(bw_path_is_folder(*paths) ? add_class(pictures, *paths, error)
               : is_picture(*paths)      ? add_picture(pictures, *paths, NULL, error)
                                         : BW_OK);
    }
    if (pictures->count == 0 || (pictures->loose && !reader->references)) {
        return BW_FAIL_DATASET(
            reader, error, "%s; put each class's pictures in a subfolder of its name",
            pictures->count ? "some pictures have no class" : "it holds no picture");
    }
    return BW_OK;
}

static bw_status read_picture(const char *path, bw_raster *image, bw_error *error)
{
    const bw_read_options options = {.role = BW_READ_CUBE};
    BW_TRY(bw_raster_read(path, &options, image, error));
    const char *fault =
        image->bands > COLOURS + 1    ? "it has more bands than a picture's grey or colours"
        : image->metadata.class_count ? "it is a class map, or a TIFF of 1 bit or with a palette; "
                                        "save it as RGB or 8-bit grey"
                                      : NULL;
    if (fault) {
        bw_raster_release(image);
        return BW_FAIL(error, BW_ERROR_DATA, "%s: %s", path, fault);
    }
    return BW_OK;
}

static bool is_unscaled(const bw_raster *image)
{
    return image->type != BW_UINT8 && image->type != BW_UINT16;
}

static bw_status choose_size(const album *pictures, bw_error *error)
{
    bw_dataset_layout *layout = pictures->reader->layout;
    bw_image_shape common = {0};
    layout->channels = 1;
    for (const picture *next = pictures->first; next; next = next->next) {
        bw_raster image;
        BW_TRY(read_picture(next->path, &image, error));
        const bw_image_shape size = {(int32_t)image.rows, (int32_t)image.columns};
        const bool same =
            next == pictures->first || (size.rows == common.rows && size.columns == common.columns);
        common = same ? size : (bw_image_shape){0};
        layout->unscaled = next == pictures->first ? is_unscaled(&image) : layout->unscaled;
        layout->channels = image.bands >= COLOURS ? COLOURS : layout->channels;
        bw_raster_release(&image);
        if (!same && layout->channels == COLOURS) {
            break;
        }
    }
    const int64_t most = BW_MAX_BANDS / layout->channels;
    const bw_image_shape asked = pictures->reader->options.picture_size;
    if (asked.rows < 0 || asked.columns < 0 || !asked.rows != !asked.columns ||
        (int64_t)asked.rows * asked.columns > most) {
        return BW_FAIL_DATASET(pictures->reader, error,
                               "its pictures can be compared at 1 to %" PRId64
                               " pixels; choose another --picture-size",
                               most);
    }
    const bool fits = common.rows && (int64_t)common.rows * common.columns <= most;
    layout->picture_size = asked.rows ? asked
                           : fits     ? common
                                      : (bw_image_shape){USUAL_SIDE, USUAL_SIDE};
    return BW_OK;
}

/* How much of pixel `place` lies within [from, to). */
static double overlap(int64_t place, double from, double to)
{
    return fmin((double)place + 1, to) - fmax((double)place, from);
}

/* As it shows on white. */
static void read_colours(const bw_raster *image, bool has_alpha, int64_t row, int64_t column,
                         double colours[COLOURS])
{
    const int64_t first = bw_raster_index(image, row, column, 0);
    const double unit = image->type == BW_UINT16 ? 257 : 1, white = UINT8_MAX * unit;
    const double opacity =
        has_alpha ? bw_raster_sample(image, row, column, image->bands - 1) / white : 1;
    bw_raster_read_run(image, first, image->bands >= COLOURS ? image->band_stride : 0, COLOURS,
                       colours);
    for (int i = 0; i < COLOURS; i++) {
        colours[i] = (opacity * colours[i] + (1 - opacity) * white) / unit;
    }
}

/* The mean of each colour over the area that one pixel of the smaller picture covers. */
static void average_area(const bw_raster *image, bw_image_shape size, int64_t pixel,
                         double colours[COLOURS])
{
    const double height = (double)image->rows / size.rows,
                 width = (double)image->columns / size.columns;
    const int64_t small_row = pixel / size.columns, small_column = pixel % size.columns;
    const double top = (double)small_row * height, left = (double)small_column * width;
    /* A TIFF's band after the colours may be infrared. */
    const bool has_alpha =
        image->bands % 2 == 0 && strncasecmp(bw_path_extension(image->name), ".tif", 4) != 0;
    const int64_t end_row = bw_min((int64_t)ceil(top + height), image->rows);
    const int64_t end_column = bw_min((int64_t)ceil(left + width), image->columns);
    for (int64_t row = (int64_t)top; row < end_row; row++) {
        for (int64_t column = (int64_t)left; column < end_column; column++) {
            const double weight =
                overlap(row, top, top + height) * overlap(column, left, left + width);
            double values[COLOURS];
            read_colours(image, has_alpha, row, column, values);
            for (int i = 0; i < COLOURS; i++) {
                colours[i] += weight * values[i] / (height * width);
            }
        }
    }
}

static bw_status read_point(const bw_dataset_layout *layout, const char *path, float *values,
                            bw_error *error)
{
    bw_raster image;
    BW_TRY(read_picture(path, &image, error));
    if (is_unscaled(&image) != layout->unscaled) {
        const char *type = bw_sample_type_name(image.type);
        bw_raster_release(&image);
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: its %s values can't be compared with the first reference's; save all "
                       "pictures with 8 or 16 bits",
                       path, type);
    }
    const bw_image_shape size = layout->picture_size;
    for (int64_t pixel = 0; pixel < (int64_t)size.rows * size.columns; pixel++) {
        double colours[COLOURS] = {0};
        average_area(&image, size, pixel, colours);
        if (layout->channels == 1 && image.bands >= COLOURS) {
            colours[0] = 0.299 * colours[0] + 0.587 * colours[1] + 0.114 * colours[2];
        }
        for (int i = 0; i < bw_min(layout->channels, COLOURS); i++) {
            *values++ = (float)colours[i];
        }
    }
    bw_raster_release(&image);
    return BW_OK;
}

bw_status bw_dataset_read_pictures(bw_dataset_reader *reader, bw_error *error)
{
    bw_dataset *dataset = reader->dataset;
    bw_dataset_layout *layout = reader->layout;
    album pictures = {reader, .end = &pictures.first};
    BW_TRY(list_pictures(&pictures, error));
    if (reader->references) {
        *layout = *reader->references->layout;
    } else {
        BW_TRY(choose_size(&pictures, error));
    }
    const bw_image_shape size = layout->picture_size;
    const int64_t features = (int64_t)size.rows * size.columns * layout->channels;
    BW_TRY(
        bw_raster_create(BW_FLOAT32, pictures.count, 1, features, BW_BIP, &dataset->points, error));
    const char **ids = bw_arena_zeroed(&dataset->owned, pictures.count, sizeof *ids);
    const char **names = bw_arena_zeroed(&reader->scratch, pictures.count, sizeof *names);
    dataset->remarks =
        bw_arena_format(&dataset->owned, "pictures compared at %d x %d in %s", size.rows,
                        size.columns, layout->channels == 1 ? "grey" : "colour");
    if (!ids || !names || !dataset->remarks) {
        return BW_FAIL_MEMORY(error);
    }
    dataset->ids = ids;
    dataset->id_heading = "file";
    int64_t row = 0;
    for (const picture *next = pictures.first; next; next = next->next, row++) {
        BW_TRY(
            read_point(layout, next->path, (float *)dataset->points.data + row * features, error));
        ids[row] = next->path;
        names[row] = next->class_name;
    }
    return bw_dataset_classify(reader, names, error);
}
