/* Running another program as if this one weren't in between. */
#ifndef BW_CLI_CHILD_H
#define BW_CLI_CHILD_H

#include <stdbool.h>

/* Runs it to its end, passing signals on, and gives its status as wait() does. Returns errno's
 * value if it couldn't be started, else 0. */
int run_child(char *const *arguments, bool output_to_stderr, int *wait_status);

/* Exits as the child did, or dies of the same signal. */
_Noreturn void end_like_child(int wait_status);

#endif
