/* What Linux says of this process's memory. */
#ifndef BW_HOST_MEMORY_LIMIT_H
#define BW_HOST_MEMORY_LIMIT_H

#include <stdint.h>

/* `given`, or for 0 three quarters of what the machine or the process's control group has. */
int64_t bw_memory_limit(int64_t given);

/* Of the files that the process has mapped, the bytes that are in memory. */
int64_t bw_resident_file_bytes(void);

#endif
