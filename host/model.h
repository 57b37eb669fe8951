/* Moved. */
#include "src/models/svm.h"
