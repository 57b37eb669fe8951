/* Outputs that appear together or not at all, and never harm an input. */
#include "src/io/outputs/outputs.h"
#include "host/numbers.h"
#include "host/rasters/raster.h"
#include "src/io/envi/envi.h"
#include "src/io/outputs/publish.h"
#include "src/io/outputs/side_car.h"
#include "src/io/outputs/target.h"
#include "src/io/text.h"

#include <limits.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* GDAL's files beside a raster: the one that may be written, then overviews and a mask. */
static const char *const side_car_suffixes[] = {".aux.xml", ".ovr", ".msk"};

_Static_assert(BW_OUTPUT_FILES == 2 + BW_COUNT(side_car_suffixes), "room for every file");

typedef struct input_file {
    struct input_file *next;
    bw_target place;
    const char *envi_name; /* of an ENVI header or data file, which a neighbour could shadow */
    struct stat folder;
} input_file;

struct bw_outputs {
    input_file *inputs;
    bw_output *reserved;
    bw_mapped_file *mapped; /* since the last commit */
    int32_t threads;
    bw_arena *owned;
};

bw_status bw_outputs_create(bw_outputs **outputs, bw_error *error)
{
    bw_arena *owned = NULL;
    *outputs = bw_arena_zeroed(&owned, 1, sizeof **outputs);
    if (!*outputs) {
        return BW_FAIL_MEMORY(error);
    }
    (*outputs)->owned = owned;
    return BW_OK;
}

void bw_outputs_limit_threads(bw_outputs *outputs, int32_t threads)
{
    outputs->threads = threads;
}

static bool stat_folder(bw_outputs *outputs, const char *path, struct stat *facts)
{
    const char *folder = bw_path_folder(&outputs->owned, path);
    return folder && stat(folder, facts) == 0;
}

static bw_status add_input(bw_outputs *outputs, const char *path, bool is_envi, bw_error *error)
{
    input_file *input = bw_arena_zeroed(&outputs->owned, 1, sizeof *input);
    if (!input) {
        return BW_FAIL_MEMORY(error);
    }
    BW_TRY(bw_target_resolve(path, &outputs->owned, &input->place, error));
    if (is_envi && stat_folder(outputs, path, &input->folder)) {
        input->envi_name = bw_path_name(input->place.path);
    }
    input->next = outputs->inputs;
    outputs->inputs = input;
    return BW_OK;
}

/* A file that can't be read is left for its reader to report. */
static bw_status protect(bw_outputs *outputs, const char *path, bw_arena **scratch, bw_error *error)
{
    bw_file source;
    if (bw_file_open(path, &source, NULL) != BW_OK) {
        return BW_OK;
    }
    bw_envi_header header;
    const char *data_path = NULL;
    const bw_format *format = bw_format_by_signature(&source);
    const bw_status located =
        format ? BW_ERROR_FORMAT : bw_envi_locate(&source, scratch, &header, &data_path, NULL);
    bw_file_close(&source);
    if (located == BW_OK) {
        BW_TRY(add_input(outputs, header.path, true, error));
        return add_input(outputs, data_path, true, error);
    }
    BW_TRY(located == BW_ERROR_MEMORY ? BW_FAIL_MEMORY(error)
                                      : add_input(outputs, path, false, error));
    /* An ESRI raster has a header too, and a TIFF may. */
    header.path = NULL;
    if (format == &bw_geotiff_format) {
        BW_TRY(bw_envi_container_header(path, scratch, &header, error));
    } else if (!format && bw_envi_find_header(path, scratch, &header.path, NULL) == BW_OK &&
               header.path &&
               bw_envi_header_read(header.path, scratch, &(bw_envi_header){0}, NULL) == BW_OK) {
        /* An ENVI header that isn't this file's own is an earlier output, which may be replaced. */
        BW_TRY(bw_envi_container_header(path, scratch, &header, error));
    }
    return header.path ? add_input(outputs, header.path, false, error) : BW_OK;
}

bw_status bw_outputs_protect(bw_outputs *outputs, const char *input_path, bw_error *error)
{
    const locale_t locale = bw_locale_enter();
    bw_arena *scratch = NULL;
    const bw_status status = protect(outputs, input_path, &scratch, error);
    bw_arena_release(&scratch);
    bw_locale_leave(locale);
    return status;
}

