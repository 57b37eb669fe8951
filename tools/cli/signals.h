/* Signals end the command with a message and without partial files. */
#ifndef BW_CLI_SIGNALS_H
#define BW_CLI_SIGNALS_H

#include <stdbool.h>

/* Makes a closed pipe or a file size limit fail the write instead of killing the process. SIGINT,
 * SIGTERM and SIGBUS end it at once, with a message. */
void catch_signals(void);

/* From here on there is something to clean up or save, so SIGINT and SIGTERM are only noted for
 * is_interrupted(). Some drivers install handlers of their own, so call it after opening a device.
 */
void defer_interruption(void);

bool is_interrupted(void);

/* Dies of the signal that was noted, if any: that is how a shell knows to stop its script too. */
void die_if_interrupted(void);

#endif
