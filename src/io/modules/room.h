/* For the modules whose libraries take a full disk badly. */
#ifndef BW_IO_MODULES_ROOM_H
#define BW_IO_MODULES_ROOM_H

#include "src/io/formats.h"

#include <errno.h>
#include <fcntl.h>

static inline bool bw_is_out_of_room(int cause)
{
    return cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
}

/* Tries the room for so many bytes of samples. The library then empties the file as it opens it. */
static inline bw_status bw_sink_try_room(const bw_sink *sink, int64_t bytes, bw_error *error)
{
    enum { OVERHEAD_BYTES = 1 << 20 };
    return fallocate(fileno(sink->stream), 0, 0, bytes + OVERHEAD_BYTES) != 0 &&
                   bw_is_out_of_room(errno)
               ? BW_FAIL_ERRNO(error, sink->path, "cannot write")
               : BW_OK;
}

#endif
