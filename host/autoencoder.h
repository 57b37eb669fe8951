/* Moved. */
#include "src/models/autoencoder.h"
