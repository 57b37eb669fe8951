/* What every layer needs to know of a model. */
#ifndef BW_MODELS_SVM_H
#define BW_MODELS_SVM_H

#include <bandwise/model.h>

/* What messages call it. */
static inline const char *bw_model_name(const bw_model *model)
{
    return model->name ? model->name : "the model";
}

#endif
