/* LIBSVM model files. LIBSVM's own loader trusts the counts in a file, so it crashes on some
 * truncated ones and misreads others; this one checks them all. */
#include "host/numbers.h"
#include "host/rasters/level.h"
#include "src/io/formats.h"
#include "src/io/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    SVM_TYPE,
    KERNEL_TYPE,
    NR_CLASS,
    TOTAL_SV,
    RHO,
    LABEL,
    PROB_A,
    PROB_B,
    NR_SV,
    DEGREE,
    GAMMA,
    COEF0
};
static const char *const keys[] = {"svm_type",
                                   "kernel_type",
                                   "nr_class",
                                   "total_sv",
                                   "rho",
                                   "label",
                                   "probA",
                                   "probB",
                                   "nr_sv",
                                   "degree",
                                   "gamma",
                                   "coef0",
                                   "prob_density_marks"};

typedef struct parser {
    const char *path;
    bw_error *error;
    char *rest; /* the lines not yet read */
    int64_t line;
    bool unended, ends_in_word;   /* the file's last line */
    char *values[BW_COUNT(keys)]; /* what follows each key; NULL: absent */

    bw_svm_kernel kernel;
    int32_t class_count, pairs;
    int64_t vector_count, class_vectors[BW_MAX_CLASSES];

    int64_t lowest_index, highest_index;
    int64_t latest_index; /* in the line in hand */
} parser;

static bool recognises(const bw_file *source)
{
    return strncmp(source->head + bw_text_lead(source->head), "svm_type", 8) == 0;
}

/* NULL at the end of the line. */
static char *next_word(char **line)
{
    return strtok_r(NULL, BW_BLANKS, line);
}

/* The next line that isn't blank, or NULL. */
static char *next_line(parser *state)
{
    while (state->rest) {
        char *line = bw_text_trim(strsep(&state->rest, "\n"));
        state->line++;
        if (*line) {
            return line;
        }
    }
    return NULL;
}

static bw_status fail_word(const parser *state, const char *word, const char *expected)
{
    return BW_FAIL(state->error, BW_ERROR_FORMAT,
                   "%s: damaged: line %" PRId64 " has '%.40s' where it needs %s", state->path,
                   state->line, word ? word : "", expected);
}

static bw_status collect_header(parser *state)
{
    for (char *line; (line = next_line(state));) {
        const char *word = next_word(&line);
        if (strcmp(word, "SV") == 0) {
            return *line ? fail_word(state, line, "nothing after SV") : BW_OK;
        }
        int32_t key = 0;
        while (key < BW_COUNT(keys) && strcmp(word, keys[key]) != 0) {
            key++;
        }
        if (key == BW_COUNT(keys) || state->values[key]) {
            return fail_word(state, word, "a LIBSVM key that it hasn't had yet, or SV");
        }
        state->values[key] = bw_text_trim(line);
    }
    return BW_FAIL(state->error, BW_ERROR_FORMAT,
                   "%s: truncated: it ends before its support vectors; copy the file again",
                   state->path);
}

static bw_status read_kind(parser *state)
{
    const char *type = state->values[SVM_TYPE] ? state->values[SVM_TYPE] : "missing";
    const char *kernel = state->values[KERNEL_TYPE] ? state->values[KERNEL_TYPE] : "missing";
    if (strcmp(type, "c_svc") != 0 && strcmp(type, "nu_svc") != 0) {
        return BW_FAIL(state->error, BW_ERROR_FORMAT,
                       "%s: its svm_type is %.40s, not a classifier; train with svm-train -s 0",
                       state->path, type);
    }
    for (const char *name; (name = bw_svm_kernel_name(state->kernel)); state->kernel++) {
        if (strcmp(kernel, name) == 0) {
            return BW_OK;
        }
    }
    return BW_FAIL(state->error, BW_ERROR_FORMAT,
                   "%s: its kernel_type is %.40s, and bandwise runs linear, polynomial, rbf and "
                   "sigmoid models; train with svm-train -t 0 to 3",
                   state->path, kernel);
}

static bw_status fail_count(const parser *state, int key, int32_t count, const char *what)
{
    return BW_FAIL(state->error, BW_ERROR_FORMAT, "%s: it needs a '%s' line with exactly %d %s",
                   state->path, keys[key], count, what);
}

static bw_status read_numbers(const parser *state, int key, int32_t count, double *numbers)
{
    char *line = state->values[key];
    bool valid = line != NULL;
    for (int32_t i = 0; valid && i < count; i++) {
        const char *word = next_word(&line);
        valid = word && bw_text_number(word, &numbers[i]) && isfinite(numbers[i]);
    }
    return valid && !*line ? BW_OK : fail_count(state, key, count, "finite number(s)");
}

static bw_status read_integers(const parser *state, int key, int32_t count, int64_t lowest,
                               int64_t *integers)
{
    char *line = state->values[key];
    bool valid = line != NULL;
    for (int32_t i = 0; valid && i < count; i++) {
        const char *word = next_word(&line);
        valid = word && bw_text_integer(word, lowest, INT32_MAX, &integers[i]);
    }
    return valid && !*line ? BW_OK : fail_count(state, key, count, "whole number(s)");
}

