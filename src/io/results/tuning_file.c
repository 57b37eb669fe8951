#include "src/io/results/tuning_file.h"

#include "host/cache.h"
#include "host/context.h"
#include "src/io/file.h"
#include "src/io/json.h"
#include "src/io/outputs/lock.h"
#include "src/io/outputs/target.h"
#include "src/io/text.h"

#include <bandwise/tune.h>

#include <string.h>

static bw_status check_document(const char *path, json_t *root, bw_error *error)
{
    const json_int_t version = json_integer_value(json_object_get(root, "format_version"));
    if (version > BW_TUNING_FORMAT_VERSION) {
        return BW_FAIL(error, BW_ERROR_FORMAT,
                       "%s: a newer bandwise wrote it: upgrade, or name another tuning file", path);
    }
    if (version < 1 || !json_is_array(json_object_get(root, "devices"))) {
        return BW_FAIL(error, BW_ERROR_FORMAT,
                       "%s: it is damaged or not a tuning file: remove it, or name another", path);
    }
    return BW_OK;
}

/* The caller releases `*root`, even after a failure. */
static bw_status read_document(const char *path, json_t **root, bw_error *error)
{
    bw_file source;
    BW_TRY(bw_file_open(path, &source, error));
    bw_arena *scratch = NULL;
    char *text = NULL;
    bw_status status = bw_file_text(&source, 0, source.size, &scratch, &text, error);
    status = status == BW_OK ? bw_json_parse(text, 0, root, NULL, error) : status;
    if (status == BW_OK || status == BW_ERROR_FORMAT) {
        status = check_document(path, *root, error);
    }
    bw_arena_release(&scratch);
    bw_file_close(&source);
    return status;
}

/* The first object of a list that has all the members of `key`, or NULL. */
static json_t *find_by_key(json_t *list, json_t *key)
{
    for (size_t i = 0; key && i < json_array_size(list); i++) {
        bool same = true;
        const char *name = NULL;
        json_t *value = NULL;
        json_object_foreach (key, name, value) {
            same = same && json_equal(value, json_object_get(json_array_get(list, i), name));
        }
        if (same) {
            return json_array_get(list, i);
        }
    }
    return NULL;
}

/* A CPU that is held to fewer cores counts as another device. */
static json_t *device_key(const bw_device_info *device)
{
    return json_pack("{so so so si}", "backend", bw_json_text(device->backend), "name",
                     bw_json_text(device->name), "driver", bw_json_text(device->driver),
                     "compute_units", device->compute_units);
}

static bool text_is(json_t *text, const char *expected)
{
    return json_is_string(text) && strcmp(json_string_value(text), expected) == 0;
}

static bool read_tunables(json_t *tunables, bw_setting *setting)
{
    size_t count = 0;
    for (; count < BW_MAX_TUNABLES && setting->variant->tunables[count].name; count++) {
        const bw_tunable *tunable = &setting->variant->tunables[count];
        const json_int_t value = json_integer_value(json_object_get(tunables, tunable->name));
        bool offered = false;
        for (int32_t i = 0; i < BW_MAX_CANDIDATES && tunable->candidates[i]; i++) {
            offered = offered || tunable->candidates[i] == value;
        }
        if (!offered) {
            return false;
        }
        setting->tunables[count] = (int32_t)value;
    }
    return count == json_object_size(tunables);
}

static bool read_gemm_set(const bw_context *context, json_t *wanted, bw_setting *setting)
{
    if (!bw_setting_parameters(context, setting).gemm) {
        return !wanted;
    }
    const char *name = NULL;
    while ((name = bw_gemm_set_name(context, setting->gemm)) && !text_is(wanted, name)) {
        setting->gemm++;
    }
    return name != NULL;
}

/* Leaves the row unmeasured unless the variant still offers just the saved setting. */
static void read_row(const bw_context *context, json_t *saved, bw_tuned_row *row)
{
    bw_tuned_row read = {.setting = bw_setting_default(row->setting.variant)};
    json_t *tunables = NULL, *gemm = NULL;
    if (json_unpack(saved, "{so s?o sF si}", "tunables", &tunables, "gemm", &gemm, "seconds",
                    &read.seconds, "tried", &read.tried) == 0 &&
        read.seconds >= 0 && read.tried >= 0 && read_tunables(tunables, &read.setting) &&
        read_gemm_set(context, gemm, &read.setting)) {
        *row = read;
    }
}

static bool read_shape(json_t *sizes, bw_shape *shape)
{
    int32_t count = 0;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (sizes, name, value) {
        if (count == BW_MAX_SIZES || !json_is_integer(value)) {
            return false;
        }
        shape->sizes[count++] = (bw_size){name, json_integer_value(value)};
    }
    return json_is_object(sizes);
}

static void read_entry(bw_context *context, const bw_operation *operation, json_t *saved)
{
    json_t *sizes = NULL, *winner = NULL, *variants = NULL;
    const char *workload = NULL;
    bw_shape shape = {{{0}}};
    if (json_unpack(saved, "{so ss so so}", "shape", &sizes, "workload", &workload, "winner",
                    &winner, "variants", &variants) != 0 ||
        !read_shape(sizes, &shape)) {
        return;
    }
    bw_tuned *entry = bw_tuning_entry(&context->tuning, operation, &shape);
    if (!entry || !(workload = bw_arena_format(&context->tuning.arena, "%s", workload))) {
        return;
    }
    entry->workload = workload;
    for (int32_t row = 0; row < operation->variant_count; row++) {
        const bw_variant *variant = &operation->variants[row];
        if (bw_variant_runs_on(variant, &context->info)) {
            read_row(context, json_object_get(variants, variant->name), &entry->rows[row]);
        }
        if (entry->rows[row].seconds > 0 && text_is(winner, variant->name)) {
            entry->winner = variant;
        }
    }
}

