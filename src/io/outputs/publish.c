#include "src/io/outputs/publish.h"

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

/* The header and the side-cars are absent while the data changes, so that no reader, and no kill,
 * finds those of one raster beside the data of another. */
static bw_status publish_output(bw_output *output, bool undoable, bw_arena **arena, bw_error *error)
{
    bw_target *data = &output->files[output->first_side_car - 1];
    for (bw_target *file = output->files; file < output->files + output->file_count; file++) {
        BW_TRY(file == data ? BW_OK : bw_target_retire(file, arena, error));
    }
    BW_TRY(bw_target_publish(data, undoable, arena, error));
    for (int32_t i = output->file_count - 1; i >= 0; i--) {
        bw_target *file = &output->files[i];
        BW_TRY(file == data ? BW_OK : bw_target_publish(file, undoable, arena, error));
    }
    return BW_OK;
}

/* The data goes back before its header and side-cars do. */
static void withdraw_output(bw_output *output)
{
    bw_target *data = &output->files[output->first_side_car - 1];
    bw_target_withdraw(data);
    for (bw_target *file = output->files; file < output->files + output->file_count; file++) {
        if (file != data) {
            bw_target_withdraw(file);
        }
    }
}

bw_status bw_output_list_publish(bw_output *list, bw_arena **arena, bw_error *error)
{
    int64_t pending = 0;
    for (const bw_output *output = list; output; output = output->next) {
        for (int32_t i = 0; i < output->file_count; i++) {
            pending += bw_target_is_pending(&output->files[i]);
        }
    }
    bw_status status = BW_OK;
    for (bw_output *output = list; output && status == BW_OK; output = output->next) {
        status = publish_output(output, pending > 1, arena, error);
    }
    for (bw_output *output = list; output && status != BW_OK; output = output->next) {
        withdraw_output(output);
    }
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
