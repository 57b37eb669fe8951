/* Moved. */
#include "src/io/file.h"