void bw_tuning_load(bw_context *context, const bw_operation *const *operations)
{
    json_t *root = NULL;
    if (context->tuning.path && read_document(context->tuning.path, &root, NULL) == BW_OK) {
        json_t *key = device_key(&context->info);
        json_t *device = find_by_key(json_object_get(root, "devices"), key);
        json_t *measurements = json_object_get(device, "measurements");
        json_decref(key);
        for (size_t i = 0; i < json_array_size(measurements); i++) {
            json_t *saved = json_array_get(measurements, i);
            for (const bw_operation *const *operation = operations; *operation; operation++) {
                if (text_is(json_object_get(saved, "operation"), (*operation)->name)) {
                    read_entry(context, *operation, saved);
                }
            }
        }
    }
    json_decref(root);
}

/* The builders below take NULL for any part, and give NULL or false when memory runs out. */

static json_t *row_to_json(const bw_context *context, const bw_tuned_row *row)
{
    const bw_parameters parameters = bw_setting_parameters(context, &row->setting);
    json_t *saved = json_pack("{sf si so}", "seconds", row->seconds, "tried", row->tried,
                              "tunables", bw_tunables_to_json(&parameters));
    return parameters.gemm ? bw_json_with(saved, "gemm", json_string(parameters.gemm)) : saved;
}

/* The list's object for `key`, which is added if there is none. Takes over `key`. */
static json_t *find_or_add(json_t *list, json_t *key)
{
    json_t *found = find_by_key(list, key);
    if (found) {
        json_decref(key);
        return found;
    }
    return json_array_append_new(list, key) == 0 ? key : NULL;
}

static bool merge_entry(const bw_context *context, const bw_tuned *entry, json_t *measurements)
{
    json_t *shape = json_object(), *variants = json_object();
    for (int32_t i = 0; i < BW_MAX_SIZES && entry->shape.sizes[i].name; i++) {
        const bw_size *size = &entry->shape.sizes[i];
        shape = bw_json_with(shape, size->name, json_integer(size->value));
    }
    for (int32_t i = 0; i < entry->operation->variant_count; i++) {
        const bw_tuned_row *row = &entry->rows[i];
        if (row->tried > 0 || row->seconds > 0) {
            variants =
                bw_json_with(variants, row->setting.variant->name, row_to_json(context, row));
        }
    }
    json_t *key = json_pack("{ss so}", "operation", entry->operation->name, "shape", shape);
    json_t *found = json_pack("{so ss so}", "workload", bw_json_text(entry->workload), "winner",
                              entry->winner->name, "variants", variants);
    const bool merged = json_object_update(find_or_add(measurements, key), found) == 0;
    json_decref(found);
    return merged;
}

static bool merge(const bw_context *context, json_t *root)
{
    json_t *device = find_or_add(json_object_get(root, "devices"), device_key(&context->info));
    bool merged = json_is_array(json_object_get(device, "measurements")) ||
                  json_object_set_new(device, "measurements", json_array()) == 0;
    for (const bw_tuned *entry = context->tuning.entries; entry && merged; entry = entry->next) {
        merged = !entry->changed || !entry->winner ||
                 merge_entry(context, entry, json_object_get(device, "measurements"));
    }
    return merged;
}

static bw_status rewrite(const bw_context *context, bw_target *target, bw_arena **arena,
                         json_t **root, bw_error *error)
{
    BW_TRY(bw_target_resolve(context->tuning.path, arena, target, error));
    BW_TRY(bw_target_check_writable(target, arena, error));
    if (target->direct || (target->exists && target->facts.st_size > 0)) {
        BW_TRY(read_document(target->path, root, error));
    } else {
        *root = json_pack("{si s[]}", "format_version", BW_TUNING_FORMAT_VERSION, "devices");
    }
    if (!merge(context, *root)) {
        return BW_FAIL_MEMORY(error);
    }
    FILE *stream = NULL;
    BW_TRY(bw_target_open(target, false, arena, &stream, error));
    /* Fewer digits would round the largest doubles up to what can't be read. */
    const bool dumped = json_dumpf(*root, stream, JSON_INDENT(1) | JSON_REAL_PRECISION(6)) == 0;
    fputc('\n', stream);
    const bw_status status = dumped || ferror(stream) ? BW_OK : BW_FAIL_MEMORY(error);
    BW_TRY(bw_target_close(target, stream, status, error));
    BW_TRY(bw_target_prepare(target, arena, error));
    return bw_target_publish(target, error);
}

const char *bw_tuning_path(const bw_context *context)
{
    return context->tuning.path;
}

bw_status bw_tuning_save(const bw_context *context, bw_error *error)
{
    if (!context->tuning.path) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT,
                       "there is no tuning file to save to: name one, or set BANDWISE_TUNING");
    }
    bw_arena *arena = NULL;
    const char *folder = bw_path_folder(&arena, context->tuning.path);
    if (!folder) {
        return BW_FAIL_MEMORY(error);
    }
    bw_make_folders(folder);
    bw_folder_lock *lock = NULL; /* tuners of two devices take turns */
    bw_target target = {0};
    json_t *root = NULL;
    bw_status status = bw_folder_lock_take(&lock, context->tuning.path, &arena, error);
    if (status == BW_OK) {
        status = rewrite(context, &target, &arena, &root, error);
    }
    bw_target_tidy(&target);
    bw_folder_locks_release(lock);
    json_decref(root);
    bw_arena_release(&arena);
    return status;
}
