/* Moved. */
#include "host/tasks.h"
