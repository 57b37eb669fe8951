/* What a report calls each platform, and its colour. */
#include "host/numbers.h"
#include "src/io/text.h"
#include "src/report/survey.h"

/* From Okabe and Ito's set, which stays apart with any common colour blindness. */
static const uint32_t colours[] = {0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7,
                                   0xe69f00, 0x222222, 0x56b4e9};

/* What may tell namesakes apart, with the most telling first. */
typedef enum trait {
    MACHINE,
    POWER_MODE,
    BACKEND,
    UNITS,
    MEMORY_LIMIT,
    GOVERNOR,
    DRIVER,
    VERSION,
    FILE_NAME,
    PLACE,
    TRAITS
} trait;

static const char *trait_of(const bw_survey *survey, const bw_platform *platform, trait which)
{
    const bw_bench_machine *machine = &platform->results->machine;
    const bw_device_info *info = &platform->device->info;
    switch (which) {
    case MACHINE: return machine->name;
    case POWER_MODE: return machine->power_mode;
    case BACKEND: return info->backend;
    case UNITS:
        return bw_draft_text(survey->draft, "%d unit%s", info->compute_units,
                             info->compute_units == 1 ? "" : "s");
    case MEMORY_LIMIT: return bw_memory_limit_of(survey->draft, platform->results);
    case GOVERNOR: return machine->governor;
    case DRIVER: return info->driver;
    case VERSION: return platform->results->bandwise_version;
    case FILE_NAME: return bw_path_name(platform->file);
    default: return bw_draft_text(survey->draft, "#%d", (int)(platform - survey->platforms) + 1);
    }
}

/* PoCL puts its own driver's name in front of the processor's. */
static const char *plain_name(bw_draft *draft, const bw_platform *platform)
{
    const char *name = platform->device->info.name;
    const char *processor = platform->results->machine.processor;
    name = processor && *processor && strstr(name, processor) ? processor : name;
    return bw_draft_text(draft, "%s", *name ? name : "unnamed device");
}

static void tell_apart(bw_survey *survey, trait which)
{
    bool needed[BW_MAX_REPORTED_DEVICES] = {false};
    BW_EACH_PLATFORM (survey, one) {
        BW_EACH_PLATFORM (survey, other) {
            needed[one - survey->platforms] |=
                strcmp(one->label, other->label) == 0 &&
                !bw_same_text(trait_of(survey, one, which), trait_of(survey, other, which));
        }
    }
    for (int32_t i = 0; i < survey->platform_count; i++) {
        bw_platform *platform = &survey->platforms[i];
        const char *text = needed[i] ? trait_of(survey, platform, which) : NULL;
        if (text && *text) {
            platform->label = bw_draft_join(survey->draft, platform->label, ", ", text);
        }
    }
}

static void tell_all_apart(bw_survey *survey)
{
    for (trait which = MACHINE; which < TRAITS; which++) {
        tell_apart(survey, which);
    }
}

bw_status bw_survey_name_platforms(bw_survey *survey, const bw_bench_report_options *options,
                                   bw_error *error)
{
    for (int32_t i = 0; i < survey->platform_count; i++) {
        bw_platform *platform = &survey->platforms[i];
        platform->label = plain_name(survey->draft, platform);
        platform->style = (bw_style){colours[i % BW_COUNT(colours)], (bw_mark_shape)(i % BW_RING)};
    }
    tell_all_apart(survey);
    if (!options->labels) {
        return BW_OK;
    }
    const char *listed = NULL;
    for (int32_t i = 0; i < survey->platform_count; i++) {
        bw_platform *platform = &survey->platforms[i];
        listed = bw_draft_join(survey->draft, listed, "; ", platform->label);
        if (i < options->label_count && *options->labels[i]) {
            platform->label = bw_draft_text(survey->draft, "%s", options->labels[i]);
        }
    }
    if (options->label_count != survey->platform_count) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT,
                       "each device needs one label, but the labels are %d and the devices %d: %s",
                       options->label_count, survey->platform_count, listed);
    }
    tell_all_apart(survey);
    return BW_OK;
}
