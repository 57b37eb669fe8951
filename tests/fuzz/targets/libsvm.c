/* A LIBSVM model file. */
#include "tests/fuzz/uses.h"

/* The format is sparse: a digit and a blank may stand for a vector of every band. */
const size_t expansion = BW_MAX_BANDS * sizeof(double) / 2;

bool try_parts(const part parts[MOST_PARTS])
{
    put_file("sample.model", parts[0]);
    return use_model("sample.model");
}
