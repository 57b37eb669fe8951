/* Every job of the public API on a tiny input, in a form that tests can repeat and compare. */
#ifndef BW_TESTS_FAULTS_JOBS_H
#define BW_TESTS_FAULTS_JOBS_H

#include "host/arena.h"
#include "host/cache.h"
#include "host/hash.h"
#include "host/numbers.h"

#include <bandwise/bandwise.h>

enum { FRAMES = 2, BANDS = 6, CLASSES = 3 };
enum { METER_START = 1709553600 }; /* of half a minute in meter.csv */

/* The frames differ, so what is left over from one shows in the other's result. */
typedef struct frame_inputs {
    bw_raster cube, labels; /* float32 with invalid pixels and a glint; a map with a legend */
    bw_raster capture;      /* a camera's counts, which are the cube times `white` */
    bw_raster large_cube;   /* one that a memory limit or a team divides */
    bw_raster photo, costs; /* red, green and blue; one band */
    bw_bench_results bench;
} frame_inputs;

extern struct job_inputs {
    frame_inputs frames[FRAMES];
    bw_raster white, dark;
    bw_model *linear, *rbf;
    bw_autoencoder *autoencoder;
    bw_terrain_model *terrain;
    bw_arena *arena;
} inputs;

/* Makes the inputs, and enters a new folder that holds those which are files. Failure ends the
 * program. */
void inputs_create(void);
void inputs_release(void);

/* Accepts a folder that doesn't exist. */
void remove_folder(const char *path);

typedef struct job_result {
    bw_hash bytes;
    double total; /* of the floats whose last bits depend on how a team shared the work */
} job_result;

bool same_result(const job_result *a, const job_result *b);

/* All that a job may hold, so that one function releases any of them. */
typedef struct workspace {
    const struct job *job;
    const char *folder; /* for its outputs */
    const frame_inputs *in;
    bw_context *context;
    job_result result;
    struct workspace *partner; /* the other rank's */

    /* From frame to frame. */
    bw_calibrator *calibrator;
    bw_classifier *classifier;
    bw_pca *pca;
    bw_clusterer *clusterer;
    bw_autoencoder_trainer *autoencoder_trainer;
    bw_coder *encoder, *decoder;
    bw_knn *knn;
    bw_face_detector *detector;
    bw_terrain_mapper *mapper;
    bw_terrain_trainer *terrain_trainer;
    bw_router *router;
    bw_classification classification;
    bw_knn_result neighbours;
    bw_terrain_maps maps;
    bw_raster planes, codes;
    bw_host_memory memory;

    /* Until the end of a run. */
    struct run_products {
        bw_context *context;
        bw_outputs *outputs;
        bw_raster rasters[3];
        bw_model *model;
        bw_autoencoder *autoencoder;
        bw_terrain_model *terrain;
        bw_tally *tally;
        bw_accuracy accuracy;
        bw_evaluation evaluation;
        bw_route route;
        bw_cascade cascade;
        bw_dataset references, queries;
        bw_scene_list scenes;
        bw_device_list devices;
        bw_bench_results bench;
        bw_bench_report page;
        bw_energy *energy;
        char *text;
    } made;
} workspace;

enum job_trait {
    OWN_MEMORY = 1 << 0, /* the device shares none with the host */
    STREAMED = 1 << 1,   /* and has no room for a large cube */
    GPU = 1 << 2,        /* it poses as a TX1 */
    TEAM = 1 << 3,       /* there are two devices */
    LIMITED = 1 << 4,    /* by the least memory */
    HOST_ONLY = 1 << 5,
    FILES = 1 << 6,      /* it writes outputs, with one commit */
    FOREIGN = 1 << 7,    /* it calls GLib, GDAL or matio, which can't run out of memory safely */
    MEASURES = 1 << 8,   /* a failure may be one of its findings */
    REPETITIVE = 1 << 9, /* it makes thousands of calls from a few places */
    DRAWS = 1 << 10,     /* with gnuplot */
    CAMERA = 1 << 11,    /* it runs on frame after frame, and makes nothing but threads */
    BLAS = 1 << 12,      /* it takes the variants with a GEMM, and with textures */
    RANK_0 = 1 << 13,    /* it is the first of two ranks; the other meets no fault */
    RANK_1 = 1 << 14,
    RANKS = RANK_0 | RANK_1
};

typedef bw_status job_step(workspace *w, bw_error *error);

typedef struct job {
    const char *name;
    job_step *plan; /* may be NULL */
    job_step *run;  /* notes what it finds */
    unsigned traits;
    int form; /* the job's own */
} job;

/* Each ends with a zeroed one. */
extern const job scene_jobs[], other_jobs[], file_jobs[], module_jobs[], measuring_jobs[];

/* All of those; NULL past the last. */
const job *job_at(int index);

/* These are in the order of use. */
bw_status job_open(workspace *w, const char *cache_directory, bw_error *error);
bw_status job_plan(workspace *w, bw_error *error);
bw_status job_run(workspace *w, int frame, bw_error *error);
void job_release_plan(workspace *w);
void job_close(workspace *w);

/* Adding to the result allocates nothing. Text may be NULL. */
void note_bytes(workspace *w, const void *bytes, size_t size);
void note_text(workspace *w, const char *text);
void note_raster(workspace *w, const bw_raster *raster);
void note_model(workspace *w, const bw_model *model);
void note_autoencoder(workspace *w, const bw_autoencoder *model);
void note_terrain(workspace *w, const bw_terrain_model *model);
#define NOTE(w, value) note_bytes(w, &(value), sizeof(value))
#define NOTE_ARRAY(w, values, count) note_bytes(w, values, (size_t)(count) * sizeof *(values))

#endif
