/* Names addresses of any process. A file's symbols are read once, when they are first needed. */
#ifndef TACHO_SYMBOLS_FUNCTION_FINDER_H
#define TACHO_SYMBOLS_FUNCTION_FINDER_H

#include "symbols/function_table.h"

struct known_file {
    struct code_origin origin;
    struct function_table *table;
    char *name;
};

/* A zeroed one is ready. */
struct function_finder {
    LIST(struct known_file) files;
    struct saved_names names;
};

/* Both belong to the finder. The function is the same pointer in every process that has it. */
struct found_function {
    const struct function *function; /* NULL if too many files are open already */
    const char *module;
};

struct found_function function_finder_at(struct function_finder *finder,
                                         const struct recording *recording, uint64_t pc);

/* The table of a file, which belongs to the finder. NULL if none can be kept for it. */
struct function_table *function_finder_table(struct function_finder *finder,
                                             const struct code_origin *origin);

/* As function_table_place. */
const struct source_place *function_finder_place(struct function_finder *finder,
                                                 const struct recording *recording, uint64_t pc);

/* Its name in the source; without a symbol, its place in its module. The caller frees it. */
char *found_function_label(struct found_function found);

void function_finder_free(struct function_finder *finder);

#endif
