#include "host/numbers.h"
#include "src/io/modules/gdal/gdal_module.h"

#include <cpl_http.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>

/* A side-car, or a vector file's coordinate system, can name an address to follow. With these,
 * /vsicurl and its kin refuse every name, and curl refuses the proxy before any look-up. The last
 * holds only while writing, since the side-car is written with the other outputs. */
static const char *const settings[][2] = {
    {"CPL_VSIL_CURL_ALLOWED_FILENAME", "none"},
    {"CPL_VSIL_CURL_ALLOWED_EXTENSIONS", "/none/"},
    {"GDAL_HTTP_PROXY", "offline://none"},
    {"GDAL_HTTPS_PROXY", "offline://none"},
    {"CHECK_DISK_FREE_SPACE", "NO"}, /* of a file with no name, it would measure /proc */
    {"GDAL_PAM_ENABLED", "NO"},
};

static void CPL_STDCALL on_error(CPLErr level, CPLErrorNum number, const char *message)
{
    bw_gdal_guard *guard = CPLGetErrorHandlerUserData();
    if (level >= CE_Failure && !guard->failed) {
        guard->failed = true;
        guard->out_of_memory = number == CPLE_OutOfMemory;
        CPLStrlcpy(guard->message, message, sizeof guard->message);
    }
}

#if BW_GDAL_HOOKS_REQUESTS
/* curl goes round the proxy for the hosts in $no_proxy, so requests don't get that far. */
static CPLHTTPResult *refuse_request(const char *url, CSLConstList options,
                                     GDALProgressFunc progress, void *progress_user,
                                     CPLHTTPFetchWriteFunc write, void *write_user, void *user)
{
    (void)options, (void)progress, (void)progress_user, (void)write, (void)write_user, (void)user;
    CPLHTTPResult *result = CPLCalloc(1, sizeof *result);
    result->nStatus = 1;
    result->pszErrBuf = CPLStrdup("bandwise uses no network");
    CPLError(CE_Failure, CPLE_AppDefined, "it refers to %s, and %s", url, result->pszErrBuf);
    return result;
}
#endif

static void register_drivers(void)
{
    GDALAllRegister();
}

void bw_gdal_enter(bw_gdal_guard *guard, const char *path, bool writing)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    *guard = (bw_gdal_guard){.path = path};
    CPLPushErrorHandlerEx(on_error, guard);
#if BW_GDAL_HOOKS_REQUESTS
    CPLHTTPPushFetchCallback(refuse_request, NULL);
#endif
    pthread_once(&once, register_drivers);
    guard->failed = false; /* a plug-in that doesn't load is no fault of this file */
    for (int32_t i = 0; i < BW_COUNT(settings); i++) {
        const char *earlier = CPLGetThreadLocalConfigOption(settings[i][0], NULL);
        guard->earlier[i] = earlier ? CPLStrdup(earlier) : NULL;
        if (writing || i + 1 < BW_COUNT(settings)) {
            CPLSetThreadLocalConfigOption(settings[i][0], settings[i][1]);
        }
    }
}

void bw_gdal_leave(bw_gdal_guard *guard)
{
    for (int32_t i = 0; i < BW_COUNT(settings); i++) {
        CPLSetThreadLocalConfigOption(settings[i][0], guard->earlier[i]);
        CPLFree(guard->earlier[i]);
    }
#if BW_GDAL_HOOKS_REQUESTS
    CPLHTTPPopFetchCallback();
#endif
    CPLPopErrorHandler();
}

bool bw_gdal_allow_grid_downloads(bool allowed)
{
#if GDAL_VERSION_NUM >= 3040000
    const bool before = OSRGetPROJEnableNetwork();
    if (allowed != before) {
        OSRSetPROJEnableNetwork(allowed);
    }
    return before;
#else
    return allowed;
#endif
}

bw_status bw_gdal_fail(const bw_gdal_guard *guard, bw_status status, const char *action,
                       bw_error *error)
{
    status = guard->failed && guard->out_of_memory ? BW_ERROR_MEMORY : status;
    return BW_FAIL(error, status, "%s: %s: %s", guard->path, action,
                   guard->failed ? guard->message : "GDAL gives no reason");
}

bw_status bw_gdal_local_name(const char *path, bw_arena **arena, const char **name, bw_error *error)
{
    char folder[PATH_MAX] = "";
    if (*path != '/' && !realpath(".", folder)) {
        return BW_FAIL_ERRNO(error, path, "cannot find its folder");
    }
    /* Links are left as they are, so that side-cars are sought beside the name that was given. */
    const char *absolute = bw_arena_format(arena, "/.%s%s%s", folder, *folder ? "/" : "", path);
    *name = absolute && strncasecmp(absolute, "/./vsi", 6) != 0 ? absolute + 2 : absolute;
    return absolute ? BW_OK : BW_FAIL_MEMORY(error);
}

/* By name, because the later ones have no constants in older headers. */
GDALDataType bw_gdal_type(bw_sample_type type)
{
    return GDALGetDataTypeByName(type == BW_UINT8 ? "Byte" : bw_sample_type_name(type));
}

BW_API const bw_format_module bw_module = {.version = BW_VERSION,
                                           .examine = bw_gdal_examine,
                                           .read_raster = bw_gdal_read,
                                           .write_raster = bw_gdal_write,
                                           .read_vectors = bw_gdal_read_vectors,
                                           .convert_degrees = bw_gdal_convert_degrees};
