/* How much sampling at the default rate slows a job that keeps every core busy.
 *
 *     energy_overhead [PAIRS [SYSFS_ROOT]]
 *
 * Without a root it reads the twelve files of a simulated AGX Xavier. */
#include "host/timing.h"
#include "rig.h"

#include <sched.h>
#include <time.h>
#include <unistd.h>

enum { STEPS = 70000000, MOST_PAIRS = 1000, MOST_THREADS = 1024 };

static void *work(void *unused)
{
    uint64_t state = 1;
    for (int i = 0; i < STEPS; i++) {
        state = state * 6364136223846793005U + 1;
        __asm__ volatile("" : "+r"(state));
    }
    return unused;
}

static double time_job(int cores)
{
    pthread_t threads[MOST_THREADS];
    const double start = bw_now();
    for (int i = 0; i < cores; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, work, NULL), 0);
    }
    for (int i = 0; i < cores; i++) {
        pthread_join(threads[i], NULL);
    }
    return bw_now() - start;
}

/* Also gives the share of one core that the sampler took. */
static double time_sampled_job(const bw_energy_options *options, int cores, double *share)
{
    bw_energy *energy = NULL;
    succeeds(bw_energy_start(options, &energy, &fault));
    assert_true(energy->has_thread);
    /* Run at a real-time priority, the job would otherwise keep the sampler from its work. */
    struct sched_param own = {0};
    if (sched_getparam(0, &own) == 0 && own.sched_priority > 0) {
        assert_int_equal(pthread_setschedprio(energy->thread, own.sched_priority + 1), 0);
    }
    const double seconds = time_job(cores);
    clockid_t clock = 0;
    struct timespec used = {0};
    pthread_getcpuclockid(energy->thread, &clock);
    clock_gettime(clock, &used);
    *share = ((double)used.tv_sec + 1e-9 * (double)used.tv_nsec) / seconds;
    bw_energy_destroy(energy);
    return seconds;
}

int main(int argc, char **argv)
{
    const int64_t pairs = bw_clamp(argc > 1 ? strtol(argv[1], NULL, 10) : 40, 1, MOST_PAIRS);
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    const int cores = CPU_COUNT(&allowed);
    assert_int_equal(enter_folder(NULL), 0);
    bw_energy_options options = rig_build(machine_named("AGX Xavier"), constant_load).options;
    if (argc > 2) {
        options = bw_energy_defaults();
        options.sysfs_root = argv[2];
    }
    double ratios[MOST_PAIRS], shares[MOST_PAIRS];
    for (int64_t i = 0; i < pairs; i++) {
        /* The order alternates, so that a drifting clock speed favours neither. */
        const double before = i % 2 ? time_job(cores) : 0;
        const double sampled = time_sampled_job(&options, cores, &shares[i]);
        ratios[i] = 100 * (sampled / (i % 2 ? before : time_job(cores)) - 1);
    }
    bw_sort_doubles(ratios, pairs);
    bw_sort_doubles(shares, pairs);
    printf("On %d cores the job is slower by %.2f%% (quartiles %.2f%% and %.2f%%).\n"
           "The sampler takes %.2f%% of one core.\n",
           cores, ratios[pairs / 2], ratios[pairs / 4], ratios[3 * pairs / 4],
           100 * shares[pairs / 2]);
    return leave_folder(NULL);
}