static bool shadows(bw_outputs *outputs, const bw_target *file, const input_file *input)
{
    const char *name = bw_path_name(file->path);
    struct stat folder;
    return input->envi_name &&
           (bw_envi_names_pair(name, input->envi_name) ||
            bw_envi_names_pair(input->envi_name, name)) &&
           stat_folder(outputs, file->path, &folder) && folder.st_dev == input->folder.st_dev &&
           folder.st_ino == input->folder.st_ino;
}

static bw_status check_clashes(bw_outputs *outputs, const bw_target *file, bw_error *error)
{
    for (const input_file *input = outputs->inputs; input; input = input->next) {
        if (bw_target_same_file(file, &input->place)) {
            return BW_FAIL(error, BW_ERROR_ARGUMENT,
                           "%s: this output would replace the input %s; choose another name",
                           file->path, input->place.path);
        }
    }
    for (const input_file *input = outputs->inputs; input; input = input->next) {
        if (shadows(outputs, file, input)) {
            return BW_FAIL(error, BW_ERROR_ARGUMENT,
                           "%s: this output would be mistaken for part of the ENVI input %s; "
                           "choose another name",
                           file->path, input->place.path);
        }
    }
    for (const bw_output *other = outputs->reserved; other; other = other->next) {
        for (int32_t i = 0; i < other->file_count; i++) {
            if (!(file->direct && other->files[i].direct) &&
                bw_target_same_file(file, &other->files[i])) {
                return BW_FAIL(error, BW_ERROR_ARGUMENT,
                               "%s: the output %s writes the same file; give each its own name",
                               file->path, other->files[0].path);
            }
        }
    }
    return BW_OK;
}

static bw_status add_file(bw_outputs *outputs, bw_output *entry, const char *path, bw_error *error)
{
    bw_target *file = &entry->files[entry->file_count++];
    BW_TRY(bw_target_resolve(path, &outputs->owned, file, error));
    BW_TRY(check_clashes(outputs, file, error));
    return bw_target_check_writable(file, &outputs->owned, error);
}

static bw_status add_companion(bw_outputs *outputs, bw_output *entry, bw_error *error)
{
    const char *path = entry->files[0].path;
    const char *data_path =
        bw_arena_format(&outputs->owned, "%.*s%s", (int)(bw_path_extension(path) - path), path,
                        entry->format->companion_extension);
    const char *closer = data_path ? bw_arena_format(&outputs->owned, "%s.hdr", data_path) : NULL;
    if (!closer) {
        return BW_FAIL_MEMORY(error);
    }
    BW_TRY(add_file(outputs, entry, data_path, error));
    struct stat facts;
    if (stat(closer, &facts) == 0) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT,
                       "%s: its data would be read with the header %s; remove that or choose "
                       "another name",
                       path, closer);
    }
    return BW_OK;
}

static bw_status add_side_cars(bw_outputs *outputs, bw_output *entry, bw_error *error)
{
    const bw_target *data = &entry->files[entry->file_count - 1];
    if (!entry->format->side_car || data->direct ||
        strlen(bw_path_name(data->path)) + strlen(side_car_suffixes[0]) > NAME_MAX) {
        return BW_OK;
    }
    for (int32_t i = 0; i < BW_COUNT(side_car_suffixes); i++) {
        const char *path =
            bw_arena_format(&outputs->owned, "%s%s", data->path, side_car_suffixes[i]);
        BW_TRY(path ? add_file(outputs, entry, path, error) : BW_FAIL_MEMORY(error));
    }
    return BW_OK;
}

static bw_status choose_format(bw_output *entry, bw_output_kind kind, bw_error *error)
{
    const bw_target *file = &entry->files[0];
    entry->format = bw_format_by_extension(file->path);
    if (!entry->format && file->direct) {
        entry->format = &bw_npy_format; /* /dev/null and /dev/stdout have no extension */
    }
    const bw_format *format = entry->format;
    if (!format || !(format->holds & BW_HOLDS(kind))) {
        char extensions[128];
        bw_format_list_extensions(kind, extensions, sizeof extensions);
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "%s: %s; use one of %s", file->path,
                       !format                 ? "the extension picks the format"
                       : kind == BW_OUTPUT_MAP ? "this format would change the labels"
                                               : "this format holds only label maps or pictures",
                       extensions);
    }
    if (format->writes_by_name && file->direct) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT,
                       "%s: this format can't be written to a pipe or a device; name a file",
                       file->path);
    }
    return format->check_writer ? format->check_writer(file->path, error) : BW_OK;
}

