/* What the linear and the non-linear SVM share: the kernel that writes their results, which is the
 * first of the step. */
#ifndef BW_OPS_COMMON_SVM_RESULTS_H
#define BW_OPS_COMMON_SVM_RESULTS_H

#include "src/ops/svm.h"

/* With more classes, a pixel's pairs would spill from the registers of a GPU's work-item. */
#define BW_FEW_CLASSES 8

/* The arguments for a kernel's OUTPUT_PARAMETERS. */
#define BW_SVM_OUTPUTS(svm)                                                                        \
    BW_BUFFER((svm)->pair_terms), BW_BUFFER((svm)->planes), BW_BUFFER((svm)->probabilities),       \
        BW_LONG((svm)->pass.cube->plane), BW_BUFFER((svm)->winners)

/* The cube's, and those of cl/svm/coupling.cl. */
bw_macros bw_svm_macros(const bw_svm *svm);

bw_shape bw_svm_shape(const bw_step *step);

/* A CPU's kernel, whose work-items take `block_pixels` each. */
bw_status bw_svm_prepare_cpu(bw_svm *svm, const char *file, bw_macros macros, const char *name,
                             int32_t block_pixels, bw_error *error);

/* For a variant that leaves each pair's sum on the device in one part or two, laid out as
 * cl/svm/outputs.cl says, and then finishes from there. */
bw_status bw_svm_prepare_finish(bw_svm *svm, int32_t parts, bw_error *error);
bw_status bw_svm_finish(const bw_svm *svm, const bw_region *region, bw_buffer *sums, int64_t pitch,
                        bw_error *error);

#endif
