/* The OpenCL back end, with calls that can fail and objects that are counted. Devices and programs
 * outlive their contexts, so a job can start afresh thousands of times and compile once. */
#include "host/backend.h"
#include "host/hash.h"
#include "tests/faults/sanitized/faults.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { MOST_DEVICES = 8, MOST_PROGRAMS = 512, MOST_COPIES = 64 };

void *__asan_region_is_poisoned(void *start, size_t size);

typedef struct kept_device {
    bw_device *device;
    int32_t threads;
    bool open, busy;
    bw_copy copies[MOST_COPIES]; /* the first since the last wait */
    int32_t copy_count, program_count;
    bw_hash keys[MOST_PROGRAMS];
    bw_program *programs[MOST_PROGRAMS];
} kept_device;

static const bw_backend *real;
static kept_device devices[MOST_DEVICES];
static _Atomic int64_t live_objects;

static kept_device *kept(const bw_device *device)
{
    kept_device *found = devices;
    while (found->device != device) {
        found++;
    }
    return found;
}

static bw_status try_call(bool harmless, bw_error *error)
{
    return fault_strikes(DEVICE_CALL, harmless)
               ? BW_FAIL(error, BW_ERROR_DEVICE, "an injected fault")
               : BW_OK;
}

/* The driver's own allocations are left alone. */
#define IN_DRIVER(statement)                                                                       \
    do {                                                                                           \
        const fault_reach reach = faults_reach(OWN_CODE);                                          \
        faults_reach(reach == NOBODY ? NOBODY : OWN_CODE);                                         \
        statement;                                                                                 \
        faults_reach(reach);                                                                       \
    } while (0)

#define FALLIBLE(name, parameters, arguments, on_success)                                          \
    static bw_status name parameters                                                               \
    {                                                                                              \
        bw_status status = BW_OK;                                                                  \
        BW_TRY(try_call(false, error));                                                            \
        IN_DRIVER(status = real->name arguments);                                                  \
        if (status == BW_OK) {                                                                     \
            on_success;                                                                            \
        }                                                                                          \
        return status;                                                                             \
    }

#define DESTRUCTOR(name, parameter)                                                                \
    static void name(bw_device *device, parameter)                                                 \
    {                                                                                              \
        live_objects -= object != NULL;                                                            \
        IN_DRIVER(real->name(device, object));                                                     \
    }

static void note_copy(kept_device *own, const bw_copy *copy)
{
    own->busy = true;
    if (own->copy_count < MOST_COPIES) {
        own->copies[own->copy_count++] = *copy;
    }
}

// clang-format off
FALLIBLE(buffer_create, (bw_device *device, size_t size, bw_buffer **buffer, bw_error *error),
         (device, size, buffer, error), live_objects++)
FALLIBLE(buffer_wrap, (bw_device *device, const void *host, size_t size, bool writable,
                       bw_buffer **buffer, size_t *offset, bw_error *error),
         (device, host, size, writable, buffer, offset, error), live_objects++)
FALLIBLE(locked_create, (bw_device *device, size_t size, bw_host_memory *memory, bw_error *error),
         (device, size, memory, error), live_objects++)
FALLIBLE(image_create, (bw_device *device, bw_image *image, bw_error *error),
         (device, image, error), live_objects++)
FALLIBLE(event_create, (bw_device *device, bw_event **event, bw_error *error),
         (device, event, error), live_objects++)
FALLIBLE(entry_create, (bw_device *device, bw_program *program, const char *name, bw_entry **entry,
                        bw_entry_limits *limits, bw_error *error),
         (device, program, name, entry, limits, error), live_objects++)
FALLIBLE(copy, (bw_device *device, bw_queue queue, const bw_copy *wanted, bw_error *error),
         (device, queue, wanted, error), note_copy(kept(device), wanted))
FALLIBLE(image_update, (bw_device *device, const bw_image *image, bw_error *error),
         (device, image, error), kept(device)->busy = true)
FALLIBLE(event_record, (bw_device *device, bw_queue queue, bw_event *event, bw_error *error),
         (device, queue, event, error), (void)0)
FALLIBLE(event_await, (bw_device *device, bw_queue queue, bw_event *event, bw_error *error),
         (device, queue, event, error), (void)0)
FALLIBLE(launch, (bw_device *device, bw_entry *entry, int64_t groups, int32_t size,
                  const bw_argument *arguments, int32_t count, bw_error *error),
         (device, entry, groups, size, arguments, count, error), kept(device)->busy = true)
FALLIBLE(gemm_open, (bw_device *device, bw_error *error), (device, error), (void)0)
FALLIBLE(gemm, (bw_device *device, const bw_gemm *product, bw_error *error),
         (device, product, error), kept(device)->busy = true)

DESTRUCTOR(buffer_destroy, bw_buffer *object)
DESTRUCTOR(locked_destroy, const bw_host_memory *object)
DESTRUCTOR(image_destroy, const bw_image *object)
DESTRUCTOR(event_destroy, bw_event *object)
DESTRUCTOR(entry_destroy, bw_entry *object)
// clang-format on

