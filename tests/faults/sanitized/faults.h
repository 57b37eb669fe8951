/* Makes one chosen call fail. The library has no hooks for it: this program replaces malloc() and
 * mmap(), and the linker sends it the library's calls for threads and back ends. */
#ifndef BW_TESTS_FAULTS_FAULTS_H
#define BW_TESTS_FAULTS_FAULTS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum fault_kind {
    ALLOCATION,
    MAPPING,
    THREAD,
    DEVICE_CALL,
    RANK_CALL,
    FAULT_KINDS
} fault_kind;

/* Whose calls on a thread may fail. A driver's own threads have the first. */
typedef enum fault_reach {
    NOBODY,
    OWN_CODE, /* the library and its modules */
    ALL_CODE  /* and what they call: the C library, Jansson, libpng and the like */
} fault_reach;

enum { MOST_CALLS = 1 << 17, STACK_DEPTH = 24 };

typedef struct fault_log {
    int64_t calls; /* that could have failed */
    int64_t calls_of[FAULT_KINDS];
    bool struck;
    fault_kind kind;
    bool harmless; /* the fault cost nothing, so it need not be reported */
    void *stack[STACK_DEPTH];
} fault_log;

typedef struct fault_order {
    fault_reach reach;
    int64_t call;     /* the one to fail, from 1; 0: none */
    bool lasting;     /* later calls of its kind fail too */
    uint64_t *places; /* NULL, or room for MOST_CALLS hashes: one of each call's stack */
} fault_order;

void faults_begin(fault_order given);
fault_log faults_end(void);

/* Counts a call, and says whether it must fail. */
bool fault_strikes(fault_kind kind, bool harmless);

/* Sets this thread's, and gives the one before. */
fault_reach faults_reach(fault_reach reach);

/* Mappings and threads that have been made and not released. Leaks on the heap are LSan's. */
int64_t system_objects(void);

/* The same for a back end's objects. */
int64_t device_objects(void);

/* Whether some device has work that nobody has waited for. */
bool devices_are_busy(void);

/* A clock that leaps at each reading, on a device of little memory, makes measuring quick and
 * repeatable. */
extern bool measuring_is_simulated;

/* The linker sends the library's calls of NAME to __wrap_NAME. */
#define WRAPPER(type, name, parameters)                                                            \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters

#endif
