#include "host/tuning.h"

#include "host/step.h"

#include <math.h>
#include <string.h>

/* Work is cut into regions, so more of it than this changes nothing. */
#define MOST_WORK (INT64_C(1) << 20)

/* How many doublings away a measurement still holds. */
enum { REACH = 2 };

bw_shape bw_shape_class(const bw_step *step)
{
    bw_shape shape = step->operation->shape ? step->operation->shape(step) : (bw_shape){{{0}}};
    shape.sizes[0].value = bw_min(shape.sizes[0].value, MOST_WORK);
    for (int32_t i = 0; i < BW_MAX_SIZES; i++) {
        shape.sizes[i].value = shape.sizes[i].value > 0 ? bw_power_of_two(shape.sizes[i].value) : 0;
    }
    return shape;
}

static const bw_size *find_size(const bw_shape *shape, const char *name)
{
    for (int32_t i = 0; i < BW_MAX_SIZES && shape->sizes[i].name; i++) {
        if (strcmp(shape->sizes[i].name, name) == 0) {
            return &shape->sizes[i];
        }
    }
    return NULL;
}

/* In doublings; infinite if what was measured says nothing of what is wanted. Only the amount of
 * work may be more than was measured: the other sizes decide how many registers and how much local
 * memory a kernel needs, so a setting that ran at one size may not fit at a larger. */
static double distance(const bw_shape *measured, const bw_shape *wanted)
{
    double total = 0;
    for (int32_t i = 0; i < BW_MAX_SIZES; i++) {
        const bw_size *other = &wanted->sizes[i];
        const bw_size *one = other->name ? find_size(measured, other->name) : &measured->sizes[i];
        if (!one || !one->name != !other->name) {
            return INFINITY;
        }
        if (one->value != other->value) {
            const double doublings = log2((double)one->value) - log2((double)other->value);
            if (!(doublings <= REACH && doublings >= (i == 0 ? -REACH : 0))) {
                return INFINITY;
            }
            total += fabs(doublings);
        }
    }
    return total;
}

static bw_tuned *create_entry(bw_arena **arena, const bw_operation *operation,
                              const bw_shape *shape)
{
    const bw_tuned blank = {
        .operation = operation,
        .shape = *shape,
        .workload = "",
        .rows = bw_arena_zeroed(arena, operation->variant_count, sizeof(bw_tuned_row))};
    bw_tuned *entry = blank.rows ? bw_arena_copy(arena, &blank, 1, sizeof blank) : NULL;
    for (int32_t row = 0; entry && row < operation->variant_count; row++) {
        entry->rows[row].setting = bw_setting_default(&operation->variants[row]);
    }
    for (int32_t i = 0; entry && i < BW_MAX_SIZES && shape->sizes[i].name; i++) {
        if (!(entry->shape.sizes[i].name = bw_arena_format(arena, "%s", shape->sizes[i].name))) {
            return NULL;
        }
    }
    return entry;
}

bw_tuned *bw_tuning_entry(bw_tuning *tuning, const bw_operation *operation, const bw_shape *shape)
{
    bw_tuned **entry = &tuning->entries;
    while (*entry &&
           !((*entry)->operation == operation && distance(&(*entry)->shape, shape) == 0)) {
        entry = &(*entry)->next;
    }
    if (!*entry) {
        *entry = create_entry(&tuning->arena, operation, shape);
    }
    return *entry;
}

const bw_tuned *bw_tuning_nearest(const bw_tuning *tuning, const bw_operation *operation,
                                  const bw_shape *shape)
{
    const bw_tuned *nearest = NULL;
    double least = INFINITY;
    for (const bw_tuned *entry = tuning->entries; entry; entry = entry->next) {
        const bool eligible = entry->operation == operation && entry->winner;
        const double apart = eligible ? distance(&entry->shape, shape) : INFINITY;
        if (apart < least) {
            least = apart;
            nearest = entry;
        }
    }
    return nearest;
}
