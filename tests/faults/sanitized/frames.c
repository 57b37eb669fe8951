/* Memory is flat from frame to frame: the library's, and the whole process's with its driver.
 *
 * Usage: test_frames FRAMES [START OF A JOB'S NAME] */
#include "tests/faults/sanitized/faults.h"
#include "tests/faults/sanitized/jobs.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* The driver's threads free a few events a moment late. */
enum { WARM_UP = 20, SLACK_BYTES = 4096 };

size_t __sanitizer_get_current_allocated_bytes(void);

static bw_status repeat(workspace *w, int64_t frames, job_result *results, bw_error *error)
{
    for (int64_t i = 0; i < frames; i++) {
        const int frame = (int)(i % FRAMES);
        BW_TRY(job_run(w, frame, error));
        if (results[frame].bytes.words[0] && !same_result(&w->result, &results[frame])) {
            return BW_FAIL(error, BW_ERROR_DATA, "frame %" PRId64 " has another result", i);
        }
        results[frame] = w->result;
    }
    return BW_OK;
}

static bw_status watch(workspace *w, int64_t frames, bw_error *error)
{
    job_result results[FRAMES] = {0};
    BW_TRY(job_open(w, "", error));
    BW_TRY(job_plan(w, error));
    BW_TRY(repeat(w, WARM_UP, results, error));
    int64_t bytes = -(int64_t)__sanitizer_get_current_allocated_bytes();
    int64_t objects = -device_objects() - system_objects();
    faults_begin((fault_order){.reach = OWN_CODE});
    const bw_status status = repeat(w, frames, results, error);
    const int64_t allocations = faults_end().calls_of[ALLOCATION];
    BW_TRY(status);
    bytes += (int64_t)__sanitizer_get_current_allocated_bytes();
    objects += device_objects() + system_objects();
    printf("%-22s %" PRId64 " frames: %" PRId64 " allocations, %+" PRId64 " objects, %+" PRId64
           " bytes\n",
           w->job->name, frames, allocations, objects, bytes);
    return allocations || objects || bytes > SLACK_BYTES
               ? BW_FAIL(error, BW_ERROR_MEMORY, "its memory is not flat")
               : BW_OK;
}

int main(int count, char **words)
{
    const int64_t frames = count > 1 ? strtol(words[1], NULL, 10) : 10000;
    const char *name = count > 2 ? words[2] : "";
    int failures = 0, jobs = 0;
    inputs_create();
    for (int i = 0; job_at(i); i++) {
        workspace w = {.job = job_at(i)};
        bw_error error;
        if (w.job->traits & CAMERA && strncmp(w.job->name, name, strlen(name)) == 0) {
            jobs++;
            if (watch(&w, frames, &error) != BW_OK) {
                printf("FAILED: %s: %s\n", w.job->name, error.message);
                failures++;
            }
            job_close(&w);
            fflush(stdout);
        }
    }
    inputs_release();
    return failures || !jobs;
}
