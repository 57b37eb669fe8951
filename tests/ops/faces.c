/* Planes and boxes are exact. Cascades are random, and reach the product as XML. */
#include "tests/oracles/faces.h"
#include "src/ops/pyramid.h"
#include "tests/ops/trial.h"

#include <bandwise/faces.h>

#include <math.h>
#include <stdio.h>

typedef struct photo_shape {
    int32_t width, height, bands;
    bw_sample_type type;
    bw_interleave interleave;
    bool swapped;
} photo_shape;

static int32_t draw_below(trial *test, int32_t end)
{
    return (int32_t)(bw_random_next(&test->random) % (uint64_t)end);
}

/* Noise, with white patches in which blocks tie, sums are greatest and whole stretches fail. */
static bw_raster draw_photo(trial *test, photo_shape shape, oracle_image *grey)
{
    const int32_t pixels = shape.width * shape.height;
    void *data = fixture_array(&test->plan.arena, (int64_t)pixels * shape.bands, 2);
    bw_raster photo =
        bw_raster_view(data, shape.type, shape.height, shape.width, shape.bands, shape.interleave);
    photo.byte_swapped = shape.swapped;
    *grey = (oracle_image){shape.width, shape.height, trial_doubles(test, pixels)};
    for (int32_t i = 0; i < pixels; i++) {
        const int32_t x = i % shape.width, y = i / shape.width;
        double values[4] = {0};
        for (int32_t band = 0; band < shape.bands; band++) {
            const int64_t place =
                y * photo.row_stride + x * photo.column_stride + band * photo.band_stride;
            const uint16_t deep =
                (x / 47 + y / 31) % 3 == 2 ? UINT16_MAX : (uint16_t)draw_below(test, 1 << 16);
            values[band] = deep >> 8;
            if (shape.type == BW_UINT8) {
                ((uint8_t *)data)[place] = (uint8_t)values[band];
            } else {
                ((uint16_t *)data)[place] = shape.swapped ? __builtin_bswap16(deep) : deep;
            }
        }
        grey->values[i] =
            shape.bands < 3 ? values[0] : oracle_luma(values[0], values[1], values[2]);
    }
    return photo;
}

typedef struct pyramid_case {
    test_case head;
    photo_shape shape;
    int32_t planes;
} pyramid_case;

static const pyramid_case pyramid_cases[] = {
    {{"one pixel", FULL}, {1, 1, 1, BW_UINT8, BW_BIP, false}, 1},
    {{"grey", FULL | TUNED}, {1301, 67, 1, BW_UINT8, BW_BIP, false}, 18},
    {{"colour", FULL | TINY}, {37, 19, 3, BW_UINT8, BW_BIP, false}, 6},
    {{"alpha", FULL}, {64, 40, 4, BW_UINT8, BW_BIP, false}, 9},
    {{"deep grey with alpha", FULL}, {131, 23, 2, BW_UINT16, BW_BIP, true}, 4},
    {{"deep planes", FULL}, {53, 71, 3, BW_UINT16, BW_BSQ, false}, 1},
    {{"by columns", FULL}, {29, 173, 3, BW_UINT8, BW_COLUMN_MAJOR, false}, 5},
};

static bw_status expect_plane(trial *test, const bw_pyramid *pyramid, int32_t index,
                              oracle_image grey)
{
    const bw_plane plane = pyramid->planes[index];
    const oracle_image truth = oracle_plane(grey, index);
    bw_arena_adopt(&test->plan.arena, truth.values);
    BW_TRY(expect_near(test, "width of plane", index, plane.width, truth.width, 0));
    BW_TRY(expect_near(test, "height of plane", index, plane.height, truth.height, 0));
    const int64_t pixels = (int64_t)plane.width * plane.height;
    uint8_t *bytes = fixture_array(&test->plan.arena, pixels, 1);
    BW_TRY(bw_plan_read_from(&test->plan, pyramid->pixels, plane.offset, bytes, pixels, 1,
                             test->error));
    for (int64_t i = 0; i < pixels; i++) {
        BW_TRY(expect_near(test, "byte", plane.offset + i, bytes[i], truth.values[i], 0));
    }
    return BW_OK;
}

static bw_status run_pyramid(trial *test, const void *description)
{
    const pyramid_case *which = description;
    oracle_image grey;
    const bw_raster photo = draw_photo(test, which->shape, &grey);
    bw_pyramid pyramid;
    BW_TRY(bw_pyramid_create(&pyramid, &test->plan, test->error));
    BW_TRY(bw_pyramid_fit(&pyramid, &test->plan, &photo, which->planes, test->error));
    BW_TRY(bw_pyramid_run(&pyramid, &photo, 8, test->error));
    for (int32_t i = 0; i < which->planes; i++) {
        BW_TRY(expect_plane(test, &pyramid, i, grey));
    }
    return BW_OK;
}