static bw_status read_counts(parser *state)
{
    int64_t classes = 0, listed = 0;
    BW_TRY(read_integers(state, NR_CLASS, 1, 0, &classes));
    if (classes < 2 || classes > BW_MAX_CLASSES) {
        return BW_FAIL(state->error, BW_ERROR_DATA,
                       "%s: a model needs 2 to %d classes, not %" PRId64, state->path,
                       BW_MAX_CLASSES, classes);
    }
    state->class_count = (int32_t)classes;
    state->pairs = state->class_count * (state->class_count - 1) / 2;
    BW_TRY(read_integers(state, TOTAL_SV, 1, 0, &state->vector_count));
    BW_TRY(read_integers(state, NR_SV, state->class_count, 0, state->class_vectors));
    for (int32_t i = 0; i < state->class_count; i++) {
        listed += state->class_vectors[i];
    }
    if (listed != state->vector_count) {
        return BW_FAIL(state->error, BW_ERROR_FORMAT,
                       "%s: damaged: total_sv is %" PRId64 " but nr_sv adds up to %" PRId64,
                       state->path, state->vector_count, listed);
    }
    return BW_OK;
}

/* Every count is checked against the lines before anything is allocated for it. */
static bw_status check_vector_lines(parser *state)
{
    int64_t lines = 0;
    const char *at = state->rest ? state->rest : "";
    for (const char *end; (end = strchr(at += strspn(at, BW_BLANKS), '\n')); at = end) {
        lines++;
    }
    state->unended = *at != '\0';
    state->ends_in_word = state->unended && !strchr(BW_BLANKS, at[strlen(at) - 1]);
    lines += state->unended;
    if (lines == state->vector_count) {
        return BW_OK;
    }
    return BW_FAIL(state->error, BW_ERROR_FORMAT,
                   "%s: %s: total_sv is %" PRId64 " but it has %" PRId64
                   " support vectors; copy the file again",
                   state->path, lines < state->vector_count ? "truncated" : "damaged",
                   state->vector_count, lines);
}

/* A last line without its line end may have lost features or digits. It is whole if it reaches the
 * last feature and has the space that LIBSVM writes after each. */
static bw_status check_last_line(const parser *state)
{
    if (state->unended && (state->ends_in_word || state->latest_index < state->highest_index)) {
        return BW_FAIL(state->error, BW_ERROR_FORMAT,
                       "%s: it may be truncated, since its last line has no line end; add one if "
                       "that line is whole",
                       state->path);
    }
    return BW_OK;
}

/* The file doesn't state its bands, nor whether they count from 0 or 1, so this looks at the number
 * before every colon. What is wrong there is reported when its line is read. */
static void find_index_range(parser *state)
{
    state->lowest_index = 1;
    state->highest_index = -1;
    const char *start = state->rest ? state->rest : "";
    for (const char *colon = start; (colon = strchr(colon, ':')); colon++) {
        const char *digits = colon;
        while (digits > start && isdigit((unsigned char)digits[-1])) {
            digits--;
        }
        const int64_t index = digits == colon ? 1 : strtoll(digits, NULL, 10);
        state->lowest_index = bw_min(state->lowest_index, index);
        state->highest_index = bw_max(state->highest_index, bw_min(index, BW_MAX_BANDS));
    }
}

/* A line holds a coefficient against each other class, then "index:value" features. `vector` starts
 * as zeros. */
static bw_status read_vector(parser *state, double *coefficients, double *vector)
{
    char *line = next_line(state);
    for (int32_t i = 0; i < state->class_count - 1; i++) {
        const char *word = next_word(&line);
        if (!word || !bw_text_number(word, &coefficients[i]) || !isfinite(coefficients[i])) {
            return fail_word(state, word, "a coefficient");
        }
    }
    state->latest_index = state->lowest_index - 1;
    for (const char *word; (word = next_word(&line));) {
        char *colon = NULL;
        const int64_t index = strtoll(word, &colon, 10);
        double value = 0;
        if (colon == word || *colon != ':' || !bw_text_number(colon + 1, &value) ||
            !isfinite(value)) {
            return fail_word(state, word, "index:value");
        }
        if (index <= state->latest_index || index > state->highest_index) {
            return fail_word(state, word, "an index above the one before and at most 4096");
        }
        vector[index - state->lowest_index] = value;
        state->latest_index = index;
    }
    return BW_OK;
}

