/* A cascade's XML. What is packed from it is walked as the kernels walk it, with no checks. */
#include "tests/fuzz/harness.h"

#include "cl/faces/commands.h"

#include <bandwise/faces.h>

const size_t expansion = 8;

static int32_t byte_of(uint32_t word, int place)
{
    return (int32_t)(word >> 8 * place & UINT8_MAX);
}

static void check_blocks(const bw_cascade *cascade, uint32_t blocks)
{
    const int32_t width = byte_of(blocks, 2), height = byte_of(blocks, 3);
    assert_in_range(width * height, 1, cascade->largest_block);
    assert_true(byte_of(blocks, 0) + 3 * width <= cascade->width);
    assert_true(byte_of(blocks, 1) + 3 * height <= cascade->height);
}

/* Links lead forwards inside their tree. */
static void check_links(const bw_cascade *cascade, const bw_feature_command *feature, int32_t left)
{
    const int32_t place = byte_of(feature->links, 0);
    assert_true(cascade->has_trees || feature->links == 0);
    for (int side = 1; side <= 2; side++) {
        const int32_t next = byte_of(feature->links, side);
        assert_true(next == 0 || (next > place && next - place < left &&
                                  byte_of(feature[next - place].links, 0) == next));
    }
}

/* Whatever way a window takes through the trees, its score fits 32 bits. */
static void check_score(const bw_feature_command *features, int32_t count, uint64_t random)
{
    int64_t score = 0;
    int32_t wanted = 0;
    for (const bw_feature_command *feature = features; feature < features + count; feature++) {
        if (byte_of(feature->links, 0) == wanted) {
            const bool inside = bw_random_next(&random) % 2;
            score += inside ? feature->weight : 0;
            wanted = byte_of(feature->links, inside ? 1 : 2);
            assert_true(score == (int32_t)score);
        }
    }
    assert_int_equal(wanted, 0);
}

static void walk(const bw_cascade *cascade)
{
    int32_t stages = 0, total = 0;
    const bw_stage_command *stage = cascade->commands;
    for (; stage->features; stages++) {
        const bw_feature_command *features = (const void *)(stage + 1);
        for (int32_t i = 0; i < stage->features; i++) {
            check_blocks(cascade, features[i].blocks);
            check_links(cascade, &features[i], stage->features - i);
        }
        for (uint64_t way = 0; way < 4; way++) {
            check_score(features, stage->features, way);
        }
        total += stage->features;
        stage = (const void *)(features + stage->features);
    }
    assert_true(stages > 0 && stages == cascade->stages && total == cascade->features);
    assert_ptr_equal(stage + 1, (const char *)cascade->commands + cascade->bytes);
    assert_in_range(bw_max(cascade->width, cascade->height), 3, BW_MAX_CASCADE_WINDOW);
}

bool try_parts(const part parts[MOST_PARTS])
{
    put_file("sample.xml", parts[0]);
    bw_cascade cascade;
    if (!accepted(bw_cascade_read("sample.xml", &cascade, &fault))) {
        assert_null(cascade.owned);
        return false;
    }
    walk(&cascade);
    bw_cascade_release(&cascade);
    return true;
}
