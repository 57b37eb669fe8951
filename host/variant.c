#include "host/variant.h"

#include "host/context.h"
#include "host/step.h"
#include "host/text.h"

#include <stdio.h>
#include <string.h>

static const char *const strategy_names[] = {[BW_TASK] = "task",
                                             [BW_DATA] = "data",
                                             [BW_BLAS] = "blas",
                                             [BW_DENSE] = "dense",
                                             [BW_ON_HOST] = "host"};

const char *bw_strategy_name(bw_strategy strategy)
{
    return strategy_names[strategy];
}

/* A piece of the user's text. */
typedef struct word {
    const char *text;
    int length;
} word;

static bool word_is(word piece, const char *name)
{
    return (int)strlen(name) == piece.length && strncmp(piece.text, name, strlen(name)) == 0;
}

const char *bw_operation_variant_name(const bw_operation *operation, int32_t index)
{
    for (int32_t row = 0; row < operation->variant_count; row++) {
        int32_t first = 0;
        while (strcmp(operation->variants[first].name, operation->variants[row].name) != 0) {
            first++;
        }
        if (first == row && index-- == 0) {
            return operation->variants[row].name;
        }
    }
    return NULL;
}

void bw_choices_force(bw_choices *choices, const bw_operation *operation, const char *variant)
{
    int32_t slot = 0;
    while (slot < choices->count && choices->named[slot].operation != operation) {
        slot++;
    }
    choices->count += slot == choices->count;
    choices->named[slot].operation = operation;
    choices->named[slot].variant = variant;
}

static bw_status force_variant(const bw_operation *operation, word wanted, bw_choices *choices,
                               bw_error *error)
{
    char names[256] = "";
    const char *name = NULL;
    for (int32_t i = 0; (name = bw_operation_variant_name(operation, i)); i++) {
        if (word_is(wanted, name)) {
            bw_choices_force(choices, operation, name);
            return BW_OK;
        }
        bw_list_append(names, sizeof names, ", ", name);
    }
    return BW_FAIL(error, BW_ERROR_ARGUMENT, "%s has no variant \"%.*s\": choose from %s",
                   operation->name, wanted.length, wanted.text, names);
}

static bw_status parse_choice(word choice, const bw_operation *const *operations,
                              bw_choices *choices, bw_error *error)
{
    for (bw_strategy strategy = BW_TASK; strategy <= BW_DENSE; strategy++) {
        if (word_is(choice, strategy_names[strategy])) {
            choices->has_strategy = true;
            choices->strategy = strategy;
            return BW_OK;
        }
    }
    const word left = {choice.text, (int)strcspn(choice.text, "=,")};
    char names[512] = "";
    for (const bw_operation *const *operation = operations; *operation; operation++) {
        if (left.length < choice.length && word_is(left, (*operation)->name)) {
            const word right = {left.text + left.length + 1, choice.length - left.length - 1};
            return force_variant(*operation, right, choices, error);
        }
        bw_list_append(names, sizeof names, ", ", (*operation)->name);
    }
    return BW_FAIL(
        error, BW_ERROR_ARGUMENT,
        "\"%.*s\" is not a variant: give task, data, blas, dense or OPERATION=NAME for one of %s",
        choice.length, choice.text, names);
}

bw_status bw_choices_parse(const char *text, const bw_operation *const *operations,
                           bw_choices *choices, bw_error *error)
{
    *choices = (bw_choices){0};
    while (text && *(text += strspn(text, ", "))) {
        const word choice = {text, (int)strcspn(text, ", ")};
        BW_TRY(parse_choice(choice, operations, choices, error));
        text += choice.length;
    }
    return BW_OK;
}

static const char *forced_name(const bw_choices *choices, const bw_operation *operation)
{
    for (int32_t i = 0; i < choices->count; i++) {
        if (choices->named[i].operation == operation) {
            return choices->named[i].variant;
        }
    }
    return NULL;
}

bw_setting bw_setting_default(const bw_variant *variant)
{
    bw_setting setting = {.variant = variant};
    for (int32_t i = 0; i < BW_MAX_TUNABLES; i++) {
        setting.tunables[i] = variant->tunables[i].candidates[0];
    }
    return setting;
}

const char *bw_gemm_set_name(const bw_context *context, int32_t index)
{
    const bw_backend *backend = context->backend;
    return backend->gemm_set_name ? backend->gemm_set_name(context->device, index) : NULL;
}

