/* A file of version 7.3 is HDF5, with each array's axes in reverse. It is read directly, because
 * matio passes over the arrays of files from Python, whose class names are padded otherwise or
 * absent. */
#include "host/numbers.h"
#include "host/rasters/paging.h"
#include "src/io/modules/matlab/matlab_module.h"

#include <hdf5.h>
#include <string.h>

/* Negative for float16, which is read as float32. */
static hid_t native_type(bw_sample_type type)
{
    const hid_t types[] = {[BW_UINT8] = H5T_NATIVE_UINT8,
                           [BW_INT8] = H5T_NATIVE_INT8,
                           [BW_UINT16] = H5T_NATIVE_UINT16,
                           [BW_INT16] = H5T_NATIVE_INT16,
                           [BW_UINT32] = H5T_NATIVE_UINT32,
                           [BW_INT32] = H5T_NATIVE_INT32,
                           [BW_UINT64] = H5T_NATIVE_UINT64,
                           [BW_INT64] = H5T_NATIVE_INT64,
                           [BW_FLOAT16] = -1,
                           [BW_FLOAT32] = H5T_NATIVE_FLOAT,
                           [BW_FLOAT64] = H5T_NATIVE_DOUBLE};
    return types[type];
}

/* False if the dataset doesn't hold numbers. */
static bool find_type(hid_t dataset, bw_matlab_array *array)
{
    const hid_t stored = H5Dget_type(dataset);
    const H5T_class_t kind = H5Tget_class(stored);
    const hid_t native =
        kind == H5T_INTEGER || kind == H5T_FLOAT ? H5Tget_native_type(stored, H5T_DIR_ASCEND) : -1;
    array->is_complex = kind == H5T_COMPOUND && H5Tget_nmembers(stored) == 2;
    array->type = kind == H5T_FLOAT ? BW_FLOAT64 : BW_INT64;
    for (bw_sample_type type = BW_UINT8; native >= 0 && type <= BW_FLOAT64; type++) {
        array->type =
            type != BW_FLOAT16 && H5Tequal(native, native_type(type)) > 0 ? type : array->type;
    }
    if (native >= 0) {
        H5Tclose(native);
    }
    H5Tclose(stored);
    return native >= 0 || array->is_complex;
}

static bool has_attribute(hid_t object, const char *name)
{
    return H5Aexists(object, name) > 0;
}

static bool is_text(hid_t dataset)
{
    char name[16] = "";
    if (has_attribute(dataset, "MATLAB_class")) {
        const hid_t attribute = H5Aopen(dataset, "MATLAB_class", H5P_DEFAULT);
        const hid_t type = H5Aget_type(attribute);
        if (H5Tget_class(type) == H5T_STRING && H5Tis_variable_str(type) == 0 &&
            H5Aget_storage_size(attribute) < sizeof name) {
            H5Aread(attribute, type, name);
        }
        H5Tclose(type);
        H5Aclose(attribute);
    }
    return strcmp(name, "char") == 0;
}

static bw_status add_dataset(bw_matlab_file *file, hid_t dataset, const char *name, bw_error *error)
{
    hsize_t reversed[H5S_MAX_RANK];
    const hid_t space = H5Dget_space(dataset);
    const int rank = H5Sget_simple_extent_dims(space, reversed, NULL);
    H5Sclose(space);
    bw_matlab_array array = {.name = name};
    if (rank < 1 || has_attribute(dataset, "MATLAB_empty") ||
        has_attribute(dataset, "MATLAB_object_decode") || !find_type(dataset, &array)) {
        return BW_OK;
    }
    size_t lengths[H5S_MAX_RANK];
    for (int i = 0; i < rank; i++) {
        lengths[i] = (size_t)reversed[rank - 1 - i];
    }
    return bw_matlab_add(file, array, is_text(dataset), lengths, rank, error);
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
static bw_status add_group(bw_matlab_file *file, hid_t group, const char *prefix, int depth,
                           bw_error *error)
{
    H5G_info_t facts;
    if (H5Gget_info(group, &facts) < 0) {
        return bw_matlab_fail_damaged(file, "its variables can't be listed", error);
    }
    bw_status status = BW_OK;
    for (hsize_t i = 0; i < facts.nlinks && status == BW_OK; i++) {
        char name[256] = "";
        H5L_info_t link;
        if (H5Lget_name_by_idx(group, ".", H5_INDEX_NAME, H5_ITER_INC, i, name, sizeof name,
                               H5P_DEFAULT) < 0 ||
            H5Lget_info(group, name, &link, H5P_DEFAULT) < 0) {
            return bw_matlab_fail_damaged(file, "its variables can't be listed", error);
        }
        /* Other links lead to other files, and groups such as #refs# hold the contents of cells. */
        if (link.type != H5L_TYPE_HARD || *name == '#') {
            continue;
        }
        const char *full =
            bw_arena_format(file->scratch, "%s%s%s", prefix, *prefix ? "." : "", name);
        const hid_t object = full ? H5Oopen(group, name, H5P_DEFAULT) : -1;
        if (object < 0) {
            return full ? bw_matlab_fail_damaged(file, "a variable can't be opened", error)
                        : BW_FAIL_MEMORY(error);
        }
        if (H5Iget_type(object) == H5I_DATASET) {
            status = add_dataset(file, object, full, error);
        } else if (H5Iget_type(object) == H5I_GROUP && depth < BW_MATLAB_DEEPEST_FIELD &&
                   !has_attribute(object, "MATLAB_sparse")) {
            status = add_group(file, object, full, depth + 1, error);
        }
        H5Oclose(object);
    }
    return status;
}

static hid_t open_file(const bw_matlab_file *file)
{
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL); /* HDF5 would print */
    return H5Fopen(file->source->path, H5F_ACC_RDONLY, H5P_DEFAULT);
}

