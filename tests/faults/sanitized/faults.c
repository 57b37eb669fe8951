/* The countdown, and the calls to the system that it can fail. */
#include "tests/faults/sanitized/faults.h"

#include "host/hash.h"

#include <errno.h>
#include <execinfo.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_SEGMENTS = 32 };

static fault_order order;
static fault_log outcome;
static _Atomic int64_t calls, calls_of[FAULT_KINDS], live_objects;
static _Atomic bool struck;
static _Thread_local fault_reach thread_reach;

static struct {
    uintptr_t start, size;
} own_code[MOST_SEGMENTS];
static int own_segments;

/* Shorter traces and less quarantine, which is still many trials' worth, halve the time. */
const char *__asan_default_options(void);
__attribute__((visibility("default"))) const char *__asan_default_options(void)
{
    return "malloc_context_size=8:quarantine_size_mb=16";
}

static int note_own_code(struct dl_phdr_info *file, size_t size, void *user)
{
    (void)size, (void)user;
    const bool own = !*file->dlpi_name || strstr(file->dlpi_name, "/bandwise/");
    for (int i = 0; own && i < file->dlpi_phnum && own_segments < MOST_SEGMENTS; i++) {
        if (file->dlpi_phdr[i].p_type == PT_LOAD && file->dlpi_phdr[i].p_flags & PF_X) {
            own_code[own_segments].start = file->dlpi_addr + file->dlpi_phdr[i].p_vaddr;
            own_code[own_segments++].size = file->dlpi_phdr[i].p_memsz;
        }
    }
    return 0;
}

fault_reach faults_reach(fault_reach reach)
{
    const fault_reach before = thread_reach;
    thread_reach = reach;
    return before;
}

void faults_begin(fault_order given)
{
    own_segments = 0;
    dl_iterate_phdr(note_own_code, NULL);
    order = given;
    outcome = (fault_log){0};
    calls = 0;
    struck = false;
    for (int kind = 0; kind < FAULT_KINDS; kind++) {
        calls_of[kind] = 0;
    }
    thread_reach = order.reach;
}

fault_log faults_end(void)
{
    thread_reach = NOBODY;
    order = (fault_order){0};
    outcome.calls = calls;
    outcome.struck = struck;
    for (int kind = 0; kind < FAULT_KINDS; kind++) {
        outcome.calls_of[kind] = calls_of[kind];
    }
    return outcome;
}

static uint64_t trace(void *stack[STACK_DEPTH])
{
    const fault_reach reach = faults_reach(NOBODY);
    bw_hash place = {{0}};
    bw_hash_add(&place, stack, (size_t)backtrace(stack, STACK_DEPTH) * sizeof *stack);
    faults_reach(reach);
    return place.words[0];
}

bool fault_strikes(fault_kind kind, bool harmless)
{
    if (thread_reach == NOBODY) {
        return false;
    }
    const int64_t call = ++calls;
    calls_of[kind]++;
    if (order.places && call <= MOST_CALLS) {
        order.places[call - 1] = trace((void *[STACK_DEPTH]){0});
    }
    if (call == order.call) {
        trace(outcome.stack);
        outcome.kind = kind;
        outcome.harmless = harmless;
        struck = true;
    }
    const bool fails = call == order.call || (order.lasting && struck && kind == outcome.kind);
    errno = fails ? ENOMEM : errno;
    return fails;
}

/* Jansson 2.14 overruns the buffer for a token if it can't double it, and no caller can prevent
 * that. So blocks of those sizes are spared while it parses. */
static _Thread_local bool parsing;

WRAPPER(void *, json_loads, (const char *text, size_t flags, void *problem))
{
    parsing = true;
    void *root = __real_json_loads(text, flags, problem);
    parsing = false;
    return root;
}

static bool is_own_code(const void *caller)
{
    bool own = false;
    for (int i = 0; i < own_segments; i++) {
        own |= (uintptr_t)caller - own_code[i].start < own_code[i].size;
    }
    return own;
}

static bool allocation_fails(const void *caller, size_t size)
{
    const bool reached = thread_reach == ALL_CODE ? !(parsing && size >= 32 && !(size & (size - 1)))
                                                  : thread_reach == OWN_CODE && is_own_code(caller);
    return reached && fault_strikes(ALLOCATION, true);
}

/* Defined here, these serve every library of the process. The memory is still ASan's. */
#define REPLACEMENT __attribute__((visibility("default"), noinline, no_sanitize("address")))
#define ALLOCATOR(type, name, parameters, arguments, bytes, failure)                               \
    type __interceptor_##name parameters;                                                          \
    REPLACEMENT type name parameters                                                               \
    {                                                                                              \
        return order.reach && allocation_fails(__builtin_return_address(0), bytes)                 \
                   ? (failure)                                                                     \
                   : __interceptor_##name arguments;                                               \
    }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
ALLOCATOR(void *, malloc, (size_t size), (size), size, NULL)
ALLOCATOR(void *, calloc, (size_t count, size_t size), (count, size), size, NULL)
ALLOCATOR(void *, realloc, (void *block, size_t size), (block, size), size, NULL)
ALLOCATOR(int, posix_memalign, (void **block, size_t unit, size_t size), (block, unit, size), size,
          ENOMEM)
ALLOCATOR(char *, strdup, (const char *text), (text), 0, NULL)

void *__interceptor_mmap(void *place, size_t size, int access, int flags, int file, off_t offset);

REPLACEMENT void *mmap(void *place, size_t size, int access, int flags, int file, off_t offset)
{
    const bool own = is_own_code(__builtin_return_address(0));
    void *mapping = own && fault_strikes(MAPPING, true)
                        ? MAP_FAILED
                        : __interceptor_mmap(place, size, access, flags, file, offset);
    live_objects += own && mapping != MAP_FAILED && !(flags & MAP_FIXED);
    return mapping;
}

REPLACEMENT int munmap(void *mapping, size_t size)
{
    live_objects -= is_own_code(__builtin_return_address(0));
    return (int)syscall(SYS_munmap, mapping, size);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

typedef struct errand {
    void *(*work)(void *);
    void *user;
    fault_reach reach;
} errand;

static void *start_within_reach(void *given)
{
    const errand own = *(errand *)given;
    free(given);
    thread_reach = own.reach;
    void *result = own.work(own.user);
    thread_reach = NOBODY;
    return result;
}

WRAPPER(int, pthread_create,
        (pthread_t * thread, const pthread_attr_t *traits, void *(*work)(void *), void *user))
{
    if (fault_strikes(THREAD, true)) {
        return EAGAIN;
    }
    const fault_reach reach = faults_reach(NOBODY);
    errand *given = malloc(sizeof *given);
    if (!given) {
        abort();
    }
    *given = (errand){work, user, reach};
    if (__real_pthread_create(thread, traits, start_within_reach, given) != 0) {
        abort();
    }
    live_objects++;
    faults_reach(reach);
    return 0;
}

WRAPPER(int, pthread_join, (pthread_t thread, void **result))
{
    live_objects--;
    return __real_pthread_join(thread, result);
}

WRAPPER(int, pthread_timedjoin_np, (pthread_t thread, void **result, const struct timespec *until))
{
    const int cause = __real_pthread_timedjoin_np(thread, result, until);
    live_objects -= cause == 0;
    return cause;
}

int64_t system_objects(void)
{
    return live_objects;
}