static const case_list pyramid_list = CASE_LIST(pyramid_cases);
const check pyramid_check = {"pyramid", run_pyramid, {&pyramid_list}};

typedef struct cascade_case {
    test_case head;
    int32_t width, height, window_width, window_height;
    int32_t nodes;          /* in each tree */
    int32_t min_neighbours; /* with 0, every window is compared */
    double scale;           /* 0: the Epiphany's scan */
} cascade_case;

/* Each size of window costs a compilation. */
static const cascade_case cascade_cases[] = {
    {{"one window", FULL}, 24, 24, 24, 24, 1, 0, 1.1},
    {{"one row", FULL}, 701, 24, 24, 24, 1, 0, 1.1},
    {{"one column", FULL}, 24, 301, 24, 24, 1, 0, 1.1},
    {{"several tiles", FULL | TUNED}, 613, 163, 24, 24, 1, 0, 1.42},
    {{"whole tiles", FULL}, 279, 151, 24, 24, 1, 0, 2},
    {{"far steps", FULL}, 521, 131, 24, 24, 1, 0, 4.3},
    {{"grouped", FULL}, 211, 97, 24, 24, 1, 1, 1.2},
    {{"two tiles", TINY}, 93, 27, 24, 24, 1, 0, 2},
    {{"checkerboard", FULL}, 229, 181, 24, 24, 1, 0, 0},
    {{"grouped checkerboard", FULL}, 211, 97, 24, 24, 1, 1, 0},
    {{"small checkerboard", TINY}, 30, 29, 24, 24, 1, 0, 0},
    {{"trees", DEFAULT}, 283, 89, 13, 34, 3, 0, 1.5},
    {{"blocks beyond 16 bits", DEFAULT}, 181, 143, 101, 99, 3, 0, 1.2},
};

/* The first feature fills the window. */
static oracle_node draw_node(trial *test, const oracle_cascade *cascade, bool first)
{
    oracle_node node = {.width = cascade->width / 3, .height = cascade->height / 3};
    node.width -= first ? 0 : draw_below(test, node.width);
    node.height -= first ? 0 : draw_below(test, node.height);
    node.left = draw_below(test, cascade->width - 3 * node.width + 1);
    node.top = draw_below(test, cascade->height - 3 * node.height + 1);
    for (int32_t code = 0; code < BW_COUNT(node.subset); code++) {
        node.subset[code] = draw_below(test, 2);
    }
    return node;
}

/* As after training, each threshold is exactly a score that some windows get. */
static void draw_cascade(trial *test, int32_t nodes, oracle_cascade *cascade)
{
    static const int32_t children[ORACLE_NODES][2] = {{2, 1}, {0, -1}, {-2, -3}};
    for (int32_t i = 0; i < ORACLE_STAGES * ORACLE_TREES; i++) {
        oracle_tree *tree = &cascade->trees[i / ORACLE_TREES][i % ORACLE_TREES];
        for (int32_t j = 0; j < bw_min(nodes, ORACLE_NODES); j++) {
            tree->nodes[j] = draw_node(test, cascade, i == 0);
            tree->nodes[j].inside = nodes > 1 ? children[j][0] : 0;
            tree->nodes[j].outside = nodes > 1 ? children[j][1] : -1;
        }
        for (int32_t j = 0; j <= nodes; j++) {
            tree->leaves[j] = (float)((j % 2 ? -0.8 : 0.8) + 0.2 * random_signed(&test->random));
        }
        cascade->thresholds[i / ORACLE_TREES] += tree->leaves[i % 2];
    }
}

static void print_tree(FILE *xml, const oracle_tree *tree, int32_t nodes, int32_t first_feature)
{
    fputs("<_><internalNodes>", xml);
    for (int32_t i = 0; i < nodes; i++) {
        const oracle_node *node = &tree->nodes[i];
        fprintf(xml, " %d %d %d", node->inside, node->outside, first_feature + i);
        for (int32_t first = 0; first < BW_COUNT(node->subset); first += 32) {
            uint32_t word = 0;
            for (int32_t bit = 0; bit < 32; bit++) {
                word |= (uint32_t)node->subset[first + bit] << bit;
            }
            fprintf(xml, " %d", (int32_t)word);
        }
    }
    fputs("</internalNodes><leafValues>", xml);
    for (int32_t i = 0; i <= nodes; i++) {
        fprintf(xml, " %.17g", tree->leaves[i]);
    }
    fputs("</leafValues></_>", xml);
}

