/* Finds an ENVI header's data file, and a data file's header, in any letter case. */
#include "host/numbers.h"
#include "src/io/envi/envi.h"
#include "src/io/text.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

/* What follows the header's stem in the data file's name. NULL if the names are unrelated. */
static const char *data_suffix(const char *header_name, const char *data_name)
{
    const char *extension = bw_path_extension(header_name);
    const size_t stem = (size_t)(extension - header_name);
    if (strcasecmp(extension, ".hdr") != 0 || strncasecmp(header_name, data_name, stem) != 0) {
        return NULL;
    }
    const char *suffix = data_name + stem, *last = bw_path_extension(suffix);
    const bool one_extension =
        last == suffix ||
        (*suffix == '.' && strchr(suffix + 1, '.') == last && strcasecmp(last, ".gz") == 0);
    return one_extension && strcasecmp(suffix, ".hdr") != 0 ? suffix : NULL;
}

static bool is_usual_suffix(const char *suffix)
{
    static const char *const usual[] = {"",     ".img", ".dat", ".raw",  ".bil",  ".bip",
                                        ".bsq", ".bin", ".sli", ".cube", ".envi", ".hyspex"};
    for (int32_t i = 0; i < BW_COUNT(usual); i++) {
        const size_t length = strlen(usual[i]);
        if (strncasecmp(suffix, usual[i], length) == 0 &&
            (!suffix[length] || strcasecmp(suffix + length, ".gz") == 0)) {
            return true;
        }
    }
    return false;
}

bool bw_envi_names_pair(const char *header_name, const char *data_name)
{
    const char *suffix = data_suffix(header_name, data_name);
    return suffix && is_usual_suffix(suffix);
}

/* 0 for no match. x.dat.hdr fits x.dat better than x.hdr does, and the same case better than
 * another. */
static int closeness(const char *header_name, const char *data_name)
{
    const char *suffix = data_suffix(header_name, data_name);
    if (!suffix) {
        return 0;
    }
    const size_t stem = (size_t)(suffix - data_name);
    return 2 * (int)stem + 1 + (strncmp(header_name, data_name, stem) == 0);
}

/* A search of the folder of `path` for the file of the highest rank above 0. */
typedef struct search {
    const char *path;
    const char *extension; /* of the data file, if the header declares it */
    bw_arena **scratch;
    const char *best, *rival; /* the rival ranks the same */
    int best_rank;
} search;

enum { NO_MEMORY = -1 }; /* in place of a rank */

typedef int ranking(const search *state, const char *name);

static bw_status consider(search *state, const char *name, int rank, bw_error *error)
{
    if (rank == NO_MEMORY) {
        return BW_FAIL_MEMORY(error);
    }
    if (rank == 0 || rank < state->best_rank) {
        return BW_OK;
    }
    const char *path = bw_path_beside(state->scratch, state->path, name);
    if (!path) {
        return BW_FAIL_MEMORY(error);
    }
    struct stat facts;
    if (stat(path, &facts) == 0 && S_ISREG(facts.st_mode)) {
        state->rival = rank == state->best_rank ? state->best : NULL;
        state->best = path;
        state->best_rank = rank;
    }
    return BW_OK;
}

static bw_status search_folder(search *state, ranking *rank, bw_error *error)
{
    const char *path = bw_path_folder(state->scratch, state->path);
    if (!path) {
        return BW_FAIL_MEMORY(error);
    }
    DIR *folder = opendir(path);
    if (!folder) {
        return errno == ENOMEM ? BW_FAIL_MEMORY(error)
                               : BW_FAIL_ERRNO(error, state->path, "cannot list its folder");
    }
    bw_status status = BW_OK;
    for (const struct dirent *entry; status == BW_OK && (entry = readdir(folder));) {
        status = consider(state, entry->d_name, rank(state, entry->d_name), error);
    }
    closedir(folder);
    if (status == BW_OK && state->rival) {
        return BW_FAIL(error, BW_ERROR_FORMAT,
                       "%s: both %s and %s could belong to it; name the one that does", state->path,
                       state->rival, state->best);
    }
    return status;
}

static int rank_header(const search *state, const char *name)
{
    return closeness(name, bw_path_name(state->path));
}

bw_status bw_envi_find_header(const char *data_path, bw_arena **scratch, const char **header_path,
                              bw_error *error)
{
    search state = {.path = data_path, .scratch = scratch};
    const bw_status status = search_folder(&state, rank_header, error);
    *header_path = state.best;
    return status;
}

/* A file that has a closer header than this one is the last resort. */
static int rank_data(const search *state, const char *name)
{
    const char *header_name = bw_path_name(state->path);
    const char *suffix = data_suffix(header_name, name);
    if (!suffix || !is_usual_suffix(suffix)) {
        return 0;
    }
    const char *path = bw_path_beside(state->scratch, state->path, name), *own = NULL;
    const bw_status status =
        path ? bw_envi_find_header(path, state->scratch, &own, NULL) : BW_ERROR_MEMORY;
    if (status == BW_ERROR_MEMORY) {
        return NO_MEMORY;
    }
    const bool taken = status == BW_OK && own && strcmp(bw_path_name(own), header_name) != 0;
    const bool same_case = strncmp(header_name, name, (size_t)(suffix - name)) == 0;
    const bool declared = state->extension && strcasecmp(suffix, state->extension) == 0;
    return taken && !same_case ? 0 : 1 + same_case + 2 * !taken + 4 * declared;
}

static bw_status find_data(const bw_envi_header *header, search *state, bw_error *error)
{
    *state = (search){.path = header->path, .scratch = header->scratch};
    BW_TRY(bw_envi_text(header, BW_ENVI_EXTENSION_KEY, &state->extension, error));
    return search_folder(state, rank_data, error);
}

/* A header often shares its stem with a preview or a log, which must not be read as its data. */
static bw_status check_named_data(const bw_envi_header *header, const char *path, bw_error *error)
{
    search state;
    const char *name = bw_path_name(path);
    const bw_status status = find_data(header, &state, NULL);
    if (status == BW_ERROR_MEMORY) {
        return BW_FAIL_MEMORY(error);
    }
    if (status != BW_OK || !state.best || strcmp(bw_path_name(state.best), name) == 0) {
        return BW_OK;
    }
    if (state.extension || !bw_envi_names_pair(bw_path_name(header->path), name)) {
        return BW_FAIL(error, BW_ERROR_FORMAT,
                       "%s: not a format that bandwise reads: %s describes %s, not this file", path,
                       header->path, state.best);
    }
    return BW_OK;
}

bw_status bw_envi_locate(const bw_file *source, bw_arena **scratch, bw_envi_header *header,
                         const char **data_path, bw_error *error)
{
    const char *header_path = NULL;
    if (!bw_envi_is_header(source)) {
        BW_TRY(bw_envi_find_header(source->path, scratch, &header_path, error));
    }
    BW_TRY(bw_envi_header_read(header_path ? header_path : source->path, scratch, header, error));
    if (header_path) {
        *data_path = source->path;
        return check_named_data(header, source->path, error);
    }
    search state;
    BW_TRY(find_data(header, &state, error));
    if (!state.best) {
        return BW_FAIL(error, BW_ERROR_FILE,
                       "%s: its data file is missing: no file beside it has its name with .img, "
                       ".dat, .raw, .bil, .bip, .bsq or no extension; name the data file",
                       source->path);
    }
    *data_path = state.best;
    return BW_OK;
}
