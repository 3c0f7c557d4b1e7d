/* Questions that the command puts to the library's own code, so that the answers are the ones
 * a profiled run would get. */
#ifndef TACHO_ABI_QUERY_H
#define TACHO_ABI_QUERY_H

#include "abi/record.h"

#include <stdbool.h>

enum code_kind { CODE_OTHER, CODE_VECTOR, CODE_SCALAR, CODE_SPIN, CODE_KINDS, CODE_UNKNOWN };

struct code_facts {
    uint8_t kind;
    bool is_single;
    bool is_certain; /* arithmetic was about to run, with no branch in between */
    uint16_t vector_bits;
};

/* Classifies the bytes that a sample holds. */
struct code_facts query_code(uint32_t machine, const uint8_t code[RECORD_CODE_BYTES]);

/* refusal is NULL for a function that can be hooked. */
typedef void query_symbol_fn(const char *name, const char *refusal, bool is_blas, void *context);

/* Visits the functions that a file defines and the glob matches. Returns NULL or why it cannot. */
const char *query_symbols(const char *path, const char *glob, query_symbol_fn *visit,
                          void *context);

/* 0 if the kernel grants a hardware counter, else its errno. */
int query_pmu_error(void);

struct papi_facts {
    int major, minor, revision, libpfm_major, libpfm_minor; /* 0 if unknown */
    const char *pmu;                                        /* libpfm's name for the core, or "" */
};

/* Starts PAPI, as the calls below need. Returns NULL or why it cannot be used. */
const char *query_papi(struct papi_facts *facts);

typedef void query_event_fn(const char *name, const char *description, void *context);

/* Visits every event name that PAPI knows on this machine; not all of them count. */
void query_event_names(query_event_fn *visit, void *context);

bool query_event_is_known(const char *name);

/* Adds, starts and reads the event. Returns NULL or why it does not count. */
const char *query_event_failure(const char *name);

#endif
