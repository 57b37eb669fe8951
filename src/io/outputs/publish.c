#include "src/io/outputs/publish.h"

#include "src/io/outputs/lock.h"
#include "src/io/text.h"

#include <string.h>

struct bw_mapped_file {
    struct bw_mapped_file *next;
    const char *path;
    struct stat facts;
};

bw_status bw_mapped_files_add(bw_mapped_file **list, const bw_file *file, bw_arena **arena,
                              bw_error *error)
{
    bw_mapped_file *entry = bw_arena_zeroed(arena, 1, sizeof *entry);
    if (!entry || !bw_arena_keep_text(arena, file->path, &entry->path)) {
        return BW_FAIL_MEMORY(error);
    }
    if (fstat(file->descriptor, &entry->facts) != 0) {
        return BW_FAIL_ERRNO(error, file->path, "cannot read");
    }
    entry->facts.st_size = file->size; /* which is what its header was checked against */
    entry->next = *list;
    *list = entry;
    return BW_OK;
}

/* A file that was removed, or replaced by a rename, stays as it was for those who have mapped it.
 */
bw_status bw_mapped_files_check(const bw_mapped_file *list, bw_error *error)
{
    for (; list; list = list->next) {
        const struct stat *then = &list->facts;
        struct stat now;
        if (stat(list->path, &now) == 0 && now.st_dev == then->st_dev &&
            now.st_ino == then->st_ino &&
            (now.st_size != then->st_size || now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
             now.st_mtim.tv_nsec != then->st_mtim.tv_nsec)) {
            return BW_FAIL(error, BW_ERROR_FILE,
                           "%s: it was %s while in use; run again once it is complete", list->path,
                           now.st_size < then->st_size ? "cut short" : "changed");
        }
    }
    return BW_OK;
}

static bw_target *data_of(bw_output *output)
{
    return &output->files[output->first_side_car - 1];
}

/* Orders two paths by their folders. */
static int compare_folders(const char *one, const char *other)
{
    const ptrdiff_t length = bw_path_name(one) - one, other_length = bw_path_name(other) - other;
    return length == other_length ? memcmp(one, other, (size_t)length)
                                  : (int)(length - other_length);
}

/* Of the data in the first folder after that of `last`, which is NULL at the start. */
static const char *next_folder(bw_output *list, const char *last)
{
    const char *next = NULL;
    for (; list; list = list->next) {
        const char *path = data_of(list)->resolved;
        if (bw_target_is_pending(data_of(list)) && (!last || compare_folders(path, last) > 0) &&
            (!next || compare_folders(path, next) < 0)) {
            next = path;
        }
    }
    return next;
}

static bw_status lock_folders(bw_output *list, bw_folder_lock **held, bw_arena **arena,
                              bw_error *error)
{
    for (const char *path = next_folder(list, NULL); path; path = next_folder(list, path)) {
        BW_TRY(bw_folder_lock_take(held, path, arena, error));
    }
    return BW_OK;
}

/* A header or a side-car that would not change stays, so that one rename replaces the raster. Any
 * other is absent while the data changes, so that no reader, and no kill, finds those of one raster
 * beside the data of another. All else is done beforehand, to keep that moment short. */
static bw_status publish_output(bw_output *output, bool alone, bw_arena **arena, bw_error *error)
{
    bw_target *data = data_of(output), *end = output->files + output->file_count;
    bool undoable = !alone;
    for (bw_target *file = output->files; file < end; file++) {
        if (file != data) {
            bw_target_keep_if_same(file);
            undoable |= bw_target_is_pending(file);
        }
    }
    for (bw_target *file = output->files; file < end; file++) {
        BW_TRY(bw_target_prepare(file, arena, error));
    }
    if (undoable) {
        bw_target_back_up(data);
    }
    for (bw_target *file = output->files; file < end; file++) {
        BW_TRY(file == data ? BW_OK : bw_target_retire(file, error));
    }
    BW_TRY(undoable ? bw_target_retire(data, error) : BW_OK); /* FAT has no hard links */
    BW_TRY(bw_target_publish(data, error));
    for (int32_t i = output->file_count - 1; i >= 0; i--) {
        BW_TRY(bw_target_publish(&output->files[i], error));
    }
    return BW_OK;
}

/* The data goes back before its header and side-cars do. */
static void withdraw_output(bw_output *output)
{
    bw_target *data = data_of(output);
    bw_target_withdraw(data);
    for (bw_target *file = output->files; file < output->files + output->file_count; file++) {
        if (file != data) {
            bw_target_withdraw(file);
        }
    }
}

bw_status bw_output_list_publish(bw_output *list, bw_arena **arena, bw_error *error)
{
    int64_t written = 0, files = 0;
    for (bw_output *output = list; output; output = output->next) {
        bool pending = false;
        for (int32_t i = 0; i < output->file_count; i++) {
            pending |= bw_target_is_pending(&output->files[i]);
        }
        written += pending;
        files += pending ? output->file_count : 0;
    }
    bw_folder_lock *held = NULL;
    bw_status status = files > 1 ? lock_folders(list, &held, arena, error) : BW_OK;
    for (bw_output *output = list; output && status == BW_OK; output = output->next) {
        status = publish_output(output, written == 1, arena, error);
    }
    for (bw_output *output = list; output; output = output->next) {
        if (status != BW_OK) {
            withdraw_output(output);
        }
        for (int32_t i = 0; status == BW_OK && i < output->file_count; i++) {
            bw_target_date(&output->files[i]);
        }
    }
    bw_folder_locks_release(held);
    return status;
}

void bw_output_list_tidy(bw_output *list)
{
    for (; list; list = list->next) {
        for (int32_t i = 0; i < list->file_count; i++) {
            bw_target_tidy(&list->files[i]);
        }
    }
}
