#include "host/context.h"

#include "host/devices.h"
#include "host/memory_limit.h"
#include "host/numbers.h"
#include "host/program.h"
#include "host/tasks.h"
#include "host/teams/crew.h"

#include <stdlib.h>
#include <unistd.h>

const char *bw_version(void)
{
    return BW_VERSION;
}

bw_context_options bw_context_defaults(void)
{
    return (bw_context_options){0};
}

static const char *environment(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* Where something is kept unless the caller says: under bandwise's own variable, else in a folder
 * of the XDG rules. */
typedef struct place {
    const char *variable, *xdg_variable, *xdg_default, *name;
} place;

static const place cache_place = {"BANDWISE_CACHE_DIR", "XDG_CACHE_HOME", "/.cache", "/bandwise"};
static const place tuning_place = {"BANDWISE_TUNING", "XDG_DATA_HOME", "/.local/share",
                                   "/bandwise/tuning.json"};

/* Leaves `*path` NULL for nowhere. */
static bw_status find_place(bw_arena **arena, const char *wanted, const place *usual,
                            const char **path, bw_error *error)
{
    const char *root = wanted ? wanted : getenv(usual->variable), *folder = "", *name = "";
    if (!root) {
        const char *xdg = environment(usual->xdg_variable);
        root = xdg ? xdg : environment("HOME");
        folder = xdg ? "" : usual->xdg_default;
        name = usual->name;
    }
    if (!root || !*root) {
        return BW_OK;
    }
    *path = bw_arena_format(arena, "%s%s%s", root, folder, name);
    return *path ? BW_OK : BW_FAIL_MEMORY(error);
}

static int32_t allowed_cores(const bw_context_options *options)
{
    const int64_t share = sysconf(_SC_NPROCESSORS_ONLN) / bw_max(options->local_ranks, 1);
    return bw_usable_cores(options->threads ? options->threads : (int32_t)bw_max(share, 1));
}

static bw_status take_options(bw_context *context, const bw_context_options *options,
                              const bw_operation *const *operations, bw_error *error)
{
    context->threads = allowed_cores(options);
    context->memory_given = options->memory > 0;
    context->memory =
        options->memory ? options->memory : bw_memory_limit(0) / bw_max(options->local_ranks, 1);
    BW_TRY(find_place(&context->arena, options->cache_directory, &cache_place,
                      &context->cache_directory, error));
    BW_TRY(find_place(&context->arena, options->tuning_file, &tuning_place, &context->tuning.path,
                      error));
    return bw_choices_parse(options->variants, operations, &context->choices, error);
}

static bw_status open_device(bw_context *context, const bw_context_options *options,
                             const bw_found_device *found, bw_error *error)
{
    const int32_t threads = options->local_ranks > 1 ? context->threads : options->threads;
    context->backend = found->backend;
    context->info = found->info;
    context->all_compute_units = found->info.compute_units;
    if (threads && found->info.device_class == BW_DEVICE_CPU) {
        context->info.compute_units = (int32_t)bw_min(threads, found->info.compute_units);
    }
    return found->backend->open(found->ordinal, threads, &context->device, error);
}

static bw_status open_crew(bw_context *first, const bw_context_options *options,
                           const bw_operation *const *operations, const bw_found_devices *found,
                           bw_error *error)
{
    BW_TRY(bw_crew_create(found->count, &first->arena, &first->crew, error));
    first->team = bw_crew_member(first->crew, 0);
    bw_context *own = first;
    for (int32_t i = 1; i < found->count; i++) {
        own = own->next = calloc(1, sizeof *own);
        if (!own) {
            return BW_FAIL_MEMORY(error);
        }
        own->crew = first->crew;
        own->team = bw_crew_member(first->crew, i);
        BW_TRY(take_options(own, options, operations, error));
        BW_TRY(open_device(own, options, &found->devices[i], error));
    }
    return BW_OK;
}

static bw_status set_up(bw_context *context, const bw_context_options *options,
                        const bw_operation *const *operations, bw_error *error)
{
    if (options->threads < 0 || options->memory < 0 || options->local_rank < 0) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "threads, memory and ranks can't be negative");
    }
    context->progress = options->progress;
    context->progress_user = options->progress_user;
    context->team = options->ranks && options->ranks->count > 1 ? options->ranks : NULL;
    BW_TRY(take_options(context, options, operations, error));

    bw_found_devices found;
    const char *wanted = options->device ? options->device : environment("BANDWISE_DEVICE");
    const int32_t turn =
        options->local_ranks > 1 || context->team ? options->local_rank : BW_NO_RANK;
    const bw_status chosen = options->host_only
                                 ? BW_FAIL(&context->absence, BW_ERROR_DEVICE,
                                           "this context was opened for the host only")
                                 : bw_devices_choose(wanted, turn, &found, &context->absence);
    if (chosen != BW_OK) {
        context->info = (bw_device_info){.index = -1, .name = "none", .shares_host_memory = true};
        return options->host_only || (options->device_optional && !wanted)
                   ? BW_OK
                   : bw_context_require_device(context, error);
    }
    BW_TRY(open_device(context, options, &found.devices[0], error));
    return found.count > 1 ? open_crew(context, options, operations, &found, error) : BW_OK;
}

bw_status bw_context_open(const bw_context_options *options, const bw_operation *const *operations,
                          bw_context **context, bw_error *error)
{
    *context = NULL;
    bw_context *made = calloc(1, sizeof *made);
    if (!made) {
        return BW_FAIL_MEMORY(error);
    }
    const bw_context_options defaults = bw_context_defaults();
    const bw_status status = set_up(made, options ? options : &defaults, operations, error);
    if (status == BW_OK) {
        *context = made;
    } else {
        bw_context_destroy(made);
    }
    return status;
}

void bw_context_destroy(bw_context *context)
{
    for (bw_context *next = NULL; context; context = next) {
        next = context->next;
        if (context->device) {
            bw_programs_release(context);
            context->backend->close(context->device);
        }
        bw_context_reset_report(context);
        bw_arena_release(&context->tuning.arena);
        bw_arena_release(&context->arena);
        free(context);
    }
}

const bw_device_info *bw_context_device(const bw_context *context)
{
    return &context->info;
}

int32_t bw_context_device_count(const bw_context *context)
{
    return context->crew ? context->team->count : 1;
}

int64_t bw_context_room(const bw_context *context)
{
    const bool limited = context->memory_given || context->info.shares_host_memory;
    return limited ? bw_min(context->info.memory, context->memory) : context->info.memory;
}

bw_status bw_context_require_device(const bw_context *context, bw_error *error)
{
    return context->backend
               ? BW_OK
               : BW_FAIL(error, context->absence.status, "%s", context->absence.message);
}

bw_status bw_context_wait(bw_context *context, bw_error *error)
{
    if (!context->backend) {
        return BW_OK;
    }
    return context->backend->finish(context->device, &context->clock.kernel_seconds, error);
}
