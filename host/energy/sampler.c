/* Finds the sensors and reads them on a thread. */
#include "host/energy/sampler.h"

#include "host/energy/meter.h"
#include "host/timing.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

/* A counter read more slowly than this was interrupted, so its time is in doubt. */
#define PROMPT_SECONDS 0.002
/* Unless it is asked for, the idle power of a slower sensor isn't worth the wait. */
#define AWAITED_PERIOD 1.2

bw_energy_options bw_energy_defaults(void)
{
    return (bw_energy_options){.interval = 0.02};
}

double bw_energy_now(const bw_energy *energy)
{
    return energy->clock.now() + energy->clock.unix_offset;
}

static struct timespec to_timespec(double seconds)
{
    return (struct timespec){(time_t)seconds, (long)(1e9 * (seconds - floor(seconds)))};
}

static void read_sensor(bw_energy *energy, bw_sensor *sensor)
{
    bw_error error;
    for (int tries = 1;; tries++) {
        bw_reading reading = {NAN, NAN};
        const double before = bw_energy_now(energy);
        if (sensor->read(sensor, &reading, &error) != BW_OK) {
            bw_sensor_fail(&energy->sensors, sensor, error.message);
            return;
        }
        const double after = bw_energy_now(energy);
        if (!isnan(reading.watts) || after - before < PROMPT_SECONDS || tries == 3) {
            bw_sensor_record(&energy->sensors, sensor, (before + after) / 2, reading);
            return;
        }
    }
}

void bw_energy_tick(bw_energy *energy)
{
    const double now = bw_energy_now(energy);
    for (int32_t i = 0; i < energy->sensors.count; i++) {
        bw_sensor *sensor = &energy->sensors.sensors[i];
        /* Twice in a period is enough to see every update. */
        if (sensor->read && now >= sensor->next_time) {
            sensor->next_time = now + sensor->period / 2 - 0.9 * energy->interval;
            read_sensor(energy, sensor);
        }
    }
    bw_meter_follow(energy->meter);
}

void bw_energy_catch_up(bw_energy *energy, double time)
{
    for (int32_t i = 0; i < energy->sensors.count && !energy->stopped; i++) {
        bw_sensor *sensor = &energy->sensors.sensors[i];
        if (sensor->read && bw_history_rank(&sensor->history, time) == sensor->history.count) {
            read_sensor(energy, sensor);
        }
    }
}

static void *keep_sampling(void *user)
{
    bw_energy *energy = user;
    pthread_mutex_lock(&energy->lock);
    double next = bw_now() + energy->interval;
    while (!energy->stopped) {
        const struct timespec until = to_timespec(next);
        if (pthread_cond_timedwait(&energy->wake, &energy->lock, &until) == ETIMEDOUT) {
            bw_energy_tick(energy);
            /* Sensors that block for a whole interval must still leave the lock free at times. */
            next = fmax(next + energy->interval, bw_now() + energy->interval / 2);
        }
    }
    pthread_mutex_unlock(&energy->lock);
    return NULL;
}

static const char *setting(const char *given, const char *variable, const char *usual)
{
    const char *value = given ? given : getenv(variable);
    return value ? value : usual;
}

static bw_status find_sensors(bw_energy *energy, const bw_energy_options *options, bw_error *error)
{
    bw_sensors *sensors = &energy->sensors;
    const char *root = setting(options->sysfs_root, "BANDWISE_SYSFS_ROOT", "");
    if (!bw_arena_keep_text(&sensors->arena, *root ? root : "/sys", &sensors->root)) {
        return BW_FAIL_MEMORY(error);
    }
    const char *log = setting(options->meter_log, "BANDWISE_METER_LOG", "");
    if (*log) {
        const char *column = setting(options->meter_column, "BANDWISE_METER_COLUMN", "");
        BW_TRY(bw_meter_open(sensors, log, *column ? column : NULL, &energy->meter, error));
    }
    BW_TRY(bw_find_ina3221(sensors, error));
    BW_TRY(bw_find_rapl(sensors, error));
    BW_TRY(bw_find_amdgpu(sensors, error));
    BW_TRY(
        bw_find_nvml(sensors, setting(options->nvml, "BANDWISE_NVML", "libnvidia-ml.so.1"), error));
    for (int32_t i = 0; i < sensors->count; i++) {
        bw_sensor *sensor = &sensors->sensors[i];
        sensor->period = sensor->read ? fmax(sensor->period, energy->interval) : sensor->period;
        /* One bad reading must not keep a rail out of the total. */
        for (int tries = 0; sensor->read && !sensor->history.count && tries < 3; tries++) {
            read_sensor(energy, sensor);
        }
    }
    return bw_sensors_choose_total(sensors, error);
}

