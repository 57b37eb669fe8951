/* Passes some of a job's progress reports on to Python.
 *
 * Python runs its signal handlers only when it is called, but each call must take the GIL, which a
 * busy thread gives up only after 5 ms. */
#ifndef BW_PYTHON_RELAY_H
#define BW_PYTHON_RELAY_H

#include <bandwise/context.h>

typedef struct bw_relay {
    bw_progress_callback callback;
    double interval; /* the least seconds between calls of it */
    double due;      /* 0 before a job: the first interval starts with its first report */
    bool stopped;    /* it has asked to stop */
} bw_relay;

/* A bw_progress_callback whose `user` is a bw_relay. */
BW_API bool bw_relay_progress(void *user, const bw_progress *progress);

/* Unless SIGBUS has a handler, makes it say why it ends the process: a mapped file was cut. */
BW_API void bw_relay_explain_bus_errors(void);

#endif
