/* Fails each allocation, mapping, new thread, back-end call and call between ranks of each job in
 * turn.
 *
 * Usage: test_faults [--all] [--lasting] [--gpu] [--part I/N] [START OF A JOB'S NAME]
 * docs/testing.md explains them. */
#include "tests/faults/sanitized/faults.h"
#include "tests/faults/sanitized/jobs.h"
#include "tests/faults/sanitized/planted.h"
#include "tests/faults/sanitized/ranks.h"

#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_COMPLAINTS = 8, MOST_SAMPLED = 500, PATIENCE_SECONDS = 600, DESCRIPTORS = 64 };
enum { EXIT_SKIPPED = 77 };

void __sanitizer_set_death_callback(void (*callback)(void));
void __sanitizer_symbolize_pc(void *place, const char *format, char *text, size_t room);

static struct {
    bool all, lasting, gpu;
    int part, parts;
    const char *name;
} wanted = {.parts = 1, .name = ""};

typedef struct expectation {
    job_result results[FRAMES];
    bw_hash files[FRAMES];
    int64_t held; /* by the process, before and after */
} expectation;

static const char *current_job;
static fault_log met;
static int64_t current_call, injected[FAULT_KINDS], absorbed;
static bool skipped;

static bool strikes_between_ranks(void)
{
    return fault_strikes(RANK_CALL, false);
}

static void describe_fault(void)
{
    const fault_log latest = faults_end();
    printf("  in \"%s\", after call %" PRId64 " failed, from\n", current_job, current_call);
    for (int i = 2; i < STACK_DEPTH && latest.stack[i]; i++) {
        char line[512];
        __sanitizer_symbolize_pc(latest.stack[i], "%f %L", line, sizeof line);
        printf("    %s\n", line);
    }
    fflush(stdout);
}

/* The names and bytes of all in "out". What a job caches is cleared away. */
static bw_hash hash_files(const job *own)
{
    bw_hash hash = {{0}};
    glob_t found = {0};
    if (own->traits & FILES) {
        remove_folder("cache");
        glob("out/*", GLOB_PERIOD, NULL, &found);
    }
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char bytes[1 << 14];
        const int file = open(found.gl_pathv[i], O_RDONLY);
        bw_hash_add(&hash, found.gl_pathv[i], strlen(found.gl_pathv[i]));
        for (ssize_t size; (size = read(file, bytes, sizeof bytes)) > 0;) {
            bw_hash_add(&hash, bytes, (size_t)size);
        }
        close(file);
    }
    globfree(&found);
    return hash;
}

