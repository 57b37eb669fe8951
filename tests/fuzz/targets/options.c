/* A command line, with an argument on each line, against the options that commands share. It is
 * only parsed: no file that it names is opened. */
#include "src/hyperspectral/calibrate/recipe.h"
#include "src/io/labels/colour_mask.h"
#include "src/ops/list.h"
#include "tests/fuzz/harness.h"
#include "tools/cli/class_weights.h"
#include "tools/cli/painting.h"
#include "tools/cli/pattern.h"
#include "tools/cli/training.h"

#include <getopt.h>
#include <math.h>

enum { MOST_ARGUMENTS = 32 };

const size_t expansion = 0;

typedef struct own_settings {
    const char *output;
    option_list weights;
} own_settings;

/* The linker's --wrap sends the parser's two ways of exiting here. */
static jmp_buf exited;
_Noreturn void __wrap_exit_with_usage_error(const char *format, ...) BW_PRINTF(1, 2);
_Noreturn int __wrap_conclude(bw_status status, const bw_error *error);

void __wrap_exit_with_usage_error(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(fault.message, sizeof fault.message, format, values);
    va_end(values);
    assert_null(strpbrk(PRINTABLE(fault.message), "\r\n\x1b"));
    longjmp(exited, 1);
}

int __wrap_conclude(bw_status status, const bw_error *error)
{
    assert_true(status == BW_OK && !error); /* after help */
    longjmp(exited, 1);
}

static bool is_usable(bw_status status)
{
    assert_true(status == BW_OK || (status == BW_ERROR_ARGUMENT && fault.status == status));
    return status == BW_OK;
}

static bool use_weights(const char *text)
{
    static const bw_class classes[] = {{1, "road", true, {0, 0, 0}},
                                       {3, "wet, grey", false, {0}},
                                       {7, NULL, true, {0xe2, 0xa9, 0x29}}};
    double weights[BW_COUNT(classes)];
    const bool sound =
        is_usable(parse_class_weights(text, classes, BW_COUNT(classes), weights, &fault));
    for (int32_t i = 0; sound && i < BW_COUNT(classes); i++) {
        assert_false(isnan(weights[i]));
    }
    return sound;
}

static bool use_arguments(int count, char **arguments)
{
    static const cli_command command = {"try", "", "[FILE...]", "", "", .max_operands = 4};
    static const cli_option own_options[] = {
        {"output", "FILE", FIELD(own_settings, output), .letter = 'o', .help = ""},
        {"weights", "WEIGHTS", FIELD(own_settings, weights), .help = ""},
        {0}};
    static cli_training training;
    own_settings own = {0};
    picture_settings picture;
    const operand_list operands =
        training_parse(&training, &command, (option_group){"Own", own_options, .settings = &own},
                       picture_options("Picture", &picture), count, arguments);
    complete_picture_options(&picture);
    assert_in_range(operands.count, 0, command.max_operands);
    assert_in_range(training.options.class_weight_count, 0, BW_MAX_CLASSES);
    assert_true(training.job.context_options.memory >= 0 && training.job.repeat > 0);

    bw_choices choices = {0};
    bw_colour_set colours;
    char path[PATH_MAX];
    return is_usable(bw_steps_check(&training.options.steps, &fault)) &&
           is_usable(
               bw_choices_parse(training.job.variants.text, bw_operations, &choices, &fault)) &&
           is_usable(bw_colour_set_parse(training.labels.unlabelled.text, &colours, &fault)) &&
           (!own.output || !operands.count ||
            is_usable(expand_pattern(own.output, *operands.values, path, &fault))) &&
           (!*own.weights.text || use_weights(own.weights.text));
}

bool try_parts(const part parts[MOST_PARTS])
{
    static char *arguments[MOST_ARGUMENTS + 1];
    static int count;
    char *rest = (char *)parts[0].bytes;
    arguments[0] = "try";
    for (count = 1; rest && count < MOST_ARGUMENTS; count++) {
        arguments[count] = strsep(&rest, "\n");
    }
    arguments[count] = NULL;
    optind = 0; /* starts getopt anew */
    if (setjmp(exited)) {
        return false;
    }
    return use_arguments(count, arguments);
}
