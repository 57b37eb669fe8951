/* A table, as each thing that one may be. By default it is points, then their queries and labels.
 */
#include "host/energy/meter.h"
#include "host/text.h"
#include "src/io/labels/palette.h"
#include "src/io/table.h"
#include "tests/fuzz/uses.h"

#include <bandwise/scene_list.h>

#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>

#define PATH "sample.csv"

const size_t expansion = 64;

static bw_status read_table(const char *path, bw_arena **arena, bw_table *table)
{
    bw_file source;
    BW_TRY(bw_file_open(path, &source, &fault));
    const bw_status status = bw_table_read(&source, arena, table, &fault);
    bw_file_close(&source);
    return status;
}

static bool use_cells(void)
{
    bw_arena *arena = NULL;
    bw_table table = {0}, copy = {0};
    const bool sound = accepted(read_table(PATH, &arena, &table));
    /* Without its quotes, a first cell may pass for a byte-order mark or Excel's "sep=". */
    if (sound && table.rows > 0 && (uint8_t)*table.cells < 0xef && !strchr(table.cells, '=')) {
        FILE *stream = fopen("copy.csv", "w");
        assert_non_null(stream);
        bw_table_write(stream, &table);
        fclose(stream);
        succeeds(read_table("copy.csv", &arena, &copy));
        assert_true(copy.rows == table.rows && copy.columns == table.columns);
    }
    for (int64_t i = 0; i < copy.rows * copy.columns; i++) {
        assert_string_equal(copy.cells, table.cells);
        copy.cells = bw_table_next(copy.cells);
        table.cells = bw_table_next(table.cells);
    }
    bw_arena_release(&arena);
    return sound;
}

static bool use_palette(void)
{
    bw_raster palette;
    bw_raster map = bw_raster_view((uint8_t[]){0, 1, 2, 200}, BW_UINT8, 2, 2, 1, BW_BSQ);
    map.name = "sample.map";
    const bool sound = accepted(bw_palette_read(PATH, &palette, &fault));
    if (sound) {
        check_metadata(&palette.metadata, 1);
    }
    if (sound && accepted(bw_palette_apply_to_maps(&palette, &map, 1, &fault))) {
        check_raster(&map);
    }
    bw_raster_release(&map);
    bw_raster_release(&palette);
    return sound;
}

static bool use_scene_list(void)
{
    bw_scene_list list;
    if (!accepted(bw_scene_list_read(PATH, &list, &fault))) {
        return false;
    }
    assert_true(list.count > 0);
    for (const bw_listed_scene *scene = list.scenes; scene < list.scenes + list.count; scene++) {
        assert_true(*scene->cube && scene->row > 0 && !scene->white == !scene->dark);
        for (const bw_listed_scene *other = list.scenes; other < scene; other++) {
            assert_false(bw_same_text(scene->cube, other->cube));
        }
    }
    bw_scene_list_release(&list);
    return true;
}

/* Times of day are read against the file's, which is the end of summer time in this zone. */
static void date_log(void)
{
    const struct timespec written = {.tv_sec = 1729990800};
    setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
    assert_int_equal(utimensat(AT_FDCWD, PATH, (struct timespec[]){written, written}, 0), 0);
}

/* The second part is what the meter adds later. */
static bool use_meter_log(const part parts[MOST_PARTS])
{
    bw_sensors sensors = {0};
    bw_meter *meter = NULL;
    date_log();
    const bool sound = accepted(bw_meter_open(&sensors, PATH, option("column"), &meter, &fault));
    if (sound && parts[1].bytes) {
        FILE *stream = fopen(PATH, "a");
        assert_non_null(stream);
        fwrite(parts[1].bytes, 1, parts[1].size, stream);
        fclose(stream);
        date_log();
        bw_meter_follow(meter);
    }
    bw_history *history = &sensors.sensors->history;
    for (int64_t i = 0; i < history->count; i++) {
        const bw_history_point *point = &history->points[i];
        assert_true(isfinite(point->time) && isfinite(point->joules));
        assert_true(i == 0 || (point->time > point[-1].time && point->joules >= point[-1].joules));
    }
    assert_true(sensors.sensors->period > 0);
    free(history->points);
    bw_arena_release(&sensors.arena);
    return sound;
}

static bool use_points(const part parts[MOST_PARTS])
{
    const char *paths[] = {PATH, "sample.queries.csv", "sample.labels.txt"};
    for (int i = 1; i < MOST_PARTS; i++) {
        paths[i] = parts[i].size ? paths[i] : NULL;
        if (paths[i]) {
            put_file(paths[i], parts[i]);
        }
    }
    return use_dataset(paths[0], paths[1], paths[2]);
}

bool try_parts(const part parts[MOST_PARTS])
{
    put_file(PATH, parts[0]);
    return read_as("cells")                         ? use_cells()
           : read_as("raster") || read_as("labels") ? use_raster(PATH)
           : read_as("palette")                     ? use_palette()
           : read_as("scenes")                      ? use_scene_list()
           : read_as("meter")                       ? use_meter_log(parts)
                                                    : use_points(parts);
}