/* A model or a report under such a name would replace a raster, and then pass for one. */
static bw_status check_document_name(const char *path, bw_error *error)
{
    if (bw_format_by_extension(path)) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT,
                       "%s: that extension is for rasters; end a model's name with .safetensors "
                       "and a report's with .json",
                       path);
    }
    return BW_OK;
}

static bw_status reserve(bw_outputs *outputs, const char *path, bw_output_kind kind,
                         bw_error *error)
{
    if (!path || !*path) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "an output has no file name");
    }
    bw_output *entry = bw_arena_zeroed(&outputs->owned, 1, sizeof *entry);
    if (!entry) {
        return BW_FAIL_MEMORY(error);
    }
    BW_TRY(add_file(outputs, entry, path, error));
    if (kind == BW_OUTPUT_DOCUMENT) {
        BW_TRY(check_document_name(path, error));
    } else {
        BW_TRY(choose_format(entry, kind, error));
        if (entry->format->companion_extension) {
            BW_TRY(add_companion(outputs, entry, error));
        }
    }
    entry->first_side_car = entry->file_count;
    if (entry->format) {
        BW_TRY(add_side_cars(outputs, entry, error));
    }
    entry->next = outputs->reserved;
    outputs->reserved = entry;
    return BW_OK;
}

bw_status bw_outputs_reserve(bw_outputs *outputs, const char *path, bw_output_kind kind,
                             bw_error *error)
{
    const locale_t locale = bw_locale_enter();
    const bw_status status = reserve(outputs, path, kind, error);
    bw_locale_leave(locale);
    return status;
}

/* A raster, or else a document. */
typedef struct content {
    const bw_raster *raster;
    const bw_interleave *interleave;
    bw_serialiser *serialiser;
    const void *subject;
} content;

static bw_status renew_side_cars(bw_outputs *outputs, bw_output *entry, const bw_raster *raster,
                                 bw_error *error)
{
    for (int32_t i = entry->first_side_car; i < entry->file_count; i++) {
        bw_target_tidy(&entry->files[i]);
        entry->files[i].obsolete = true;
    }
    if (entry->first_side_car == entry->file_count ||
        !bw_side_car_is_needed(entry->format->side_car, raster)) {
        return BW_OK;
    }
    bw_target *file = &entry->files[entry->first_side_car];
    FILE *stream = NULL;
    BW_TRY(bw_target_open(file, false, &outputs->owned, &stream, error));
    bw_side_car_write(stream, entry->format->side_car, raster);
    return bw_target_close(file, stream, BW_OK, error);
}

static bw_output *find_reserved(const bw_outputs *outputs, const char *path, bool is_document)
{
    bw_output *entry = path ? outputs->reserved : NULL;
    while (entry && (strcmp(entry->files[0].path, path) != 0 || !entry->format != is_document)) {
        entry = entry->next;
    }
    return entry;
}

const bw_format *bw_outputs_format(const bw_outputs *outputs, const char *path)
{
    const bw_output *entry = find_reserved(outputs, path, false);
    return entry ? entry->format : NULL;
}

bw_status bw_outputs_check_classes(const bw_outputs *outputs, const char *path, int32_t classes,
                                   bw_error *error)
{
    const bw_format *format = bw_outputs_format(outputs, path);
    if (format && format->most_labels && classes >= format->most_labels) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT,
                       "%s: this format holds at most %d classes, not %d; write .hdr or .npy", path,
                       format->most_labels - 1, classes);
    }
    return BW_OK;
}