/* It waits even when it fails, as the real ones do. A driver may touch a copy's host memory until
 * now, so that must not have been freed. */
static bw_status finish(bw_device *device, double *seconds, bw_error *error)
{
    kept_device *own = kept(device);
    for (const bw_copy *run = own->copies; run < own->copies + own->copy_count; run++) {
        const volatile char *lost = __asan_region_is_poisoned(run->host, run->width);
        if (lost) {
            (void)*lost; /* for ASan to say who freed it */
        }
    }
    const bool idle = !own->busy;
    bw_status status = BW_OK;
    own->busy = false;
    own->copy_count = 0;
    IN_DRIVER(status = real->finish(device, seconds, error));
    *seconds += measuring_is_simulated && !idle ? 1 : 0;
    return status == BW_OK ? try_call(idle, error) : status;
}

static bw_status list(bw_device_info *infos, int32_t room, int32_t *count, bw_error *error)
{
    bw_status status = try_call(false, error);
    IN_DRIVER(status = status == BW_OK ? real->list(infos, room > 0, count, error) : status);
    if (status == BW_OK && measuring_is_simulated) {
        infos->max_allocation = 1 << 18;
    }
    return status;
}

static bw_status open_device(int32_t ordinal, int32_t threads, bw_device **device, bw_error *error)
{
    BW_TRY(try_call(false, error));
    kept_device *own = devices;
    while (own->device && (own->open || own->threads != threads)) {
        own++;
    }
    bw_status status = BW_OK;
    IN_DRIVER(status = own->device ? BW_OK : real->open(ordinal, threads, &own->device, error));
    own->threads = threads;
    own->open = status == BW_OK;
    live_objects += own->open;
    *device = own->device;
    return status;
}

static void close_device(bw_device *device)
{
    live_objects--;
    kept(device)->open = false;
}

static bw_status find_program(bw_device *device, const char *source, bw_program **program,
                              bw_error *error)
{
    kept_device *own = kept(device);
    bw_hash key = {{0}};
    bw_hash_add(&key, source, strlen(source));
    int32_t i = 0;
    while (i < own->program_count && memcmp(&own->keys[i], &key, sizeof key) != 0) {
        i++;
    }
    if (i == own->program_count) {
        bw_status status = BW_OK;
        IN_DRIVER(status = real->compile(device, source, &own->programs[i], NULL, NULL, error));
        BW_TRY(status);
        own->keys[own->program_count++] = key;
    }
    *program = own->programs[i];
    live_objects++;
    return BW_OK;
}

/* The "binary" is the source. */
static bw_status compile(bw_device *device, const char *source, bw_program **program, void **binary,
                         size_t *size, bw_error *error)
{
    BW_TRY(try_call(false, error));
    BW_TRY(find_program(device, source, program, error));
    if (binary) {
        *binary = strdup(source);
        *size = strlen(source) + 1;
    }
    return BW_OK;
}

static bw_status load(bw_device *device, const void *binary, size_t size, bw_program **program,
                      bw_error *error)
{
    (void)size;
    BW_TRY(try_call(true, error));
    return find_program(device, binary, program, error);
}

static void program_destroy(bw_device *device, bw_program *program)
{
    (void)device;
    live_objects -= program != NULL;
}

static const bw_backend *wrap(const bw_backend *backend)
{
    static bw_backend table;
    real = backend;
    table = *real;
#define REPLACE(name) table.name = name
    REPLACE(list), table.open = open_device, table.close = close_device;
    REPLACE(buffer_create), REPLACE(buffer_wrap), REPLACE(buffer_destroy), REPLACE(copy);
    REPLACE(locked_create), REPLACE(locked_destroy), REPLACE(finish);
    REPLACE(image_create), REPLACE(image_update), REPLACE(image_destroy);
    REPLACE(event_create), REPLACE(event_record), REPLACE(event_await), REPLACE(event_destroy);
    REPLACE(compile), REPLACE(load), REPLACE(program_destroy);
    REPLACE(entry_create), REPLACE(entry_destroy), REPLACE(launch);
    REPLACE(gemm_open), REPLACE(gemm);
    return &table;
}

WRAPPER(bw_status, bw_module_load, (const char *name, const void **table, bw_error *error))
{
    if (strcmp(name, "cuda") == 0) {
        return BW_FAIL(error, BW_ERROR_DEVICE, "no CUDA in this test");
    }
    bw_status status = BW_OK;
    IN_DRIVER(status = __real_bw_module_load(name, table, error));
    if (status == BW_OK && strcmp(name, "opencl") == 0) {
        *table = wrap(*table);
    }
    return status;
}

int64_t device_objects(void)
{
    return live_objects;
}

bool devices_are_busy(void)
{
    bool busy = false;
    for (int32_t i = 0; i < MOST_DEVICES; i++) {
        busy |= devices[i].busy;
    }
    return busy;
}