static bw_status list(bw_matlab_file *file, bw_error *error)
{
    const hid_t handle = open_file(file);
    if (handle < 0) {
        return bw_matlab_fail_damaged(file, "it is truncated, or another program is writing it",
                                      error);
    }
    const bw_status status = add_group(file, handle, "", 0, error);
    H5Fclose(handle);
    return status;
}

/* The most whole chunks that fit in `samples`, since each is unpacked as a whole. */
static void choose_slab(hid_t dataset, int rank, const hsize_t *lengths, int64_t samples,
                        hsize_t *slab)
{
    const hid_t properties = H5Dget_create_plist(dataset);
    const bool chunked =
        H5Pget_layout(properties) == H5D_CHUNKED && H5Pget_chunk(properties, rank, slab) == rank;
    H5Pclose(properties);
    int64_t room = samples;
    for (int axis = 0; axis < rank; axis++) {
        slab[axis] =
            chunked ? (hsize_t)bw_clamp((int64_t)slab[axis], 1, (int64_t)lengths[axis]) : 1;
        room /= (int64_t)slab[axis];
    }
    for (int axis = rank - 1; axis >= 0; axis--) {
        const int64_t chunks =
            bw_clamp(room, 1, bw_divide_up((int64_t)lengths[axis], (int64_t)slab[axis]));
        slab[axis] *= (hsize_t)chunks;
        room /= chunks;
    }
}

static bool read_slabs(hid_t dataset, hid_t space, const bw_raster *raster)
{
    hsize_t lengths[H5S_MAX_RANK], slab[H5S_MAX_RANK], start[H5S_MAX_RANK] = {0};
    const int rank = H5Sget_simple_extent_dims(space, lengths, NULL);
    choose_slab(dataset, rank, lengths,
                bw_raster_allowance(raster) / (int64_t)bw_sample_size(raster->type), slab);
    for (int carried = 0; carried >= 0;) {
        hsize_t count[H5S_MAX_RANK];
        for (int axis = 0; axis < rank; axis++) {
            count[axis] =
                (hsize_t)bw_min((int64_t)slab[axis], (int64_t)(lengths[axis] - start[axis]));
        }
        if (H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, count, NULL) < 0 ||
            H5Dread(dataset, native_type(raster->type), space, space, H5P_DEFAULT, raster->data) <
                0) {
            return false;
        }
        bw_raster_rest(raster);
        for (carried = rank - 1;
             carried >= 0 && (start[carried] += slab[carried]) >= lengths[carried]; carried--) {
            start[carried] = 0;
        }
    }
    return true;
}

static bw_status load(const bw_matlab_file *file, char *name, bw_raster *raster, bw_error *error)
{
    BW_TRY(bw_file_allocate(file->source->path, file->options->memory, raster, error));
    for (char *dot = name; (dot = strchr(dot, '.'));) {
        *dot = '/';
    }
    const hid_t handle = open_file(file), dataset = H5Dopen2(handle, name, H5P_DEFAULT);
    const hid_t space = H5Dget_space(dataset);
    const bool read =
        H5Sget_simple_extent_npoints(space) == raster->rows * raster->columns * raster->bands &&
        read_slabs(dataset, space, raster);
    H5Sclose(space);
    H5Dclose(dataset);
    H5Fclose(handle);
    return read ? BW_OK : bw_matlab_fail_damaged(file, "an array can't be unpacked", error);
}

static bool name_class(hid_t dataset, bw_sample_type type)
{
    const char *name = type == BW_FLOAT64   ? "double"
                       : type == BW_FLOAT32 ? "single"
                                            : bw_sample_type_name(type);
    const hid_t text = H5Tcopy(H5T_C_S1), scalar = H5Screate(H5S_SCALAR);
    H5Tset_size(text, strlen(name));
    const hid_t attribute =
        H5Acreate2(dataset, "MATLAB_class", text, scalar, H5P_DEFAULT, H5P_DEFAULT);
    const bool named = H5Awrite(attribute, text, name) >= 0;
    H5Aclose(attribute);
    H5Sclose(scalar);
    H5Tclose(text);
    return named;
}

bool bw_matlab_reserve_7_3(const char *file, const char *name, const bw_raster *raster,
                           int64_t *offset)
{
    const hsize_t lengths[] = {(hsize_t)raster->bands, (hsize_t)raster->columns,
                               (hsize_t)raster->rows};
    const int rank = raster->bands > 1 ? 3 : 2;
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    const hid_t handle = H5Fopen(file, H5F_ACC_RDWR, H5P_DEFAULT);
    const hid_t space = H5Screate_simple(rank, lengths + 3 - rank, NULL);
    const hid_t properties = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER);
    H5Pset_obj_track_times(properties, false);
    const hid_t dataset = H5Dcreate2(handle, name, native_type(raster->type), space, H5P_DEFAULT,
                                     properties, H5P_DEFAULT);
    const haddr_t address = H5Dget_offset(dataset);
    const bool named = name_class(dataset, raster->type);
    *offset = (int64_t)address;
    H5Dclose(dataset);
    H5Pclose(properties);
    H5Sclose(space);
    return H5Fclose(handle) >= 0 && named && address != HADDR_UNDEF;
}

const bw_matlab_version bw_matlab_version_7_3 = {list, load};