static bw_status write_output(bw_outputs *outputs, const char *path, content what, bw_error *error)
{
    const bool is_table = bw_outputs_format(outputs, path) == &bw_csv_format;
    bw_output *entry = find_reserved(outputs, path, !what.raster && !is_table);
    if (!entry) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "%s was not reserved for this kind of output",
                       path ? path : "a file name");
    }
    const locale_t locale = bw_locale_enter();
    FILE *streams[2] = {NULL, NULL};
    const bool named = what.raster && entry->format->named_from &&
                       bw_raster_bytes(what.raster) >= entry->format->named_from;
    bw_status status = bw_target_open(&entry->files[0], named, &outputs->owned, &streams[0], error);
    if (status == BW_OK && entry->first_side_car > 1) {
        status = bw_target_open(&entry->files[1], false, &outputs->owned, &streams[1], error);
    }
    if (status == BW_OK) {
        const bw_target *file = &entry->files[0], *data = &entry->files[entry->first_side_car - 1];
        const bw_sink sink = {path,
                              streams[0],
                              streams[1],
                              bw_target_written_path(file),
                              what.interleave,
                              outputs->threads,
                              !data->direct && access(data->resolved, F_OK) == 0};
        status = what.raster ? entry->format->write_raster(&sink, what.raster, error)
                             : what.serialiser(&sink, what.subject, error);
    }
    status = bw_target_close(&entry->files[1], streams[1], status, error);
    status = bw_target_close(&entry->files[0], streams[0], status, error);
    if (status == BW_OK && what.raster) {
        status = renew_side_cars(outputs, entry, what.raster, error);
    }
    bw_locale_leave(locale);
    for (int32_t i = 0; status != BW_OK && i < entry->file_count; i++) {
        bw_target_tidy(&entry->files[i]);
    }
    /* A write from an input's lost pages fails with "Bad address", which names the wrong file. */
    BW_TRY(status == BW_OK ? BW_OK : bw_mapped_files_check(outputs->mapped, error));
    return status;
}

bw_status bw_outputs_write_interleaved(bw_outputs *outputs, const char *path,
                                       const bw_raster *raster, const bw_interleave *interleave,
                                       bw_error *error)
{
    BW_TRY(bw_raster_check(raster, "the raster to write", error));
    return write_output(outputs, path, (content){.raster = raster, .interleave = interleave},
                        error);
}

bw_status bw_outputs_write_raster(bw_outputs *outputs, const char *path, const bw_raster *raster,
                                  bw_error *error)
{
    return bw_outputs_write_interleaved(outputs, path, raster, NULL, error);
}

bw_status bw_outputs_write_document(bw_outputs *outputs, const char *path,
                                    bw_serialiser *serialiser, const void *subject, bw_error *error)
{
    return write_output(outputs, path, (content){.serialiser = serialiser, .subject = subject},
                        error);
}

bw_status bw_outputs_note_mapping(bw_outputs *outputs, const bw_file *file, bw_error *error)
{
    return bw_mapped_files_add(&outputs->mapped, file, &outputs->owned, error);
}

bw_status bw_outputs_commit(bw_outputs *outputs, bw_error *error)
{
    bw_status status = bw_mapped_files_check(outputs->mapped, error);
    if (status == BW_OK) {
        status = bw_output_list_publish(outputs->reserved, &outputs->owned, error);
    }
    bw_outputs_discard(outputs);
    return status;
}

void bw_outputs_discard(bw_outputs *outputs)
{
    bw_output_list_tidy(outputs->reserved);
    outputs->mapped = NULL;
}

static bool is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

/* A copy may keep an old time of modification, but not of change. A file from the future was dated
 * by another clock. */
static bool follows(const bw_target *file, const input_file *inputs)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const struct timespec made = file->facts.st_mtim;
    bool later = inputs && file->exists && !file->direct && !is_later(made, now);
    for (; later && inputs; inputs = inputs->next) {
        later = is_later(made, inputs->place.facts.st_mtim) &&
                is_later(made, inputs->place.facts.st_ctim);
    }
    return later;
}

bool bw_outputs_is_newer(const bw_outputs *outputs, const char *path, const char *input_path)
{
    const bw_output *entry = find_reserved(outputs, path, false);
    entry = entry ? entry : find_reserved(outputs, path, true);
    bw_outputs sources = {.inputs = input_path ? NULL : outputs->inputs};
    bool newer = entry && (!input_path || bw_outputs_protect(&sources, input_path, NULL) == BW_OK);
    for (int32_t i = 0; newer && i < entry->first_side_car; i++) {
        newer = follows(&entry->files[i], sources.inputs);
    }
    bw_arena_release(&sources.owned);
    return newer;
}

void bw_outputs_destroy(bw_outputs *outputs)
{
    if (outputs) {
        bw_outputs_discard(outputs);
        bw_arena_release(&outputs->owned);
    }
}