bw_status bw_energy_open(const bw_energy_options *options, bw_energy_clock clock,
                         bw_energy **energy, bw_error *error)
{
    *energy = NULL;
    if (!(options->interval >= 0.001 && options->interval <= 10)) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT,
                       "the time between power readings must be from 0.001 to 10 seconds");
    }
    bw_energy *made = calloc(1, sizeof *made);
    if (!made) {
        return BW_FAIL_MEMORY(error);
    }
    made->clock = clock;
    made->interval = options->interval;
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&made->wake, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&made->lock, NULL);
    const bw_status status = find_sensors(made, options, error);
    made->life = (bw_time_span){bw_energy_now(made), INFINITY};
    if (status == BW_OK) {
        *energy = made;
    } else {
        bw_energy_destroy(made);
    }
    return status;
}

/* The longest period up to `limit` among the sensors that work; 0 if there is none. */
static double slowest_period(bw_energy *energy, double limit)
{
    double period = 0;
    pthread_mutex_lock(&energy->lock);
    for (int32_t i = 0; i < energy->sensors.count; i++) {
        const bw_sensor *sensor = &energy->sensors.sensors[i];
        if ((sensor->history.count || !sensor->read) && sensor->period <= limit) {
            period = fmax(period, sensor->period);
        }
    }
    pthread_mutex_unlock(&energy->lock);
    return period;
}

/* The thread takes no signals, which are meant for the caller's threads. */
static bool start_thread(bw_energy *energy)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    energy->has_thread = pthread_create(&energy->thread, NULL, keep_sampling, energy) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return energy->has_thread;
}

bw_status bw_energy_start(const bw_energy_options *options, bw_energy **energy, bw_error *error)
{
    const bw_energy_options defaults = bw_energy_defaults();
    struct timespec date;
    clock_gettime(CLOCK_REALTIME, &date);
    const bw_energy_clock clock = {bw_now,
                                   (double)date.tv_sec + 1e-9 * (double)date.tv_nsec - bw_now()};
    BW_TRY(bw_energy_open(options ? options : &defaults, clock, energy, error));
    if (slowest_period(*energy, INFINITY) > 0 && !start_thread(*energy)) {
        bw_energy_destroy(*energy);
        *energy = NULL;
        return BW_FAIL(error, BW_ERROR_MEMORY, "can't start a thread to read the power sensors");
    }
    return BW_OK;
}

void bw_energy_measure_idle(bw_energy *energy, double seconds)
{
    const double period = slowest_period(energy, seconds > 0 ? INFINITY : AWAITED_PERIOD);
    const double start = bw_energy_now(energy);
    if (!energy->has_thread || period == 0) {
        return;
    }
    /* The first period still shows what ran before, and the last one what runs next. */
    const double needed = fmax((BW_SHORTEST_PERIODS + 2.1) * period, 0.3);
    const struct timespec pause = to_timespec(seconds > 0 ? fmin(seconds, 1e6) : needed);
    nanosleep(&pause, NULL);
    energy->idle = (bw_time_span){start + period, bw_energy_now(energy) - period};
}

void bw_energy_stop(bw_energy *energy)
{
    energy->life.end = fmin(energy->life.end, bw_energy_now(energy));
    pthread_mutex_lock(&energy->lock);
    bw_energy_catch_up(energy, energy->life.end);
    energy->stopped = true;
    pthread_cond_signal(&energy->wake);
    pthread_mutex_unlock(&energy->lock);
    if (energy->has_thread) {
        pthread_join(energy->thread, NULL);
    }
    energy->has_thread = false;
}

void bw_energy_destroy(bw_energy *energy)
{
    if (!energy) {
        return;
    }
    bw_energy_stop(energy);
    for (bw_energy_named_region *region = energy->regions; region; region = region->next) {
        free(region->spans.kept);
    }
    for (int32_t i = 0; i < energy->sensors.count; i++) {
        free(energy->sensors.sensors[i].history.points);
    }
    bw_nvml_close(energy->sensors.nvml);
    bw_arena_release(&energy->sensors.arena);
    bw_arena_release(&energy->arena);
    pthread_cond_destroy(&energy->wake);
    pthread_mutex_destroy(&energy->lock);
    free(energy);
}