static bw_status pack(trial *test, const oracle_cascade *cascade, int32_t nodes, bw_cascade *packed)
{
    enum { ROOM = 1 << 16 };
    char *text = fixture_array(&test->plan.arena, ROOM, 1);
    FILE *xml = fmemopen(text, ROOM, "w");
    fprintf(xml,
            "<opencv_storage><cascade><stageType>BOOST</stageType><featureType>LBP</featureType>"
            "<width>%d</width><height>%d</height>"
            "<featureParams><maxCatCount>256</maxCatCount></featureParams><stages>",
            cascade->width, cascade->height);
    for (int32_t stage = 0; stage < ORACLE_STAGES; stage++) {
        fprintf(xml, "<_><stageThreshold>%.17g</stageThreshold><weakClassifiers>",
                cascade->thresholds[stage]);
        for (int32_t i = 0; i < ORACLE_TREES; i++) {
            print_tree(xml, &cascade->trees[stage][i], nodes, (stage * ORACLE_TREES + i) * nodes);
        }
        fputs("</weakClassifiers></_>", xml);
    }
    fputs("</stages><features>", xml);
    for (int32_t i = 0; i < ORACLE_STAGES * ORACLE_TREES * nodes; i++) {
        const oracle_node *node =
            &cascade->trees[i / nodes / ORACLE_TREES][i / nodes % ORACLE_TREES].nodes[i % nodes];
        fprintf(xml, "<_><rect>%d %d %d %d</rect></_>", node->left, node->top, node->width,
                node->height);
    }
    fputs("</features></cascade></opencv_storage>", xml);
    fclose(xml);
    BW_TRY(bw_cascade_parse(NULL, text, packed, test->error));
    bw_arena_merge(&test->plan.arena, &packed->owned);
    return BW_OK;
}

static bw_status expect_boxes(trial *test, bw_face_list found, const oracle_box *boxes,
                              int32_t count)
{
    for (int32_t i = 0; i < bw_min(found.count, count); i++) {
        const bw_face *face = &found.faces[i];
        BW_TRY(expect_near(test, "y of box", i, face->y, boxes[i].y, 0));
        BW_TRY(expect_near(test, "x of box", i, face->x, boxes[i].x, 0));
        BW_TRY(expect_near(test, "width of box", i, face->width, boxes[i].width, 0));
        BW_TRY(expect_near(test, "height of box", i, face->height, boxes[i].height, 0));
        BW_TRY(expect_near(test, "windows of box", i, face->windows, boxes[i].windows, 0));
    }
    return expect_near(test, "number of boxes", 0, found.count, count, 0);
}

static bw_status run_cascade(trial *test, const void *description)
{
    const cascade_case *which = description;
    oracle_image grey;
    const bw_raster photo =
        draw_photo(test, (photo_shape){which->width, which->height, .bands = 1}, &grey);
    oracle_cascade *cascade = fixture_array(&test->plan.arena, 1, sizeof *cascade);
    oracle_box *boxes =
        fixture_array(&test->plan.arena, INT64_C(4) * grey.width * grey.height, sizeof *boxes);
    int32_t count = 0;
    while (count == 0) {
        *cascade = (oracle_cascade){.width = which->window_width, .height = which->window_height};
        draw_cascade(test, which->nodes, cascade);
        count = which->scale > 0 ? oracle_scan_opencv(grey, cascade, which->scale, boxes)
                                 : oracle_scan_epiphany(grey, cascade, boxes);
    }
    count = oracle_faces(boxes, count, which->min_neighbours, which->scale == 0, grey);

    bw_cascade packed;
    BW_TRY(pack(test, cascade, which->nodes, &packed));
    const bw_face_options options = {.scan = which->scale > 0 ? BW_SCAN_OPENCV : BW_SCAN_EPIPHANY,
                                     .scale = fmax(which->scale, 1.1),
                                     .min_neighbours = which->min_neighbours};
    bw_face_detector *detector = NULL;
    BW_TRY(bw_face_detector_create(test->plan.context, &packed, &options, &detector, test->error));
    bw_face_list found;
    bw_status status = bw_face_detector_run(detector, &photo, &found, test->error);
    if (status == BW_OK) {
        status = expect_boxes(test, found, boxes, count);
    }
    bw_face_detector_destroy(detector);
    return status;
}

static const case_list cascade_list = CASE_LIST(cascade_cases);
const check cascade_check = {"cascade", run_cascade, {&cascade_list}};