/* A linear model keeps no vectors: each adds to its pairs' weights, and to the centre. */
static bw_status fold_vector(parser *state, int32_t own_class, bw_model *model, double *vector)
{
    const int32_t bands = model->band_count;
    double coefficients[BW_MAX_CLASSES];
    memset(vector, 0, (size_t)bands * sizeof *vector);
    BW_TRY(read_vector(state, coefficients, vector));
    for (int32_t i = 0; i < state->class_count - 1; i++) {
        double *weights = model->weights + bands * bw_pair_index(state->class_count, own_class,
                                                                 i + (i >= own_class));
        for (int32_t band = 0; band < bands; band++) {
            weights[band] += coefficients[i] * vector[band];
        }
    }
    for (int32_t band = 0; band < bands; band++) {
        model->centre[band] += vector[band] / (double)state->vector_count;
    }
    return BW_OK;
}

static bw_status read_vectors(parser *state, bw_arena **scratch, bw_model *model)
{
    const int64_t bands = model->band_count, others = model->class_count - 1;
    const bool linear = state->kernel == BW_SVM_LINEAR;
    double *levels = bw_arena_zeroed(scratch, state->vector_count, sizeof(double));
    double *spare = bw_arena_zeroed(scratch, bands, sizeof(double));
    if (!levels || !spare) {
        return BW_FAIL_MEMORY(state->error);
    }
    int64_t row = 0;
    for (int32_t own_class = 0; own_class < state->class_count; own_class++) {
        for (int64_t i = 0; i < state->class_vectors[own_class]; i++, row++) {
            double *vector = linear ? spare : model->vectors + row * bands;
            BW_TRY(linear ? fold_vector(state, own_class, model, vector)
                          : read_vector(state, model->coefficients + row * others, vector));
            levels[row] = bw_pixel_level(vector, model->band_count);
        }
    }
    model->level = bw_overall_level(levels, state->vector_count);
    return check_last_line(state);
}

static bw_status read_kernel(const parser *state, bw_model *model)
{
    if (state->kernel == BW_SVM_LINEAR) {
        return BW_OK;
    }
    BW_TRY(read_numbers(state, GAMMA, 1, &model->gamma));
    if (state->kernel != BW_SVM_RBF) {
        BW_TRY(read_numbers(state, COEF0, 1, &model->coef0));
    }
    int64_t degree = 0;
    if (state->kernel == BW_SVM_POLYNOMIAL) {
        BW_TRY(read_integers(state, DEGREE, 1, 0, &degree));
    }
    model->degree = (int32_t)degree;
    for (int32_t i = 0; i < state->class_count; i++) {
        model->class_vectors[i] = (int32_t)state->class_vectors[i];
    }
    return bw_model_set_kernel(model, state->kernel, model->class_vectors, state->error);
}

static bw_status read_classes(const parser *state, bw_model *model)
{
    int64_t labels[BW_MAX_CLASSES] = {0};
    BW_TRY(read_integers(state, LABEL, state->class_count, INT32_MIN, labels));
    for (int32_t i = 0; i < state->class_count; i++) {
        model->classes[i].label = (int32_t)labels[i];
    }
    model->has_probabilities = state->values[PROB_A] || state->values[PROB_B];
    if (model->has_probabilities) {
        BW_TRY(read_numbers(state, PROB_A, state->pairs, model->prob_a));
        BW_TRY(read_numbers(state, PROB_B, state->pairs, model->prob_b));
    }
    return read_numbers(state, RHO, state->pairs, model->rho);
}

/* Kernels work in float32 and need centred data: w·x - rho = w·(x - c) - (rho - w·c). */
static void centre_thresholds(bw_model *model)
{
    const int64_t bands = model->band_count;
    for (int64_t pair = 0; pair < bw_model_pair_count(model); pair++) {
        for (int64_t band = 0; band < bands; band++) {
            model->rho[pair] -= model->weights[pair * bands + band] * model->centre[band];
        }
    }
}

static bw_status read_model(const bw_file *source, bw_arena **scratch, bw_model **model,
                            bw_error *error)
{
    parser state = {.path = source->path, .error = error};
    BW_TRY(bw_file_text(source, 0, source->size, scratch, &state.rest, error));
    state.rest += bw_text_lead(state.rest);
    bw_text_unify_line_ends(state.rest);
    BW_TRY(collect_header(&state));
    BW_TRY(read_kind(&state));
    BW_TRY(read_counts(&state));
    BW_TRY(check_vector_lines(&state));
    find_index_range(&state);

    const int64_t bands = bw_max(state.highest_index - state.lowest_index + 1, 0);
    if (bands < 1 || bands > BW_MAX_BANDS) {
        return BW_FAIL(error, BW_ERROR_DATA, "%s: a model needs 1 to %d bands, not %" PRId64,
                       source->path, BW_MAX_BANDS, bands);
    }
    BW_TRY(bw_model_create(state.class_count, (int32_t)bands, model, error));
    (*model)->name = source->path;
    BW_TRY(read_classes(&state, *model));
    BW_TRY(read_kernel(&state, *model));
    BW_TRY(read_vectors(&state, scratch, *model));
    centre_thresholds(*model);
    (*model)->cube_bands_inferred = true;
    return BW_OK;
}

const bw_format bw_libsvm_format = {
    .name = "libsvm", .recognises = recognises, .read_model = read_model};
