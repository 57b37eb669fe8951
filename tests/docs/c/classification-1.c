/* Calls the function in docs/classification.md, on frames of the size that it states. */
#include "block.c"

#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    enum { SAMPLES = 479 * 552 * 128 };
    uint16_t *frame = malloc(SAMPLES * sizeof *frame);
    for (int i = 0; frame && i < SAMPLES; i++) {
        frame[i] = i % 2;
    }
    bw_error error = {0};
    bw_model *model = NULL;
    const bool failed = bw_model_read("model.safetensors", &model, &error) ||
                        classify_frames(model, (uint16_t *[]){frame, frame}, 2, &error);
    fputs(error.message, stderr);
    return failed;
}
