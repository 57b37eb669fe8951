/* Every pixel's class probabilities under a one-against-one SVM. A linear model runs as the
 * operation svm, and any other as kernel_svm. */
#ifndef BW_OPS_SVM_H
#define BW_OPS_SVM_H

#include "src/ops/common/products.h"
#include "src/ops/common/support_vectors.h"

#include <bandwise/model.h>

typedef struct bw_svm {
    bw_pass pass;
    int32_t classes, pairs;
    bool has_probabilities;
    double *centre;
    bw_buffer *weights;    /* a row for each pair, or each support vector */
    bw_buffer *pair_terms; /* as cl/svm/coupling.cl describes them */
    bw_buffer *planes;     /* for each class of the model, its rank by label */
    bw_buffer *probabilities, *winners;

    bw_support_vectors vectors;
    bw_products products;
    bw_buffer *norms, *halves;
    int32_t group_size, group_pixels; /* of the kernel that writes the results */
} bw_svm;

/* The cube's bands in use are the model's, less any whose weights are all 0. */
bw_status bw_svm_create(bw_svm *svm, bw_cube *cube, const bw_model *model, bw_error *error);

/* Centres the cube as the model needs. `probabilities` gets a plane of floats for each class in
 * ascending label order, NaN for invalid pixels, and `winners` is as cl/winner.h says. Either may
 * be NULL. */
bw_status bw_svm_run(bw_svm *svm, const bw_sheet *probabilities, const bw_sheet *winners,
                     bw_error *error);

/* The same for some whole lines, as the sheet's window. */
bw_status bw_svm_run_lines(bw_svm *svm, const bw_sheet *probabilities, bw_rectangle lines,
                           bw_error *error);

/* The plane of one of the model's classes. */
int32_t bw_svm_plane(const bw_model *model, int32_t class_index);

#endif
