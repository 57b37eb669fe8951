/* What ran on a context, how long it took and what energy it used.
 *
 * A run is one whole computation, from input in host memory to result in host memory. Times are
 * medians over the context's runs, of which the latest BW_REPORT_WINDOW are kept. Energy is a
 * mean over all of them, since sensors are too slow to tell short runs apart. */
#ifndef BANDWISE_REPORT_H
#define BANDWISE_REPORT_H

#include <bandwise/context.h>
#include <bandwise/energy.h>

#define BW_REPORT_FORMAT_VERSION 1
#define BW_REPORT_WINDOW 1024
#define BW_REPORT_MAX_STAGES 32
#define BW_MAX_TUNABLES 4

typedef struct bw_tunable_value {
    const char *name;
    int32_t value;
} bw_tunable_value;

/* What a variant runs with. These change its speed, and its results only by rounding. */
typedef struct bw_parameters {
    int32_t count;
    bw_tunable_value tunables[BW_MAX_TUNABLES];
    const char *gemm; /* the name of a set of the library GEMM's parameters, or NULL */
} bw_parameters;

typedef struct bw_stage_report {
    const char *name;      /* a device operation, or a step on the host */
    const char *variant;   /* "host" for a step on the host */
    int32_t calls;         /* in the latest run */
    double seconds;        /* by the host's clock, transfers included */
    double kernel_seconds; /* by the device's clock */
    double flops, bytes;   /* what the algorithm needs in the latest run; 0: not counted */
    /* Why this variant ran: "forced", "tuned" or "default". NULL if the stage is no operation. */
    const char *choice;
    bw_parameters parameters;
    bw_energy_usage energy; /* too short if its calls are, however many runs there were */
} bw_stage_report;

typedef struct bw_device_share {
    const bw_device_info *device; /* the context's */
    double share;                 /* of the pixels, over all passes */
} bw_device_share;

typedef struct bw_report {
    bw_device_info device; /* the first, whose stages these are */
    int32_t share_count;   /* 0 unless the context has several devices */
    bw_device_share shares[BW_MAX_DEVICES];
    int64_t runs;
    double seconds, fastest_seconds, slowest_seconds; /* of a whole run */
    double prepare_seconds;                           /* spent compiling or loading kernels */
    int32_t programs_compiled, programs_from_cache;
    int32_t stage_count;
    bw_stage_report stages[BW_REPORT_MAX_STAGES]; /* in order of first use */
    bw_energy_rails rails;
    /* From the first run's start to the last one's end, divided by the runs. That includes any time
     * between them, so many short runs in a row do get a figure. */
    bw_energy_usage energy;
} bw_report;

/* Forgets the runs so far, and takes the energy of later ones from `energy`, which must last as
 * long as the context uses it. NULL: they are "not measured", as at first. */
BW_API void bw_context_use_energy(bw_context *context, bw_energy *energy);

/* The strings in `report` are static, or belong to the bw_energy. */
BW_API void bw_context_report(const bw_context *context, bw_report *report);

/* Forgets the runs so far, such as those of a warm-up. */
BW_API void bw_context_reset_report(bw_context *context);

#endif