static bool same_hash(bw_hash a, bw_hash b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

static int64_t objects_held(void)
{
    int64_t count = system_objects() + device_objects();
    for (int file = 0; file < DESCRIPTORS; file++) {
        count += fcntl(file, F_GETFD) >= 0;
    }
    return count;
}

/* Leaves a plan that has met the fault, or none. */
static bw_status attempt(workspace *w, fault_order order, bool *planned, bw_error *error)
{
    BW_TRY(job_open(w, "", error));
    order.reach = w->job->traits & FOREIGN ? OWN_CODE : ALL_CODE;
    faults_begin(order);
    bw_status status = job_plan(w, error);
    *planned = status == BW_OK;
    if (*planned) {
        status = job_run(w, 0, error);
    } else {
        job_release_plan(w);
    }
    met = faults_end();
    return status;
}

static const char *judge_success(const workspace *w, const expectation *clean)
{
    if (!same_result(&w->result, &clean->results[0]) ||
        !same_hash(hash_files(w->job), clean->files[0])) {
        return "it succeeded with a wrong result";
    }
    return met.struck && !met.harmless && !(w->job->traits & MEASURES)
               ? "it ignored the device's failure"
               : NULL;
}

static const char *judge_failure(const workspace *w, const expectation *clean, bw_status status,
                                 const bw_error *error)
{
    const bw_hash files = hash_files(w->job);
    if (!met.struck || status != error->status) {
        return "it failed with no cause, or two statuses";
    }
    if (!same_hash(files, clean->files[0]) && !same_hash(files, clean->files[1])) {
        return "it left a partial file";
    }
    if (devices_are_busy()) {
        return "it returned while the device was at work";
    }
    static const char *const causes[] = {"memory", "memory", "thread", "injected", "injected"};
    return strcasestr(error->message, causes[met.kind]) ? NULL : "it blamed something else";
}

/* NULL, or what the job did wrong. */
static const char *try_fault(const job *own, const expectation *clean, bw_error *error)
{
    workspace w = {.job = own, .folder = "out"};
    bool planned = false;
    const fault_order order = {.call = current_call, .lasting = wanted.lasting};
    const bw_status status = attempt(&w, order, &planned, error);
    injected[met.kind] += met.struck;
    absorbed += met.struck && status == BW_OK;
    const char *complaint =
        status == BW_OK ? judge_success(&w, clean) : judge_failure(&w, clean, status, error);

    bw_error later = {0};
    if ((!planned && job_plan(&w, &later) != BW_OK) || job_run(&w, 1, &later) != BW_OK ||
        !same_result(&w.result, &clean->results[1]) ||
        !same_hash(hash_files(own), clean->files[1])) {
        *error = complaint ? *error : later;
        complaint = complaint ? complaint : "the next frame went wrong";
    }
    job_close(&w);
    return complaint || objects_held() == clean->held
               ? complaint
               : "it leaked a buffer, a program, a mapping, a thread or a file";
}

/* Twice, since the first time also starts libraries. */
static bw_status run_clean(const job *own, expectation *clean, uint64_t *places, bw_error *error)
{
    bw_status status = BW_OK;
    remove_folder("out");
    bw_make_folders("out");
    for (int round = 0; round < 2 && status == BW_OK; round++) {
        workspace w = {.job = own, .folder = "out"};
        status = attempt(&w, (fault_order){.places = round ? places : NULL}, &(bool){0}, error);
        clean->results[0] = w.result;
        clean->files[0] = hash_files(own);
        status = status == BW_OK ? job_run(&w, 1, error) : status;
        clean->results[1] = w.result;
        clean->files[1] = hash_files(own);
        job_close(&w);
    }
    clean->held = objects_held();
    return status;
}

/* Lists the calls to fail. Of a repetitive job's, that is the first from each place in the code, or
 * an even sample of those. */
static int64_t choose_calls(const job *own, const uint64_t *places, int64_t calls, int64_t *chosen)
{
    const bool all = wanted.all || !(own->traits & REPETITIVE);
    int64_t count = 0;
    for (int64_t call = 0; call < calls; call++) {
        int64_t earlier = all ? count : 0;
        while (earlier < count && places[chosen[earlier] - 1] != places[call]) {
            earlier++;
        }
        chosen[count] = call + 1;
        count += earlier == count;
    }
    const int64_t kept = all ? count : bw_min(count, MOST_SAMPLED);
    for (int64_t i = 0; i < kept; i++) {
        chosen[i] = chosen[i * count / kept];
    }
    return kept;
}

static int try_job(job own)
{
    static uint64_t places[MOST_CALLS];
    static int64_t chosen[MOST_CALLS];
    expectation clean;
    bw_error error = {0};
    own.traits |= wanted.gpu ? GPU : 0;
    current_job = own.name;
    current_call = 0;
    measuring_is_simulated = own.traits & MEASURES;
    alarm(PATIENCE_SECONDS);
    const bw_status status = run_clean(&own, &clean, places, &error);
    if (status != BW_OK && strstr(error.message, "install lib")) {
        printf("Skipped: \"%s\": %s\n", own.name, error.message);
        skipped = true;
        return 0;
    }
    if (status != BW_OK || !met.calls || met.calls > MOST_CALLS) {
        printf("FAILED: \"%s\" with no fault: %s\n", own.name, error.message);
        return 1;
    }
    const int64_t calls = met.calls, count = choose_calls(&own, places, calls, chosen);
    int complaints = 0, tried = 0;
    while (tried < count && complaints < MOST_COMPLAINTS) {
        current_call = chosen[tried++];
        alarm(PATIENCE_SECONDS); /* a deadlock ends the test */
        error = (bw_error){0};
        const char *complaint = try_fault(&own, &clean, &error);
        if (complaint) {
            printf("FAILED: %s: %s\n", complaint, error.message);
            describe_fault();
            complaints++;
            clean.held = objects_held();
        }
    }
    printf("%-22s %5d of %5" PRId64 " calls failed in turn\n", own.name, tried, calls);
    fflush(stdout);
    return complaints;
}

static void read_arguments(char **words)
{
    for (; *words; words++) {
        if (strcmp(*words, "--part") == 0 && words[1]) {
            char *slash = NULL;
            wanted.part = (int)strtol(*++words, &slash, 10) - 1;
            wanted.parts = (int)bw_max(strtol(slash + (*slash == '/'), NULL, 10), 1);
        } else {
            bool *flag = strcmp(*words, "--all") == 0       ? &wanted.all
                         : strcmp(*words, "--lasting") == 0 ? &wanted.lasting
                         : strcmp(*words, "--gpu") == 0     ? &wanted.gpu
                                                            : NULL;
            wanted.name = flag ? wanted.name : *words;
            *(flag ? flag : &(bool){0}) = true;
        }
    }
}

int main(int count, char **words)
{
    (void)count;
    read_arguments(words + 1);
    inputs_create();
    rank_call_fails = strikes_between_ranks;
    __sanitizer_set_death_callback(describe_fault);
    int complaints = 0, jobs = 0;
    for (const job *own = planted_jobs; own->name; own++) {
        complaints += strcmp(own->name, wanted.name) == 0 ? try_job(*own) : 0;
    }
    for (int i = 0; job_at(i); i++) {
        if (strncmp(job_at(i)->name, wanted.name, strlen(wanted.name)) == 0 &&
            jobs++ % wanted.parts == wanted.part) {
            complaints += try_job(*job_at(i));
        }
    }
    __sanitizer_set_death_callback(NULL);
    inputs_release();
    printf("Faults injected: %" PRId64 " allocations, %" PRId64 " mappings, %" PRId64
           " threads, %" PRId64 " back-end calls, %" PRId64
           " calls between ranks. Harmless: %" PRId64 ". Mishandled: %d.\n",
           injected[ALLOCATION], injected[MAPPING], injected[THREAD], injected[DEVICE_CALL],
           injected[RANK_CALL], absorbed, complaints);
    fflush(stdout);
    return complaints || !current_job ? EXIT_FAILURE : skipped ? EXIT_SKIPPED : EXIT_SUCCESS;
}
