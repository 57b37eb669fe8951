/* Face detection, on a textured picture with drawn faces in known places. */
#include "host/numbers.h"
#include "src/workloads/workload.h"

#include <bandwise/faces.h>

#include <math.h>
#include <string.h>

/* A face lies in the middle of each whole cell. */
enum { CELL = 160, MINIATURE_SIDE = CELL, OCTAVES = 3 };

/* A patch of light or shade, mirrored about the nose, in units of the face's width. */
typedef struct patch {
    float x, y, width, height, brightness;
} patch;

static const patch patches[] = {
    {0, 0, 0.45F, 0.6F, 150},             /* head */
    {0.19F, -0.22F, 0.13F, 0.03F, -30},   /* brows */
    {0.19F, -0.12F, 0.11F, 0.055F, -110}, /* eyes */
    {0, 0, 0.05F, 0.14F, 35},             /* nose */
    {0.22F, 0.08F, 0.1F, 0.08F, 25},      /* cheeks */
    {0, 0.16F, 0.1F, 0.035F, -55},        /* nostrils */
    {0, 0.3F, 0.16F, 0.04F, -85},         /* mouth */
};

static void draw_face(uint8_t *middle, int64_t row_stride, int32_t size)
{
    for (int32_t y = -size * 3 / 4; y < size * 3 / 4; y++) {
        for (int32_t x = 0; x < size * 3 / 4; x++) {
            float value = 50;
            for (const patch *each = patches; each < patches + BW_COUNT(patches); each++) {
                const float across = (((float)x + 0.5F) / (float)size - each->x) / each->width;
                const float down = ((float)y / (float)size - each->y) / each->height;
                value += each->brightness * expf(-fminf(across * across + down * down, 20));
            }
            middle[y * row_stride + x] = middle[y * row_stride - 1 - x] =
                (uint8_t)bw_clamp(lrintf(value), 0, UINT8_MAX);
        }
    }
}

/* Random squares of 1, 4 and 16 pixels, which the early stages reject about as they do a photo. */
static uint8_t texture_at(int64_t x, int64_t y, uint64_t seed)
{
    uint64_t sum = 0;
    for (int octave = 0; octave < OCTAVES; octave++) {
        uint64_t state = seed + (uint64_t)(y >> 2 * octave << 32 | x >> 2 * octave << 2 | octave);
        sum += bw_random_next(&state) & ((32U << octave) - 1);
    }
    return (uint8_t)sum;
}

static bw_status create_input(const void *recipe, uint64_t seed, void **input, bw_error *error)
{
    const int32_t *sides = recipe;
    bw_raster *image = *input = malloc(sizeof *image + (size_t)sides[0] * sides[1]);
    if (!image) {
        return BW_FAIL_MEMORY(error);
    }
    uint8_t *pixels = (uint8_t *)(image + 1);
    *image = bw_raster_view(pixels, BW_UINT8, sides[1], sides[0], 1, BW_BIP);
    for (int64_t y = 0; y < image->rows; y++) {
        for (int64_t x = 0; x < image->columns; x++) {
            pixels[y * image->row_stride + x] = texture_at(x, y, seed);
        }
    }
    for (int64_t y = CELL / 2; y + CELL / 2 <= image->rows; y += CELL) {
        for (int64_t x = CELL / 2; x + CELL / 2 <= image->columns; x += CELL) {
            draw_face(pixels + y * image->row_stride + x, image->row_stride,
                      32 + (int32_t)(bw_random_next(&seed) % 40));
        }
    }
    return BW_OK;
}

typedef struct face_plan {
    bw_raster image;
    bw_face_detector *detector;
    bw_face_list found;
} face_plan;

static bw_status create(bw_context *context, const void *options, const void *input, bool miniature,
                        void **plan, bw_error *error)
{
    face_plan *made = *plan = calloc(1, sizeof *made);
    if (!made) {
        return BW_FAIL_MEMORY(error);
    }
    made->image = *(const bw_raster *)input;
    if (miniature) {
        made->image.rows = made->image.columns = MINIATURE_SIDE;
    }
    bw_face_options wanted = bw_face_defaults();
    wanted.scan = *(const bw_face_scan *)options;
    return bw_face_detector_create(context, NULL, &wanted, &made->detector, error);
}

static bw_status run(void *plan, bw_error *error)
{
    face_plan *made = plan;
    return bw_face_detector_run(made->detector, &made->image, &made->found, error);
}

static int64_t items(const void *plan)
{
    const face_plan *made = plan;
    return made->image.rows * made->image.columns;
}

static bw_status check(const void *plan, const void *reference, bw_error *error)
{
    const bw_face_list found = ((const face_plan *)plan)->found;
    const bw_face_list expected = ((const face_plan *)reference)->found;
    return found.count == expected.count &&
                   memcmp(found.faces, expected.faces, sizeof(bw_face) * found.count) == 0
               ? BW_OK
               : BW_FAIL(error, BW_ERROR_DATA, "its %d boxes differ from the reference's %d",
                         found.count, expected.count);
}

static bool has_face_at(bw_face_list found, int64_t x, int64_t y)
{
    for (const bw_face *face = found.faces; face < found.faces + found.count; face++) {
        if (llabs(face->x + face->width / 2 - x) < face->width / 4 &&
            llabs(face->y + face->height / 2 - y) < face->height / 4) {
            return true;
        }
    }
    return false;
}

static bw_status verify(const void *plan, bw_error *error)
{
    const face_plan *made = plan;
    const int64_t across = made->image.columns / CELL, drawn = made->image.rows / CELL * across;
    int64_t seen = 0;
    for (int64_t i = 0; i < drawn; i++) {
        seen +=
            has_face_at(made->found, i % across * CELL + CELL / 2, i / across * CELL + CELL / 2);
    }
    return seen == drawn && made->found.count <= 2 * drawn
               ? BW_OK
               : BW_FAIL(error, BW_ERROR_DATA, "its %d boxes hold %d of the %d faces drawn",
                         made->found.count, (int)seen, (int)drawn);
}

static void destroy(void *plan)
{
    if (plan) {
        bw_face_detector_destroy(((face_plan *)plan)->detector);
        free(plan);
    }
}

// clang-format off
#define JOB(title, scan)                                                                           \
    &(const bw_tune_job){.name = "faces", .form = (title), .unit = "pixel",                        \
                         .options = &(const bw_face_scan){scan}, .create = create, .run = run,     \
                         .items = items, .check = check, .verify = verify, .destroy = destroy}
#define PICTURE(use, width, height)                                                                \
    {.name = #width " x " #height " grey picture", .series = "grey picture", .bench = (use),       \
     .untuned = (use) != BW_BENCH_MAIN, .rare = true, .jobs = jobs,                                \
     .recipe = (const int32_t[]){width, height}, .create_input = create_input,                     \
     .destroy_input = free}
// clang-format on

static const bw_tune_job *const jobs[] = {JOB("opencv", BW_SCAN_OPENCV),
                                          JOB("epiphany", BW_SCAN_EPIPHANY), NULL};

const bw_workload bw_face_workloads[] = {
    PICTURE(BW_BENCH_MAIN, 1280, 1024), PICTURE(BW_BENCH_SIZE, 320, 240),
    PICTURE(BW_BENCH_SIZE, 640, 480),   PICTURE(BW_BENCH_SIZE, 1280, 720),
    PICTURE(BW_BENCH_SIZE, 1920, 1080), PICTURE(BW_BENCH_LATENCY, 160, 160),
    PICTURE(BW_BENCH_FULL, 4000, 3000), {0},
};
