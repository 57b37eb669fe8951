/* The life of a job: a struct that starts with its bw_plan, made once and run on many frames. */
#ifndef BW_HOST_JOB_H
#define BW_HOST_JOB_H

#include "host/plan.h"

typedef bw_status (*bw_job_step)(void *job, const void *arguments, bw_error *error);

/* Allocates a zeroed job of `size` bytes and prepares it; if it is `shared` (see teams/team.h), one
 * for each of the context's devices. `pointer` is the address of the pointer to the leader's, which
 * is NULL after a failure. */
bw_status bw_job_create(bw_context *context, size_t size, bool shared, bw_job_step prepare,
                        const void *arguments, void *pointer, bw_error *error);

/* Has every member do `work` as one run of its context, and then `finish`, which may be NULL, once
 * its device is idle. If one fails, all do. */
bw_status bw_job_run(void *job, bw_job_step work, void (*finish)(void *job), const void *arguments,
                     bw_error *error);

/* Accepts NULL. */
void bw_job_destroy(void *job);

#endif
