/* Everything that bandwise offers to C and C++. Each header below is the manual of its subject. */
#ifndef BANDWISE_BANDWISE_H
#define BANDWISE_BANDWISE_H

#include <bandwise/autoencoder.h>
#include <bandwise/bench.h>
#include <bandwise/bench_report.h>
#include <bandwise/calibrate.h>
#include <bandwise/classify.h>
#include <bandwise/cluster.h>
#include <bandwise/compare.h>
#include <bandwise/context.h>
#include <bandwise/convert.h>
#include <bandwise/dataset.h>
#include <bandwise/energy.h>
#include <bandwise/evaluate.h>
#include <bandwise/faces.h>
#include <bandwise/files.h>
#include <bandwise/knn.h>
#include <bandwise/model.h>
#include <bandwise/mosaic.h>
#include <bandwise/palette.h>
#include <bandwise/pca.h>
#include <bandwise/picture.h>
#include <bandwise/ranks.h>
#include <bandwise/raster.h>
#include <bandwise/report.h>
#include <bandwise/route.h>
#include <bandwise/scene_list.h>
#include <bandwise/status.h>
#include <bandwise/terrain.h>
#include <bandwise/terrain_maps.h>
#include <bandwise/terrain_train.h>
#include <bandwise/train.h>
#include <bandwise/tune.h>

#endif