bw_parameters bw_setting_parameters(const bw_context *context, const bw_setting *setting)
{
    const bw_variant *variant = setting->variant;
    bw_parameters parameters = {
        .gemm = variant->strategy == BW_BLAS ? bw_gemm_set_name(context, setting->gemm) : NULL};
    for (int32_t i = 0; i < BW_MAX_TUNABLES && variant->tunables[i].name; i++) {
        parameters.tunables[parameters.count++] =
            (bw_tunable_value){variant->tunables[i].name, setting->tunables[i]};
    }
    return parameters;
}

static void assign(bw_step *step, const bw_setting *setting)
{
    step->variant = setting->variant;
    step->gemm_set = setting->gemm;
    memcpy(step->tunables, setting->tunables, sizeof step->tunables);
}

static bool covers(unsigned device_classes, const bw_device_info *device)
{
    return device_classes & (1U << device->device_class);
}

bool bw_variant_runs_on(const bw_variant *variant, const bw_device_info *device)
{
    return covers(variant->runs_on, device);
}

bool bw_step_adopt(bw_step *step, const bw_setting *setting)
{
    const bw_variant *variant = setting->variant;
    const bw_step before = *step;
    assign(step, setting);
    if (bw_variant_runs_on(variant, bw_step_device(step)) &&
        (!variant->suits || variant->suits(step))) {
        return true;
    }
    *step = before;
    return false;
}

/* Why a row is wanted, the strongest reason first. */
typedef struct merit {
    bool forced, winner;
    double speed; /* as measured, which orders the rows of a forced strategy */
    bool by_default;
} merit;

static bool outranks(merit a, merit b)
{
    if (a.forced != b.forced) {
        return a.forced;
    }
    if (a.winner != b.winner) {
        return a.winner;
    }
    return a.speed != b.speed ? a.speed > b.speed : a.by_default > b.by_default;
}

/* The library may have been removed since its variant won. */
static bool is_installed(const bw_context *context, const bw_variant *variant)
{
    return variant->strategy != BW_BLAS ||
           context->backend->gemm_open(context->device, NULL) == BW_OK;
}

static merit merit_of(const bw_step *step, int32_t row, bool named, const bw_tuned *tuned)
{
    const bw_context *context = step->plan->context;
    const bw_variant *variant = &step->operation->variants[row];
    const bool forced =
        named || (context->choices.has_strategy && variant->strategy == context->choices.strategy);
    const double seconds = tuned && forced ? tuned->rows[row].seconds : 0;
    return (merit){.forced = forced,
                   .winner = tuned && tuned->winner == variant && is_installed(context, variant),
                   .speed = seconds > 0 ? 1 / seconds : 0,
                   .by_default = covers(variant->default_on, &context->info) &&
                                 (!variant->default_for || variant->default_for(step))};
}

static bool choose(bw_step *step, const char *name, const bw_tuned *tuned)
{
    const bw_operation *operation = step->operation;
    bw_setting chosen = {0};
    merit best = {0};
    for (int32_t row = 0; row < operation->variant_count; row++) {
        const bw_setting plain = bw_setting_default(&operation->variants[row]);
        if (name && strcmp(plain.variant->name, name) != 0) {
            continue;
        }
        const bool measured = tuned && bw_step_adopt(step, &tuned->rows[row].setting);
        if (!measured && !bw_step_adopt(step, &plain)) {
            continue;
        }
        const merit wanted = merit_of(step, row, name != NULL, measured ? tuned : NULL);
        if (!chosen.variant || outranks(wanted, best)) {
            best = wanted;
            chosen = measured ? tuned->rows[row].setting : plain;
        }
    }
    assign(step, &chosen);
    step->origin = best.forced ? "forced" : best.winner ? "tuned" : "default";
    return chosen.variant != NULL;
}

bw_status bw_variant_choose(bw_step *step, bw_error *error)
{
    bw_context *context = step->plan->context;
    const char *name = forced_name(&context->choices, step->operation);
    if (!choose(step, name, NULL)) {
        context->choices.unsuited = name != NULL;
        return BW_FAIL(error, BW_ERROR_DEVICE, "%s: variant \"%s\" doesn't suit this job on %s",
                       step->operation->name, name ? name : "any", context->info.name);
    }
    if (context->chooser) {
        return context->chooser(context->chooser_user, step, error);
    }
    const bw_shape shape = bw_shape_class(step);
    const bw_tuned *tuned = bw_tuning_nearest(&context->tuning, step->operation, &shape);
    /* A winner says nothing against a variant that it never met, as when that didn't suit. */
    if (tuned && tuned->rows[step->variant - step->operation->variants].seconds > 0) {
        choose(step, name, tuned);
    }
    return BW_OK;
}

bool bw_step_is_forced(const bw_step *step)
{
    return step->plan->context->chooser || strcmp(step->origin, "forced") == 0;
}
