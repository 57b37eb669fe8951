#include "host/devices.h"

#include "host/loader.h"
#include "host/numbers.h"
#include "host/text.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* In order of preference, for a GPU that both can drive. */
static const char *const backend_names[] = {BW_BACKENDS};

typedef struct survey {
    bw_device_info infos[BW_MAX_DEVICES];
    const bw_backend *backends[BW_MAX_DEVICES];
    int32_t ordinals[BW_MAX_DEVICES];
    int32_t count;
    char absences[768]; /* why each back end with no device has none */
} survey;

/* PoCL installs its compiler's signal handlers as it starts; the caller's are put back. Threads
 * take turns, since the handlers are the process's, and PoCL shows others its devices half made. */
static bw_status list_keeping_handlers(const bw_backend *backend, survey *found, int32_t *count,
                                       bw_error *error)
{
    static const int signals[] = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT,
                                  SIGUSR1, SIGUSR2, SIGXFSZ, SIGBUS};
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    struct sigaction saved[BW_COUNT(signals)];
    pthread_mutex_lock(&turn);
    for (int32_t i = 0; i < BW_COUNT(signals); i++) {
        sigaction(signals[i], NULL, &saved[i]);
    }
    const bw_status status =
        backend->list(found->infos + found->count, BW_MAX_DEVICES - found->count, count, error);
    for (int32_t i = 0; i < BW_COUNT(signals); i++) {
        sigaction(signals[i], &saved[i], NULL);
    }
    pthread_mutex_unlock(&turn);
    return status;
}

static void survey_backend(const char *name, survey *found)
{
    const void *table = NULL;
    int32_t count = 0;
    bw_error absence;
    if (bw_module_load(name, &table, &absence) != BW_OK ||
        list_keeping_handlers(table, found, &count, &absence) != BW_OK) {
        bw_list_append(found->absences, sizeof found->absences, "; ", absence.message);
        return;
    }
    for (int32_t ordinal = 0; ordinal < count; ordinal++, found->count++) {
        bw_device_info *info = &found->infos[found->count];
        info->index = found->count;
        snprintf(info->backend, sizeof info->backend, "%s", name);
        found->backends[found->count] = table;
        found->ordinals[found->count] = ordinal;
    }
}

static bool matches(const bw_device_info *info, const char *wanted)
{
    if (!wanted || !*wanted) {
        return true;
    }
    /* A longer number, as in "4090", is part of a name. */
    if (strspn(wanted, "0123456789") == strlen(wanted) && strlen(wanted) <= 2) {
        return strtol(wanted, NULL, 10) == info->index;
    }
    if (strcasecmp(wanted, "cpu") == 0 || strcasecmp(wanted, "gpu") == 0) {
        return (strcasecmp(wanted, "gpu") == 0) == (info->device_class == BW_DEVICE_GPU);
    }
    if (strcasecmp(wanted, "cuda") == 0 || strcasecmp(wanted, "opencl") == 0) {
        return strcasecmp(wanted, info->backend) == 0;
    }
    return strcasestr(info->name, wanted) != NULL;
}

static bool has_match(const survey *found, const char *wanted)
{
    for (int32_t i = 0; i < found->count; i++) {
        if (matches(&found->infos[i], wanted)) {
            return true;
        }
    }
    return false;
}

/* Stops at the first back end with a match, so that a run on CUDA doesn't start OpenCL's drivers.
 * With `wanted` NULL it goes through them all. */
static bw_status survey_until(const char *wanted, survey *found, bw_error *error)
{
    for (int32_t i = 0; i < BW_COUNT(backend_names) && !(wanted && has_match(found, wanted)); i++) {
        survey_backend(backend_names[i], found);
    }
    if (found->count == 0) {
        return BW_FAIL(error, BW_ERROR_DEVICE, "no device to run on: %s", found->absences);
    }
    return BW_OK;
}

bw_status bw_device_list_create(bw_device_list *list, bw_error *error)
{
    *list = (bw_device_list){0};
    survey found = {0};
    BW_TRY(survey_until(NULL, &found, error));
    list->devices = calloc((size_t)found.count, sizeof *list->devices);
    if (!list->devices) {
        return BW_FAIL_MEMORY(error);
    }
    memcpy(list->devices, found.infos, (size_t)found.count * sizeof *list->devices);
    list->count = found.count;
    return BW_OK;
}

