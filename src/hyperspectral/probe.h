/* Moved. */
#include "src/ops/common/probe.h"
