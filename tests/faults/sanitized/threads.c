/* Separate contexts on separate threads share inputs, models and a kernel cache, and each gets what
 * one alone gets. TSan watches them, and the threads that jobs start. */
#include "tests/faults/sanitized/jobs.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { THREADS = 2 };

/* The locks of other libraries are hidden from TSan, and so are a GPU's kernels. Ranks have threads
 * of their own. The rest take too long. */
enum { UNWATCHED = FOREIGN | BLAS | GPU | RANKS | MEASURES | DRAWS };

typedef struct runner {
    pthread_t thread;
    workspace w;
    bw_status status;
    bw_error error;
} runner;

static pthread_barrier_t start;

static bw_status run_frames(workspace *w, bw_error *error)
{
    BW_TRY(w->context ? BW_OK : job_open(w, "", error));
    BW_TRY(job_plan(w, error));
    BW_TRY(job_run(w, 1, error));
    return job_run(w, 0, error);
}

static void *run(void *user)
{
    runner *own = user;
    pthread_barrier_wait(&start);
    own->status = run_frames(&own->w, &own->error);
    return NULL;
}

/* A context serves all the jobs that can share it, since each must load its kernels anew. */
static void give(runner *own, const job *next)
{
    const unsigned settings = OWN_MEMORY | STREAMED | GPU | TEAM | LIMITED | HOST_ONLY;
    job_release_plan(&own->w);
    if (!next || (own->w.job && (own->w.job->traits ^ next->traits) & settings)) {
        job_close(&own->w);
    }
    own->w.job = next;
}

static bool try_job(runner *runners, const job *next)
{
    for (runner *own = runners; own < runners + THREADS; own++) {
        give(own, next);
        if (pthread_create(&own->thread, NULL, run, own) != 0) {
            abort();
        }
    }
    job_result results[THREADS];
    for (int i = 0; i < THREADS; i++) {
        pthread_join(runners[i].thread, NULL);
        results[i] = runners[i].w.result;
    }
    bw_error error;
    job_release_plan(&runners->w);
    const char *complaint = run_frames(&runners->w, &error) == BW_OK ? NULL : error.message;
    for (int i = 0; i < THREADS && !complaint; i++) {
        complaint = runners[i].status != BW_OK                      ? runners[i].error.message
                    : !same_result(&results[i], &runners->w.result) ? "it differs from a run alone"
                                                                    : NULL;
    }
    printf("%-22s %s%s\n", next->name, complaint ? "FAILED: " : "",
           complaint ? complaint : "agrees");
    fflush(stdout);
    return !complaint;
}

int main(int count, char **words)
{
    static runner runners[THREADS];
    const char *name = count > 1 ? words[1] : "";
    int failures = 0, jobs = 0;
    inputs_create();
    for (int i = 0; i < THREADS; i++) {
        runners[i].w.folder = i ? "second" : "first";
        bw_make_folders(runners[i].w.folder);
    }
    pthread_barrier_init(&start, NULL, THREADS);
    for (int i = 0; job_at(i); i++) {
        const job *next = job_at(i);
        if (!(next->traits & UNWATCHED) && strncmp(next->name, name, strlen(name)) == 0) {
            jobs++;
            failures += !try_job(runners, next);
        }
    }
    for (int i = 0; i < THREADS; i++) {
        give(&runners[i], NULL);
    }
    inputs_release();
    return failures || !jobs;
}
