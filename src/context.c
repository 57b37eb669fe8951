/* Joins the runtime, which knows no operation and no file format, to both. */
#include "host/context.h"

#include "src/io/results/tuning_file.h"
#include "src/ops/list.h"

bw_status bw_context_create(const bw_context_options *options, bw_context **context,
                            bw_error *error)
{
    BW_TRY(bw_context_open(options, bw_operations, context, error));
    for (bw_context *own = *context; own; own = own->next) {
        bw_tuning_load(own, bw_operations);
    }
    return BW_OK;
}