void bw_device_list_release(bw_device_list *list)
{
    if (list) {
        free(list->devices);
        *list = (bw_device_list){0};
    }
}

static bool is_better(const bw_device_info *a, const bw_device_info *b)
{
    if (a->device_class != b->device_class) {
        return a->device_class == BW_DEVICE_GPU;
    }
    return (int64_t)a->compute_units * bw_max(a->clock_mhz, 1) >
           (int64_t)b->compute_units * bw_max(b->clock_mhz, 1);
}

static bw_status find_best(const survey *found, const char *wanted, int32_t *best, bw_error *error)
{
    char choices[512] = "";
    *best = -1;
    for (int32_t i = 0; i < found->count; i++) {
        const bw_device_info *info = &found->infos[i];
        if (matches(info, wanted) && (*best < 0 || is_better(info, &found->infos[*best]))) {
            *best = i;
        }
        char choice[320];
        snprintf(choice, sizeof choice, "%d: %s, %s %s", i, info->name, info->backend,
                 info->device_class == BW_DEVICE_GPU ? "gpu" : "cpu");
        bw_list_append(choices, sizeof choices, "; ", choice);
    }
    if (*best < 0) {
        return BW_FAIL(error, BW_ERROR_DEVICE, "no device matches \"%s\" (%s)", wanted,
                       strcasestr(found->absences, wanted) ? found->absences : choices);
    }
    return BW_OK;
}

static void choose(const survey *found, int32_t index, bw_found_devices *chosen)
{
    chosen->devices[chosen->count++] =
        (bw_found_device){found->backends[index], found->ordinals[index], found->infos[index]};
}

/* An NVIDIA GPU is listed by CUDA, and again by OpenCL. */
static bool is_listed_before(const survey *found, int32_t index)
{
    for (int32_t i = 0; i < index; i++) {
        if (found->backends[i] != found->backends[index] &&
            strcmp(found->infos[i].name, found->infos[index].name) == 0) {
            return true;
        }
    }
    return false;
}

static bw_status choose_listed(const survey *found, const char *list, bw_found_devices *chosen,
                               bw_error *error)
{
    for (const char *next = list; next;) {
        const char *item = next + strspn(next, " "), *comma = strchr(item, ',');
        char wanted[256];
        snprintf(wanted, sizeof wanted, "%.*s", (int)strcspn(item, ","), item);
        if (!*wanted || chosen->count == BW_MAX_DEVICES) {
            return BW_FAIL(error, BW_ERROR_ARGUMENT,
                           "the list of devices \"%s\" has an empty entry, or more than %d", list,
                           BW_MAX_DEVICES);
        }
        int32_t best = 0;
        BW_TRY(find_best(found, wanted, &best, error));
        choose(found, best, chosen);
        next = comma ? comma + 1 : NULL;
    }
    return BW_OK;
}

static bw_status choose_best(const survey *found, const char *wanted, bool with_equals,
                             bw_found_devices *chosen, bw_error *error)
{
    int32_t best = 0;
    BW_TRY(find_best(found, wanted, &best, error));
    for (int32_t i = 0; i < found->count; i++) {
        const bool equal =
            matches(&found->infos[i], wanted) && !is_better(&found->infos[best], &found->infos[i]);
        if (i == best || (with_equals && equal)) {
            choose(found, i, chosen);
        }
    }
    return BW_OK;
}

bw_status bw_devices_choose(const char *wanted, int32_t turn, bw_found_devices *chosen,
                            bw_error *error)
{
    survey found = {0};
    wanted = wanted ? wanted : "";
    const bool all = strcasecmp(wanted, "all") == 0;
    chosen->count = 0;
    BW_TRY(survey_until(all ? NULL : wanted, &found, error));
    for (int32_t i = 0; all && i < found.count; i++) {
        if (!is_listed_before(&found, i)) {
            choose(&found, i, chosen);
        }
    }
    /* A name may have a comma of its own. */
    if (!all) {
        BW_TRY(strchr(wanted, ',') && !has_match(&found, wanted)
                   ? choose_listed(&found, wanted, chosen, error)
                   : choose_best(&found, wanted, turn != BW_NO_RANK, chosen, error));
    }
    if (turn != BW_NO_RANK && chosen->count > 1) {
        chosen->devices[0] = chosen->devices[turn % chosen->count];
        chosen->count = 1;
    }
    return BW_OK;
}
