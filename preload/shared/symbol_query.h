/* Questions about a file's symbols, which the library's own code answers, as in shared/query.h. */
#ifndef TACHO_SHARED_SYMBOL_QUERY_H
#define TACHO_SHARED_SYMBOL_QUERY_H

#include <stdbool.h>

/* Returns whether it wants to know more of this symbol. */
typedef bool query_name_fn(const char *symbol, bool is_defined, void *context);

/* refusal is NULL for a function that can be hooked. */
typedef void query_symbol_fn(const char *symbol, const char *refusal, bool is_blas, void *context);

struct symbol_query {
    query_name_fn *visit_name; /* for every function that the file defines or imports */
    query_symbol_fn *visit;    /* NULL if only the names are wanted, which is much quicker */
    void *context;
    bool is_stripped; /* an answer: neither it nor a debug file names its private functions */
};

/* Returns NULL or why the file cannot be read. */
const char *query_symbols(const char *path, struct symbol_query *query);

#endif
