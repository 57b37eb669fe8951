/* The runtime's view of a context. */
#ifndef BW_HOST_CONTEXT_H
#define BW_HOST_CONTEXT_H

#include "host/arena.h"
#include "host/backend.h"
#include "host/energy/spans.h"
#include "host/timing.h"
#include "host/tuning.h"

/* The latest runs' values of one quantity. */
typedef struct bw_series {
    double values[BW_REPORT_WINDOW];
    int64_t count;
} bw_series;

typedef struct bw_stage {
    bw_stage_report current; /* so far in this run */
    int32_t latest_calls;
    bw_series seconds, kernel_seconds;
    bw_spans spans;
    bw_span_sums spans_of_runs; /* as of the latest run that succeeded */
} bw_stage;

typedef struct bw_clock {
    int32_t open_runs;
    double run_start, stage_start;
    double kernel_seconds; /* since the open stage began */
    double prepare_seconds;
    int32_t programs_compiled, programs_from_cache;
    bw_stage *open_stage;
    int32_t stage_count;
    bw_stage stages[BW_REPORT_MAX_STAGES];
    bw_series runs;
    bw_energy *energy;        /* borrowed; NULL: none */
    bw_time_span all_runs;    /* on its clock */
    double stage_sensor_time; /* likewise, at the open stage's start */
} bw_clock;

struct bw_context {
    const bw_backend *backend; /* NULL: there is no device, for the reason in `absence` */
    bw_device *device;
    bw_error absence;
    /* Plans obey these limits rather than the driver's, so a test can impose a smaller device. */
    bw_device_info info;
    int32_t threads;
    /* The device's, however few `threads` are. Sums that are divided by this keep their bytes. */
    int32_t all_compute_units;
    int64_t device_bytes; /* in the buffers of all of its plans */
    int64_t memory;       /* the limit on the host */
    bool memory_given;
    const char *cache_directory; /* NULL: none */
    bw_progress_callback progress;
    void *progress_user;

    bw_choices choices;
    bw_tuning tuning;
    /* Unless NULL, it stands in for `tuning`: it sees each new step, and may change its setting. */
    bw_status (*chooser)(void *user, bw_step *step, bw_error *error);
    void *chooser_user;

    struct bw_built_program *programs;
    bw_clock clock;
    bw_arena *arena;

    /* With several devices, the caller has the first of a list of contexts. */
    bw_context *next;
    struct bw_crew *crew;
    bw_ranks *team;       /* its place among the devices, or the caller's ranks; NULL: alone */
    int64_t pixels_taken; /* in all the passes that the report covers */
};

/* bw_context_create() for a NULL-terminated list of operations. It reads no tuning file. */
bw_status bw_context_open(const bw_context_options *options, const bw_operation *const *operations,
                          bw_context **context, bw_error *error);

/* Fails in a context that was opened without a device. */
bw_status bw_context_require_device(const bw_context *context, bw_error *error);

/* The most bytes that a plan should keep on the device. */
int64_t bw_context_room(const bw_context *context);

/* Waits until the device has done all that it was given. */
bw_status bw_context_wait(bw_context *context, bw_error *error);

#endif
